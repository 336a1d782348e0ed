// The kernels that run before and after a Product.

// Adds up the splits of k, always in the same order.
KERNEL Reduce(GLOBAL const float* partials, GLOBAL const float* unused, GLOBAL Element* c, const Product p) {
  FOLLOW();
  const long count = (long)p.batch * p.m.length * p.n.length;
  FOR_EACH(i, count) {
    const int line = (int)i / p.n.length;
    const int row = Locate(&p.m, line % p.m.length, p.m.length).second;
    const int column = Locate(&p.n, (int)i % p.n.length, p.n.length).second;
    if ((row | column) < 0) continue;
    float sum = 0;
    UNROLL_BY_16 for (int split = 0; split < p.splits; ++split) sum += partials[split * count + i];
    c[line / p.m.length * p.batch_stride[2] + p.origin[2] + row + column] = Narrow(sum);
  }
}

// A thread's chunk of a matrix. Neighbours take two chunks of each of 64 rows, so that whole sectors of memory are
// written while a source that runs along the rows is read in order.
typedef struct {
  int row, chunk;
} Spot;

FUNCTION long SpotCount(int rows, int chunks) { return (long)((rows + 63) / 64) * ((chunks + 1) / 2) * 128; }

FUNCTION Spot SpotOf(long index, int chunks) {
  const unsigned patch = (unsigned)(index >> 7), pairs = (unsigned)(chunks + 1) / 2;
  Spot spot;
  spot.row = (int)(patch / pairs) * 64 + (int)(index >> 1 & 63);
  spot.chunk = (int)(patch % pairs) * 2 + (int)(index & 1);
  return spot;
}

// im2col: writes A out as [batch][m][k], with k padded with zeros to a multiple of 8.
KERNEL Unfold(GLOBAL const Element* a, GLOBAL const Element* unused, GLOBAL Chunk* out, const Product p) {
  FOLLOW();
  const int rows = p.batch * p.m.length, chunks = (p.k.length + 7) / 8;
  FOR_EACH(i, SpotCount(rows, chunks)) {
    const Spot spot = SpotOf(i, chunks);
    if (spot.row >= rows || spot.chunk >= chunks) continue;
    const Place row = LocateRow(&p, spot.row % p.m.length).place;
    GLOBAL const Element* image = a + spot.row / p.m.length * p.batch_stride[0];
    Chunk chunk;
    UNROLL for (int j = 0; j < 8; ++j) {
      chunk.at[j] = ReadA(&p, image, row, Locate(&p.k, spot.chunk * 8 + j, p.k.length).place);
    }
    out[spot.row * chunks + spot.chunk] = chunk;
  }
}

// A thread reads `run` pixels of each of 8 channels, and writes them as `run` chunks.
FUNCTION void PackRuns(GLOBAL const Element* in, GLOBAL Chunk* out, const Packing* p, int run) {
  int patch = BLOCK, in_patch = THREAD;
  const int chunks = p->groups * p->chunks.value;
  const int chunk = TakeDigit(&patch, p->sets) * p->lanes.value + TakeDigit(&in_patch, p->lanes);
  const int row = (patch * Quotient(THREADS, p->lanes) + in_patch) * run;
  if (row >= p->rows || chunk >= chunks) return;
  int image = row, group = chunk;
  const int pixel = TakeDigit(&image, p->pixels), channel = 8 * TakeDigit(&group, p->chunks);
  in += image * p->image_stride + pixel * p->pixel_stride + (group * p->channels + channel) * p->channel_stride;
  Four runs[8];
  UNROLL for (int i = 0; i < 8; ++i) {
    const int offset = Least(i, p->channels - 1 - channel) * p->channel_stride;
    if (run == 4) {
      runs[i] = *(GLOBAL const Four*)(in + offset);
    } else {
      runs[i].at[0] = in[offset];
    }
  }
  UNROLL for (int j = 0; j < run; ++j) {
    Chunk packed;
    UNROLL for (int i = 0; i < 8; ++i) packed.at[i] = channel + i < p->channels ? runs[i].at[j] : (Element)0;
    out[(row + j) * chunks + chunk] = packed;
  }
}

KERNEL Pack(GLOBAL const Element* in, GLOBAL const Element* unused, GLOBAL Chunk* out, const Packing p) {
  FOLLOW();
  PackRuns(in, out, &p, 1);
}

KERNEL PackFours(GLOBAL const Element* in, GLOBAL const Element* unused, GLOBAL Chunk* out, const Packing p) {
  FOLLOW();
  PackRuns(in, out, &p, 4);
}

KERNEL MergeGroups(GLOBAL const Element* in, GLOBAL const Element* unused, GLOBAL Element* out, const Merging m) {
  FOLLOW();
  FOR_EACH(i, m.count) {
    int filter = (int)i;
    const int merged_channel = TakeDigit(&filter, m.merged_channels), tap = TakeDigit(&filter, m.taps);
    int group = Quotient(filter, m.filters);
    const int channel = merged_channel - TakeDigit(&group, m.groups) * m.channels;
    if (channel >= 0 && channel < m.channels) {
      const int own = filter * m.filter_stride + tap * m.tap_stride + channel * m.channel_stride;
      out[m.separates ? own : i] = in[m.separates ? i : own];
    } else if (!m.separates) {
      out[i] = 0;
    }
  }
}
