// A Product in tiles of TILE_M by TILE_N, whatever its sizes and strides. Each step of k goes from memory to
// registers while the step before it is multiplied out of shared memory, by the core that precedes this file.
// Without WINDOW, A is taken to be a plain matrix and no position is checked.

#define A_LOADS (TILE_M * STEP / THREADS)
#define B_LOADS (TILE_N * STEP / THREADS)

// A thread's elements of an operand's tile: the i-th is at `line + i * line_step` and `k + i * k_step`.
typedef struct {
  int line, k, line_step, k_step;
} Walk;

FUNCTION Walk WalkOf(int along_k, int lines) {
  Walk walk;
  walk.line = along_k ? THREAD / STEP : THREAD % lines;
  walk.k = along_k ? THREAD % STEP : THREAD / lines;
  walk.line_step = along_k ? THREADS / STEP : 0;
  walk.k_step = along_k ? 0 : THREADS / lines;
  return walk;
}

FUNCTION Element ReadPlain(GLOBAL const Element* matrix, int line, int step) {
  return (line | step) >= 0 ? matrix[line + step] : (Element)0;
}

// The tiles lie as Slot has them, which for a matrix unit is along k.
FUNCTION void Multiply(float* sums, LOCAL const Staged* a_tile, LOCAL const Staged* b_tile, Seat seat) {
  UNROLL_BY_4 for (int k = 0; k < STEP; k += SLICE) {
    Slice slice;
    LoadSlice(&slice, a_tile, b_tile, 1, 1, k, seat);
    MultiplySlice(sums, &slice);
  }
}

KERNEL Tiled(GLOBAL const Element* a, GLOBAL const Element* b, GLOBAL Element* c, const Product p) {
  SHARED Staged a_tile[STAGED_SIZE(TILE_M)] ALIGNED;
  SHARED Staged b_tile[STAGED_SIZE(TILE_N)] ALIGNED;
  FOLLOW();
#if WINDOW
  SHARED Place a_rows[TILE_M], a_steps[STEP];
#define SHARE_OF_A place
#define READ_A(row, step) ReadA(&p, a, row, step)
#else
  SHARED int a_rows[TILE_M], a_steps[STEP];
#define SHARE_OF_A first
#define READ_A(row, step) ReadPlain(a, row, step)
#endif
  SHARED int b_columns[TILE_N], b_steps[STEP], c_rows[TILE_M], c_columns[TILE_N];

  const Tile tile = TileAt(&p, BLOCK, TILE_M, TILE_N);
  a += tile.batch * p.batch_stride[0];
  b += tile.batch * p.batch_stride[1] + p.origin[1];
  if (THREAD < TILE_M) {
    const Located row = LocateRow(&p, tile.m + THREAD);
    a_rows[THREAD] = row.SHARE_OF_A;
    c_rows[THREAD] = row.second;
  } else if (THREAD < TILE_M + TILE_N) {
    const Located column = Locate(&p.n, tile.n + THREAD - TILE_M, p.n.length);
    b_columns[THREAD - TILE_M] = column.first;
    c_columns[THREAD - TILE_M] = column.second;
  }

  const Walk u = WalkOf(p.a_along_k, TILE_M), v = WalkOf(p.b_along_k, TILE_N);
  const Seat seat = SeatOf(p.c_along_n);
  Element a_next[A_LOADS], b_next[B_LOADS];
  float sums[SUMS];
  UNROLL for (int i = 0; i < SUMS; ++i) sums[i] = 0;

  for (int k = tile.k_begin;; k += STEP) {
    if (k > tile.k_begin) {
      UNROLL for (int i = 0; i < A_LOADS; ++i) {
        a_tile[Slot(u.line + i * u.line_step, u.k + i * u.k_step, TILE_M)] = Stage(a_next[i]);
      }
      UNROLL for (int i = 0; i < B_LOADS; ++i) {
        b_tile[Slot(v.line + i * v.line_step, v.k + i * v.k_step, TILE_N)] = Stage(b_next[i]);
      }
    }
    if (THREAD < STEP) {
      const Located step = Locate(&p.k, k + THREAD, tile.k_end);
      a_steps[THREAD] = step.SHARE_OF_A;
      b_steps[THREAD] = step.second;
    }
    BARRIER();
    UNROLL for (int i = 0; i < A_LOADS; ++i) {
      a_next[i] = READ_A(a_rows[u.line + i * u.line_step], a_steps[u.k + i * u.k_step]);
    }
    UNROLL for (int i = 0; i < B_LOADS; ++i) {
      b_next[i] = ReadPlain(b, b_columns[v.line + i * v.line_step], b_steps[v.k + i * v.k_step]);
    }
    if (k > tile.k_begin) Multiply(sums, a_tile, b_tile, seat);
    BARRIER();
    if (k >= tile.k_end) break;
  }

  GLOBAL float* partials = (GLOBAL float*)c + PartialIndex(&p, tile.split, tile.batch, tile.m, tile.n);
  c += tile.batch * p.batch_stride[2] + p.origin[2];
  UNROLL for (int i = 0; i < SUMS; ++i) {
    const int row = RowOfSum(seat, i), column = ColumnOfSum(seat, i);
    if ((c_rows[row] | c_columns[column]) < 0) continue;
    if (p.partial) {
      partials[row * p.n.length + column] = sums[i];
    } else {
      c[c_rows[row] + c_columns[column]] = Narrow(sums[i]);
    }
  }
}

#undef SHARE_OF_A
#undef READ_A
