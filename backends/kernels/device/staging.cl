// How one step of an operand gets from memory to a stage in shared memory, 16 bytes at a time. NVIDIA's GPUs copy in
// the background. Elsewhere a run waits in registers, and is flipped there if the core wants the operand the other way.

#define RUN (TYPE == FP32 ? 4 : 8)
#define RUNS(lines) ((lines) * STEP / RUN / THREADS)  // of each thread
#define COPIES_WORDS (BACKGROUND_COPIES && TYPE == FP32)  // to flip an operand; NVIDIA's matrix unit takes either way
#define MOST_RUNS (RUNS(TILE_M > TILE_N ? TILE_M : TILE_N) * (COPIES_WORDS ? RUN : 1))

#if defined(__CUDA_ARCH__)

// Copies 16 bytes or 4, or writes zeros if they do not exist.
FUNCTION void CopyRun(void* to, const void* from, int bytes, int exists) {
#define COPY(cache, size)                                                                                        \
  asm volatile("{.reg .pred p; setp.eq.b32 p, %2, 0; cp.async." cache ".shared.global.L2::128B [%0], [%1], " size \
               ", p;}" ::"r"((unsigned)__cvta_generic_to_shared(to)), "l"(from), "r"(exists) : "memory")
  if (bytes == 16) {
    COPY("cg", "16");
  } else {
    COPY("ca", "4");
  }
}
FUNCTION void EndCopies() { asm volatile("cp.async.commit_group;" ::: "memory"); }
// Until only so many of the groups that were ended are unfinished.
#define AwaitCopies(unfinished) asm volatile("cp.async.wait_group %0;" ::"n"(unfinished) : "memory")

#elif !BACKGROUND_COPIES

#define CopyRun(to, from, bytes, exists) (void)(to)
#define EndCopies() (void)0
#define AwaitCopies(unfinished) (void)0

#endif

typedef struct {
  int is_a, lines;
  int along_k;  // in memory, a row is a line; otherwise it is a step
  int flips;    // in the stage it is the other
} Operand;

FUNCTION Operand OperandOf(int is_a, int along_k) {
  Operand operand;
  operand.is_a = is_a;
  operand.lines = is_a ? TILE_M : TILE_N;
  operand.along_k = along_k;
  operand.flips = StagedAlongK(is_a, along_k) != along_k;
  return operand;
}

FUNCTION int IsCopiedInWords(Operand o) { return COPIES_WORDS && o.flips; }
FUNCTION int RunsOf(Operand o) { return RUNS(o.lines) * (IsCopiedInWords(o) ? RUN : 1); }

// To flip 16-bit elements, a thread takes runs of two neighbouring rows, and so writes whole words.
FUNCTION int RowsTogether(int lines) { return TYPE != FP32 && RUNS(lines) % 2 == 0 ? 2 : 1; }

typedef struct {
  int row, column;
} Spot;

// Where a thread's i-th run starts. Neighbours go along a row, but to flip they take 32 bytes of each of many rows.
FUNCTION Spot SpotIn(int rows, int width, int together, int flips, int i) {
  const unsigned thread = (unsigned)THREAD % THREADS, in_row = (unsigned)(width / RUN);
  const unsigned groups = (unsigned)(rows / together), flipped = thread + (unsigned)(i / together) * THREADS;
  Spot spot;
  spot.row = flips ? (int)(flipped / 2 % groups) * together + i % together
                   : (int)(thread / in_row) + i * (int)(THREADS / in_row);
  spot.column = (int)(flips ? flipped / 2 / groups * 2 + thread % 2 : thread % in_row) * RUN;
  return spot;
}

FUNCTION Spot SpotOf(Operand o, int i) {
  if (IsCopiedInWords(o)) {
    const Spot spot = {(THREAD >> 3 & 31) + i / (STEP / 8) * 32, (THREAD & 7) + i % (STEP / 8) * 8};
    return spot;
  }
  const int together = RowsTogether(o.lines);
  return o.along_k ? SpotIn(o.lines, STEP, together, o.flips, i) : SpotIn(STEP, o.lines, together, o.flips, i);
}

FUNCTION int LineOfRun(Operand o, int i) { return o.along_k ? SpotOf(o, i).row : SpotOf(o, i).column; }
FUNCTION int StepOfRun(Operand o, int i) { return o.along_k ? SpotOf(o, i).column : SpotOf(o, i).row; }

FUNCTION LOCAL Run* StagedRun(LOCAL Staged* tile, Operand o, int i) {
  const Spot spot = SpotOf(o, i);
  const int width = o.along_k ? STEP : o.lines;
  // The order of a row's runs repeats every 8 rows, so that most of a thread's are a constant distance apart.
  const int rows_on = i * (THREADS * RUN / width) & -8;
  return (LOCAL Run*)(tile + Offset(spot.row - rows_on, spot.column, width) + Offset(rows_on, 0, width));
}

FUNCTION void FetchRun(Run* held, LOCAL Staged* tile, Operand o, int i, GLOBAL const Element* from, int exists) {
  if (IsCopiedInWords(o)) {
    const Spot first = SpotOf(o, 0), spot = SpotOf(o, i);
    tile += Offset(first.column, first.row, o.lines);
    CopyRun(tile + Offset(spot.column - first.column, spot.row - first.row, o.lines), from, 4, exists);
    return;
  }
  if (BACKGROUND_COPIES) {
    CopyRun(StagedRun(tile, o, i), from, 16, exists);
    return;
  }
  Run run = {{0, 0, 0, 0}};
  if (exists) run = *(GLOBAL const Run*)from;
  held[i] = run;
}

FUNCTION void StageRuns(const Run* held, LOCAL Staged* tile, Operand o) {
  if (BACKGROUND_COPIES) return;
  if (!o.flips) {
    UNROLL for (int i = 0; i < RUNS(o.lines); ++i) *StagedRun(tile, o, i) = held[i];
    return;
  }
  const int together = RowsTogether(o.lines);
  UNROLL for (int i = 0; i < RUNS(o.lines); i += together) {
    const Spot spot = SpotOf(o, i);
    const int width = o.along_k ? o.lines : STEP;
    UNROLL for (int j = 0; j < RUN; ++j) {
#if TYPE == FP32
      Word word;
      word.bits = held[i].words[j];
      (tile + Offset(spot.column, spot.row, width))[Offset(j, 0, width)] = word.real;
#else
      LOCAL Staged* to = tile + Offset(spot.column + j, spot.row, width);
      const unsigned first = held[i].words[j / 2], second = held[i + together - 1].words[j / 2];
      const unsigned pair = j % 2 == 0 ? (first & 0xFFFF) | second << 16 : first >> 16 | (second & 0xFFFF0000);
      if (together == 2) {
        *(LOCAL unsigned*)to = pair;
      } else {
        *to = (Element)pair;
      }
#endif
    }
  }
}
