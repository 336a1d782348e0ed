- solver: ConvHipDirectFwd11x11
  device: gfx90a
  version: "3.6"
  base: conv -n 2 -c 4 -H 67 -W 67 -k 8 -y 11 -x 11 -u 4 -v 4 -F 1
  accept:
    - {workspace: 0}
    - {command: convbfp16, device: gfx942, workspace: 0}
    - {device: gfx1201, workspace: 0}
    - {device: gfx803, version: "3.5", workspace: 0}
    - {change: -W 3082, workspace: 0}
    - {change: -c 256 -H 4095 -W 2048, workspace: 0}
    - {device: gfx90c, rocm: "7.2"}
  reject:
    - {clause: vega_apu_from_rocm_7_2, device: gfx90c, version: "3.4"}
    - {clause: forward, change: -F 2}
    - {clause: two_d, change: --spatial_dim 3 --in_d 4 --fil_d 1}
    - {clause: float_type, command: convint8}
    - {clause: layout_first, change: -I NHWC -f NHWC -O NHWC}
    - {clause: no_cast, change: -U fp8}
    - {clause: architecture_in_version, device: gfx803}
    - {clause: architecture_in_version, device: gfx942, version: "3.5"}
    - {clause: architecture_in_version, device: gfx1100, version: "3.5"}
    - {clause: filter_11x11, change: -x 9}
    - {clause: stride_4, change: -u 2}
    - {clause: no_dilation, change: -l 2}
    - {clause: one_group, change: -g 2}
    - {clause: row_fits_workgroup, change: -W 3083}
    - {clause: strides_fit_int32, change: -c 256 -H 4096 -W 2048}

- solver: ConvOclDirectFwdGen
  device: gfx1030
  version: "3.5"
  base: conv -n 2 -c 2 -H 40 -W 40 -k 8 -y 3 -x 3 -u 2 -v 2 -F 1
  accept:
    - {workspace: 0}
    - {change: -x 12 -u 1 -v 1, workspace: 0}
    - {version: "3.1", change: -c 4 -y 4 -x 4, workspace: 0}
    - {version: "3.0", change: -c 3, workspace: 0}
    - {version: "3.0", command: convfp16, change: -c 4, workspace: 0}
    - {version: "3.0", change: -y 5 -x 20, workspace: 0}
    - {version: "3.0", change: -y 5 -x 5 -u 3 -v 3, workspace: 0}
    - {change: -c 128 -H 4095 -W 4096, workspace: 0}
    - {device: gfx90c, rocm: "7.2"}
  reject:
    - {clause: vega_apu_from_rocm_7_2, device: gfx90c, version: "3.4"}
    - {clause: forward, change: -F 2}
    - {clause: two_d, change: --spatial_dim 3 --in_d 4 --fil_d 1}
    - {clause: float_type, command: convint8}
    - {clause: layout_first, change: -I NHWC -f NHWC -O NHWC}
    - {clause: no_cast, change: -U fp8}
    - {clause: version, version: "3.6"}
    - {clause: architecture, device: gfx1100}
    - {clause: strided_or_large_filter, change: -x 11 -u 1 -v 1}
    - {clause: strided_or_large_filter, change: -y 1 -x 1}
    - {clause: one_group, change: -g 2}
    - {clause: equal_strides, change: -u 1}
    - {clause: equal_padding, change: -p 1}
    - {clause: no_dilation, change: -l 2}
    - {clause: supported_filter, version: "3.0", change: -y 4 -x 4}
    - {clause: supported_filter, version: "3.0", change: -u 3 -v 3}
    - {clause: supported_filter, version: "3.0", change: -y 5 -x 20 -p 1 -q 1}
    - {clause: fp32_up_to_3_channels, version: "3.0", change: -c 4}
    - {clause: strides_fit_int32, change: -c 128 -H 4096 -W 4096}

- solver: ConvOclDirectFwd
  device: gfx906
  version: "3.5"
  base: conv -n 2 -c 16 -H 64 -W 64 -k 16 -y 3 -x 3 -F 1
  accept:
    - {workspace: 0}
    - {change: -y 11 -x 11 -u 2 -v 2, workspace: 0}
    - {change: -y 5 -x 10 -u 2 -v 2, workspace: 0}
    - {command: convfp16, change: -y 4 -x 4, workspace: 0}
    - {change: -y 1 -x 1 -g 2, workspace: 0}
    - {command: convfp16, change: -u 2 -v 2 -F 2, workspace: 0}
    - {change: -p 3 -q 3, workspace: 0}
    - {change: -p 2 -q 2 -F 2, workspace: 0}
    - {change: -g 2 -y 25 -x 25, workspace: 0}  # 2 * (56^2 + 8 * 25^2) = 16,272 values
    - {change: -g 2 -H 128 -W 128 -y 30 -x 30 -u 2 -v 2 -F 2, workspace: 0}  # 2 * (31^2 + 8 * 30^2) = 16,322
    - {change: -c 128 -H 4095 -W 4096, workspace: 0}
    - {solver: ConvHipDirectFwd, version: "3.6", workspace: 0}
    - {solver: ConvOclDirectFwdFused, device: gfx1030, version: "2.20", workspace: 0}
    - {device: gfx90c, rocm: "7.2"}
  reject:
    - {clause: vega_apu_from_rocm_7_2, device: gfx90c, version: "3.4"}
    - {clause: forward_or_backward_data, change: -F 4}
    - {clause: two_d, change: --spatial_dim 3 --in_d 4 --fil_d 1}
    - {clause: float_type, command: convint8}
    - {clause: layout_first, change: -I NHWC -f NHWC -O NHWC}
    - {clause: no_cast, change: -U fp8}
    - {clause: version, version: "3.6"}
    - {clause: version, solver: ConvHipDirectFwd}
    - {clause: version, solver: ConvOclDirectFwdFused, device: gfx1030, version: "3.0"}
    - {clause: architecture, device: gfx942}
    - {clause: architecture, solver: ConvHipDirectFwd, device: gfx942, version: "3.6"}
    - {clause: architecture, solver: ConvOclDirectFwdFused, version: "2.20"}
    - {clause: supported_filter, change: -y 1 -x 1}
    - {clause: supported_filter, change: -y 4 -x 4}
    - {clause: supported_filter, change: -y 13 -x 13}
    - {clause: supported_filter, change: -y 5 -x 10}
    - {clause: stride_1_or_2, change: -u 3 -v 3}
    - {clause: stride_1_or_2, change: -u 2}
    - {clause: fp16_forward_unstrided, command: convfp16, change: -u 2 -v 2}
    - {clause: equal_padding, change: -p 1}
    - {clause: backward_padding_below_filter, change: -p 3 -q 3 -F 2}
    - {clause: no_dilation, change: -j 2}
    - {clause: fits_local_memory, change: -g 2 -y 26 -x 26}
    - {clause: fits_local_memory, change: -g 2 -H 128 -W 128 -y 31 -x 31 -u 2 -v 2 -F 2}
    - {clause: strides_fit_int32, change: -c 128 -H 4096 -W 4096}

- solver: ConvOclDirectFwd1x1
  device: gfx90a
  version: "3.5"
  base: conv -n 2 -c 6 -H 12 -W 12 -k 10 -y 1 -x 1 -F 1
  accept:
    - {workspace: 0}
    - {command: convbfp16, change: -u 3 -v 2 -F 2, workspace: 0}
    - {change: -c 128 -H 4095 -W 4096, workspace: 0}
    - {device: gfx90c, rocm: "7.2"}
  reject:
    - {clause: vega_apu_from_rocm_7_2, device: gfx90c, version: "3.4"}
    - {clause: forward_or_backward_data, change: -F 4}
    - {clause: two_d, change: --spatial_dim 3 --in_d 4 --fil_d 1}
    - {clause: float_type, command: convint8}
    - {clause: layout_first, change: -I NHWC -f NHWC -O NHWC}
    - {clause: no_cast, change: -U fp8}
    - {clause: version, version: "3.6"}
    - {clause: architecture, device: gfx1030}
    - {clause: unit_filter, change: -x 2}
    - {clause: one_group, change: -g 2}
    - {clause: no_padding, change: -q 1}
    - {clause: no_dilation, change: -l 2}
    - {clause: strides_fit_int32, change: -c 128 -H 4096 -W 4096}

- solver: "ConvOclBwdWrW2<1>"
  device: gfx908
  version: "3.5"
  base: conv -n 17 -c 4 -H 20 -W 20 -k 6 -y 5 -x 5 -p 2 -q 2 -F 4
  accept:
    - {workspace: 40800}  # 17 filters of 6 * 4 * 5 * 5 * 4 = 2,400 bytes
    - {solver: "ConvOclBwdWrW2<2>", workspace: 21600}
    - {solver: "ConvOclBwdWrW2<4>", workspace: 12000}
    - {solver: "ConvOclBwdWrW2<8>", workspace: 7200}
    - {solver: "ConvOclBwdWrW2<16>", workspace: 4800}
    - {solver: "ConvOclBwdWrW2<16>", change: -n 16, workspace: 0}
    - {solver: ConvOclBwdWrW2NonTunable, change: -y 3 -x 3, workspace: 14688}
    - {command: convfp16, change: -y 3 -x 3 -g 2, workspace: 3672}
    - {change: -n 1 -y 2 -p 1, workspace: 0}
    - {change: -n 1 -y 11, workspace: 0}
    - {change: -n 1 -u 3, workspace: 0}
    - {change: -n 1 -W 6, workspace: 0}
    - {change: -n 1 -x 6, workspace: 0}
    - {change: -n 1 -x 9, workspace: 0}
    - {change: -n 1 -H 79 -W 341 -x 10 -u 2 -v 2, workspace: 0}
    - {change: -n 1 -W 1164, workspace: 0}
    - {change: -n 1 -W 286 -y 2 -x 255 -p 0 -q 0, workspace: 0}
    - {change: -n 96 -c 1024 -k 1024 -y 4 -x 4, workspace: 6442450944}  # 96 filters of 64 MiB
    - {change: -n 1 -c 128 -H 16383 -W 1024, workspace: 0}
    - {device: gfx90c, rocm: "7.2"}
  reject:
    - {clause: vega_apu_from_rocm_7_2, device: gfx90c, version: "3.4"}
    - {clause: backward_weights, change: -F 1}
    - {clause: two_d, change: --spatial_dim 3 --in_d 4 --fil_d 1}
    - {clause: float_type, command: convint8}
    - {clause: layout_first, change: -I NHWC -f NHWC -O NHWC}
    - {clause: no_cast, change: -U fp8}
    - {clause: version, version: "3.6"}
    - {clause: architecture, device: gfx942}
    - {clause: filter_height_2_to_11, change: -y 1}
    - {clause: filter_height_2_to_11, change: -y 12}
    - {clause: ungrouped_3x3_is_not_tuned, change: -y 3 -x 3}
    - {clause: ungrouped_3x3_is_not_tuned, solver: ConvOclBwdWrW2NonTunable}
    - {clause: filter_covers_stride_and_padding, change: -u 4}
    - {clause: no_dilation, change: -j 2}
    - {clause: batch_fills_block, solver: "ConvOclBwdWrW2<16>", change: -n 15}
    - {clause: output_width_at_least_6, change: -W 5}
    - {clause: wide_filter_is_odd, change: -x 8}
    - {clause: wide_filter_is_odd, change: -H 79 -W 342 -x 10 -u 2 -v 2}
    - {clause: rows_fit_local_memory, change: -W 1165}
    - {clause: sums_fit_local_memory, change: -W 288 -y 2 -x 257 -p 0 -q 0}
    - {clause: workspace_cap, change: -n 97 -c 1024 -k 1024 -y 4 -x 4}
    - {clause: strides_fit_int32, change: -c 128 -H 16384 -W 1024}

- solver: ConvHipBwdWrW53
  device: gfx906
  version: "3.5"
  base: conv -n 1 -c 4 -H 48 -W 48 -k 6 -y 3 -x 3 -p 1 -q 1 -F 4
  accept:
    - {workspace: 0}
    - {change: -n 5, workspace: 4320}  # 5 filters of 6 * 4 * 3 * 3 * 4 bytes
    - {change: -n 17 -c 128 -k 64, workspace: 5013504}  # 17 filters of 294,912 bytes
    - {change: -n 17 -c 128 -k 65, workspace: 1497600}  # 5 filters of 299,520 bytes
    - {change: -n 16 -c 128 -k 65, workspace: 0}
    - {change: -n 17 -c 128 -k 65 -W 32, workspace: 0}
    - {change: -p 2, workspace: 0}
    - {command: convfp16, change: -y 7 -x 7, workspace: 0}
    - {version: "3.6", command: convfp16, change: -y 7 -x 7 -q 3, workspace: 0}
    - {change: -y 7 -x 7 -W 113, workspace: 0}
    - {change: -x 64 -W 100, workspace: 0}
    - {change: -g 2 -W 2726, workspace: 0}  # 3 whole rows of 2,730 values
    - {change: -W 5454, workspace: 0}  # 3 half rows
    - {change: -H 40 -W 3270, workspace: 0}  # 5 half rows
    - {change: -W 20000 -q 0, workspace: 0}
    - {change: -c 128 -H 16383 -W 1024, workspace: 0}
    - {device: gfx90c, rocm: "7.2"}
  reject:
    - {clause: vega_apu_from_rocm_7_2, device: gfx90c, version: "3.4"}
    - {clause: backward_weights, change: -F 2}
    - {clause: two_d, change: --spatial_dim 3 --in_d 4 --fil_d 1}
    - {clause: float_type, command: convint8}
    - {clause: layout_first, change: -I NHWC -f NHWC -O NHWC}
    - {clause: no_cast, change: -U fp8}
    - {clause: architecture, device: gfx942, version: "3.6"}
    - {clause: unit_stride, change: -v 2}
    - {clause: no_dilation, change: -l 2}
    - {clause: padding_below_filter_height, change: -p 3}
    - {clause: exact_output_size, problem: 6-1-48-3x3-4-2-48-1-0x1-1x1-1x1-0-NCHW-FP32-W}
    - {clause: not_miscompiled, command: convfp16, change: -y 7 -x 7 -q 3}
    - {clause: not_miscompiled, command: convfp16, device: gfx908, change: -y 7 -x 7}
    - {clause: not_miscompiled, command: convfp16, change: -y 11 -x 11}
    - {clause: not_miscompiled, change: -y 7 -x 7 -W 112}
    - {clause: not_miscompiled, change: -p 2 -q 2 -W 1024}
    - {clause: sums_fit_local_memory, change: -x 65 -W 100}
    - {clause: rows_fit_local_memory, change: -g 2 -W 2727}
    - {clause: rows_fit_local_memory, change: -W 5455}
    - {clause: rows_fit_local_memory, change: -H 40 -W 3271}
    - {clause: strides_fit_int32, change: -c 128 -H 16384 -W 1024}

- solver: ConvOclBwdWrW1x1
  device: gfx908
  version: "3.5"
  base: conv -n 2 -c 16 -H 12 -W 12 -k 32 -y 1 -x 1 -F 4
  accept:
    - {workspace: 0}
    - {change: -n 15 -u 2 -v 2, workspace: 0}
    - {change: -n 16 -u 2 -v 2, workspace: 36864}  # 16 * 16 * 6 * 6 * 4
    - {command: convfp16, change: -k 16 -u 2 -v 2, workspace: 2304}  # 2 * 16 * 6 * 6 * 2
    - {change: -n 16 -u 2 -v 2 -p 1 -q 1, workspace: 0}
    - {change: -c 128 -H 4095 -W 4096, workspace: 0}
    - {device: gfx90c, rocm: "7.2"}
  reject:
    - {clause: vega_apu_from_rocm_7_2, device: gfx90c, version: "3.4"}
    - {clause: backward_weights, change: -F 1}
    - {clause: two_d, change: --spatial_dim 3 --in_d 4 --fil_d 1}
    - {clause: float_type, command: convint8}
    - {clause: layout_first, change: -I NHWC -f NHWC -O NHWC}
    - {clause: no_cast, change: -U fp8}
    - {clause: version, version: "3.6"}
    - {clause: architecture, device: gfx1030}
    - {clause: unit_filter, change: -y 2}
    - {clause: one_group, change: -g 2}
    - {clause: no_dilation, change: -j 2}
    - {clause: channels_multiple_of_16, change: -c 24}
    - {clause: channels_multiple_of_16, change: -k 40}
    - {clause: strides_fit_int32, change: -c 128 -H 4096 -W 4096}
