# Definitions that several families use, beside those of ../miopen/common.yaml. The formulas repeat what
# backends/kernels does, and a test holds the two equal.
format: 1
define:
  plain_layout(layout): layout in [nchw, nhwc]
  plain_layouts: plain_layout(x_layout) and plain_layout(w_layout) and plain_layout(y_layout)
  supported: float_type and no_cast and no_bias and plain_layouts
  sixteen_bit: plain.type in [fp16, bf16]

  # A portable kernel works in one type, plain.type. An input of another is first copied to it, and a last pass applies
  # the scales and the bias. Where a result in that type would lose range or bits, only the kernels that split k will
  # do, since they keep their sums in FP32. Up to 1,024 products of INT8 are exact there.
  gemm_input(type): type in [fp32, fp16, bf16, int8, fp8, bf8, fp8.fnuz, bf8.fnuz]
  gemm_scaled: gemm.a_scales + gemm.b_scales + gemm.c_scales > 0
  gemm_integers: x_type == int8 and w_type == int8
  gemm_type: >-
    gemm_input(x_type) and gemm_input(w_type) and not gemm.block_scaled
    and (gemm_input(y_type) or y_type == int32 and gemm_integers and not gemm_scaled and gemm.bias_type == int32)
    and (bias == 0 or gemm.bias_type in [fp32, fp16, bf16, int32])
    and gemm_accumulator in [fp32, fp16, int32]
  sixteen_bit_gemm: sixteen_bit and gemm_type
  result_fits_type: y_type == plain.type and not (gemm_scaled and y_type == fp16)
  gemm_results: gemm_batch * gemm_m * gemm_n
  widened_bytes(type, elements): if type == plain.type then 0 else aligned(plain.size * gemm_batch * elements)
  widened_a: widened_bytes(x_type, gemm_m * gemm_k)
  widened_b: widened_bytes(w_type, gemm_k * gemm_n)
  gemm_factors: if gemm_scaled then gemm.a_scales + gemm.b_scales + gemm.c_scales + bias * gemm_n else 0
  gemm_copies: widened_a + widened_b + aligned(4 * gemm_factors)
  gathers: if gemm_scaled then min(gemm.a_scales, 1) + min(gemm.b_scales, 1) + gemm.c_scales + bias else 0
  finishes_in_place: if blocks == 0 and (gemm_scaled or bias > 0) then 1 else 0
  # The bytes that the plain form of the GEMM moves, and the time of the passes around it.
  plain_bytes: real(plain.size) * gemm_batch * (real(gemm_m) * gemm_k + real(gemm_k) * gemm_n + real(gemm_m) * gemm_n)
  widening_ms: roofline(0, 1, 1.5 * (widened_a + widened_b), 0.3 * (min(widened_a, 1) + min(widened_b, 1)))
  gemm_passes: >-
    widening_ms + roofline(0, 1, 2.0 * finishes_in_place * gemm_results * y_size, 0.3 * (gathers + finishes_in_place))
  gemm_ms(rate): roofline(gemm_work, rate, plain_bytes + 2.0 * gemm_partials, split_launches) + gemm_passes

  # All but the direct kernels index with 32 bits, and keep a little room past the end for whole tiles.
  indexable(count): count < 2^31 - 2^20
  small_axis(size, pad, stride, dilation, taps): size + 2 * pad + stride + dilation * taps < 2^28
  small_axes: >-
    small_axis(in_w, pad_w, stride_w, dil_w, fil_w) and small_axis(in_h, pad_h, stride_h, dil_h, fil_h)
    and small_axis(in_d, pad_d, stride_d, dil_d, fil_d)
  fits_32_bits: indexable(max(x_elements, y_elements, w_elements)) and small_axes
  gemm_fits_32_bits: indexable(gemm_batch * max(gemm_m * gemm_k, gemm_k * gemm_n, gemm_m * gemm_n))

  # A strided backward-data pass is a launch for each remainder of the position by the stride.
  phases: if backward_data then min(stride_d, in_d) * min(stride_h, in_h) * min(stride_w, in_w) else 1
  few_phases: phases <= 64
  one_phase: not backward_data or unit_stride
  pointwise: unit_filter and unit_stride and no_padding

  # The kernels that read runs of 8 channels merge narrow groups, with a copy of the filter that has zeros between them.
  can_merge(count): groups % count == 0 and count * max(c_per_group, k_per_group) <= 64
  merged(run): >-
    if run == 1 or c_per_group == 1 or not can_merge(2) then 1 else if can_merge(32) then 32
    else if can_merge(16) then 16 else if can_merge(8) then 8 else if can_merge(4) then 4 else 2
  merged_c(run): merged(run) * c_per_group
  merged_k(run): merged(run) * k_per_group

  # A convolution as a product of `rows` by `depth` and `depth` by `columns` in each group. The channels of its
  # inputs are padded to a multiple of `run`.
  rows(run): >-
    if forward then n * out_pixels else if backward_data then n * in_pixels
    else round_up(merged_c(run), run) * filter_taps
  columns: if backward_data then merged_c(run) else merged_k(run)
  depth(run): >-
    if forward then round_up(merged_c(run), run) * filter_taps
    else if backward_data then round_up(merged_k(run), run) * filter_taps else n * out_pixels

  # These use a variant's `tile_m`, `tile_n`, `run`, and the `blocks` that it wants a split to make.
  conv_tiles: ceil_div(rows(run), tile_m) * ceil_div(columns, tile_n) * (groups / merged(run))
  gemm_tiles: ceil_div(gemm_m, tile_m) * ceil_div(gemm_n, tile_n) * gemm_batch
  conv_fits_grid: conv_tiles < 2^24
  gemm_fits_grid: gemm_tiles * exact_splits < 2^24
  conv_splits: max(1, min(blocks / conv_tiles, depth(run) / 256))
  exact_splits: if y_type == int32 and blocks > 0 then ceil_div(gemm_k, 1024) else 1
  gemm_splits: max(exact_splits, min(blocks / gemm_tiles, gemm_k / 256))
  conv_partials: if blocks == 0 then 0 else aligned(4 * conv_splits * (groups / merged(run)) * rows(run) * columns)
  gemm_partials: if blocks == 0 then 0 else aligned(4 * gemm_splits * gemm_results)
  conv_splits_or_whole: blocks == 0 or one_phase and conv_splits > 1
  gemm_splits_or_whole: if result_fits_type then blocks == 0 or gemm_splits > 1 else blocks > 0
  # Matrix units lose low bits at each addition: on an H200, one sum of 32 million products came out 3% short.
  conv_short_sums: depth(run) / conv_splits <= 2^20
  gemm_short_sums: gemm_k / gemm_splits <= 2^20

  # An input that is not made of runs of 8 channels is first copied to one that is.
  padded_elements(outer, channels, pixels): outer * round_up(channels, 8) * pixels
  packed_bytes(outer, channels, pixels, layout): >-
    if channels % 8 == 0 and (layout == nhwc or pixels == 1) then 0
    else aligned(2 * padded_elements(outer, channels, pixels))
  packed_x: if backward_data then 0 else packed_bytes(n * groups / merged(8), merged_c(8), in_pixels, x_layout)
  packed_w: >-
    if merged(8) > 1 then aligned(2 * padded_elements(k, merged_c(8), filter_taps))
    else if backward_weights then 0 else packed_bytes(k, c_per_group, filter_taps, w_layout)
  packed_y: if forward then 0 else packed_bytes(n * groups / merged(8), merged_k(8), out_pixels, y_layout)
  packed: packed_x + packed_w + packed_y
  copies_fit: indexable(max(packed_x, packed_w, packed_y) / 2)
  runs_of_eight: (if trans_a then gemm_m else gemm_k) % 8 == 0 and (if trans_b then gemm_k else gemm_n) % 8 == 0

  # The portable kernels compute in FP32 whatever the type, which is half of most devices' 16-bit rate.
  scalar_flops: if sixteen_bit then 0.5 * plain.vector_flops else plain.vector_flops
  # Whole tiles, in whole rounds over the device's units.
  tiled_work(tiles, steps): 2.0 * round_up(tiles, units) * tile_m * tile_n * (steps + 32)
  conv_work: tiled_work(conv_tiles * conv_splits, depth(run) / conv_splits / phases)
  gemm_work: tiled_work(gemm_tiles * gemm_splits, gemm_k / gemm_splits)
  traffic: tensor_bytes + 2.0 * workspace
  split_launches: if blocks == 0 then 1 else 2
