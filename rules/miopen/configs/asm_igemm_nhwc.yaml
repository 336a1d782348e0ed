# The configurations of the assembly implicit GEMMs. Each names one of a fixed list of kernels, which is the same on every
# architecture. `index` is its place in that list, and `echo` repeats the split; MIOpen checks neither.
format: 1
words:
  precision: [fp32, fp16, bf16]
parts:
  asm_tile: "nhwc,{precision},{},{gathers},{tile_m},{tile_n},{tile_k},{wave_m},{wave_n},{},{},{},{},{},{multihead},{store}"
  asm_loads: >-
    {merges_taps},{passes_a},{},{a_depth},{},{vector_a},{},{},{},{},{},{b_depth},{},{vector_b},{},{},{},{},{index}
define:
  asm_same_type: >-
    if precision == precision.fp32 then is_fp32 else if precision == precision.fp16 then is_fp16 else is_bf16
  # MIOpen ignores the stride along a side of one pixel, except for the weight gradient.
  asm_strideless(size, stride): stride == 1 or (size == 1 and not backward_weights)
  asm_plain_product: >-
    unit_filter and no_padding and asm_strideless(in_h, stride_h) and asm_strideless(in_w, stride_w)
  gathers_unless_plain: gathers != 0 or asm_plain_product
  # The tuner never tries a gathering kernel where a plain one serves.
  asm_tuner_tries(pads): gathers == 0 or pads or not asm_plain_product

  asm_parts: max(1, split)
  asm_whole_steps(channels): channels >= asm_parts and (channels / asm_parts) % tile_k == 0
  # A split result is added two FP16 values at a time.
  asm_stores_fit(channels): >-
    is_fp32 or (if asm_parts > 1 then is_bf16 or channels % 2 == 0 else channels % (if store == 0 then 8 else store) == 0)
  fp16_split_in_one_slice: not is_fp16 or asm_parts == 1 or store == 1 or max(x_bytes, y_bytes) < 2^32 - 1
  # With the largest block, of 256 threads. With the rows padded to the largest tile, many kernels share a condition.
  asm_grid_fits(rows, columns): round_up(rows, 256) * ceil_div(columns, tile_n) < 2^24 * tile_m / asm_parts
  asm_fwd_pads: a_depth == 1 and b_depth == 1
  asm_bwd_pads: a_depth == 1 and merges_taps == 1

configurations:
  - solvers: [ConvAsmImplicitGemmGTCDynamicFwdXdlopsNHWC]
    spelling: "fwd,{asm_tile},{split_log2},{asm_loads}"
    endings: ["", "[{echo}]"]
    portable: true
    require:
      - same_type: asm_same_type
      - gathers_unless_plain
      - channels_fill_steps: asm_fwd_pads or asm_whole_steps(c)
      - stores_fit_channels: asm_fwd_pads or asm_stores_fit(k)
      - merged_taps_in_24_bits: merges_taps == 0 or c < 2^24 - 1
      - fp16_split_in_one_slice
    predict_if:
      - asm_tuner_tries(asm_fwd_pads)
      - asm_grid_fits(n * out_pixels, k)

  - solvers: [ConvAsmImplicitGemmGTCDynamicBwdXdlopsNHWC]
    spelling: "bwd,{asm_tile},{split_log2},{asm_loads}"
    endings: ["", "[{echo}]"]
    portable: true
    require:
      - same_type: asm_same_type
      - gathers_unless_plain
      - channels_fill_steps: asm_bwd_pads or asm_whole_steps(k)
      - stores_fit_channels: (asm_bwd_pads and vector_b == 1 and asm_parts == 1) or asm_stores_fit(c)
      - fp16_split_in_one_slice
    predict_if:
      - asm_tuner_tries(asm_fwd_pads)
      - asm_grid_fits(n * (in_h + fil_h * dil_h + stride_h) * (in_w + fil_w * dil_w + stride_w), c)

  # Here the sum is split until each compute unit has `waves` blocks.
  - solvers: [ConvAsmImplicitGemmGTCDynamicWrwXdlopsNHWC]
    spelling: "wrw,{asm_tile},{waves},{asm_loads}"
    endings: ["", "[{echo}]"]
    portable: true
    require:
      - same_type: asm_same_type
      - gathers_unless_plain
      - loads_fit_channels: is_fp32 or (c % vector_b == 0 and k % vector_a == 0)
    predict_if:
      - asm_tuner_tries(false)
      - asm_grid_fits(k, round_up(c, 16) * filter_taps)
