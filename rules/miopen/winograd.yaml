# The single-kernel assembly Winograd solvers, and the definitions that all Winograd families share.
format: 1
define:
  # The kernels only convolve forward: n images of c planes, h by w, with k filters of r by s, into oh by ow, per
  # group. Backward data feeds them y as the image. Backward weights feeds them x, batch and channels swapped,
  # with y as the filter.
  wino_n: if backward_weights then c_per_group else n
  wino_c: if forward then c_per_group else if backward_data then k_per_group else n
  wino_k: if backward_data then c_per_group else k_per_group
  wino_h: if backward_data then out_h else in_h
  wino_w: if backward_data then out_w else in_w
  wino_r: if backward_weights then out_h else fil_h
  wino_s: if backward_weights then out_w else fil_w
  wino_oh: if backward_weights then fil_h else dst_h
  wino_ow: if backward_weights then fil_w else dst_w
  wino_pad_h: if backward_data then fil_h - 1 - pad_h else pad_h
  wino_pad_w: if backward_data then fil_w - 1 - pad_w else pad_w
  wino_in_plane: wino_h * wino_w
  wino_out_plane: wino_oh * wino_ow
  wino_taps: wino_r * wino_s
  wino_tiles(size): ceil_div(wino_oh, size) * ceil_div(wino_ow, size)

  wino_rdna4: arch in [gfx1200, gfx1201]
  wino_compute_units: if has(wave32) then 2 * units else units

  wino_filter_3x3: fil_h == 3 and fil_w == 3
  wino_stride_1_or_2: stride_h == stride_w and stride_h <= (if backward_weights then 1 else 2)
  wino_pad_below_filter: pad_h < fil_h and pad_w < fil_w
  wino_sizes_fit_16_bits: >-
    max(n, c_per_group, k_per_group, in_h, in_w, out_h, out_w, fil_h, fil_w, pad_h, pad_w) < 2^16
  wino_fp16_instructions: not (is_fp16 and arch in [gfx803, gfx900, gfx909, gfx90c, gfx1010])
  # Backward FP16 passes on gfx90a default to a rounding mode that keeps denormals, which these kernels lack.
  wino_no_alternate_fp16: forward or not (is_fp16 and arch == gfx90a)
  # The gfx803 kernels were deleted in 3.6.2.
  wino_gfx803_until_3_5: arch != gfx803 or version <= v3.5

  # Operations issued, padding included. A job is `k_block` filters on `tile_block` output tiles of `tile` squared;
  # jobs run in waves over the compute units; the filter is walked in pieces of `piece` squared per stride phase.
  wino_jobs(tile, k_block, tile_block): >-
    round_up(groups * ceil_div(wino_k, k_block) * ceil_div(wino_n * wino_tiles(tile), tile_block), wino_compute_units)
  wino_walked(size, piece): round_up(size, piece * stride_h) / (if backward_data then stride_h else 1)
  wino_flops(tile, piece, c_block, k_block, tile_block): >-
    2.0 * wino_jobs(tile, k_block, tile_block) * (k_block * tile_block * tile * tile)
    * round_up(wino_c, c_block) * wino_walked(wino_r, piece) * wino_walked(wino_s, piece)
  # The kernels use neither matrix units nor packed FP32, so the data sheets' peaks say less than the unit count.
  wino_unit_flops: (if is_fp16 then 5e11 else 2.7e11) * (if arch == gfx950 then 1.4 else 1)
  wino_vector_ms(tile, piece): roofline(wino_flops(tile, piece, 4, 32, 32), units * wino_unit_flops, tensor_bytes, 3)

  # ConvBinWinograd3x3U
  wino_3x3_pad_1: pad_h == 1 and pad_w == 1
  wino_3x3_even_channels: src_c % 2 == 0
  wino_3x3_enough_channels: src_c >= (if arch == gfx803 then 16 else 18)
  wino_3x3_image_size: max(c, k) * in_pixels <= 2^28

  # ConvBinWinogradRxS. Its pipeline takes FP16 channels in pairs and needs 18 steps to fill.
  wino_rxs_weights_pass: not backward_weights or (is_fp32 and arch != gfx803)
  wino_rxs_piece: if backward_weights then 2 else 3
  wino_rxs_packing: if is_fp16 then 2 else 1
  wino_rxs_upsamples: backward_data and stride_h == 2
  wino_rxs_single_column: wino_rxs_upsamples or (stride_h == 1 and wino_s <= wino_rxs_piece)
  wino_rxs_rows: >-
    if stride_h == 1 or wino_r % 6 == 1 then ceil_div(wino_r, wino_rxs_piece) else 2 * ceil_div(wino_r, 6)
  wino_rxs_columns: ceil_div(wino_s, 2 * wino_rxs_piece) * (if wino_rxs_single_column then 1 else 2)
  wino_rxs_channel_multiple: wino_c % (wino_rxs_packing * (if wino_rxs_single_column then 2 else 1)) == 0
  wino_rxs_enough_channels: wino_c * wino_rxs_rows * wino_rxs_columns >= 18 * wino_rxs_packing
  wino_rxs_strided_filter_rows: is_fp16 or not wino_rxs_upsamples or fil_h > 1
  wino_rxs_image_size: wino_out_plane <= 2^23 and max(wino_c * wino_in_plane, wino_k * wino_out_plane) <= 2^28
  wino_rxs_filter_size: max(wino_c, wino_k) * wino_taps <= 2^28

  # ConvBinWinogradRxSf*. `tile` is the edge of an output tile, and `serves` the group counts of the variant.
  wino_f_rdna4_since_3_5: not wino_rdna4 or version >= v3.5
  # gfx900 and gfx906 keep an older, faster kernel with other limits; it has no strided F(3,2).
  wino_f_older_kernel: arch in [gfx900, gfx906] and (tile == 2 or stride_h == 1)
  # Tiny problems are refused because Winograd's rounding failed PyTorch's tests on them.
  wino_f_not_tiny: version < v3.1 or src_c > 4 or n > 4 or src_h > 6 or src_w > 6
  # The find-dbs of 2.20 still hold a few older measurements beyond this limit, which 2.20 itself refuses.
  wino_f_filter_size: (wino_c + (if wino_f_older_kernel then 0 else 1)) * wino_taps < 2^22 and wino_k * wino_taps < 2^28
  wino_f_span: max((wino_c + 1) * wino_in_plane, (wino_k + 1) * wino_out_plane)
  wino_f_image_size: >-
    if not wino_f_older_kernel then wino_f_span < 2^30
    else wino_f_span < 2^29 or (stride_h == 1 and max(wino_c * wino_in_plane, wino_k * wino_out_plane) < 2^30
    and (wino_n == 1 or wino_tiles(2) % 16 == 0))
  # Before 3.6 the fault was seen only in FP32.
  wino_f_batch_stride: >-
    not backward_weights or (is_fp16 and version < v3.6) or n == 1 or c_per_group * in_pixels < 2^28
  wino_f_ms: wino_vector_ms(tile, 5 - tile)

solvers:
  - name: ConvBinWinograd3x3U
    id: 14
    algorithm: Winograd
    architectures: [gfx803, gfx900, gfx906, gfx908]
    needs_compile: false
    disabled_by: [MIOPEN_DEBUG_AMD_WINOGRAD_3X3, MIOPEN_DEBUG_GCN_ASM_KERNELS]
    require:
      - gfx803_until_3_5: wino_gfx803_until_3_5
      - forward_or_backward_data
      - two_d
      - is_fp32
      - layout_first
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
    estimate: wino_vector_ms(2, 3)

  - name: ConvBinWinogradRxS
    id: 15
    algorithm: Winograd
    architectures: [gfx803, gfx900, gfx906, gfx908]
    needs_compile: false
    disabled_by: [MIOPEN_DEBUG_AMD_WINOGRAD_RXS, MIOPEN_DEBUG_GCN_ASM_KERNELS]
    require:
      - gfx803_until_3_5: wino_gfx803_until_3_5
      - two_d
      - fp32_or_fp16
      - fp16_instructions: wino_fp16_instructions
      - weights_pass_fp32_on_gfx9: wino_rxs_weights_pass
      - layout_first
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
    estimate: wino_vector_ms(5 - wino_rxs_piece, wino_rxs_piece)

  - algorithm: Winograd
    architectures: [gfx900, gfx906, gfx908, gfx909, gfx90a, gfx90c, gfx942, gfx950, gfx1010, gfx1030, gfx1031, gfx1032,
                    gfx1034, gfx1035, gfx1036, gfx1100, gfx1101, gfx1102, gfx1103, gfx1150, gfx1151, gfx1152, gfx1153,
                    gfx1200, gfx1201]
    needs_compile: false
    require:
      - rdna4_since_3_5: wino_f_rdna4_since_3_5
      - gfx950_fp16_since_3_5: arch != gfx950 or is_fp32 or version >= v3.5
      - two_d
      - fp32_or_fp16
      - fp16_instructions: wino_fp16_instructions
      - no_alternate_fp16: wino_no_alternate_fp16
      - layout_first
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
    estimate: wino_f_ms
    better_estimate: wino_f_better_ms(0)
    undecided: Some 3.0 builds also refuse problems that would fill less than 0.5% of the kernel's tiles.
    variants:
      - name: ConvBinWinogradRxSf3x2
        id: 37
        tunable: true
        disabled_by: [MIOPEN_DEBUG_AMD_WINOGRAD_RXS_F3X2, MIOPEN_DEBUG_GCN_ASM_KERNELS]
        with: {tile: 3, serves: true}
      - name: ConvBinWinogradRxSf2x3
        id: 53
        tunable: true
        disabled_by: [MIOPEN_DEBUG_AMD_WINOGRAD_RXS_F2X3, MIOPEN_DEBUG_GCN_ASM_KERNELS]
        with: {tile: 2, serves: backward_weights or groups > 1}
      - name: ConvBinWinogradRxSf2x3g1
        id: 84
        disabled_by: [MIOPEN_DEBUG_AMD_WINOGRAD_RXS_F2X3_G1, MIOPEN_DEBUG_GCN_ASM_KERNELS]
        with: {tile: 2, serves: one_group}
