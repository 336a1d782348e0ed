# Direct convolutions in GCN assembly, assembled for each problem. MIOpen counts them as deprecated and keeps them
# off gfx942 and everything newer. Most size limits are the widths of the kernels' index arithmetic.
format: 1
define:
  asm_filter_is(height, width): fil_h == height and fil_w == width
  asm_stride_is(step): stride_h == step and stride_w == step
  asm_padding_is(size): pad_h == size and pad_w == size
  asm_stride_1_or_2: stride_h == stride_w and stride_w <= 2
  asm_channels: max(c, k)
  asm_counts_fit_16_bits: max(n, asm_channels) < 2^16

  # By default the backward FP16 passes on gfx90a need the alternative FP16 arithmetic, which these kernels lack.
  asm_plain_fp16_math: forward or not (arch == gfx90a and is_fp16)

  # A strided 1x1 problem runs unstrided on a copy of x that has the size of y's image.
  asm_sampled_x_bytes: if stride_w > 1 then n * c * out_pixels * x_size else 0
  asm_1x1_image: asm_channels * out_pixels
  asm_1x1_source_image: asm_channels * src_h * src_w

solvers:
  - name: ConvAsm3x3U
    id: 1
    tunable: true
    algorithm: Direct
    architectures: [gfx803, gfx900, gfx906, gfx908, gfx909, gfx90a, gfx90c]
    needs_compile: true
    disabled_by: [MIOPEN_DEBUG_CONV_DIRECT_ASM_3X3U, MIOPEN_DEBUG_GCN_ASM_KERNELS]
    require:
      - vega_apu_from_rocm_7_2
      - forward_or_backward_data
      - two_d
      - is_fp32
      - layout_first
      - no_cast
      - no_xnack
      - filter_3x3: asm_filter_is(3, 3)
      - unit_stride
      - padding_1: asm_padding_is(1)
      - no_dilation
      - source_channels_multiple_of_4: src_c % (4 * groups) == 0
      - width_4_to_1000: src_w >= 4 and src_w <= 1000
      - plane_size_cap: src_h * src_w <= 2^28
      - filter_size_cap: 9 * c * k <= 2^30
      - strides_fit_int32
    estimate: roofline(flops, 0.33 * vector_flops, tensor_bytes, 1)

  - name: ConvAsm1x1U
    id: 2
    tunable: true
    algorithm: Direct
    architectures: [gfx900, gfx906, gfx908, gfx909, gfx90a, gfx90c]
    needs_compile: true
    disabled_by: [MIOPEN_DEBUG_CONV_DIRECT_ASM_1X1U, MIOPEN_DEBUG_GCN_ASM_KERNELS]
    require:
      - vega_apu_from_rocm_7_2
      - forward_or_backward_data
      - two_d
      - fp32_or_fp16
      - plain_fp16_math: asm_plain_fp16_math
      - layout_first
      - no_cast
      - no_xnack
      - unit_filter
      - one_group
      - no_padding
      - stride_1_or_2: asm_stride_1_or_2
      - no_dilation
      - no_bias
      # FP16 values travel in pairs.
      - fp16_even_channels: is_fp32 or (c % 2 == 0 and k % 2 == 0)
      - fp16_result_channels: is_fp32 or (if forward then k >= 4 else c % 4 == 0)
      - fp16_two_result_pixels: is_fp32 or dst_h * dst_w >= 2
      - image_size_cap: max(c * in_pixels, k * out_pixels) < 2^22
      - counts_fit_16_bits: asm_counts_fit_16_bits
      - tensor_size_cap: n * asm_1x1_image < 2^29
      - filter_size_cap: c * k < 2^29
    workspace: asm_sampled_x_bytes
    estimate: roofline(flops, 0.4 * vector_flops, tensor_bytes + 2 * workspace, 1)
    undecided: On gfx90a, turning the alternative FP16 arithmetic off admits backward data; forcing it on bars forward.

  - name: ConvAsm1x1UV2
    id: 3
    tunable: true
    algorithm: Direct
    architectures: [gfx803, gfx900, gfx906, gfx908, gfx909, gfx90a, gfx90c]
    needs_compile: true
    disabled_by: [MIOPEN_DEBUG_CONV_DIRECT_ASM_1X1UV2, MIOPEN_DEBUG_GCN_ASM_KERNELS]
    require:
      - vega_apu_from_rocm_7_2
      - forward_or_backward_data
      - two_d
      - is_fp32
      - layout_first
      - no_cast
      - no_xnack
      - unit_filter
      - stride_2: asm_stride_is(2)
      - one_group
      - no_padding
      - no_dilation
      - no_bias
      - batch_fits_16_bits: n < 2^16
      - image_size_cap: asm_1x1_source_image < 2^24
      - tensor_size_cap: n * asm_1x1_source_image < 2^29
      # MIOpen multiplies an image's size by its channel count here, not by the batch.
      - offset_cap: max((c + 3) * c * in_pixels, (k + 3) * k * out_pixels) < 2^29
    estimate: roofline(flops, 0.33 * vector_flops, tensor_bytes, 1)

  - name: ConvAsm5x10u2v2f1
    id: 5
    algorithm: Direct
    architectures: [gfx803, gfx900, gfx906, gfx908]
    needs_compile: true
    disabled_by: [MIOPEN_DEBUG_CONV_DIRECT_ASM_5X10U2V2, MIOPEN_DEBUG_GCN_ASM_KERNELS]
    require:
      - forward
      - two_d
      - is_fp32
      - layout_first
      - no_cast
      - no_xnack
      - filter_5x10: asm_filter_is(5, 10)
      - stride_2: asm_stride_is(2)
      - padding_up_to_5: max(pad_h, pad_w) <= 5
      - no_dilation
      - one_group
      - output_channels_multiple_of_16: k % 16 == 0
      - image_covers_filter: in_h + 2 * pad_h >= 5 and in_w + 2 * pad_w >= 10
      - image_size_cap: in_h <= 131_076 and in_w < 2^13
      - strides_fit_int32
    estimate: roofline(flops, 0.5 * vector_flops, tensor_bytes, 1)
    undecided: MIOpen refuses the padding mode "same", which a key does not show.

  - name: ConvAsm5x10u2v2b1
    id: 6
    algorithm: Direct
    architectures: [gfx803, gfx900, gfx906, gfx908]
    needs_compile: true
    disabled_by: [MIOPEN_DEBUG_CONV_DIRECT_ASM_5X10U2V2, MIOPEN_DEBUG_GCN_ASM_KERNELS]
    require:
      - backward_data
      - two_d
      - is_fp32
      - layout_first
      - no_cast
      - no_xnack
      - filter_5x10: asm_filter_is(5, 10)
      - stride_2: asm_stride_is(2)
      - no_padding
      - no_dilation
      - one_group
      - input_channels_multiple_of_16: c % 16 == 0
      - at_least_16_output_channels: k >= 16
      - image_at_least_16x138: in_h >= 16 and in_w >= 138
      - image_size_cap: in_h <= 131_076 and in_w < 2^13
      - strides_fit_int32
    estimate: roofline(flops, 0.5 * vector_flops, tensor_bytes, 1)

  - name: ConvAsm7x7c3h224w224k64u2v2p3q3f1
    id: 7
    algorithm: Direct
    architectures: [gfx803, gfx900, gfx906, gfx908]
    needs_compile: true
    disabled_by: [MIOPEN_DEBUG_CONV_DIRECT_ASM_7X7C3H224W224, MIOPEN_DEBUG_GCN_ASM_KERNELS]
    require:
      - forward
      - two_d
      - is_fp32
      - layout_first
      - no_cast
      - no_xnack
      - filter_7x7: asm_filter_is(7, 7)
      - channels_3_to_64: c == 3 and k == 64  # coprime, so there is one group
      - image_224x224: in_h == 224 and in_w == 224
      - stride_2: asm_stride_is(2)
      - padding_3: asm_padding_is(3)
      - no_dilation
    estimate: roofline(flops, 0.5 * vector_flops, tensor_bytes, 1)

  # Not on gfx90a: there FP32 is off for its precision, and FP16 needs the alternative arithmetic by default.
  - name: ConvAsmBwdWrW3x3
    id: 16
    tunable: true
    algorithm: Direct
    architectures: [gfx803, gfx900, gfx906, gfx908, gfx909, gfx90c]
    needs_compile: true
    disabled_by: [MIOPEN_DEBUG_CONV_DIRECT_ASM_WRW3X3, MIOPEN_DEBUG_GCN_ASM_KERNELS]
    require:
      - vega_apu_from_rocm_7_2
      - backward_weights
      - two_d
      - supported_type: is_fp32 or (is_fp16 and arch != gfx803)
      - layout_first
      - no_cast
      - no_xnack
      - filter_3x3: asm_filter_is(3, 3)
      # Stride 2 lost precision on gfx9.
      - supported_stride: max(stride_h, stride_w) <= (if arch == gfx803 then 2 else 1)
      - padding_1: asm_padding_is(1)
      - no_dilation
      - no_bias
      - fp16_even_batch: is_fp32 or n % 2 == 0
      # Without a stride the kernel can swap the roles of x and y.
      - channels_multiple_of_4: c % (4 * groups) == 0 or (unit_stride and k % (4 * groups) == 0)
      - width_up_to_512: in_w <= 512
      - counts_fit_16_bits: asm_counts_fit_16_bits and in_h < 2^16
      - image_size_cap: asm_channels * in_pixels < 2^22
      - tensor_size_cap: n * (asm_channels * in_pixels) < 2^29
      - filter_size_cap: 9 * c * k < 2^29
    estimate: roofline(flops, 0.4 * vector_flops, tensor_bytes, 1)

  - name: ConvAsmBwdWrW1x1
    id: 17
    tunable: true
    algorithm: Direct
    architectures: [gfx803, gfx900, gfx906, gfx908, gfx909, gfx90a, gfx90c]
    needs_compile: true
    disabled_by: [MIOPEN_DEBUG_CONV_DIRECT_ASM_WRW1X1, MIOPEN_DEBUG_GCN_ASM_KERNELS]
    require:
      - vega_apu_from_rocm_7_2
      - backward_weights
      - two_d
      - float_type
      - plain_fp16_math: asm_plain_fp16_math
      - layout_first
      - no_cast
      - no_xnack
      - unit_filter
      - one_group
      - no_padding
      - stride_1_or_2: asm_stride_1_or_2
      - no_dilation
      - no_bias
      - counts_fit_16_bits: asm_counts_fit_16_bits
      - image_size_cap: asm_1x1_image < 2^24
      - tensor_size_cap: n * asm_1x1_image < 2^29
      - filter_size_cap: c * k < 2^29
    workspace: asm_sampled_x_bytes
    estimate: roofline(flops, 0.3 * vector_flops, tensor_bytes + 2 * workspace, 1)
    undecided: On gfx90a, turning the alternative FP16 arithmetic off admits FP16.
