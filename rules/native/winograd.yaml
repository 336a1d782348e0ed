# F(2x2, 3x3): transforms into the workspace, 16 products in FP32, and a transform back.
format: 1
define:
  winograd_tiles: n * ceil_div(dst_h, 2) * ceil_div(dst_w, 2)
solvers:
  - name: ConvWinograd
    id: 1003
    algorithm: Winograd
    needs_compile: false
    require:
      - supported
      - forward_or_backward_data
      - three_by_three: two_d and fil_h == 3 and fil_w == 3 and unit_stride and no_dilation
      - one_group
      - fits_32_bits
      - transforms_fit: indexable(16 * max(winograd_tiles * max(c, k, 8), c * k))
    workspace: aligned(64 * winograd_tiles * c) + aligned(64 * c * k) + aligned(64 * winograd_tiles * k)
    estimate: >-
      roofline(32.0 * round_up(winograd_tiles, 128) * round_up(dst_c, 128) * (src_c + 32), 0.5 * scalar_flops, 0, 1)
      + roofline(0, 1, traffic, 3)
