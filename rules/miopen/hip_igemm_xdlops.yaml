# The matrix-unit relatives of hip_igemm.yaml, whose definitions they use. They are withheld from gfx942 and later.
# The gfx908 and gfx90a find-dbs of 2025 omit them, but 3.5 and 3.6 still have them there.
format: 1
define:
  # Elements of the reduction that one matrix instruction takes from a lane.
  hipx_pack: if is_fp32 then 1 else if is_bf16 then 2 else 4
  # A wavefront covers at least 16x16 or 4x64 results.
  hipx_whole_tiles(rows, columns): rows % 16 == 0 and columns % 16 == 0 or rows % 4 == 0 and columns % 64 == 0
  hipx_whole_steps(rows, depth): depth % 4 == 0 and rows * depth % 64 == 0
  # The 16x16 instruction takes four packs at once, the 32x32 one two, and those with a side of 64 one.
  hipx_instruction_fits(rows, columns, depth): >-
    is_fp32 or depth % (4 * hipx_pack) == 0 or rows % 64 == 0 or columns % 64 == 0
    or rows % 32 == 0 and columns % 32 == 0 and depth % (2 * hipx_pack) == 0

  # V4R5 spreads each load evenly over the lanes, so a step must be long enough for every lane to read a vector.
  hipx_wave_columns: >-
    if hip_positions % 64 == 0 then 64 else if hip_positions % 32 == 0 and k_per_group % 32 == 0 then 32 else 16
  hipx_input_vector: >-
    if stride_w > 1 then 1 else if pad_w == 0 then hip_vector(out_w)
    else min(hip_vector(out_w), hip_vector(pad_w), hip_vector(hip_dil_w))

  # 16-bit gradients accumulate in FP32. MIOpen sizes the buffer by all channels, not those of a group.
  hipx_weights_buffer: if is_fp32 then 0 else 4 * k * c * filter_taps

  # No measurements exist, so this is several times slower than these kernels should be.
  hipx_estimate(work): roofline(work, 0.1 * matrix_flops, 4 * (tensor_bytes + workspace), 8)
  hipx_padded_flops(rows, columns, depth): >-
    2.0 * groups * round_up(rows, 16) * round_up(columns, 64) * round_up(depth, 16)

solvers:
  - name: ConvHipImplicitGemmForwardV4R4Xdlops
    id: 64
    tunable: true
    algorithm: ImplicitGEMM
    architectures: [gfx908, gfx90a]
    needs_compile: true
    deterministic: version >= v3.6
    disabled_by:
      - MIOPEN_DEBUG_HIP_KERNELS
      - MIOPEN_DEBUG_CONV_IMPLICIT_GEMM_XDLOPS
      - MIOPEN_DEBUG_CONV_IMPLICIT_GEMM_HIP_FWD_V4R4_XDLOPS
    require:
      - forward
      - two_d
      - layout_first
      - float_type
      - no_cast
      - compiler_support: hip_kernels_compile
      - whole_tiles: hipx_whole_tiles(k_per_group, hip_positions)
      - whole_steps: hipx_whole_steps(k_per_group, hip_filter_size)
      - instruction_fits: hipx_instruction_fits(k_per_group, hip_positions, hip_filter_size)
      - tensors_under_2gib: hip_tensors_under_2gib
    estimate: hipx_estimate(flops)

  - name: ConvHipImplicitGemmForwardV4R4Xdlops_Padded_Gemm
    id: 81
    tunable: true
    algorithm: ImplicitGEMM
    architectures: [gfx908, gfx90a]
    needs_compile: true
    deterministic: false
    disabled_by:
      - MIOPEN_DEBUG_HIP_KERNELS
      - MIOPEN_DEBUG_CONV_IMPLICIT_GEMM_XDLOPS
      - MIOPEN_DEBUG_CONV_IMPLICIT_GEMM_HIP_FWD_V4R4_PADDED_GEMM_XDLOPS
    require:
      - forward
      - two_d
      - layout_first
      - float_type
      - no_cast
      - compiler_support: hip_kernels_compile
      - needs_padding: k_per_group % 16 != 0 or hip_positions % 64 != 0 or hip_filter_size % 4 != 0
      - tensors_under_2gib: hip_tensors_under_2gib
    estimate: hipx_estimate(hipx_padded_flops(k_per_group, hip_positions, hip_filter_size))

  - name: ConvHipImplicitGemmForwardV4R5Xdlops
    id: 80
    tunable: true
    algorithm: ImplicitGEMM
    architectures: [gfx908, gfx90a]
    needs_compile: true
    deterministic: version >= v3.6
    disabled_by:
      - MIOPEN_DEBUG_HIP_KERNELS
      - MIOPEN_DEBUG_CONV_IMPLICIT_GEMM_XDLOPS
      - MIOPEN_DEBUG_CONV_IMPLICIT_GEMM_HIP_FWD_V4R5_XDLOPS
    require:
      - forward
      - two_d
      - layout_first
      - float_type
      - no_cast
      - compiler_support: hip_kernels_compile
      - filter_not_1x1: not unit_filter
      - whole_tiles: hipx_whole_tiles(k_per_group, hip_positions)
      - whole_steps: hipx_whole_steps(k_per_group, hip_filter_size)
      - instruction_fits: hipx_instruction_fits(k_per_group, hip_positions, hip_filter_size)
      - filter_load_fills_lanes: >-
          if k_per_group % 8 == 0 then k_per_group * hip_filter_size % (64 * hipx_pack) == 0
          else not is_fp32 and hip_filter_size % 64 == 0
      - input_load_fills_lanes: hipx_wave_columns * hip_filter_size % (64 * hipx_input_vector) == 0
      - tensors_under_2gib: hip_tensors_under_2gib
    estimate: hipx_estimate(flops)

  - name: ConvHipImplicitGemmWrwV4R4Xdlops
    id: 73
    tunable: true
    algorithm: ImplicitGEMM
    architectures: [gfx908, gfx90a]
    needs_compile: true
    # 3.6 keeps it when the batch is split at most in two, which is certain only for such a small batch.
    deterministic: version >= v3.6 and n <= 2
    disabled_by:
      - MIOPEN_DEBUG_HIP_KERNELS
      - MIOPEN_DEBUG_CONV_IMPLICIT_GEMM_XDLOPS
      - MIOPEN_DEBUG_CONV_IMPLICIT_GEMM_HIP_WRW_V4R4_XDLOPS
    require:
      - backward_weights
      - two_d
      - layout_first
      - float_type
      - no_cast
      - plain_fp16_math: asm_plain_fp16_math
      - compiler_support: hip_kernels_compile
      - whole_tiles: hipx_whole_tiles(k_per_group, hip_filter_size)
      - whole_steps: hipx_whole_steps(k_per_group, hip_positions)
      - instruction_fits: hipx_instruction_fits(k_per_group, hip_filter_size, hip_positions)
      - tensors_under_2gib: hip_tensors_under_2gib
    workspace: hipx_weights_buffer
    estimate: hipx_estimate(flops)
    undecided: MIOpen splits the batch to suit the tile it picks, and each part must still be whole steps.

  - name: ConvHipImplicitGemmWrwV4R4Xdlops_Padded_Gemm
    id: 83
    tunable: true
    algorithm: ImplicitGEMM
    architectures: [gfx908, gfx90a]
    needs_compile: true
    deterministic: false
    disabled_by:
      - MIOPEN_DEBUG_HIP_KERNELS
      - MIOPEN_DEBUG_CONV_IMPLICIT_GEMM_XDLOPS
      - MIOPEN_DEBUG_CONV_IMPLICIT_GEMM_HIP_WRW_V4R4_PADDED_GEMM_XDLOPS
    require:
      - backward_weights
      - two_d
      - layout_first
      - float_type
      - no_cast
      - plain_fp16_math: asm_plain_fp16_math
      - compiler_support: hip_kernels_compile
      - needs_padding: k_per_group % 16 != 0 or hip_filter_size % 64 != 0 or out_pixels % 16 != 0
      - tensors_under_2gib: hip_tensors_under_2gib
    workspace: hipx_weights_buffer
    estimate: hipx_estimate(hipx_padded_flops(k_per_group, hip_filter_size, hip_positions))
    undecided: MIOpen splits the batch to suit the tile it picks, and declines if the parts then need no padding.

  - name: ConvHipImplicitGemmBwdDataV1R1Xdlops
    id: 57
    algorithm: ImplicitGEMM
    architectures: [gfx908, gfx90a]
    needs_compile: true
    deterministic: false
    disabled_by: [MIOPEN_DEBUG_HIP_KERNELS, MIOPEN_DEBUG_CONV_IMPLICIT_GEMM_XDLOPS]
    enabled_by: MIOPEN_DEBUG_CONV_IMPLICIT_GEMM_HIP_BWD_V1R1_XDLOPS
    require:
      - backward_data
      - two_d
      - layout_first
      - float_type
      - no_cast
      - plain_fp16_math: asm_plain_fp16_math
      - compiler_support: hip_kernels_compile
      - whole_tiles: hipx_whole_tiles(hip_filter_size, hip_positions)
      - whole_steps: hipx_whole_steps(hip_filter_size, k_per_group)
      - tensors_under_2gib: hip_tensors_under_2gib
    workspace: if is_fp32 or hip_windows_disjoint then 0 else 4 * x_elements
    estimate: hipx_estimate(flops)

  - name: ConvHipImplicitGemmBwdDataV4R1Xdlops
    id: 60
    tunable: true
    algorithm: ImplicitGEMM
    architectures: [gfx908, gfx90a]
    needs_compile: true
    deterministic: false
    disabled_by:
      - MIOPEN_DEBUG_HIP_KERNELS
      - MIOPEN_DEBUG_CONV_IMPLICIT_GEMM_XDLOPS
      - MIOPEN_DEBUG_CONV_IMPLICIT_GEMM_HIP_BWD_V4R1_XDLOPS
    require:
      - backward_data
      - two_d
      - layout_first
      # FP32, and BF16 on gfx90a, have kernels that MIOpen leaves off.
      - type_on_by_default: is_fp16 or is_bf16 and arch == gfx908
      - no_cast
      - plain_fp16_math: asm_plain_fp16_math
      - compiler_support: hip_kernels_compile
      # MIOpen tests the single GEMM of V1R1 first, and then those that it runs, one per phase of the stride.
      - filters_fill_packs: k_per_group % (4 * hipx_pack) == 0
      - whole_tiles: hipx_whole_tiles(hip_filter_size, hip_positions)
      - whole_steps: hip_filter_size * k_per_group % (64 * hipx_pack) == 0
      - phase_whole_tiles: hipx_whole_tiles(c_per_group, hip_phase_positions)
      - phase_whole_steps: is_fp16 or c_per_group * k_per_group * hip_phase_factor % 64 == 0
      - tensors_under_2gib: hip_tensors_under_2gib
    estimate: hipx_estimate(flops)
