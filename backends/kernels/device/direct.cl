// Any convolution, one thread for each element of the result. It alone indexes with 64 bits.

typedef struct {
  long at[5];
} Index;

FUNCTION long CountOf(const View* v) { return v->size[0] * v->size[1] * v->size[2] * v->size[3] * v->size[4]; }

FUNCTION Index IndexOf(const View* v, long offset) {
  Index index;
  UNROLL for (int i = 0; i < 5; ++i) index.at[i] = offset / v->stride[i] % v->size[i];
  return index;
}

FUNCTION long OffsetOf(const View* v, long outer, long channel, long w, long h, long d) {
  return outer * v->stride[0] + channel * v->stride[1] + w * v->stride[2] + h * v->stride[3] + d * v->stride[4];
}

// The position in x that a position in y sees through a tap, or -1.
FUNCTION long Source(const Geometry* g, int axis, long out, long tap) {
  const long in = out * g->stride[axis] - g->pad[axis] + tap * g->dilation[axis];
  return in >= 0 && in < g->x.size[2 + axis] ? in : -1;
}

// The position in y that sees a position in x through a tap, or -1.
FUNCTION long Target(const Geometry* g, int axis, long in, long tap) {
  const long reach = in + g->pad[axis] - tap * g->dilation[axis];
  const long out = g->stride[axis] == 1 ? reach : reach / g->stride[axis];
  return reach >= 0 && out * g->stride[axis] == reach && out < g->y.size[2 + axis] ? out : -1;
}

FUNCTION float Dot(GLOBAL const Element* a, long a_stride, GLOBAL const Element* b, long b_stride, long count) {
  float sum = 0;
  for (long i = 0; i < count; ++i) sum += Widen(a[i * a_stride]) * Widen(b[i * b_stride]);
  return sum;
}

FUNCTION long FiltersInGroup(const Geometry* g) { return g->w.size[0] / (g->x.size[1] / g->w.size[1]); }

FUNCTION float Forward(const Geometry* g, GLOBAL const Element* x, GLOBAL const Element* w, Index y) {
  const long channel = y.at[1] / FiltersInGroup(g) * g->w.size[1];
  float sum = 0;
  for (long t = 0; t < g->w.size[4]; ++t) {
    for (long r = 0; r < g->w.size[3]; ++r) {
      for (long s = 0; s < g->w.size[2]; ++s) {
        const long iw = Source(g, 0, y.at[2], s), ih = Source(g, 1, y.at[3], r), id = Source(g, 2, y.at[4], t);
        if ((iw | ih | id) < 0) continue;
        sum += Dot(x + OffsetOf(&g->x, y.at[0], channel, iw, ih, id), g->x.stride[1],
                   w + OffsetOf(&g->w, y.at[1], 0, s, r, t), g->w.stride[1], g->w.size[1]);
      }
    }
  }
  return sum;
}

FUNCTION float BackwardData(const Geometry* g, GLOBAL const Element* y, GLOBAL const Element* w, Index x) {
  const long filters = FiltersInGroup(g), filter = x.at[1] / g->w.size[1] * filters, channel = x.at[1] % g->w.size[1];
  float sum = 0;
  for (long t = 0; t < g->w.size[4]; ++t) {
    for (long r = 0; r < g->w.size[3]; ++r) {
      for (long s = 0; s < g->w.size[2]; ++s) {
        const long ow = Target(g, 0, x.at[2], s), oh = Target(g, 1, x.at[3], r), od = Target(g, 2, x.at[4], t);
        if ((ow | oh | od) < 0) continue;
        sum += Dot(y + OffsetOf(&g->y, x.at[0], filter, ow, oh, od), g->y.stride[1],
                   w + OffsetOf(&g->w, filter, channel, s, r, t), g->w.stride[0], filters);
      }
    }
  }
  return sum;
}

FUNCTION float BackwardWeights(const Geometry* g, GLOBAL const Element* x, GLOBAL const Element* y, Index w) {
  const long channel = w.at[0] / FiltersInGroup(g) * g->w.size[1] + w.at[1];
  float sum = 0;
  for (long od = 0; od < g->y.size[4]; ++od) {
    for (long oh = 0; oh < g->y.size[3]; ++oh) {
      for (long ow = 0; ow < g->y.size[2]; ++ow) {
        const long iw = Source(g, 0, ow, w.at[2]), ih = Source(g, 1, oh, w.at[3]), id = Source(g, 2, od, w.at[4]);
        if ((iw | ih | id) < 0) continue;
        sum += Dot(x + OffsetOf(&g->x, 0, channel, iw, ih, id), g->x.stride[0],
                   y + OffsetOf(&g->y, 0, w.at[0], ow, oh, od), g->y.stride[0], g->x.size[0]);
      }
    }
  }
  return sum;
}

KERNEL Direct(GLOBAL const Element* a, GLOBAL const Element* b, GLOBAL Element* out, const Geometry g) {
  FOLLOW();
  if (g.direction == 0) {
    FOR_EACH(i, CountOf(&g.y)) out[i] = Narrow(Forward(&g, a, b, IndexOf(&g.y, i)));
  } else if (g.direction == 1) {
    FOR_EACH(i, CountOf(&g.x)) out[i] = Narrow(BackwardData(&g, a, b, IndexOf(&g.x, i)));
  } else {
    FOR_EACH(i, CountOf(&g.w)) out[i] = Narrow(BackwardWeights(&g, a, b, IndexOf(&g.w, i)));
  }
}

// Any GEMM, likewise. The views are of batch, row and column.
KERNEL General(GLOBAL const Element* a, GLOBAL const Element* b, GLOBAL Element* out, const Geometry g) {
  FOLLOW();
  FOR_EACH(i, CountOf(&g.y)) {
    const Index c = IndexOf(&g.y, i);
    out[i] = Narrow(Dot(a + OffsetOf(&g.x, c.at[0], c.at[1], 0, 0, 0), g.x.stride[2],
                        b + OffsetOf(&g.w, c.at[0], 0, c.at[2], 0, 0), g.w.stride[1], g.x.size[2]));
  }
}
