# The time of the Rage kernel. It stands apart so that a user's older copy of either file that needs it still loads.
format: 1
define:
  # On gfx1201 AMD measured it 1.44 times as fast as Fury, over 11 layers of Stable Diffusion. The other rate is fitted
  # on gfx942; the transforms bound it, so gfx950 gains about what the other Winograd kernels do.
  wino_rage_ms: >-
    if wino_rdna4 then wino_fury_ms / 1.44
    else roofline(wino_flops(2, 3, 16, 32, 62), wino_compute_units * (if arch == gfx950 then 1.7e12 else 1.35e12),
    tensor_bytes, 3)
