// The ring of stages in shared memory, and the two ways to fill it: by the copy engine, or by threads.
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
