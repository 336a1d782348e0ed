# Convolutions run as rocBLAS GEMMs: directly for 1x1 filters, else through an im2col buffer of one image.
format: 1
define:
  im2col_fp8: x_type in [fp8, bf8] and w_type in [fp8, bf8]
  im2col_fp8_device: arch == gfx942 and version >= v3.0
  im2col_float: if has_cast or im2col_fp8 then im2col_fp8_device else float_type
  im2col_int8: is_int8 and y_type != int8 and not has_cast

  im2col_pointwise: unit_filter and no_padding and unit_stride
  im2col_stride_2: stride_h == 2 and stride_w == 2
  # A patch embedding: the filter steps by its own size and y is a single point.
  im2col_single_patch: >-
    out_pixels == 1 and one_group and no_padding and no_dilation and x_type != int8
    and stride_d == fil_d and stride_h == fil_h and stride_w == fil_w
  # Where the patch is all of x, one GEMM serves the batch with no buffer: forward in 3D since 3.6, and since 3.6.1 in
  # 2D and in every direction (ROCm/rocm-libraries#10912).
  im2col_one_gemm: >-
    im2col_single_patch and in_pixels == filter_taps and not im2col_pointwise
    and ((build.oldest_rocm >= v10.1 and not (three_d and backward_data)) or (version >= v3.6 and three_d and forward))
  im2col_layout: layout_first or (layout_last and two_d and im2col_one_gemm)

  im2col_elements: c * filter_taps * out_pixels
  im2col_bytes: im2col_elements * x_size
  # INT8 operands are transposed into a second buffer.
  im2col_copies: if x_type == int8 then 2 else 1
  im2col_transposed_bytes: n * out_pixels * (c * x_size * im2col_copies + k * y_size)

  # 3.2 doubled the cap for two FP32 solvers, and ROCm 7.11 dropped it.
  im2col_cap: 7_287_183_769
  im2col_rest_cap: if version >= v3.2 and is_fp32 then 2 * im2col_cap else im2col_cap
  im2col_within(bytes, cap): build.newest_rocm >= v7.11 or bytes <= cap
  im2col_largest_allocation: memory_bytes / 100 * 85

  # A stride-2 1x1 problem falls to the general solver when its transposes are too large. Builds of 3.5 differ
  # on that, so there both solvers take it.
  im2col_left_to_stride_2: >-
    two_d and unit_filter and no_padding and im2col_stride_2
    and (version >= v3.6 or im2col_transposed_bytes <= im2col_cap)
    and im2col_transposed_bytes <= im2col_largest_allocation

  # Before 3.2 the 2D kernels took the offset of an image, and col2im that of a column, as a signed 32-bit number.
  im2col_image_offset_fits: version >= v3.2 or three_d or (n - 1) * c * in_pixels < 2^31
  # The 3D kernel counted elements in 32 bits and left the rest unwritten. The cap hid that until ROCm 7.11, and
  # 7.12 fixed it; both are 3.5.1. Where the release is unknown, such buffers are admitted only for the type and
  # devices on which published databases show fixed builds running them.
  im2col_count_fits: >-
    two_d or im2col_elements < 2^32 or build.oldest_rocm >= v7.12
    or (build.newest_rocm >= v7.12 and is_bf16 and arch in [gfx942, gfx950])

  # Milliseconds for `calls` launches around the GEMMs. Few channels leave their tiles partly empty.
  im2col_tile_fill: min(1.0, real(min(c_per_group * filter_taps, k_per_group)) / 32)
  im2col_time(efficiency, bytes, calls): roofline(flops, efficiency * matrix_flops * im2col_tile_fill, bytes, calls)
  im2col_pointwise_time(calls): im2col_time(0.25, 2.5 * tensor_bytes, calls)
  im2col_transposed_time: im2col_time(0.25, tensor_bytes + 6.0 * workspace, 5)
  im2col_general_time: >-
    if im2col_one_gemm then im2col_pointwise_time(3)
    else im2col_time(0.18, tensor_bytes + 10.0 * n * im2col_bytes, 4 * n)

  # Closer times, fitted to those of gfx906, gfx908 and gfx90a. An image's GEMM is padded to whole tiles, and takes at
  # least as long as one compute unit needs for one tile.
  im2col_filter_row: c_per_group * filter_taps
  im2col_sum: if forward then im2col_filter_row else if backward_data then k_per_group else out_pixels
  im2col_results: >-
    real(round_up(if backward_data then im2col_filter_row else k_per_group, 32))
    * round_up(if backward_weights then im2col_filter_row else out_pixels, 32)
  im2col_on_matrix_units: has(mfma) or (has(wmma) and not is_fp32)
  im2col_rate: matrix_flops * (if im2col_on_matrix_units then 0.65 else 0.35)
  im2col_least_results: units * (if has(wave32) then 2048.0 else 1024.0) * (if im2col_on_matrix_units then 1 else 3)
  im2col_gemms(calls, bytes): >-
    roofline(2 * (im2col_results * n * groups + calls * im2col_least_results) * round_up(im2col_sum, 16), im2col_rate,
    1.5 * bytes, calls + 2)
  im2col_better_pointwise(calls): if has(wmma) then im2col_gemms(calls, tensor_bytes) else 0.0
  # No model has seen the one GEMM. gfx1030's has seen few dilated problems, and those often at an idle clock.
  im2col_better_general: >-
    if im2col_one_gemm then roofline(flops, 0.4 * matrix_flops, tensor_bytes, 3)
    else if has(wmma) or (has(wave32) and not no_dilation and version >= v3.5)
    then im2col_gemms(n, tensor_bytes + real(n) * im2col_bytes)
    + roofline(0, 1, (if forward then 2.0 else if backward_data then 2.5 else 5.0) * n * im2col_bytes, n)
    else 0.0

solvers:
  - algorithm: GEMM
    needs_compile: false
    require:
      - direction: direction == pass
      - float_type: im2col_float
      - layout: layout_first or (build.newest_rocm >= v10.2 and layout_last and one_group and float_type and no_cast)
      - unit_filter
      - no_padding
      - unit_stride
      - strides_fit_int32
    estimate: im2col_pointwise_time(if one_group then 3 else 2 * n)
    better_estimate: im2col_better_pointwise(if one_group then 1 else n)
    variants:
      - {name: GemmFwd1x1_0_1, id: 88, with: {pass: fwd}}
      - {name: GemmBwd1x1_stride1, id: 96, with: {pass: bwd}}

  # Its channels-last path of September 2026 takes a hipBLASLt workspace of unknown size, and is left out.
  - name: GemmWrw1x1_stride1
    id: 101
    algorithm: GEMM
    needs_compile: false
    require:
      - backward_weights
      - float_type: im2col_float
      - layout_first
      - unit_filter
      - no_padding
      - unit_stride
      - strides_fit_int32
    estimate: im2col_pointwise_time(2 * n)
    better_estimate: im2col_better_pointwise(n)

  - name: GemmFwd1x1_0_1_int8
    id: 89
    algorithm: GEMM
    needs_compile: false
    require:
      - forward
      - int8_to_32_bits: im2col_int8
      - layout_first
      - unit_filter
      - no_padding
      - unit_stride
      - one_group
      - strides_fit_int32
    workspace: im2col_bytes
    estimate: im2col_time(0.05, 4 * tensor_bytes + 10.0 * n * workspace, 4 * n)

  - algorithm: GEMM
    needs_compile: false
    require:
      - direction: direction == pass
      - supported_type: im2col_float or (forward and im2col_int8)
      - layout_first
      - two_d
      - unit_filter
      - no_padding
      - stride_2: im2col_stride_2
      - strides_fit_int32
      - workspace_cap: im2col_within(workspace, im2col_cap)
      - workspace_fits_memory: workspace <= im2col_largest_allocation
    workspace: im2col_transposed_bytes
    estimate: im2col_transposed_time
    variants:
      - {name: GemmFwd1x1_0_2, id: 90, with: {pass: fwd}}
      - {name: GemmBwd1x1_stride2, id: 95, with: {pass: bwd}}

  - name: GemmFwdRest
    id: 91
    algorithm: GEMM
    needs_compile: false
    require:
      - forward
      - supported_type: im2col_float or im2col_int8
      - layout: im2col_layout
      - not_pointwise: not im2col_pointwise or (im2col_int8 and groups > 1)
      - not_stride_2_pointwise: not im2col_left_to_stride_2
      - strides_fit_int32
      - workspace_cap: im2col_within(workspace, im2col_rest_cap)
      - workspace_fits_memory: workspace <= im2col_largest_allocation
      - image_offset_fits_int32: im2col_image_offset_fits
        veto: A 32-bit offset overflows, until 3.2 (MIOpen's changelog, and ROCm/MIOpen#2838).
      - im2col_fits_32_bits: im2col_count_fits
        veto: The 3D im2col kernel of ROCm 7.11 writes only the first 2^32 elements of its buffer.
    workspace: if im2col_one_gemm then 0 else im2col_copies * im2col_bytes
    estimate: im2col_general_time
    better_estimate: im2col_better_general
    undecided: >-
      Within 3.5, builds before ROCm 7.11 refuse a workspace over 7,287,183,769 bytes (twice that in FP32), and 7.11
      gives wrong results for a 3D buffer of 2^32 elements or more.

  - name: GemmBwdRest
    id: 97
    algorithm: GEMM
    needs_compile: false
    require:
      - backward_data
      - float_type: im2col_float
      - layout: im2col_layout
      - not_pointwise: not im2col_pointwise
      - not_stride_2_pointwise: not im2col_left_to_stride_2
      - strides_fit_int32
      - workspace_cap: im2col_within(workspace, im2col_rest_cap)
      - workspace_fits_memory: workspace <= im2col_largest_allocation
      - image_offset_fits_int32: im2col_image_offset_fits
        veto: A 32-bit offset overflows, until 3.2 (MIOpen's changelog, and ROCm/MIOpen#2838).
      - col2im_fits_int32: version >= v3.2 or three_d or im2col_elements < 2^31
        veto: A memory fault, until 3.2 (MIOpen's changelog).
    # One GEMM serves a whole batch of single patches, so the buffer holds them all.
    workspace: >-
      if im2col_one_gemm then 0
      else if version >= v3.6 and three_d and im2col_single_patch then n * im2col_bytes else im2col_bytes
    estimate: im2col_general_time
    better_estimate: im2col_better_general
    undecided: Within 3.5, builds before ROCm 7.11 refuse a workspace over 7,287,183,769 bytes (twice that in FP32).

  - name: GemmWrwUniversal
    id: 102
    algorithm: GEMM
    needs_compile: false
    require:
      - backward_weights
      - float_type: im2col_float
      - layout: im2col_layout
      - not_pointwise: not im2col_pointwise
      - strides_fit_int32
      - workspace_cap: im2col_within(workspace, im2col_cap)
      - workspace_fits_memory: workspace <= im2col_largest_allocation
      - image_offset_fits_int32: im2col_image_offset_fits
        veto: A 32-bit offset overflows, until 3.2 (MIOpen's changelog, and ROCm/MIOpen#2838).
      - im2col_fits_32_bits: im2col_count_fits
        veto: The 3D im2col kernel of ROCm 7.11 writes only the first 2^32 elements of its buffer.
    # From ROCm 7.13, BF16 sums over the batch in an FP32 copy of the filter.
    workspace: >-
      if build.oldest_rocm >= v7.13 and is_bf16 and n > 1
      then (if im2col_one_gemm then 0 else aligned(im2col_bytes)) + 4 * w_elements
      else if im2col_one_gemm then 0 else im2col_bytes
    estimate: im2col_general_time
    better_estimate: im2col_better_general
    undecided: >-
      Within 3.5, builds before ROCm 7.11 refuse a workspace over 7,287,183,769 bytes, and 7.11 gives wrong results
      for a 3D buffer of 2^32 elements or more.
