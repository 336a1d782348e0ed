// The core of Tiled on matrix units, for 16-bit types: AMD's MFMA, or NVIDIA's mma.sync. Each wave takes whole rows
// of the tile, in fragments of 16 by 16 by 16.

#define STEP 32
#define STAGED_SIZE(lines) ((lines) * (STEP + 4))

typedef Element Staged;
FUNCTION Staged Stage(Element value) { return value; }
FUNCTION int Slot(int line, int k, int lines) { return line * (STEP + 4) + k; }

#if defined(__CUDA_ARCH__)

#define LANES 32
#define FRAGMENT_SUMS 8
#if TYPE == FP16
#define MMA "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32"
#else
#define MMA "mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32"
#endif

FUNCTION int FragmentRow(int lane, int i) { return lane / 4 + i / 2 % 2 * 8; }
FUNCTION int FragmentColumn(int lane, int i) { return i / 4 * 8 + lane % 4 * 2 + i % 2; }

// The instruction wants k in another order; any order gives the same sum if A and B agree on it.
FUNCTION uint2 FourOf(const Staged* fragment, int line, int lane) {
  return *(const uint2*)(fragment + Slot(line + lane / 4, lane % 4 * 4, 0));
}

FUNCTION void MultiplyFragment(float* sums, const Staged* a, const Staged* b, int lane) {
  const uint2 top = FourOf(a, 0, lane), bottom = FourOf(a, 8, lane);
  UNROLL for (int side = 0; side < 2; ++side) {
    const uint2 columns = FourOf(b, 8 * side, lane);
    float* s = sums + 4 * side;
    asm volatile(MMA " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                 : "+f"(s[0]), "+f"(s[1]), "+f"(s[2]), "+f"(s[3])
                 : "r"(top.x), "r"(bottom.x), "r"(top.y), "r"(bottom.y), "r"(columns.x), "r"(columns.y));
  }
}

#else

#define LANES 64
#define FRAGMENT_SUMS 4
typedef float FourSums __attribute__((ext_vector_type(4)));
#if TYPE == FP16
typedef _Float16 Four __attribute__((ext_vector_type(4), may_alias));
#define MFMA __builtin_amdgcn_mfma_f32_16x16x16f16
#else
typedef short Four __attribute__((ext_vector_type(4), may_alias));
#define MFMA __builtin_amdgcn_mfma_f32_16x16x16bf16_1k
#endif

FUNCTION int FragmentRow(int lane, int i) { return lane / 16 * 4 + i; }
FUNCTION int FragmentColumn(int lane, int i) { return lane % 16; }

FUNCTION void MultiplyFragment(float* sums, const Staged* a, const Staged* b, int lane) {
  const int slot = Slot(lane % 16, lane / 16 * 4, 0);
  FourSums s = {sums[0], sums[1], sums[2], sums[3]};
  s = MFMA(*(const Four*)(a + slot), *(const Four*)(b + slot), s, 0, 0, 0);
  UNROLL for (int i = 0; i < 4; ++i) sums[i] = s[i];
}

#endif

#define WAVE_ROWS (TILE_M * LANES / THREADS)
#define ACROSS (TILE_N / 16)
#define SUMS (TILE_M * TILE_N / THREADS)

typedef struct {
  int row, lane;
} Seat;

FUNCTION Seat SeatOf(int c_along_n) {
  Seat seat;
  seat.row = THREAD / LANES * WAVE_ROWS;
  seat.lane = THREAD % LANES;
  return seat;
}

FUNCTION int RowOfSum(Seat seat, int i) {
  return seat.row + i / FRAGMENT_SUMS / ACROSS * 16 + FragmentRow(seat.lane, i % FRAGMENT_SUMS);
}
FUNCTION int ColumnOfSum(Seat seat, int i) {
  return i / FRAGMENT_SUMS % ACROSS * 16 + FragmentColumn(seat.lane, i % FRAGMENT_SUMS);
}

FUNCTION void Multiply(float* sums, const Staged* a_tile, const Staged* b_tile, Seat seat) {
  UNROLL for (int k = 0; k < STEP; k += 16) {
    UNROLL for (int f = 0; f < SUMS / FRAGMENT_SUMS; ++f) {
      MultiplyFragment(sums + f * FRAGMENT_SUMS, a_tile + Slot(seat.row + f / ACROSS * 16, k, TILE_M),
                       b_tile + Slot(f % ACROSS * 16, k, TILE_N), seat.lane);
    }
  }
}
