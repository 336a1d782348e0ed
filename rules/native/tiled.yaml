# The portable tiled kernel, on ordinary arithmetic or on matrix units. `share` is the part of the peak it reaches.
format: 1
define:
  # gfx908 lacks the BF16 instruction that takes 16 steps.
  matrix_type: plain.type != bf16 or arch != gfx908
  unfolded_depth: round_up(depth(1), 8)
  unfolded_bytes(lines): aligned(groups * lines * unfolded_depth * x_size)
  im2col_bytes: unfolded_bytes(rows(1)) + unfolded_bytes(columns)
  im2col_fits: indexable(groups * max(rows(1), columns) * unfolded_depth)
  im2col_direction: forward or backward_data and unit_stride
solvers:
  - algorithm: ImplicitGEMM
    needs_compile: false
    require: [supported, fits_32_bits, few_phases, conv_fits_grid, conv_splits_or_whole]
    workspace: conv_partials
    estimate: roofline(conv_work, share * scalar_flops, traffic, phases * split_launches)
    variants:
      - {name: "ConvImplicit<128x128>", id: 1010, with: {tile_m: 128, tile_n: 128, run: 1, blocks: 0, share: 0.45}}
      - {name: "ConvImplicit<64x64>", id: 1011, with: {tile_m: 64, tile_n: 64, run: 1, blocks: 0, share: 0.35}}
      - {name: "ConvImplicit<128x16>", id: 1012, with: {tile_m: 128, tile_n: 16, run: 1, blocks: 0, share: 0.17}}
      - {name: ConvImplicitSplitK, id: 1013, with: {tile_m: 64, tile_n: 64, run: 1, blocks: 1024, share: 0.35}}

  - algorithm: ImplicitGEMM
    architectures: [gfx908, gfx90a, gfx942, gfx950, gfx1100, gfx1101, gfx1102, gfx1103, gfx1150, gfx1151, gfx1200,
                    gfx1201, sm90]
    needs_compile: false
    require: [supported, sixteen_bit, matrix_type, fits_32_bits, few_phases, conv_fits_grid, conv_splits_or_whole,
              conv_short_sums]
    workspace: conv_partials
    estimate: roofline(conv_work, 0.06 * matrix_flops, traffic, phases * split_launches)
    variants:
      - {name: ConvMatrix, id: 1020, with: {tile_m: 128, tile_n: 64, run: 1, blocks: 0}}
      - {name: ConvMatrixSplitK, id: 1021, with: {tile_m: 128, tile_n: 64, run: 1, blocks: 512}}

  - algorithm: GEMM
    needs_compile: false
    require: [supported, pointwise, fits_32_bits, conv_fits_grid]
    estimate: roofline(conv_work, 0.5 * scalar_flops, traffic, 1)
    variants:
      - {name: Conv1x1, id: 1004, with: {tile_m: 128, tile_n: 128, run: 1, blocks: 0}}

  - algorithm: GEMM
    needs_compile: false
    require: [supported, im2col_direction, fits_32_bits, im2col_fits, conv_fits_grid]
    workspace: im2col_bytes
    estimate: roofline(conv_work, 0.5 * scalar_flops, traffic, 1) + roofline(0, 1, workspace, 2)
    variants:
      - {name: ConvIm2col, id: 1005, with: {tile_m: 128, tile_n: 128, run: 1, blocks: 0}}

  - algorithm: GEMM
    operation: gemm
    needs_compile: false
    require: [gemm_type, gemm_fits_32_bits, gemm_fits_grid, gemm_splits_or_whole]
    workspace: gemm_copies + gemm_partials
    estimate: gemm_ms(share * scalar_flops)
    variants:
      - {name: "GemmTiled<128x128>", id: 1110, with: {tile_m: 128, tile_n: 128, blocks: 0, share: 0.5}}
      - {name: "GemmTiled<64x64>", id: 1111, with: {tile_m: 64, tile_n: 64, blocks: 0, share: 0.35}}
      - {name: "GemmTiled<128x16>", id: 1112, with: {tile_m: 128, tile_n: 16, blocks: 0, share: 0.17}}
      - {name: GemmSplitK, id: 1113, with: {tile_m: 64, tile_n: 64, blocks: 1024, share: 0.35}}

  - algorithm: GEMM
    operation: gemm
    architectures: [gfx908, gfx90a, gfx942, gfx950, gfx1100, gfx1101, gfx1102, gfx1103, gfx1150, gfx1151, gfx1200,
                    gfx1201, sm90]
    needs_compile: false
    require: [sixteen_bit: sixteen_bit_gemm, matrix_type, gemm_fits_32_bits, gemm_fits_grid, gemm_splits_or_whole,
              gemm_short_sums]
    workspace: gemm_copies + gemm_partials
    estimate: gemm_ms(0.06 * plain.matrix_flops)
    variants:
      - {name: GemmMatrix, id: 1120, with: {tile_m: 128, tile_n: 64, blocks: 0}}
      - {name: GemmMatrixSplitK, id: 1121, with: {tile_m: 128, tile_n: 64, blocks: 512}}
