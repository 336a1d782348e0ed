// From the indices of a Product to memory.

// Added to a width, it puts any position outside the bound; twice over it still fits an int.
#define NOWHERE (-(1 << 29))

FUNCTION int Quotient(int number, Divisor divisor) {
  const unsigned high = (unsigned)((unsigned long)(unsigned)number * divisor.multiplier >> 32);
  return (int)((high + (unsigned)number) >> divisor.shift);
}

// Removes the lowest digit from `number`, and returns it.
FUNCTION int TakeDigit(int* number, Divisor radix) {
  const int rest = Quotient(*number, radix);
  const int digit = *number - rest * radix.value;
  *number = rest;
  return digit;
}

// One index's share of an element's offset and position in A. Offsets into the padding may wrap; they are not read.
typedef struct ALIGNED {
  unsigned offset;
  int w, h, d;
} Place;

// What an index means to its two operands. `first` and `second` are -1 past the end and in padded channels.
typedef struct {
  Place place;
  int first, second;
} Located;

FUNCTION Located Locate(const Axis* axis, int index, int end) {
  int digit[5];
  int rest = index;
  UNROLL for (int i = 0; i < 4; ++i) digit[i] = TakeDigit(&rest, axis->radix[i]);
  digit[4] = rest;
  unsigned first = 0, second = 0;
  UNROLL for (int i = 0; i < 5; ++i) {
    first += (unsigned)digit[i] * (unsigned)axis->stride[0][i];
    second += (unsigned)digit[i] * (unsigned)axis->stride[1][i];
  }
  const int exists = index < end && digit[0] < axis->live;
  Located result;
  result.place.offset = first;
  result.place.w = exists ? digit[1] * axis->step[0] : NOWHERE;
  result.place.h = digit[2] * axis->step[1];
  result.place.d = digit[3] * axis->step[2];
  result.first = exists ? (int)first : -1;
  result.second = exists ? (int)second : -1;
  return result;
}

// As Locate on m, with A's origin and corner counted in.
FUNCTION Located LocateRow(const Product* p, int m) {
  Located row = Locate(&p->m, m, p->m.length);
  row.place.offset += (unsigned)p->origin[0];
  row.place.w += p->corner[0];
  row.place.h += p->corner[1];
  row.place.d += p->corner[2];
  return row;
}

FUNCTION int Inside(const Product* p, Place row, Place step) {
  return ((unsigned)(row.w + step.w) < (unsigned)p->bound[0]) & ((unsigned)(row.h + step.h) < (unsigned)p->bound[1]) &
         ((unsigned)(row.d + step.d) < (unsigned)p->bound[2]);
}

FUNCTION Element ReadA(const Product* p, GLOBAL const Element* a, Place row, Place step) {
  return Inside(p, row, step) ? a[row.offset + step.offset] : (Element)0;
}

// A block's part of a Product.
typedef struct {
  int m, n, batch, split, k_begin, k_end;
} Tile;

// Tiles are numbered down bands of rows, so that those running together share both operands in the cache.
FUNCTION Tile TileAt(const Product* p, int index, int tile_m, int tile_n) {
  int within = TakeDigit(&index, p->tiles);
  const int band = Quotient(within, p->band), last = band == p->last_band;
  within -= band * p->band.value;
  Tile tile;
  tile.m = (BAND_ROWS * band + (last ? TakeDigit(&within, p->last_band_rows) : within % BAND_ROWS)) * tile_m;
  tile.n = (last ? within : within / BAND_ROWS) * tile_n;
  tile.batch = TakeDigit(&index, p->batches);
  tile.split = index;
  tile.k_begin = tile.split * p->split_length;
  tile.k_end = Least(tile.k_begin + p->split_length, p->k.length);
  return tile;
}

FUNCTION long PartialIndex(const Product* p, int split, int batch, int m, int n) {
  return (((long)split * p->batch + batch) * p->m.length + m) * p->n.length + n;
}
