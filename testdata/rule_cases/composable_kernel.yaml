- solver: ConvHipImplicitGemmGroupFwdXdlops
  device: gfx942
  version: "3.5"
  base: convfp16 -n 2 -c 8 -H 10 -W 10 -k 4 -y 3 -x 3 -F 1
  accept:
    - {deterministic: false, workspace: 5120}
    - {version: "3.6", deterministic: false, workspace: 5120}
    - {version: "3.4", deterministic: false, workspace: 5120}
    - {change: -I NHWC -f NHWC -O NHWC, workspace: 0}
    - {command: conv, workspace: 9728}
    - {command: convbfp16, version: "3.2", workspace: 5120}
    - {device: gfx950, workspace: 5120}
    - {device: gfx1201, version: "3.5.2", workspace: 5120}
    - {device: gfx1201, rocm: "7.11", workspace: 5120}
    - {version: "3.1", workspace: 5120}
    - {change: -I NHWC -f NHWC -O NHWC, version: "3.0", workspace: 0}
    - {change: -c 64 -H 512 -W 512 -I NHWC -f NHWC -O NHWC -n 64, version: "3.2", workspace: 0}
    - {change: -c 64 -H 512 -W 512 -I NHWC -f NHWC -O NHWC -n 65, version: "3.3", workspace: 0}
    - {change: -n 1 -c 2 -k 1 -H 32768 -W 32768 -I NHWC -f NHWC -O NHWC, version: "3.6", workspace: 0}
  reject:
    - {clause: built_with_ck, without: ck}
    - {clause: architecture, device: gfx1030}
    - {clause: architecture, device: gfx1103}
    - {clause: direction, change: -F 2}
    - {clause: dimensions, change: -_ 3 --in_d 4 --fil_d 3}
    - {clause: device_in_version, device: gfx1100, version: "3.4"}
    - {clause: device_in_version, device: gfx1100, version: "3.5"}
    - {clause: device_in_version, device: gfx1100, version: "3.5.1"}
    - {clause: device_in_version, device: gfx1201, rocm: "7.2"}
    - {clause: layout, change: -I NHWC}
    - {clause: no_cast, change: -U fp8 -R fp8 -T bf8}
    - {clause: supported_type, command: conv, device: gfx1201, version: "3.5.2"}
    - {clause: supported_type, command: convbfp16, version: "3.1"}
    - {clause: supported_type, command: convint8}
    - {clause: strides_fit_int32, change: -n 1 -c 2 -k 1 -H 32768 -W 32768}
    - {clause: layout, version: "3.0"}
    - {clause: tensors_within_2_gib, change: -c 64 -H 512 -W 512 -I NHWC -f NHWC -O NHWC -n 65, version: "3.2"}

- solver: ConvHipImplicitGemmGroupBwdXdlops
  device: gfx942
  version: "3.5"
  base: convfp16 -n 2 -c 8 -H 10 -W 10 -k 4 -y 3 -x 3 -F 2
  accept:
    - {deterministic: false, workspace: 5120}
    - {rocm: "7.13", deterministic: true, workspace: 5120}
    - {version: "3.4", deterministic: false, workspace: 5120}
    - {change: -I NHWC -f NHWC -O NHWC, workspace: 0}
    - {command: conv, workspace: 9728}
    - {command: convbfp16, version: "3.2", workspace: 5120}
    - {device: gfx950, workspace: 5120}
    - {device: gfx1201, rocm: "7.13", workspace: 5120}
    - {version: "3.1", workspace: 5120}
    - {change: -c 64 -H 512 -W 512 -I NHWC -f NHWC -O NHWC -n 64, version: "3.4", workspace: 0}
    - {change: -c 64 -H 512 -W 512 -I NHWC -f NHWC -O NHWC -n 65, version: "3.5", workspace: 0}
    - {change: -n 1 -c 2 -k 2 -g 2 -H 32768 -W 32768 -I NHWC -f NHWC -O NHWC, version: "3.6", workspace: 0}
  reject:
    - {clause: architecture, device: gfx1030}
    - {clause: architecture, device: gfx1103}
    - {clause: direction, change: -F 1}
    - {clause: dimensions, change: -_ 3 --in_d 4 --fil_d 3}
    - {clause: device_in_version, device: gfx1100, version: "3.4"}
    - {clause: layout, change: -I NHWC}
    - {clause: no_cast, change: -U fp8 -R fp8 -T bf8}
    - {clause: supported_type, command: conv, device: gfx1201, version: "3.5.2"}
    - {clause: supported_type, command: convbfp16, version: "3.1"}
    - {clause: supported_type, command: convint8}
    - {clause: strides_fit_int32, change: -n 1 -c 2 -k 1 -H 32768 -W 32768}
    - {clause: version, version: "3.0"}
    - {clause: tensors_within_2_gib, change: -c 64 -H 512 -W 512 -I NHWC -f NHWC -O NHWC -n 65, version: "3.4"}
    - {clause: tensors_within_2_gib, change: -n 1 -c 2 -k 1 -H 32768 -W 32767}

- solver: ConvHipImplicitGemmGroupWrwXdlops
  device: gfx942
  version: "3.5"
  base: convfp16 -n 2 -c 8 -H 10 -W 10 -k 4 -y 3 -x 3 -F 4
  accept:
    - {deterministic: false, workspace: 6400}
    - {version: "3.6", deterministic: true, workspace: 6400}
    - {version: "3.4", deterministic: false, workspace: 5120}
    - {change: -I NHWC -f NHWC -O NHWC, workspace: 1280}
    - {command: conv, workspace: 9728}
    - {command: convbfp16, version: "3.2", workspace: 5120}
    - {device: gfx950, workspace: 6400}
    - {device: gfx1201, version: "3.5.2", workspace: 6400}
    - {version: "3.1", workspace: 5120}
    - {change: -c 3, version: "3.3", workspace: 5120}
    - {change: -c 3, version: "3.1", workspace: 2560}
    - {change: -g 4, workspace: 5888}
    - {command: convbfp16, device: gfx90a, workspace: 6400}
    - {change: -n 160 -c 1024 -H 128 -W 128 -k 1024 -p 1 -q 1 -I NHWC -f NHWC -O NHWC -n 63}
    - {change: -n 160 -c 1024 -H 128 -W 128 -k 1024 -p 1 -q 1 -I NHWC -f NHWC -O NHWC, version: "3.6.1"}
    - {version: "3.5.2", deterministic: true}
  reject:
    - {clause: weight_gradient_offsets_fit,
       change: -n 160 -c 1024 -H 128 -W 128 -k 1024 -p 1 -q 1 -I NHWC -f NHWC -O NHWC}
    - {clause: weight_gradient_offsets_fit, version: "3.6.0",
       change: -n 128 -c 1024 -H 128 -W 128 -k 1024 -p 1 -q 1 -I NHWC -f NHWC -O NHWC}
    - {clause: architecture, device: gfx1030}
    - {clause: architecture, device: gfx1103}
    - {clause: direction, change: -F 1}
    - {clause: dimensions, change: -_ 3 --in_d 4 --fil_d 3}
    - {clause: device_in_version, device: gfx1100, version: "3.4"}
    - {clause: layout, change: -I NHWC}
    - {clause: no_cast, change: -U fp8 -R fp8 -T bf8}
    - {clause: supported_type, command: conv, device: gfx1201, version: "3.5.2"}
    - {clause: supported_type, command: convbfp16, version: "3.1"}
    - {clause: supported_type, command: convint8}
    - {clause: strides_fit_int32, change: -n 1 -c 2 -k 1 -H 32768 -W 32768}
    - {clause: version, version: "3.0"}
    - {clause: supported_type, command: convbfp16, device: gfx90a, version: "3.4"}

- solver: ConvHipImplicitGemm3DGroupFwdXdlops
  device: gfx942
  version: "3.5"
  base: convfp16 -n 2 -c 8 -H 10 -W 10 -k 4 -y 3 -x 3 -F 1 -_ 3 --in_d 4 --fil_d 3
  accept:
    - {deterministic: false, workspace: 16640}
    - {version: "3.6", deterministic: false, workspace: 16640}
    - {version: "3.4", deterministic: false, workspace: 16640}
    - {change: -I NDHWC -f NDHWC -O NDHWC, workspace: 0}
    - {command: conv, workspace: 33280}
    - {command: convbfp16, version: "3.2", workspace: 16640}
    - {device: gfx950, workspace: 16640}
    - {device: gfx1201, version: "3.5.2", workspace: 16640}
    - {version: "3.1", workspace: 16640}
    - {change: -I NDHWC -f NDHWC -O NDHWC, version: "3.0", workspace: 0}
    - {change: -g 2, device: gfx1151, version: "3.6", workspace: 15872}
    - {change: -c 64 -H 512 -W 512 --in_d 1 --fil_d 1 -I NDHWC -f NDHWC -O NDHWC -n 64, version: "3.2", workspace: 0}
    - {change: -c 64 -H 512 -W 512 --in_d 1 --fil_d 1 -I NDHWC -f NDHWC -O NDHWC -n 65, version: "3.3", workspace: 0}
    - {change: -n 1 -c 2 -k 1 -H 32768 -W 32768 --in_d 1 --fil_d 1 -I NDHWC -f NDHWC -O NDHWC, version: "3.6",
       workspace: 0}
  reject:
    - {clause: architecture, device: gfx1030}
    - {clause: architecture, device: gfx1103}
    - {clause: direction, change: -F 2}
    - {clause: dimensions, change: -_ 2}
    - {clause: device_in_version, device: gfx1100, version: "3.4"}
    - {clause: layout, change: -I NDHWC}
    - {clause: no_cast, change: -U fp8 -R fp8 -T bf8}
    - {clause: supported_type, command: conv, device: gfx1201, version: "3.5.2"}
    - {clause: supported_type, command: convbfp16, version: "3.1"}
    - {clause: supported_type, command: convint8}
    - {clause: strides_fit_int32, change: -n 1 -c 2 -k 1 -H 32768 -W 32768 --in_d 1 --fil_d 1}
    - {clause: layout, version: "3.0"}
    - {clause: version, version: "2.20"}
    - {clause: rdna_3d_one_group, change: -g 2, device: gfx1151, rocm: "7.11"}
    - {clause: tensors_within_2_gib, change: -c 64 -H 512 -W 512 --in_d 1 --fil_d 1 -I NDHWC -f NDHWC -O NDHWC -n 65,
       version: "3.2"}

- solver: ConvHipImplicitGemm3DGroupBwdXdlops
  device: gfx942
  version: "3.5"
  base: convfp16 -n 2 -c 8 -H 10 -W 10 -k 4 -y 3 -x 3 -F 2 -_ 3 --in_d 4 --fil_d 3
  accept:
    - {deterministic: true, workspace: 16640}
    - {version: "3.6", deterministic: true, workspace: 16640}
    - {version: "3.4", deterministic: false, workspace: 16640}
    - {change: -I NDHWC -f NDHWC -O NDHWC, workspace: 0}
    - {command: conv, workspace: 33280}
    - {command: convbfp16, version: "3.2", workspace: 16640}
    - {device: gfx950, workspace: 16640}
    - {device: gfx1201, version: "3.5.2", workspace: 16640}
    - {version: "3.1", workspace: 16640}
    - {change: -I NDHWC -f NDHWC -O NDHWC, version: "3.0", workspace: 0}
    - {change: -g 2, device: gfx1151, version: "3.6", workspace: 15872}
    - {change: -c 64 -H 512 -W 512 --in_d 1 --fil_d 1 -I NDHWC -f NDHWC -O NDHWC -n 64, version: "3.4", workspace: 0}
    - {change: -c 64 -H 512 -W 512 --in_d 1 --fil_d 1 -I NDHWC -f NDHWC -O NDHWC -n 65, version: "3.5", workspace: 0}
    - {change: -n 1 -c 2 -k 1 -H 32768 -W 32768 --in_d 1 --fil_d 1 -I NDHWC -f NDHWC -O NDHWC, version: "3.6",
       workspace: 0}
  reject:
    - {clause: architecture, device: gfx1030}
    - {clause: architecture, device: gfx1103}
    - {clause: direction, change: -F 1}
    - {clause: dimensions, change: -_ 2}
    - {clause: device_in_version, device: gfx1100, version: "3.4"}
    - {clause: layout, change: -I NDHWC}
    - {clause: no_cast, change: -U fp8 -R fp8 -T bf8}
    - {clause: supported_type, command: conv, device: gfx1201, version: "3.5.2"}
    - {clause: supported_type, command: convbfp16, version: "3.1"}
    - {clause: supported_type, command: convint8}
    - {clause: strides_fit_int32, change: -n 1 -c 2 -k 1 -H 32768 -W 32768 --in_d 1 --fil_d 1}
    - {clause: layout, version: "3.0"}
    - {clause: version, version: "2.20"}
    - {clause: rdna_3d_one_group, change: -g 2, device: gfx1151, rocm: "7.11"}
    - {clause: tensors_within_2_gib, change: -c 64 -H 512 -W 512 --in_d 1 --fil_d 1 -I NDHWC -f NDHWC -O NDHWC -n 65,
       version: "3.4"}
    - {clause: tensors_within_2_gib, change: -n 1 -c 2 -k 1 -H 32768 -W 32767 --in_d 1 --fil_d 1}

- solver: ConvHipImplicitGemm3DGroupWrwXdlops
  device: gfx942
  version: "3.5"
  base: convfp16 -n 2 -c 8 -H 10 -W 10 -k 4 -y 3 -x 3 -F 4 -_ 3 --in_d 4 --fil_d 3
  accept:
    - {deterministic: false, workspace: 20224}
    - {version: "3.6", deterministic: true, workspace: 20224}
    - {version: "3.4", deterministic: false, workspace: 16640}
    - {change: -I NDHWC -f NDHWC -O NDHWC, workspace: 3584}
    - {command: conv, workspace: 33280}
    - {command: convbfp16, version: "3.2", workspace: 16640}
    - {device: gfx950, workspace: 20224}
    - {device: gfx1201, version: "3.5.2", workspace: 20224}
    - {version: "3.1", workspace: 16640}
    - {change: -I NDHWC -f NDHWC -O NDHWC, version: "3.0", workspace: 0}
    - {change: -g 2, device: gfx1151, version: "3.6", workspace: 17664}
    - {change: -c 3, version: "3.3", workspace: 17408}
    - {change: -c 3, version: "3.1", workspace: 7680}
    - {change: -g 4, workspace: 18944}
    - {command: convbfp16, device: gfx90a, workspace: 20224}
  reject:
    - {clause: architecture, device: gfx1030}
    - {clause: architecture, device: gfx1103}
    - {clause: direction, change: -F 1}
    - {clause: dimensions, change: -_ 2}
    - {clause: device_in_version, device: gfx1100, version: "3.4"}
    - {clause: layout, change: -I NDHWC}
    - {clause: no_cast, change: -U fp8 -R fp8 -T bf8}
    - {clause: supported_type, command: conv, device: gfx1201, version: "3.5.2"}
    - {clause: supported_type, command: convbfp16, version: "3.1"}
    - {clause: supported_type, command: convint8}
    - {clause: strides_fit_int32, change: -n 1 -c 2 -k 1 -H 32768 -W 32768 --in_d 1 --fil_d 1}
    - {clause: layout, version: "3.0"}
    - {clause: version, version: "2.20"}
    - {clause: rdna_3d_one_group, change: -g 2, device: gfx1151, rocm: "7.11"}
    - {clause: supported_type, command: convbfp16, device: gfx90a, version: "3.4"}

- solver: ConvHipImplicitGemmFwdXdlops
  device: gfx90a
  version: "3.5"
  base: convbfp16 -n 2 -c 32 -H 10 -W 10 -k 32 -y 3 -x 3 -I NHWC -f NHWC -O NHWC -F 1
  accept:
    - {deterministic: false, workspace: 0}
    - {command: convfp16, version: "2.20", workspace: 0}
    - {change: -c 16, command: conv, workspace: 0}
    - {change: -c 8 -y 2 -x 2, workspace: 0}
    - {change: -H 512 -W 512 -n 127, workspace: 0}
    - {change: -c 3, command: convfp16, workspace: 0}
  reject:
    - {clause: before_rocm_7_13, version: "3.5.2"}
    - {clause: built_with_ck, without: ck}
    - {clause: version, version: "3.6"}
    - {clause: architecture, device: gfx1100}
    - {clause: direction, change: -F 4}
    - {clause: two_d, change: -_ 3 --in_d 4 --fil_d 3 -I NDHWC -f NDHWC -O NDHWC}
    - {clause: device_in_version, device: gfx950, version: "3.4"}
    - {clause: layout_last, change: -I NCHW -f NCHW -O NCHW}
    - {clause: no_cast, change: -U fp8 -R fp8 -T bf8}
    - {clause: supported_type, version: "3.1"}
    - {clause: one_group, change: -g 2}
    - {clause: result_channels_multiple_of_32, change: -k 48}
    - {clause: reduction_fills_vectors, change: -c 16}
    - {clause: reduction_fills_vectors, change: -c 2 -y 4 -x 4}
    - {clause: tensors_within_2_gib, change: -H 512 -W 512 -n 128}

- solver: ConvHipImplicitGemmBwdXdlops
  device: gfx90a
  version: "3.5"
  base: convbfp16 -n 2 -c 32 -H 10 -W 10 -k 32 -y 3 -x 3 -I NHWC -f NHWC -O NHWC -F 2
  accept:
    - {deterministic: false, workspace: 0}
    - {command: convfp16, version: "2.20", workspace: 0}
    - {change: -k 16, command: conv, workspace: 0}
    - {change: -k 8 -y 2 -x 2, workspace: 0}
    - {change: -H 512 -W 512 -n 127, workspace: 0}
  reject:
    - {clause: version, version: "3.6"}
    - {clause: architecture, device: gfx1100}
    - {clause: direction, change: -F 4}
    - {clause: two_d, change: -_ 3 --in_d 4 --fil_d 3 -I NDHWC -f NDHWC -O NDHWC}
    - {clause: device_in_version, device: gfx950, version: "3.4"}
    - {clause: layout_last, change: -I NCHW -f NCHW -O NCHW}
    - {clause: no_cast, change: -U fp8 -R fp8 -T bf8}
    - {clause: supported_type, version: "3.1"}
    - {clause: one_group, change: -g 2}
    - {clause: result_channels_multiple_of_32, change: -c 48}
    - {clause: reduction_fills_vectors, change: -k 16}
    - {clause: reduction_fills_vectors, change: -k 2 -y 4 -x 4}
    - {clause: tensors_within_2_gib, change: -H 512 -W 512 -n 128}

- solver: ConvHipImplicitGemmF16F8F16FwdXdlops
  device: gfx942
  version: "3.3"
  base: >-
    convfp16 -n 2 -c 8 -H 10 -W 10 -k 4 -y 3 -x 3 -F 1 -_ 3 --in_d 4 --fil_d 3 -I NDHWC -f NDHWC -O NDHWC -U fp8
    -R fp8 -T bf8
  accept:
    - {deterministic: false, workspace: 0}
    - {change: -c 16 -H 512 -W 512 -n 64, workspace: 0}
  reject:
    - {clause: built_with_ck, without: ck}
    - {clause: version, version: "3.0"}
    - {clause: version, version: "3.5"}
    - {clause: architecture, device: gfx90a}
    - {clause: direction, change: -F 2}
    - {clause: cast_to_fp8, change: -U -1 -R -1 -T -1}
    - {clause: is_fp16, command: conv}
    - {clause: three_d, change: -_ 2 -I NHWC -f NHWC -O NHWC}
    - {clause: layout_last, change: -I NCDHW -f NCDHW -O NCDHW}
    - {clause: tensors_within_2_gib, change: -c 16 -H 512 -W 512 -n 65}

- solver: ConvHipImplicitGemmF16F8F16BwdXdlops
  device: gfx942
  version: "3.3"
  base: >-
    convfp16 -n 2 -c 8 -H 10 -W 10 -k 4 -y 3 -x 3 -F 2 -_ 3 --in_d 4 --fil_d 3 -I NDHWC -f NDHWC -O NDHWC -U fp8
    -R fp8 -T bf8
  accept:
    - {deterministic: false, workspace: 0}
    - {change: -c 16 -H 512 -W 512 -n 64, workspace: 0}
  reject:
    - {clause: version, version: "3.0"}
    - {clause: version, version: "3.5"}
    - {clause: architecture, device: gfx90a}
    - {clause: direction, change: -F 1}
    - {clause: cast_to_fp8, change: -U -1 -R -1 -T -1}
    - {clause: is_fp16, command: conv}
    - {clause: three_d, change: -_ 2 -I NHWC -f NHWC -O NHWC}
    - {clause: layout_last, change: -I NCDHW -f NCDHW -O NCDHW}
    - {clause: tensors_within_2_gib, change: -c 16 -H 512 -W 512 -n 65}

- solver: ConvHipImplicitGemmF16F8F16WrwXdlops
  device: gfx942
  version: "3.3"
  base: >-
    convfp16 -n 2 -c 8 -H 10 -W 10 -k 4 -y 3 -x 3 -F 4 -_ 3 --in_d 4 --fil_d 3 -I NDHWC -f NDHWC -O NDHWC -U fp8
    -R fp8 -T bf8
  accept:
    - {deterministic: false, workspace: 0}
    - {change: -c 16 -H 512 -W 512 -n 64, workspace: 0}
  reject:
    - {clause: version, version: "3.0"}
    - {clause: version, version: "3.5"}
    - {clause: architecture, device: gfx90a}
    - {clause: direction, change: -F 1}
    - {clause: cast_to_fp8, change: -U -1 -R -1 -T -1}
    - {clause: is_fp16, command: conv}
    - {clause: three_d, change: -_ 2 -I NHWC -f NHWC -O NHWC}
    - {clause: layout_last, change: -I NCDHW -f NCDHW -O NCDHW}
    - {clause: tensors_within_2_gib, change: -c 16 -H 512 -W 512 -n 65}

# Problems from public reports.
- solver: ConvHipImplicitGemm3DGroupFwdXdlops
  device: gfx942
  version: "3.6"
  base: conv -F 1 -n 1 -c 4 -k 8 -H 8 -W 8 --in_d 8 -y 3 -x 3 --fil_d 3 -_ 3
  accept:
    - {workspace: 18688}

- solver: ConvHipImplicitGemm3DGroupFwdXdlops
  device: gfx1100
  version: "3.4"
  base: convfp16 -n 1 -c 96 --in_d 6 -H 482 -W 834 -k 96 --fil_d 3 -y 3 -x 3 -_ 3 -F 1
  reject:
    - {clause: device_in_version}

- solver: ConvHipImplicitGemm3DGroupFwdXdlops
  device: gfx1151
  version: "3.5.2"
  base: convbfp16 -n 1 -c 512 --in_d 65 -H 88 -W 160 -k 512 --fil_d 5 -y 5 -x 5 -p 2 -q 2 -_ 3 -g 512 -F 1
  reject:
    - {clause: rdna_3d_one_group}

- solver: ConvHipImplicitGemm3DGroupBwdXdlops
  device: gfx1201
  version: "3.6"
  base: convbfp16 -n 2 -c 128 --in_d 40 -H 120 -W 120 -k 64 --fil_d 3 -y 3 -x 3 --pad_d 1 -p 1 -q 1 -_ 3 -F 2
  accept:
    - {workspace: 442810368}

- solver: ConvHipImplicitGemmGroupFwdXdlops
  device: gfx950
  version: "3.5"
  base: convbfp16 -n 1 -c 508 -H 2048 -W 2048 -k 256 -y 3 -x 3 -p 1 -q 1 -F 1
  accept:
    - {workspace: 6411237376}
