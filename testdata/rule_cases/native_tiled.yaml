- solver: "ConvImplicit<128x128>"
  device: gfx1030
  version: "3.5"
  base: convfp16 -n 2 -c 64 -k 32 -H 8 -W 8 -y 3 -x 3 -p 1 -q 1 -F 1
  accept:
    - {workspace: 0}
    - {solver: "ConvImplicit<64x64>", workspace: 0}
    - {solver: "ConvImplicit<128x16>", workspace: 0}
    - {solver: ConvImplicitSplitK, workspace: 32768}
  reject:
    - {clause: supported, command: convint8}
    - {clause: fits_32_bits, change: -n 1000000}
    - {clause: few_phases, change: -F 2 -H 32 -W 32 -u 9 -v 9}
    - {clause: conv_fits_grid, change: -n 1 -H 1 -W 1 -c 16777216 -k 16777216 -g 16777216}
    - {clause: conv_splits_or_whole, solver: ConvImplicitSplitK, change: -c 8}
    - {clause: conv_splits_or_whole, solver: ConvImplicitSplitK, change: -F 2 -k 512 -u 2}

- solver: ConvMatrix
  device: gfx90a
  version: "3.5"
  base: convfp16 -n 2 -c 64 -k 32 -H 8 -W 8 -y 3 -x 3 -p 1 -q 1 -F 1
  accept:
    - {workspace: 0}
    - {device: h100, command: convbfp16}
    - {device: gfx1100}
    - {device: gfx1201}
    - {solver: ConvMatrixSplitK, workspace: 32768}
  reject:
    - {clause: architecture, device: gfx1030}
    - {clause: supported, command: convint8}
    - {clause: sixteen_bit, command: conv}
    - {clause: matrix_type, device: gfx908, command: convbfp16}
    - {clause: fits_32_bits, change: -n 1000000}
    - {clause: few_phases, change: -F 2 -H 32 -W 32 -u 9 -v 9}
    - {clause: conv_fits_grid, change: -n 1 -H 1 -W 1 -c 16777216 -k 16777216 -g 16777216}
    - {clause: conv_splits_or_whole, solver: ConvMatrixSplitK, change: -c 8}
    - {clause: conv_short_sums, change: -F 4 -n 20000}

- solver: Conv1x1
  device: pvc
  version: "3.5"
  base: convfp16 -n 2 -c 512 -k 32 -H 8 -W 8 -y 1 -x 1 -F 1
  accept:
    - {workspace: 0}
    - {change: -F 4, workspace: 0}
  reject:
    - {clause: supported, command: convint8}
    - {clause: pointwise, change: -u 2}
    - {clause: fits_32_bits, change: -n 1000000}
    - {clause: conv_fits_grid, change: -n 1 -H 1 -W 1 -c 16777216 -k 16777216 -g 16777216}

- solver: ConvIm2col
  device: pvc
  version: "3.5"
  base: convfp16 -n 2 -c 64 -k 32 -H 8 -W 8 -y 3 -x 3 -p 1 -q 1 -F 1
  accept:
    - {workspace: 184320}
  reject:
    - {clause: supported, command: convint8}
    - {clause: im2col_direction, change: -F 4}
    - {clause: fits_32_bits, change: -n 1000000}
    - {clause: im2col_fits, change: -n 100000}
    - {clause: conv_fits_grid, change: -y 1 -x 1 -p 0 -q 0 -n 1 -H 1 -W 1 -c 16777216 -k 16777216 -g 16777216}

- solver: "GemmTiled<128x128>"
  device: gfx1030
  version: "3.5"
  base: gemmfp16 -m 16 -n 32 -k 1024
  accept:
    - {workspace: 0}
    - {solver: "GemmTiled<64x64>", workspace: 0}
    - {solver: "GemmTiled<128x16>", workspace: 0}
    - {solver: GemmSplitK, workspace: 8192}
    - {problem: gemm-16x32x1024-1-NN-FP16_biasFP32, workspace: 0}
    - {problem: gemm-16x32x1024-1-NN-FP8_bBF8FNUZ_cBF16_saVector_sbTensor, workspace: 98560}
    - {solver: GemmSplitK, problem: gemm-2048x2048x1025-1-NN-INT8_cINT32, workspace: 41951232}
  reject:
    - {clause: gemm_type, problem: gemm-16x32x1024-1-NN-FP8_cBF16_saBlock_sbBlock}
    - {clause: gemm_splits_or_whole, problem: gemm-16x32x1024-1-NN-FP16_saTensor}
    - {clause: gemm_type, problem: gemm-3x5x7-1-NN-FP64}
    - {clause: gemm_fits_32_bits, change: -n 4194304}
    - {clause: gemm_fits_grid, change: -m 1 -n 8 -k 8 -b 16777216}
    - {clause: gemm_splits_or_whole, solver: GemmSplitK, change: -k 256}

- solver: GemmMatrix
  device: gfx942
  version: "3.5"
  base: gemmfp16 -m 16 -n 32 -k 1024
  accept:
    - {workspace: 0}
    - {solver: GemmMatrixSplitK, workspace: 8192}
  reject:
    - {clause: architecture, device: pvc}
    - {clause: sixteen_bit, command: gemm}
    - {clause: matrix_type, device: gfx908, command: gemmbfp16}
    - {clause: gemm_fits_32_bits, change: -n 4194304}
    - {clause: gemm_fits_grid, change: -m 1 -n 8 -k 8 -b 16777216}
    - {clause: gemm_splits_or_whole, solver: GemmMatrixSplitK, change: -k 256}
    - {clause: gemm_short_sums, change: -k 2097152}

- solver: GemmSkinny
  device: gfx942
  version: "3.5"
  base: gemmfp16 -m 16 -n 32 -k 1024
  accept:
    - {workspace: 0}
  reject:
    - {clause: gemm_type, problem: gemm-3x5x7-1-NN-FP64}
    - {clause: result_fits_type, problem: gemm-16x32x1024-1-NN-FP16_cFP32}
    - {clause: few_rows, change: -m 65}
    - {clause: gemm_fits_32_bits, change: -n 4194304}
    - {clause: gemm_fits_grid, change: -m 1 -n 8 -k 8 -b 16777216}

- solver: GemmDpas
  device: pvc
  version: "3.5"
  base: gemmfp16 -m 16 -n 32 -k 1024
  accept:
    - {workspace: 0}
    - {change: -m 8 -n 16, workspace: 0}
  reject:
    - {clause: architecture, device: dg2}
    - {clause: sixteen_bit, command: gemm}
    - {clause: result_fits_type, problem: gemm-16x32x1024-1-NN-FP16_cFP32}
    - {clause: untransposed, change: -v 1}
    - {clause: block_loadable, change: -k 1000}
    - {clause: gemm_fits_32_bits, change: -n 4194304}
    - {clause: gemm_short_sums, change: -k 2097152}

- solver: "ConvPipelined[64,64,1]"
  device: gfx1100
  version: "3.5"
  base: convfp16 -n 2 -c 64 -k 32 -H 8 -W 8 -y 3 -x 3 -p 1 -q 1 -F 1
  accept:
    - {workspace: 249856}
    - {solver: "ConvPipelined[128,128,0]", device: pvc, workspace: 53248}
  reject:
    - {clause: architecture, device: gfx1030}
    - {clause: supported, command: convint8}
    - {clause: sixteen_bit, command: conv}
    - {clause: matrix_type, device: gfx908, command: convbfp16}
    - {clause: fits_32_bits, change: -n 1000000}
    - {clause: copies_fit, change: -n 8000000 -c 1 -k 1}
    - {clause: few_phases, change: -F 2 -H 32 -W 32 -u 9 -v 9}
    - {clause: conv_fits_grid, change: -n 1 -H 1 -W 1 -c 16777216 -k 16777216 -g 16777216}
    - {clause: streams_one_phase, change: -F 2 -u 2}
    - {clause: worth_streaming, change: -c 8}
    - {clause: short_stretches, solver: "ConvPipelined[64,64,0]", change: -F 4 -n 20000}

- solver: "GemmPipelined[32,128,1]"
  device: gfx942
  version: "3.5"
  base: gemmfp16 -m 16 -n 32 -k 1024
  accept:
    - {workspace: 131072}
    - {solver: "GemmPipelined[128,64,0]", device: gfx1201, workspace: 0}
    - {solver: "GemmPipelined[128,256,0]", workspace: 0}
    - {solver: "GemmPipelined[64,64,0]", device: gfx908, command: gemm, workspace: 0}
  reject:
    - {clause: architecture, solver: "GemmPipelined[128,256,0]", device: gfx1100}
    - {clause: gemm_type, problem: gemm-16x32x1024-1-NN-FP8_cBF16_saBlock_sbBlock}
    - {clause: sixteen_bit, command: gemm}
    - {clause: matrix_type, device: gfx908, command: gemmbfp16}
    - {clause: result_fits_type, problem: gemm-16x32x1024-1-NN-FP16_cFP32}
    - {clause: runs_of_eight, change: -n 30}
    - {clause: gemm_fits_32_bits, change: -n 4194304}
    - {clause: gemm_fits_grid, change: -m 1 -n 8 -k 8 -b 16777216}
    - {clause: worth_streaming, change: -k 256}
    - {clause: short_stretches, solver: "GemmPipelined[64,64,0]", change: -k 2097152}
