// The scales and the bias of a mixed GEMM, applied to a team's sums in its registers. The factors are read before the
// tile is multiplied and used after it, so that nothing waits for them.

typedef struct {
  const void* bias;
  const float *a_scale, *b_scale, *c_scale;
} FactorAddresses;

// As they lie in memory. The columns' are dealt out: of each 64, half the team has the scales and half the biases.
typedef struct {
  unsigned row_scales[2 * TEAM_SLABS], row_biases[2 * TEAM_SLABS], columns[B_SLABS];
  float c_scale;
} Factors;

// For a line of the GEMM's A or B.
FUNCTION unsigned ReadScale(const Finishing* f, const FactorAddresses* from, int of_b, int line) {
  const long count = of_b ? f->b_scales : f->a_scales;
  return __float_as_uint(count == 0 ? 1.0f : (of_b ? from->b_scale : from->a_scale)[min(line, (int)count - 1)]);
}

FUNCTION unsigned ReadBias(const Finishing* f, const FactorAddresses* from, int line, int wanted) {
  if (!wanted || !f->has_bias || line >= f->columns) return 0;
  if (f->bias_type == FP16 || f->bias_type == BF16) return ((const unsigned short*)from->bias)[line];
  return ((const unsigned*)from->bias)[line];
}

FUNCTION float BiasOf(const Finishing* f, unsigned bits) {
  float half;
  asm("cvt.f32.f16 %0, %1;" : "=f"(half) : "h"((unsigned short)bits));
  if (f->bias_type == INT32) return (float)(int)bits;
  return f->bias_type == FP16 ? half : __uint_as_float(f->bias_type == BF16 ? bits << 16 : bits);
}

// Of the blocks that share a tile, the first adds the bias.
FUNCTION Factors ReadFactors(const Finishing* f, const FactorAddresses* from, const Tile* tile, int first_slab) {
  Factors factors;
  UNROLL for (int i = 0; i < 2 * TEAM_SLABS; ++i) {
    const int m = tile->m + 64 * (first_slab + i / 2) + RowOfSum(2 * i);
    factors.row_scales[i] = ReadScale(f, from, SWAPPED, m);
    factors.row_biases[i] = ReadBias(f, from, m, SWAPPED && tile->split == 0);
  }
  UNROLL for (int i = 0; i < B_SLABS; ++i) {
    const int n = tile->n + 64 * i + THREAD % 64;
    factors.columns[i] =
        THREAD % TEAM < 64 ? ReadScale(f, from, !SWAPPED, n) : ReadBias(f, from, n, !SWAPPED && tile->split == 0);
  }
  factors.c_scale = f->c_scales > 0 ? *from->c_scale : 1;
  return factors;
}

// A result of INT32 keeps its bits in a float. `board` is TEAM words of the team's own shared memory.
FUNCTION void Finish(float (*results)[SUMS], const Sum (*sums)[SUMS], const Finishing* f, const Factors* factors,
                     int team, int* board) {
  UNROLL for (int n = 0; n < TILE_N; n += 64) {
    const unsigned bits = factors->columns[n / 64];
    const float real = (THREAD % TEAM < 64 ? __uint_as_float(bits) : BiasOf(f, bits)) * factors->c_scale;
    Meet(WITHIN_TEAM + team, TEAM);
    board[THREAD % TEAM] = C_TYPE == INT32 ? bits : __float_as_int(real);
    Meet(WITHIN_TEAM + team, TEAM);
    UNROLL for (int i = n / 2; i < n / 2 + 32 && i < SUMS; ++i) {
      const int scale = board[ColumnOfSum(i) - n], bias = board[64 + ColumnOfSum(i) - n];
      UNROLL for (int slab = 0; slab < TEAM_SLABS; ++slab) {
        const int row = 2 * slab + i / 2 % 2;
        if (C_TYPE == INT32) {
          results[slab][i] = __uint_as_float((unsigned)sums[slab][i] + (SWAPPED ? factors->row_biases[row] : bias));
        } else {
          results[slab][i] = sums[slab][i] * __uint_as_float(factors->row_scales[row]) * __int_as_float(scale) +
                             (SWAPPED ? BiasOf(f, factors->row_biases[row]) * factors->c_scale : __int_as_float(bias));
        }
      }
    }
  }
}
