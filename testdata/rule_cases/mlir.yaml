- solver: ConvMlirIgemmFwd
  device: gfx906
  version: "2.20"
  base: conv -n 3 -c 6 -H 9 -W 9 -k 10 -y 3 -x 3 -F 1
  accept:
    - {deterministic: false, workspace: 0}
    - {change: -I NHWC -f NHWC -O NHWC, command: convfp16, workspace: 0}
    - {command: convint8, workspace: 0}
    - {change: -g 2, device: gfx1030, rocm: "7.2", workspace: 0}
    - {change: -H 1 -p 1, workspace: 0}
    - {change: -n 63 -c 1024 -H 128 -W 128, workspace: 0}
    - {change: -F 2, solver: ConvMlirIgemmBwd, workspace: 0}
    - {change: -F 4, solver: ConvMlirIgemmWrW, command: convfp16, workspace: 0}
    - {solver: ConvMlirIgemmFwdXdlops, device: gfx908, workspace: 0}
    - {change: -F 2, solver: ConvMlirIgemmBwdXdlops, device: gfx90a, workspace: 0}
  reject:
    - {clause: built_with_mlir, without: mlir}
    - {clause: built_with_mlir, rocm: "10.2"}
    - {clause: architecture, device: gfx900}
    - {clause: architecture, device: gfx908}
    - {clause: architecture, solver: ConvMlirIgemmFwdXdlops, device: gfx942, version: "3.5"}
    - {clause: direction, change: -F 2}
    - {clause: two_d, change: --spatial_dim 3 --in_d 4 --fil_d 1}
    - {clause: supported_type, command: convbfp16}
    - {clause: supported_type, solver: ConvMlirIgemmBwd, problem: 24-10-10-3x3-24-10-10-2-1x1-1x1-1x1-0-NCHW-INT8-B}
    - {clause: layout_first_or_last, change: -I NHWC}
    - {clause: no_cast, problem: 24-10-10-3x3-24-10-10-2-1x1-1x1-1x1-0-NCHW-FP16-F_ciFP8}
    - {clause: filter_fits_padded_input, problem: 6-2-9-3x3-10-1-7-3-0x0-1x1-1x1-0-NCHW-FP32-F}
    - {clause: tensors_under_4gib, change: -n 64 -c 1024 -H 128 -W 128}

- solver: ConvMlirIgemmWrWXdlops
  device: gfx90a
  version: "3.5"
  base: convfp16 -n 16 -c 16 -H 5 -W 5 -k 16 -y 1 -x 1 -F 4
  accept:
    - {workspace: 1024, deterministic: false}
    - {command: conv, workspace: 0}
    - {change: -c 32 -k 32 -g 2, workspace: 2048}
    - {change: -c 64 -k 4, workspace: 1024}
    - {change: -n 8 -c 64 -k 8, workspace: 2048}
    - {change: -n 4 -c 64 -k 32, workspace: 8192}
    # A padded GEMM needs no workspace.
    - {change: -n 8, workspace: 0}
    - {change: -c 8, workspace: 0}
    - {change: -k 8, workspace: 0}
    - {change: -g 2, workspace: 0}
    - {change: -n 8 -c 64 -k 4, workspace: 0}
    - {change: -n 4 -c 64 -k 16, workspace: 0}
    - {change: -n 2 -c 64 -k 32, workspace: 0}
  reject:
    - {clause: direction, change: -F 1}
