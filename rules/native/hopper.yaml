# The warpgroup kernel of NVIDIA's Hopper, which reads aligned runs of 8 elements.
format: 1
define:
  # An input that is not made of runs of 8 channels is first copied to one that is.
  padded_elements(outer, channels, pixels): outer * round_up(channels, 8) * pixels
  packed_bytes(outer, channels, pixels, layout): >-
    if channels % 8 == 0 and (layout == nhwc or pixels == 1) then 0
    else aligned(2 * padded_elements(outer, channels, pixels))
  packed_x: if backward_data then 0 else packed_bytes(n * groups, c_per_group, in_pixels, x_layout)
  packed_w: if backward_weights then 0 else packed_bytes(k, c_per_group, filter_taps, w_layout)
  packed_y: if forward then 0 else packed_bytes(n * groups, k_per_group, out_pixels, y_layout)
  packed: packed_x + packed_w + packed_y
solvers:
  - algorithm: ImplicitGEMM
    architectures: [sm90]
    needs_compile: false
    require:
      - supported
      - sixteen_bit
      - fits_32_bits
      - copies_fit: indexable(max(packed_x, packed_w, packed_y) / 2)
      - few_phases
      - conv_fits_grid
      - conv_splits_or_whole
      - conv_short_sums
    workspace: packed + conv_partials
    estimate: >-
      roofline(conv_work, share * matrix_flops, tensor_bytes + 2.0 * conv_partials, phases * split_launches)
      + roofline(0, 1, 2.0 * packed, min(packed, 1))
    variants:
      - {name: "ConvWgmma<128x256>", id: 1030, with: {tile_m: 128, tile_n: 256, run: 8, blocks: 0, share: 0.55}}
      - {name: "ConvWgmma<128x128>", id: 1031, with: {tile_m: 128, tile_n: 128, run: 8, blocks: 0, share: 0.45}}
      - {name: "ConvWgmma<128x64>", id: 1032, with: {tile_m: 128, tile_n: 64, run: 8, blocks: 0, share: 0.3}}
      - {name: "ConvWgmmaSplitK<128x128>", id: 1033, with: {tile_m: 128, tile_n: 128, run: 8, blocks: 264, share: 0.45}}
      - {name: "ConvWgmmaSplitK<128x64>", id: 1034, with: {tile_m: 128, tile_n: 64, run: 8, blocks: 396, share: 0.3}}

  # Channels-first tensors are read in place, as runs of 8 pixels.
  - algorithm: GEMM
    architectures: [sm90]
    needs_compile: false
    require:
      - supported
      - sixteen_bit
      - pointwise
      - layout_first
      - runs_of_pixels: in_pixels % 8 == 0 and c_per_group % 8 == 0
      - fits_32_bits
      - conv_fits_grid
      - conv_splits_or_whole
      - conv_short_sums
    workspace: conv_partials
    estimate: roofline(conv_work, share * matrix_flops, traffic, split_launches)
    variants:
      - {name: "Conv1x1Wgmma<128x256>", id: 1039, with: {tile_m: 128, tile_n: 256, run: 1, blocks: 0, share: 0.55}}
      - {name: "Conv1x1Wgmma<128x128>", id: 1040, with: {tile_m: 128, tile_n: 128, run: 1, blocks: 0, share: 0.45}}
      - {name: "Conv1x1Wgmma<128x64>", id: 1041, with: {tile_m: 128, tile_n: 64, run: 1, blocks: 0, share: 0.3}}
      - {name: Conv1x1WgmmaSplitK, id: 1042, with: {tile_m: 128, tile_n: 128, run: 1, blocks: 264, share: 0.45}}

  - algorithm: GEMM
    architectures: [sm90]
    needs_compile: false
    require: [supported, sixteen_bit, im2col_direction, fits_32_bits, im2col_fits, conv_fits_grid, conv_short_sums]
    workspace: im2col_bytes
    estimate: roofline(conv_work, 0.3 * matrix_flops, traffic, 1) + roofline(0, 1, 2.0 * workspace, 2)
    variants:
      - {name: ConvIm2colWgmma, id: 1043, with: {tile_m: 128, tile_n: 64, run: 1, blocks: 0}}

  - algorithm: GEMM
    operation: gemm
    architectures: [sm90]
    needs_compile: false
    require:
      - sixteen_bit
      - runs_of_eight: (if trans_a then gemm_m else gemm_k) % 8 == 0 and (if trans_b then gemm_k else gemm_n) % 8 == 0
      - gemm_fits_32_bits
      - gemm_fits_grid
      - gemm_splits_or_whole
      - gemm_short_sums
    workspace: gemm_partials
    estimate: roofline(gemm_work, share * matrix_flops, traffic, split_launches)
    variants:
      - {name: "GemmWgmma<128x256>", id: 1130, with: {tile_m: 128, tile_n: 256, blocks: 0, share: 0.55}}
      - {name: "GemmWgmma<128x128>", id: 1131, with: {tile_m: 128, tile_n: 128, blocks: 0, share: 0.45}}
      - {name: "GemmWgmma<128x64>", id: 1132, with: {tile_m: 128, tile_n: 64, blocks: 0, share: 0.3}}
      - {name: GemmWgmmaSplitK, id: 1133, with: {tile_m: 128, tile_n: 64, blocks: 396, share: 0.3}}
