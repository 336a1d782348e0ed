// The transforms of Winograd's F(2x2, 3x3) (Lavin and Gray, 2016). Between them run 16 products in FP32, with 4/9 of
// the multiplications of the convolution. Each transform is the same 1D one, on columns and then on rows.

typedef struct {
  int offset;  // of the image and channel
  int w, h;    // of the tile's first output
} Patch;

FUNCTION Patch PatchOf(const Tiling* t, int index) {
  const int fast = TakeDigit(&index, t->fastest);
  int tile = t->channels_last ? index : fast;
  Patch patch;
  patch.w = 2 * TakeDigit(&tile, t->across);
  patch.h = 2 * TakeDigit(&tile, t->down);
  patch.offset = tile * t->image_stride + (t->channels_last ? fast : index) * t->channel_stride;
  return patch;
}

FUNCTION void SpreadInput(float* v, int stride) {
  const float a = v[0], b = v[stride], c = v[2 * stride], d = v[3 * stride];
  v[0] = a - c;
  v[stride] = b + c;
  v[2 * stride] = c - b;
  v[3 * stride] = b - d;
}

FUNCTION void SpreadFilter(float* v, int stride) {
  const float a = v[0], b = v[stride], c = v[2 * stride];
  v[stride] = 0.5f * (a + b + c);
  v[2 * stride] = 0.5f * (a - b + c);
  v[3 * stride] = c;
}

FUNCTION void Gather(float* v, int stride) {
  v[0] += v[stride] + v[2 * stride];
  v[stride] -= v[2 * stride] + v[3 * stride];
}

KERNEL WinogradInput(GLOBAL const Element* in, GLOBAL const Element* unused, GLOBAL float* out, const Tiling t) {
  FOLLOW();
  const long count = (long)t.tiles * t.channels;
  FOR_EACH(i, count) {
    const Patch patch = PatchOf(&t, (int)i);
    float v[16];
    UNROLL for (int j = 0; j < 16; ++j) {
      const int w = patch.w - t.pad_w + j % 4, h = patch.h - t.pad_h + j / 4;
      const int inside = w >= 0 && w < t.width && h >= 0 && h < t.height;
      v[j] = inside ? Widen(in[patch.offset + h * t.row_stride + w * t.column_stride]) : 0.0f;
    }
    UNROLL for (int j = 0; j < 4; ++j) SpreadInput(v + j, 4);
    UNROLL for (int j = 0; j < 4; ++j) SpreadInput(v + 4 * j, 1);
    UNROLL for (int j = 0; j < 16; ++j) out[j * count + i] = v[j];
  }
}

KERNEL WinogradFilter(GLOBAL const Element* in, GLOBAL const Element* unused, GLOBAL float* out, const Filters f) {
  FOLLOW();
  const long count = (long)f.sources * f.targets;
  FOR_EACH(i, count) {
    const int first = f.origin + (int)i / f.targets * f.source_stride + (int)i % f.targets * f.target_stride;
    float v[16];
    UNROLL for (int j = 0; j < 9; ++j) v[j / 3 * 4 + j % 3] = Widen(in[first + j * f.tap_stride]);
    UNROLL for (int j = 0; j < 3; ++j) SpreadFilter(v + j, 4);
    UNROLL for (int j = 0; j < 4; ++j) SpreadFilter(v + 4 * j, 1);
    UNROLL for (int j = 0; j < 16; ++j) out[j * count + i] = v[j];
  }
}

KERNEL WinogradOutput(GLOBAL const float* in, GLOBAL const float* unused, GLOBAL Element* out, const Tiling t) {
  FOLLOW();
  const long count = (long)t.tiles * t.channels;
  FOR_EACH(i, count) {
    const Patch patch = PatchOf(&t, (int)i);
    float v[16];
    UNROLL for (int j = 0; j < 16; ++j) v[j] = in[j * count + i];
    UNROLL for (int j = 0; j < 4; ++j) Gather(v + j, 4);
    UNROLL for (int j = 0; j < 2; ++j) Gather(v + 4 * j, 1);
    UNROLL for (int j = 0; j < 4; ++j) {
      const int w = patch.w + j % 2, h = patch.h + j / 2;
      if (w >= t.width || h >= t.height) continue;
      out[patch.offset + h * t.row_stride + w * t.column_stride] = Narrow(v[j / 2 * 4 + j % 2]);
    }
  }
}
