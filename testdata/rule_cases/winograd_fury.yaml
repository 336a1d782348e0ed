- solver: ConvWinoFuryRxS<2-3>
  device: gfx1100:48
  version: "3.5"
  base: convfp16 -n 3 -c 12 -H 22 -W 26 -k 10 -y 3 -x 3 -p 1 -q 1 -F 1
  accept:
    - {workspace: 2048}
    - {change: -F 2 -p 4, workspace: 2048}
    - {change: -F 4 -H 3 -W 3, workspace: 2048}
    - {version: "3.0", change: -c 16 -k 16, workspace: 0}
    - {version: "3.2", change: -c 17, workspace: 2048}
    - {device: gfx1102, version: "3.2", workspace: 2048}
    - {device: gfx1103, version: "3.4", workspace: 2048}
    - {device: gfx1151, workspace: 2048}
    - {device: gfx1201, workspace: 2048}
    - {device: gfx1201, version: "3.6", change: -g 2, workspace: 2048}
    - {change: -k 1536, workspace: 2048}
    - {change: -W 65532, workspace: 2048}
    - {change: -p 32767 -H 1, workspace: 2048}
    - {device: gfx1201, change: -H 65532, workspace: 2048}
    - {version: "3.1", change: -H 32766, workspace: 0}
    - {device: gfx1201, change: -c 29120 -k 1024 -H 4 -W 4, workspace: 2048}
    - {change: -n 128 -c 16 -H 1024 -W 1024, workspace: 2048}
  reject:
    - {clause: version, version: "2.20"}
    - {clause: architecture, device: gfx1030}
    - {clause: device_in_this_version, device: gfx1102, version: "3.1"}
    - {clause: runs_on_gfx1103, device: gfx1103}
    - {clause: device_in_this_version, device: gfx1150, rocm: "7.1"}
    - {clause: device_in_this_version, device: gfx1151, version: "3.5.0"}
    - {clause: device_in_this_version, device: gfx1201, rocm: "7.1"}
    - {clause: runs_on_gfx1151, device: gfx1151, version: "3.4"}
    - {clause: device_in_this_version, device: gfx1201, version: "3.4"}
    - {clause: two_d, change: --spatial_dim 3 --in_d 4 --fil_d 1}
    - {clause: is_fp16, command: convbfp16}
    - {clause: layout_first, change: -I NHWC -f NHWC -O NHWC}
    - {clause: no_cast, problem: 12-22-26-3x3-10-22-26-3-1x1-1x1-1x1-0-NCHW-FP16-F_ciFP8}
    - {clause: filter_up_to_3x3, change: -x 4}
    - {clause: filter_up_to_3x3, change: -F 4 -H 4 -W 3}
    - {clause: unit_stride, change: -u 2 -v 2}
    - {clause: no_dilation, change: -l 2 -j 2}
    - {clause: group_count, version: "3.6", change: -g 2}
    - {clause: groups_from_rocm_7_13, device: gfx1201, change: -g 2}
    - {clause: no_bias, problem: 12-22-26-3x3-10-22-26-3-1x1-1x1-1x1-1-NCHW-FP16-F}
    - {clause: channel_limit, change: -k 1537}
    - {clause: channel_limit, version: "3.1", change: -c 17}
    - {clause: sizes_fit_16_bits, change: -W 65533}
    - {clause: padded_sizes, change: -p 32768 -H 1}
    - {clause: padded_sizes, device: gfx1201, change: -H 65533}
    - {clause: padded_sizes, version: "3.1", change: -H 32767}
    - {clause: filter_size, device: gfx1201, change: -c 29160 -k 1024 -H 4 -W 4}
    - {clause: batch_offsets, change: -n 129 -c 16 -H 1024 -W 1024}

- solver: ConvWinoRageRxS<2-3>
  device: gfx942:304
  version: "3.5"
  base: convfp16 -n 3 -c 12 -H 22 -W 26 -k 10 -y 3 -x 3 -p 1 -q 1 -F 1
  accept:
    - {workspace: 0}
    - {change: -y 5 -x 7 -g 2, workspace: 0}
    - {change: -F 2, workspace: 0}
    - {change: -F 4, workspace: 0}
    - {device: gfx950, version: "3.6", workspace: 0}
    - {device: gfx1201, version: "3.6", workspace: 0}
    - {change: -k 9728, workspace: 0}
    - {version: "3.6", change: -k 9729, workspace: 0}
    - {device: "gfx1200:16", version: "3.6", change: -k 8192, workspace: 0}
    - {change: -n 65535, workspace: 0}
    - {change: -H 65532, workspace: 0}
    - {change: -c 5460 -k 5460, workspace: 0}
    - {change: -n 128 -c 16 -H 1024 -W 1024, workspace: 0}
  reject:
    - {clause: version, version: "3.4"}
    - {clause: architecture, device: gfx1100, version: "3.6"}
    - {clause: device_in_this_version, device: gfx950}
    - {clause: device_in_this_version, device: gfx950, rocm: "10.0"}
    - {clause: device_in_this_version, device: gfx1201}
    - {clause: two_d, change: --spatial_dim 3 --in_d 4 --fil_d 1}
    - {clause: is_fp16, version: "3.6", command: convbfp16}
    - {clause: layout_first, change: -I NHWC -f NHWC -O NHWC}
    - {clause: no_xnack, device: "gfx942:xnack+"}
    - {clause: no_cast, problem: 12-22-26-3x3-10-22-26-3-1x1-1x1-1x1-0-NCHW-FP16-F_ciFP8}
    - {clause: unit_stride, change: -u 2 -v 2}
    - {clause: no_dilation, change: -l 2 -j 2}
    - {clause: no_bias, problem: 12-22-26-3x3-10-22-26-3-1x1-1x1-1x1-1-NCHW-FP16-F}
    - {clause: channel_limit, change: -k 9729}
    - {clause: channel_limit, device: "gfx1200:16", version: "3.6", change: -k 8193}
    - {clause: sizes_fit_16_bits, change: -n 65536}
    - {clause: padded_sizes, change: -H 65533}
    - {clause: filter_size, change: -c 5462 -k 5462}
    - {clause: batch_offsets, change: -n 129 -c 16 -H 1024 -W 1024}
