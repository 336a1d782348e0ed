// A Product on Hopper's warpgroup matrix instructions, in tiles of 128 by TILE_N by 64, for 16-bit types.
//
// Both operands must be made of aligned runs of 8 elements, along k or along their other index as A_ALONG_K and
// B_ALONG_K say. Each run is copied straight to shared memory, STAGES steps deep, and a run in the padding is filled
// with zeros, so a convolution costs what a GEMM does. A stage is rows of 128 bytes in the 128-byte swizzle: a row is
// 64 steps of one line, or else one step of 64 lines.

#define TILE_M 128
#define STEP 64
#define SUMS (TILE_N / 2)
#define A_BYTES (TILE_M * 128)
#define STAGE_BYTES ((TILE_M + TILE_N) * 128)
// A block that has its multiprocessor to itself keeps one step's instructions running while it starts the next.
#define OVERLAP (RESIDENT_BLOCKS == 1 ? 1 : 0)
#define AHEAD (STAGES - 1 - OVERLAP)

#define NAMES_32 \
  "%2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, %17" \
  ", %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31, %32, %33"
#define NAMES_64 NAMES_32 \
  ", %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47, %48, %49" \
  ", %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63, %64, %65"
#define NAMES_128 NAMES_64 \
  ", %66, %67, %68, %69, %70, %71, %72, %73, %74, %75, %76, %77, %78, %79, %80, %81" \
  ", %82, %83, %84, %85, %86, %87, %88, %89, %90, %91, %92, %93, %94, %95, %96, %97" \
  ", %98, %99, %100, %101, %102, %103, %104, %105, %106, %107, %108, %109, %110, %111, %112, %113" \
  ", %114, %115, %116, %117, %118, %119, %120, %121, %122, %123, %124, %125, %126, %127, %128, %129"
#define SUMS_4(i) "+f"(sums[i]), "+f"(sums[i + 1]), "+f"(sums[i + 2]), "+f"(sums[i + 3])
#define SUMS_16(i) SUMS_4(i), SUMS_4(i + 4), SUMS_4(i + 8), SUMS_4(i + 12)
#define SUMS_32(i) SUMS_16(i), SUMS_16(i + 16)
#if TYPE == FP16
#define TYPES ".f32.f16.f16"
#define NARROW_PAIR "cvt.rn.f16x2.f32 %0, %2, %1;"
#else
#define TYPES ".f32.bf16.bf16"
#define NARROW_PAIR "cvt.rn.bf16x2.f32 %0, %2, %1;"
#endif
#if A_ALONG_K
#define TRANSPOSE_A "0"
#else
#define TRANSPOSE_A "1"
#endif
#if B_ALONG_K
#define TRANSPOSE_B "0"
#else
#define TRANSPOSE_B "1"
#endif
#define WGMMA(shape, names) \
  "wgmma.mma_async.sync.aligned." shape TYPES " {" names "}, %0, %1, 1, 1, 1, " TRANSPOSE_A ", " TRANSPOSE_B ";"

// Sixteen steps of an operand: 8 rows are 1024 bytes apart, and 64 lines 8192.
FUNCTION unsigned long Descriptor(unsigned address, int along_k, int sixteen) {
  address += sixteen * (along_k ? 32 : 2048);
  return 1UL << 62 | (1024UL >> 4) << 32 | (8192UL >> 4) << 16 | (address & 0x3FFFF) >> 4;
}

FUNCTION void MultiplySixteen(float* sums, unsigned stage, int sixteen) {
  unsigned long a = Descriptor(stage + THREAD / 128 * 8192, A_ALONG_K, sixteen);
  unsigned long b = Descriptor(stage + A_BYTES, B_ALONG_K, sixteen);
#if TILE_N == 64
  asm volatile(WGMMA("m64n64k16", NAMES_32) : "+l"(a), "+l"(b), SUMS_32(0));
#elif TILE_N == 128
  asm volatile(WGMMA("m64n128k16", NAMES_64) : "+l"(a), "+l"(b), SUMS_32(0), SUMS_32(32));
#else
  asm volatile(WGMMA("m64n256k16", NAMES_128) : "+l"(a), "+l"(b), SUMS_32(0), SUMS_32(32), SUMS_32(64), SUMS_32(96));
#endif
}

// A thread copies run THREAD % 8 of every 32nd row. These are the line and the step of its i-th.
FUNCTION int LineOfRun(int along_k, int i) { return along_k ? 32 * i + THREAD / 8 : i / 2 * 64 + THREAD % 8 * 8; }
FUNCTION int StepOfRun(int along_k, int i) { return along_k ? THREAD % 8 * 8 : i % 2 * 32 + THREAD / 8; }

// It is predicated, since a branch between two multiplications would make them wait for each other.
FUNCTION void CopyRun(unsigned tile, int i, const Element* from, int exists, int wanted) {
  const unsigned to = tile + (32 * i + THREAD / 8) * 128 + (THREAD ^ THREAD / 8) % 8 * 16;
  asm volatile(
      "{.reg .pred absent, wanted; setp.eq.b32 absent, %2, 0; setp.ne.b32 wanted, %3, 0;"
      "@wanted cp.async.cg.shared.global [%0], [%1], 16, absent;}" ::"r"(to),
      "l"(from), "r"(exists), "r"(wanted));
}

typedef struct {
  const Element *a, *b;
  Place rows[TILE_M / 32];
  int columns[TILE_N / 32];
} Sources;

// Without WINDOW, k is a single digit that moves nowhere in A's image.
FUNCTION Located LocateStep(const Product* p, int k, int k_end) {
#if WINDOW
  return Locate(&p->k, k, k_end);
#else
  const int exists = k < k_end && k < p->k.live;
  const Place place = {(unsigned)k * p->k.stride[0][0], exists ? 0 : NOWHERE, 0, 0};
  return {place, 0, exists ? k * p->k.stride[1][0] : -1};
#endif
}

// The values of k that a thread copies in one step: its even runs' and its odd runs'.
typedef struct {
  Place a[2];
  int b[2];
  int wanted;
} Steps;

FUNCTION Steps StepsAt(const Product* p, int k, int k_end) {
  const Located along = LocateStep(p, k + StepOfRun(1, 0), k_end);
  Steps steps;
  UNROLL for (int i = 0; i < 2; ++i) {
    const Located across = LocateStep(p, k + StepOfRun(0, i), k_end);
    steps.a[i] = A_ALONG_K ? along.place : across.place;
    steps.b[i] = B_ALONG_K ? along.second : across.second;
  }
  steps.wanted = k < k_end;
  return steps;
}

// Starts a quarter of a step's copies.
FUNCTION void StartCopies(const Product* p, const Sources* from, const Steps* steps, unsigned stage, int quarter) {
  const Place row = from->rows[quarter], step = steps->a[quarter % 2];
  CopyRun(stage, quarter, from->a + (row.offset + step.offset), Inside(p, row, step), steps->wanted);
  UNROLL for (int i = quarter; i < TILE_N / 32; i += 4) {
    const int column = from->columns[i], offset = steps->b[i % 2];
    CopyRun(stage + A_BYTES, i, from->b + (unsigned)(column + offset), (column | offset) >= 0, steps->wanted);
  }
  if (quarter == 3) asm volatile("cp.async.commit_group;" ::: "memory");
}

FUNCTION int RowOfSum(int i) { return THREAD / 32 * 16 + THREAD % 32 / 4 + i / 2 % 2 * 8; }
FUNCTION int ColumnOfSum(int i) { return i / 4 * 8 + THREAD % 4 * 2 + i % 2; }

// Writes a staged tile of `lines` by `length`, whose lines run the way that C does.
FUNCTION void WriteLines(Element* c, const Element* staged, const int* line_offsets, int lines, const int* offsets,
                         int length, int in_chunks) {
  if (in_chunks) {
    const int at = THREAD % (length / 8) * 8, offset = offsets[at];
    UNROLL_BY_4 for (int line = THREAD / (length / 8); line < lines; line += THREADS / (length / 8)) {
      if ((line_offsets[line] | offset) < 0) continue;
      *(uint4*)(c + line_offsets[line] + offset) = *(const uint4*)(staged + line * (length + 8) + at);
    }
    return;
  }
  const int at = THREAD % length, offset = offsets[at];
  UNROLL_BY_4 for (int line = THREAD / length; line < lines; line += THREADS / length) {
    if ((line_offsets[line] | offset) >= 0) c[line_offsets[line] + offset] = staged[line * (length + 8) + at];
  }
}

FUNCTION void WriteTile(const Product* p, Element* c, const float* sums, Element* staged, const int* rows,
                        const int* columns) {
  unsigned pairs[SUMS / 2];
  UNROLL for (int i = 0; i < SUMS; i += 2) asm(NARROW_PAIR : "=r"(pairs[i / 2]) : "f"(sums[i]), "f"(sums[i + 1]));
  if (p->c_along_n) {
    UNROLL for (int i = 0; i < SUMS; i += 2) {
      *(unsigned*)(staged + RowOfSum(i) * (TILE_N + 8) + ColumnOfSum(i)) = pairs[i / 2];
    }
    BARRIER();
    WriteLines(c, staged, rows, TILE_M, columns, TILE_N, p->c_in_chunks);
  } else {
    UNROLL for (int i = 0; i < SUMS; ++i) {
      staged[ColumnOfSum(i) * (TILE_M + 8) + RowOfSum(i)] = (Element)(pairs[i / 2] >> i % 2 * 16);
    }
    BARRIER();
    WriteLines(c, staged, columns, TILE_N, rows, TILE_M, p->c_in_chunks);
  }
}

KERNEL Wgmma(const Element* a, const Element* b, Element* c, const __grid_constant__ Product p) {
  extern __shared__ __align__(1024) Element memory[];
  SHARED int c_rows[TILE_M], c_columns[TILE_N];
  const unsigned stages = (unsigned)__cvta_generic_to_shared(memory);
  const Tile tile = TileOfBlock(&p, TILE_M, TILE_N);

  Sources from;
  from.a = a + tile.batch * p.batch_stride[0];
  from.b = b + tile.batch * p.batch_stride[1] + p.origin[1];
  UNROLL for (int i = 0; i < TILE_M / 32; ++i) from.rows[i] = LocateRow(&p, tile.m + LineOfRun(A_ALONG_K, i)).place;
  UNROLL for (int i = 0; i < TILE_N / 32; ++i) {
    const int n = tile.n + LineOfRun(B_ALONG_K, i);  // n is always a single digit
    from.columns[i] = n < p.n.length ? n * p.n.stride[0][0] : -1;
  }
  UNROLL for (int i = 0; i < AHEAD; ++i) {
    const Steps steps = StepsAt(&p, tile.k_begin + i * STEP, tile.k_end);
    UNROLL for (int j = 0; j < 4; ++j) StartCopies(&p, &from, &steps, stages + i * STAGE_BYTES, j);
  }
  if (THREAD < TILE_M) c_rows[THREAD] = LocateRow(&p, tile.m + THREAD).second;
  if (THREAD < TILE_N) c_columns[THREAD] = Locate(&p.n, tile.n + THREAD, p.n.length).second;

  float sums[SUMS];
  UNROLL for (int i = 0; i < SUMS; ++i) sums[i] = 0;
  int reading = 0, writing = AHEAD;
  for (int k = tile.k_begin; k < tile.k_end; k += STEP) {
    asm volatile("cp.async.wait_group %0;" ::"n"(AHEAD - 1) : "memory");
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
    BARRIER();
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
    // A warp waits to issue each multiplication, so it works out addresses while the one before runs.
    Steps steps;
    UNROLL for (int i = 0; i < 4; ++i) {
      MultiplySixteen(sums, stages + reading * STAGE_BYTES, i);
      if (i == 0) steps = StepsAt(&p, k + AHEAD * STEP, tile.k_end);
      if (i == 3) asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
      StartCopies(&p, &from, &steps, stages + writing * STAGE_BYTES, i);
    }
    reading = reading + 1 == STAGES ? 0 : reading + 1;
    writing = writing + 1 == STAGES ? 0 : writing + 1;
    asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(OVERLAP) : "memory");
  }
  asm volatile("wgmma.wait_group.sync.aligned 0;" ::: "memory");
  // Keeps the compiler from reading the sums before that wait.
  UNROLL for (int i = 0; i < SUMS; ++i) asm volatile("" : "+f"(sums[i])::"memory");
  BARRIER();

  if (!p.partial) {
    WriteTile(&p, c + tile.batch * p.batch_stride[2] + p.origin[2], sums, memory, c_rows, c_columns);
    return;
  }
  float* partials = (float*)c + PartialIndex(&p, tile.split, tile.batch, tile.m, tile.n);
  UNROLL for (int i = 0; i < SUMS; ++i) {
    if (tile.m + RowOfSum(i) < p.m.length && tile.n + ColumnOfSum(i) < p.n.length) {
      partials[RowOfSum(i) * p.n.length + ColumnOfSum(i)] = sums[i];
    }
  }
}
