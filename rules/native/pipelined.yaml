# The portable kernel for matrix units, which reads aligned runs of 8 elements. FP32 takes ordinary arithmetic.
# With `stream_k`, the tiles that do not fill the last round over the device are shared evenly, and the plan takes the
# number of blocks from the workspace.
format: 1
define:
  stream_blocks: min(2 * units, tile_count * ceil_div(sum_length, 256))
  stream_bytes: if stream_k == 0 then 0 else 8 * stream_blocks * tile_m * tile_n
  # Beyond a few rounds the last one matters little.
  worth_streaming: >-
    stream_k == 0 or sum_length > 256 and tile_count < 8 * units and tile_count * sum_length < 2^35
  short_stretches: sum_length <= 2^20 or stream_k == 1 and tile_count * sum_length / stream_blocks <= 2^20
  pipelined_work: >-
    if stream_k == 0 then tiled_work(tile_count, sum_length / launches)
    else 2.0 * tile_m * tile_n * (tile_count * sum_length + 256 * units) * max(1.0, real(units) / stream_blocks)
  tile_reuse: real(tile_m) * tile_n / (tile_m + tile_n)
  pipelined_flops: >-
    if sixteen_bit then 0.005 * tile_reuse * plain.matrix_flops else (0.4 + 0.004 * tile_reuse) * plain.vector_flops
solvers:
  - name: ConvPipelined
    id: 1022
    algorithm: ImplicitGEMM
    architectures: [gfx908, gfx90a, gfx942, gfx950, gfx1100, gfx1101, gfx1102, gfx1103, gfx1150, gfx1151, gfx1200,
                    gfx1201, pvc, bmg, sm90]
    needs_compile: false
    with: {run: 8, tile_count: conv_tiles, sum_length: depth(8), launches: phases}
    require:
      - supported
      - sixteen_bit
      - matrix_type
      - fits_32_bits
      - copies_fit
      - few_phases
      - conv_fits_grid
      - streams_one_phase: stream_k == 0 or one_phase
      - worth_streaming
      - short_stretches
    workspace: packed + stream_bytes
    estimate: >-
      roofline(pipelined_work, pipelined_flops, tensor_bytes + stream_bytes, phases + stream_k)
      + roofline(0, 1, 2.0 * packed, min(packed, 1))
    variants:
      - parameters: {tile_m: [64], tile_n: [64], stream_k: [0, 1]}
      - parameters: {tile_m: [128], tile_n: [64, 128], stream_k: [0, 1]}

  - name: GemmPipelined
    id: 1122
    algorithm: GEMM
    operation: gemm
    architectures: [gfx908, gfx90a, gfx942, gfx950, gfx1100, gfx1101, gfx1102, gfx1103, gfx1150, gfx1151, gfx1200,
                    gfx1201, pvc, bmg, sm90]
    needs_compile: false
    with: {tile_count: gemm_tiles, sum_length: gemm_k, launches: 1, blocks: 0}
    require: [gemm_type, sixteen_bit: sixteen_bit or tile_m >= 64, result_fits_type, matrix_type, runs_of_eight,
              gemm_fits_32_bits, gemm_fits_grid, worth_streaming, short_stretches]
    workspace: gemm_copies + stream_bytes
    estimate: roofline(pipelined_work, pipelined_flops, plain_bytes + stream_bytes, 1 + stream_k) + gemm_passes
    variants:
      - parameters: {tile_m: [32], tile_n: [128], stream_k: [0, 1]}
      - parameters: {tile_m: [64], tile_n: [64], stream_k: [0, 1]}
      - parameters: {tile_m: [128], tile_n: [64, 128], stream_k: [0, 1]}
      # The others lack the registers.
      - parameters: {tile_m: [128], tile_n: [256], stream_k: [0]}
        architectures: [gfx90a, gfx942, gfx950, sm90]
