# Assembly implicit GEMM for channels-last and vectorised tensors. The NHWC solvers also take NCHW, by transposing
# into the workspace. Some of their kernels pad every GEMM dimension, so no size has to divide a tile.
format: 1
define:
  # gfx942 is taken to arrive with its first ROCm release.
  nhwc_kernels_shipped: if arch == gfx950 then version >= v3.5 else arch != gfx942 or version >= v3.0
  nhwc_type: fp32_or_fp16 or (is_bf16 and arch != gfx908)

  # The kernels use 32-bit byte offsets, so MIOpen cuts a larger batch into slices. It rounds the number of slices
  # down, and where that number divides the batch a slice stays too large and the result is silently wrong.
  nhwc_image_bytes: max(c * in_pixels, k * out_pixels) * x_size
  nhwc_images_per_slice: (2^32 - 1) / nhwc_image_bytes
  nhwc_slices_under_4gib: >-
    max(x_bytes, y_bytes) < 2^32 or (nhwc_image_bytes < 2^32
    and (n % nhwc_images_per_slice == 0 or n % (n / nhwc_images_per_slice) != 0))

  # The backward passes took the stride for 1 wherever x has one row or column, although padding can give y more.
  nhwc_stride_lost(size, out, stride): size == 1 and out > 1 and stride > 1
  nhwc_stride_is_kept: >-
    build.oldest_rocm >= v7.2
    or not (nhwc_stride_lost(in_h, out_h, stride_h) or nhwc_stride_lost(in_w, out_w, stride_w))

  # A tensor with one channel or one pixel is the same in both layouts.
  nhwc_copy(channels, pixels, bytes): if channels > 1 and pixels > 1 then aligned(bytes) else 0
  nhwc_copies: >-
    if layout_first
    then nhwc_copy(c, in_pixels, x_bytes) + nhwc_copy(c, filter_taps, w_bytes) + nhwc_copy(k, out_pixels, y_bytes)
    else 0
  # 16-bit results may be summed in FP32.
  nhwc_workspace(result_elements): nhwc_copies + (if is_fp32 then 0 else aligned(4 * result_elements))
  # The 16-bit kernels gained little from the wider matrix units of gfx942 and gfx950.
  nhwc_efficiency: if is_fp32 then 0.4 else if arch in [gfx908, gfx90a] then 0.22 else 0.1
  nhwc_estimate: >-
    roofline(flops, nhwc_efficiency * matrix_flops, tensor_bytes + 2 * nhwc_copies, if layout_first then 3 else 1)

solvers:
  - name: ConvAsmImplicitGemmGTCDynamicFwdXdlopsNHWC
    id: 107
    tunable: true
    algorithm: ImplicitGEMM
    architectures: [gfx908, gfx90a, gfx942, gfx950]
    needs_compile: false
    deterministic: false
    disabled_by: [MIOPEN_DEBUG_CONV_IMPLICIT_GEMM_ASM_FWD_GTC_XDLOPS_NHWC, MIOPEN_DEBUG_GCN_ASM_KERNELS]
    require:
      - forward
      - two_d
      - kernels_in_this_version: nhwc_kernels_shipped
      - supported_type: nhwc_type
      - layout_first_or_last
      - no_cast
      - no_xnack
      - one_group
      - dilation_needs_5_channels: dil_h == 1 or fil_h == 1 or c > 4
        veto: Wrong results otherwise, for which MIOpen itself refuses these from 3.1.
      - elements_fit_int32: elements_fit_int32
        veto: Wrong results from 2^31 elements on (ROCm/rocm-libraries#9768 and 10020).
      - filter_under_4gib: w_bytes < 2^32
      - batch_slices_under_4gib: nhwc_slices_under_4gib
        veto: Wrong results where a slice of the batch passes 4 GiB (ROCm/rocm-libraries#9568).
    workspace: nhwc_workspace(y_elements)
    estimate: nhwc_estimate

  - name: ConvAsmImplicitGemmGTCDynamicBwdXdlopsNHWC
    id: 108
    tunable: true
    algorithm: ImplicitGEMM
    architectures: [gfx908, gfx90a, gfx942, gfx950]
    needs_compile: false
    deterministic: false
    disabled_by: [MIOPEN_DEBUG_CONV_IMPLICIT_GEMM_ASM_BWD_GTC_XDLOPS_NHWC, MIOPEN_DEBUG_GCN_ASM_KERNELS]
    require:
      - backward_data
      - two_d
      - kernels_in_this_version: nhwc_kernels_shipped
      - supported_type: nhwc_type
      - layout_first_or_last
      - no_cast
      - no_xnack
      - one_group
      - elements_fit_int32: elements_fit_int32
        veto: Wrong results from 2^31 elements on (ROCm/rocm-libraries#9768 and 10020).
      - filter_under_4gib: w_bytes < 2^32
      - batch_slices_under_4gib: nhwc_slices_under_4gib
        veto: Wrong results where a slice of the batch passes 4 GiB (ROCm/rocm-libraries#9568).
      - stride_is_kept: nhwc_stride_is_kept
        veto: Wrong results for a stride over one row or column, until ROCm 7.2 (ROCm/rocm-libraries#1593).
    workspace: nhwc_workspace(x_elements)
    estimate: nhwc_estimate

  - name: ConvAsmImplicitGemmGTCDynamicWrwXdlopsNHWC
    id: 110
    tunable: true
    algorithm: ImplicitGEMM
    architectures: [gfx908, gfx90a, gfx942, gfx950]
    needs_compile: false
    deterministic: false
    disabled_by: [MIOPEN_DEBUG_CONV_IMPLICIT_GEMM_ASM_WRW_GTC_XDLOPS_NHWC, MIOPEN_DEBUG_GCN_ASM_KERNELS]
    require:
      - backward_weights
      - two_d
      - kernels_in_this_version: nhwc_kernels_shipped
      - supported_type: nhwc_type
      - layout_first_or_last
      - no_cast
      - no_xnack
      - one_group
      - stride_is_kept: nhwc_stride_is_kept
        veto: Wrong results for a stride over one row or column, until ROCm 7.2 (ROCm/rocm-libraries#1593).
      - elements_fit_int32: elements_fit_int32
        veto: Wrong results from 2^31 elements on (ROCm/rocm-libraries#9768 and 10020).
      - tensors_fit_one_slice: max(x_bytes, y_bytes, w_bytes) < (if version >= v3.6 then 2^31 else 2^32)
        veto: >-
          A third of its kernels compute only the first 4 GiB of a batch, and MIOpen 3.6 stops at 2 GiB
          (ROCm/rocm-libraries#9568).
    workspace: nhwc_workspace(w_elements)
    estimate: nhwc_estimate

  - name: ConvAsmImplicitGemmGTCDynamicFwdDlopsNCHWC
    id: 127
    algorithm: ImplicitGEMM
    architectures: [gfx1030]
    needs_compile: false
    disabled_by: [MIOPEN_DEBUG_CONV_IMPLICIT_GEMM_ASM_FWD_GTC_DLOPS_NCHWC, MIOPEN_DEBUG_GCN_ASM_KERNELS]
    require:
      - forward
      - two_d
      - layout_vectorised: x_layout == nchwc and w_layout in [nchwc, chwnc] and y_layout == nchwc
      - is_fp16
      - no_cast
      - image_under_4gib: nhwc_image_bytes < 2^32
    estimate: roofline(flops, 0.2 * vector_flops, 2 * tensor_bytes, 2)
    undecided: The channels must be packed in vectors of 4 or 8, which a key does not record.
