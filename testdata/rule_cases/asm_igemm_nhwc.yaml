- solver: ConvAsmImplicitGemmGTCDynamicFwdXdlopsNHWC
  device: gfx942
  version: "3.6"
  base: convfp16 -n 3 -c 10 -H 9 -W 11 -k 14 -y 3 -x 3 -p 1 -q 1 -F 1
  accept:
    - {deterministic: false, workspace: 33792}
    - {change: -I NHWC -f NHWC -O NHWC, workspace: 16640}
    - {command: conv, workspace: 33792}
    - {change: -I NHWC -f NHWC -O NHWC, command: conv, workspace: 0}
    # Tensors with one channel or one pixel are not transposed.
    - {change: -c 1, workspace: 25088}
    - {change: -k 1 -y 1 -x 1, workspace: 7936}
    - {device: gfx90a, command: convbfp16, version: "2.20", workspace: 33792}
    - {device: gfx908, workspace: 33792}
    - {version: "3.0", workspace: 33792}
    - {device: gfx950, version: "3.5", workspace: 33792}
    - {device: gfx950, command: convbfp16, workspace: 33792}
    - {change: -c 5 -l 2, workspace: 24064}
    - {change: -c 4 -j 2, workspace: 24320}
    - {change: -c 4 -l 2 -y 1, workspace: 33792}
    - {change: -n 127 -c 1024 -k 1024 -H 128 -W 128, workspace: 17064525824}
    - {change: -n 63 -c 1024 -k 1024 -H 128 -W 128, command: conv, workspace: 8493465600}
    - {change: -n 1 -H 1 -W 1 -y 1 -x 1 -c 32768 -k 32767, command: conv, workspace: 1179648}
    # Over 4 GiB, but cut correctly: into two slices, then into five.
    - {change: -n 2 -c 768 -H 1024 -W 1024, command: conv, workspace: 6560278528}
    - {change: -n 5 -c 384 -H 1024 -W 1024, command: conv, workspace: 8346858496}
  reject:
    - {clause: architecture, device: gfx906}
    - {clause: forward, change: -F 2}
    - {clause: two_d, change: --spatial_dim 3 --in_d 4 --fil_d 1}
    - {clause: kernels_in_this_version, device: gfx950, version: "3.4"}
    - {clause: kernels_in_this_version, version: "2.20"}
    - {clause: supported_type, device: gfx908, command: convbfp16}
    - {clause: supported_type, problem: 24-10-10-3x3-24-10-10-2-1x1-1x1-1x1-0-NCHW-FP64-F}
    - {clause: layout_first_or_last, change: -I NHWC}
    - {clause: no_cast, problem: 24-10-10-3x3-24-10-10-2-1x1-1x1-1x1-0-NCHW-FP16-F_ciFP8}
    - {clause: no_xnack, device: "gfx942:xnack+"}
    - {clause: one_group, change: -g 2}
    - {clause: elements_fit_int32, change: -n 128 -c 1024 -k 1024 -H 128 -W 128}
    - {clause: elements_fit_int32, change: -n 128 -c 1024 -k 1024 -H 128 -W 128, version: "3.3"}
    - {clause: elements_fit_int32, change: -n 240 -c 1024 -k 1024 -H 162 -W 92, device: gfx950, version: "3.5"}
    - {clause: dilation_needs_5_channels, change: -c 4 -l 2}
    - {clause: filter_under_4gib, change: -n 1 -H 1 -W 1 -y 1 -x 1 -c 32768 -k 32768 -p 0 -q 0, command: conv}
    - {clause: batch_slices_under_4gib, change: -n 64 -c 1024 -k 1024 -H 128 -W 128, command: conv}
    - {clause: batch_slices_under_4gib, change: -n 1 -c 1024 -H 1024 -W 1024, command: conv}

- solver: ConvAsmImplicitGemmGTCDynamicBwdXdlopsNHWC
  device: gfx942
  version: "3.6"
  base: convfp16 -n 3 -c 10 -H 9 -W 11 -k 14 -y 3 -x 3 -p 1 -q 1 -F 2
  accept:
    - {deterministic: false, workspace: 29184}
    - {change: -I NHWC -f NHWC -O NHWC, workspace: 12032}
    - {command: conv, workspace: 33792}
    - {change: -I NHWC -f NHWC -O NHWC, command: conv, workspace: 0}
    # Tensors with one channel or one pixel are not transposed.
    - {change: -c 1, workspace: 9728}
    - {change: -k 1 -y 1 -x 1, workspace: 18176}
    - {device: gfx90a, command: convbfp16, version: "2.20", workspace: 29184}
    - {device: gfx908, workspace: 29184}
    - {version: "3.0", workspace: 29184}
    - {device: gfx950, version: "3.5", workspace: 29184}
    - {device: gfx950, command: convbfp16, workspace: 29184}
    - {change: -n 127 -c 1024 -k 1024 -H 128 -W 128, workspace: 17064525824}
    - {change: -n 63 -c 1024 -k 1024 -H 128 -W 128, command: conv, workspace: 8493465600}
    - {change: -n 1 -H 1 -W 1 -y 1 -x 1 -c 32768 -k 32767, command: conv, workspace: 1179648}
    # Over 4 GiB, but cut correctly: into two slices, then into five.
    - {change: -n 2 -c 768 -H 1024 -W 1024, command: conv, workspace: 6560278528}
    - {change: -n 5 -c 384 -H 1024 -W 1024, command: conv, workspace: 8346858496}
  reject:
    - {clause: architecture, device: gfx906}
    - {clause: backward_data, change: -F 4}
    - {clause: two_d, change: --spatial_dim 3 --in_d 4 --fil_d 1}
    - {clause: kernels_in_this_version, device: gfx950, version: "3.4"}
    - {clause: kernels_in_this_version, version: "2.20"}
    - {clause: supported_type, device: gfx908, command: convbfp16}
    - {clause: supported_type, problem: 24-10-10-3x3-24-10-10-2-1x1-1x1-1x1-0-NCHW-FP64-B}
    - {clause: layout_first_or_last, change: -I NHWC}
    - {clause: no_cast, problem: 24-10-10-3x3-24-10-10-2-1x1-1x1-1x1-0-NCHW-FP16-B_ciFP8}
    - {clause: no_xnack, device: "gfx942:xnack+"}
    - {clause: one_group, change: -g 2}
    - {clause: elements_fit_int32, change: -n 128 -c 1024 -k 1024 -H 128 -W 128}
    - {clause: elements_fit_int32, change: -n 128 -c 1024 -k 1024 -H 128 -W 128, version: "3.3"}
    - {clause: elements_fit_int32, change: -n 240 -c 1024 -k 1024 -H 162 -W 92, device: gfx950, version: "3.5"}
    - {clause: filter_under_4gib, change: -n 1 -H 1 -W 1 -y 1 -x 1 -c 32768 -k 32768 -p 0 -q 0, command: conv}
    - {clause: batch_slices_under_4gib, change: -n 64 -c 1024 -k 1024 -H 128 -W 128, command: conv}
    - {clause: batch_slices_under_4gib, change: -n 1 -c 1024 -H 1024 -W 1024, command: conv}

- solver: ConvAsmImplicitGemmGTCDynamicWrwXdlopsNHWC
  device: gfx942
  version: "3.6"
  base: convfp16 -n 3 -c 10 -H 9 -W 11 -k 14 -y 3 -x 3 -p 1 -q 1 -F 4
  accept:
    - {deterministic: false, workspace: 22272}
    - {change: -I NHWC -f NHWC -O NHWC, workspace: 5120}
    - {command: conv, workspace: 33792}
    - {change: -I NHWC -f NHWC -O NHWC, command: conv, workspace: 0}
    # Tensors with one channel or one pixel are not transposed.
    - {change: -c 1, workspace: 8960}
    - {change: -k 1 -y 1 -x 1, workspace: 6400}
    - {device: gfx90a, command: convbfp16, version: "2.20", workspace: 22272}
    - {device: gfx908, workspace: 22272}
    - {version: "3.0", workspace: 22272}
    - {device: gfx950, version: "3.5", workspace: 22272}
    - {device: gfx950, command: convbfp16, workspace: 22272}
    - {change: -c 1 -k 1 -H 1 -W 1 -p 2 -q 2 -u 2 -v 2, rocm: "7.2", workspace: 256}
    - {change: -c 1 -k 1 -H 1 -W 1 -p 2 -q 2 -u 2 -v 2 -k 2, rocm: "7.2", workspace: 512}
    - {change: -n 63 -c 1024 -k 1024 -H 128 -W 128, workspace: 4284481536}
    - {change: -n 127 -c 1024 -k 1024 -H 128 -W 128, version: "3.5", workspace: 8579448832}
    - {change: -n 63 -c 1024 -k 1024 -H 128 -W 128, command: conv, version: "3.5", workspace: 8493465600}
  reject:
    - {clause: architecture, device: gfx906}
    - {clause: backward_weights, change: -F 1}
    - {clause: two_d, change: --spatial_dim 3 --in_d 4 --fil_d 1}
    - {clause: kernels_in_this_version, device: gfx950, version: "3.4"}
    - {clause: kernels_in_this_version, version: "2.20"}
    - {clause: supported_type, device: gfx908, command: convbfp16}
    - {clause: supported_type, problem: 24-10-10-3x3-24-10-10-2-1x1-1x1-1x1-0-NCHW-FP64-W}
    - {clause: layout_first_or_last, change: -I NHWC}
    - {clause: no_cast, problem: 24-10-10-3x3-24-10-10-2-1x1-1x1-1x1-0-NCHW-FP16-W_ciFP8}
    - {clause: no_xnack, device: "gfx942:xnack+"}
    - {clause: one_group, change: -g 2}
    - {clause: elements_fit_int32, change: -n 128 -c 1024 -k 1024 -H 128 -W 128}
    - {clause: elements_fit_int32, change: -n 128 -c 1024 -k 1024 -H 128 -W 128, version: "3.3"}
    - {clause: elements_fit_int32, change: -n 240 -c 1024 -k 1024 -H 162 -W 92, device: gfx950, version: "3.5"}
    - {clause: stride_is_kept, change: -c 1 -k 1 -H 1 -W 1 -p 2 -q 2 -u 2 -v 2, version: "3.4"}
    - {clause: stride_is_kept, change: -c 1 -k 1 -H 1 -W 1 -p 2 -q 2 -u 2 -v 2 -W 5 -x 6 -q 1 -v 1,
       version: "3.4"}
    - {clause: stride_is_kept, change: -c 1 -k 1 -H 1 -W 1 -p 2 -q 2 -u 2 -v 2 -y 2 -p 1 -u 1,
       version: "3.4"}
    - {clause: tensors_fit_one_slice, change: -n 64 -c 1024 -k 1024 -H 128 -W 128}
    - {clause: tensors_fit_one_slice, change: -n 64 -c 1024 -k 1024 -H 128 -W 128, command: conv, version: "3.5"}

- solver: ConvAsmImplicitGemmGTCDynamicFwdDlopsNCHWC
  device: gfx1030
  version: "3.6"
  base: 24-10-10-3x3-24-10-10-2-1x1-1x1-1x1-0-NCHWc-NCHWc-NCHWc-FP16-F
  accept:
    - {deterministic: true, workspace: 0}
    - {problem: 24-10-10-3x3-24-10-10-2-1x1-1x1-1x1-0-NCHWc-CHWNc-NCHWc-FP16-F, workspace: 0}
    - {problem: 511-2048-2048-1x1-8-2048-2048-1-0x0-1x1-1x1-0-NCHWc-NCHWc-NCHWc-FP16-F, workspace: 0}
  reject:
    - {clause: architecture, device: gfx1031}
    - {clause: forward, problem: 24-10-10-3x3-24-10-10-2-1x1-1x1-1x1-0-NCHWc-NCHWc-NCHWc-FP16-B}
    - {clause: two_d, problem: 8-4-4-4-1x1x1-8-4-4-4-2-0x0x0-1x1x1-1x1x1-0-NCDHW-FP16-F}
    - {clause: layout_vectorised, problem: 24-10-10-3x3-24-10-10-2-1x1-1x1-1x1-0-NCHW-FP16-F}
    - {clause: is_fp16, problem: 24-10-10-3x3-24-10-10-2-1x1-1x1-1x1-0-NCHWc-NCHWc-NCHWc-FP32-F}
    - {clause: no_cast, problem: 24-10-10-3x3-24-10-10-2-1x1-1x1-1x1-0-NCHWc-NCHWc-NCHWc-FP16-F_ciFP8}
    - {clause: image_under_4gib, problem: 512-2048-2048-1x1-8-2048-2048-1-0x0-1x1-1x1-0-NCHWc-NCHWc-NCHWc-FP16-F}
