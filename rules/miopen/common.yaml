# Definitions that several families use. Boolean ones double as named clauses.
format: 1
define:
  forward: direction == fwd
  backward_data: direction == bwd
  backward_weights: direction == wrw
  forward_or_backward_data: direction != wrw
  two_d: dims == 2
  three_d: dims == 3
  no_bias: bias == 0
  no_cast: not has_cast
  no_xnack: not xnack
  one_group: groups == 1

  layout_first: x_layout == nchw and w_layout == nchw and y_layout == nchw
  layout_last: x_layout == nhwc and w_layout == nhwc and y_layout == nhwc
  layout_first_or_last: layout_first or layout_last

  all_of_type(type): x_type == type and w_type == type and y_type == type
  is_fp32: all_of_type(fp32)
  is_fp16: all_of_type(fp16)
  is_bf16: all_of_type(bf16)
  is_int8: x_type == int8 and w_type == int8 and y_type in [int8, int32, fp32]
  fp32_or_fp16: is_fp32 or is_fp16
  float_type: is_fp32 or is_fp16 or is_bf16

  unit_filter: fil_d == 1 and fil_h == 1 and fil_w == 1
  unit_stride: stride_d == 1 and stride_h == 1 and stride_w == 1
  no_dilation: dil_d == 1 and dil_h == 1 and dil_w == 1
  no_padding: pad_d == 0 and pad_h == 0 and pad_w == 0

  c_per_group: c / groups
  k_per_group: k / groups
  in_pixels: in_d * in_h * in_w
  out_pixels: out_d * out_h * out_w
  filter_taps: fil_d * fil_h * fil_w
  x_elements: n * c * in_pixels
  y_elements: n * k * out_pixels
  w_elements: k * c_per_group * filter_taps
  x_bytes: x_elements * x_size
  y_bytes: y_elements * y_size
  w_bytes: w_elements * w_size

  # MIOpen's own orientation: a backward pass reads y and writes x.
  src_c: if forward then c else k
  src_h: if forward then in_h else out_h
  src_w: if forward then in_w else out_w
  dst_c: if forward then k else c
  dst_h: if forward then out_h else in_h
  dst_w: if forward then out_w else in_w

  # Every length and stride of the three tensors fits a signed 32-bit integer.
  strides_fit_int32: max(c * in_pixels, k * out_pixels, c_per_group * filter_taps) < 2^31
  elements_fit_int32: max(x_elements, y_elements, w_elements) < 2^31

  # By ROCm 7.2, MIOpen had opened its older direct solvers to the Vega APUs, and closed multipass Winograd to them.
  vega_apu: arch in [gfx909, gfx90c]
  vega_apu_from_rocm_7_2: not vega_apu or build.newest_rocm >= v7.2

  aligned(bytes): round_up(bytes, 256)

  # Milliseconds for `work` operations at `rate` a second and `bytes` of traffic, whichever takes longer.
  # Streaming kernels reach about 60% of the nominal bandwidth, and a launch costs about 8 us.
  roofline(work, rate, bytes, launches): 1000 * max(work / rate, bytes / (0.6 * bandwidth)) + 0.008 * launches
