- solver: ConvHipImplicitGemmForwardV4R4Xdlops
  device: gfx908
  version: "3.5"
  base: conv -n 1 -c 4 -H 4 -W 4 -k 16 -y 3 -x 3 -p 1 -q 1 -F 1
  accept:
    - {deterministic: false, workspace: 0}
    - {version: "3.6", deterministic: true, workspace: 0}
    - {version: "3.3", workspace: 0}
    - {change: -k 4 -n 4 -c 16, workspace: 0}
    - {change: -c 8 -k 32 -g 2, workspace: 0}
    - {change: -c 16, command: convfp16, workspace: 0}
    - {change: -c 8, command: convbfp16, workspace: 0}
    - {change: -k 64, command: convfp16, workspace: 0}
    - {change: -n 4, command: convfp16, workspace: 0}
    - {change: -n 2 -k 32 -c 8, command: convfp16, workspace: 0}
    - {change: -n 8 -c 64 -H 1024 -W 1022, workspace: 0}
  reject:
    - {clause: architecture, device: gfx942}
    - {clause: architecture, device: gfx906}
    - {clause: forward, change: -F 2}
    - {clause: two_d, change: --spatial_dim 3 --in_d 4 --fil_d 1}
    - {clause: layout_first, change: -I NHWC -f NHWC -O NHWC}
    - {clause: float_type, command: convint8}
    - {clause: no_cast, problem: 4-4-4-3x3-16-4-4-1-1x1-1x1-1x1-0-NCHW-FP32-F_ciFP8}
    - {clause: compiler_support, rocm: "6.4"}
    - {clause: whole_tiles, change: -k 8 -n 2}
    - {clause: whole_tiles, change: -W 6}
    - {clause: whole_steps, change: -c 6}
    - {clause: whole_steps, change: -k 4 -n 4 -c 8}
    - {clause: instruction_fits, change: -c 8, command: convfp16}
    - {clause: instruction_fits, command: convbfp16}
    - {clause: instruction_fits, change: -n 2 -k 32, command: convfp16}
    - {clause: tensors_under_2gib, change: -n 8 -c 64 -H 1024 -W 1024}

- solver: ConvHipImplicitGemmForwardV4R4Xdlops_Padded_Gemm
  device: gfx90a
  version: "3.5"
  base: conv -n 4 -c 3 -H 4 -W 4 -k 16 -y 3 -x 3 -p 1 -q 1 -F 1
  accept:
    - {workspace: 0}
    - {version: "3.6", deterministic: false, workspace: 0}
    - {change: -c 4 -k 24, command: convfp16, workspace: 0}
    - {change: -c 4 -n 2, command: convbfp16, workspace: 0}
    - {change: -n 8 -c 64 -H 1024 -W 1022 -k 8, workspace: 0}
  reject:
    - {clause: architecture, device: gfx942}
    - {clause: architecture, device: gfx906}
    - {clause: forward, change: -F 2}
    - {clause: two_d, change: --spatial_dim 3 --in_d 4 --fil_d 1}
    - {clause: layout_first, change: -I NHWC -f NHWC -O NHWC}
    - {clause: float_type, command: convint8}
    - {clause: no_cast, problem: 3-4-4-3x3-16-4-4-4-1x1-1x1-1x1-0-NCHW-FP32-F_ciFP8}
    - {clause: compiler_support, rocm: "6.4"}
    - {clause: needs_padding, change: -c 4}
    - {clause: tensors_under_2gib, change: -n 8 -c 64 -H 1024 -W 1024 -k 8}

- solver: ConvHipImplicitGemmForwardV4R5Xdlops
  device: gfx90a
  version: "3.5"
  base: conv -n 1 -c 4 -H 4 -W 4 -k 16 -y 3 -x 3 -p 1 -q 1 -F 1
  accept:
    - {deterministic: false, workspace: 0}
    - {version: "3.6", deterministic: true, workspace: 0}
    - {version: "3.3", workspace: 0}
    - {change: -y 1 -p 0, workspace: 0}
    - {change: -n 4 -k 8 -c 8, workspace: 0}
    - {change: -n 4 -k 8 -c 32, command: convfp16, workspace: 0}
    - {change: -n 4 -k 4 -c 64, command: convbfp16, workspace: 0}
    - {change: -W 6 -q 0 -c 16, workspace: 0}
    - {change: -W 6 -q 0 -n 4, workspace: 0}
    - {change: -n 8 -c 64 -H 1024 -W 1022, workspace: 0}
  reject:
    - {clause: architecture, device: gfx942}
    - {clause: architecture, device: gfx906}
    - {clause: forward, change: -F 2}
    - {clause: two_d, change: --spatial_dim 3 --in_d 4 --fil_d 1}
    - {clause: layout_first, change: -I NHWC -f NHWC -O NHWC}
    - {clause: float_type, command: convint8}
    - {clause: no_cast, problem: 4-4-4-3x3-16-4-4-1-1x1-1x1-1x1-0-NCHW-FP32-F_ciFP8}
    - {clause: compiler_support, rocm: "6.4"}
    - {clause: filter_not_1x1, change: -y 1 -x 1 -p 0 -q 0}
    - {clause: whole_tiles, change: -k 8 -n 2}
    - {clause: whole_steps, change: -c 6}
    - {clause: instruction_fits, change: -c 8, command: convfp16}
    - {clause: filter_load_fills_lanes, change: -n 4 -k 8 -c 16, command: convfp16}
    - {clause: filter_load_fills_lanes, change: -n 4 -k 4 -c 64}
    - {clause: filter_load_fills_lanes, change: -n 4 -k 4 -c 32, command: convbfp16}
    - {clause: input_load_fills_lanes, change: -W 6 -q 0 -c 8}
    - {clause: tensors_under_2gib, change: -n 8 -c 64 -H 1024 -W 1024}

- solver: ConvHipImplicitGemmWrwV4R4Xdlops
  device: gfx908
  version: "3.5"
  base: conv -n 1 -c 16 -H 6 -W 6 -k 16 -y 3 -x 3 -p 1 -q 1 -F 4
  accept:
    - {deterministic: false, workspace: 0}
    - {change: -n 2, version: "3.6", deterministic: true, workspace: 0}
    - {change: -n 3, version: "3.6", deterministic: false, workspace: 0}
    - {change: -n 4, command: convfp16, workspace: 9216}
    - {change: -n 2 -c 32 -k 32 -g 2, command: convbfp16, workspace: 36864}
    - {change: -n 4 -c 64 -k 4, workspace: 0}
    - {change: -n 8 -c 64 -H 1024 -W 1022, workspace: 0}
  reject:
    - {clause: plain_fp16_math, command: convfp16, device: gfx90a}
    - {clause: architecture, device: gfx942}
    - {clause: architecture, device: gfx906}
    - {clause: backward_weights, change: -F 1}
    - {clause: two_d, change: --spatial_dim 3 --in_d 4 --fil_d 1}
    - {clause: layout_first, change: -I NHWC -f NHWC -O NHWC}
    - {clause: float_type, command: convint8}
    - {clause: no_cast, problem: 16-6-6-3x3-16-6-6-1-1x1-1x1-1x1-0-NCHW-FP32-W_ciFP8}
    - {clause: compiler_support, rocm: "6.4"}
    - {clause: whole_tiles, change: -c 8}
    - {clause: whole_steps, change: -W 5}
    - {clause: whole_steps, change: -n 2 -c 64 -k 4}
    - {clause: instruction_fits, change: -n 2, command: convfp16}
    - {clause: tensors_under_2gib, change: -n 8 -c 64 -H 1024 -W 1024}

- solver: ConvHipImplicitGemmWrwV4R4Xdlops_Padded_Gemm
  device: gfx90a
  version: "3.5"
  base: conv -n 1 -c 64 -H 6 -W 4 -k 16 -y 3 -x 3 -p 1 -q 1 -F 4
  accept:
    - {workspace: 0}
    - {version: "3.6", deterministic: false, workspace: 0}
    - {change: -H 4 -c 32, command: convfp16, device: gfx908, workspace: 18432}
    - {change: -H 4 -c 128 -g 2, command: convbfp16, workspace: 73728}
    - {change: -n 8 -c 64 -H 1024 -W 1022 -k 8, workspace: 0}
  reject:
    - {clause: plain_fp16_math, command: convfp16, device: gfx90a}
    - {clause: architecture, device: gfx942}
    - {clause: architecture, device: gfx906}
    - {clause: backward_weights, change: -F 1}
    - {clause: two_d, change: --spatial_dim 3 --in_d 4 --fil_d 1}
    - {clause: layout_first, change: -I NHWC -f NHWC -O NHWC}
    - {clause: float_type, command: convint8}
    - {clause: no_cast, problem: 16-6-4-3x3-64-6-4-1-1x1-1x1-1x1-0-NCHW-FP32-W_ciFP8}
    - {clause: compiler_support, rocm: "6.4"}
    - {clause: needs_padding, change: -H 4}
    - {clause: tensors_under_2gib, change: -n 8 -c 64 -H 1024 -W 1024 -k 8}

- solver: ConvHipImplicitGemmBwdDataV1R1Xdlops
  device: gfx908
  version: "3.5"
  base: conv -n 1 -c 16 -H 4 -W 4 -k 4 -y 3 -x 3 -p 1 -q 1 -F 2
  accept:
    - {workspace: 0}
    - {version: "3.6", deterministic: false, workspace: 0}
    - {change: -k 16, command: convfp16, workspace: 1024}
    - {change: -k 16 -H 12 -W 12 -u 3 -v 3, command: convfp16, workspace: 0}
    - {change: -k 16 -H 12 -W 8 -u 3 -v 2, command: convbfp16, workspace: 6144}
    - {change: -n 8 -c 64 -H 1024 -W 1022, workspace: 0}
  reject:
    - {clause: plain_fp16_math, command: convfp16, device: gfx90a}
    - {clause: architecture, device: gfx942}
    - {clause: architecture, device: gfx906}
    - {clause: backward_data, change: -F 1}
    - {clause: two_d, change: --spatial_dim 3 --in_d 4 --fil_d 1}
    - {clause: layout_first, change: -I NHWC -f NHWC -O NHWC}
    - {clause: float_type, command: convint8}
    - {clause: no_cast, problem: 4-4-4-3x3-16-4-4-1-1x1-1x1-1x1-0-NCHW-FP32-B_ciFP8}
    - {clause: compiler_support, rocm: "6.4"}
    - {clause: whole_tiles, change: -c 8}
    - {clause: whole_steps, change: -k 6}
    - {clause: tensors_under_2gib, change: -n 8 -c 64 -H 1024 -W 1024}

- solver: ConvHipImplicitGemmBwdDataV4R1Xdlops
  device: gfx908
  version: "3.5"
  base: convfp16 -n 1 -c 16 -H 4 -W 4 -k 16 -y 3 -x 3 -p 1 -q 1 -F 2
  accept:
    - {workspace: 0}
    - {version: "3.6", deterministic: false, workspace: 0}
    - {change: -k 8, command: convbfp16, workspace: 0}
    - {change: -c 32 -k 32 -g 2, workspace: 0}
    - {change: -n 16 -H 8 -W 8 -u 2 -v 2, workspace: 0}
    - {change: -n 64 -c 4 -k 8 -y 2 -x 2, command: convbfp16, workspace: 0}
    - {change: -n 16 -c 64 -H 1024 -W 1022, workspace: 0}
  reject:
    - {clause: plain_fp16_math, command: convfp16, device: gfx90a}
    - {clause: architecture, device: gfx942}
    - {clause: architecture, device: gfx906}
    - {clause: backward_data, change: -F 1}
    - {clause: two_d, change: --spatial_dim 3 --in_d 4 --fil_d 1}
    - {clause: layout_first, change: -I NHWC -f NHWC -O NHWC}
    - {clause: type_on_by_default, command: conv}
    - {clause: no_cast, problem: 16-4-4-3x3-16-4-4-1-1x1-1x1-1x1-0-NCHW-FP16-B_ciFP8}
    - {clause: compiler_support, rocm: "6.4"}
    - {clause: type_on_by_default, command: convbfp16, device: gfx90a}
    - {clause: filters_fill_packs, change: -k 24}
    - {clause: whole_tiles, change: -c 8}
    - {clause: whole_steps, change: -n 4 -c 8}
    - {clause: phase_whole_tiles, change: -n 8 -H 8 -W 8 -u 2 -v 2}
    - {clause: phase_whole_steps, change: -n 64 -c 4 -k 8 -y 2 -x 2 -u 2 -v 2, command: convbfp16}
    - {clause: tensors_under_2gib, change: -n 16 -c 64 -H 1024 -W 1024}
