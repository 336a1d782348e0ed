# Direct convolutions written in OpenCL and compiled for each problem. MIOpen counts them as deprecated and allows
# them only up to gfx90a and on gfx103x. In spring 2026 three were ported to HIP and the rest removed; the catalogue
# dates all of that to 3.6. A renamed solver lists the switches of both its forms.
format: 1
define:
  ocl_filter_is(height, width): fil_h == height and fil_w == width
  ocl_equal_strides: stride_h == stride_w
  ocl_equal_padding: pad_h == pad_w
  ocl_local_elements: 65_536 / x_size
  ocl_newer_architecture: arch in [gfx942, gfx950] or has(wmma)
  # The kernels were tuned for waves of 64, and nothing was measured on the newer architectures.
  ocl_flops: vector_flops * (if ocl_newer_architecture then 0.1 else if has(wave32) then 0.35 else 1.0)

  # The filters that the oldest kernels were validated for.
  ocl_odd_square_filter: fil_h == fil_w and fil_w in [3, 5, 7, 9, 11]
  ocl_speech_filter: fil_h == 5 and fil_w in [10, 20] and stride_h == 2 and stride_w == 2

  # The tiled kernel's default configuration stages two source channels and their filters for eight results.
  ocl_tile(size): if size > 16 then 32 else if size > 8 or stride_w == 2 then 16 else 8
  ocl_tile_reach(size, filter): >-
    if forward then (ocl_tile(size) - 1) * stride_w + filter else ceil_div(ocl_tile(size) + filter - 1, stride_w)
  ocl_tile_elements: >-
    min(2, src_c / groups)
    * (ocl_tile_reach(src_h, fil_h) * ocl_tile_reach(src_w, fil_w) + min(8, dst_c / groups) * filter_taps)

  # Each block of `images` images sums into its own copy of the filter, and a second kernel adds the copies.
  ocl_partial_filters(images): if n > images then w_bytes * ceil_div(n, images) else 0

  # WrW2's default configuration stages fil_h rows of y and the rows of x under them, reading six values at a time.
  ocl_wrw2_x_reach: max(in_w + 2 * pad_w, pad_w + round_up(in_w, 6), fil_w + (out_w - 1) * stride_w)
  ocl_wrw2_x_pitch: if is_fp32 then (ocl_wrw2_x_reach - pad_w) / 2 * 2 + 1 else ocl_wrw2_x_reach - pad_w
  ocl_wrw2_x_elements: ocl_wrw2_x_pitch * ((fil_h - 1) * stride_h + fil_h) + ocl_wrw2_x_reach - in_w - pad_w
  ocl_wrw2_run: ceil_div(out_w, 64 / fil_h)  # the columns of y that one thread sums
  ocl_wrw2_y_elements: fil_h * max(round_up(out_w, ocl_wrw2_run), round_up(out_w, 6))
  ocl_wrw2_speech_layer: ocl_speech_filter and ((in_h == 79 and in_w == 341) or (in_h == 161 and in_w == 700))

  # WrW53 halves its stripe of x until it has under 2 * fil_h rows; this takes 8, 4, 2 and 1 halvings at once.
  ocl_wrw53_shrink(rows, factor): if 2 * rows > (2 * fil_h - 1) * factor then ceil_div(rows, factor) else rows
  ocl_wrw53_rows: ocl_wrw53_shrink(ocl_wrw53_shrink(ocl_wrw53_shrink(ocl_wrw53_shrink(in_h, 256), 16), 4), 2)
  ocl_wrw53_fits(rows, width): rows * (width + fil_w - 1) <= ocl_local_elements / 2
  ocl_wrw53_width: in_w + 2 * pad_w
  # Then it cuts the rows: padded ones in two at most, others down to two values.
  ocl_wrw53_narrowest: >-
    if groups > 1 or in_h < fil_h then ocl_wrw53_width else if pad_w > 0 then ceil_div(ocl_wrw53_width, 2) else 2
  ocl_wrw53_images: if c * k <= 8192 then 1 else if n <= 16 or out_w <= 32 then n else 4
  # Shapes that the OpenCL compiler crashed on or got wrong.
  ocl_wrw53_bad_fp16: >-
    (ocl_filter_is(7, 7) and (pad_w in [2, 3] or (pad_w == 1 and arch == gfx908)))
    or (ocl_filter_is(11, 11) and pad_w in [1, 2, 5])
  ocl_wrw53_bad_fp32: >-
    (ocl_filter_is(7, 7) and pad_w in [1, 3] and (in_h % 112 == 0 or in_w % 112 == 0))
    or (ocl_filter_is(3, 3) and pad_h == 2 and pad_w == 2 and in_w == 1024)

solvers:
  - name: ConvHipDirectFwd11x11
    id: 8
    former_name: {name: ConvOclDirectFwd11x11, until: "3.5"}
    algorithm: Direct
    architectures: [gfx803, gfx900, gfx906, gfx908, gfx909, gfx90a, gfx90c, gfx942, gfx950, gfx1030, gfx1031, gfx1032,
                    gfx1034, gfx1035, gfx1036, gfx1100, gfx1101, gfx1102, gfx1103, gfx1150, gfx1151, gfx1152, gfx1153,
                    gfx1200, gfx1201]
    needs_compile: true
    disabled_by: [MIOPEN_DEBUG_CONV_DIRECT_HIP_FWD11X11, MIOPEN_DEBUG_HIP_KERNELS,
                  MIOPEN_DEBUG_CONV_DIRECT_OCL_FWD11X11, MIOPEN_DEBUG_OPENCL_CONVOLUTIONS]
    require:
      - vega_apu_from_rocm_7_2
      # The port dropped gfx803 and gained the newer architectures.
      - architecture_in_version: if version >= v3.6 then arch != gfx803 else not ocl_newer_architecture
      - forward
      - two_d
      - float_type
      - layout_first
      - no_cast
      - filter_11x11: ocl_filter_is(11, 11)
      - stride_4: stride_h == 4 and stride_w == 4
      - no_dilation
      - one_group
      # MIOpen does not test this, and divides by zero on a wider row.
      - row_fits_workgroup: out_w <= 768
      - strides_fit_int32
    estimate: roofline(flops, 0.17 * ocl_flops, tensor_bytes, 2)

  - name: ConvOclDirectFwdGen
    id: 9
    algorithm: Direct
    until: "3.5"
    architectures: [gfx803, gfx900, gfx906, gfx908, gfx909, gfx90a, gfx90c, gfx1030, gfx1031, gfx1032, gfx1034, gfx1035,
                    gfx1036]
    needs_compile: true
    disabled_by: [MIOPEN_DEBUG_CONV_DIRECT_OCL_FWDGEN, MIOPEN_DEBUG_OPENCL_CONVOLUTIONS]
    require:
      - vega_apu_from_rocm_7_2
      - forward
      - two_d
      - float_type
      - layout_first
      - no_cast
      - strided_or_large_filter: (stride_w > 1 and not unit_filter) or max(fil_h, fil_w) > 11
      - one_group
      - equal_strides: ocl_equal_strides
      - equal_padding: ocl_equal_padding
      - no_dilation
      # 3.1 fixed a read past the filter's end and lifted these two.
      - supported_filter: >-
          version >= v3.1 or (ocl_odd_square_filter and (fil_w > 3 or stride_w <= 2))
          or (ocl_speech_filter and no_padding)
      - fp32_up_to_3_channels: version >= v3.1 or not is_fp32 or c <= 3
      - strides_fit_int32
    estimate: roofline(flops, 0.1 * ocl_flops, tensor_bytes, 1)
    undecided: With an even filter size MIOpen refuses the padding mode "same", which a key does not show.

  - algorithm: Direct
    architectures: [gfx803, gfx900, gfx906, gfx908, gfx909, gfx90a, gfx90c, gfx1030, gfx1031, gfx1032, gfx1034, gfx1035,
                    gfx1036]
    needs_compile: true
    disabled_by: [MIOPEN_DEBUG_CONV_DIRECT_OCL_FWD, MIOPEN_DEBUG_OPENCL_CONVOLUTIONS]
    require:
      - vega_apu_from_rocm_7_2
      - forward_or_backward_data
      - two_d
      - float_type
      - layout_first
      - no_cast
      - supported_filter: >-
          groups > 1 or ocl_odd_square_filter
          or (no_padding and (ocl_speech_filter or (is_fp16 and ocl_filter_is(4, 4))))
      - stride_1_or_2: ocl_equal_strides and stride_w <= 2
      # Strided FP16 sums lost too much precision.
      - fp16_forward_unstrided: not (forward and is_fp16) or stride_w == 1
      - equal_padding: ocl_equal_padding
      - backward_padding_below_filter: forward or pad_w < min(fil_h, fil_w)
      - no_dilation
      - fits_local_memory: max(fil_h, fil_w) <= 11 or ocl_tile_elements <= ocl_local_elements
      - strides_fit_int32
    estimate: roofline(flops, 0.08 * ocl_flops, tensor_bytes, 1)
    undecided: With an even filter size MIOpen refuses the padding mode "same", which a key does not show.
    variants:
      - {name: ConvOclDirectFwd, id: 11, tunable: true, until: "3.5"}
      - name: ConvHipDirectFwd
        id: 218
        since: "3.6"
        disabled_by: [MIOPEN_DEBUG_CONV_DIRECT_HIP_FWD, MIOPEN_DEBUG_HIP_KERNELS]
        estimate: roofline(flops, 0.03 * ocl_flops, 2 * tensor_bytes, 2)  # cautious: the port has no measurements
        timed_as: ConvOclDirectFwd
      # Its entries, backward and 16-bit ones among them, all meet the plain solver's conditions.
      - name: ConvOclDirectFwdFused
        id: 12
        until: "2.20"
        architectures: [gfx1030]
        estimate: roofline(flops, 0.02 * ocl_flops, 10 * tensor_bytes, 10)
        undecided: >-
          This is ConvOclDirectFwd with bias, normalisation and activation fused in. The gfx1030 find-db lists it
          for plain convolutions, but MIOpen may run it only inside a fusion plan.

  # Not on gfx103x, where it lost precision.
  - name: ConvOclDirectFwd1x1
    id: 13
    tunable: true
    algorithm: Direct
    until: "3.5"
    architectures: [gfx803, gfx900, gfx906, gfx908, gfx909, gfx90a, gfx90c]
    needs_compile: true
    disabled_by: [MIOPEN_DEBUG_CONV_DIRECT_OCL_FWD1X1, MIOPEN_DEBUG_OPENCL_CONVOLUTIONS]
    require:
      - vega_apu_from_rocm_7_2
      - forward_or_backward_data
      - two_d
      - float_type
      - layout_first
      - no_cast
      - unit_filter
      - one_group
      - no_padding
      - no_dilation
      - strides_fit_int32
    estimate: roofline(flops, 0.17 * ocl_flops, tensor_bytes, 1)

  - algorithm: Direct
    until: "3.5"
    architectures: [gfx803, gfx900, gfx906, gfx908, gfx909, gfx90a, gfx90c, gfx1030, gfx1031, gfx1032, gfx1034, gfx1035,
                    gfx1036]
    needs_compile: true
    disabled_by: [MIOPEN_DEBUG_CONV_DIRECT_OCL_WRW2, MIOPEN_DEBUG_OPENCL_CONVOLUTIONS]
    require:
      - vega_apu_from_rocm_7_2
      - backward_weights
      - two_d
      - float_type
      - layout_first
      - no_cast
      - filter_height_2_to_11: fil_h >= 2 and fil_h <= 11
      - ungrouped_3x3_is_not_tuned: tunable != (one_group and ocl_filter_is(3, 3))
      - filter_covers_stride_and_padding: fil_h >= stride_h + pad_h
      - no_dilation
      - batch_fills_block: n >= block_images
      - output_width_at_least_6: out_w >= 6
      - wide_filter_is_odd: fil_w < 8 or fil_w % 2 == 1 or ocl_wrw2_speech_layer
      - rows_fit_local_memory: ocl_wrw2_x_elements + ocl_wrw2_y_elements <= ocl_local_elements
      - sums_fit_local_memory: fil_w <= 256 or filter_taps * ceil_div(out_w, ocl_wrw2_run) <= ocl_local_elements
      - workspace_cap: workspace <= 6 * 2^30
      - strides_fit_int32
    workspace: ocl_partial_filters(block_images)
    estimate: roofline(flops, 0.05 * ocl_flops, tensor_bytes + 2 * workspace, 2)
    undecided: With an even filter size MIOpen refuses the padding mode "same", which a key does not show.
    variants:
      - {name: "ConvOclBwdWrW2<1>", id: 18, tunable: true, with: {block_images: 1, tunable: true}}
      - {name: "ConvOclBwdWrW2<2>", id: 19, tunable: true, with: {block_images: 2, tunable: true}}
      - {name: "ConvOclBwdWrW2<4>", id: 20, tunable: true, with: {block_images: 4, tunable: true}}
      - {name: "ConvOclBwdWrW2<8>", id: 21, tunable: true, with: {block_images: 8, tunable: true}}
      - {name: "ConvOclBwdWrW2<16>", id: 22, tunable: true, with: {block_images: 16, tunable: true}}
      - {name: ConvOclBwdWrW2NonTunable, id: 23, with: {block_images: 1, tunable: false}}

  - name: ConvHipBwdWrW53
    id: 24
    # Only the class is renamed: databases and the API keep the old name (rocm-libraries 6935).
    former_name: {name: ConvOclBwdWrW53, until: "99.0"}
    algorithm: Direct
    architectures: [gfx803, gfx900, gfx906, gfx908, gfx909, gfx90a, gfx90c, gfx1030, gfx1031, gfx1032, gfx1034, gfx1035,
                    gfx1036]
    needs_compile: true
    disabled_by: [MIOPEN_DEBUG_CONV_DIRECT_HIP_WRW53, MIOPEN_DEBUG_HIP_KERNELS,
                  MIOPEN_DEBUG_CONV_DIRECT_OCL_WRW53, MIOPEN_DEBUG_OPENCL_CONVOLUTIONS]
    require:
      - vega_apu_from_rocm_7_2
      - backward_weights
      - two_d
      - float_type
      - layout_first
      - no_cast
      - unit_stride
      - no_dilation
      - padding_below_filter_height: pad_h < fil_h
      - exact_output_size: out_h == in_h + 2 * pad_h - fil_h + 1 and out_w == ocl_wrw53_width - fil_w + 1
      - not_miscompiled: version >= v3.6 or not ((is_fp16 and ocl_wrw53_bad_fp16) or (is_fp32 and ocl_wrw53_bad_fp32))
      - sums_fit_local_memory: fil_w * (if out_w <= 16 then 64 else 128) <= ocl_local_elements / 2
      # The first test settles all but very wide images.
      - rows_fit_local_memory: >-
          ocl_wrw53_fits(2 * fil_h - 1, ocl_wrw53_width) or ocl_wrw53_fits(ocl_wrw53_rows, ocl_wrw53_narrowest)
      - strides_fit_int32
      - not_wide_fp32_on_rdna: not (is_fp32 and has(wave32) and version >= v3.5 and in_w > 2048)
        veto: >-
          NaN in FP32 on gfx1030 and gfx1100, seen at widths of 2,255 to 12,800 (ROCm/rocm-libraries#15446,
          unixyo/rdna2-gfx1030-ai-handbook).
    workspace: ocl_partial_filters(ocl_wrw53_images)
    estimate: roofline(flops, 0.085 * ocl_flops, tensor_bytes + 2 * workspace, 2)
    undecided: With an even filter size MIOpen refuses the padding mode "same", which a key does not show.

  # Not on gfx103x, where MIOpen turns it off.
  - name: ConvOclBwdWrW1x1
    id: 25
    algorithm: Direct
    until: "3.5"
    architectures: [gfx803, gfx900, gfx906, gfx908, gfx909, gfx90a, gfx90c]
    needs_compile: true
    disabled_by: [MIOPEN_DEBUG_CONV_DIRECT_OCL_WRW1X1, MIOPEN_DEBUG_OPENCL_CONVOLUTIONS]
    require:
      - vega_apu_from_rocm_7_2
      - backward_weights
      - two_d
      - float_type
      - layout_first
      - no_cast
      - unit_filter
      - one_group
      - no_dilation
      - channels_multiple_of_16: c % 16 == 0 and k % 16 == 0
      - strides_fit_int32
    # Where it pays, a first pass gathers the pixels of x that the stride visits.
    workspace: if not unit_stride and no_padding and (n >= 16 or 2 * c > k) then n * c * out_pixels * x_size else 0
    estimate: roofline(flops, 0.09 * ocl_flops, tensor_bytes + 2 * workspace, 1)
