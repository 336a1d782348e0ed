# The warpgroup kernel of NVIDIA's Hopper, which reads aligned runs of 8 elements.
format: 1
define:
  # Small tiles wait for their operands.
  hopper_share: min(0.75, 0.01 * tile_m * tile_n / (tile_m + tile_n))

  # Unless it splits k, the kernel applies a GEMM's scales and bias itself. Its 8-bit instructions take rows along k.
  # Their sums of INT8 must fit 32 bits, and those of FP8 are too rough for a result in FP32.
  reads_bytes: >-
    not trans_a and trans_b and gemm_k % 16 == 0
    and (gemm_integers and gemm_k < 2^17 or x_type in [fp8, bf8] and w_type in [fp8, bf8] and y_type != fp32)
  writes_result: if y_type == int32 then reads_bytes else not (y_type in [fp8.fnuz, bf8.fnuz])
  finished_copies: if reads_bytes then 0 else widened_a + widened_b
  # The same for every tile, so that the order stays that of a model, which knows only the plain form.
  share_in_bytes: >-
    roofline(flops, (if gemm_integers then 1.5 else 1.25) * plain.matrix_flops, tensor_bytes, 1)
    / roofline(flops, 0.75 * plain.matrix_flops, plain_bytes, 1)
  plain_ms: roofline(gemm_work, hopper_share * plain.matrix_flops, plain_bytes, 1)
  finished_ms: if reads_bytes then share_in_bytes * plain_ms else plain_ms + widening_ms
solvers:
  # Tiles of 128 by 64, 128 and 256 have names of their own, which find-dbs use.
  - name: ConvWgmma
    id: 1035
    algorithm: ImplicitGEMM
    with: {run: 8, blocks: 0}
    architectures: [sm90]
    needs_compile: false
    require:
      - supported
      - sixteen_bit
      - fits_32_bits
      - copies_fit
      - few_phases
      - conv_fits_grid
      - conv_splits_or_whole
      - conv_short_sums
    workspace: packed + conv_partials
    estimate: >-
      roofline(conv_work, hopper_share * matrix_flops, tensor_bytes + 2.0 * conv_partials, phases * split_launches)
      + roofline(0, 1, 2.0 * packed, min(packed, 1))
    variants:
      - parameters: {tile_m: [64], tile_n: [64, 128, 256]}
      - parameters: {tile_m: [128], tile_n: [192]}
      - parameters: {tile_m: [256], tile_n: [64, 128]}
      - {name: "ConvWgmma<128x256>", id: 1030, with: {tile_m: 128, tile_n: 256}}
      - {name: "ConvWgmma<128x128>", id: 1031, with: {tile_m: 128, tile_n: 128}}
      - {name: "ConvWgmma<128x64>", id: 1032, with: {tile_m: 128, tile_n: 64}}
      - {name: "ConvWgmmaSplitK<128x128>", id: 1033, with: {tile_m: 128, tile_n: 128, blocks: 132}}
      - {name: "ConvWgmmaSplitK<128x64>", id: 1034, with: {tile_m: 128, tile_n: 64, blocks: 132}}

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
    estimate: roofline(conv_work, hopper_share * matrix_flops, traffic, split_launches)
    variants:
      - {name: "Conv1x1Wgmma<128x256>", id: 1039, with: {tile_m: 128, tile_n: 256, run: 1, blocks: 0}}
      - {name: "Conv1x1Wgmma<128x128>", id: 1040, with: {tile_m: 128, tile_n: 128, run: 1, blocks: 0}}
      - {name: "Conv1x1Wgmma<128x64>", id: 1041, with: {tile_m: 128, tile_n: 64, run: 1, blocks: 0}}
      - {name: Conv1x1WgmmaSplitK, id: 1042, with: {tile_m: 128, tile_n: 128, run: 1, blocks: 132}}

  - algorithm: GEMM
    architectures: [sm90]
    needs_compile: false
    require: [supported, sixteen_bit, im2col_direction, fits_32_bits, im2col_fits, conv_fits_grid, conv_short_sums]
    workspace: im2col_bytes
    estimate: roofline(conv_work, 0.3 * matrix_flops, traffic, 1) + roofline(0, 1, 2.0 * workspace, 2)
    variants:
      - {name: ConvIm2colWgmma, id: 1043, with: {tile_m: 128, tile_n: 64, run: 1, blocks: 0}}

  - name: GemmWgmma
    id: 1134
    algorithm: GEMM
    operation: gemm
    with: {blocks: 0}
    architectures: [sm90]
    needs_compile: false
    require:
      - sixteen_bit: sixteen_bit_gemm
      - runs_of_eight
      - gemm_fits_32_bits
      - gemm_fits_grid
      - gemm_splits_or_whole: if blocks == 0 then writes_result else gemm_splits_or_whole
      - gemm_short_sums
    workspace: if blocks == 0 then finished_copies else gemm_copies + gemm_partials
    estimate: if blocks == 0 then finished_ms else gemm_ms(hopper_share * plain.matrix_flops)
    variants:
      - parameters: {tile_m: [64], tile_n: [64, 128, 256]}
      - parameters: {tile_m: [128], tile_n: [192]}
      - parameters: {tile_m: [256], tile_n: [64, 128]}
      - {name: "GemmWgmma<128x256>", id: 1130, with: {tile_m: 128, tile_n: 256}}
      - {name: "GemmWgmma<128x128>", id: 1131, with: {tile_m: 128, tile_n: 128}}
      - {name: "GemmWgmma<128x64>", id: 1132, with: {tile_m: 128, tile_n: 64}}
      - {name: GemmWgmmaSplitK, id: 1133, with: {tile_m: 128, tile_n: 64, blocks: 132}}

  # For the counts of rows that the tiles above fit badly.
  - name: GemmWgmmaFewRows
    id: 1135
    algorithm: GEMM
    operation: gemm
    with: {blocks: 0}
    architectures: [sm90]
    needs_compile: false
    parameters: {tile_m: [96, 160, 192], tile_n: [64, 128]}
    require:
      - sixteen_bit: sixteen_bit_gemm
      - runs_of_eight
      - untransposed_rows: not trans_a
      - rows_fill_one_tile: round_up(gemm_m, 32) == tile_m
      - gemm_fits_32_bits
      - writes_result
      - gemm_short_sums
    workspace: finished_copies
    # Measured: this form gains less from 8 bits than the others do.
    estimate: (if reads_bytes then 1.25 else 1.0) * finished_ms
