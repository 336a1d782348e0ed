// The core of Tiled and Pipelined on matrix units, for 16-bit types. Each wave takes a rectangle of the tile.

// Only NVIDIA's GPUs have the shared memory for long steps of the widest tile.
#define STEP (TILE_M + TILE_N <= 160 || (BACKGROUND_COPIES && TILE_N == 256) ? 64 : 32)
#define STAGED_SIZE(lines) ((lines) * (STEP + PADDING))

typedef Element Staged;
FUNCTION Staged Stage(Element value) { return value; }
FUNCTION int Slot(int line, int k, int lines) { return Offset(line, k, STEP); }

#define WAVES_DOWN (LANES == 16 && TILE_M >= 64 ? 4 : 2)
#define WAVES_ACROSS (THREADS / LANES / WAVES_DOWN)
#define DOWN (TILE_M / WAVES_DOWN / 16)  // a wave's fragments
#define ACROSS (TILE_N / WAVES_ACROSS / 16)
#define SUMS (TILE_M * TILE_N / THREADS)

typedef struct {
  int row, column, lane;
} Seat;

FUNCTION Seat CompactSeat() {
  const unsigned thread = (unsigned)THREAD % THREADS;
  Seat seat;
  seat.row = (int)(thread / LANES / WAVES_ACROSS) * DOWN * 16;
  seat.column = (int)(thread / LANES % WAVES_ACROSS) * ACROSS * 16;
  seat.lane = (int)(thread % LANES);
  return seat;
}

FUNCTION Seat SeatOf(int c_along_n) { return CompactSeat(); }

FUNCTION int RowOfSum(Seat seat, int i) {
  return seat.row + i / FRAGMENT_SUMS / ACROSS * 16 + FragmentRow(seat.lane, i % FRAGMENT_SUMS);
}
FUNCTION int ColumnOfSum(Seat seat, int i) {
  return seat.column + i / FRAGMENT_SUMS % ACROSS * 16 + FragmentColumn(seat.lane, i % FRAGMENT_SUMS);
}

// What a thread multiplies of SLICE steps.
typedef struct {
  Fragment a[DOWN], b[ACROSS];
} Slice;

FUNCTION void LoadSlice(Slice* slice, LOCAL const Staged* a_tile, LOCAL const Staged* b_tile, int a_along_k,
                        int b_along_k, int k, Seat seat) {
  UNROLL for (int i = 0; i < DOWN; ++i) {
    slice->a[i] = LoadFragment(a_tile, 1, a_along_k, seat.row + 16 * i, k, a_along_k ? STEP : TILE_M, seat.lane);
  }
  UNROLL for (int i = 0; i < ACROSS; ++i) {
    slice->b[i] = LoadFragment(b_tile, 0, b_along_k, seat.column + 16 * i, k, b_along_k ? STEP : TILE_N, seat.lane);
  }
}

FUNCTION void MultiplySlice(float* sums, const Slice* slice) {
  UNROLL for (int f = 0; f < DOWN * ACROSS; ++f) {
    MultiplyFragment(sums + f * FRAGMENT_SUMS, &slice->a[f / ACROSS], &slice->b[f % ACROSS]);
  }
}
