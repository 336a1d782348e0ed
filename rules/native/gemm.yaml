# GEMM kernels of their own.
format: 1
solvers:
  - algorithm: GEMM
    operation: gemm
    needs_compile: false
    require:
      - gemm_type
      - result_fits_type
      - few_rows: gemm_m <= 64
      - gemm_fits_32_bits
      - gemm_fits_grid
    workspace: gemm_copies
    estimate: gemm_ms(0.1 * scalar_flops)
    variants:
      - {name: GemmSkinny, id: 1102, with: {tile_m: 8, tile_n: 16, blocks: 0}}

  # Xe HPC and Xe2 have the 2D block loads, and sub-groups of 16.
  - algorithm: GEMM
    operation: gemm
    architectures: [pvc, bmg]
    needs_compile: false
    require:
      - sixteen_bit: sixteen_bit_gemm
      - result_fits_type
      - untransposed: not trans_a and not trans_b
      - block_loadable: gemm_k % 32 == 0 and gemm_n % 8 == 0 and max(gemm_m, gemm_n) <= 2^23
      - gemm_fits_32_bits
      - gemm_short_sums
    workspace: gemm_copies
    estimate: gemm_ms(0.2 * plain.matrix_flops)
    variants:
      - {name: GemmDpas, id: 1103, with: {tile_m: 128, tile_n: 128, blocks: 0}}
