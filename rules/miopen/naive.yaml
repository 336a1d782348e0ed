# The reference kernels: plain loops that sum in FP64 and take nearly every problem.
format: 1
define:
  naive_fp8: x_type in [fp8, bf8] or w_type in [fp8, bf8] or y_type in [fp8, bf8]
  # One workgroup per plane (channels-last: per row) of the result, or per output channel of the filter.
  naive_workgroups: if backward_weights then k else if layout_first then n * dst_c else n * dst_h
  # Work items of each workgroup that have an element to compute, out of 256.
  naive_lanes: >-
    min(256, if backward_weights then c_per_group * filter_taps
    else if layout_last then dst_c * dst_w else if forward then out_pixels else in_pixels)
  # Backward data visits every filter tap for each point of x, whatever the stride.
  naive_steps: if backward_data then real(x_elements) * k_per_group * filter_taps else flops / 2
  naive_busy_lanes: real(naive_lanes) * min(naive_workgroups, 4 * units)

solvers:
  - algorithm: Direct
    needs_compile: false
    require:
      - direction: direction == pass
      - layout_first_or_last
      - supported_type: if has_cast or naive_fp8 then version >= v3.0 else float_type or (forward and is_int8)
    estimate: roofline(naive_steps, (if backward_data then 0.9e6 else 2.2e6) * naive_busy_lanes, tensor_bytes, 1)
    variants:
      - name: ConvDirectNaiveConvFwd
        id: 85
        disabled_by: [MIOPEN_DEBUG_CONV_DIRECT_NAIVE_CONV_FWD, MIOPEN_DEBUG_HIP_KERNELS]
        with: {pass: fwd}
      - name: ConvDirectNaiveConvBwd
        id: 86
        disabled_by: [MIOPEN_DEBUG_CONV_DIRECT_NAIVE_CONV_BWD, MIOPEN_DEBUG_HIP_KERNELS]
        with: {pass: bwd}
      - name: ConvDirectNaiveConvWrw
        id: 87
        disabled_by: [MIOPEN_DEBUG_CONV_DIRECT_NAIVE_CONV_WRW, MIOPEN_DEBUG_HIP_KERNELS]
        with: {pass: wrw}
