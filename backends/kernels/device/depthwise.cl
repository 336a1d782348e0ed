// Products with one channel in each group, which leaves n a length of 1 and nothing for a tile to share.

// Forward and backward data: one thread for each element of C, going through the taps that make up k.
KERNEL Depthwise(GLOBAL const Element* a, GLOBAL const Element* b, GLOBAL Element* c, const Product p) {
  FOLLOW();
  const int fastest = p.along_batch ? p.batch : p.m.length;
  FOR_EACH(i, (long)p.batch * p.m.length) {
    const int slow = (int)((unsigned)i / (unsigned)fastest), fast = (int)i - slow * fastest;
    const int batch = p.along_batch ? fast : slow;
    const Located row = LocateRow(&p, p.along_batch ? slow : fast);
    GLOBAL const Element* image = a + batch * p.batch_stride[0];
    GLOBAL const Element* filter = b + batch * p.batch_stride[1] + p.origin[1];
    float sum = 0;
    for (int t = 0; t < (p.k.length > 0 ? p.k.radix[3].value : 0); ++t) {
      for (int r = 0; r < p.k.radix[2].value; ++r) {
        Place tap;
        tap.offset = (unsigned)t * (unsigned)p.k.stride[0][3] + (unsigned)r * (unsigned)p.k.stride[0][2];
        tap.w = 0;
        tap.h = r * p.k.step[1];
        tap.d = t * p.k.step[2];
        const int line = t * p.k.stride[1][3] + r * p.k.stride[1][2];
        for (int s = 0; s < p.k.radix[1].value; ++s) {
          sum += Widen(ReadA(&p, image, row.place, tap)) * Widen(filter[line + s * p.k.stride[1][1]]);
          tap.offset += (unsigned)p.k.stride[0][1];
          tap.w += p.k.step[0];
        }
      }
    }
    c[batch * p.batch_stride[2] + p.origin[2] + row.second] = Narrow(sum);
  }
}

#define TAPS 9

// Backward weights: a block sums one split of the pixels for TAPS taps of one channel, or of 32 if channels are last.
KERNEL DepthwiseWeights(GLOBAL const Element* a, GLOBAL const Element* b, GLOBAL float* partials, const Product p) {
  SHARED float shared[TAPS][THREADS];
  FOLLOW();
  const int channels = p.along_batch ? 32 : 1, lanes = THREADS / channels;
  const int tap_sets = (p.m.length - 1) / TAPS + 1, channel_sets = (p.batch - 1) / channels + 1;
  const int first_tap = BLOCK % tap_sets * TAPS, split = BLOCK / tap_sets / channel_sets;
  const int batch = BLOCK / tap_sets % channel_sets * channels + THREAD % channels;
  const int end = batch < p.batch ? Least((split + 1) * p.split_length, p.k.length) : 0;

  Place taps[TAPS];
  float sums[TAPS];
  UNROLL for (int i = 0; i < TAPS; ++i) {
    taps[i] = LocateRow(&p, first_tap + i).place;
    sums[i] = 0;
  }
  for (int k = split * p.split_length + THREAD / channels; k < end; k += lanes) {
    const Located pixel = Locate(&p.k, k, end);
    const float gradient = Widen(b[batch * p.batch_stride[1] + pixel.second]);
    UNROLL for (int i = 0; i < TAPS; ++i) {
      sums[i] += gradient * Widen(ReadA(&p, a + batch * p.batch_stride[0], taps[i], pixel.place));
    }
  }

  UNROLL for (int i = 0; i < TAPS; ++i) shared[i][THREAD] = sums[i];
  BARRIER();
  for (int i = THREAD / channels; i < TAPS && first_tap + i < p.m.length && batch < p.batch; i += lanes) {
    float sum = 0;
    for (int lane = 0; lane < lanes; ++lane) sum += shared[i][lane * channels + THREAD % channels];
    partials[PartialIndex(&p, split, batch, first_tap + i, 0)] = sum;
  }
}
