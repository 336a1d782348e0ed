- solver: TransposedConvBinWinograd3x3U
  device: gfx906
  version: "3.6"
  base: conv -n 3 -c 20 -H 22 -W 26 -k 10 -y 3 -x 3 -p 1 -q 1 -F 1 -I NHWC -f NHWC -O NHWC
  accept:
    - {version: "3.5.2", id: 186}
    - {id: 187}
    - {workspace: 213120}
    - {change: -c 18, workspace: 198672}
    - {change: -F 2 -c 5 -k 18, workspace: 161112}
    - {change: -n 65535, workspace: 4498329600}
    - {change: -c 64 -H 2048 -W 2048, workspace: 3724564992}
  reject:
    - {clause: architecture, device: gfx90a}
    - {clause: forward_or_backward_data, change: -F 4}
    - {clause: two_d, change: --spatial_dim 3 --in_d 4 --fil_d 1 -I NDHWC -f NDHWC -O NDHWC}
    - {clause: is_fp32, command: convfp16}
    - {clause: channels_last, change: -I NCHW -f NCHW -O NCHW}
    - {clause: no_xnack, device: "gfx906:xnack+"}
    - {clause: no_cast, problem: 20-22-26-3x3-10-22-26-3-1x1-1x1-1x1-0-NHWC-NHWC-NHWC-FP32-F_ciFP8}
    - {clause: filter_3x3, change: -x 2}
    - {clause: pad_1, change: -q 0}
    - {clause: unit_stride, change: -v 2}
    - {clause: no_dilation, change: -l 2 -j 2}
    - {clause: one_group, change: -g 2}
    - {clause: even_channels, change: -c 19}
    - {clause: enough_channels, change: -c 16}
    - {clause: enough_channels, change: -F 2}
    - {clause: sizes_fit_16_bits, change: -n 65536}
    - {clause: image_size, change: -c 64 -H 2048 -W 2049}
    - {clause: version, version: "3.4"}
    - {clause: from_rocm_7_13, version: "3.5.1"}

- solver: TransposedConvBinWinogradRxS
  device: gfx908
  version: "3.6"
  base: conv -n 6 -c 40 -H 22 -W 26 -k 44 -y 3 -x 3 -p 1 -q 1 -F 1 -I NHWC -f NHWC -O NHWC
  accept:
    - {workspace: 1216512}
    - {command: convfp16, workspace: 608256}
    - {device: gfx900, change: -F 4, workspace: 1216512}
    - {change: -F 2 -p 2, workspace: 1271424}
    - {change: -p 3, workspace: 1326336}
    - {change: -c 18, workspace: 879648}
    - {command: convfp16, change: -c 36, workspace: 577632}
    - {change: -c 5 -y 5 -x 5, workspace: 597520}
    - {change: -c 5 -u 2 -v 2, workspace: 227568}
    - {change: -F 2 -u 2 -v 2 -k 10, workspace: 597840}
    - {command: convfp16, change: -F 2 -u 2 -v 2 -y 1 -p 0, workspace: 360624}
    - {change: -W 65535 -H 2, workspace: 264300480}
    - {change: -c 18 -k 2 -H 2048 -W 4096, workspace: 4026533136}
    - {change: -c 64 -H 2048 -W 2048, workspace: 10871737344}
    - {change: -c 4096 -k 2 -H 256 -W 256 -y 256 -x 256, workspace: 8589935024}
    - {change: -F 4 -n 2 -c 2047 -k 2 -H 1024 -W 1024, workspace: 17188405176}
  reject:
    - {clause: architecture, device: gfx90a}
    - {clause: two_d, change: --spatial_dim 3 --in_d 4 --fil_d 1 -I NDHWC -f NDHWC -O NDHWC}
    - {clause: fp32_or_fp16, command: convbfp16}
    - {clause: fp16_instructions, device: gfx900, command: convfp16}
    - {clause: weights_pass_fp32, command: convfp16, change: -F 4}
    - {clause: channels_last, change: -I NCHW -f NCHW -O NCHW}
    - {clause: no_xnack, device: "gfx908:xnack+"}
    - {clause: no_cast, problem: 40-22-26-3x3-44-22-26-6-1x1-1x1-1x1-0-NHWC-NHWC-NHWC-FP32-F_ciFP8}
    - {clause: one_group, change: -g 2}
    - {clause: supported_stride, change: -u 3 -v 3}
    - {clause: supported_stride, change: -u 2}
    - {clause: supported_stride, change: -F 4 -u 2 -v 2}
    - {clause: no_dilation, change: -l 2 -j 2}
    - {clause: no_bias, problem: 40-22-26-3x3-44-22-26-6-1x1-1x1-1x1-1-NHWC-NHWC-NHWC-FP32-F}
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
    - {clause: version, version: "3.4"}
    - {clause: from_rocm_7_13, version: "3.5.1"}

- solver: TransposedConvBinWinoRxS<3-2>
  device: gfx942
  version: "3.6"
  base: conv -n 3 -c 12 -H 22 -W 26 -k 10 -y 3 -x 3 -p 1 -q 1 -F 1 -I NHWC -f NHWC -O NHWC
  accept:
    - {workspace: 155328}
    - {change: -g 2 -u 2 -v 2, workspace: 101688}
    - {command: convfp16, change: -F 4, workspace: 77664}
    - {solver: TransposedConvBinWinoRxS<2-3>, change: -g 2, workspace: 153168}
    - {solver: TransposedConvBinWinoRxS<2-3>, change: -F 4, workspace: 155328}
    - {solver: TransposedConvBinWinogradRxSf2x3g1, workspace: 155328}
    - {solver: TransposedConvBinWinogradRxSf2x3g1, change: -F 4, workspace: 155328}
    - {device: gfx1201, workspace: 155328}
    - {device: gfx900, workspace: 155328}
    - {device: gfx90a, command: convfp16, workspace: 77664}
    - {change: -F 2 -p 2, workspace: 161568}
    - {change: -F 4 -p 3, workspace: 167808}
    - {change: -c 4 -H 6 -W 7, workspace: 8496}
    - {change: -c 5 -H 6 -W 6, workspace: 8280}
    - {change: -c 4 -H 6 -W 6 -n 5, workspace: 11520}
    - {change: -F 4 -n 62 -H 256 -W 256, workspace: 357568736}
    - {device: gfx906, change: -F 4 -n 63 -H 256 -W 256, workspace: 363335904}
    - {change: -F 4 -k 4095 -H 256 -W 256, workspace: 3231645264}
    - {change: -W 65535, workspace: 380631600}
    - {change: -c 255 -k 2 -H 2048 -W 2047, workspace: 12928935864}
    - {solver: TransposedConvBinWinogradRxSf2x3g1, device: gfx906, change: -c 127 -k 2 -H 2048 -W 2047 -u 2 -v 2,
       workspace: 6414173112}
    - {device: gfx906, change: -c 127 -k 2 -H 2048 -W 2048 -u 2 -v 2, workspace: 6417294264}
    - {device: gfx906, change: -c 200 -k 2 -H 2048 -W 2048, workspace: 10167007296}
    - {device: gfx906, change: -n 1 -c 200 -k 2 -H 2050 -W 2050, workspace: 3395634400}
    - {change: -F 4 -n 2 -c 256 -H 1024 -W 1023, workspace: 2229282816}
    - {change: -F 4 -n 1 -c 256 -H 1024 -W 1024, workspace: 1115777024}
    - {change: -c 2046 -g 2 -H 1024 -W 1023, workspace: 25845571224}
  reject:
    - {clause: two_d, change: --spatial_dim 3 --in_d 4 --fil_d 1 -I NDHWC -f NDHWC -O NDHWC}
    - {clause: fp32_or_fp16, command: convbfp16}
    - {clause: fp16_instructions, device: gfx900, command: convfp16}
    - {clause: no_alternate_fp16, device: gfx90a, command: convfp16, change: -F 2}
    - {clause: channels_last, change: -I NCHW -f NCHW -O NCHW}
    - {clause: no_xnack, device: "gfx942:xnack+"}
    - {clause: no_cast, problem: 12-22-26-3x3-10-22-26-3-1x1-1x1-1x1-0-NHWC-NHWC-NHWC-FP32-F_ciFP8}
    - {clause: group_count, solver: TransposedConvBinWinoRxS<2-3>}
    - {clause: group_count, solver: TransposedConvBinWinogradRxSf2x3g1, change: -g 2}
    - {clause: supported_stride, change: -u 3 -v 3}
    - {clause: supported_stride, change: -v 2}
    - {clause: supported_stride, change: -F 4 -u 2 -v 2}
    - {clause: no_dilation, change: -l 2 -j 2}
    - {clause: no_bias, problem: 12-22-26-3x3-10-22-26-3-1x1-1x1-1x1-1-NHWC-NHWC-NHWC-FP32-F}
    - {clause: pad_below_filter, change: -F 2 -p 3}
    - {clause: not_tiny, change: -c 4 -H 6 -W 6 -n 4}
    - {clause: filter_size, change: -F 4 -n 63 -H 256 -W 256}
    - {clause: filter_size, device: gfx906, change: -F 4 -n 64 -H 256 -W 256}
    - {clause: filter_size, change: -F 4 -k 4096 -H 256 -W 256}
    - {clause: sizes_fit_16_bits, change: -W 65536}
    - {clause: image_size, change: -c 255 -k 2 -H 2048 -W 2048}
    - {clause: image_size, solver: TransposedConvBinWinogradRxSf2x3g1, device: gfx906,
       change: -c 127 -k 2 -H 2048 -W 2048 -u 2 -v 2}
    - {clause: image_size, device: gfx906, change: -c 200 -k 2 -H 2050 -W 2050}
    - {clause: batch_stride, change: -F 4 -n 2 -c 256 -H 1024 -W 1024}
    - {clause: batch_stride, command: convfp16, change: -F 4 -n 2 -c 256 -H 1024 -W 1024}
    - {clause: strides_fit_int32, change: -c 2048 -k 8 -g 4 -H 1024 -W 1024}
    - {clause: version, version: "3.4"}
    - {clause: from_rocm_7_13, version: "3.5.1"}

- solver: TransposedConvWinoFuryRxS<2-3>
  device: gfx1100:48
  version: "3.6"
  base: convfp16 -n 3 -c 12 -H 22 -W 26 -k 10 -y 3 -x 3 -p 1 -q 1 -F 1 -I NHWC -f NHWC -O NHWC
  accept:
    - {workspace: 79712}
    - {change: -F 2 -p 4, workspace: 89072}
    - {change: -F 4 -H 3 -W 3, workspace: 5396}
    - {device: gfx1151, workspace: 79712}
    - {device: gfx1201, workspace: 79712}
    - {device: gfx1201, change: -g 2, workspace: 78632}
    - {change: -k 1536, workspace: 5646560}
    - {change: -W 65532, workspace: 190309136}
    - {change: -p 32767 -H 1, workspace: 102237560}
    - {device: gfx1201, change: -H 65532, workspace: 224910032}
    - {device: gfx1201, change: -c 29120 -k 1024 -H 4 -W 4, workspace: 539635712}
    - {change: -n 128 -c 16 -H 1024 -W 1024, workspace: 6979326784}
  reject:
    - {clause: architecture, device: gfx1030}
    - {clause: architecture, device: gfx1103}
    - {clause: two_d, change: --spatial_dim 3 --in_d 4 --fil_d 1 -I NDHWC -f NDHWC -O NDHWC}
    - {clause: is_fp16, command: convbfp16}
    - {clause: channels_last, change: -I NCHW -f NCHW -O NCHW}
    - {clause: no_cast, problem: 12-22-26-3x3-10-22-26-3-1x1-1x1-1x1-0-NHWC-NHWC-NHWC-FP16-F_ciFP8}
    - {clause: filter_up_to_3x3, change: -x 4}
    - {clause: filter_up_to_3x3, change: -F 4 -H 4 -W 3}
    - {clause: unit_stride, change: -u 2 -v 2}
    - {clause: no_dilation, change: -l 2 -j 2}
    - {clause: group_count, change: -g 2}
    - {clause: no_bias, problem: 12-22-26-3x3-10-22-26-3-1x1-1x1-1x1-1-NHWC-NHWC-NHWC-FP16-F}
    - {clause: channel_limit, change: -k 1537}
    - {clause: sizes_fit_16_bits, change: -W 65533}
    - {clause: padded_sizes, change: -p 32768 -H 1}
    - {clause: padded_sizes, device: gfx1201, change: -H 65533}
    - {clause: filter_size, device: gfx1201, change: -c 29160 -k 1024 -H 4 -W 4}
    - {clause: batch_offsets, change: -n 129 -c 16 -H 1024 -W 1024}
    - {clause: version, version: "3.4"}
    - {clause: from_rocm_7_13, version: "3.5.1"}

- solver: TransposedConvWinograd3x3MultipassWrW<3-4>
  device: gfx908
  version: "3.6"
  base: conv -n 3 -c 12 -H 22 -W 26 -k 10 -y 3 -x 3 -p 1 -q 1 -F 4 -I NHWC -f NHWC -O NHWC
  accept:
    - {workspace: 571776}
    - {change: -u 2 -v 2, workspace: 399336}
    - {command: convbfp16, workspace: 285888}
    - {device: gfx900, command: convfp16, workspace: 285888}
    - {solver: TransposedConvWinograd3x3MultipassWrW<3-2>, command: convfp16, change: -u 2 -v 2, workspace: 196524}
    - {solver: TransposedConvWinograd3x3MultipassWrW<3-3>, change: -u 2 -v 2, workspace: 386088}
    - {solver: TransposedConvWinograd3x3MultipassWrW<3-5>, workspace: 566928}
    - {solver: TransposedConvWinograd3x3MultipassWrW<3-6>, change: -u 2 -v 2, workspace: 452664}
    - {solver: TransposedConvWinograd3x3MultipassWrW<5-3>, change: -y 5 -x 5, workspace: 899904}
    - {solver: TransposedConvWinograd3x3MultipassWrW<5-4>, change: -y 5 -x 5, workspace: 689568}
    - {solver: TransposedConvWinograd3x3MultipassWrW<7-2>, change: -y 7 -x 7, workspace: 2309304}
    - {solver: TransposedConvWinograd3x3MultipassWrW<7-3>, change: -y 7 -x 7, workspace: 1744800}
    - {solver: TransposedConvWinograd3x3MultipassWrW<7-2-1-1>, change: -y 7 -x 1 -q 0, workspace: 702192}
    - {solver: TransposedConvWinograd3x3MultipassWrW<7-3-1-1>, change: -y 7 -x 1 -q 0, workspace: 600192}
    - {solver: TransposedConvWinograd3x3MultipassWrW<1-1-7-2>, change: -y 1 -x 7 -p 0, workspace: 723120}
    - {solver: TransposedConvWinograd3x3MultipassWrW<1-1-7-3>, change: -y 1 -x 7 -p 0, workspace: 660192}
    - {change: -p 3 -q 3, workspace: 729792}
    - {change: -k 1023 -H 64 -W 64, workspace: 167544720}
    - {change: -c 65535, workspace: 1757112360}
    - {change: -n 464 -c 500 -k 500 -H 64 -W 64, workspace: 24752072000}
    - {device: "gfx906:60", change: -n 53 -c 500 -k 500 -H 64 -W 64, workspace: 2867144000}
    - {device: "gfx906:64", change: -n 54 -c 500 -k 500 -H 64 -W 64, workspace: 2920392000}
  reject:
    - {clause: architecture, device: gfx942}
    - {clause: backward_weights, change: -F 1}
    - {clause: two_d, change: --spatial_dim 3 --in_d 4 --fil_d 1 -I NDHWC -f NDHWC -O NDHWC}
    - {clause: float_type, command: convint8}
    - {clause: no_alternate_fp16, device: gfx90a, command: convfp16}
    - {clause: fp16_on_by_default, command: convfp16}
    - {clause: channels_last, change: -I NCHW -f NCHW -O NCHW}
    - {clause: no_xnack, device: "gfx908:xnack+"}
    - {clause: no_cast, problem: 10-22-26-3x3-12-22-26-3-1x1-1x1-1x1-0-NHWC-NHWC-NHWC-FP32-W_ciFP8}
    - {clause: filter_shape, change: -x 2}
    - {clause: filter_shape, solver: TransposedConvWinograd3x3MultipassWrW<7-2-1-1>, change: -y 1 -x 7 -p 0}
    - {clause: supported_stride, change: -u 3 -v 3}
    - {clause: supported_stride, change: -u 2}
    - {clause: supported_stride, solver: TransposedConvWinograd3x3MultipassWrW<3-3>}
    - {clause: supported_stride, solver: TransposedConvWinograd3x3MultipassWrW<5-3>, change: -y 5 -x 5 -u 2 -v 2}
    - {clause: one_group, change: -g 2}
    - {clause: no_dilation, change: -l 2 -j 2}
    - {clause: no_bias, problem: 10-22-26-3x3-12-22-26-3-1x1-1x1-1x1-1-NHWC-NHWC-NHWC-FP32-W}
    - {clause: pad_up_to_3, change: -q 4}
    - {clause: image_size, change: -k 1024 -H 64 -W 64}
    - {clause: size_limits, change: -c 65536}
    - {clause: workspace_offsets, change: -n 465 -c 500 -k 500 -H 64 -W 64}
    - {clause: workspace_cap, device: "gfx906:60", change: -n 54 -c 500 -k 500 -H 64 -W 64}
    - {clause: workspace_cap, device: gfx900, change: -n 54 -c 500 -k 500 -H 64 -W 64}
    - {clause: version, version: "3.4"}
    - {clause: from_rocm_7_13, version: "3.5.1"}

- solver: TransposedConvMPBidirectWinograd<2-3>
  device: gfx908
  version: "3.6"
  base: conv -n 16 -c 16 -H 22 -W 26 -k 32 -y 3 -x 3 -F 1 -I NHWC -f NHWC -O NHWC
  accept:
    - {workspace: 7518208}
    - {change: -F 2, workspace: 8648704}
    - {change: -g 2, workspace: 7492608}
    - {command: convfp16, workspace: 6724608}
    - {solver: TransposedConvMPBidirectWinograd<3-3>, workspace: 5939200}
    - {solver: TransposedConvMPBidirectWinograd<4-3>, workspace: 4978688}
    - {solver: TransposedConvMPBidirectWinograd<5-3>, workspace: 4698112}
    - {solver: TransposedConvMPBidirectWinograd<6-3>, workspace: 4864000}
    - {change: -n 65520 -H 4 -W 4, workspace: 301967360}
    - {change: -n 128 -p 1 -q 1 -c 64 -k 64 -H 128 -W 128, workspace: 5369118720}
    - {device: gfx900, change: -n 59 -p 1 -q 1 -c 64 -k 64 -H 128 -W 128, workspace: 2475048960}
  reject:
    - {clause: architecture, device: gfx90a}
    - {clause: forward_or_backward_data, change: -F 4}
    - {clause: two_d, change: --spatial_dim 3 --in_d 4 --fil_d 1 -I NDHWC -f NDHWC -O NDHWC}
    - {clause: fp32_or_fp16, command: convbfp16}
    - {clause: channels_last, change: -I NCHW -f NCHW -O NCHW}
    - {clause: no_xnack, device: "gfx908:xnack+"}
    - {clause: no_cast, problem: 16-22-26-3x3-32-20-24-16-0x0-1x1-1x1-0-NHWC-NHWC-NHWC-FP32-F_ciFP8}
    - {clause: filter_3x3, change: -y 5}
    - {clause: unit_stride, change: -u 2 -v 2}
    - {clause: no_dilation, change: -l 2 -j 2}
    - {clause: no_bias, problem: 16-22-26-3x3-32-20-24-16-0x0-1x1-1x1-1-NHWC-NHWC-NHWC-FP32-F}
    - {clause: sizes_fit_16_bits, change: -n 65536 -H 4 -W 4}
    - {clause: buffers_fit_2_gib, change: -n 129 -p 1 -q 1 -c 64 -k 64 -H 128 -W 128}
    - {clause: workspace_cap, device: gfx900, change: -n 60 -p 1 -q 1 -c 64 -k 64 -H 128 -W 128}
    - {clause: version, version: "3.4"}
    - {clause: from_rocm_7_13, version: "3.5.1"}

- solver: TransposedConvWinoRageRxS<2-3>
  device: gfx942:304
  version: "3.6"
  base: convfp16 -n 3 -c 12 -H 22 -W 26 -k 10 -y 3 -x 3 -p 1 -q 1 -F 1 -I NHWC -f NHWC -O NHWC
  accept:
    - {id: 191, workspace: 77664}
    - {device: gfx1201, change: -F 2, workspace: 77664}
    - {device: gfx950, change: -F 4, workspace: 77664}
  reject:
    - {clause: version, version: "3.5.2"}
    - {clause: device_in_this_version, device: gfx950, rocm: "10.0"}
    - {clause: two_d, change: --spatial_dim 3 --in_d 4 --fil_d 1 -I NDHWC -f NDHWC -O NDHWC}
    - {clause: is_fp16, command: convbfp16}
    - {clause: channels_last, change: -I NCHW -f NCHW -O NCHW}
    - {clause: no_xnack, device: "gfx942:xnack+"}
    - {clause: no_cast, problem: 12-22-26-3x3-10-22-26-3-1x1-1x1-1x1-0-NHWC-NHWC-NHWC-FP16-F_ciFP8}
    - {clause: unit_stride, change: -u 2 -v 2}
    - {clause: no_dilation, change: -l 2 -j 2}
    - {clause: no_bias, problem: 12-22-26-3x3-10-22-26-3-1x1-1x1-1x1-1-NHWC-NHWC-NHWC-FP16-F}
    - {clause: channel_limit, device: "gfx1200:16", change: -k 8193}
    - {clause: sizes_fit_16_bits, change: -n 65536}
    - {clause: padded_sizes, change: -H 65533}
    - {clause: filter_size, change: -c 5462 -k 5462}
    - {clause: batch_offsets, change: -n 129 -c 16 -H 1024 -W 1024}
