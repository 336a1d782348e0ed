- solver: ConvAsm3x3U
  device: gfx908
  version: "3.6"
  base: conv -n 2 -c 8 -H 16 -W 16 -k 6 -y 3 -x 3 -p 1 -q 1 -F 1
  accept:
    - {workspace: 0}
    - {device: gfx803, version: "2.20", workspace: 0}
    - {change: -g 2, workspace: 0}
    - {change: -c 6 -k 8 -F 2, workspace: 0}
    - {change: -W 4, workspace: 0}
    - {change: -W 1000, workspace: 0}
    - {change: -c 4 -k 4 -H 524288 -W 512, workspace: 0}
    - {change: -c 16384 -k 7281, workspace: 0}
    - {change: -H 524287 -W 512, workspace: 0}
    - {device: gfx90c, rocm: "7.2"}
  reject:
    - {clause: vega_apu_from_rocm_7_2, device: gfx90c, version: "3.4"}
    - {clause: forward_or_backward_data, change: -F 4}
    - {clause: two_d, change: --spatial_dim 3 --in_d 4 --fil_d 1}
    - {clause: is_fp32, command: convfp16}
    - {clause: layout_first, change: -I NHWC -f NHWC -O NHWC}
    - {clause: no_cast, change: -U fp8}
    - {clause: no_xnack, device: "gfx908:xnack+"}
    - {clause: architecture, device: gfx942}
    - {clause: filter_3x3, change: -x 5}
    - {clause: unit_stride, change: -v 2}
    - {clause: padding_1, change: -p 0}
    - {clause: no_dilation, change: -j 2}
    - {clause: source_channels_multiple_of_4, change: -F 2}
    - {clause: source_channels_multiple_of_4, change: -c 12 -g 2}
    - {clause: width_4_to_1000, change: -W 3}
    - {clause: width_4_to_1000, change: -W 1001}
    - {clause: plane_size_cap, change: -c 4 -k 4 -H 524289 -W 512}
    - {clause: filter_size_cap, change: -c 16384 -k 7282}
    - {clause: strides_fit_int32, change: -H 524288 -W 512}

- solver: ConvAsm1x1U
  device: gfx906
  version: "3.6"
  base: conv -n 2 -c 8 -H 14 -W 14 -k 16 -y 1 -x 1 -F 1
  accept:
    - {workspace: 0}
    - {change: -u 2 -v 2, workspace: 3136}  # 2 * 8 * 7 * 7 * 4
    - {command: convfp16, change: -H 15 -W 15 -u 2 -v 2 -F 2, workspace: 2048}  # 2 * 8 * 8 * 8 * 2
    - {command: convfp16, device: gfx90a, workspace: 0}
    - {device: gfx90a, change: -F 2, workspace: 0}
    - {change: -c 7 -k 1 -H 1 -W 1, workspace: 0}
    - {command: convfp16, change: -c 6 -k 4 -H 1 -W 2, workspace: 0}
    - {change: -H 511 -W 512, workspace: 0}
    - {change: -n 65535, workspace: 0}
    - {change: -n 511 -H 256 -W 256, workspace: 0}
    - {change: -c 32768 -k 16383 -H 1 -W 1, workspace: 0}
    - {device: gfx90c, rocm: "7.2"}
  reject:
    - {clause: vega_apu_from_rocm_7_2, device: gfx90c, version: "3.4"}
    - {clause: forward_or_backward_data, change: -F 4}
    - {clause: two_d, change: --spatial_dim 3 --in_d 4 --fil_d 1}
    - {clause: fp32_or_fp16, command: convbfp16}
    - {clause: layout_first, change: -I NHWC -f NHWC -O NHWC}
    - {clause: no_cast, change: -U fp8}
    - {clause: no_xnack, device: "gfx906:xnack+"}
    - {clause: architecture, device: gfx803}
    - {clause: architecture, device: gfx942}
    - {clause: plain_fp16_math, command: convfp16, device: gfx90a, change: -F 2}
    - {clause: unit_filter, change: -x 2}
    - {clause: one_group, change: -g 2}
    - {clause: no_padding, change: -q 1}
    - {clause: stride_1_or_2, change: -u 3 -v 3}
    - {clause: stride_1_or_2, change: -u 2}
    - {clause: no_dilation, change: -l 2}
    - {clause: no_bias, problem: 8-14-14-1x1-16-14-14-2-0x0-1x1-1x1-1-NCHW-FP32-F}
    - {clause: fp16_even_channels, command: convfp16, change: -c 7}
    - {clause: fp16_result_channels, command: convfp16, change: -k 2}
    - {clause: fp16_result_channels, command: convfp16, change: -c 6 -F 2}
    - {clause: fp16_two_result_pixels, command: convfp16, change: -H 1 -W 1}
    - {clause: image_size_cap, change: -H 512 -W 512}
    - {clause: counts_fit_16_bits, change: -n 65536}
    - {clause: tensor_size_cap, change: -n 512 -H 256 -W 256}
    - {clause: filter_size_cap, change: -c 32768 -k 16384 -H 1 -W 1}

- solver: ConvAsm1x1UV2
  device: gfx90a
  version: "3.6"
  base: conv -n 2 -c 8 -H 16 -W 16 -k 4 -y 1 -x 1 -u 2 -v 2 -F 1
  accept:
    - {workspace: 0}
    - {change: -n 65535, workspace: 0}
    - {change: -H 2047 -W 1024, workspace: 0}
    - {change: -H 2048 -W 1024 -F 2, workspace: 0}  # the source is now the smaller y
    - {change: -n 1023 -H 256 -W 256, workspace: 0}
    - {change: -c 1446, workspace: 0}
    - {device: gfx90c, rocm: "7.2"}
  reject:
    - {clause: vega_apu_from_rocm_7_2, device: gfx90c, version: "3.4"}
    - {clause: forward_or_backward_data, change: -F 4}
    - {clause: two_d, change: --spatial_dim 3 --in_d 4 --fil_d 1}
    - {clause: is_fp32, command: convfp16}
    - {clause: layout_first, change: -I NHWC -f NHWC -O NHWC}
    - {clause: no_cast, change: -U fp8}
    - {clause: no_xnack, device: "gfx90a:xnack+"}
    - {clause: architecture, device: gfx1030}
    - {clause: unit_filter, change: -y 2}
    - {clause: stride_2, change: -u 1 -v 1}
    - {clause: one_group, change: -g 2}
    - {clause: no_padding, change: -p 1}
    - {clause: no_dilation, change: -j 2}
    - {clause: no_bias, problem: 8-16-16-1x1-4-8-8-2-0x0-2x2-1x1-1-NCHW-FP32-F}
    - {clause: batch_fits_16_bits, change: -n 65536}
    - {clause: image_size_cap, change: -H 2048 -W 1024}
    - {clause: tensor_size_cap, change: -n 1024 -H 256 -W 256}
    - {clause: offset_cap, change: -c 1447}

- solver: ConvAsm5x10u2v2f1
  device: gfx906
  version: "3.6"
  base: conv -n 2 -c 2 -H 40 -W 60 -k 16 -y 5 -x 10 -u 2 -v 2 -F 1
  accept:
    - {workspace: 0}
    - {change: -p 5 -q 5, workspace: 0}
    - {change: -H 5 -W 10, workspace: 0}
    - {change: -W 8191, workspace: 0}
    - {change: -H 131076, workspace: 0}
    - {change: -c 128 -H 4095 -W 4096, workspace: 0}
  reject:
    - {clause: forward, change: -F 2}
    - {clause: two_d, change: --spatial_dim 3 --in_d 4 --fil_d 1}
    - {clause: is_fp32, command: convfp16}
    - {clause: layout_first, change: -I NHWC -f NHWC -O NHWC}
    - {clause: no_cast, change: -U fp8}
    - {clause: no_xnack, device: "gfx906:xnack+"}
    - {clause: architecture, device: gfx90a}
    - {clause: filter_5x10, change: -y 10 -x 5}
    - {clause: stride_2, change: -u 1}
    - {clause: padding_up_to_5, change: -q 6}
    - {clause: no_dilation, change: -l 2}
    - {clause: one_group, change: -g 2}
    - {clause: output_channels_multiple_of_16, change: -k 24}
    - {clause: image_covers_filter, problem: 2-5-9-5x10-16-1-1-2-0x0-2x2-1x1-0-NCHW-FP32-F}
    - {clause: image_size_cap, change: -W 8192}
    - {clause: image_size_cap, change: -H 131077}
    - {clause: strides_fit_int32, change: -c 128 -H 4096 -W 4096}

- solver: ConvAsm5x10u2v2b1
  device: gfx900
  version: "3.6"
  base: conv -n 2 -c 16 -H 16 -W 138 -k 16 -y 5 -x 10 -u 2 -v 2 -F 2
  accept:
    - {workspace: 0}
    - {change: -k 17, workspace: 0}
    - {change: -W 8191, workspace: 0}
    - {change: -H 131076, workspace: 0}
    - {change: -c 128 -H 4095 -W 4096, workspace: 0}
  reject:
    - {clause: backward_data, change: -F 1}
    - {clause: two_d, change: --spatial_dim 3 --in_d 4 --fil_d 1}
    - {clause: is_fp32, command: convfp16}
    - {clause: layout_first, change: -I NHWC -f NHWC -O NHWC}
    - {clause: no_cast, change: -U fp8}
    - {clause: no_xnack, device: "gfx900:xnack+"}
    - {clause: architecture, device: gfx90a}
    - {clause: filter_5x10, change: -x 20}
    - {clause: stride_2, change: -v 1}
    - {clause: no_padding, change: -q 1}
    - {clause: no_dilation, change: -l 2}
    - {clause: one_group, change: -g 2}
    - {clause: input_channels_multiple_of_16, change: -c 24}
    - {clause: at_least_16_output_channels, change: -k 15}
    - {clause: image_at_least_16x138, change: -H 15}
    - {clause: image_at_least_16x138, change: -W 137}
    - {clause: image_size_cap, change: -W 8192}
    - {clause: image_size_cap, change: -H 131077}
    - {clause: strides_fit_int32, change: -c 128 -H 4096 -W 4096}

- solver: ConvAsm7x7c3h224w224k64u2v2p3q3f1
  device: gfx908
  version: "3.6"
  base: conv -n 5 -c 3 -H 224 -W 224 -k 64 -y 7 -x 7 -p 3 -q 3 -u 2 -v 2 -F 1
  accept:
    - {workspace: 0}
  reject:
    - {clause: forward, change: -F 2}
    - {clause: two_d, change: --spatial_dim 3 --in_d 4 --fil_d 1}
    - {clause: is_fp32, command: convfp16}
    - {clause: layout_first, change: -I NHWC -f NHWC -O NHWC}
    - {clause: no_cast, change: -U fp8}
    - {clause: no_xnack, device: "gfx908:xnack+"}
    - {clause: architecture, device: gfx90a}
    - {clause: filter_7x7, change: -x 5}
    - {clause: channels_3_to_64, change: -c 4}
    - {clause: channels_3_to_64, change: -k 32}
    - {clause: image_224x224, change: -W 225}
    - {clause: stride_2, change: -u 1}
    - {clause: padding_3, change: -q 2}
    - {clause: no_dilation, change: -l 2}

- solver: ConvAsmBwdWrW3x3
  device: gfx906
  version: "3.6"
  base: conv -n 2 -c 8 -H 16 -W 16 -k 6 -y 3 -x 3 -p 1 -q 1 -F 4
  accept:
    - {workspace: 0}
    - {command: convfp16, workspace: 0}
    - {change: -n 3, workspace: 0}
    - {device: gfx803, change: -u 2 -v 2, workspace: 0}
    - {change: -c 6 -k 8, workspace: 0}
    - {change: -g 2, workspace: 0}
    - {change: -W 512, workspace: 0}
    - {change: -n 65535, workspace: 0}
    - {change: -H 65535 -W 1, workspace: 0}
    - {change: -H 1023 -W 512, workspace: 0}
    - {change: -n 1023 -H 256 -W 256, workspace: 0}
    - {change: -c 8192 -k 7281, workspace: 0}
    - {device: gfx90c, rocm: "7.2"}
  reject:
    - {clause: vega_apu_from_rocm_7_2, device: gfx90c, version: "3.4"}
    - {clause: backward_weights, change: -F 1}
    - {clause: two_d, change: --spatial_dim 3 --in_d 4 --fil_d 1}
    - {clause: supported_type, command: convbfp16}
    - {clause: layout_first, change: -I NHWC -f NHWC -O NHWC}
    - {clause: no_cast, change: -U fp8}
    - {clause: no_xnack, device: "gfx906:xnack+"}
    - {clause: architecture, device: gfx90a}
    - {clause: supported_type, command: convfp16, device: gfx803}
    - {clause: filter_3x3, change: -y 1}
    - {clause: supported_stride, change: -u 2}
    - {clause: supported_stride, device: gfx803, change: -v 3}
    - {clause: padding_1, change: -q 0}
    - {clause: no_dilation, change: -l 2}
    - {clause: no_bias, problem: 6-16-16-3x3-8-16-16-2-1x1-1x1-1x1-1-NCHW-FP32-W}
    - {clause: fp16_even_batch, command: convfp16, change: -n 3}
    - {clause: channels_multiple_of_4, change: -c 6}
    - {clause: channels_multiple_of_4, change: -c 12 -g 2}
    - {clause: channels_multiple_of_4, device: gfx803, change: -c 6 -k 8 -u 2 -v 2}
    - {clause: width_up_to_512, change: -W 513}
    - {clause: counts_fit_16_bits, change: -n 65536}
    - {clause: counts_fit_16_bits, change: -H 65536 -W 1}
    - {clause: image_size_cap, change: -H 1024 -W 512}
    - {clause: tensor_size_cap, change: -n 1024 -H 256 -W 256}
    - {clause: filter_size_cap, change: -c 8192 -k 7282}

- solver: ConvAsmBwdWrW1x1
  device: gfx90a
  version: "3.6"
  base: conv -n 2 -c 8 -H 14 -W 14 -k 16 -y 1 -x 1 -F 4
  accept:
    - {workspace: 0}
    - {change: -u 2 -v 2, workspace: 3136}  # 2 * 8 * 7 * 7 * 4
    - {command: convbfp16, change: -H 15 -W 15 -u 2 -v 2, workspace: 2048}  # 2 * 8 * 8 * 8 * 2
    - {command: convfp16, device: gfx908, workspace: 0}
    - {change: -c 65535, workspace: 0}
    - {change: -H 1023 -W 1024, workspace: 0}
    - {change: -n 511 -H 256 -W 256, workspace: 0}
    - {change: -c 32768 -k 16383 -H 1 -W 1, workspace: 0}
    - {device: gfx90c, rocm: "7.2"}
  reject:
    - {clause: vega_apu_from_rocm_7_2, device: gfx90c, version: "3.4"}
    - {clause: backward_weights, change: -F 2}
    - {clause: two_d, change: --spatial_dim 3 --in_d 4 --fil_d 1}
    - {clause: float_type, command: convint8}
    - {clause: layout_first, change: -I NHWC -f NHWC -O NHWC}
    - {clause: no_cast, change: -U fp8}
    - {clause: no_xnack, device: "gfx90a:xnack+"}
    - {clause: architecture, device: gfx950}
    - {clause: plain_fp16_math, command: convfp16}
    - {clause: unit_filter, change: -x 2}
    - {clause: one_group, change: -g 2}
    - {clause: no_padding, change: -p 1}
    - {clause: stride_1_or_2, change: -u 3 -v 3}
    - {clause: stride_1_or_2, change: -v 2}
    - {clause: no_dilation, change: -j 2}
    - {clause: no_bias, problem: 16-14-14-1x1-8-14-14-2-0x0-1x1-1x1-1-NCHW-FP32-W}
    - {clause: counts_fit_16_bits, change: -c 65536}
    - {clause: image_size_cap, change: -H 1024 -W 1024}
    - {clause: tensor_size_cap, change: -n 512 -H 256 -W 256}
    - {clause: filter_size_cap, change: -c 32768 -k 16384 -H 1 -W 1}
