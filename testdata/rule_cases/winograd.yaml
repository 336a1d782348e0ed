- solver: ConvBinWinograd3x3U
  device: gfx906
  version: "3.3"
  base: conv -n 3 -c 20 -H 22 -W 26 -k 10 -y 3 -x 3 -p 1 -q 1 -F 1
  accept:
    - {workspace: 0}
    - {change: -c 18, workspace: 0}
    - {change: -F 2 -c 5 -k 18, workspace: 0}
    - {device: gfx803, version: "3.5", change: -c 16, workspace: 0}
    - {change: -n 65535, workspace: 0}
    - {change: -c 64 -H 2048 -W 2048, workspace: 0}
  reject:
    - {clause: architecture, device: gfx90a}
    - {clause: gfx803_until_3_5, device: gfx803, version: "3.6"}
    - {clause: forward_or_backward_data, change: -F 4}
    - {clause: two_d, change: --spatial_dim 3 --in_d 4 --fil_d 1}
    - {clause: is_fp32, command: convfp16}
    - {clause: layout_first, change: -I NHWC -f NHWC -O NHWC}
    - {clause: no_xnack, device: "gfx906:xnack+"}
    - {clause: no_cast, problem: 20-22-26-3x3-10-22-26-3-1x1-1x1-1x1-0-NCHW-FP32-F_ciFP8}
    - {clause: filter_3x3, change: -x 2}
    - {clause: pad_1, change: -q 0}
    - {clause: unit_stride, change: -v 2}
    - {clause: no_dilation, change: -l 2 -j 2}
    - {clause: one_group, change: -g 2}
    - {clause: even_channels, change: -c 19}
    - {clause: enough_channels, change: -c 16}
    - {clause: enough_channels, change: -F 2}
    - {clause: enough_channels, device: gfx803, change: -c 14}
    - {clause: sizes_fit_16_bits, change: -n 65536}
    - {clause: image_size, change: -c 64 -H 2048 -W 2049}

- solver: ConvBinWinogradRxS
  device: gfx908
  version: "3.3"
  base: conv -n 6 -c 40 -H 22 -W 26 -k 44 -y 3 -x 3 -p 1 -q 1 -F 1
  accept:
    - {workspace: 0}
    - {command: convfp16, workspace: 0}
    - {device: gfx803, version: "3.5", workspace: 0}
    - {device: gfx900, change: -F 4, workspace: 0}
    - {change: -F 2 -p 2, workspace: 0}
    - {change: -p 3, workspace: 0}
    - {change: -c 18, workspace: 0}
    - {command: convfp16, change: -c 36, workspace: 0}
    - {change: -c 5 -y 5 -x 5, workspace: 0}
    - {change: -c 5 -u 2 -v 2, workspace: 0}
    - {change: -F 2 -u 2 -v 2 -k 10, workspace: 0}
    - {command: convfp16, change: -F 2 -u 2 -v 2 -y 1 -p 0, workspace: 0}
    - {change: -W 65535 -H 2, workspace: 0}
    - {change: -c 18 -k 2 -H 2048 -W 4096, workspace: 0}
    - {change: -c 64 -H 2048 -W 2048, workspace: 0}
    - {change: -c 4096 -k 2 -H 256 -W 256 -y 256 -x 256, workspace: 0}
    - {change: -F 4 -n 2 -c 2047 -k 2 -H 1024 -W 1024, workspace: 0}
  reject:
    - {clause: architecture, device: gfx90a}
    - {clause: gfx803_until_3_5, device: gfx803, version: "3.6"}
    - {clause: two_d, change: --spatial_dim 3 --in_d 4 --fil_d 1}
    - {clause: fp32_or_fp16, command: convbfp16}
    - {clause: fp16_instructions, device: gfx900, command: convfp16}
    - {clause: weights_pass_fp32_on_gfx9, command: convfp16, change: -F 4}
    - {clause: weights_pass_fp32_on_gfx9, device: gfx803, change: -F 4}
    - {clause: layout_first, change: -I NHWC -f NHWC -O NHWC}
    - {clause: no_xnack, device: "gfx908:xnack+"}
    - {clause: no_cast, problem: 40-22-26-3x3-44-22-26-6-1x1-1x1-1x1-0-NCHW-FP32-F_ciFP8}
    - {clause: one_group, change: -g 2}
    - {clause: supported_stride, change: -u 3 -v 3}
    - {clause: supported_stride, change: -u 2}
    - {clause: supported_stride, change: -F 4 -u 2 -v 2}
    - {clause: no_dilation, change: -l 2 -j 2}
    - {clause: no_bias, problem: 40-22-26-3x3-44-22-26-6-1x1-1x1-1x1-1-NCHW-FP32-F}
    - {clause: pad_below_filter, change: -F 2 -p 3}
    - {clause: pad_below_filter, change: -F 4 -q 3}
    - {clause: channel_multiple, change: -c 39}
    - {clause: channel_multiple, command: convfp16, change: -c 38}
    - {clause: channel_multiple, change: -F 2 -u 2 -v 2 -k 11}
    - {clause: enough_channels, change: -c 16}
    - {clause: enough_channels, command: convfp16, change: -c 32}
    - {clause: enough_channels, change: -c 4 -y 5 -x 5}
    - {clause: enough_channels, change: -F 2 -u 2 -v 2 -k 8}
    - {clause: strided_filter_rows, change: -F 2 -u 2 -v 2 -y 1 -p 0}
    - {clause: sizes_fit_16_bits, change: -W 65536 -H 2}
    - {clause: image_size, change: -c 18 -k 2 -H 2048 -W 4097}
    - {clause: image_size, change: -c 64 -H 2048 -W 2049}
    - {clause: filter_size, change: -c 4096 -k 2 -H 256 -W 256 -y 256 -x 257}
    - {clause: strides_fit_int32, change: -F 4 -n 2 -c 2048 -k 2 -H 1024 -W 1024}

- solver: ConvBinWinogradRxSf3x2
  device: gfx942
  version: "3.5"
  base: conv -n 3 -c 12 -H 22 -W 26 -k 10 -y 3 -x 3 -p 1 -q 1 -F 1
  accept:
    - {workspace: 0}
    - {change: -g 2 -u 2 -v 2, workspace: 0}
    - {command: convfp16, change: -F 4, workspace: 0}
    - {solver: ConvBinWinogradRxSf2x3, change: -g 2, workspace: 0}
    - {solver: ConvBinWinogradRxSf2x3, change: -F 4, workspace: 0}
    - {solver: ConvBinWinogradRxSf2x3g1, workspace: 0}
    - {solver: ConvBinWinogradRxSf2x3g1, change: -F 4, workspace: 0}
    - {device: gfx1201, workspace: 0}
    - {device: gfx900, workspace: 0}
    - {device: gfx90a, command: convfp16, workspace: 0}
    - {change: -F 2 -p 2, workspace: 0}
    - {change: -F 4 -p 3, workspace: 0}
    - {change: -c 4 -H 6 -W 7, workspace: 0}
    - {change: -c 5 -H 6 -W 6, workspace: 0}
    - {change: -c 4 -H 6 -W 6 -n 5, workspace: 0}
    - {version: "3.0", change: -c 4 -H 6 -W 6, workspace: 0}
    - {change: -F 4 -n 62 -H 256 -W 256, workspace: 0}
    - {device: gfx906, change: -F 4 -n 63 -H 256 -W 256, workspace: 0}
    - {change: -F 4 -k 4095 -H 256 -W 256, workspace: 0}
    - {change: -W 65535, workspace: 0}
    - {change: -c 255 -k 2 -H 2048 -W 2047, workspace: 0}
    - {solver: ConvBinWinogradRxSf2x3g1, device: gfx906, change: -c 127 -k 2 -H 2048 -W 2047 -u 2 -v 2, workspace: 0}
    - {device: gfx906, change: -c 127 -k 2 -H 2048 -W 2048 -u 2 -v 2, workspace: 0}
    - {device: gfx906, change: -c 200 -k 2 -H 2048 -W 2048, workspace: 0}
    - {device: gfx906, change: -n 1 -c 200 -k 2 -H 2050 -W 2050, workspace: 0}
    - {change: -F 4 -n 2 -c 256 -H 1024 -W 1023, workspace: 0}
    - {change: -F 4 -n 1 -c 256 -H 1024 -W 1024, workspace: 0}
    - {version: "3.5", command: convfp16, change: -F 4 -n 2 -c 256 -H 1024 -W 1024, workspace: 0}
    - {change: -c 2046 -g 2 -H 1024 -W 1023, workspace: 0}
  reject:
    - {clause: architecture, device: gfx803}
    - {clause: rdna4_since_3_5, device: gfx1201, version: "3.4"}
    - {clause: gfx950_fp16_since_3_5, command: convfp16, device: gfx950, version: "3.4"}
    - {clause: two_d, change: --spatial_dim 3 --in_d 4 --fil_d 1}
    - {clause: fp32_or_fp16, command: convbfp16}
    - {clause: fp16_instructions, device: gfx900, command: convfp16}
    - {clause: no_alternate_fp16, device: gfx90a, command: convfp16, change: -F 2}
    - {clause: layout_first, change: -I NHWC -f NHWC -O NHWC}
    - {clause: no_xnack, device: "gfx942:xnack+"}
    - {clause: no_cast, problem: 12-22-26-3x3-10-22-26-3-1x1-1x1-1x1-0-NCHW-FP32-F_ciFP8}
    - {clause: group_count, solver: ConvBinWinogradRxSf2x3}
    - {clause: group_count, solver: ConvBinWinogradRxSf2x3g1, change: -g 2}
    - {clause: supported_stride, change: -u 3 -v 3}
    - {clause: supported_stride, change: -v 2}
    - {clause: supported_stride, change: -F 4 -u 2 -v 2}
    - {clause: no_dilation, change: -l 2 -j 2}
    - {clause: no_bias, problem: 12-22-26-3x3-10-22-26-3-1x1-1x1-1x1-1-NCHW-FP32-F}
    - {clause: pad_below_filter, change: -F 2 -p 3}
    - {clause: not_tiny, change: -c 4 -H 6 -W 6 -n 4}
    - {clause: not_tiny, version: "3.1", change: -F 2 -k 4 -H 6 -W 6}
    - {clause: filter_size, change: -F 4 -n 63 -H 256 -W 256}
    - {clause: filter_size, device: gfx906, change: -F 4 -n 64 -H 256 -W 256}
    - {clause: filter_size, change: -F 4 -k 4096 -H 256 -W 256}
    - {clause: sizes_fit_16_bits, change: -W 65536}
    - {clause: image_size, change: -c 255 -k 2 -H 2048 -W 2048}
    - {clause: image_size, solver: ConvBinWinogradRxSf2x3g1, device: gfx906,
       change: -c 127 -k 2 -H 2048 -W 2048 -u 2 -v 2}
    - {clause: image_size, device: gfx906, change: -c 200 -k 2 -H 2050 -W 2050}
    - {clause: batch_stride, change: -F 4 -n 2 -c 256 -H 1024 -W 1024}
    - {clause: batch_stride, version: "3.6", command: convfp16, change: -F 4 -n 2 -c 256 -H 1024 -W 1024}
    - {clause: strides_fit_int32, change: -c 2048 -k 8 -g 4 -H 1024 -W 1024}
