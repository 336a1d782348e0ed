- solver: ConvDirectNaiveConvFwd
  device: gfx942
  version: "3.6"
  base: convfp16 -n 2 -c 8 -H 10 -W 10 -k 4 -y 3 -x 3 -F 1
  accept:
    - {deterministic: true, workspace: 0}
    - {change: -I NHWC -f NHWC -O NHWC, workspace: 0}
    - {change: -_ 3 --in_d 4 --fil_d 3 -I NDHWC -f NDHWC -O NDHWC, workspace: 0}
    - {change: -n 1 -c 2 -k 1 -H 32768 -W 32768, workspace: 0}
    - {command: conv, device: gfx803, version: "2.20", workspace: 0}
    - {change: -U fp8 -R fp8 -T bf8, version: "3.0", workspace: 0}
    - {command: convfp8, version: "3.0", workspace: 0}
    - {command: convint8, workspace: 0}
  reject:
    - {clause: direction, change: -F 2}
    - {clause: layout_first_or_last, change: -I NHWC}
    - {clause: supported_type, change: -U fp8 -R fp8 -T bf8, version: "2.20"}

- solver: ConvDirectNaiveConvBwd
  device: gfx942
  version: "3.6"
  base: convfp16 -n 2 -c 8 -H 10 -W 10 -k 4 -y 3 -x 3 -F 2
  accept:
    - {deterministic: true, workspace: 0}
    - {change: -I NHWC -f NHWC -O NHWC, workspace: 0}
    - {change: -_ 3 --in_d 4 --fil_d 3 -I NDHWC -f NDHWC -O NDHWC, workspace: 0}
    - {change: -n 1 -c 2 -k 1 -H 32768 -W 32768, workspace: 0}
    - {command: conv, device: gfx803, version: "2.20", workspace: 0}
    - {change: -U fp8 -R fp8 -T bf8, version: "3.0", workspace: 0}
    - {command: convfp8, version: "3.0", workspace: 0}
  reject:
    - {clause: direction, change: -F 1}
    - {clause: layout_first_or_last, change: -I NHWC}
    - {clause: supported_type, change: -U fp8 -R fp8 -T bf8, version: "2.20"}
    - {clause: supported_type, command: convint8}

- solver: ConvDirectNaiveConvWrw
  device: gfx942
  version: "3.6"
  base: convfp16 -n 2 -c 8 -H 10 -W 10 -k 4 -y 3 -x 3 -F 4
  accept:
    - {deterministic: true, workspace: 0}
    - {change: -I NHWC -f NHWC -O NHWC, workspace: 0}
    - {change: -_ 3 --in_d 4 --fil_d 3 -I NDHWC -f NDHWC -O NDHWC, workspace: 0}
    - {change: -n 1 -c 2 -k 1 -H 32768 -W 32768, workspace: 0}
    - {command: conv, device: gfx803, version: "2.20", workspace: 0}
    - {change: -U fp8 -R fp8 -T bf8, version: "3.0", workspace: 0}
    - {command: convfp8, version: "3.0", workspace: 0}
  reject:
    - {clause: direction, change: -F 1}
    - {clause: layout_first_or_last, change: -I NHWC}
    - {clause: supported_type, change: -U fp8 -R fp8 -T bf8, version: "2.20"}
    - {clause: supported_type, command: convint8}

# Problems from public reports.
- solver: ConvDirectNaiveConvFwd
  device: gfx950
  version: "3.6"
  base: convfp16 -n 1 -c 1542 -H 14 -W 14 -k 1542 -y 3 -x 3 -p 1 -q 1 -u 2 -v 2 -g 1542 -F 1
  accept:
    - {workspace: 0}

- solver: ConvDirectNaiveConvFwd
  device: gfx1151
  version: "3.5"
  base: convbfp16 -n 1 -c 512 --in_d 65 -H 88 -W 160 -k 512 --fil_d 5 -y 5 -x 5 -p 2 -q 2 -_ 3 -g 512 -F 1
  accept:
    - {workspace: 0}
