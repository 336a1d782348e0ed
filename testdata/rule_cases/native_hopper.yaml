- solver: "ConvWgmma<128x256>"
  device: h100
  version: "3.5"
  base: convfp16 -n 2 -c 64 -k 32 -H 8 -W 8 -y 3 -x 3 -p 1 -q 1 -F 1
  accept:
    - {workspace: 53248}
    - {change: -I NHWC -f NHWC -O NHWC, workspace: 0}
    - {change: -g 16 -I NHWC -f NHWC -O NHWC, workspace: 36864}
    - {change: -g 16 -F 4 -I NHWC -f NHWC -O NHWC, workspace: 36864}
    - {change: -c 3 -I NHWC -f NHWC -O NHWC, workspace: 6656}
    - {solver: "ConvWgmma<128x128>", workspace: 53248}
    - {solver: "ConvWgmma[256,64]", workspace: 53248}
    - {solver: "ConvWgmma<128x64>", workspace: 53248}
    - {solver: "ConvWgmmaSplitK<128x128>", workspace: 86016}
    - {solver: "ConvWgmmaSplitK<128x64>", workspace: 86016}
  reject:
    - {clause: architecture, device: gfx942}
    - {clause: supported, command: convint8}
    - {clause: sixteen_bit, command: conv}
    - {clause: fits_32_bits, change: -n 1000000}
    - {clause: copies_fit, change: -n 8000000 -c 1 -k 1}
    - {clause: few_phases, change: -F 2 -H 32 -W 32 -u 9 -v 9}
    - {clause: conv_fits_grid, change: -n 1 -H 1 -W 1 -c 16777216 -k 16777216 -g 16777216}
    - {clause: conv_splits_or_whole, solver: "ConvWgmmaSplitK<128x64>", change: -c 8}
    - {clause: conv_short_sums, change: -F 4 -n 20000}

- solver: "Conv1x1Wgmma<128x256>"
  device: h100
  version: "3.5"
  base: convfp16 -n 2 -c 512 -k 32 -H 8 -W 8 -y 1 -x 1 -F 1
  accept:
    - {workspace: 0}
    - {solver: "Conv1x1Wgmma<128x128>", workspace: 0}
    - {solver: "Conv1x1Wgmma<128x64>", workspace: 0}
    - {solver: Conv1x1WgmmaSplitK, workspace: 32768}
  reject:
    - {clause: supported, command: convint8}
    - {clause: sixteen_bit, command: conv}
    - {clause: pointwise, change: -p 1}
    - {clause: layout_first, change: -I NHWC -f NHWC -O NHWC}
    - {clause: runs_of_pixels, change: -H 7 -W 7}
    - {clause: fits_32_bits, change: -n 1000000}
    - {clause: conv_fits_grid, change: -n 1 -H 1 -W 8 -c 134217728 -k 16777216 -g 16777216}
    - {clause: conv_splits_or_whole, solver: Conv1x1WgmmaSplitK, change: -c 8}
    - {clause: conv_short_sums, change: -F 4 -n 20000}

- solver: ConvIm2colWgmma
  device: h100
  version: "3.5"
  base: convfp16 -n 2 -c 64 -k 32 -H 8 -W 8 -y 3 -x 3 -p 1 -q 1 -F 1
  accept:
    - {workspace: 184320}
  reject:
    - {clause: supported, command: convint8}
    - {clause: sixteen_bit, command: conv}
    - {clause: im2col_direction, change: -F 4}
    - {clause: fits_32_bits, change: -n 1000000}
    - {clause: im2col_fits, change: -n 100000}
    - {clause: conv_fits_grid, change: -y 1 -x 1 -p 0 -q 0 -n 1 -H 1 -W 1 -c 16777216 -k 16777216 -g 16777216}
    - {clause: conv_short_sums, change: -n 1 -c 131072}

- solver: "GemmWgmma<128x256>"
  device: h100
  version: "3.5"
  base: gemmfp16 -m 16 -n 32 -k 1024
  accept:
    - {workspace: 0}
    - {solver: "GemmWgmma<128x128>", workspace: 0}
    - {solver: "GemmWgmma<128x64>", workspace: 0}
    - {solver: "GemmWgmma[64,64]", workspace: 0}
    - {solver: GemmWgmmaSplitK, workspace: 8192}
    - {problem: gemm-16x32x1024-1-NT-FP8_bBF8_cBF16_biasBF16_saVector_sbTensor, workspace: 0}
    - {problem: gemm-16x32x1024-1-NT-INT8_cINT32_biasINT32, workspace: 0}
    - {problem: gemm-16x32x1024-1-NN-FP16_cFP32_biasFP16_saTensor, workspace: 0}
    - {problem: gemm-16x32x1024-1-NN-FP8_cBF16, workspace: 98304}
    - {problem: gemm-16x32x1024-1-NT-FP8_cFP32, workspace: 98304}
    - {problem: gemm-16x32x1024-1-NT-FP8FNUZ_cBF16, workspace: 98304}
  reject:
    - {clause: gemm_splits_or_whole, problem: gemm-16x32x131072-1-NT-INT8_cINT32}
    - {clause: sixteen_bit, command: gemm}
    - {clause: runs_of_eight, change: -n 30}
    - {clause: gemm_fits_32_bits, change: -n 4194304}
    - {clause: gemm_fits_grid, change: -m 1 -n 8 -k 8 -b 16777216}
    - {clause: gemm_splits_or_whole, solver: GemmWgmmaSplitK, change: -k 256}
    - {clause: gemm_short_sums, change: -k 2097152}

- solver: "GemmWgmmaFewRows[160,64]"
  device: h100
  version: "3.5"
  base: gemmfp16 -m 150 -n 32 -k 1024
  accept:
    - {workspace: 0}
    - {solver: "GemmWgmmaFewRows[96,128]", change: -m 96, workspace: 0}
  reject:
    - {clause: sixteen_bit, command: gemm}
    - {clause: runs_of_eight, change: -n 30}
    - {clause: untransposed_rows, change: -m 160 -u 1}
    - {clause: rows_fill_one_tile, change: -m 161}
    - {clause: rows_fill_one_tile, change: -m 128}
    - {clause: gemm_fits_32_bits, change: -n 4194304}
    - {clause: writes_result, problem: gemm-160x32x1024-1-NN-FP16_cFP8FNUZ}
    - {clause: writes_result, problem: gemm-160x32x1024-1-NN-INT8_cINT32}
    - {clause: gemm_short_sums, change: -k 2097152}
