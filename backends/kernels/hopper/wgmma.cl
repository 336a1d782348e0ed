// A Product on Hopper's warpgroup matrix instructions. Blocks stay, and go from tile to tile. One
// warpgroup fills a ring of stages in shared memory, and two teams, each a warpgroup, multiply and write the result.
//
// A stage holds 64 steps of k, as slabs of 64 lines. A slab is 64 rows of 128 bytes in the 128-byte swizzle: a row is
// the steps of one line, or else the lines of one step.

typedef struct {
  TensorMap a, b, c;
} Maps;

// A stage's gates open when it is full and when it has been read.
typedef struct {
  unsigned stages, gates;
  int at, lap, lapped;
} Ring;

FUNCTION unsigned StageOf(const Ring* ring) { return ring->stages + ring->at * STAGE_BYTES; }
FUNCTION unsigned FullGate(const Ring* ring) { return ring->gates + ring->at * 16; }
FUNCTION unsigned FreeGate(const Ring* ring) { return FullGate(ring) + 8; }

FUNCTION void Advance(Ring* ring) {
  if (++ring->at == STAGES) ring->at = 0, ring->lap ^= 1, ring->lapped = 1;
}

FUNCTION int Swizzled(int row, int run) { return row * 128 + ((run ^ row) & 7) * 16; }

FUNCTION int FirstItem(const Schedule* s) {
  return s->sharers > 1 ? RankInCluster() * (BLOCKS / s->sharers) + BLOCK / s->sharers : BLOCK;
}
#define FOR_EACH_ITEM(item, s) for (int item = FirstItem(s); item < (s)->items; item += BLOCKS)

#if MAPPED

FUNCTION Corner DigitsOf(const Axis* axis, int index) {
  Corner digits;
  UNROLL for (int i = 0; i < 4; ++i) digits.at[i] = TakeDigit(&index, axis->radix[i]);
  digits.at[4] = index;
  return digits;
}

// The digits of k in a map, where runs across k have only one. NVRTC 13.0 leaves the zeros of a shorter `Corner{k}`
// undefined in a conditional expression.
FUNCTION Corner StepInMap(const Product* p, int k) {
  if (A_ALONG_K) return DigitsOf(&p->k, k);
  return {k, 0, 0, 0, 0};
}

FUNCTION Corner BoxAt(int along_k, int line, Corner k, int batch) {
  return {along_k ? k.at[0] : line, along_k ? line : k.at[0], k.at[1], k.at[2], k.at[3] + batch};
}

// The copy engine moves a pixel forwards only, so a filter that runs backwards starts from its last tap.
FUNCTION void Unfold(unsigned to, const TensorMap* map, const Product* p, Corner pixel, Corner tap, int batch,
                     unsigned gate) {
  const Axis *pixels = A_ALONG_K ? &p->m : &p->k, *taps = A_ALONG_K ? &p->k : &p->m;
  int move[3];
  UNROLL for (int i = 0; i < 3; ++i) {
    const int back = Least(0, (taps->radix[1 + i].value - 1) * taps->step[i]);
    pixel.at[1 + i] = pixel.at[1 + i] * pixels->step[i] + p->corner[i] + back;
    move[i] = tap.at[1 + i] * taps->step[i] - back;
  }
  pixel.at[0] = tap.at[0] + batch * (int)p->batch_stride[0];
  LoadPixels(to, map, pixel, move[0], move[1], move[2], gate);
}

// One thread fetches A and another B, since a single one cannot keep up with small tiles.
FUNCTION void FetchA(const Schedule* s, const Maps* maps, const Tile* tile, Ring* ring) {
  const Product* p = &s->product;
  Corner rows[A_ALONG_K ? 1 : TILE_M / 64];
  UNROLL for (int i = 0; i < (A_ALONG_K ? 1 : TILE_M / 64); ++i) rows[i] = DigitsOf(&p->m, tile->m + 64 * i);
  for (int k = tile->k_begin; k < tile->k_end; k += STEP, Advance(ring)) {
    const Corner digits = DigitsOf(&p->k, k), step = StepInMap(p, k);
    AwaitGate(FreeGate(ring), ring->lap ^ 1);
    ArriveAndExpect(FullGate(ring), s->a_bytes);
    UNROLL for (int i = 0; i < (A_ALONG_K ? 1 : TILE_M / 64); ++i) {
      const unsigned to = StageOf(ring) + i * SLAB_BYTES, gate = FullGate(ring);
      if (s->unfolds) {
        Unfold(to, &maps->a, p, A_ALONG_K ? rows[i] : digits, A_ALONG_K ? digits : rows[i], tile->batch, gate);
      } else {
        LoadBox(to, &maps->a, BoxAt(A_ALONG_K, tile->m + 64 * i, step, tile->batch), gate);
      }
    }
  }
}

FUNCTION void FetchB(const Schedule* s, const Maps* maps, const Tile* tile, Ring* ring) {
  const Product* p = &s->product;
  for (int k = tile->k_begin; k < tile->k_end; k += STEP, Advance(ring)) {
    const Corner step = StepInMap(p, k);
    AwaitGate(FreeGate(ring), ring->lap ^ 1);
    const int held = s->keeps_b && ring->lapped;
    ArriveAndExpect(FullGate(ring), held ? 0 : s->b_bytes);
    if (held) continue;
    UNROLL for (int i = 0; i < (B_ALONG_K ? 1 : B_SLABS); ++i) {
      LoadBox(StageOf(ring) + A_BYTES + i * SLAB_BYTES, &maps->b,
              BoxAt(B_ALONG_K, tile->n + 64 * i, step, tile->batch), FullGate(ring));
    }
  }
}

#else

// A thread copies run THREAD % 8 of every 16th row. These are the line and the step of its i-th.
FUNCTION int LineOfRun(int along_k, int i) { return along_k ? 16 * i + THREAD / 8 : i / 4 * 64 + THREAD % 8 * 8; }
FUNCTION int StepOfRun(int along_k, int i) { return along_k ? THREAD % 8 * 8 : i % 4 * 16 + THREAD / 8; }

FUNCTION void FillStages(const Product* p, const Element* a, const Element* b, const Tile* tile, Ring* ring) {
  a += tile->batch * p->batch_stride[0];
  b += tile->batch * p->batch_stride[1] + p->origin[1];
  Place rows[TILE_M / 16];
  UNROLL for (int i = 0; i < TILE_M / 16; ++i) rows[i] = LocateRow(p, tile->m + LineOfRun(A_ALONG_K, i)).place;
  for (int k = tile->k_begin; k < tile->k_end; k += STEP, Advance(ring)) {
    const unsigned to = StageOf(ring) + Swizzled(THREAD / 8, THREAD);
    AwaitGate(FreeGate(ring), ring->lap ^ 1);
    UNROLL for (int quarter = 0; quarter < 4; ++quarter) {
      const Place step = Locate(&p->k, k + StepOfRun(A_ALONG_K, quarter), tile->k_end).place;
      UNROLL for (int i = quarter; i < TILE_M / 16; i += 4) {
        COPY_RUN("ca", to + i * 2048, a + (rows[i].offset + step.offset), Inside(p, rows[i], step));
      }
      const int offset = Locate(&p->k, k + StepOfRun(B_ALONG_K, quarter), tile->k_end).second;
      UNROLL for (int i = quarter; i < TILE_N / 16; i += 4) {
        const int n = tile->n + LineOfRun(B_ALONG_K, i);  // always a single digit
        COPY_RUN("cg", to + A_BYTES + i * 2048, b + ((unsigned)n * p->n.stride[0][0] + offset),
                 (int)(n < p->n.length && offset >= 0));
      }
    }
    ArriveAfterRuns(FullGate(ring));
  }
}

#endif

FUNCTION void AwaitStage(const Ring* ring) {
  AwaitGate(FullGate(ring), ring->lap);
  if (!MAPPED) Publish();
}

FUNCTION void PassTurn() {
  if (TURNS) Pass(TURN_OF_TEAM + 2 - THREAD / TEAM, 2 * TEAM);
}

#if A_TYPE > INT8

// The unit keeps only about 14 bits of a sum of FP8 products. So it sums a part, which is WIDTH columns of one slab over
// one stage, and that is added to the rest in FP32.
FUNCTION void StartPart(float* part, unsigned stage, int slab, int column) {
  UNROLL for (int i = 0; i < WIDTH / 2; ++i) ASM("" : "+f"(part[i]) :);
  ASM("wgmma.fence.sync.aligned;" ::);
  UNROLL for (int i = 0; i < 4; ++i) {
    MultiplySixteen(part, stage + slab * SLAB_BYTES, stage + A_BYTES + 128 * column, i, i > 0);
  }
  ASM("wgmma.commit_group.sync.aligned;" ::);
}

// With two sets of parts, each is added while the next is being summed. None may be under way when a loop goes
// round, or the compiler makes every instruction wait.
template <int kSteps, int kSets>
FUNCTION void MultiplyStages(Sum (*sums)[SUMS], float (*parts)[WIDTH / 2], int first_slab, Ring* ring) {
  constexpr int kAcross = TILE_N / WIDTH, kInStep = TEAM_SLABS * kAcross, kParts = kSteps * kInStep;
  unsigned gates[kSteps];
  UNROLL for (int next = 0; next < kParts + kSets - 1; ++next) {
    if (next < kParts) {
      if (next % kInStep == 0) AwaitStage(ring), gates[next / kInStep] = FreeGate(ring);
      StartPart(parts[next % kSets], StageOf(ring), first_slab + next % kInStep / kAcross, next % kAcross * WIDTH);
      if ((next + 1) % kInStep == 0) Advance(ring);
    }
    const int i = next + 1 - kSets;
    if (i < 0) continue;
    if (i < next && next < kParts) {
      ASM("wgmma.wait_group.sync.aligned 1;" ::);
    } else {
      ASM("wgmma.wait_group.sync.aligned 0;" ::);
    }
    UNROLL for (int j = 0; j < WIDTH / 2; ++j) ASM("" : "+f"(parts[i % kSets][j]) :);
    if ((i + 1) % kInStep == 0) ArriveIf(THREAD % 32 == 0, gates[i / kInStep]);
    UNROLL for (int j = 0; j < WIDTH / 2; ++j) {
      sums[i % kInStep / kAcross][i % kAcross * WIDTH / 2 + j] += parts[i % kSets][j];
    }
  }
}

// One team adds while the other has the unit. A team that is alone needs two sets of parts, if it has the registers.
FUNCTION void Multiply(Sum (*sums)[SUMS], int steps, int first_slab, Ring* ring) {
  constexpr int kSets = TURNS && SUMS + WIDTH <= 192 ? 2 : 1;
  float parts[kSets][WIDTH / 2] = {};
  for (; kSets == 2 && steps >= 4; steps -= 4) MultiplyStages<4, kSets>(sums, parts, first_slab, ring);
  _Pragma("unroll 1") for (; steps > 0; --steps) MultiplyStages<1, kSets>(sums, parts, first_slab, ring);
  PassTurn();
}

#else

// One step's instructions keep running while the next step's start.
FUNCTION void Multiply(Sum (*sums)[SUMS], int steps, int first_slab, Ring* ring) {
  const int tells = THREAD % 32 == 0;
  unsigned finished = 0;
  for (int step = 0; step < steps; ++step, Advance(ring)) {
    AwaitStage(ring);
    ASM("wgmma.fence.sync.aligned;" ::);
    UNROLL for (int i = 0; i < 4 * TEAM_SLABS; ++i) {
      const int slab = i % TEAM_SLABS;
      MultiplySixteen(sums[slab], StageOf(ring) + (first_slab + slab) * SLAB_BYTES, StageOf(ring) + A_BYTES,
                      i / TEAM_SLABS, 1);
    }
    ASM("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 1;" ::);
    ArriveIf(tells && step > 0, finished);
    finished = FreeGate(ring);
  }
  PassTurn();
  ASM("wgmma.wait_group.sync.aligned 0;" ::);
  ArriveIf(tells && steps > 0, finished);
  // Keeps the compiler from reading the sums before that wait.
  UNROLL for (int i = 0; i < TEAM_SLABS * SUMS; ++i) ASM("" : SUM(sums[i / SUMS][i % SUMS]) :);
}

#endif

// A square of 64 by 64 results on its way to C. Its rows in shared memory run the way that C does.
typedef struct {
  const char* staged;
  const int* offsets;  // in C, of the 64 values of m and then of n
} Square;

template <typename Piece>
FUNCTION void WriteRuns(Element* c, Square square, int along_n) {
  constexpr int kLength = sizeof(Piece) / 2, kRuns = 64 / kLength;
  const int at = THREAD % kRuns * kLength, offset = square.offsets[along_n * 64 + at];
  if (offset < 0) return;
  UNROLL_BY_4 for (int i = 0; i < 64; i += TEAM / kRuns) {
    const int row = i + THREAD % TEAM / kRuns, start = square.offsets[64 - along_n * 64 + row];
    const Piece run = *(const Piece*)(square.staged + Swizzled(row, at / 8) + at % 8 * 2);
    if (start >= 0) *(Piece*)(c + start + offset) = run;
  }
}

FUNCTION void WriteSquare(const Schedule* s, const Maps* maps, Element* c, const float* sums, int width, int m, int n,
                          int batch, char* staged, int* offsets) {
  const Product* p = &s->product;
  const int team = THREAD / TEAM - 1, thread = THREAD % TEAM, along_n = p->c_along_n;
  if (thread == 0) ASM("cp.async.bulk.wait_group.read 1;" ::);
  Meet(WITHIN_TEAM + team, TEAM);
  UNROLL for (int i = 0; i < 4; ++i) {
    const int rows = thread / 32 * 2 + thread / 8 % 2, columns = 2 * i + thread / 16 % 2;  // in eights
    const int at = along_n ? Swizzled(8 * rows + thread % 8, columns) : Swizzled(8 * columns + thread % 8, rows);
    if (16 * i < width) StoreSixteen(SharedAddress(staged) + at, sums + 8 * i, !along_n);
  }
  // The copy engine writes whole squares, and the rest of a narrow one may be the next tile's.
  const int end = width < 64 ? Least(n + width, p->n.length) : p->n.length;
  if (s->maps_c && end == p->n.length) {
    Publish();
    Meet(WITHIN_TEAM + team, TEAM);
    if (thread == 0) StoreBox(SharedAddress(staged), &maps->c, {along_n ? n : m, along_n ? m : n, 0, 0, batch});
    return;
  }
  if (thread == 0) ASM("cp.async.bulk.commit_group;" ::);  // the wait above counts a group for each square
  const int column = n + thread - 64 < end ? (n + thread - 64) * p->n.stride[1][0] : -1;
  offsets[thread] = thread < 64 ? LocateRow(p, m + thread).second : column;
  Meet(WITHIN_TEAM + team, TEAM);
  c += batch * p->batch_stride[2] + p->origin[2];
  if (p->c_run == 8) {
    WriteRuns<uint4>(c, {staged, offsets}, along_n);
  } else if (p->c_run == 4) {
    WriteRuns<uint2>(c, {staged, offsets}, along_n);
  } else {
    WriteRuns<Element>(c, {staged, offsets}, along_n);
  }
}

FUNCTION void WritePartials(const Product* p, float* partials, const float* sums, const Tile* tile, int m) {
  const int columns = p->n.length - tile->n;
  UNROLL for (int half = 0; half < 4; half += 2) {
    if (m + RowOfSum(half) >= p->m.length) continue;
    float* row = partials + PartialIndex(p, tile->split, tile->batch, m + RowOfSum(half), tile->n);
    UNROLL for (int i = half; i < SUMS; i += 4) {
      if (ColumnOfSum(i) >= columns) continue;
      if (columns % 2 == 0) {
        *(float2*)(row + ColumnOfSum(i)) = {sums[i], sums[i + 1]};
      } else {
        row[ColumnOfSum(i)] = sums[i];
        if (ColumnOfSum(i + 1) < columns) row[ColumnOfSum(i + 1)] = sums[i + 1];
      }
    }
  }
}

template <typename One, typename Two>
FUNCTION void WritePairAs(const Product* p, void* c, long at, Two pair, int both) {
  One* to = (One*)c + at;
  if (p->c_along_n && p->c_run > 1) {
    *(Two*)to = pair;
    return;
  }
  *to = (One)pair;
  if (both) to[p->n.stride[1][0]] = (One)(pair >> 8 * sizeof(One));
}

// Two neighbours in a row of C, of which the second may be past its end.
FUNCTION void WritePair(const Product* p, void* c, long at, float first, float second, int both) {
  if (C_TYPE == TYPE) {
    WritePairAs<Element>(p, c, at, RoundPair(first, second), both);
  } else if (C_TYPE == FP32 || C_TYPE == INT32) {
    WritePairAs<unsigned>(p, c, at, __float_as_uint(first) | (unsigned long)__float_as_uint(second) << 32, both);
  } else {
    WritePairAs<unsigned char>(p, c, at, RoundToBytes(first, second), both);
  }
}

// A C of 8 or 32 bits is written straight from the registers.
FUNCTION void WriteUnstaged(const Product* p, Element* c, const float* sums, const Tile* tile, int m) {
  const int columns = p->n.length - tile->n - ColumnOfSum(0), stride = p->n.stride[1][0];
  UNROLL for (int half = 0; half < 4; half += 2) {
    if (m + RowOfSum(half) >= p->m.length) continue;
    const long row = tile->batch * p->batch_stride[2] + (m + RowOfSum(half)) * p->m.stride[1][0] +
                     (long)(tile->n + ColumnOfSum(0)) * stride;
    UNROLL for (int i = half; i < SUMS; i += 4) {
      const int column = i / 4 * 8;
      if (column >= columns) continue;
      WritePair(p, c, row + column * (SWAPPED ? stride : 1), sums[i], sums[i + 1], column + 1 < columns);
    }
  }
}

FUNCTION float Add(float a, float b) {
  return C_TYPE == INT32 ? __uint_as_float(__float_as_uint(a) + __float_as_uint(b)) : a + b;
}

// A thread's sums are dealt out, four at a time, to its counterparts in the cluster, which add them up and write them.
// They are sent, not fetched, so that no thread waits for a round trip.
FUNCTION void AddAcrossCluster(const Schedule* s, Element* c, float (*sums)[SUMS], const Tile* tile, int first_slab,
                               const float4* stages) {
  constexpr int kFours = SUMS / 4, kThreads = TURNS ? TEAM : 2 * TEAM;
  const Product* p = &s->product;
  const int sharers = s->sharers, rank = RankInCluster(), columns = p->n.length - tile->n - ColumnOfSum(0);
  const float4* inbox = stages + THREAD - TEAM;
  int rows[TEAM_SLABS][2];
  UNROLL for (int i = 0; i < 2 * TEAM_SLABS; ++i) {
    rows[i / 2][i % 2] = LocateRow(p, tile->m + 64 * (first_slab + i / 2) + RowOfSum(2 * i)).second;
  }
  AwaitCluster();  // until no block reads its stages
  int owner = 0, slot = rank;
  UNROLL for (int i = 0; i < TEAM_SLABS * kFours; ++i) {
    if ((rows[i / kFours][0] & rows[i / kFours][1]) >= 0 && i % kFours * 8 < columns) {
      SendFour(SharedAddress(inbox + slot * kThreads), owner, &sums[i / kFours][i % kFours * 4]);
    }
    if (++owner == sharers) owner = 0, slot += sharers;
  }
  MeetCluster();

  const int stride = p->n.stride[1][0];
  const long start = tile->batch * p->batch_stride[2] + p->origin[2] + (long)(tile->n + ColumnOfSum(0)) * stride;
  for (int i = rank; i < TEAM_SLABS * kFours; i += sharers) {
    const int first = i < kFours, column = (first ? i : i - kFours) * 8;
    const int upper = first ? rows[0][0] : rows[TEAM_SLABS - 1][0], lower = first ? rows[0][1] : rows[TEAM_SLABS - 1][1];
    if ((upper & lower) < 0 || column >= columns) continue;
    float total[4] = {};
    UNROLL for (int sender = 0; sender < 8; ++sender) {
      const float4 part = sender < sharers ? inbox[(i - rank + sender) * kThreads] : float4{0, 0, 0, 0};
      total[0] = Add(total[0], part.x), total[1] = Add(total[1], part.y);
      total[2] = Add(total[2], part.z), total[3] = Add(total[3], part.w);
    }
    UNROLL for (int j = 0; j < 4; j += 2) {
      const int row = j == 0 ? upper : lower;
      if (row < 0) continue;
      WritePair(p, c, start + (row + column * stride), total[j], total[j + 1], column + 1 < columns);
    }
  }
}

FUNCTION void RunTeam(const Schedule* s, const Maps* maps, const FactorAddresses* addresses, Element* c, int team,
                      char* memory, Ring* ring) {
  SHARED int boards[2][TEAM];
  const int first_slab = TURNS ? 0 : team * TEAM_SLABS;
  int turn = 1, squares = 0;
  if (TURNS && team == 1) Pass(TURN_OF_TEAM, 2 * TEAM);
  FOR_EACH_ITEM(item, s) {
    const Tile tile = TileAt(&s->product, item, TILE_M, TILE_N);
    const int steps = max(0, tile.k_end - tile.k_begin + STEP - 1) / STEP;
    turn ^= 1;
    if (TURNS && turn != team) {
      ring->lap ^= (ring->at + steps) / STAGES % 2;
      ring->at = (ring->at + steps) % STAGES;
      continue;
    }
    float sums[TEAM_SLABS][SUMS] = {};
#if FINISHES
    Sum bare[TEAM_SLABS][SUMS] = {};
    const Factors factors = ReadFactors(&s->finishing, addresses, &tile, first_slab);
    if (TURNS) Meet(TURN_OF_TEAM + team, 2 * TEAM);
    Multiply(bare, steps, first_slab, ring);
    Finish(sums, bare, &s->finishing, &factors, team, boards[team]);
#else
    if (TURNS) Meet(TURN_OF_TEAM + team, 2 * TEAM);
    Multiply(sums, steps, first_slab, ring);
#endif
    if (s->sharers > 1) return AddAcrossCluster(s, c, sums, &tile, first_slab, (const float4*)memory);
    UNROLL for (int slab = 0; slab < TEAM_SLABS; ++slab) {
      const int m = tile.m + 64 * (first_slab + slab);
      if (C_TYPE != TYPE) {
        WriteUnstaged(&s->product, c, sums[slab], &tile, m);
        continue;
      }
      if (!FINISHES && s->product.partial) {
        WritePartials(&s->product, (float*)c, sums[slab], &tile, m);
        continue;
      }
      UNROLL for (int n = 0; n < TILE_N; n += 64) {
        if (m >= s->product.m.length || tile.n + n >= s->product.n.length) continue;
        char* staged = memory + STAGES * STAGE_BYTES + (2 * team + squares++ % 2) * SLAB_BYTES;
        WriteSquare(s, maps, c, sums[slab] + n / 2, TILE_N - n, m, tile.n + n, tile.batch, staged, boards[team]);
      }
    }
  }
  if (THREAD % TEAM == 0) ASM("cp.async.bulk.wait_group.read 0;" ::);
}

extern "C" __global__ __launch_bounds__(3 * TEAM, 1) void Wgmma(const Element* a, const Element* b, Element* c,
                                                                const __grid_constant__ Schedule s,
                                                                const __grid_constant__ Maps maps,
                                                                const __grid_constant__ FactorAddresses factors) {
  extern __shared__ __align__(1024) char memory[];
  SHARED unsigned long gates[STAGES][2];
  Ring ring = {SharedAddress(memory), SharedAddress(gates), 0, 0, 0};
  const int warp = __shfl_sync(~0U, THREAD / 32, 0);
  if (THREAD < STAGES) {
    StartGate(SharedAddress(&gates[THREAD][0]), MAPPED ? 2 : TEAM);
    StartGate(SharedAddress(&gates[THREAD][1]), TURNS ? 4 : 8);
    ASM("fence.mbarrier_init.release.cluster;" ::);
  }
  if (warp == 1 && (THREAD % 32 < 2 ? MAPPED : THREAD % 32 == 2 && s.maps_c)) {
    ASM("prefetch.tensormap [%0];" ::"l"(&maps.a + THREAD % 32));
  }
  BARRIER();

  if (warp >= 4) {
    if (LENDS_REGISTERS) ASM("setmaxnreg.inc.sync.aligned.u32 224;" ::);
    FOLLOW();
    RunTeam(&s, &maps, &factors, c, warp / 4 - 1, memory, &ring);
  } else {
    if (LENDS_REGISTERS) ASM("setmaxnreg.dec.sync.aligned.u32 56;" ::);
    if (MAPPED && (warp >= 2 || !Elected())) return;
    FOR_EACH_ITEM(item, &s) {
      const Tile tile = TileAt(&s.product, item, TILE_M, TILE_N);
      if (item < BLOCKS) FOLLOW();
#if MAPPED
      if (warp == 0) {
        FetchA(&s, &maps, &tile, &ring);
      } else {
        FetchB(&s, &maps, &tile, &ring);
      }
#else
      FillStages(&s.product, a, b, &tile, &ring);
#endif
    }
    if (!MAPPED) ASM("cp.async.wait_all;" ::);
  }
}
