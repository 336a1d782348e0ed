- solver: ConvWinograd3x3MultipassWrW<3-4>
  device: gfx908
  version: "3.5"
  base: conv -n 3 -c 12 -H 22 -W 26 -k 10 -y 3 -x 3 -p 1 -q 1 -F 4
  accept:
    - {workspace: 416448}
    - {change: -u 2 -v 2, workspace: 295488}
    - {command: convbfp16, workspace: 208224}
    - {device: gfx900, command: convfp16, workspace: 208224}
    - {solver: ConvWinograd3x3MultipassWrW<3-2>, command: convfp16, change: -u 2 -v 2, workspace: 144600}
    - {solver: ConvWinograd3x3MultipassWrW<3-3>, change: -u 2 -v 2, workspace: 282240}
    - {solver: ConvWinograd3x3MultipassWrW<3-5>, workspace: 411600}
    - {solver: ConvWinograd3x3MultipassWrW<3-6>, change: -u 2 -v 2, workspace: 348816}
    - {solver: ConvWinograd3x3MultipassWrW<5-3>, change: -y 5 -x 5, workspace: 747936}
    - {solver: ConvWinograd3x3MultipassWrW<5-4>, change: -y 5 -x 5, workspace: 537600}
    - {solver: ConvWinograd3x3MultipassWrW<7-2>, change: -y 7 -x 7, workspace: 2155896}
    - {solver: ConvWinograd3x3MultipassWrW<7-3>, change: -y 7 -x 7, workspace: 1591392}
    - {solver: ConvWinograd3x3MultipassWrW<7-2-1-1>, change: -y 7 -x 1 -q 0, workspace: 560304}
    - {solver: ConvWinograd3x3MultipassWrW<7-3-1-1>, change: -y 7 -x 1 -q 0, workspace: 458304}
    - {solver: ConvWinograd3x3MultipassWrW<1-1-7-2>, change: -y 1 -x 7 -p 0, workspace: 579312}
    - {solver: ConvWinograd3x3MultipassWrW<1-1-7-3>, change: -y 1 -x 7 -p 0, workspace: 516384}
    - {change: -p 3 -q 3, workspace: 549504}
    - {change: -k 1023 -H 64 -W 64, workspace: 116230464}
    - {change: -c 65535, workspace: 1283618880}
    - {change: -n 464 -c 500 -k 500 -H 64 -W 64, workspace: 17140896000}
    - {device: "gfx906:60", change: -n 53 -c 500 -k 500 -H 64 -W 64, workspace: 1989792000}
    - {device: "gfx906:64", change: -n 54 -c 500 -k 500 -H 64 -W 64, workspace: 2026656000}
  reject:
    - {clause: vega_apu_before_rocm_7_2, device: gfx90c, rocm: "7.2"}
    - {clause: architecture, device: gfx942}
    - {clause: backward_weights, change: -F 1}
    - {clause: two_d, change: --spatial_dim 3 --in_d 4 --fil_d 1}
    - {clause: float_type, command: convint8}
    - {clause: no_alternate_fp16, device: gfx90a, command: convfp16}
    - {clause: fp16_on_by_default, command: convfp16}
    - {clause: layout_first, change: -I NHWC -f NHWC -O NHWC}
    - {clause: no_xnack, device: "gfx908:xnack+"}
    - {clause: no_cast, problem: 10-22-26-3x3-12-22-26-3-1x1-1x1-1x1-0-NCHW-FP32-W_ciFP8}
    - {clause: filter_shape, change: -x 2}
    - {clause: filter_shape, solver: ConvWinograd3x3MultipassWrW<7-2-1-1>, change: -y 1 -x 7 -p 0}
    - {clause: supported_stride, change: -u 3 -v 3}
    - {clause: supported_stride, change: -u 2}
    - {clause: supported_stride, solver: ConvWinograd3x3MultipassWrW<3-3>}
    - {clause: supported_stride, solver: ConvWinograd3x3MultipassWrW<5-3>, change: -y 5 -x 5 -u 2 -v 2}
    - {clause: one_group, change: -g 2}
    - {clause: no_dilation, change: -l 2 -j 2}
    - {clause: no_bias, problem: 10-22-26-3x3-12-22-26-3-1x1-1x1-1x1-1-NCHW-FP32-W}
    - {clause: pad_up_to_3, change: -q 4}
    - {clause: image_size, change: -k 1024 -H 64 -W 64}
    - {clause: size_limits, change: -c 65536}
    - {clause: workspace_offsets, change: -n 465 -c 500 -k 500 -H 64 -W 64}
    - {clause: workspace_cap, device: "gfx906:60", change: -n 54 -c 500 -k 500 -H 64 -W 64}
    - {clause: workspace_cap, device: gfx900, change: -n 54 -c 500 -k 500 -H 64 -W 64}

- solver: ConvMPBidirectWinograd<2-3>
  device: gfx908
  version: "3.5"
  base: conv -n 16 -c 16 -H 22 -W 26 -k 32 -y 3 -x 3 -F 1
  accept:
    - {workspace: 5931008}
    - {change: -F 2, workspace: 7061504}
    - {change: -g 2, workspace: 5914624}
    - {command: convfp16, workspace: 5931008}
    - {solver: ConvMPBidirectWinograd<3-3>, workspace: 4352000}
    - {solver: ConvMPBidirectWinograd<4-3>, workspace: 3391488}
    - {solver: ConvMPBidirectWinograd<5-3>, workspace: 3110912}
    - {solver: ConvMPBidirectWinograd<6-3>, workspace: 3276800}
    - {change: -n 65520 -H 4 -W 4, workspace: 201310208}
    - {change: -n 128 -p 1 -q 1 -c 64 -k 64 -H 128 -W 128, workspace: 4295229440}
    - {device: gfx900, change: -n 59 -p 1 -q 1 -c 64 -k 64 -H 128 -W 128, workspace: 1979973632}
  reject:
    - {clause: architecture, device: gfx90a}
    - {clause: forward_or_backward_data, change: -F 4}
    - {clause: two_d, change: --spatial_dim 3 --in_d 4 --fil_d 1}
    - {clause: fp32_or_fp16, command: convbfp16}
    - {clause: layout_first, change: -I NHWC -f NHWC -O NHWC}
    - {clause: no_xnack, device: "gfx908:xnack+"}
    - {clause: no_cast, problem: 16-22-26-3x3-32-20-24-16-0x0-1x1-1x1-0-NCHW-FP32-F_ciFP8}
    - {clause: filter_3x3, change: -y 5}
    - {clause: unit_stride, change: -u 2 -v 2}
    - {clause: no_dilation, change: -l 2 -j 2}
    - {clause: no_bias, problem: 16-22-26-3x3-32-20-24-16-0x0-1x1-1x1-1-NCHW-FP32-F}
    - {clause: sizes_fit_16_bits, change: -n 65536 -H 4 -W 4}
    - {clause: buffers_fit_2_gib, change: -n 129 -p 1 -q 1 -c 64 -k 64 -H 128 -W 128}
    - {clause: workspace_cap, device: gfx900, change: -n 60 -p 1 -q 1 -c 64 -k 64 -H 128 -W 128}

- solver: ConvMPBidirectWinograd_xdlops<2-3>
  device: gfx908
  version: "3.5"
  base: conv -n 16 -c 16 -H 22 -W 26 -k 32 -y 3 -x 3 -F 1
  accept:
    - {workspace: 5931008}
    - {change: -F 2, workspace: 7061504}
    - {change: -g 2, workspace: 5914624}
    - {command: convfp16, workspace: 5931008}
    - {solver: ConvMPBidirectWinograd_xdlops<3-3>, workspace: 4352000}
    - {solver: ConvMPBidirectWinograd_xdlops<4-3>, workspace: 3391488}
    - {solver: ConvMPBidirectWinograd_xdlops<5-3>, workspace: 3110912}
    - {solver: ConvMPBidirectWinograd_xdlops<6-3>, workspace: 3276800}
    - {change: -n 65520 -H 4 -W 4, workspace: 201310208}
    - {change: -n 128 -p 1 -q 1 -c 64 -k 64 -H 128 -W 128, workspace: 4295229440}
    - {change: -k 4, workspace: 2461696}
  reject:
    - {clause: architecture, device: gfx906}
    - {clause: forward_or_backward_data, change: -F 4}
    - {clause: two_d, change: --spatial_dim 3 --in_d 4 --fil_d 1}
    - {clause: fp32_or_fp16, command: convbfp16}
    - {clause: layout_first, change: -I NHWC -f NHWC -O NHWC}
    - {clause: no_xnack, device: "gfx908:xnack+"}
    - {clause: no_cast, problem: 16-22-26-3x3-32-20-24-16-0x0-1x1-1x1-0-NCHW-FP32-F_ciFP8}
    - {clause: filter_3x3, change: -y 5}
    - {clause: unit_stride, change: -u 2 -v 2}
    - {clause: no_dilation, change: -l 2 -j 2}
    - {clause: no_bias, problem: 16-22-26-3x3-32-20-24-16-0x0-1x1-1x1-1-NCHW-FP32-F}
    - {clause: sizes_fit_16_bits, change: -n 65536 -H 4 -W 4}
    - {clause: buffers_fit_2_gib, change: -n 129 -p 1 -q 1 -c 64 -k 64 -H 128 -W 128}
    - {clause: fills_matrix_tiles, change: -c 18}
    - {clause: fills_matrix_tiles, change: -F 2 -c 8}
    - {clause: fills_matrix_tiles, change: -n 1}
