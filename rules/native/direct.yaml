# Kernels with no tiles. ConvDirect and GemmGeneral take every problem that backends do.
format: 1
define:
  # Few results leave most of the device idle.
  busy_share(results): min(1.0, real(results) / (1024 * units))
  direct_results: if forward then y_elements else if backward_data then x_elements else w_elements
  depthwise_splits: max(1, min(256, n * out_pixels / (if x_layout == nhwc then 256 else 8192)))
  depthwise_blocks: w_elements * depthwise_splits  # at most
  sliding_blocks: (if fil_w > 3 then fil_h else 1) * ceil_div(c, 64)
  sliding_splits: >-
    max(1, min(256, if x_layout == nhwc then min(n * out_pixels / 256, 264 / sliding_blocks)
                    else n * out_pixels / 16384))
solvers:
  - name: ConvDirect
    id: 1001
    algorithm: Direct
    needs_compile: false
    require: [supported]
    estimate: >-
      roofline(flops + 60.0 * direct_results * filter_taps, 0.04 * scalar_flops * busy_share(direct_results),
      tensor_bytes, 1)

  - name: ConvDepthwise
    id: 1002
    algorithm: Direct
    needs_compile: false
    require:
      - supported
      - one_channel_groups: c == groups and k == groups
      - fits_32_bits
      - few_phases
      - depthwise_fits_grid: not backward_weights or indexable(256 * w_elements) and depthwise_blocks < 2^24
    workspace: if backward_weights then aligned(4 * depthwise_splits * w_elements) else 0
    estimate: roofline(flops, 0.04 * scalar_flops, tensor_bytes, if backward_weights then 2 else phases)

  # A thread has `span` results in each of two rows.
  - name: ConvSliding
    id: 1006
    algorithm: Direct
    needs_compile: false
    parameters: {span: [4, 7]}
    require:
      - supported
      - one_channel_groups: c == groups and k == groups
      - slides: two_d and no_dilation and max(stride_h, stride_w) <= 2 and filter_taps <= 1024
      - one_layout: x_layout == y_layout
      - fits_32_bits
      - sliding_fits_grid: w_elements * (if backward_weights then sliding_splits else 1) < 2^22
    workspace: if backward_weights then aligned(4 * sliding_splits * w_elements) else 0
    estimate: >-
      roofline(flops * round_up(out_w, span) / out_w, (0.3 + 0.02 * span) * scalar_flops, 1.4 * tensor_bytes,
      if backward_weights then 2 else phases)

  - name: GemmGeneral
    id: 1101
    algorithm: GEMM
    operation: gemm
    needs_compile: false
    with: {blocks: 0}
    require: [gemm_type, result_fits_type]
    workspace: gemm_copies
    estimate: roofline(flops, 0.04 * scalar_flops * busy_share(gemm_results), plain_bytes, 1) + gemm_passes
