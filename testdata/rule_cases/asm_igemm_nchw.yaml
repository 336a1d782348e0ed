- solver: ConvAsmImplicitGemmGTCDynamicFwdXdlops
  device: gfx908
  version: "3.5"
  base: conv -n 1 -c 4 -H 10 -W 10 -k 16 -y 3 -x 3 -p 1 -q 1 -F 1
  accept:
    - {deterministic: true, workspace: 0}
    - {change: -c 3 -k 5, command: convfp16, workspace: 0}
    - {change: -c 8 -y 1 -x 1 -p 0 -q 0, workspace: 0}
    - {change: -n 16 -c 16 -k 4, workspace: 0}
    - {change: -c 16 -k 4 -y 1 -x 1 -p 0 -q 0, workspace: 0}
    - {change: -c 128 -H 4095 -W 4096, workspace: 0}
  reject:
    - {clause: architecture, device: gfx90a}
    - {clause: forward, change: -F 2}
    - {clause: two_d, change: --spatial_dim 3 --in_d 4 --fil_d 1}
    - {clause: fp32_or_fp16, command: convbfp16}
    - {clause: layout_first, change: -I NHWC -f NHWC -O NHWC}
    - {clause: no_cast, problem: 24-10-10-3x3-24-10-10-2-1x1-1x1-1x1-0-NCHW-FP16-F_ciFP8}
    - {clause: no_xnack, device: "gfx908:xnack+"}
    - {clause: one_group, change: -g 2}
    - {clause: unit_filter_needs_channels_multiple_of_8, change: -y 1 -x 1 -p 0 -q 0}
    - {clause: fp32_tile_divides, change: -c 2}
    - {clause: fp32_tile_divides, change: -k 8}
    - {clause: fp32_tile_divides, change: -n 8 -c 16 -k 4}
    - {clause: fp32_tile_divides, change: -c 8 -k 4 -y 1 -x 1 -p 0 -q 0}
    - {clause: strides_fit_int32, change: -c 128 -H 4096 -W 4096}

- solver: ConvAsmImplicitGemmGTCDynamicBwdXdlops
  device: gfx908
  version: "3.5"
  base: conv -n 1 -c 32 -H 10 -W 10 -k 4 -y 3 -x 3 -p 1 -q 1 -F 2
  accept:
    - {deterministic: true, workspace: 0}
    - {change: -n 2 -c 16, workspace: 0}
    - {change: -n 16 -c 4 -k 16, workspace: 0}
    - {change: -c 64 -k 16, command: convfp16, workspace: 0}
    - {change: -n 4 -c 32 -k 16 -g 2, command: convfp16, workspace: 0}
    # Each phase of a 4x4 filter at stride 2 has four taps.
    - {change: -k 1 -y 4 -x 4 -u 2 -v 2, workspace: 0}
    - {change: -k 1 -y 2 -x 2 -u 2 -v 2 -l 2 -j 2, workspace: 0}
    - {change: -c 128 -H 4095 -W 4096, workspace: 0}
  reject:
    - {clause: architecture, device: gfx90a}
    - {clause: backward_data, change: -F 4}
    - {clause: two_d, change: --spatial_dim 3 --in_d 4 --fil_d 1}
    - {clause: fp32_or_fp16, command: convbfp16}
    - {clause: layout_first, change: -I NHWC -f NHWC -O NHWC}
    - {clause: no_cast, problem: 24-10-10-3x3-24-10-10-2-1x1-1x1-1x1-0-NCHW-FP16-B_ciFP8}
    - {clause: no_xnack, device: "gfx908:xnack+"}
    - {clause: groups_need_fp16, change: -g 2}
    - {clause: tile_divides, change: -c 16}
    - {clause: tile_divides, change: -k 2}
    - {clause: tile_divides, change: -n 8 -c 4 -k 16}
    - {clause: tile_divides, change: -c 64 -k 8, command: convfp16}
    - {clause: tile_divides, change: -n 2 -c 32 -k 16 -g 2, command: convfp16}
    - {clause: tile_divides, change: -k 1 -y 2 -x 2 -u 2 -v 2}
    - {clause: strides_fit_int32, change: -c 128 -H 4096 -W 4096}

- solver: ConvAsmImplicitGemmGTCDynamicWrwXdlops
  device: gfx908
  version: "3.5"
  base: conv -n 1 -c 32 -H 10 -W 10 -k 16 -y 3 -x 3 -p 1 -q 1 -F 4
  accept:
    - {deterministic: false, workspace: 0}
    - {change: -c 16 -k 32, workspace: 0}
    - {change: -c 64 -k 4, workspace: 0}
    - {change: -c 4 -k 64, workspace: 0}
    - {change: -c 3 -k 5, command: convfp16, workspace: 540}
    - {change: -c 128 -H 4095 -W 4096, workspace: 0}
  reject:
    - {clause: architecture, device: gfx90a}
    - {clause: backward_weights, change: -F 1}
    - {clause: two_d, change: --spatial_dim 3 --in_d 4 --fil_d 1}
    - {clause: fp32_or_fp16, command: convbfp16}
    - {clause: layout_first, change: -I NHWC -f NHWC -O NHWC}
    - {clause: no_cast, problem: 24-10-10-3x3-24-10-10-2-1x1-1x1-1x1-0-NCHW-FP16-W_ciFP8}
    - {clause: no_xnack, device: "gfx908:xnack+"}
    - {clause: one_group, change: -g 2}
    - {clause: fp32_tile_divides, change: -c 16}
    - {clause: fp32_tile_divides, change: -k 8}
    - {clause: fp32_tile_divides, change: -c 64 -k 2}
    - {clause: fp32_tile_divides, change: -c 2 -k 64}
    - {clause: strides_fit_int32, change: -c 128 -H 4096 -W 4096}

- solver: ConvAsmImplicitGemmV4R1DynamicFwd
  device: gfx906
  version: "2.20"
  base: conv -n 4 -c 4 -H 12 -W 12 -k 16 -y 3 -x 3 -p 1 -q 1 -F 1
  accept:
    - {deterministic: true, workspace: 0}
    - {device: gfx900, version: "3.6", workspace: 0}
    - {change: -k 32 -H 2 -W 4, workspace: 0}
    - {change: -y 1 -x 1 -p 0 -q 0, solver: ConvAsmImplicitGemmV4R1DynamicFwd_1x1, workspace: 0}
    - {change: -c 128 -H 4095 -W 4096, workspace: 0}
  reject:
    - {clause: architecture, device: gfx908}
    - {clause: forward, change: -F 2}
    - {clause: two_d, change: --spatial_dim 3 --in_d 4 --fil_d 1}
    - {clause: is_fp32, command: convfp16}
    - {clause: layout_first, change: -I NHWC -f NHWC -O NHWC}
    - {clause: no_xnack, device: "gfx906:xnack+"}
    - {clause: one_group, change: -g 2}
    - {clause: filter_size, solver: ConvAsmImplicitGemmV4R1DynamicFwd_1x1}
    - {clause: batch_multiple_of_4, change: -n 2}
    - {clause: reduction_multiple_of_4, change: -c 2}
    - {clause: tile_divides, change: -k 8}
    - {clause: tile_divides, change: -H 2 -W 4}
    - {clause: tile_divides, change: -k 32 -H 2 -W 2}
    - {clause: strides_fit_int32, change: -c 128 -H 4096 -W 4096}

- solver: ConvAsmImplicitGemmV4R1DynamicBwd
  device: gfx906
  version: "2.20"
  base: conv -n 2 -c 128 -H 8 -W 8 -k 16 -y 3 -x 3 -p 1 -q 1 -F 2
  accept:
    - {deterministic: true, workspace: 0}
    - {device: gfx900, workspace: 0}
    - {change: -k 8 -y 1 -x 1 -p 0 -q 0, workspace: 0}
    - {change: -n 64 -c 64 -k 8 -H 3 -W 3 -y 1 -x 1 -p 0 -q 0, workspace: 0}
    # At stride 2, 14 rows of x are reached from 8 rows of the padded y.
    - {change: -H 14 -W 14 -u 2 -v 2, workspace: 0}
    - {change: -c 128 -H 4095 -W 4096, workspace: 0}
  reject:
    - {clause: architecture, device: gfx908}
    - {clause: backward_data, change: -F 4}
    - {clause: two_d, change: --spatial_dim 3 --in_d 4 --fil_d 1}
    - {clause: is_fp32, command: convfp16}
    - {clause: layout_first, change: -I NHWC -f NHWC -O NHWC}
    - {clause: no_xnack, device: "gfx906:xnack+"}
    - {clause: one_group, change: -g 2}
    - {clause: channels_multiple_of_64, change: -c 96}
    - {clause: filters_multiple_of_8, change: -k 12}
    - {clause: tile_divides, change: -n 1}
    - {clause: tile_divides, change: -k 8}
    - {clause: tile_divides, change: -n 64 -c 64}
    - {clause: tile_divides, change: -n 32 -c 64 -y 1 -x 1 -p 0 -q 0}
    - {clause: tile_divides, change: -H 16 -W 16 -u 2 -v 2}
    - {clause: strides_fit_int32, change: -c 128 -H 4096 -W 4096}

- solver: ConvAsmImplicitGemmV4R1DynamicWrw
  device: gfx906
  version: "2.20"
  base: conv -n 1 -c 32 -H 10 -W 10 -k 32 -y 3 -x 3 -p 1 -q 1 -F 4
  accept:
    - {deterministic: true, workspace: 0}
    - {change: -n 6, workspace: 73728}
    - {change: -n 12, workspace: 147456}
    - {change: -n 24, workspace: 294912}
    - {change: -n 16, workspace: 589824}
    - {change: -n 64, device: gfx900, workspace: 1179648}
    - {change: -n 8 -H 5 -W 5, workspace: 73728}
    - {change: -n 8 -c 128 -k 128, workspace: 1179648}
    - {change: -c 4 -y 4 -x 2 -p 0 -q 0 -H 7 -W 5, workspace: 0}
    - {change: -c 128 -H 4095 -W 4096, workspace: 0}
  reject:
    - {clause: architecture, device: gfx908}
    - {clause: backward_weights, change: -F 1}
    - {clause: two_d, change: --spatial_dim 3 --in_d 4 --fil_d 1}
    - {clause: is_fp32, command: convfp16}
    - {clause: layout_first, change: -I NHWC -f NHWC -O NHWC}
    - {clause: no_xnack, device: "gfx906:xnack+"}
    - {clause: one_group, change: -g 2}
    - {clause: tile_divides, change: -k 16}
    - {clause: tile_divides, change: -c 16}
    - {clause: channels_fill_vectors, change: -c 2 -y 4 -x 4}
    - {clause: channels_fill_vectors, change: -c 4 -k 128 -y 8 -x 4}
    - {clause: reduction_divides, change: -n 4 -H 5 -W 5}
    - {clause: reduction_divides, change: -n 4 -c 128 -k 128}
    - {clause: strides_fit_int32, change: -c 128 -H 4096 -W 4096}
