- solver: GemmFwd1x1_0_1
  device: gfx942
  version: "3.5"
  base: convfp16 -n 2 -c 8 -H 10 -W 10 -k 4 -y 1 -x 1 -F 1
  accept:
    - {deterministic: true, workspace: 0}
    - {change: -g 2, workspace: 0}
    - {change: -_ 3 --in_d 4 --fil_d 1, workspace: 0}
    - {change: -n 1 -c 2 -k 1 -H 32768 -W 32767, workspace: 0}
    - {change: -I NHWC -f NHWC -O NHWC, version: "3.6", workspace: 0}
    - {change: -U fp8 -R fp8 -T bf8, workspace: 0}
    - {command: convbfp16, device: gfx900, version: "2.20", workspace: 0}
  reject:
    - {clause: direction, change: -F 4}
    - {clause: float_type, command: convint8}
    - {clause: float_type, change: -U fp8 -R fp8 -T bf8, device: gfx90a}
    - {clause: layout, change: -I NHWC -f NHWC -O NHWC}
    - {clause: layout, change: -I NHWC -f NHWC -O NHWC -g 2, version: "3.6"}
    - {clause: unit_filter, change: -x 2}
    - {clause: no_padding, change: -q 1}
    - {clause: unit_stride, change: -v 2}
    - {clause: strides_fit_int32, change: -n 1 -c 2 -k 1 -H 32768 -W 32768}

- solver: GemmBwd1x1_stride1
  device: gfx942
  version: "3.5"
  base: convfp16 -n 2 -c 8 -H 10 -W 10 -k 4 -y 1 -x 1 -F 2
  accept:
    - {deterministic: true, workspace: 0}
    - {change: -g 2, workspace: 0}
    - {change: -_ 3 --in_d 4 --fil_d 1, workspace: 0}
    - {change: -n 1 -c 2 -k 1 -H 32768 -W 32767, workspace: 0}
    - {change: -I NHWC -f NHWC -O NHWC, version: "3.6", workspace: 0}
    - {change: -U fp8 -R fp8 -T bf8, workspace: 0}
    - {command: convbfp16, device: gfx900, version: "2.20", workspace: 0}
  reject:
    - {clause: direction, change: -F 4}
    - {clause: float_type, command: convint8}
    - {clause: float_type, change: -U fp8 -R fp8 -T bf8, device: gfx90a}
    - {clause: layout, change: -I NHWC -f NHWC -O NHWC}
    - {clause: layout, change: -I NHWC -f NHWC -O NHWC -g 2, version: "3.6"}
    - {clause: unit_filter, change: -x 2}
    - {clause: no_padding, change: -q 1}
    - {clause: unit_stride, change: -v 2}
    - {clause: strides_fit_int32, change: -n 1 -c 2 -k 1 -H 32768 -W 32768}

- solver: GemmWrw1x1_stride1
  device: gfx942
  version: "3.5"
  base: convfp16 -n 2 -c 8 -H 10 -W 10 -k 4 -y 1 -x 1 -F 4
  accept:
    - {workspace: 0}
    - {change: -n 1 -c 2 -k 1 -H 32768 -W 32767, workspace: 0}
  reject:
    - {clause: backward_weights, change: -F 1}
    - {clause: float_type, change: -U fp8 -R fp8 -T bf8, device: gfx90a}
    - {clause: layout_first, change: -I NHWC -f NHWC -O NHWC}
    - {clause: unit_filter, change: -x 2}
    - {clause: no_padding, change: -q 1}
    - {clause: unit_stride, change: -v 2}
    - {clause: strides_fit_int32, change: -n 1 -c 2 -k 1 -H 32768 -W 32768}

- solver: GemmFwd1x1_0_1_int8
  device: gfx90a
  version: "3.5"
  base: convint8 -n 2 -c 8 -H 10 -W 10 -k 4 -y 1 -x 1 -F 1
  accept:
    - {workspace: 800}
    - {change: -n 1 -c 2 -k 1 -H 32768 -W 32767, workspace: 2147418112}
  reject:
    - {clause: forward, change: -F 2, command: conv}
    - {clause: int8_to_32_bits, command: conv}
    - {clause: layout_first, change: -I NHWC -f NHWC -O NHWC}
    - {clause: unit_filter, change: -x 2}
    - {clause: no_padding, change: -q 1}
    - {clause: unit_stride, change: -v 2}
    - {clause: one_group, change: -g 2}
    - {clause: strides_fit_int32, change: -n 1 -c 2 -k 1 -H 32768 -W 32768}

- solver: GemmFwd1x1_0_2
  device: gfx942
  version: "3.4"
  base: convfp16 -n 2 -c 8 -H 10 -W 10 -k 4 -y 1 -x 1 -F 1 -u 2 -v 2
  accept:
    - {workspace: 1200}
    - {change: -c 512 -k 512 -H 128 -W 128 -n 868, workspace: 7281311744}
    - {change: -c 512 -k 512 -H 128 -W 128 -n 869, version: "3.5", workspace: 7289700352}
    - {command: convint8, workspace: 1600}
  reject:
    - {clause: direction, change: -F 4}
    - {clause: supported_type, change: -U fp8 -R fp8 -T bf8, device: gfx90a}
    - {clause: layout_first, change: -I NHWC -f NHWC -O NHWC}
    - {clause: two_d, change: -_ 3 --in_d 4 --fil_d 1}
    - {clause: unit_filter, change: -y 2}
    - {clause: no_padding, change: -p 1}
    - {clause: stride_2, change: -v 1}
    - {clause: stride_2, change: -u 3 -v 3}
    - {clause: strides_fit_int32, change: -n 1 -c 2 -k 1 -H 32768 -W 32768}
    - {clause: workspace_cap, change: -c 512 -k 512 -H 128 -W 128 -n 869}
    - {clause: workspace_fits_memory, change: -c 512 -k 512 -H 128 -W 128 -n 4096, device: gfx1100, version: "3.5"}

- solver: GemmBwd1x1_stride2
  device: gfx942
  version: "3.4"
  base: convfp16 -n 2 -c 8 -H 10 -W 10 -k 4 -y 1 -x 1 -F 2 -u 2 -v 2
  accept:
    - {workspace: 1200}
    - {change: -c 512 -k 512 -H 128 -W 128 -n 868, workspace: 7281311744}
    - {change: -c 512 -k 512 -H 128 -W 128 -n 869, version: "3.5", workspace: 7289700352}
  reject:
    - {clause: direction, change: -F 4}
    - {clause: supported_type, change: -U fp8 -R fp8 -T bf8, device: gfx90a}
    - {clause: layout_first, change: -I NHWC -f NHWC -O NHWC}
    - {clause: two_d, change: -_ 3 --in_d 4 --fil_d 1}
    - {clause: unit_filter, change: -y 2}
    - {clause: no_padding, change: -p 1}
    - {clause: stride_2, change: -v 1}
    - {clause: stride_2, change: -u 3 -v 3}
    - {clause: strides_fit_int32, change: -n 1 -c 2 -k 1 -H 32768 -W 32768}
    - {clause: workspace_cap, change: -c 512 -k 512 -H 128 -W 128 -n 869}
    - {clause: workspace_fits_memory, change: -c 512 -k 512 -H 128 -W 128 -n 4096, device: gfx1100, version: "3.5"}

- solver: GemmFwdRest
  device: gfx942
  version: "3.4"
  base: convfp16 -n 2 -c 8 -H 10 -W 10 -k 4 -y 3 -x 3 -F 1
  accept:
    - {deterministic: true, workspace: 9216}
    - {change: -g 2, workspace: 9216}
    - {change: -n 1 -k 1 -H 1026 -W 1026 -c 386, workspace: 7285506048}
    - {change: -n 1 -k 1 -H 1026 -W 1026 -c 387, version: "3.5", workspace: 7304380416}
    - {change: -c 64 -H 512 -W 512 -n 128, version: "3.1", workspace: 299635200}
    - {change: -c 64 -H 512 -W 512 -n 129, version: "3.2", workspace: 299635200}
    - {change: -y 1 -x 1 -u 2 -v 2 -c 512 -k 512 -H 128 -W 128 -n 869, version: "3.5", workspace: 4194304}
    - {change: -y 1 -x 1 -u 2 -v 2 -c 512 -k 512 -H 128 -W 128 -n 869, workspace: 4194304}
    - {change: -n 1 -k 1 -H 1026 -W 1026 -c 386, command: conv, version: "3.2", workspace: 14571012096}
    - {change: -n 1 -H 258 -W 258 -_ 3 --in_d 18 --fil_d 3 -c 151, version: "3.5", workspace: 8550088704}
    - {change: -n 1 -H 258 -W 258 -_ 3 --in_d 18 --fil_d 3 -c 152, version: "3.6", workspace: 8606711808}
    - {change: -n 1 -H 258 -W 258 -_ 3 --in_d 18 --fil_d 3 -c 152, version: "3.5", command: convbfp16,
       workspace: 8606711808}
    - {command: convint8, workspace: 9216}
    - {change: -y 1 -x 1 -g 2, command: convint8, workspace: 1600}
    - {change: -n 5 -c 3 -H 4 -W 4 -y 4 -x 4 -u 4 -v 4 -_ 3 --in_d 2 --fil_d 2 --conv_stride_d 2, workspace: 192}
    - {change: -n 5 -c 3 -H 4 -W 4 -y 4 -x 4 -u 4 -v 4 -_ 3 --in_d 2 --fil_d 2 --conv_stride_d 2, version: "3.6",
       workspace: 0}
  reject:
    - {clause: forward, change: -F 2}
    - {clause: supported_type, change: -U fp8 -R fp8 -T bf8, device: gfx90a}
    - {clause: layout, change: -I NHWC -f NHWC -O NHWC}
    - {clause: not_pointwise, change: -y 1 -x 1}
    - {clause: strides_fit_int32, change: -n 1 -c 2 -k 1 -H 32768 -W 32768}
    - {clause: workspace_cap, change: -n 1 -k 1 -H 1026 -W 1026 -c 387}
    - {clause: workspace_fits_memory, change: -n 1 -k 1 -H 1026 -W 1026 -c 1400, device: gfx1100, version: "3.5"}
    - {clause: image_offset_fits_int32, change: -c 64 -H 512 -W 512 -n 129, version: "3.1"}
    - {clause: not_stride_2_pointwise, change: -y 1 -x 1 -u 2 -v 2}
    - {clause: not_stride_2_pointwise, change: -y 1 -x 1 -u 2 -v 2 -c 512 -k 512 -H 128 -W 128 -n 868}
    - {clause: not_stride_2_pointwise, change: -y 1 -x 1 -u 2 -v 2 -c 512 -k 512 -H 128 -W 128 -n 869, version: "3.6"}
    - {clause: workspace_cap, change: -n 1 -k 1 -H 1026 -W 1026 -c 194, command: conv, version: "3.1"}
    - {clause: workspace_cap, change: -n 1 -k 1 -H 1026 -W 1026 -c 387, command: conv}
    - {clause: im2col_fits_32_bits, change: -n 1 -H 258 -W 258 -_ 3 --in_d 18 --fil_d 3 -c 152, version: "3.5"}

- solver: GemmBwdRest
  device: gfx942
  version: "3.4"
  base: convfp16 -n 2 -c 8 -H 10 -W 10 -k 4 -y 3 -x 3 -F 2
  accept:
    - {deterministic: true, workspace: 9216}
    - {change: -g 2, workspace: 9216}
    - {change: -n 1 -k 1 -H 1026 -W 1026 -c 386, workspace: 7285506048}
    - {change: -n 1 -k 1 -H 1026 -W 1026 -c 387, version: "3.5", workspace: 7304380416}
    - {change: -c 64 -H 512 -W 512 -n 128, version: "3.1", workspace: 299635200}
    - {change: -c 64 -H 512 -W 512 -n 129, version: "3.2", workspace: 299635200}
    - {change: -y 1 -x 1 -u 2 -v 2 -c 512 -k 512 -H 128 -W 128 -n 869, version: "3.5", workspace: 4194304}
    - {change: -y 1 -x 1 -u 2 -v 2 -c 512 -k 512 -H 128 -W 128 -n 869, workspace: 4194304}
    - {change: -n 1 -k 1 -H 1026 -W 1026 -c 386, command: conv, version: "3.2", workspace: 14571012096}
    - {change: -n 1 -k 1 -H 1026 -W 1026 -c 227, version: "3.1", workspace: 4284481536}
    - {change: -n 1 -k 1 -H 1026 -W 1026 -c 228, version: "3.2", workspace: 4303355904}
    - {change: -n 5 -c 3 -H 4 -W 4 -y 4 -x 4 -u 4 -v 4 -_ 3 --in_d 2 --fil_d 2 --conv_stride_d 2, workspace: 192}
    - {change: -n 5 -c 3 -H 4 -W 4 -y 4 -x 4 -u 4 -v 4 -_ 3 --in_d 2 --fil_d 2 --conv_stride_d 2, version: "3.6",
       workspace: 960}
  reject:
    - {clause: backward_data, change: -F 1}
    - {clause: float_type, change: -U fp8 -R fp8 -T bf8, device: gfx90a}
    - {clause: layout, change: -I NHWC -f NHWC -O NHWC}
    - {clause: not_pointwise, change: -y 1 -x 1}
    - {clause: strides_fit_int32, change: -n 1 -c 2 -k 1 -H 32768 -W 32768}
    - {clause: workspace_cap, change: -n 1 -k 1 -H 1026 -W 1026 -c 387}
    - {clause: workspace_fits_memory, change: -n 1 -k 1 -H 1026 -W 1026 -c 1400, device: gfx1100, version: "3.5"}
    - {clause: image_offset_fits_int32, change: -c 64 -H 512 -W 512 -n 129, version: "3.1"}
    - {clause: not_stride_2_pointwise, change: -y 1 -x 1 -u 2 -v 2}
    - {clause: not_stride_2_pointwise, change: -y 1 -x 1 -u 2 -v 2 -c 512 -k 512 -H 128 -W 128 -n 868}
    - {clause: not_stride_2_pointwise, change: -y 1 -x 1 -u 2 -v 2 -c 512 -k 512 -H 128 -W 128 -n 869, version: "3.6"}
    - {clause: workspace_cap, change: -n 1 -k 1 -H 1026 -W 1026 -c 194, command: conv, version: "3.1"}
    - {clause: workspace_cap, change: -n 1 -k 1 -H 1026 -W 1026 -c 387, command: conv}
    - {clause: col2im_fits_int32, change: -n 1 -k 1 -H 1026 -W 1026 -c 228, version: "3.1"}

- solver: GemmWrwUniversal
  device: gfx942
  version: "3.4"
  base: convfp16 -n 2 -c 8 -H 10 -W 10 -k 4 -y 3 -x 3 -F 4
  accept:
    - {deterministic: true, workspace: 9216}
    - {change: -g 2, workspace: 9216}
    - {change: -n 1 -k 1 -H 1026 -W 1026 -c 386, workspace: 7285506048}
    - {change: -n 1 -k 1 -H 1026 -W 1026 -c 387, version: "3.5", workspace: 7304380416}
    - {change: -c 64 -H 512 -W 512 -n 128, version: "3.1", workspace: 299635200}
    - {change: -c 64 -H 512 -W 512 -n 129, version: "3.2", workspace: 299635200}
    - {change: -n 1 -H 258 -W 258 -_ 3 --in_d 18 --fil_d 3 -c 151, version: "3.5", workspace: 8550088704}
    - {change: -n 1 -H 258 -W 258 -_ 3 --in_d 18 --fil_d 3 -c 152, version: "3.6", workspace: 8606711808}
    - {change: -y 1 -x 1 -u 2 -v 2, workspace: 400}
    - {command: convbfp16, version: "3.5", workspace: 9216}
    - {command: convbfp16, version: "3.6", workspace: 10368}
    - {change: -n 1, command: convbfp16, version: "3.6", workspace: 9216}
  reject:
    - {clause: backward_weights, change: -F 1}
    - {clause: float_type, change: -U fp8 -R fp8 -T bf8, device: gfx90a}
    - {clause: layout, change: -I NHWC -f NHWC -O NHWC}
    - {clause: not_pointwise, change: -y 1 -x 1}
    - {clause: strides_fit_int32, change: -n 1 -c 2 -k 1 -H 32768 -W 32768}
    - {clause: workspace_cap, change: -n 1 -k 1 -H 1026 -W 1026 -c 387}
    - {clause: workspace_fits_memory, change: -n 1 -k 1 -H 1026 -W 1026 -c 1400, device: gfx1100, version: "3.5"}
    - {clause: image_offset_fits_int32, change: -c 64 -H 512 -W 512 -n 129, version: "3.1"}
    - {clause: workspace_cap, change: -n 1 -k 1 -H 1026 -W 1026 -c 194, command: conv}
    - {clause: im2col_fits_32_bits, change: -n 1 -H 258 -W 258 -_ 3 --in_d 18 --fil_d 3 -c 152, version: "3.5"}

# Problems from public reports.
- solver: GemmFwdRest
  device: gfx942
  version: "3.6"
  base: conv -F 1 -n 1 -c 4 -k 8 -H 8 -W 8 --in_d 8 -y 3 -x 3 --fil_d 3 -_ 3
  accept:
    - {workspace: 93312}

- solver: GemmFwdRest
  device: gfx950
  version: "3.5"
  base: convbfp16 -n 1 -c 508 -H 2048 -W 2048 -k 256 -y 3 -x 3 -p 1 -q 1 -F 1
  accept:
    - {workspace: 38352715776}
    - {version: "3.6", workspace: 38352715776}

- solver: GemmFwdRest
  device: gfx908
  version: "3.0"
  base: conv -n 1 -c 32 --in_d 128 -H 128 -W 128 -k 32 --fil_d 3 -y 3 -x 3 --pad_d 1 -p 1 -q 1 -_ 3 -F 1
  accept:
    - {workspace: 7247757312}
    - {change: -c 33 -k 33, version: "3.2", workspace: 7474249728}
  reject:
    - {clause: workspace_cap, change: -c 33 -k 33}

- solver: GemmFwdRest
  device: gfx1100
  version: "3.4"
  base: convfp16 -n 1 -c 96 --in_d 6 -H 482 -W 834 -k 96 --fil_d 3 -y 3 -x 3 -_ 3 -F 1
  accept:
    - {version: "3.6", workspace: 8281128960}
  reject:
    - {clause: workspace_cap}

- solver: GemmFwdRest
  device: gfx1151
  version: "3.5"
  base: convbfp16 -n 1 -c 512 --in_d 65 -H 88 -W 160 -k 512 --fil_d 5 -y 5 -x 5 -p 2 -q 2 -_ 3 -g 512 -F 1
  reject:
    - {clause: workspace_fits_memory}

- solver: GemmFwdRest
  device: gfx942
  version: "3.6"
  base: convfp16 -n 1 -c 256 --in_d 19 -H 146 -W 258 -k 256 --fil_d 3 -y 3 -x 3 -_ 3 -F 1
  accept:
    - {workspace: 8663334912}
  reject:
    - {clause: workspace_cap, version: "3.4"}
    - {clause: im2col_fits_32_bits, version: "3.5"}

- solver: GemmBwdRest
  device: gfx1201
  version: "3.6"
  base: convbfp16 -n 2 -c 128 --in_d 40 -H 120 -W 120 -k 64 --fil_d 3 -y 3 -x 3 --pad_d 1 -p 1 -q 1 -_ 3 -F 2
  accept:
    - {workspace: 3981312000}

- solver: GemmBwdRest
  device: mi355x
  version: "3.6.1"
  base: convbfp16 -n 4096 -c 3 -H 14 -W 14 -k 1024 -y 14 -x 14 -u 14 -v 14 -F 2
  accept:
    - {workspace: 0}
    - {change: -I NHWC -f NHWC -O NHWC, workspace: 0}
    - {solver: GemmFwdRest, change: -F 1 -I NHWC -f NHWC -O NHWC, workspace: 0}
    - {solver: GemmWrwUniversal, change: -F 4, workspace: 2408448}
    - {rocm: "10.0", workspace: 1176}
  reject:
    - {clause: layout, rocm: "10.0", change: -I NHWC -f NHWC -O NHWC}
