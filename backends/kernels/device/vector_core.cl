// The core of Tiled and Pipelined on ordinary arithmetic: 16 by 16 threads, each with a block of sums in registers.

#define STEP 16
#define SLICE 1
#define ROWS (TILE_M / 16)
#define COLUMNS (TILE_N / 16)
#define SUMS (ROWS * COLUMNS)
#define STAGED_SIZE(lines) (STEP * ((lines) + 4))

typedef float Staged;
FUNCTION Staged Stage(Element value) { return Widen(value); }
FUNCTION int StagedAlongK(int is_a, int along_k) { return 0; }
FUNCTION int Offset(int row, int column, int width) { return row * (width + 4) + column; }
FUNCTION int Slot(int line, int k, int lines) { return Offset(k, line, lines); }

typedef struct {
  int row, column;
} Seat;

FUNCTION Seat SeatOf(int c_along_n) {
  Seat seat;
  seat.row = c_along_n ? THREAD / 16 : THREAD % 16;
  seat.column = c_along_n ? THREAD % 16 : THREAD / 16;
  return seat;
}

// Each 32 threads are 4 rows by 8 columns, and neighbours share a column, so that they read the fewest distinct bytes.
FUNCTION Seat CompactSeat() {
  Seat seat;
  seat.row = (THREAD >> 6 & 3) * 4 + (THREAD >> 4 & 1) * 2 + (THREAD & 1);
  seat.column = (THREAD >> 5 & 1) * 8 + (THREAD >> 1 & 7);
  return seat;
}

// A thread's lines come in runs of four, which it reads from shared memory at once.
FUNCTION int LineOf(int seat, int i, int count) { return count < 4 ? seat * count + i : i / 4 * 64 + seat * 4 + i % 4; }
FUNCTION int RowOfSum(Seat seat, int i) { return LineOf(seat.row, i / COLUMNS, ROWS); }
FUNCTION int ColumnOfSum(Seat seat, int i) { return LineOf(seat.column, i % COLUMNS, COLUMNS); }

// What a thread multiplies of one step.
typedef struct {
  float a[ROWS], b[COLUMNS];
} Slice;

FUNCTION void LoadSlice(Slice* slice, LOCAL const Staged* a_tile, LOCAL const Staged* b_tile, int a_along_k,
                        int b_along_k, int k, Seat seat) {
  a_tile += LineOf(seat.row, 0, ROWS);
  b_tile += LineOf(seat.column, 0, COLUMNS);
  UNROLL for (int i = 0; i < ROWS; ++i) slice->a[i] = a_tile[Slot(LineOf(0, i, ROWS), k, TILE_M)];
  UNROLL for (int i = 0; i < COLUMNS; ++i) slice->b[i] = b_tile[Slot(LineOf(0, i, COLUMNS), k, TILE_N)];
}

FUNCTION void MultiplySlice(float* sums, const Slice* slice) {
  UNROLL for (int i = 0; i < SUMS; ++i) sums[i] += slice->a[i / COLUMNS] * slice->b[i % COLUMNS];
}
