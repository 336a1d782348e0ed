- solver: ConvDepthwiseFwd2D
  device: gfx942
  version: "3.6"
  base: convfp16 -n 32 -c 24 -H 14 -W 14 -k 24 -y 3 -x 3 -p 1 -q 1 -g 24 -F 1
  accept:
    - {deterministic: true, workspace: 0}
    - {rocm: "7.12", workspace: 0}
    - {device: gfx1151, workspace: 0}
    - {command: convbfp16, workspace: 0}
    - {change: -y 7 -x 7 -p 3 -q 3, workspace: 0}
    - {change: -y 5 -x 5 -p 2 -q 2 -u 2 -v 2, workspace: 0}
    - {change: -H 28 -W 28 -u 2 -v 2, workspace: 0}
    - {change: -H 56 -W 56 -n 8, workspace: 0}
    - {change: -H 112 -W 112 -n 2, workspace: 0}
    - {change: -H 112 -W 112 -n 8 -u 2 -v 2, workspace: 0}
  reject:
    - {clause: version, version: "3.4"}
    - {clause: architecture, device: gfx1030}
    - {clause: forward, change: -F 2}
    - {clause: from_rocm_7_12, rocm: "7.2"}
    - {clause: built_with_ck, without: ck}
    - {clause: two_d, change: -_ 3 --in_d 4 --fil_d 1}
    - {clause: layout_first, change: -I NHWC -f NHWC -O NHWC}
    - {clause: wave64_before_3_6, device: gfx1151, rocm: "7.12"}
    - {clause: supported_type, command: conv}
    - {clause: supported_type, command: convbfp16, rocm: "7.12"}
    - {clause: depthwise, change: -k 48}
    - {clause: filter_3_5_or_7, change: -x 5}
    - {clause: filter_3_5_or_7, change: -y 9 -x 9}
    - {clause: same_padding, change: -p 0 -q 0}
    - {clause: stride_1_or_2, change: -u 3 -v 3}
    - {clause: stride_1_or_2, change: -u 2}
    - {clause: no_dilation, change: -l 2 -j 2}
    - {clause: image_size, change: -H 28 -W 28}
    - {clause: image_size, change: -u 2 -v 2}
    - {clause: image_size, change: -W 7}
    - {clause: image_size, change: -y 7 -x 7 -p 3 -q 3, rocm: "7.12"}
    - {clause: batch_multiple, change: -n 16}
    - {clause: batch_multiple, change: -H 56 -W 56 -n 4}
    - {clause: batch_multiple, change: -H 112 -W 112 -n 2 -u 2 -v 2}

- solver: ConvDepthwiseBwdData2D
  device: gfx950
  version: "3.6"
  base: convbfp16 -n 32 -c 24 -H 14 -W 14 -k 24 -y 7 -x 7 -p 3 -q 3 -g 24 -F 2
  accept:
    - {id: 186, workspace: 0}
    - {command: convfp16, device: gfx90a, change: -H 56 -W 56 -n 8}
    - {change: -H 28 -W 28 -y 3 -x 3 -p 1 -q 1}
  reject:
    - {clause: version, version: "3.5.2"}
    - {clause: architecture, device: gfx1201}
    - {clause: backward_data, change: -F 1}
    - {clause: built_with_ck, without: ck}
    - {clause: two_d, change: -_ 3 --in_d 4 --fil_d 1}
    - {clause: layout_first, change: -I NHWC -f NHWC -O NHWC}
    - {clause: sixteen_bit, command: conv}
    - {clause: depthwise, change: -k 48}
    - {clause: filter_3_5_or_7, change: -y 9 -x 9}
    - {clause: same_padding, change: -p 2 -q 2}
    - {clause: unit_stride, change: -u 2 -v 2}
    - {clause: no_dilation, change: -l 2 -j 2}
    - {clause: image_size, change: -H 56 -W 56 -y 5 -x 5 -p 2 -q 2}
    - {clause: image_size, change: -H 28 -W 28 -y 3 -x 3 -p 1 -q 1, version: "3.6.1"}
    - {clause: batch_multiple, change: -n 16}

- solver: ConvDepthwiseFwd3D
  device: gfx950
  version: "3.6"
  base: convbfp16 -n 1 -c 512 --in_d 61 -H 45 -W 80 -k 512 --fil_d 3 -y 5 -x 5 -p 2 -q 2 -_ 3 -g 512 -F 1
  accept:
    - {id: 217, workspace: 0}
    - {id: 216, rocm: "7.13"}
    - {command: convfp16, device: gfx942, workspace: 0}
  reject:
    - {clause: version, version: "3.4"}
    - {clause: from_rocm_7_13, version: "3.5"}
    - {clause: architecture, device: gfx1151}
    - {clause: forward, change: -F 2}
    - {clause: three_d, change: -_ 2}
    - {clause: layout_first, change: -I NDHWC -f NDHWC -O NDHWC}
    - {clause: sixteen_bit, command: conv}
    - {clause: depthwise_512_channels, change: -c 256 -k 256 -g 256}
    - {clause: depthwise_512_channels, change: -k 1024}
    - {clause: input_1x61x45x80, change: -n 2}
    - {clause: input_1x61x45x80, change: --in_d 62}
    - {clause: filter_3x5x5, change: --fil_d 5}
    - {clause: padding_0x2x2, change: --pad_d 1}
    - {clause: unit_stride, change: -u 2}
    - {clause: no_dilation, change: -l 2}
