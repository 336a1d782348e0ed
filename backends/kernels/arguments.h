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

enum { BAND_ROWS = 8 };  // of tiles

// C[m][n] = sum over k of A[m][k] B[k][n], for each of `batch` groups. An element of A is zero where its position,
// `corner` plus the steps of m and k, is outside `bound`. Every pass of every convolution has this form.
typedef struct {
  long batch_stride[3];  // in A, B and C
  Axis m, n, k;
  int origin[3];  // in A, B and C
  int corner[3];
  int bound[3];
  int batch;
  Divisor batches, tiles, band, last_band_rows;  // for TileAt: `batch`, and the tiles in one of them and in a band
  int last_band;
  int splits;  // k is cut into this many parts of `split_length`
  int split_length;
  int partial;  // write float sums [split][batch][m][n], for Reduce, in place of C
  // Which way neighbouring threads should go to touch neighbouring memory.
  int a_along_k, b_along_k, c_along_n, along_batch;
  int c_run;  // that way, C is made of aligned runs of this many elements: 8, 4 or 1
} Product;

enum { STREAM_STEP = 64 };  // of k

// A Product for Pipelined, of which a launch takes `tiles` from `first_tile` on. If it is `partial`, each block has
// `share` of their steps; otherwise each has a tile.
typedef struct {
  Product product;
  int first_tile, tiles;
  Divisor steps;  // in a tile
  int share;
} Stream;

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
  Divisor lanes;   // neighbouring threads take this many chunks of one run of pixels
  Divisor sets;    // of `lanes` chunks, in a row
} Packing;

// Between a filter and its form for groups that are merged, which is channels-last and zero off the diagonal.
typedef struct {
  int count;     // elements of the merged form
  int channels;  // in one of the filter's own groups
  int filter_stride, tap_stride, channel_stride;
  Divisor merged_channels, taps;  // the first with its padding
  Divisor filters, groups;        // in one of its own groups, and in a merged one
  int separates;                  // the way is back to the filter
} Merging;

// A 2D depthwise convolution as a window that slides. Pairs are along the slide and across it; strides go on with the
// channel and the image.
typedef struct {
  int channels, images;
  int size[2], results[2], taps[2], corner[2];
  int row_step;  // across the slide, from one result to the next in the image
  int image_stride[4], result_stride[4], filter_stride[3];
  int result_origin, filter_origin;
  Divisor patches[2];  // of results, in an image
  Divisor lanes;       // neighbouring threads take this many runs of channels
  Divisor sets;        // of `lanes` runs
  int split_patches;   // for backward weights: the patches that a block sums
} Window;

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

// A copy of `count` elements in another type. Types are numbered as in the plugin interface.
typedef struct {
  long count;
  int from, to;
} Conversion;

// The last pass of a mixed GEMM. Its factors are the scales of A, B and C as floats, and then the bias.
typedef struct {
  long count, rows, columns;
  long a_scales, b_scales, c_scales;
  int splits;
  int sum_type, has_bias, bias_type, type;
} Finishing;

// NOLINTEND(modernize-use-using)

#endif  // FIRSTPICK_BACKENDS_KERNELS_ARGUMENTS_H_
