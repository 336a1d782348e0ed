- solver: fft
  device: gfx90a
  version: "3.5"
  base: conv -n 4 -c 8 -H 14 -W 14 -k 12 -y 5 -x 5 -p 2 -q 2 -F 1
  accept:
    - {deterministic: true, workspace: 737280}
    - {change: -F 2, workspace: 783360}
    - {change: -H 7 -W 7, workspace: 344064}
    - {change: -H 7 -W 7 -k 16 -F 2, workspace: 430080}
    - {change: -H 27 -W 27, workspace: 2228224}
    - {change: -H 28 -W 28 -n 512 -k 512, workspace: 2282258432}
  reject:
    - {clause: forward_or_backward_data, change: -F 4}
    - {clause: is_fp32, command: convfp16}
    - {clause: two_d, change: -_ 3 --in_d 4 --fil_d 1}
    - {clause: layout_first, change: -I NHWC -f NHWC -O NHWC}
    - {clause: filter_5x5, change: -x 3}
    - {clause: image_size, change: -H 15 -W 15}
    - {clause: image_size, change: -W 28}
    - {clause: padding_2, change: -q 1}
    - {clause: unit_stride, change: -u 2}
    - {clause: no_dilation, change: -l 2}
    - {clause: one_group, change: -g 2}
    - {clause: batch_up_to_512, change: -n 513}
    - {clause: output_channels_up_to_512, change: -k 513}
    - {clause: planes_multiple_of_16, change: -n 2}
    - {clause: planes_multiple_of_16, change: -c 6}
    - {clause: planes_multiple_of_16, change: -n 16 -c 2}
    - {clause: backward_7x7_needs_16_channels, change: -H 7 -W 7 -F 2}
