# Wrappers that run a channels-first Winograd solver on channels-last tensors, by transposing them in the workspace.
# Each has the conditions of the solver that it wraps. Each counts as not dynamic, as in MIOpen's registry; later
# source makes a wrapper as dynamic as its solver, and no release is known to have that.
# 3.6.0 registered ConvDepthwiseBwdData2D ahead of them, which raised every id from 186 on by one.
format: 1
define:
  wino_has_wrappers: build.oldest_rocm >= v7.13
  wino_needs_transposing: >-
    not layout_first and x_layout in [nchw, nhwc] and w_layout in [nchw, nhwc] and y_layout in [nchw, nhwc]
  # Room for all three tensors, unaligned, even for one that is already channels-first.
  wino_copy_bytes: x_bytes + w_bytes + y_bytes
  # No records: the three transposes are taken to run at half the speed of a plain copy.
  wino_copy_ms: roofline(0, 1, 4 * tensor_bytes, 4)

solvers:
  - name: TransposedConvBinWinograd3x3U
    id: 187
    former_id: {id: 186, until: "3.5"}
    algorithm: Winograd
    since: "3.5"
    architectures: [gfx900, gfx906, gfx908]
    needs_compile: true
    disabled_by: [MIOPEN_DEBUG_AMD_WINOGRAD_3X3, MIOPEN_DEBUG_GCN_ASM_KERNELS]
    require:
      - from_rocm_7_13: wino_has_wrappers
      - forward_or_backward_data
      - two_d
      - is_fp32
      - channels_last: wino_needs_transposing
      - no_xnack
      - no_cast
      - filter_3x3: wino_filter_3x3
      - pad_1: wino_3x3_pad_1
      - unit_stride
      - no_dilation
      - one_group
      - even_channels: wino_3x3_even_channels
      - enough_channels: wino_3x3_enough_channels
      - sizes_fit_16_bits: wino_sizes_fit_16_bits
      - image_size: wino_3x3_image_size
    workspace: wino_copy_bytes
    estimate: wino_vector_ms(2, 3) + wino_copy_ms

  - name: TransposedConvBinWinogradRxS
    id: 188
    former_id: {id: 187, until: "3.5"}
    algorithm: Winograd
    since: "3.5"
    architectures: [gfx900, gfx906, gfx908]
    needs_compile: true
    disabled_by: [MIOPEN_DEBUG_AMD_WINOGRAD_RXS, MIOPEN_DEBUG_GCN_ASM_KERNELS]
    require:
      - from_rocm_7_13: wino_has_wrappers
      - two_d
      - fp32_or_fp16
      - fp16_instructions: wino_fp16_instructions
      - weights_pass_fp32: wino_rxs_weights_pass
      - channels_last: wino_needs_transposing
      - no_xnack
      - no_cast
      - one_group
      - supported_stride: wino_stride_1_or_2
      - no_dilation
      - no_bias
      - pad_below_filter: forward or wino_pad_below_filter
      - channel_multiple: wino_rxs_channel_multiple
      - enough_channels: wino_rxs_enough_channels
      - strided_filter_rows: wino_rxs_strided_filter_rows
      - sizes_fit_16_bits: wino_sizes_fit_16_bits
      - image_size: wino_rxs_image_size
      - filter_size: wino_rxs_filter_size
      - strides_fit_int32
    workspace: wino_copy_bytes
    estimate: wino_vector_ms(5 - wino_rxs_piece, wino_rxs_piece) + wino_copy_ms

  - algorithm: Winograd
    since: "3.5"
    architectures: [gfx900, gfx906, gfx908, gfx909, gfx90a, gfx90c, gfx942, gfx950, gfx1010, gfx1030, gfx1031, gfx1032,
                    gfx1034, gfx1035, gfx1036, gfx1100, gfx1101, gfx1102, gfx1103, gfx1150, gfx1151, gfx1152, gfx1153,
                    gfx1200, gfx1201]
    needs_compile: true
    require:
      - from_rocm_7_13: wino_has_wrappers
      - two_d
      - fp32_or_fp16
      - fp16_instructions: wino_fp16_instructions
      - no_alternate_fp16: wino_no_alternate_fp16
      - channels_last: wino_needs_transposing
      - no_xnack
      - no_cast
      - group_count: serves
      - supported_stride: wino_stride_1_or_2
      - no_dilation
      - no_bias
      - pad_below_filter: not backward_data or wino_pad_below_filter
      - not_tiny: wino_f_not_tiny
      - filter_size: wino_f_filter_size
      - sizes_fit_16_bits: wino_sizes_fit_16_bits
      - image_size: wino_f_image_size
      - batch_stride: wino_f_batch_stride
        veto: A memory fault on a 32-bit offset, for which MIOpen refuses these from 3.6 (its changelog).
      - strides_fit_int32
    workspace: wino_copy_bytes
    estimate: wino_f_ms + wino_copy_ms
    better_estimate: wino_f_better_ms(wino_copy_ms)
    variants:
      - name: TransposedConvBinWinoRxS<3-2>
        id: 211
        former_id: {id: 210, until: "3.5"}
        disabled_by: [MIOPEN_DEBUG_AMD_WINOGRAD_RXS_F3X2, MIOPEN_DEBUG_GCN_ASM_KERNELS]
        with: {tile: 3, serves: true}
      - name: TransposedConvBinWinoRxS<2-3>
        id: 210
        former_id: {id: 209, until: "3.5"}
        disabled_by: [MIOPEN_DEBUG_AMD_WINOGRAD_RXS_F2X3, MIOPEN_DEBUG_GCN_ASM_KERNELS]
        with: {tile: 2, serves: backward_weights or groups > 1}
      - name: TransposedConvBinWinogradRxSf2x3g1
        id: 189
        former_id: {id: 188, until: "3.5"}
        disabled_by: [MIOPEN_DEBUG_AMD_WINOGRAD_RXS_F2X3_G1, MIOPEN_DEBUG_GCN_ASM_KERNELS]
        with: {tile: 2, serves: one_group}

  - name: TransposedConvWinoFuryRxS<2-3>
    id: 190
    former_id: {id: 189, until: "3.5"}
    algorithm: Winograd
    since: "3.5"
    architectures: [gfx1100, gfx1101, gfx1102, gfx1150, gfx1151, gfx1152, gfx1153, gfx1200, gfx1201]
    needs_compile: true
    disabled_by: [MIOPEN_DEBUG_AMD_WINOGRAD_FURY_RXS_F2X3, MIOPEN_DEBUG_GCN_ASM_KERNELS]
    require:
      - from_rocm_7_13: wino_has_wrappers
      - two_d
      - is_fp16
      - channels_last: wino_needs_transposing
      - no_cast
      - filter_up_to_3x3: wino_fury_filter
      - unit_stride
      - no_dilation
      - group_count: one_group or wino_rdna4
      - no_bias
      - channel_limit: wino_fury_channels
      - sizes_fit_16_bits: wino_totals_fit_16_bits
      - padded_sizes: wino_fury_padding
      - filter_size: wino_fury_filter_size
      - batch_offsets: wino_batch_offsets_fit
    workspace: wino_fury_bytes + wino_copy_bytes
    estimate: wino_fury_ms + wino_copy_ms

  - name: TransposedConvWinoRageRxS<2-3>
    id: 191
    algorithm: Winograd
    since: "3.6"
    architectures: [gfx942, gfx950, gfx1200, gfx1201]
    needs_compile: true
    disabled_by: [MIOPEN_DEBUG_AMD_WINOGRAD_RAGE_RXS_F2X3, MIOPEN_DEBUG_GCN_ASM_KERNELS]
    require:
      - device_in_this_version: wino_rage_device
      - two_d
      - is_fp16
      - channels_last: wino_needs_transposing
      - no_xnack
      - no_cast
      - unit_stride
      - no_dilation
      - no_bias
      - channel_limit: wino_rage_channels
      - sizes_fit_16_bits: wino_totals_fit_16_bits
      - padded_sizes: wino_padded_sizes_fit
      - filter_size: wino_rage_filter_size
      - batch_offsets: wino_batch_offsets_fit
    workspace: wino_copy_bytes
    estimate: wino_rage_ms + wino_copy_ms
    undecided: Before 3.6.2, Find does not try it.

  - algorithm: Winograd
    since: "3.5"
    architectures: [gfx900, gfx906, gfx908, gfx90a]
    needs_compile: true
    require:
      - from_rocm_7_13: wino_has_wrappers
      - backward_weights
      - two_d
      - float_type
      - no_alternate_fp16: wino_no_alternate_fp16
      - fp16_on_by_default: wino_wrw_fp16_allowed
      - channels_last: wino_needs_transposing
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
    workspace: wino_wrw_bytes + wino_copy_bytes
    estimate: wino_wrw_ms + wino_copy_ms
    variants:
      - name: TransposedConvWinograd3x3MultipassWrW<3-2>
        id: 197
        former_id: {id: 196, until: "3.5"}
        disabled_by: [MIOPEN_DEBUG_AMD_WINOGRAD_MPASS_F3X2, MIOPEN_DEBUG_GCN_ASM_KERNELS]
        with: {rows: 3, piece_h: 2, columns: 3, piece_w: 2}
      - name: TransposedConvWinograd3x3MultipassWrW<3-3>
        id: 198
        former_id: {id: 197, until: "3.5"}
        disabled_by: [MIOPEN_DEBUG_AMD_WINOGRAD_MPASS_F3X3, MIOPEN_DEBUG_GCN_ASM_KERNELS]
        with: {rows: 3, piece_h: 3, columns: 3, piece_w: 3}
      - name: TransposedConvWinograd3x3MultipassWrW<3-4>
        id: 199
        former_id: {id: 198, until: "3.5"}
        disabled_by: [MIOPEN_DEBUG_AMD_WINOGRAD_MPASS_F3X4, MIOPEN_DEBUG_GCN_ASM_KERNELS]
        with: {rows: 3, piece_h: 4, columns: 3, piece_w: 4}
      - name: TransposedConvWinograd3x3MultipassWrW<3-5>
        id: 200
        former_id: {id: 199, until: "3.5"}
        disabled_by: [MIOPEN_DEBUG_AMD_WINOGRAD_MPASS_F3X5, MIOPEN_DEBUG_GCN_ASM_KERNELS]
        with: {rows: 3, piece_h: 5, columns: 3, piece_w: 5}
      - name: TransposedConvWinograd3x3MultipassWrW<3-6>
        id: 201
        former_id: {id: 200, until: "3.5"}
        disabled_by: [MIOPEN_DEBUG_AMD_WINOGRAD_MPASS_F3X6, MIOPEN_DEBUG_GCN_ASM_KERNELS]
        with: {rows: 3, piece_h: 6, columns: 3, piece_w: 6}
      - name: TransposedConvWinograd3x3MultipassWrW<5-3>
        id: 208
        former_id: {id: 207, until: "3.5"}
        disabled_by: [MIOPEN_DEBUG_AMD_WINOGRAD_MPASS_F5X3, MIOPEN_DEBUG_GCN_ASM_KERNELS]
        with: {rows: 5, piece_h: 3, columns: 5, piece_w: 3}
      - name: TransposedConvWinograd3x3MultipassWrW<5-4>
        id: 209
        former_id: {id: 208, until: "3.5"}
        disabled_by: [MIOPEN_DEBUG_AMD_WINOGRAD_MPASS_F5X4, MIOPEN_DEBUG_GCN_ASM_KERNELS]
        with: {rows: 5, piece_h: 4, columns: 5, piece_w: 4}
      - name: TransposedConvWinograd3x3MultipassWrW<7-2>
        id: 202
        former_id: {id: 201, until: "3.5"}
        disabled_by: [MIOPEN_DEBUG_AMD_WINOGRAD_MPASS_F7X2, MIOPEN_DEBUG_GCN_ASM_KERNELS]
        with: {rows: 7, piece_h: 2, columns: 7, piece_w: 2}
      - name: TransposedConvWinograd3x3MultipassWrW<7-3>
        id: 203
        former_id: {id: 202, until: "3.5"}
        disabled_by: [MIOPEN_DEBUG_AMD_WINOGRAD_MPASS_F7X3, MIOPEN_DEBUG_GCN_ASM_KERNELS]
        with: {rows: 7, piece_h: 3, columns: 7, piece_w: 3}
      - name: TransposedConvWinograd3x3MultipassWrW<7-2-1-1>
        id: 206
        former_id: {id: 205, until: "3.5"}
        disabled_by: [MIOPEN_DEBUG_AMD_WINOGRAD_MPASS_F7X2, MIOPEN_DEBUG_GCN_ASM_KERNELS]
        with: {rows: 7, piece_h: 2, columns: 1, piece_w: 1}
      - name: TransposedConvWinograd3x3MultipassWrW<7-3-1-1>
        id: 207
        former_id: {id: 206, until: "3.5"}
        disabled_by: [MIOPEN_DEBUG_AMD_WINOGRAD_MPASS_F7X3, MIOPEN_DEBUG_GCN_ASM_KERNELS]
        with: {rows: 7, piece_h: 3, columns: 1, piece_w: 1}
      - name: TransposedConvWinograd3x3MultipassWrW<1-1-7-2>
        id: 204
        former_id: {id: 203, until: "3.5"}
        disabled_by: [MIOPEN_DEBUG_AMD_WINOGRAD_MPASS_F7X2, MIOPEN_DEBUG_GCN_ASM_KERNELS]
        with: {rows: 1, piece_h: 1, columns: 7, piece_w: 2}
      - name: TransposedConvWinograd3x3MultipassWrW<1-1-7-3>
        id: 205
        former_id: {id: 204, until: "3.5"}
        disabled_by: [MIOPEN_DEBUG_AMD_WINOGRAD_MPASS_F7X3, MIOPEN_DEBUG_GCN_ASM_KERNELS]
        with: {rows: 1, piece_h: 1, columns: 7, piece_w: 3}

  - algorithm: Winograd
    since: "3.5"
    architectures: [gfx900, gfx906, gfx908]
    needs_compile: true
    disabled_by: [MIOPEN_DEBUG_GCN_ASM_KERNELS]
    require:
      - from_rocm_7_13: wino_has_wrappers
      - forward_or_backward_data
      - two_d
      - fp32_or_fp16
      - channels_last: wino_needs_transposing
      - no_xnack
      - no_cast
      - filter_3x3: wino_filter_3x3
      - unit_stride
      - no_dilation
      - no_bias
      - sizes_fit_16_bits: wino_bd_sizes_fit
      - buffers_fit_2_gib: wino_bd_buffers_fit
      - workspace_cap: wino_within_cap(wino_bd_bytes)
    workspace: wino_bd_bytes + wino_copy_bytes
    estimate: wino_bd_ms + wino_copy_ms
    variants:
      - name: TransposedConvMPBidirectWinograd<2-3>
        id: 192
        former_id: {id: 191, until: "3.5"}
        enabled_by: MIOPEN_DEBUG_AMD_MP_BD_WINOGRAD_F2X3
        with: {tile: 2}
      - name: TransposedConvMPBidirectWinograd<3-3>
        id: 193
        former_id: {id: 192, until: "3.5"}
        enabled_by: MIOPEN_DEBUG_AMD_MP_BD_WINOGRAD_F3X3
        with: {tile: 3}
      - name: TransposedConvMPBidirectWinograd<4-3>
        id: 194
        former_id: {id: 193, until: "3.5"}
        enabled_by: MIOPEN_DEBUG_AMD_MP_BD_WINOGRAD_F4X3
        with: {tile: 4}
      - name: TransposedConvMPBidirectWinograd<5-3>
        id: 195
        former_id: {id: 194, until: "3.5"}
        enabled_by: MIOPEN_DEBUG_AMD_MP_BD_WINOGRAD_F5X3
        with: {tile: 5}
      - name: TransposedConvMPBidirectWinograd<6-3>
        id: 196
        former_id: {id: 195, until: "3.5"}
        enabled_by: MIOPEN_DEBUG_AMD_MP_BD_WINOGRAD_F6X3
        with: {tile: 6}
