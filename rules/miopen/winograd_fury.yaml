# Winograd F(2,3) in FP16 on matrix units: Fury for RDNA 3 and 4, Rage for CDNA 3 and 4 and RDNA 4.
# winograd.yaml defines the kernel's view of a problem (wino_n, wino_c and so on).
format: 1
define:
  wino_padded_axis_fits(size, pad, out, filter): max(size + pad, max(pad, -pad) + out + filter) <= 2^16
  wino_padded_sizes_fit: >-
    wino_padded_axis_fits(wino_h, wino_pad_h, wino_oh, wino_r)
    and wino_padded_axis_fits(wino_w, wino_pad_w, wino_ow, wino_s)
  wino_totals_fit_16_bits: >-
    max(wino_n, groups * wino_c, groups * wino_k, wino_h, wino_w, wino_oh, wino_ow + 3) < 2^16
  # Only the first plane of the last image has to be addressable.
  wino_last_image_end(planes, plane): ((wino_n - 1) * groups * planes + 1) * plane
  wino_batch_offsets_fit: >-
    max(wino_last_image_end(wino_c, wino_in_plane), wino_last_image_end(wino_k, wino_out_plane)) < 2^31

  # Fury was rewritten for 3.2. The first kernel ran only on the two largest RDNA 3 chips, with few channels.
  wino_fury_rewritten: version >= v3.2
  # 3.5 withheld it from every gfx115x until ROCm 7.2.
  wino_fury_device: >-
    if wino_rdna4 or (version >= v3.5 and arch in [gfx1150, gfx1151, gfx1152, gfx1153]) then build.newest_rocm >= v7.2
    else arch in [gfx1100, gfx1101] or wino_fury_rewritten
  wino_fury_filter: wino_r <= 3 and wino_s <= 3
  # Each block of 16 output channels needs a compute unit of its own.
  wino_fury_channels: >-
    if wino_fury_rewritten then wino_k <= 16 * min(wino_compute_units, 255) else max(wino_c, wino_k) <= 16
  wino_fury_padding: >-
    if wino_rdna4 then wino_padded_sizes_fit
    else if wino_fury_rewritten then max(pad_h, pad_w) < 2^15
    else max(round_up(wino_oh, 2), round_up(wino_ow, 2) + 1) < 2^15
  wino_fury_filter_size: not wino_rdna4 or ((groups * wino_k - 1) * wino_c + 1) * wino_taps < 2^28
  # A buffer for cooperative launches. MIOpen asks for none where the driver cannot make them.
  wino_fury_bytes: if wino_fury_rewritten then 2048 else 0
  # Clock cycles, as MIOpen counts them to choose between kernels for 16 and for 32 channels at a time. A job is 16
  # filters on 62 tiles; a unit starts up, sums and stores each job, and loads its filters anew every 5 or 10 jobs.
  wino_fury_filter_blocks: ceil_div(wino_k, 16)
  wino_fury_jobs: >-
    ceil_div(groups * ceil_div(wino_n * ceil_div(wino_oh, 2) * (ceil_div(wino_ow, 2) + 1), 62),
    max(1, wino_compute_units / wino_fury_filter_blocks))
  wino_fury_reloads: ceil_div(wino_fury_jobs, if wino_rdna4 or arch in [gfx1100, gfx1101, gfx1151] then 10 else 5)
  wino_fury_cycles_in(steps, starts, load, sum, store): >-
    real(starts + (if steps == 1 then 1 else wino_fury_reloads * steps)) * load
    + real(wino_fury_jobs) * ((steps - 1) * sum + store)
  wino_fury_cycles: >-
    if wino_rdna4
    then min(wino_fury_cycles_in(ceil_div(wino_c, 16), 6, 1010, 1343, 1495),
    wino_fury_cycles_in(ceil_div(wino_c, 32), 4, 1746, 2287, 2443))
    else min(wino_fury_cycles_in(ceil_div(wino_c, 16), 6, 1450, 1645, 1696),
    wino_fury_cycles_in(ceil_div(wino_c, 32), 4, 2600, 2938, 2989))
  # A card under load is taken to hold 85% of the clock behind its stated peak.
  wino_fury_hertz: 0.85 * matrix_flops / (wino_compute_units * (if wino_rdna4 then 1024 else 512))
  wino_fury_ms: roofline(wino_fury_cycles, wino_fury_hertz, tensor_bytes, 1)

  # Some 3.5 builds had Rage on RDNA 4, and in FP32 and BF16, until memory faults got that change reverted.
  wino_rage_device: arch == gfx942 or build.newest_rocm >= (if wino_rdna4 then v10.0 else v10.1)
  # Each block of 32 output channels needs a workgroup: one per compute unit, or eight from 3.6 on.
  wino_rage_channels: wino_k <= 32 * wino_compute_units * (if version >= v3.6 then 8 else 1)
  wino_rage_filter_size: ((groups * wino_k - 1) * groups * wino_c + 1) * wino_taps < 2^28

solvers:
  - name: ConvWinoFuryRxS<2-3>
    id: 139
    algorithm: Winograd
    since: "3.0"
    architectures: [gfx1100, gfx1101, gfx1102, gfx1103, gfx1150, gfx1151, gfx1152, gfx1153, gfx1200, gfx1201]
    needs_compile: false
    disabled_by: [MIOPEN_DEBUG_AMD_WINOGRAD_FURY_RXS_F2X3, MIOPEN_DEBUG_GCN_ASM_KERNELS]
    require:
      - device_in_this_version: wino_fury_device
      - runs_on_gfx1103: arch != gfx1103 or version < v3.5
        veto: Its launch fails there with an invalid ISA, for which later builds of MIOpen refuse it themselves.
      - runs_on_gfx1151: arch != gfx1151 or version >= v3.5
        veto: It crashed gfx1151, whose driver miscounted its registers, until MIOpen 3.5 withheld it.
      - two_d
      - is_fp16
      - layout_first
      - no_cast
      - filter_up_to_3x3: wino_fury_filter
      - unit_stride
      - no_dilation
      - group_count: one_group or wino_rdna4
      - groups_from_rocm_7_13: one_group or build.oldest_rocm >= v7.13
        veto: Wrong results for groups on RDNA 4, until ROCm 7.13 (ROCm/rocm-libraries#4998).
      - no_bias
      - channel_limit: wino_fury_channels
      - sizes_fit_16_bits: wino_totals_fit_16_bits
      - padded_sizes: wino_fury_padding
      - filter_size: wino_fury_filter_size
      - batch_offsets: wino_batch_offsets_fit
    workspace: wino_fury_bytes
    estimate: wino_fury_ms
    undecided: Within 3.5.1, RDNA 4 and gfx1150 to gfx1153 need ROCm 7.2.

  - name: ConvWinoRageRxS<2-3>
    id: 180
    algorithm: Winograd
    since: "3.5"
    architectures: [gfx942, gfx950, gfx1200, gfx1201]
    needs_compile: false
    disabled_by: [MIOPEN_DEBUG_AMD_WINOGRAD_RAGE_RXS_F2X3, MIOPEN_DEBUG_GCN_ASM_KERNELS]
    require:
      - device_in_this_version: wino_rage_device
      - two_d
      - is_fp16
      - layout_first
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
    estimate: wino_rage_ms
    own_kernel_on: [gfx1200, gfx1201]
