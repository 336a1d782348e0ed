// A GEMM with few rows: a block takes 8 rows and 16 columns, and shares k among 16 threads for each column.

KERNEL Skinny(GLOBAL const Element* a, GLOBAL const Element* b, GLOBAL Element* c, const Product p) {
  SHARED float shared[8][16][17];
  FOLLOW();
  const Tile tile = TileAt(&p, BLOCK, 8, 16);
  const int column = p.b_along_k ? THREAD / 16 : THREAD % 16, lane = p.b_along_k ? THREAD % 16 : THREAD / 16;
  // Threads past an edge repeat the last row or column, and their sums are dropped.
  a += tile.batch * p.batch_stride[0];
  b += tile.batch * p.batch_stride[1] + Least(tile.n + column, p.n.length - 1) * p.n.stride[0][0];
  int rows[8];
  float sums[8];
  UNROLL for (int i = 0; i < 8; ++i) {
    rows[i] = Least(tile.m + i, p.m.length - 1) * p.m.stride[0][0];
    sums[i] = 0;
  }
  UNROLL_BY_4 for (int k = lane; k < p.k.length; k += 16) {
    const float factor = Widen(b[k * p.k.stride[1][0]]);
    UNROLL for (int i = 0; i < 8; ++i) sums[i] += Widen(a[rows[i] + k * p.k.stride[0][0]]) * factor;
  }
  UNROLL for (int i = 0; i < 8; ++i) shared[i][column][lane] = sums[i];
  BARRIER();

  const int m = tile.m + THREAD / 16, n = tile.n + THREAD % 16;
  if (THREAD >= 128 || m >= p.m.length || n >= p.n.length) return;
  float sum = 0;
  UNROLL for (int i = 0; i < 16; ++i) sum += shared[THREAD / 16][THREAD % 16][i];
  c[tile.batch * p.batch_stride[2] + m * p.n.length + n] = Narrow(sum);
}
