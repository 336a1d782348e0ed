- solver: ConvDirect
  device: gfx942
  version: "3.5"
  base: convfp16 -n 2 -c 8 -H 10 -W 10 -k 4 -y 3 -x 3 -F 1
  accept:
    - {deterministic: true, workspace: 0}
    - {change: -F 2 -u 3 -l 2 -g 2 -I NHWC, device: pvc, workspace: 0}
    - {change: -F 4 -n 64 -H 32768 -W 32768, command: conv, device: h100, workspace: 0}
  reject:
    - {clause: supported, command: convint8}

- solver: ConvDepthwise
  device: gfx942
  version: "3.5"
  base: convfp16 -n 2 -c 64 -k 64 -g 64 -H 32 -W 32 -y 3 -x 3 -p 1 -q 1 -F 1
  accept:
    - {workspace: 0}
    - {change: -F 4, workspace: 2304}
    - {change: -F 4 -I NHWC -f NHWC -O NHWC, workspace: 18432}
  reject:
    - {clause: supported, command: convint8}
    - {clause: one_channel_groups, change: -k 128}
    - {clause: fits_32_bits, change: -n 32768}
    - {clause: few_phases, change: -F 2 -u 9 -v 9}
    - {clause: depthwise_fits_grid, change: -F 4 -n 1 -c 1000000 -k 1000000 -g 1000000}

- solver: ConvWinograd
  device: gfx942
  version: "3.5"
  base: conv -n 2 -c 8 -k 4 -H 10 -W 10 -y 3 -x 3 -F 1
  accept:
    - {workspace: 26624}
    - {change: -F 2, workspace: 40448}
  reject:
    - {clause: supported, command: convint8}
    - {clause: forward_or_backward_data, change: -F 4}
    - {clause: three_by_three, change: -u 2}
    - {clause: one_group, change: -g 2}
    - {clause: fits_32_bits, change: -n 4000000}
    - {clause: transforms_fit, change: -n 2000000}

- solver: GemmGeneral
  device: gfx942
  version: "3.5"
  base: gemm -m 3 -n 5 -k 7
  accept:
    - {workspace: 0}
    - {change: -m 100000 -n 100000, workspace: 0}
  reject:
    - {clause: gemm_type, problem: gemm-3x5x7-1-NN-FP64}
    - {clause: result_fits_type, problem: gemm-16x32x1024-1-NN-FP16_cFP32}

- solver: "ConvSliding[7]"
  device: gfx1030
  version: "3.5"
  base: convfp16 -n 8 -c 64 -k 64 -g 64 -H 16 -W 16 -y 7 -x 7 -p 3 -q 3 -I NHWC -f NHWC -O NHWC -F 1
  accept:
    - {workspace: 0}
    - {solver: "ConvSliding[4]", change: -F 4, workspace: 100352}
  reject:
    - {clause: supported, command: convint8}
    - {clause: one_channel_groups, change: -g 32}
    - {clause: slides, change: -u 3}
    - {clause: slides, change: -l 2}
    - {clause: one_layout, change: -O NCHW}
    - {clause: fits_32_bits, change: -n 1000000}
    - {clause: sliding_fits_grid, change: -c 100000 -k 100000 -g 100000}
