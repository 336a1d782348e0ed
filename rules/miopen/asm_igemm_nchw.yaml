# Assembly implicit GEMM for NCHW. Each solver has a table of fixed tiles and applies when one of them divides the
# problem. The clauses list only the smallest tiles: whatever a larger one divides, one of these does too.
format: 1
define:
  # Backward data runs one GEMM per phase of the stride, over the output rows (or columns) that reach x.
  # Along an axis, the stride counts as 1 with one output, and the dilation with one tap.
  gtc_stride(outputs, stride): if outputs > 1 then stride else 1
  gtc_dilation(taps, dilation): if taps > 1 then dilation else 1
  # stride / gcd(stride, dilation), exact for strides up to 5.
  gtc_phases(stride, dilation): >-
    if dilation % stride == 0 then 1 else if stride % 2 == 0 and dilation % 2 == 0 then stride / 2 else stride
  gtc_span(inputs, outputs, taps, pad, stride, dilation): >-
    min(outputs + ceil_div(dilation * (taps - 1), stride), ceil_div(pad + inputs - 1, stride) + 1)
    - max(0, pad - dilation * (gtc_phases(stride, dilation) - 1)) / stride
  gtc_stride_h: gtc_stride(out_h, stride_h)
  gtc_stride_w: gtc_stride(out_w, stride_w)
  gtc_dil_h: gtc_dilation(fil_h, dil_h)
  gtc_dil_w: gtc_dilation(fil_w, dil_w)

  # Whether `step` divides the reduction of every phase. Testing the whole filter and the longest phase of each
  # axis covers the shorter last one.
  gtc_phase_rows: ceil_div(fil_h, gtc_phases(gtc_stride_h, gtc_dil_h))
  gtc_phase_columns: ceil_div(fil_w, gtc_phases(gtc_stride_w, gtc_dil_w))
  gtc_phases_divide(step): >-
    k_per_group % step == 0 or (k_per_group * filter_taps % step == 0
    and k_per_group * gtc_phase_rows * fil_w % step == 0 and k_per_group * fil_h * gtc_phase_columns % step == 0
    and k_per_group * gtc_phase_rows * gtc_phase_columns % step == 0)

  v4r1_asm_bwd_columns: >-
    n * gtc_span(in_h, out_h, fil_h, pad_h, gtc_stride_h, gtc_dil_h)
    * gtc_span(in_w, out_w, fil_w, pad_w, gtc_stride_w, gtc_dil_w)
  v4r1_asm_pointwise: unit_filter and no_padding and gtc_stride_h == 1 and gtc_stride_w == 1

  v4r1_asm_wrw_large_tile: k % 128 == 0 and c * filter_taps % 128 == 0
  v4r1_asm_wrw_step: if v4r1_asm_wrw_large_tile then 16 else 4
  # The batch is cut into up to 32 parts, each with its own copy of the filter.
  v4r1_asm_wrw_parts: >-
    if out_pixels % v4r1_asm_wrw_step != 0 then 2
    else if n % 32 == 0 then 32 else if n % 16 == 0 then 16 else if n % 8 == 0 then 8
    else if n % 4 == 0 then 4 else if n % 2 == 0 then 2 else 1

solvers:
  - name: ConvAsmImplicitGemmGTCDynamicFwdXdlops
    id: 74
    algorithm: ImplicitGEMM
    architectures: [gfx908]
    needs_compile: false
    disabled_by: [MIOPEN_DEBUG_CONV_IMPLICIT_GEMM_ASM_FWD_GTC_XDLOPS, MIOPEN_DEBUG_GCN_ASM_KERNELS]
    require:
      - forward
      - two_d
      - fp32_or_fp16
      - layout_first
      - no_cast
      - no_xnack
      - one_group
      - unit_filter_needs_channels_multiple_of_8: not unit_filter or c % 8 == 0
      # Some FP16 kernels pad every dimension.
      - fp32_tile_divides: >-
          is_fp16 or (k % 16 == 0 and c * filter_taps % 4 == 0)
          or (k % 4 == 0 and c * filter_taps % 16 == 0 and (unit_filter or n % 16 == 0))
      - strides_fit_int32
    estimate: roofline(flops, (if is_fp32 then 0.4 else 0.3) * matrix_flops, 1.5 * tensor_bytes, 2)

  - name: ConvAsmImplicitGemmGTCDynamicBwdXdlops
    id: 82
    algorithm: ImplicitGEMM
    architectures: [gfx908]
    needs_compile: false
    disabled_by: [MIOPEN_DEBUG_CONV_IMPLICIT_GEMM_ASM_BWD_GTC_XDLOPS, MIOPEN_DEBUG_GCN_ASM_KERNELS]
    require:
      - backward_data
      - two_d
      - fp32_or_fp16
      - layout_first
      - no_cast
      - no_xnack
      - groups_need_fp16: is_fp16 or one_group
      - tile_divides: >-
          (c_per_group % 4 == 0 and n % 16 == 0 and gtc_phases_divide(16)) or (
          if is_fp32 then (c % 32 == 0 or (c % 16 == 0 and n % 2 == 0)) and gtc_phases_divide(4)
          else (c_per_group % 64 == 0 and gtc_phases_divide(16))
          or (c_per_group % 16 == 0 and n % 4 == 0 and gtc_phases_divide(8)))
      - strides_fit_int32
    estimate: roofline(flops, (if is_fp32 then 0.4 else 0.3) * matrix_flops, 1.5 * tensor_bytes, 2)

  - name: ConvAsmImplicitGemmGTCDynamicWrwXdlops
    id: 72
    algorithm: ImplicitGEMM
    architectures: [gfx908]
    needs_compile: false
    deterministic: false
    disabled_by: [MIOPEN_DEBUG_CONV_IMPLICIT_GEMM_ASM_WRW_GTC_XDLOPS, MIOPEN_DEBUG_GCN_ASM_KERNELS]
    require:
      - backward_weights
      - two_d
      - fp32_or_fp16
      - layout_first
      - no_cast
      - no_xnack
      - one_group
      - fp32_tile_divides: >-
          is_fp16 or (k % 16 == 0 and c % 32 == 0) or (k % 32 == 0 and c % 16 == 0)
          or (k % 4 == 0 and c % 64 == 0) or (k % 64 == 0 and c % 4 == 0)
      - strides_fit_int32
    workspace: if is_fp32 then 0 else 4 * w_elements
    estimate: roofline(flops, (if is_fp32 then 0.3 else 0.18) * matrix_flops, 1.5 * tensor_bytes, 3)

  - algorithm: ImplicitGEMM
    architectures: [gfx900, gfx906]
    needs_compile: false
    require:
      - forward
      - two_d
      - is_fp32
      - layout_first
      - no_xnack
      - one_group
      - filter_size: any_filter or unit_filter
      - batch_multiple_of_4: n % 4 == 0
      - reduction_multiple_of_4: c * filter_taps % 4 == 0
      - tile_divides: (k % 16 == 0 and n * out_pixels % 64 == 0) or (k % 32 == 0 and n * out_pixels % 32 == 0)
      - strides_fit_int32
    estimate: roofline(flops, 0.5 * vector_flops, 1.5 * tensor_bytes, 2)
    variants:
      - name: ConvAsmImplicitGemmV4R1DynamicFwd
        id: 62
        with: {any_filter: true}
        disabled_by: [MIOPEN_DEBUG_CONV_IMPLICIT_GEMM_ASM_FWD_V4R1, MIOPEN_DEBUG_GCN_ASM_KERNELS]
      - name: ConvAsmImplicitGemmV4R1DynamicFwd_1x1
        id: 63
        with: {any_filter: false}
        disabled_by: [MIOPEN_DEBUG_CONV_IMPLICIT_GEMM_ASM_FWD_V4R1_1X1, MIOPEN_DEBUG_GCN_ASM_KERNELS]

  - name: ConvAsmImplicitGemmV4R1DynamicBwd
    id: 65
    algorithm: ImplicitGEMM
    architectures: [gfx900, gfx906]
    needs_compile: false
    disabled_by: [MIOPEN_DEBUG_CONV_IMPLICIT_GEMM_ASM_BWD_V4R1, MIOPEN_DEBUG_GCN_ASM_KERNELS]
    require:
      - backward_data
      - two_d
      - is_fp32
      - layout_first
      - no_xnack
      - one_group
      - channels_multiple_of_64: c % 64 == 0
      - filters_multiple_of_8: k % 8 == 0
      - tile_divides: >-
          (v4r1_asm_pointwise and n % 64 == 0) or (c % 128 == 0
          and (k % 16 == 0 or (v4r1_asm_pointwise and out_pixels % 16 == 0)) and v4r1_asm_bwd_columns % 128 == 0)
      - strides_fit_int32
    estimate: roofline(flops, 0.5 * vector_flops, 1.5 * tensor_bytes, 2)

  - name: ConvAsmImplicitGemmV4R1DynamicWrw
    id: 66
    algorithm: ImplicitGEMM
    architectures: [gfx900, gfx906]
    needs_compile: false
    disabled_by: [MIOPEN_DEBUG_CONV_IMPLICIT_GEMM_ASM_WRW_V4R1, MIOPEN_DEBUG_GCN_ASM_KERNELS]
    require:
      - backward_weights
      - two_d
      - is_fp32
      - layout_first
      - no_xnack
      - one_group
      - tile_divides: k % 32 == 0 and c * filter_taps % 32 == 0
      - channels_fill_vectors: c % (if v4r1_asm_wrw_large_tile then 8 else 4) == 0
      - reduction_divides: out_pixels % v4r1_asm_wrw_step == 0 or n * out_pixels % (2 * v4r1_asm_wrw_step) == 0
      - strides_fit_int32
    workspace: if v4r1_asm_wrw_parts > 1 then v4r1_asm_wrw_parts * w_bytes else 0
    estimate: roofline(flops, 0.18 * vector_flops, 1.5 * tensor_bytes + 2 * workspace, 2)
