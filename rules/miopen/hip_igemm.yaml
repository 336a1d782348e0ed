# Implicit GEMMs on the vector units, compiled for each problem from the early Composable Kernel sources inside
# MIOpen. They have no edge handling, so the GEMM must be a whole number of tiles. Since 2.20 they are withheld from
# every architecture newer than gfx90a and gfx103x.
format: 1
define:
  hip_supported_part: arch != gfx803 or units == 64
  # It depends on the build, not the version: the 3.4 of ROCm 6.4 withholds them, and Debian's 3.4 offers them.
  hip_kernels_compile: build.has_hip_igemm
  # Offsets are 32-bit. The test dates from early 2023, so older records list these solvers beyond it.
  hip_tensors_under_2gib: max(x_bytes, y_bytes, w_bytes) < 2^31

  hip_pack: if is_fp32 then 1 else 2
  hip_filter_size: c_per_group * filter_taps
  hip_positions: n * out_pixels
  # The largest of 1, 2 and 4 that divides the size.
  hip_vector(size): if size % 4 == 0 then 4 else 2 - size % 2

  # A stride with one output, or a dilation with one tap, counts as 1.
  hip_step(step, count): if count > 1 then step else 1
  hip_stride_d: hip_step(stride_d, out_d)
  hip_stride_h: hip_step(stride_h, out_h)
  hip_stride_w: hip_step(stride_w, out_w)
  hip_dil_d: hip_step(dil_d, fil_d)
  hip_dil_h: hip_step(dil_h, fil_h)
  hip_dil_w: hip_step(dil_w, fil_w)
  # Otherwise the V1R1 backward kernels add into x atomically.
  hip_windows_disjoint: hip_stride_h > dil_h * (fil_h - 1) and hip_stride_w > dil_w * (fil_w - 1)

  # The V4R1 backward kernels run one GEMM per phase of the stride. Three steps of Euclid's algorithm are exact for
  # strides below 10.
  hip_gcd_1(a, b): if a % b == 0 then b else 1
  hip_gcd_2(a, b): if a % b == 0 then b else hip_gcd_1(b, a % b)
  hip_gcd(a, b): if a % b == 0 then b else hip_gcd_2(b, a % b)
  hip_phases(stride, dil): stride / hip_gcd(dil, stride)
  # Positions of one phase along an axis, without those that lie wholly in the padding.
  hip_span(x, y, taps, pad, stride, dil): >-
    min(y + ceil_div(dil * (taps - 1), stride), ceil_div(pad + x - 1, stride) + 1)
    - max(0, pad - dil * (hip_phases(stride, dil) - 1)) / stride
  hip_phase_positions: >-
    n * hip_span(in_h, out_h, fil_h, pad_h, hip_stride_h, hip_dil_h)
    * hip_span(in_w, out_w, fil_w, pad_w, hip_stride_w, hip_dil_w)
    * (if two_d then 1 else hip_span(in_d, out_d, fil_d, pad_d, hip_stride_d, hip_dil_d))
  # The power of two, up to 4 per axis, that divides the number of taps of every phase.
  hip_axis_factor(taps, stride, dil): min(hip_vector(taps), hip_vector(ceil_div(taps, hip_phases(stride, dil))))
  hip_phase_factor: >-
    hip_axis_factor(fil_h, hip_stride_h, hip_dil_h) * hip_axis_factor(fil_w, hip_stride_w, hip_dil_w)
    * (if two_d then 1 else hip_axis_factor(fil_d, hip_stride_d, hip_dil_d))

  # No kernel splits the reduction, so a small result leaves compute units idle.
  hip_occupancy(results): min(1.0, real(results) / (4096 * units))
  # They reach a third of their gfx906 efficiency on gfx1030. Nothing was measured on gfx908 and gfx90a, where a guess
  # must not pass the matrix-unit solvers. BF16 is converted in software.
  hip_slowdown: (if has(mfma) then 4 else if has(wave32) then 3 else 1) * (if is_bf16 then 2 else 1)
  hip_estimate(efficiency, results): >-
    hip_slowdown * roofline(flops, efficiency * hip_occupancy(results) * vector_flops, 2 * tensor_bytes, 2)

solvers:
  - name: ConvHipImplicitGemmV4R1Fwd
    id: 26
    tunable: true
    algorithm: ImplicitGEMM
    architectures: [gfx803, gfx900, gfx906, gfx908, gfx90a, gfx1030, gfx1031, gfx1032, gfx1034, gfx1035, gfx1036]
    needs_compile: true
    deterministic: version >= v3.6
    disabled_by: [MIOPEN_DEBUG_HIP_KERNELS, MIOPEN_DEBUG_CONV_IMPLICIT_GEMM_HIP_FWD_V4R1]
    require:
      - forward
      - two_d
      - layout_first
      - float_type
      - no_cast
      - supported_part: hip_supported_part
      - compiler_support: hip_kernels_compile
      - batch_multiple_of_8: n % 8 == 0
      - filters_multiple_of_16: k_per_group % 16 == 0
      - channels_pair_up: is_fp32 or c_per_group % 2 == 0
      - filter_size_fills_steps: hip_filter_size % (8 * hip_pack) == 0
      - positions_multiple_of_32: hip_positions % 32 == 0
      - outputs_multiple_of_1024: hip_positions * k_per_group % 1024 == 0
      - tensors_under_2gib: hip_tensors_under_2gib
      - not_fp16_on_rdna2: not (is_fp16 and has(wave32) and not has(wmma) and build.newest_rocm >= v7.2)
        veto: >-
          Wrong results in FP16 on gfx1030 for seven of eight shapes, on ROCm 7.2 to 10.2
          (unixyo/rdna2-gfx1030-ai-handbook).
    estimate: hip_estimate(0.45, y_elements)

  - name: ConvHipImplicitGemmV4R1WrW
    id: 31
    tunable: true
    algorithm: ImplicitGEMM
    architectures: [gfx803, gfx900, gfx906, gfx908, gfx90a, gfx1030, gfx1031, gfx1032, gfx1034, gfx1035, gfx1036]
    needs_compile: true
    disabled_by: [MIOPEN_DEBUG_HIP_KERNELS, MIOPEN_DEBUG_CONV_IMPLICIT_GEMM_HIP_WRW_V4R1]
    require:
      - backward_weights
      - two_d
      - layout_first
      - float_type
      - no_cast
      - plain_fp16_math: asm_plain_fp16_math
      - supported_part: hip_supported_part
      - compiler_support: hip_kernels_compile
      - channels_multiple_of_8: c_per_group % 8 == 0
      - filters_multiple_of_16: k_per_group % 16 == 0
      - batch_pairs_up: is_fp32 or n % 2 == 0
      - filter_size_multiple_of_64: hip_filter_size % 64 == 0
      - positions_fill_steps: hip_positions % (8 * hip_pack) == 0
      - tensors_under_2gib: hip_tensors_under_2gib
    estimate: hip_estimate(0.3, w_elements)

  # One kernel design for the three directions; they differ in which sizes form the GEMM.
  - algorithm: ImplicitGEMM
    architectures: [gfx803, gfx900, gfx906, gfx908, gfx90a, gfx1030, gfx1031, gfx1032, gfx1034, gfx1035, gfx1036]
    needs_compile: true
    require:
      - direction: direction == computes
      - layout_first
      # BwdDataV1R1 also has a BF16 kernel, which MIOpen leaves off.
      - is_fp32
      - no_cast
      - supported_part: hip_supported_part
      - compiler_support: hip_kernels_compile
      - one_group
      - gemm_rows_multiple_of_32: rows % 32 == 0
      - gemm_columns_multiple_of_32: columns % 32 == 0
      - gemm_depth_multiple_of_4: depth % 4 == 0
      - tensors_under_2gib: hip_tensors_under_2gib
    estimate: hip_estimate(efficiency, rows * columns)
    variants:
      - name: ConvHipImplicitGemmV4R4Fwd
        id: 54
        tunable: true
        deterministic: false
        disabled_by: [MIOPEN_DEBUG_HIP_KERNELS, MIOPEN_DEBUG_CONV_IMPLICIT_GEMM_HIP_FWD_V4R4]
        with: {computes: fwd, rows: k, columns: hip_positions, depth: hip_filter_size, efficiency: 0.4}
      - name: ConvHipImplicitGemmBwdDataV1R1
        id: 55
        tunable: true
        deterministic: version >= v3.6 and hip_windows_disjoint
        disabled_by: [MIOPEN_DEBUG_HIP_KERNELS, MIOPEN_DEBUG_CONV_IMPLICIT_GEMM_HIP_BWD_V1R1]
        with: {computes: bwd, rows: hip_filter_size, columns: hip_positions, depth: k, efficiency: 0.45}
      - name: ConvHipImplicitGemmV4R4WrW
        id: 61
        tunable: true
        deterministic: version >= v3.6
        disabled_by: [MIOPEN_DEBUG_HIP_KERNELS, MIOPEN_DEBUG_CONV_IMPLICIT_GEMM_HIP_WRW_V4R4]
        with: {computes: wrw, rows: k, columns: hip_filter_size, depth: hip_positions, efficiency: 0.25}

  - name: ConvHipImplicitGemmBwdDataV4R1
    id: 56
    algorithm: ImplicitGEMM
    architectures: [gfx803, gfx900, gfx906, gfx908, gfx90a, gfx1030, gfx1031, gfx1032, gfx1034, gfx1035, gfx1036]
    needs_compile: true
    deterministic: version >= v3.6
    disabled_by: [MIOPEN_DEBUG_HIP_KERNELS]
    enabled_by: MIOPEN_DEBUG_CONV_IMPLICIT_GEMM_HIP_BWD_V4R1
    require:
      - backward_data
      - layout_first
      - is_fp32
      - no_cast
      - supported_part: hip_supported_part
      - compiler_support: hip_kernels_compile
      - one_group
      - channels_multiple_of_32: c % 32 == 0
      - phase_positions_multiple_of_32: hip_phase_positions % 32 == 0
      - phase_depth_multiple_of_4: k * hip_phase_factor % 4 == 0
      - tensors_under_2gib: hip_tensors_under_2gib
    estimate: 3 * hip_estimate(0.3, x_elements)

  - name: ConvCkIgemmFwdV6r1DlopsNchw
    id: 114
    algorithm: ImplicitGEMM
    architectures: [gfx803, gfx900, gfx906, gfx908, gfx90a, gfx1030, gfx1031]
    needs_compile: true
    disabled_by: [MIOPEN_DEBUG_HIP_KERNELS, MIOPEN_DEBUG_CONV_CK_IGEMM_FWD_V6R1_DLOPS_NCHW]
    require:
      # It could hang the GPU, and has been off by default since August 2023.
      - on_by_default: version < v3.0
      - forward
      - two_d
      - layout_first
      - fp32_or_fp16
      - no_cast
      - supported_part: hip_supported_part
      - one_group
      # Its 64x128 tile fits wherever any of the others does.
      - filters_multiple_of_64: k % 64 == 0
      - positions_multiple_of_128: hip_positions % 128 == 0
      - channels_pair_up: is_fp32 or c % 2 == 0
      - filter_size_fills_steps: hip_filter_size % (8 * hip_pack) == 0
      - tensors_under_2gib: hip_tensors_under_2gib
    # Holds the tensor descriptors, which a first kernel prepares.
    workspace: 4096
    estimate: hip_estimate(0.5, y_elements)
