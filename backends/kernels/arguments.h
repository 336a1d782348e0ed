// The structs that kernels take by value. Host and device both compile this file, so it is C and includes nothing;
// `long` has 64 bits everywhere. Spatial triples are width, height, depth.
#ifndef FIRSTPICK_BACKENDS_KERNELS_ARGUMENTS_H_
#define FIRSTPICK_BACKENDS_KERNELS_ARGUMENTS_H_

// NOLINTBEGIN(modernize-use-using)

// Divides any number below 2^31 by `value` with one multiplication (Granlund and Montgomery, 1994).
typedef struct {
  int value;
  unsigned multiplier;
  unsigned shift;
} Divisor;

// One of the three indices of a Product. It counts through five digits, fastest first: channel, width, height,
// depth, image. A matrix's index has only the first, a pixel's has all but the first, and a filter's all but the last.
typedef struct {
  int length;
  int live;  // channels from this one up to their radix are padding
  Divisor radix[4];
  int stride[2][5];  // in the two operands that have this index, in the order A, B, C
  int step[3];       // how far each spatial digit moves in A's image
} Axis;

// C[m][n] = sum over k of A[m][k] B[k][n], for each of `batch` groups. An element of A is zero where its position,
// `corner` plus the steps of m and k, is outside `bound`. Every pass of every convolution has this form.
typedef struct {
  long batch_stride[3];  // in A, B and C
  Axis m, n, k;
  int origin[3];  // in A, B and C
  int corner[3];
  int bound[3];
  int batch;
  int splits;  // k is cut into this many parts of `split_length`
  int split_length;
  int partial;  // write float sums [split][batch][m][n], for Reduce, in place of C
  // Which way neighbouring threads should go to touch neighbouring memory.
  int a_along_k, b_along_k, c_along_n, along_batch;
  int c_in_chunks;  // that way, C is made of aligned runs of 8
} Product;

// A tensor as Direct sees it: image (or filter), channel, width, height, depth.
typedef struct {
  long size[5];
  long stride[5];
} View;

typedef struct {
  View x, w, y;
  long pad[3], stride[3], dilation[3];
  long direction;  // 0 forward, 1 backward data, 2 backward weights
} Geometry;

// Copies a tensor to channels-last, each group's channels padded with zeros to a multiple of 8.
typedef struct {
  int rows;  // images times pixels
  int groups;
  int channels;  // in a group
  int image_stride, channel_stride, pixel_stride;
  Divisor pixels;
  Divisor chunks;  // of 8 channels, in a group
} Packing;

// One side of a Winograd convolution: an image tensor and its 16 transformed matrices of `tiles` by `channels`.
typedef struct {
  int tiles, channels, width, height;
  int pad_w, pad_h;
  int image_stride, channel_stride, row_stride, column_stride;
  int channels_last;  // in the matrices too
  Divisor across, down;
  Divisor fastest;  // channels or tiles
} Tiling;

// The 3x3 filters of a Winograd convolution, from `sources` channels to `targets`.
typedef struct {
  int sources, targets;
  int origin, source_stride, target_stride, tap_stride;
} Filters;

// NOLINTEND(modernize-use-using)

#endif  // FIRSTPICK_BACKENDS_KERNELS_ARGUMENTS_H_
