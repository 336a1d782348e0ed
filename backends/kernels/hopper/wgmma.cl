// A Product on Hopper's warpgroup matrix instructions. Blocks stay, and go from tile to tile. One
// warpgroup fills a ring of stages in shared memory, and two teams, each a warpgroup, multiply and write the result.

FUNCTION int FirstItem(const Schedule* s) {
  return s->sharers > 1 ? RankInCluster() * (BLOCKS / s->sharers) + BLOCK / s->sharers : BLOCK;
}
#define FOR_EACH_ITEM(item, s) for (int item = FirstItem(s); item < (s)->items; item += BLOCKS)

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
