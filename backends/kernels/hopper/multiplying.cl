// A team's sums over the stages of one tile.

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
