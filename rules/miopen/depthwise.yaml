# Depthwise kernels, each compiled for a short list of shapes.
format: 1
define:
  depthwise_channels: groups == c and groups == k
  # Image sides that have a kernel, by filter and stride. The 7x7 ones came in July 2026.
  depthwise_side_listed: >-
    if fil_h == 3 then (if stride_h == 1 then in_h in [7, 14, 56, 112] else in_h in [28, 112])
    else if fil_h == 5 then (if stride_h == 1 then in_h in [7, 14, 28] else in_h in [14, 28, 56])
    else version >= v3.6 and stride_h == 1 and in_h in [7, 14, 28, 56]
  depthwise_images_per_workgroup: if in_h <= 28 then 32 else if in_h == 112 and stride_h == 1 then 2 else 8
  # On gfx950, 128 images of 192 by 56 by 56 took 0.11 ms with a 7x7 filter (ROCm/rocm-libraries#9168).
  depthwise_time: roofline(flops, 0.2 * vector_flops, 1.5 * tensor_bytes, 2)

solvers:
  - name: ConvDepthwiseFwd2D
    id: 185
    algorithm: Direct
    since: "3.5"
    architectures: [gfx908, gfx90a, gfx942, gfx950, gfx1100, gfx1101, gfx1102, gfx1150, gfx1151, gfx1152, gfx1153,
                    gfx1200, gfx1201]
    needs_compile: false
    disabled_by: [MIOPEN_DEBUG_CONV_DEPTHWISE_FWD_2D, MIOPEN_DEBUG_HIP_KERNELS]
    require:
      - forward
      - from_rocm_7_12: build.oldest_rocm >= v7.12
      - built_with_ck: build.has_ck
      - two_d
      - layout_first
      - wave64_before_3_6: build.newest_rocm >= v10.1 or not has(wave32)
      - supported_type: no_cast and (is_fp16 or (is_bf16 and version >= v3.6))
      - depthwise: depthwise_channels
      - filter_3_5_or_7: fil_h == fil_w and fil_h in [3, 5, 7]
      - same_padding: pad_h == fil_h / 2 and pad_w == pad_h
      - stride_1_or_2: stride_h == stride_w and stride_h <= 2
      - no_dilation
      - image_size: in_h == in_w and depthwise_side_listed
      - batch_multiple: n % depthwise_images_per_workgroup == 0
    estimate: depthwise_time

  # The forward kernel with the filter turned round, which serves only a stride of 1.
  - name: ConvDepthwiseBwdData2D
    id: 186
    algorithm: Direct
    since: "3.6"
    architectures: [gfx908, gfx90a, gfx942, gfx950]
    needs_compile: false
    disabled_by: [MIOPEN_DEBUG_CONV_DEPTHWISE_BWD_DATA_2D, MIOPEN_DEBUG_HIP_KERNELS]
    require:
      - backward_data
      - built_with_ck: build.has_ck
      - two_d
      - layout_first
      - sixteen_bit: no_cast and (is_fp16 or is_bf16)
      - depthwise: depthwise_channels
      - filter_3_5_or_7: fil_h == fil_w and fil_h in [3, 5, 7]
      - same_padding: pad_h == fil_h / 2 and pad_w == pad_h
      - unit_stride
      - no_dilation
      - image_size: >-
          in_h == in_w and (in_h in [7, 14] or (in_h == 56 and fil_h != 5)
          or (in_h == 28 and (fil_h != 3 or build.newest_rocm >= v10.2)))
      - batch_multiple: n % depthwise_images_per_workgroup == 0
    estimate: depthwise_time

  - name: ConvDepthwiseFwd3D
    id: 217
    former_id: {id: 216, until: "3.5"}
    algorithm: Direct
    since: "3.5"
    architectures: [gfx942, gfx950]
    needs_compile: true
    disabled_by: [MIOPEN_DEBUG_CONV_DEPTHWISE_FWD_3D, MIOPEN_DEBUG_HIP_KERNELS]
    require:
      - forward
      - from_rocm_7_13: build.oldest_rocm >= v7.13
      - three_d
      - layout_first
      - sixteen_bit: no_cast and (is_fp16 or is_bf16)
      - depthwise_512_channels: groups == 512 and depthwise_channels
      - input_1x61x45x80: n == 1 and in_d == 61 and in_h == 45 and in_w == 80
      - filter_3x5x5: fil_d == 3 and fil_h == 5 and fil_w == 5
      - padding_0x2x2: pad_d == 0 and pad_h == 2 and pad_w == 2
      - unit_stride
      - no_dilation
    estimate: roofline(flops, 0.03 * vector_flops, 3 * tensor_bytes, 2)
