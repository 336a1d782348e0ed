# Winograd in separate passes: transform both operands into the workspace, multiply them, transform the result.
format: 1
define:
  # MIOpen's default limit on the smaller Vega parts.
  wino_within_cap(bytes): not (arch == gfx900 or (arch == gfx906 and units <= 60)) or bytes <= 2_000_000_000

  # Backward weights. A variant yields a filter of exactly `rows` by `columns`, from pieces of y of `piece_h` by
  # `piece_w`. The transforms for a side of 7 are sized as if the stride were 2.
  wino_wrw_edge(side, piece): side + (piece - 1) * (if side == 7 then 2 else stride_h)
  wino_wrw_points: wino_wrw_edge(rows, piece_h) * wino_wrw_edge(columns, piece_w)
  wino_wrw_pieces: n * ceil_div(out_h, piece_h) * ceil_div(out_w, piece_w)
  wino_wrw_bytes: wino_wrw_points * (wino_wrw_pieces * (c + k) + c * k) * x_size
  # MIOpen leaves these off unless the variant's variable is set to 1.
  wino_wrw_fp16_allowed: not (is_fp16 and arch in [gfx906, gfx908] and rows == 3 and piece_h >= 4)
  wino_wrw_filter: fil_h == rows and fil_w == columns
  wino_wrw_stride: >-
    stride_h == stride_w
    and (if rows != 3 then stride_h == 1 else if piece_h <= 3 then stride_h == 2 else stride_h <= 2)
  wino_wrw_padding: pad_h <= 3 and pad_w <= 3
  wino_wrw_image_size: k * out_pixels < 2^22
  wino_wrw_sizes_fit: max(c, k, in_h, in_w) < 2^16 and n < 2^24
  wino_wrw_offsets_fit: wino_wrw_points * c * (wino_wrw_pieces + k) < 2^31
  # The products are long and thin, so 16-bit types gain little. Single-column transforms are slow.
  wino_wrw_ms: >-
    roofline(2.0 * wino_wrw_points * wino_wrw_pieces * round_up(c, 64) * round_up(k, 64),
    units * (if has(mfma) then 7e10 else 4.5e10), tensor_bytes + 4.0 * wino_wrw_bytes, 8)
    * (if columns == 1 then 2 else 1)

  # Forward and backward data, in output tiles of `tile` squared. The transformed tensors are always FP32.
  wino_bd_point_bytes: 4 * (tile + 2)^2
  wino_bd_tiles: n * wino_tiles(tile)
  wino_bd_bytes: wino_bd_point_bytes * (wino_bd_tiles * (c + k) + k * c_per_group)
  wino_bd_sizes_fit: max(n, groups, c_per_group, k_per_group, dst_h, dst_w) < 2^16
  wino_bd_buffers_fit: >-
    max(x_bytes, y_bytes, wino_bd_point_bytes * max(wino_bd_tiles * max(c, k), k * c_per_group)) <= 2^31
  # No records, so well above the single-kernel solvers.
  wino_bd_ms: roofline(flops, wino_compute_units * 8e10, tensor_bytes + 6.0 * wino_bd_bytes, 10)

solvers:
  - algorithm: Winograd
    architectures: [gfx900, gfx906, gfx908, gfx909, gfx90a, gfx90c]
    needs_compile: false
    require:
      - vega_apu_before_rocm_7_2: not vega_apu or build.oldest_rocm < v7.2
      - backward_weights
      - two_d
      - float_type
      - no_alternate_fp16: wino_no_alternate_fp16
      - fp16_on_by_default: wino_wrw_fp16_allowed
      - layout_first
      - no_xnack
      - no_cast
      - filter_shape: wino_wrw_filter
      - supported_stride: wino_wrw_stride
      - one_group
      - no_dilation
      - no_bias
      - pad_up_to_3: wino_wrw_padding
      - image_size: wino_wrw_image_size
      - size_limits: wino_wrw_sizes_fit
      - workspace_offsets: wino_wrw_offsets_fit
      - workspace_cap: wino_within_cap(wino_wrw_bytes)
    workspace: wino_wrw_bytes
    estimate: wino_wrw_ms
    variants:
      - name: ConvWinograd3x3MultipassWrW<3-2>
        id: 40
        disabled_by: [MIOPEN_DEBUG_AMD_WINOGRAD_MPASS_F3X2, MIOPEN_DEBUG_GCN_ASM_KERNELS]
        with: {rows: 3, piece_h: 2, columns: 3, piece_w: 2}
      - name: ConvWinograd3x3MultipassWrW<3-3>
        id: 41
        disabled_by: [MIOPEN_DEBUG_AMD_WINOGRAD_MPASS_F3X3, MIOPEN_DEBUG_GCN_ASM_KERNELS]
        with: {rows: 3, piece_h: 3, columns: 3, piece_w: 3}
      - name: ConvWinograd3x3MultipassWrW<3-4>
        id: 35
        disabled_by: [MIOPEN_DEBUG_AMD_WINOGRAD_MPASS_F3X4, MIOPEN_DEBUG_GCN_ASM_KERNELS]
        with: {rows: 3, piece_h: 4, columns: 3, piece_w: 4}
      - name: ConvWinograd3x3MultipassWrW<3-5>
        id: 38
        disabled_by: [MIOPEN_DEBUG_AMD_WINOGRAD_MPASS_F3X5, MIOPEN_DEBUG_GCN_ASM_KERNELS]
        with: {rows: 3, piece_h: 5, columns: 3, piece_w: 5}
      - name: ConvWinograd3x3MultipassWrW<3-6>
        id: 39
        disabled_by: [MIOPEN_DEBUG_AMD_WINOGRAD_MPASS_F3X6, MIOPEN_DEBUG_GCN_ASM_KERNELS]
        with: {rows: 3, piece_h: 6, columns: 3, piece_w: 6}
      - name: ConvWinograd3x3MultipassWrW<5-3>
        id: 48
        disabled_by: [MIOPEN_DEBUG_AMD_WINOGRAD_MPASS_F5X3, MIOPEN_DEBUG_GCN_ASM_KERNELS]
        with: {rows: 5, piece_h: 3, columns: 5, piece_w: 3}
      - name: ConvWinograd3x3MultipassWrW<5-4>
        id: 49
        disabled_by: [MIOPEN_DEBUG_AMD_WINOGRAD_MPASS_F5X4, MIOPEN_DEBUG_GCN_ASM_KERNELS]
        with: {rows: 5, piece_h: 4, columns: 5, piece_w: 4}
      - name: ConvWinograd3x3MultipassWrW<7-2>
        id: 42
        disabled_by: [MIOPEN_DEBUG_AMD_WINOGRAD_MPASS_F7X2, MIOPEN_DEBUG_GCN_ASM_KERNELS]
        with: {rows: 7, piece_h: 2, columns: 7, piece_w: 2}
      - name: ConvWinograd3x3MultipassWrW<7-3>
        id: 43
        disabled_by: [MIOPEN_DEBUG_AMD_WINOGRAD_MPASS_F7X3, MIOPEN_DEBUG_GCN_ASM_KERNELS]
        with: {rows: 7, piece_h: 3, columns: 7, piece_w: 3}
      - name: ConvWinograd3x3MultipassWrW<7-2-1-1>
        id: 44
        disabled_by: [MIOPEN_DEBUG_AMD_WINOGRAD_MPASS_F7X2, MIOPEN_DEBUG_GCN_ASM_KERNELS]
        with: {rows: 7, piece_h: 2, columns: 1, piece_w: 1}
      - name: ConvWinograd3x3MultipassWrW<7-3-1-1>
        id: 45
        disabled_by: [MIOPEN_DEBUG_AMD_WINOGRAD_MPASS_F7X3, MIOPEN_DEBUG_GCN_ASM_KERNELS]
        with: {rows: 7, piece_h: 3, columns: 1, piece_w: 1}
      - name: ConvWinograd3x3MultipassWrW<1-1-7-2>
        id: 46
        disabled_by: [MIOPEN_DEBUG_AMD_WINOGRAD_MPASS_F7X2, MIOPEN_DEBUG_GCN_ASM_KERNELS]
        with: {rows: 1, piece_h: 1, columns: 7, piece_w: 2}
      - name: ConvWinograd3x3MultipassWrW<1-1-7-3>
        id: 47
        disabled_by: [MIOPEN_DEBUG_AMD_WINOGRAD_MPASS_F7X3, MIOPEN_DEBUG_GCN_ASM_KERNELS]
        with: {rows: 1, piece_h: 1, columns: 7, piece_w: 3}

  # Off by default since they kept a network from converging.
  - algorithm: Winograd
    architectures: [gfx900, gfx906, gfx908]
    needs_compile: false
    disabled_by: [MIOPEN_DEBUG_GCN_ASM_KERNELS]
    require:
      - forward_or_backward_data
      - two_d
      - fp32_or_fp16
      - layout_first
      - no_xnack
      - no_cast
      - filter_3x3: wino_filter_3x3
      - unit_stride
      - no_dilation
      - no_bias
      - sizes_fit_16_bits: wino_bd_sizes_fit
      - buffers_fit_2_gib: wino_bd_buffers_fit
      - workspace_cap: wino_within_cap(wino_bd_bytes)
    workspace: wino_bd_bytes
    estimate: wino_bd_ms
    variants:
      - name: ConvMPBidirectWinograd<2-3>
        id: 67
        enabled_by: MIOPEN_DEBUG_AMD_MP_BD_WINOGRAD_F2X3
        with: {tile: 2}
      - name: ConvMPBidirectWinograd<3-3>
        id: 68
        enabled_by: MIOPEN_DEBUG_AMD_MP_BD_WINOGRAD_F3X3
        with: {tile: 3}
      - name: ConvMPBidirectWinograd<4-3>
        id: 69
        enabled_by: MIOPEN_DEBUG_AMD_MP_BD_WINOGRAD_F4X3
        with: {tile: 4}
      - name: ConvMPBidirectWinograd<5-3>
        id: 70
        enabled_by: MIOPEN_DEBUG_AMD_MP_BD_WINOGRAD_F5X3
        with: {tile: 5}
      - name: ConvMPBidirectWinograd<6-3>
        id: 71
        enabled_by: MIOPEN_DEBUG_AMD_MP_BD_WINOGRAD_F6X3
        with: {tile: 6}

  # The same transforms around ConvHipImplicitGemmForwardV4R4Xdlops instead of rocBLAS.
  - algorithm: Winograd
    architectures: [gfx908]
    needs_compile: true
    disabled_by: [MIOPEN_DEBUG_GCN_ASM_KERNELS, MIOPEN_DEBUG_HIP_KERNELS]
    require:
      - forward_or_backward_data
      - two_d
      - fp32_or_fp16
      - layout_first
      - no_xnack
      - no_cast
      - filter_3x3: wino_filter_3x3
      - unit_stride
      - no_dilation
      - no_bias
      - sizes_fit_16_bits: wino_bd_sizes_fit
      - buffers_fit_2_gib: wino_bd_buffers_fit
      - fills_matrix_tiles: >-
          wino_c % 4 == 0 and wino_bd_tiles % 16 == 0 and (wino_c * wino_k) % 64 == 0
          and wino_k % (if wino_bd_tiles % 64 == 0 then 4 else 16) == 0
    workspace: wino_bd_bytes
    estimate: wino_bd_ms
    undecided: MIOpen also needs a valid tuning of the inner implicit GEMM.
    variants:
      - name: ConvMPBidirectWinograd_xdlops<2-3>
        id: 75
        enabled_by: MIOPEN_DEBUG_AMD_MP_BD_XDLOPS_WINOGRAD_F2X3
        with: {tile: 2}
      - name: ConvMPBidirectWinograd_xdlops<3-3>
        id: 76
        enabled_by: MIOPEN_DEBUG_AMD_MP_BD_XDLOPS_WINOGRAD_F3X3
        with: {tile: 3}
      - name: ConvMPBidirectWinograd_xdlops<4-3>
        id: 77
        enabled_by: MIOPEN_DEBUG_AMD_MP_BD_XDLOPS_WINOGRAD_F4X3
        with: {tile: 4}
      - name: ConvMPBidirectWinograd_xdlops<5-3>
        id: 78
        enabled_by: MIOPEN_DEBUG_AMD_MP_BD_XDLOPS_WINOGRAD_F5X3
        with: {tile: 5}
      - name: ConvMPBidirectWinograd_xdlops<6-3>
        id: 79
        enabled_by: MIOPEN_DEBUG_AMD_MP_BD_XDLOPS_WINOGRAD_F6X3
        with: {tile: 6}
