# The hipconv library: channels-last kernels on gfx950's matrix units, in families for dense, grouped and depthwise
# layers. The conditions follow its list of kernels; each kernel has narrower ones of its own.
format: 1
define:
  hipconv_square(least, most): fil_h == fil_w and fil_h >= least and fil_h <= most
  hipconv_stride_1_or_2: stride_h == stride_w and stride_h <= 2
  hipconv_depthwise: groups > 1 and c_per_group == 1 and k_per_group == 1
  hipconv_grouped: groups > 1 and c_per_group == k_per_group and c_per_group in [4, 8, 16, 32]
  hipconv_has_kernel: >-
    if hipconv_depthwise then hipconv_square(3, 11) and fil_h % 2 == 1 and hipconv_stride_1_or_2
    and (not backward_weights or build.newest_rocm >= v10.2)
    else if hipconv_grouped then hipconv_square(3, 3)
    and (if backward_weights then unit_stride else hipconv_stride_1_or_2)
    else one_group and unit_stride and hipconv_square(2, if backward_weights then 5 else 7)

  # Dense layers repack the filter, padded to 64 inputs and to blocks of up to 256 outputs, and may pad the count of
  # blocks too. This bounds that. A 16-bit weight gradient is summed in FP32.
  hipconv_filter_bytes: >-
    if backward_weights then (if is_fp32 then 0 else 4 * w_elements)
    else if one_group then round_up(src_c, 64) * 2 * round_up(dst_c, 256) * filter_taps * x_size else 0
  hipconv_tile_fill: if one_group then min(1.0, real(src_c) / 64) * min(1.0, real(dst_c) / 128) else c_per_group / 64.0

solvers:
  - name: ConvHipConv
    id: 220
    algorithm: Direct
    since: "3.6"
    architectures: [gfx950]
    needs_compile: false
    tunable: true
    deterministic: not backward_weights
    disabled_by: [MIOPEN_DEBUG_CONV_HIPCONV, MIOPEN_DEBUG_HIP_KERNELS]
    require:
      - from_rocm_10_1: build.newest_rocm >= v10.1
      - two_d
      - layout: layout_last or (layout_first and build.newest_rocm >= v10.2)
      - no_cast
      - supported_type: is_fp16 or is_bf16 or (is_fp32 and tf32 and hipconv_grouped)
      - no_dilation
      - kernel_family: hipconv_has_kernel
      - tensors_under_2gib: max(x_bytes, y_bytes, w_bytes) < 2^31
    workspace: >-
      if layout_last then hipconv_filter_bytes
      else aligned(x_bytes) + aligned(w_bytes) + aligned(y_bytes) + aligned(hipconv_filter_bytes)
    # No records, so it is rated below the measured solvers that it competes with.
    estimate: >-
      roofline(flops, 0.08 * matrix_flops * hipconv_tile_fill, (if layout_last then 4 else 8) * tensor_bytes,
      if layout_last then 4 else 8)
    undecided: MIOpen must be built with hipconv, and asks it whether one of its kernels takes the problem.
