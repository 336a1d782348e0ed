# The time of the Winograd kernels without matrix units. It stands apart so that a user's older copy of either file
# that needs it still loads.
format: 1
define:
  # Clock cycles, by the costs that MIOpen states for them. A job is 32 filters on 32
  # tiles, or 16 where the result is upsampled. For each strip of the filter it prepares (750), and sums (320) each
  # channel or FP16 pair of channels, twice if the strip is two pieces wide; then it stores its results.
  wino_upsamples: backward_data and stride_h == 2
  wino_spread: if wino_upsamples then 2 else 1
  wino_rounds(tile): >-
    ceil_div(groups * ceil_div(wino_k * wino_spread, 32) * ceil_div(wino_n * wino_tiles(tile * wino_spread), 32),
    wino_compute_units)
  wino_strips(piece): >-
    (if stride_h == 1 or wino_r % (2 * piece) == 1 then ceil_div(wino_r, piece) else 2 * ceil_div(wino_r, 2 * piece))
    * ceil_div(wino_s, 2 * piece)
  wino_sums(piece): >-
    ceil_div(wino_c, if is_fp16 then 2 else 1) * (if wino_upsamples or (stride_h == 1 and wino_s <= piece) then 1 else 2)
  wino_cycles(tile, piece): >-
    wino_rounds(tile) * (wino_strips(piece) * (750 + 320.0 * wino_sums(piece))
    + wino_spread * (if tile == 2 then 2000 else 6000))
  # Packed FP32 and dual issue double the stated peaks but not the clock, and are taken to be of no use here.
  wino_peak_hertz: >-
    vector_flops / (wino_compute_units * (if is_fp16 then 256 else 128)
    * (if has(wmma) or (is_fp32 and arch in [gfx942, gfx950]) then 2 else 1))
  # What the published times take beyond those cycles.
  wino_slowness: >-
    (if is_fp16 then 1.2 else 1.05) * (if backward_weights then 1.2 else 1) * (if arch == gfx942 then 1.2 else 1)
  wino_counted_ms(tile, piece): >-
    roofline(wino_cycles(tile, piece) * wino_slowness, wino_peak_hertz, tensor_bytes, 1.5)
  # A borrowed time is scaled by peak rates, which on RDNA 3 and 4 makes it up to three times too long.
  wino_f_better_ms(added): if has(wmma) then wino_counted_ms(tile, 5 - tile) + added else 0.0
