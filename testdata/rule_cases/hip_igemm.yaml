- solver: ConvHipImplicitGemmV4R1Fwd
  device: gfx906
  version: "3.5"
  base: conv -n 8 -c 8 -H 6 -W 6 -k 32 -y 3 -x 3 -p 1 -q 1 -F 1
  accept:
    - {version: "3.4"}
    - {deterministic: false, workspace: 0}
    - {version: "3.6", deterministic: true, workspace: 0}
    - {version: "3.3", workspace: 0}
    - {device: "gfx803:64", workspace: 0}
    - {change: -c 16, command: convfp16, workspace: 0}
    - {change: -c 16, command: convbfp16, workspace: 0}
    - {change: -c 16 -k 64 -g 2, workspace: 0}
    - {change: -k 16 -n 16, workspace: 0}
    - {change: -c 1 -y 4 -x 4 -H 7 -W 7, workspace: 0}
    - {change: -n 8 -c 64 -H 1024 -W 1022, workspace: 0}
  reject:
    - {clause: compiler_support, without: hip-igemm}
    - {clause: architecture, device: gfx942}
    - {clause: architecture, device: gfx1100}
    - {clause: forward, change: -F 2}
    - {clause: two_d, change: --spatial_dim 3 --in_d 4 --fil_d 1}
    - {clause: layout_first, change: -I NHWC -f NHWC -O NHWC}
    - {clause: float_type, command: convint8}
    - {clause: no_cast, problem: 8-6-6-3x3-32-6-6-8-1x1-1x1-1x1-0-NCHW-FP32-F_ciFP8}
    - {clause: supported_part, device: "gfx803:36"}
    - {clause: compiler_support, rocm: "6.4"}
    - {clause: batch_multiple_of_8, change: -n 12}
    - {clause: filters_multiple_of_16, change: -k 24}
    - {clause: filters_multiple_of_16, change: -c 32 -g 4}
    - {clause: channels_pair_up, change: -c 1 -y 4 -x 4 -H 7 -W 7, command: convfp16}
    - {clause: filter_size_fills_steps, change: -c 12}
    - {clause: filter_size_fills_steps, command: convfp16}
    - {clause: positions_multiple_of_32, change: -W 5}
    - {clause: outputs_multiple_of_1024, change: -k 16}
    - {clause: tensors_under_2gib, change: -n 8 -c 64 -H 1024 -W 1024}

- solver: ConvHipImplicitGemmV4R1WrW
  device: gfx1030
  version: "3.5"
  base: conv -n 2 -c 64 -H 6 -W 6 -k 16 -y 3 -x 3 -p 1 -q 1 -F 4
  accept:
    - {deterministic: true, workspace: 0}
    - {device: "gfx803:64", workspace: 0}
    - {change: -n 4, command: convfp16, workspace: 0}
    - {change: -n 1 -H 4 -W 4, workspace: 0}
    - {change: -c 8 -y 4 -x 2 -H 7 -W 5, workspace: 0}
    - {change: -c 128 -k 32 -g 2, workspace: 0}
    - {change: -n 8 -c 64 -H 1024 -W 1022, workspace: 0}
  reject:
    - {clause: plain_fp16_math, command: convfp16, device: gfx90a}
    - {clause: architecture, device: gfx942}
    - {clause: architecture, device: gfx1100}
    - {clause: backward_weights, change: -F 1}
    - {clause: two_d, change: --spatial_dim 3 --in_d 4 --fil_d 1}
    - {clause: layout_first, change: -I NHWC -f NHWC -O NHWC}
    - {clause: float_type, command: convint8}
    - {clause: no_cast, problem: 16-6-6-3x3-64-6-6-2-1x1-1x1-1x1-0-NCHW-FP32-W_ciFP8}
    - {clause: supported_part, device: "gfx803:36"}
    - {clause: compiler_support, rocm: "6.4"}
    - {clause: channels_multiple_of_8, change: -c 4 -y 4 -x 4}
    - {clause: filters_multiple_of_16, change: -k 24}
    - {clause: batch_pairs_up, change: -n 1 -H 4 -W 4, command: convbfp16}
    - {clause: filter_size_multiple_of_64, change: -c 32}
    - {clause: positions_fill_steps, change: -n 1}
    - {clause: positions_fill_steps, command: convfp16}
    - {clause: tensors_under_2gib, change: -n 8 -c 64 -H 1024 -W 1024}

- solver: ConvHipImplicitGemmV4R4Fwd
  device: gfx900
  version: "3.5"
  base: conv -n 2 -c 4 -H 4 -W 4 -k 32 -y 3 -x 3 -p 1 -q 1 -F 1
  accept:
    - {workspace: 0}
    - {version: "3.6", deterministic: false, workspace: 0}
    - {version: "3.3", workspace: 0}
    - {device: "gfx803:64", workspace: 0}
    - {change: -n 1 --spatial_dim 3 --in_d 4 --fil_d 1, workspace: 0}
    - {change: -n 8 -c 64 -H 1024 -W 1022, workspace: 0}
  reject:
    - {clause: architecture, device: gfx942}
    - {clause: architecture, device: gfx1100}
    - {clause: direction, change: -F 2}
    - {clause: layout_first, change: -I NHWC -f NHWC -O NHWC}
    - {clause: is_fp32, command: convfp16}
    - {clause: no_cast, problem: 4-4-4-3x3-32-4-4-2-1x1-1x1-1x1-0-NCHW-FP32-F_ciFP8}
    - {clause: supported_part, device: "gfx803:36"}
    - {clause: compiler_support, rocm: "6.4"}
    - {clause: one_group, change: -c 8 -k 64 -g 2}
    - {clause: gemm_rows_multiple_of_32, change: -k 48}
    - {clause: gemm_columns_multiple_of_32, change: -n 3}
    - {clause: gemm_depth_multiple_of_4, change: -c 6}
    - {clause: tensors_under_2gib, change: -n 8 -c 64 -H 1024 -W 1024}

- solver: ConvHipImplicitGemmBwdDataV1R1
  device: gfx90a
  version: "3.6"
  base: conv -n 2 -c 32 -H 4 -W 4 -k 4 -y 3 -x 3 -p 1 -q 1 -F 2
  accept:
    - {deterministic: false, workspace: 0}
    - {change: -H 12 -W 12 -u 3 -v 3, deterministic: true, workspace: 0}
    - {change: -H 12 -W 8 -u 3 -v 2, deterministic: false, workspace: 0}
    - {change: -H 12 -W 12 -u 3 -v 3, version: "3.5", deterministic: false, workspace: 0}
    - {change: -n 1 --spatial_dim 3 --in_d 4 --fil_d 1, workspace: 0}
  reject:
    - {clause: direction, change: -F 4}
    - {clause: is_fp32, command: convbfp16}
    - {clause: gemm_rows_multiple_of_32, change: -c 16}
    - {clause: gemm_columns_multiple_of_32, change: -n 3}
    - {clause: gemm_depth_multiple_of_4, change: -k 6}

- solver: ConvHipImplicitGemmV4R4WrW
  device: gfx1032
  version: "3.5"
  base: conv -n 1 -c 32 -H 6 -W 6 -k 32 -y 3 -x 3 -p 1 -q 1 -F 4
  accept:
    - {deterministic: false, workspace: 0}
    - {version: "3.6", deterministic: true, workspace: 0}
    - {version: "3.3", workspace: 0}
    - {change: --spatial_dim 3 --in_d 4 --fil_d 1, workspace: 0}
  reject:
    - {clause: direction, change: -F 1}
    - {clause: gemm_rows_multiple_of_32, change: -k 48}
    - {clause: gemm_columns_multiple_of_32, change: -c 16}
    - {clause: gemm_depth_multiple_of_4, change: -W 5}

# With stride 2 and a padded 3x3 filter, a phase has 4 positions per axis for a size of 6, and 5 for a size of 8.
- solver: ConvHipImplicitGemmBwdDataV4R1
  device: gfx906
  version: "3.5"
  base: conv -n 2 -c 32 -H 4 -W 4 -k 4 -y 3 -x 3 -p 1 -q 1 -F 2
  accept:
    - {deterministic: false, workspace: 0}
    - {version: "3.6", deterministic: true, workspace: 0}
    - {version: "3.3", workspace: 0}
    - {device: "gfx803:64", workspace: 0}
    - {change: -n 1 --spatial_dim 3 --in_d 4 --fil_d 1, workspace: 0}
    - {change: -H 7 -W 7 -u 2 -v 2 -n 32, workspace: 0}
    - {change: -H 6 -W 6 -u 2 -v 2, workspace: 0}
    - {change: -H 8 -W 8 -u 2 -v 2 -l 2 -j 2 -p 2 -q 2 -n 32, workspace: 0}
    - {change: -k 1 -y 2 -x 2, workspace: 0}
    - {change: -n 8 -c 64 -H 1024 -W 1022, workspace: 0}
  reject:
    - {clause: architecture, device: gfx942}
    - {clause: architecture, device: gfx1100}
    - {clause: backward_data, change: -F 1}
    - {clause: layout_first, change: -I NHWC -f NHWC -O NHWC}
    - {clause: is_fp32, command: convfp16}
    - {clause: no_cast, problem: 4-4-4-3x3-32-4-4-2-1x1-1x1-1x1-0-NCHW-FP32-B_ciFP8}
    - {clause: supported_part, device: "gfx803:36"}
    - {clause: compiler_support, rocm: "6.4"}
    - {clause: one_group, change: -c 64 -g 2}
    - {clause: channels_multiple_of_32, change: -c 48}
    - {clause: phase_positions_multiple_of_32, change: -n 3}
    - {clause: phase_positions_multiple_of_32, change: -H 8 -W 8 -u 2 -v 2}
    - {clause: phase_depth_multiple_of_4, change: -k 6}
    - {clause: phase_depth_multiple_of_4, change: -k 1 -y 2 -x 2 -u 2 -v 2 -n 32}
    - {clause: tensors_under_2gib, change: -n 8 -c 64 -H 1024 -W 1024}

- solver: ConvCkIgemmFwdV6r1DlopsNchw
  device: gfx1030
  version: "2.20"
  base: conv -n 2 -c 8 -H 8 -W 8 -k 64 -y 3 -x 3 -p 1 -q 1 -F 1
  accept:
    - {deterministic: true, workspace: 4096}
    - {device: "gfx803:64", workspace: 4096}
    - {change: -c 16, command: convfp16, workspace: 4096}
    - {change: -c 1 -y 4 -x 4 -H 9 -W 9, workspace: 4096}
    - {change: -n 8 -c 64 -H 1024 -W 1022, workspace: 4096}
  reject:
    - {clause: on_by_default, version: "3.0"}
    - {clause: architecture, device: gfx1032}
    - {clause: architecture, device: gfx942}
    - {clause: architecture, device: gfx1100}
    - {clause: forward, change: -F 2}
    - {clause: two_d, change: --spatial_dim 3 --in_d 4 --fil_d 1}
    - {clause: layout_first, change: -I NHWC -f NHWC -O NHWC}
    - {clause: fp32_or_fp16, command: convbfp16}
    - {clause: no_cast, problem: 8-8-8-3x3-64-8-8-2-1x1-1x1-1x1-0-NCHW-FP32-F_ciFP8}
    - {clause: supported_part, device: "gfx803:36"}
    - {clause: one_group, change: -c 16 -k 128 -g 2}
    - {clause: filters_multiple_of_64, change: -k 96}
    - {clause: positions_multiple_of_128, change: -n 3}
    - {clause: channels_pair_up, change: -c 1 -y 4 -x 4 -H 9 -W 9, command: convfp16}
    - {clause: filter_size_fills_steps, change: -c 12}
    - {clause: filter_size_fills_steps, command: convfp16}
    - {clause: tensors_under_2gib, change: -n 8 -c 64 -H 1024 -W 1024}
