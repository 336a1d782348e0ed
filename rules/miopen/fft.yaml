# 5x5 convolutions in the frequency domain, written for a few image sizes.
format: 1
define:
  # Complex points in the half spectrum of an image padded to 12, 18 or 32 a side.
  fft_points: if in_h == 7 then 12 * 7 else if in_h == 14 then 18 * 10 else 32 * 17
  # Planes held at once: both operands, or the result, each with 64 of padding.
  fft_planes: max(n * src_c + c * k + 128, n * dst_c + 64)

solvers:
  - name: fft
    id: 34
    algorithm: FFT
    needs_compile: true
    require:
      - forward_or_backward_data
      - is_fp32
      - two_d
      - layout_first
      - filter_5x5: fil_h == 5 and fil_w == 5
      - image_size: in_h == in_w and in_h in [7, 14, 27, 28]
      - padding_2: pad_h == 2 and pad_w == 2
      - unit_stride
      - no_dilation
      - one_group
      - batch_up_to_512: n <= 512
      - output_channels_up_to_512: k <= 512
      - planes_multiple_of_16: n * c % 16 == 0 and n * k % 16 == 0 and c * k % 16 == 0
      - backward_7x7_needs_16_channels: forward or in_h != 7 or k >= 16
        veto: Wrong results otherwise, for which late versions of MIOpen refuse these themselves.
    # Two buffers of complex FP32.
    workspace: 16 * fft_points * fft_planes
    estimate: roofline(8.0 * fft_points * n * c * k, 0.15 * vector_flops, tensor_bytes + 4.0 * workspace, 7)
