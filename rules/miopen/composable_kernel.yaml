# Implicit GEMMs from the Composable Kernel (CK) library. They compute channels-last; the group solvers transpose
# all three tensors of a channels-first problem through the workspace. TF32 falls back on the FP32 kernels.
format: 1
define:
  # RDNA 3 and 4 came with ROCm 7.11. That and 7.2 are both MIOpen 3.5.1, so only 3.5.2 is sure to serve them.
  ck_device_in_version: >-
    if has(wave32) then build.oldest_rocm >= v7.11
    else version >= v3.5 or arch in [gfx908, gfx90a] or (arch == gfx942 and version >= v3.0)
  # Before 3.5, the BF16 weight kernels ran on gfx942 alone.
  ck_bf16: is_bf16 and version >= v3.2 and (not backward_weights or version >= v3.5 or arch == gfx942)
  ck_int8: forward and all_of_type(int8)

  # CK addresses 2 GiB of a tensor. Forward kernels learned to split a problem in 3.3, and backward-data ones a batch
  # in 3.5 (the versions follow the databases and CK's history).
  ck_addressable: >-
    if version >= v3.6 or backward_weights or (forward and version >= v3.3) then true
    else if version >= v3.5 then max(c * in_pixels, k * out_pixels) * x_size <= 2^31
    else max(x_bytes, y_bytes) <= 2^31
  # AMD's database for 3.3 lists the weight kernels on larger tensors, and no report covers that version.
  # In 3D a fault under 4 GiB is only suspected, and the next solver has taken 134 s for 37 ms
  # (ROCm/rocm-libraries#12222), so that is left to MIOpen.
  ck_weight_offsets_fit: >-
    not backward_weights or version <= v3.3 or build.oldest_rocm >= v10.1
    or max(x_bytes, y_bytes, w_bytes) < (if two_d then 2^31 else 2^32)
  # Since May 2026, a 2D backward pass that is one GEMM takes a shorter path (ROCm/rocm-libraries#6208 and #7732).
  ck_flat_backward: >-
    backward_data and two_d and one_group and (unit_stride or unit_filter) and build.oldest_rocm >= v7.14

  ck_transposes: if layout_first then aligned(x_bytes) + aligned(w_bytes) + aligned(y_bytes) else 0
  # 16-bit weight gradients are summed in FP32. Until 3.4 only odd channel counts took a buffer, sized like x.
  # Later it is sized like the filter; with odd counts MIOpen asks for up to one per group, which is the bound here.
  ck_odd_channels: c_per_group % 2 == 1 or k_per_group % 2 == 1
  ck_accumulator: >-
    if not backward_weights or x_size != 2 or version < v3.2 then 0
    else if version >= v3.5 then aligned(4 * w_elements * (if ck_odd_channels then groups else 1))
    else if ck_odd_channels then aligned(4 * x_elements) else 0

  # Elements in a 16-byte load. The ungrouped kernels have no narrower loads and pad no channels.
  ck_vector: 16 / x_size

  # Narrow groups leave most of a 64x64 tile idle.
  ck_tile_share(size): min(1.0, real(size) / 64)
  ck_tile_fill: >-
    if backward_data then ck_tile_share(c_per_group) * ck_tile_share(k_per_group * filter_taps)
    else ck_tile_share(k_per_group) * ck_tile_share(c_per_group * filter_taps)
  ck_efficiency: if forward then 0.2 else if backward_data then 0.15 else 0.08
  ck_time: >-
    roofline(flops, ck_efficiency * matrix_flops * ck_tile_fill, (if layout_first then 7 else 3) * tensor_bytes,
    (if layout_first then 7 else 3) + (if forward then 0 else 3))

solvers:
  - algorithm: ImplicitGEMM
    architectures: [gfx908, gfx90a, gfx942, gfx950, gfx1100, gfx1101, gfx1102, gfx1150, gfx1151, gfx1152, gfx1153,
                    gfx1200, gfx1201]
    needs_compile: false
    require:
      - direction: direction == pass
      - built_with_ck: build.has_ck
      - dimensions: dims == rank
      - device_in_version: ck_device_in_version
      - layout: layout_last or (layout_first and version >= v3.1)
      - no_cast
      - supported_type: is_fp16 or ck_bf16 or ck_int8 or (is_fp32 and has(mfma))
      # A ROCm 7.11 build for gfx1151 offered no kernel for a grouped 3D problem; when that changed is not known.
      - rdna_3d_one_group: version >= v3.6 or has(mfma) or two_d or one_group
      - strides_fit_int32: build.oldest_rocm >= v7.14 or strides_fit_int32
      - tensors_within_2_gib: ck_addressable
      - weight_gradient_offsets_fit: ck_weight_offsets_fit
        veto: Its offsets overflow and the results are wrong, until ROCm 10.1 (ROCm/rocm-libraries#10043 and 11585).
      - channels_fill_vectors: not ck_flat_backward or k % ck_vector == 0
        veto: It leaves the last channels out of the sum, unless they fill 16 bytes (ROCm/rocm-libraries#12089).
      - batch_in_one_piece: not ck_flat_backward or n == 1 or max(x_bytes, y_bytes) <= 2^31
        veto: It leaves whole images zero once a tensor passes 2 GiB (ROCm/rocm-libraries#10627).
    workspace: ck_transposes + ck_accumulator
    estimate: ck_time
    undecided: >-
      MIOpen asks the installed Composable Kernel build whether one of its kernels takes the problem.
    # ROCm 7.12 keeps the split-k solvers in deterministic mode, with the split off. Earlier builds refuse them or sum
    # in any order.
    variants:
      - name: ConvHipImplicitGemmGroupFwdXdlops
        id: 137
        tunable: true
        deterministic: false
        disabled_by: [MIOPEN_DEBUG_GROUP_CONV_IMPLICIT_GEMM_HIP_FWD_XDLOPS]
        with: {pass: fwd, rank: 2}
      - name: ConvHipImplicitGemmGroupBwdXdlops
        id: 155
        tunable: true
        since: "3.1"
        deterministic: build.oldest_rocm >= v7.12
        disabled_by: [MIOPEN_DEBUG_CONV_IMPLICIT_GEMM_HIP_GROUP_BWD_XDLOPS]
        with: {pass: bwd, rank: 2}
      - name: ConvHipImplicitGemmGroupWrwXdlops
        id: 156
        tunable: true
        since: "3.1"
        deterministic: build.oldest_rocm >= v7.12
        disabled_by: [MIOPEN_DEBUG_GROUP_CONV_IMPLICIT_GEMM_HIP_WRW_XDLOPS]
        with: {pass: wrw, rank: 2}
      - name: ConvHipImplicitGemm3DGroupFwdXdlops
        id: 138
        tunable: true
        since: "3.0"
        deterministic: false
        disabled_by: [MIOPEN_DEBUG_3D_CONV_IMPLICIT_GEMM_HIP_FWD_XDLOPS]
        with: {pass: fwd, rank: 3}
      - name: ConvHipImplicitGemm3DGroupBwdXdlops
        id: 141
        tunable: true
        since: "3.0"
        deterministic: version >= v3.5  # it has no split-k
        disabled_by: [MIOPEN_DEBUG_3D_CONV_IMPLICIT_GEMM_HIP_BWD_XDLOPS]
        with: {pass: bwd, rank: 3}
      - name: ConvHipImplicitGemm3DGroupWrwXdlops
        id: 140
        tunable: true
        since: "3.0"
        deterministic: build.oldest_rocm >= v7.12
        disabled_by: [MIOPEN_DEBUG_3D_CONV_IMPLICIT_GEMM_HIP_WRW_XDLOPS]
        with: {pass: wrw, rank: 3}

  - algorithm: ImplicitGEMM
    until: "3.5"
    architectures: [gfx908, gfx90a, gfx942, gfx950]
    needs_compile: false
    deterministic: false
    require:
      - direction: direction == pass
      - built_with_ck: build.has_ck
      - two_d
      - device_in_version: ck_device_in_version
      - before_rocm_7_13: build.oldest_rocm < v7.13
      - layout_last
      - no_cast
      - supported_type: fp32_or_fp16 or ck_bf16 or ck_int8
      - one_group
      - result_channels_multiple_of_32: dst_c % 32 == 0
      # The FP16 forward kernels include a set for any number of input channels.
      - reduction_fills_vectors: >-
          (forward and is_fp16) or (src_c % ck_vector == 0 and src_c * filter_taps % (4 * ck_vector) == 0)
      - tensors_within_2_gib: max(x_bytes, y_bytes, w_bytes) < 2^31
    estimate: ck_time
    undecided: >-
      MIOpen asks the installed Composable Kernel build whether one of its kernels takes the problem. ROCm 7.13, the
      last with MIOpen 3.5.1, no longer has this solver.
    variants:
      - name: ConvHipImplicitGemmFwdXdlops
        id: 128
        tunable: true
        disabled_by: [MIOPEN_DEBUG_CONV_IMPLICIT_GEMM_HIP_FWD_XDLOPS]
        with: {pass: fwd}
      - name: ConvHipImplicitGemmBwdXdlops
        id: 129
        tunable: true
        disabled_by: [MIOPEN_DEBUG_CONV_IMPLICIT_GEMM_HIP_BWD_XDLOPS]
        with: {pass: bwd}

  # FP16 tensors multiplied in FP8. They left the tree in 2025; 3.4 as their last version is an inference.
  - algorithm: ImplicitGEMM
    since: "3.1"
    until: "3.4"
    architectures: [gfx942]
    needs_compile: false
    deterministic: false
    require:
      - direction: direction == pass
      - built_with_ck: build.has_ck
      - cast_to_fp8: has_cast
      - is_fp16
      - three_d
      - layout_last
      - tensors_within_2_gib: max(x_bytes, y_bytes, w_bytes) <= 2^31
    estimate: 4 * ck_time
    undecided: >-
      The casts must be FP8 for both operands of a forward pass, and one FP8 and one BF8 for a backward pass; the
      installed Composable Kernel build must have FP8 kernels.
    variants:
      - name: ConvHipImplicitGemmF16F8F16FwdXdlops
        id: 149
        disabled_by: [MIOPEN_DEBUG_F16F8F16_CONV_IMPLICIT_GEMM_HIP_FWD_XDLOPS]
        with: {pass: fwd}
      - name: ConvHipImplicitGemmF16F8F16BwdXdlops
        id: 150
        disabled_by: [MIOPEN_DEBUG_F16F8F16_CONV_IMPLICIT_GEMM_HIP_BWD_XDLOPS]
        with: {pass: bwd}
      - name: ConvHipImplicitGemmF16F8F16WrwXdlops
        id: 151
        disabled_by: [MIOPEN_DEBUG_F16F8F16_CONV_IMPLICIT_GEMM_HIP_WRW_XDLOPS]
        with: {pass: wrw}
