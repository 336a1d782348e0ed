// A Product whose operands are made of aligned runs of 16 bytes, along k or along their other index, on the core that
// precedes this file. Steps of k go round a ring of stages in shared memory: while one is multiplied, those after it are
// on their way, and the next is located. So a step has a single barrier.
//
// A block takes a stretch of the steps of all tiles, laid end to end (stream-K). If that is one whole tile, it writes
// C. Otherwise it leaves its sums for Collect. No block waits for another, so any device can run any number of them.
//
// Where a program is compiled at its first use, it is told these. Elsewhere it reads them from the Product.
//
//   A_ALONG_K, B_ALONG_K
//   PLAIN                 both operands are matrices, so that no step needs locating

#ifndef PLAIN
#define PLAIN 0
#endif
#ifndef A_ALONG_K
#define A_ALONG_K p->a_along_k
#define B_ALONG_K p->b_along_k
#endif

#define OPERAND_A OperandOf(1, A_ALONG_K)
#define OPERAND_B OperandOf(0, B_ALONG_K)

#define STAGES (BACKGROUND_COPIES ? 3 : 2)
#define AHEAD 2  // steps; without background copies the second waits in registers
#define STAGE (STAGED_SIZE(TILE_M) + STAGED_SIZE(TILE_N))
#define SLICES (STEP / SLICE)

// If 1, a slice is multiplied only once the next is being read, even across a barrier. That takes more registers than
// the smaller tiles of 16 bits can spare.
#define LAG (BACKGROUND_COPIES && (SUMS > 64 || TYPE == FP32))

// A line past the end gets a negative offset, and is not read. FP32 has no instructions to spare for that, and reads the
// first line again.
#define SKIPS_LINES (TYPE != FP32)

typedef struct ALIGNED {
  Place a_steps[2][STEP];
  int b_steps[2][STEP];
  int c_offsets[TILE_M + TILE_N];  // of the rows, and then of the columns
} Tables;

// What a thread keeps of an operand from step to step.
typedef struct {
  GLOBAL const Element* from;
  Place starts[MOST_RUNS];  // of B and of a plain A, only the offsets
  Run held[MOST_RUNS];
} Feed;

FUNCTION unsigned StrideOfK(const Product* p, Operand o) { return o.along_k ? 1 : (unsigned)p->k.stride[!o.is_a][0]; }

FUNCTION void StartFeed(Feed* feed, const Product* p, GLOBAL const Element* from, Operand o, Tile tile) {
  const int is_a = o.is_a;
  const Axis* lines = is_a ? &p->m : &p->n;
  const unsigned origin = (unsigned)(tile.batch * p->batch_stride[!is_a] + p->origin[!is_a]);
  feed->from = from;
  UNROLL for (int i = 0; i < MOST_RUNS; ++i) {
    const int line = (is_a ? tile.m : tile.n) + LineOfRun(o, i);
    if (!PLAIN && is_a) {
      feed->starts[i] = LocateRow(p, line).place;
      feed->starts[i].offset += (unsigned)(tile.batch * p->batch_stride[0]);
    } else {
      const unsigned step = PLAIN ? (unsigned)StepOfRun(o, o.along_k ? 0 : i) * StrideOfK(p, o) : 0;
      const unsigned start = origin + step + (line < lines->length ? (unsigned)(line * lines->stride[0][0]) : 0);
      feed->starts[i].offset = SKIPS_LINES && line >= lines->length ? ~0u : start;
    }
  }
}

FUNCTION int SideOf(int k) { return (int)((unsigned)k / STEP % 2); }

FUNCTION void LocateSteps(const Product* p, LOCAL Tables* tables, int k, int end) {
  if (PLAIN || THREAD >= STEP) return;
  const Located step = Locate(&p->k, k + THREAD, end);
  tables->a_steps[SideOf(k)][THREAD] = step.place;
  tables->b_steps[SideOf(k)][THREAD] = step.second;
}

// Copies are spread over the slices of a step, so that they hold up no multiplication. Reads into registers come first.
FUNCTION void Fetch(Feed* feed, Operand o, const Product* p, LOCAL Staged* stage, LOCAL const Tables* tables, int k,
                    int end, int slice) {
  UNROLL for (int i = 0; i < MOST_RUNS; ++i) {
    if (i >= RunsOf(o) || slice != (BACKGROUND_COPIES ? i * SLICES / RunsOf(o) : 0)) continue;
    const int at = StepOfRun(o, i);
    GLOBAL const Element* from = feed->from;
    int exists;
    if (PLAIN) {
      from += feed->starts[i].offset + (unsigned)k * StrideOfK(p, o);
      if (o.along_k) from += at - StepOfRun(o, 0);
      const int first_on_line = o.along_k || o.flips ? i : 0;
      exists = at < (SKIPS_LINES && (int)feed->starts[first_on_line].offset < 0 ? 0 : end - k);
    } else if (o.is_a) {
      const Place step = tables->a_steps[SideOf(k)][at];
      from += feed->starts[i].offset + step.offset;
      exists = Inside(p, feed->starts[i], step);
    } else {
      const int step = tables->b_steps[SideOf(k)][at];
      from += feed->starts[i].offset + (unsigned)step;
      exists = (step | (int)feed->starts[i].offset) >= 0;
    }
    FetchRun(feed->held, stage, o, i, from, exists);
  }
}

FUNCTION void FetchBoth(Feed* feeds, const Product* p, LOCAL Staged* stage, LOCAL const Tables* tables, int k, int end,
                        int slice) {
  Fetch(&feeds[0], OPERAND_A, p, stage, tables, k, end, slice);
  Fetch(&feeds[1], OPERAND_B, p, stage + STAGED_SIZE(TILE_M), tables, k, end, slice);
}

FUNCTION void StageHeld(const Feed* feeds, const Product* p, LOCAL Staged* stage) {
  StageRuns(feeds[0].held, stage, OPERAND_A);
  StageRuns(feeds[1].held, stage + STAGED_SIZE(TILE_M), OPERAND_B);
}

FUNCTION int StageAfter(int stage, int steps) { return stage + steps < STAGES ? stage + steps : stage + steps - STAGES; }

FUNCTION void SumTile(float* sums, const Product* p, GLOBAL const Element* a, GLOBAL const Element* b, Tile tile,
                      LOCAL Staged* stages, LOCAL Tables* tables) {
  Feed feeds[2];
  StartFeed(&feeds[0], p, a, OPERAND_A, tile);
  StartFeed(&feeds[1], p, b, OPERAND_B, tile);
  int k = tile.k_begin;  // of the step that is fetched next
  LocateSteps(p, tables, k, tile.k_end);
  UNROLL for (int stage = 0; stage < AHEAD; ++stage, k += STEP) {
    if (!PLAIN) BARRIER();
    if (stage > 0) StageHeld(feeds, p, stages + (stage - 1) * STAGE);
    UNROLL for (int i = 0; i < SLICES; ++i) FetchBoth(feeds, p, stages + stage * STAGE, tables, k, tile.k_end, i);
    EndCopies();
    LocateSteps(p, tables, k + STEP, tile.k_end);
  }
  UNROLL for (int i = 0; i < SUMS; ++i) sums[i] = 0;
  Slice slices[2] = {};
  for (int stage = 0; k - AHEAD * STEP < tile.k_end; k += STEP, stage = StageAfter(stage, 1)) {
    AwaitCopies(AHEAD - 1);
    BARRIER();
    StageHeld(feeds, p, stages + StageAfter(stage, AHEAD - 1) * STAGE);
    LOCAL const Staged* full = stages + stage * STAGE;
    UNROLL for (int i = 0; i < SLICES; ++i) {
      LoadSlice(&slices[i % 2], full, full + STAGED_SIZE(TILE_M), StagedAlongK(1, A_ALONG_K),
                StagedAlongK(0, B_ALONG_K), i * SLICE, CompactSeat());
      FetchBoth(feeds, p, stages + StageAfter(stage, AHEAD) * STAGE, tables, k, tile.k_end, i);
      if (i == 0) LocateSteps(p, tables, k + STEP, tile.k_end);
      MultiplySlice(sums, &slices[(i + LAG) % 2]);
    }
    EndCopies();
  }
  if (LAG) MultiplySlice(sums, &slices[1]);
  AwaitCopies(0);
  BARRIER();
}

FUNCTION void WriteLines(GLOBAL Element* c, LOCAL const Staged* from, LOCAL const int* starts, LOCAL const int* offsets,
                         int lines, int length, int run) {
  const int at = (int)((unsigned)THREAD * run % length), offset = offsets[at];
  if (offset < 0) return;
  UNROLL_BY_4 for (int line = (int)((unsigned)THREAD * run / length); line < lines; line += THREADS * run / length) {
    const int start = starts[line];
    LOCAL const Staged* staged = from + line * (length + RUN) + at;
    if (start >= 0 && run == RUN) *(GLOBAL Run*)(c + start + offset) = *(LOCAL const Run*)staged;
    if (start >= 0 && run == 1) c[start + offset] = *staged;
  }
}

// The results pass through the stages, in lines that run the way that C does, and as many at a time as fit.
FUNCTION void WriteTile(const float* sums, const Product* p, GLOBAL Element* c, Tile tile, LOCAL Staged* stages,
                        LOCAL Tables* tables, int along_n) {
  const int length = along_n ? TILE_N : TILE_M, pitch = length + RUN, all = TILE_M * TILE_N / length;
  const int room = STAGES * STAGE / pitch;
  const int lines = room >= all ? all : room >= all / 2 ? all / 2 : room >= all / 4 ? all / 4 : all / 8;
  for (int i = THREAD; i < TILE_M + TILE_N; i += THREADS) {
    tables->c_offsets[i] =
        i < TILE_M ? LocateRow(p, tile.m + i).second : Locate(&p->n, tile.n + i - TILE_M, p->n.length).second;
  }
  LOCAL const int* starts = tables->c_offsets + (along_n ? 0 : TILE_M);
  LOCAL const int* offsets = tables->c_offsets + (along_n ? TILE_M : 0);
  c += tile.batch * p->batch_stride[2] + p->origin[2];
  UNROLL for (int first = 0; first < all; first += lines) {
    if (first > 0) BARRIER();
    UNROLL for (int i = 0; i < SUMS; ++i) {
      const int row = RowOfSum(CompactSeat(), i), column = ColumnOfSum(CompactSeat(), i), line = along_n ? row : column;
      if ((line & -lines) == first) stages[(line - first) * pitch + (along_n ? column : row)] = Narrow(sums[i]);
    }
    BARRIER();
    if (p->c_run >= RUN) {
      WriteLines(c, stages, starts + first, offsets, lines, length, RUN);
    } else {
      WriteLines(c, stages, starts + first, offsets, lines, length, 1);
    }
  }
}

// Each piece starts a block or a tile, so the sum of their numbers is its own.
FUNCTION long PieceIndex(int block, int tile, int sum) { return ((long)(block + tile) * SUMS + sum) * THREADS + THREAD; }

WAVE_SIZE KERNEL Pipelined(GLOBAL const Element* a, GLOBAL const Element* b, GLOBAL Element* c, const Stream s) {
#if defined(__CUDA_ARCH__)
  extern __shared__ __align__(128) Staged stages[];
#else
  SHARED Staged stages[STAGES * STAGE] ALIGNED;
#endif
  SHARED Tables tables;
  FOLLOW();
  const Product* p = &s.product;
  int index = p->partial ? BLOCK * s.share : 0;
  int first = TakeDigit(&index, s.steps);
  if (!p->partial) index = BLOCK;
  for (int left = s.share; left > 0 && index < s.tiles; left -= s.steps.value - first, first = 0, ++index) {
    Tile tile = TileAt(p, s.first_tile + index, TILE_M, TILE_N);
    tile.k_begin = first * STREAM_STEP;
    tile.k_end = Least(Least(first + left, s.steps.value) * STREAM_STEP, p->k.length);
    float sums[SUMS];
    SumTile(sums, p, a, b, tile, stages, &tables);
    if (p->partial) {
      UNROLL for (int i = 0; i < SUMS; ++i) ((GLOBAL float*)c)[PieceIndex(BLOCK, index, i)] = sums[i];
    } else if (PLAIN || p->c_along_n) {
      WriteTile(sums, p, c, tile, stages, &tables, 1);
    } else {
      WriteTile(sums, p, c, tile, stages, &tables, 0);
    }
  }
}

// Adds up the pieces of each tile, always in the same order. A block takes one of the sums of every thread.
KERNEL Collect(GLOBAL const float* pieces, GLOBAL const float* unused, GLOBAL Element* c, const Stream s) {
  FOLLOW();
  const Product* p = &s.product;
  const int index = BLOCK / SUMS, i = BLOCK % SUMS;
  const Tile tile = TileAt(p, s.first_tile + index, TILE_M, TILE_N);
  const int row = LocateRow(p, tile.m + RowOfSum(CompactSeat(), i)).second;
  const int column = Locate(&p->n, tile.n + ColumnOfSum(CompactSeat(), i), p->n.length).second;
  if ((row | column) < 0) return;
  const int first = index * s.steps.value / s.share, last = ((index + 1) * s.steps.value - 1) / s.share;
  float sum = 0;
  UNROLL_BY_4 for (int block = first; block <= last; ++block) sum += pieces[PieceIndex(block, index, i)];
  c[tile.batch * p->batch_stride[2] + p->origin[2] + row + column] = Narrow(sum);
}
