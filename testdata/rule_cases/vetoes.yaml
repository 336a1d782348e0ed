# The problems of the reports that the vetoes name, and their nearest sound neighbours.
- solver: ConvHipImplicitGemmGroupBwdXdlops
  device: mi300x
  version: "3.6"
  base: convbfp16 -n 16 -c 256 -H 64 -W 64 -k 255 -y 3 -x 3 -p 1 -q 1 -F 2
  accept:
    - {change: -k 248}
    - {change: -k 252, command: conv}
    - {change: -u 2 -v 2}
    - {change: -c 255 -g 5}
    - {rocm: "7.2"}
    - {change: -n 16 -H 512 -W 512 -k 256}
  reject:
    - {clause: channels_fill_vectors}
    - {clause: channels_fill_vectors, change: -k 252}
    - {clause: batch_in_one_piece, device: mi355x,
       problem: 256-512-512-3x3-256-512-512-24-1x1-1x1-1x1-0-NHWC-NHWC-NHWC-FP16-B}

- solver: ConvHipImplicitGemm3DGroupWrwXdlops
  device: mi355x
  version: "3.6.0"
  base: convfp16 -n 1 -c 16 --in_d 124 -H 1282 -W 722 -k 16 --fil_d 1 -y 3 -x 3 --spatial_dim 3 -F 4
  accept:
    - {rocm: "10.0"}
  reject:
    - {clause: weight_gradient_offsets_fit, rocm: "10.0", change: -n 2}

- solver: ConvHipImplicitGemmV4R1Fwd
  device: rx6900xt
  version: "3.6"
  base: convfp16 -n 8 -c 32 -H 2134 -W 2 -k 128 -y 5 -x 1 -p 2 -u 3 -F 1
  accept:
    - {command: conv}
    - {device: gfx906}
    - {version: "3.3"}
  reject:
    - {clause: not_fp16_on_rdna2}
    - {clause: not_fp16_on_rdna2, rocm: "7.2"}

- solver: ConvHipBwdWrW53
  device: rx6900xt
  version: "3.6"
  base: conv -n 8 -c 32 -H 1 -W 12800 -k 32 -y 1 -x 3 -q 1 -F 4
  accept:
    - {command: convfp16}
    - {change: -W 2048}
    - {device: gfx906}
  reject:
    - {clause: not_wide_fp32_on_rdna}
    - {clause: not_wide_fp32_on_rdna, change: -c 128 -k 128 -W 3200}

- solver: ConvAsmImplicitGemmGTCDynamicWrwXdlopsNHWC
  device: gfx942
  version: "3.5.0"
  base: conv -n 3 -c 1 -H 1 -W 1 -k 3 -y 3 -x 2 -p 2 -q 1 -u 2 -v 1 -F 4
  accept:
    - {rocm: "7.2"}
    - {change: -p 1}
  reject:
    - {clause: stride_is_kept}
    - {clause: stride_is_kept, solver: ConvAsmImplicitGemmGTCDynamicBwdXdlopsNHWC, change: -F 2}
