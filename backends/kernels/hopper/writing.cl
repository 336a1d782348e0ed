// How a team's sums reach C: through shared memory, straight from the registers, or added up across a cluster.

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
