- solver: ConvHipConv
  device: gfx950
  version: "3.6"
  base: convbfp16 -n 2 -c 64 -H 16 -W 16 -k 64 -y 3 -x 3 -p 1 -q 1 -F 1 -I NHWC -f NHWC -O NHWC
  accept:
    - {id: 220, deterministic: true, workspace: 589824}
    - {change: -F 4, deterministic: false, workspace: 147456}
    - {change: -I NCHW -f NCHW -O NCHW, workspace: 794624}
    - {change: -g 8 -u 2 -v 2, command: convfp16, workspace: 0}
    - {change: -g 8 -M 0 -F 4, command: conv, workspace: 0}
    - {change: -g 64 -y 11 -x 11 -F 2, version: "3.6.1", workspace: 0}
  reject:
    - {clause: version, version: "3.5.2"}
    - {clause: architecture, device: gfx942}
    - {clause: from_rocm_10_1, rocm: "10.0"}
    - {clause: two_d, change: -_ 3 --in_d 4 --fil_d 3 -I NDHWC -f NDHWC -O NDHWC}
    - {clause: layout, change: -I NCHW -f NCHW -O NCHW, version: "3.6.1"}
    - {clause: no_cast, change: -U fp8 -R fp8 -T bf8}
    - {clause: supported_type, command: conv, change: -g 8}
    - {clause: no_dilation, change: -l 2 -j 2}
    - {clause: kernel_family, change: -u 2 -v 2}
    - {clause: kernel_family, change: -g 32}
    - {clause: kernel_family, change: -g 64 -F 4, version: "3.6.1"}
    - {clause: tensors_under_2gib, change: -n 65536}
