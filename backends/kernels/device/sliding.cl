// A 2D depthwise convolution as a Window. A thread keeps a patch of results in registers, SPAN along the slide and
// ROWS across it, for one channel or for a run of four. It reads each row of the image that the patch sees once.

#define ROWS 2
#define MOST_TAPS 7
#define MOST_WEIGHTS 4096
#define MOST_SUMS 36  // of a thread in SumTaps

// Four elements. Were they typed, NVIDIA's compiler would take the words apart and put them together again.
typedef struct __attribute__((aligned(sizeof(Four)))) {
  unsigned words[sizeof(Four) / 4];
} FourInWords;

FUNCTION void ReadRun(float* to, GLOBAL const Element* from, int exists, int run) {
  if (run == 1) {
    *to = Widen(exists ? *from : (Element)0);
    return;
  }
  FourInWords four = {{0}};
  if (exists) four = *(GLOBAL const FourInWords*)from;
  UNROLL for (int i = 0; i < 4; ++i) to[i] = WidenFromWords(four.words, i);
}

// `run`, `taps` and `step` are constants, so that every array stays in registers. A wider filter goes `taps` at a time.
FUNCTION void Slide(GLOBAL const Element* image, GLOBAL const Element* filter, GLOBAL Element* result, const Window* w,
                    LOCAL float* weights, int run, int taps, int step) {
  int patch = BLOCK, in_block = THREAD;
  const int block_channels = w->lanes.value * run, first_channel = TakeDigit(&patch, w->sets) * block_channels;
  const int lane = TakeDigit(&in_block, w->lanes), channel = first_channel + lane * run;
  for (int tap = in_block; tap < w->taps[0] * w->taps[1] && channel < w->channels; tap += Quotient(THREADS, w->lanes)) {
    const int offset = w->filter_origin + tap % w->taps[0] * w->filter_stride[0] + tap / w->taps[0] * w->filter_stride[1];
    UNROLL for (int i = 0; i < run; ++i) {
      weights[tap * block_channels + lane * run + i] = Widen(filter[offset + (channel + i) * w->filter_stride[2]]);
    }
  }
  BARRIER();
  patch = patch * Quotient(THREADS, w->lanes) + in_block;
  const int top = TakeDigit(&patch, w->patches[1]) * ROWS, left = TakeDigit(&patch, w->patches[0]) * SPAN;
  if (patch >= w->images || channel >= w->channels) return;
  image += patch * w->image_stride[3] + channel * w->image_stride[2];

  float sums[ROWS][SPAN][4];
  UNROLL for (int i = 0; i < ROWS * SPAN * 4; ++i) sums[i / 4 / SPAN][i / 4 % SPAN][i % 4] = 0;
  for (int first = 0; first < w->taps[0]; first += taps) {
    const int x = left * step + w->corner[0] + first, count = w->taps[0] - first;
    for (int row = 0; row < w->taps[1] + (ROWS - 1) * w->row_step; ++row) {
      const int y = top * w->row_step + w->corner[1] + row;
      if ((unsigned)y >= (unsigned)w->size[1]) continue;
      GLOBAL const Element* line = image + (y * w->image_stride[1] + x * w->image_stride[0]);
      float seen[2 * SPAN + MOST_TAPS][4];
      UNROLL for (int i = 0; i < (SPAN - 1) * step + taps; ++i) {
        ReadRun(seen[i], line + i * w->image_stride[0], (unsigned)(x + i) < (unsigned)w->size[0], run);
      }
      UNROLL for (int r = 0; r < ROWS; ++r) {
        const int filter_row = row - r * w->row_step;
        if ((unsigned)filter_row >= (unsigned)w->taps[1]) continue;
        LOCAL const float* row_weights = weights + (filter_row * w->taps[0] + first) * block_channels + lane * run;
        UNROLL for (int tap = 0; tap < taps; ++tap) {
          if (tap >= count) break;
          FourFloats weight = {{0, 0, 0, 0}};
          if (run == 4) weight = *(LOCAL const FourFloats*)(row_weights + tap * block_channels);
          if (run == 1) weight.at[0] = row_weights[tap * block_channels];
          UNROLL for (int i = 0; i < SPAN * run; ++i) {
            sums[r][i / run][i % run] += seen[i / run * step + tap][i % run] * weight.at[i % run];
          }
        }
      }
    }
  }

  result += w->result_origin + patch * w->result_stride[3] + channel * w->result_stride[2];
  UNROLL for (int i = 0; i < ROWS * SPAN; ++i) {
    const int x = left + i % SPAN, y = top + i / SPAN;
    if (x >= w->results[0] || y >= w->results[1]) continue;
    GLOBAL Element* to = result + (y * w->result_stride[1] + x * w->result_stride[0]);
    Four four;
    UNROLL for (int j = 0; j < run; ++j) four.at[j] = Narrow(sums[i / SPAN][i % SPAN][j]);
    if (run == 4) *(GLOBAL Four*)to = four;
    if (run == 1) *to = four.at[0];
  }
}

// Backward weights. A block sums `taps` of each of `rows` of the filter over one split of the patches, which here have
// one row. It writes float sums [split][element of the filter], for Reduce.
FUNCTION void SumTaps(GLOBAL const Element* image, GLOBAL const Element* result, GLOBAL float* partials,
                      const Window* w, LOCAL float* shared, int run, int taps, int step, int rows) {
  const int pieces = (w->taps[0] - 1) / taps + 1, bands = (w->taps[1] - 1) / rows + 1;
  const int first = BLOCK % pieces * taps, first_row = BLOCK / pieces % bands * rows;
  const int slots = Quotient(THREADS, w->lanes);
  int split = BLOCK / pieces / bands, slot = THREAD;
  const int first_channel = TakeDigit(&split, w->sets) * w->lanes.value * run;
  const int channel = first_channel + TakeDigit(&slot, w->lanes) * run;
  const int patches = channel < w->channels ? w->images * w->patches[0].value * w->patches[1].value : 0;

  float sums[MOST_SUMS];
  UNROLL for (int i = 0; i < MOST_SUMS; ++i) sums[i] = 0;
  for (int at = split * w->split_patches + slot; at < Least((split + 1) * w->split_patches, patches); at += slots) {
    int patch = at;
    const int top = TakeDigit(&patch, w->patches[1]), left = TakeDigit(&patch, w->patches[0]) * SPAN;
    const int x = left * step + w->corner[0] + first, y = top * w->row_step + w->corner[1] + first_row;
    if (y + rows <= 0 || y >= w->size[1]) continue;
    GLOBAL const Element* line = image + patch * w->image_stride[3] + channel * w->image_stride[2] +
                                 (y * w->image_stride[1] + x * w->image_stride[0]);
    GLOBAL const Element* results = result + patch * w->result_stride[3] + channel * w->result_stride[2] +
                                    (top * w->result_stride[1] + left * w->result_stride[0]);
    float seen[2 * SPAN + MOST_TAPS][4], gradients[SPAN][4];
    UNROLL for (int i = 0; i < SPAN; ++i) {
      ReadRun(gradients[i], results + i * w->result_stride[0], left + i < w->results[0], run);
    }
    UNROLL for (int row = 0; row < rows; ++row, line += w->image_stride[1]) {
      const unsigned width = rows == 1 || (unsigned)(y + row) < (unsigned)w->size[1] ? (unsigned)w->size[0] : 0;
      UNROLL for (int i = 0; i < (SPAN - 1) * step + taps; ++i) {
        ReadRun(seen[i], line + i * w->image_stride[0], (unsigned)(x + i) < width, run);
      }
      UNROLL for (int i = 0; i < SPAN; ++i) {
        if (rows == 1 && left + i >= w->results[0]) break;  // a branch would hold up the next row's reads
        UNROLL for (int j = 0; j < taps * run; ++j) {
          const float sum = sums[row * taps * run + j];
          sums[row * taps * run + j] =
              left + i < w->results[0] ? sum + seen[i * step + j / run][j % run] * gradients[i][j % run] : sum;
        }
      }
    }
  }

  UNROLL for (int j = 0; j < rows * taps * run; ++j) shared[j * THREADS + THREAD] = sums[j];
  BARRIER();
  partials += (long)split * w->channels * w->taps[0] * w->taps[1];
  for (int i = THREAD; i < rows * taps * run * w->lanes.value; i += THREADS) {
    int j = i;
    const int lane = TakeDigit(&j, w->lanes), own = first_channel + lane * run + j % run;
    const int tap = first + j / run % taps, row = first_row + j / run / taps;
    if (tap >= w->taps[0] || row >= w->taps[1] || own >= w->channels) continue;
    float sum = 0;
    UNROLL_BY_4 for (int other = lane; other < THREADS; other += w->lanes.value) sum += shared[j * THREADS + other];
    partials[tap * w->filter_stride[0] + row * w->filter_stride[1] + own * w->filter_stride[2]] = sum;
  }
}

#define SLIDE(run, taps, step)                                                            \
  (GLOBAL const Element* a, GLOBAL const Element* b, GLOBAL Element* c, const Window w) { \
    SHARED float weights[MOST_WEIGHTS] ALIGNED;                                           \
    FOLLOW();                                                                             \
    Slide(a, b, c, &w, weights, run, taps, step);                                         \
  }

#define SUM_TAPS(run, taps, step, rows)                                                 \
  (GLOBAL const Element* a, GLOBAL const Element* b, GLOBAL float* c, const Window w) { \
    SHARED float shared[rows * taps * run * THREADS];                                   \
    FOLLOW();                                                                           \
    SumTaps(a, b, c, &w, shared, run, taps, step, rows);                                \
  }

KERNEL Slide131 SLIDE(1, 3, 1)
KERNEL Slide171 SLIDE(1, 7, 1)
KERNEL Slide132 SLIDE(1, 3, 2)
KERNEL Slide431 SLIDE(4, 3, 1)
KERNEL Slide471 SLIDE(4, 7, 1)
KERNEL Slide432 SLIDE(4, 3, 2)
KERNEL SumTaps131 SUM_TAPS(1, 3, 1, 1)
KERNEL SumTaps171 SUM_TAPS(1, 7, 1, 1)
KERNEL SumTaps132 SUM_TAPS(1, 3, 2, 1)
KERNEL SumTaps431 SUM_TAPS(4, 3, 1, 3)
KERNEL SumTaps471 SUM_TAPS(4, 7, 1, 1)
KERNEL SumTaps432 SUM_TAPS(4, 3, 2, 1)
