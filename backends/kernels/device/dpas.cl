// A row-major GEMM on Intel's matrix units. Each sub-group of 16 takes 32 by 32 of the result as eight DPAS
// instructions of 8x16x16, fed by 2D block loads, which read zeros past a matrix's edges.

// The compiler's own names for the block loads; sizes are in bytes and rows, less one.
ushort8 __builtin_IB_subgroup_block_read_flat_u16_m8k16v1(long base, int width, int height, int pitch, int2 at);
int8 __builtin_IB_subgroup_block_read_flat_transform_u16_k16(long base, int width, int height, int pitch, int2 at);
#if TYPE == FP16
#define DPAS intel_sub_group_f16_f16_matrix_mad_k16
#else
#define DPAS intel_sub_group_bf16_bf16_matrix_mad_k16
#endif
float8 __attribute__((overloadable)) DPAS(short8 a, int8 b, float8 sums);

FUNCTION short8 EightRows(GLOBAL const Element* a, int rows, int depth, int row, int k) {
  const int width = 2 * depth - 1;
  return as_short8(__builtin_IB_subgroup_block_read_flat_u16_m8k16v1((long)a, width, rows - 1, width, (int2)(k, row)));
}

// Each lane gets 16 steps of one column, two to a word.
FUNCTION int8 SixteenColumns(GLOBAL const Element* b, int depth, int columns, int column, int k) {
  const int width = 2 * columns - 1;
  if (columns >= 32) {
    return __builtin_IB_subgroup_block_read_flat_transform_u16_k16((long)b, width, depth - 1, width, (int2)(column, k));
  }
  // A block load needs rows of 64 bytes.
  b += k * columns + Least(column + THREAD % 16, columns - 1);
  int8 pairs;
  UNROLL for (int i = 0; i < 8; ++i) pairs[i] = (int)(b[2 * i * columns] | (unsigned)b[(2 * i + 1) * columns] << 16);
  return pairs;
}

__attribute__((intel_reqd_sub_group_size(16))) KERNEL Dpas(GLOBAL const Element* a, GLOBAL const Element* b,
                                                           GLOBAL Element* c, const Product p) {
  const Tile tile = TileOfBlock(&p, 128, 128);
  const int row = tile.m + THREAD / 64 * 32, column = tile.n + THREAD / 16 % 4 * 32;
  if (row >= p.m.length || column >= p.n.length) return;
  a += tile.batch * p.batch_stride[0];
  b += tile.batch * p.batch_stride[1];
  c += tile.batch * p.batch_stride[2];

  float8 sums[8];
  UNROLL for (int i = 0; i < 8; ++i) sums[i] = 0;
  for (int k = 0; k < p.k.length; k += 16) {
    const int8 left = SixteenColumns(b, p.k.length, p.n.length, column, k);
    const int8 right = SixteenColumns(b, p.k.length, p.n.length, column + 16, k);
    UNROLL for (int i = 0; i < 4; ++i) {
      const short8 rows = EightRows(a, p.m.length, p.k.length, row + 8 * i, k);
      sums[2 * i] = DPAS(rows, left, sums[2 * i]);
      sums[2 * i + 1] = DPAS(rows, right, sums[2 * i + 1]);
    }
  }
  UNROLL for (int i = 0; i < 64; ++i) {
    const int m = row + i / 16 * 8 + i % 8, n = column + i / 8 % 2 * 16 + THREAD % 16;
    if (m < p.m.length && n < p.n.length) c[m * p.n.length + n] = Narrow(sums[i / 8][i % 8]);
  }
}
