// A row-major GEMM on Intel's matrix units. Each sub-group of 16 takes 32 by 32 of the result as eight DPAS
// instructions of 8x16x16, fed by 2D block loads, which read zeros past a matrix's edges.

#ifndef EMULATED
// The compiler's own names for the block loads; sizes are in bytes and rows, less one.
ushort8 __builtin_IB_subgroup_block_read_flat_u16_m8k16v1(long base, int width, int height, int pitch, int2 at);
int8 __builtin_IB_subgroup_block_read_flat_transform_u16_k16(long base, int width, int height, int pitch, int2 at);

FUNCTION void LoadRows(Element* to, GLOBAL const Element* base, int width, int height, int x, int y) {
  vstore8(__builtin_IB_subgroup_block_read_flat_u16_m8k16v1((long)base, width, height, width, (int2)(x, y)), 0, to);
}

FUNCTION void LoadPairs(unsigned* to, GLOBAL const Element* base, int width, int height, int x, int y) {
  const int8 pairs =
      __builtin_IB_subgroup_block_read_flat_transform_u16_k16((long)base, width, height, width, (int2)(x, y));
  vstore8(as_uint8(pairs), 0, to);
}
#endif

// Each lane gets 16 steps of one column, two to a word.
FUNCTION void SixteenColumns(unsigned* pairs, GLOBAL const Element* b, int depth, int columns, int column, int k) {
  if (columns >= 32) {
    LoadPairs(pairs, b, 2 * columns - 1, depth - 1, column, k);
    return;
  }
  // A block load needs rows of 64 bytes.
  b += k * columns + Least(column + THREAD % 16, columns - 1);
  UNROLL for (int i = 0; i < 8; ++i) pairs[i] = b[2 * i * columns] | (unsigned)b[(2 * i + 1) * columns] << 16;
}

WAVE_SIZE KERNEL Dpas(GLOBAL const Element* a, GLOBAL const Element* b, GLOBAL Element* c, const Product p) {
  FOLLOW();
  const Tile tile = TileAt(&p, BLOCK, 128, 128);
  const int row = tile.m + THREAD / 64 * 32, column = tile.n + THREAD / 16 % 4 * 32;
  if (row >= p.m.length || column >= p.n.length) return;
  a += tile.batch * p.batch_stride[0];
  b += tile.batch * p.batch_stride[1];
  c += tile.batch * p.batch_stride[2];

  float sums[8][8];
  UNROLL for (int i = 0; i < 64; ++i) sums[i / 8][i % 8] = 0;
  for (int k = 0; k < p.k.length; k += 16) {
    unsigned left[8], right[8];
    SixteenColumns(left, b, p.k.length, p.n.length, column, k);
    SixteenColumns(right, b, p.k.length, p.n.length, column + 16, k);
    UNROLL for (int i = 0; i < 4; ++i) {
      Element rows[8];
      LoadRows(rows, a, 2 * p.k.length - 1, p.m.length - 1, k, row + 8 * i);
      Issue(sums[2 * i], rows, left);
      Issue(sums[2 * i + 1], rows, right);
    }
  }
  UNROLL for (int i = 0; i < 64; ++i) {
    const int m = row + i / 16 * 8 + i % 8, n = column + i / 8 % 2 * 16 + THREAD % 16;
    if (m < p.m.length && n < p.n.length) c[m * p.n.length + n] = Narrow(sums[i / 8][i % 8]);
  }
}
