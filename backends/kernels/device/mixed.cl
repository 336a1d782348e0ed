// The passes around a mixed GEMM, whose product some other kernel computes in one type. These take their types at run
// time, and TYPE is FP16 so that Widen and Narrow convert that.

#define INT8 3
#define INT32 4
#define FP8 7
#define BF8 8
#define FP8_FNUZ 9
#define BF8_FNUZ 10

typedef unsigned char Byte;

FUNCTION float RealOf(unsigned bits) {
  Word word;
  word.bits = bits;
  return word.real;
}

FUNCTION unsigned BitsOf(float real) {
  Word word;
  word.real = real;
  return word.bits;
}

// A floating type of 8 bits.
typedef struct {
  int fraction_bits, bias, largest;  // the last is a code
  int fnuz;
} Format;

FUNCTION Format FormatOf(int type) {
  const int e4m3 = type == FP8 || type == FP8_FNUZ;
  Format format;
  format.fnuz = type >= FP8_FNUZ;
  format.fraction_bits = e4m3 ? 3 : 2;
  format.bias = (e4m3 ? 7 : 15) + format.fnuz;
  format.largest = format.fnuz ? 0x7F : e4m3 ? 0x7E : 0x7B;
  return format;
}

// The least positive value.
FUNCTION float StepOf(Format f) { return RealOf((unsigned)(128 - f.bias - f.fraction_bits) << 23); }

FUNCTION float Decode(Format f, int code) {
  const int magnitude = code & 0x7F;
  unsigned bits = ((unsigned)magnitude << (23 - f.fraction_bits)) + ((unsigned)(127 - f.bias) << 23);
  if (magnitude >> f.fraction_bits == 0) bits = BitsOf((float)magnitude * StepOf(f));
  if (magnitude > f.largest) bits = magnitude == 0x7C ? 0x7F800000 : 0x7FC00000;
  if (f.fnuz && code == 0x80) bits = 0x7FC00000;
  return RealOf(bits | (unsigned)(code & 0x80) << 24);
}

// To nearest, ties to even, for a magnitude below 2^22.
FUNCTION int Round(float value) { return (int)BitsOf(value + 0x1.8p23f) - (int)BitsOf(0x1.8p23f); }

FUNCTION int Encode(Format f, float value) {
  if (value != value) return f.fnuz ? 0x80 : 0x7F;
  const unsigned bits = BitsOf(value) & 0x7FFFFFFF;
  const int shift = 23 - f.fraction_bits;
  int code =
      (int)((bits + (1u << (shift - 1)) - 1 + (bits >> shift & 1)) >> shift) - ((127 - f.bias) << f.fraction_bits);
  if ((int)(bits >> 23) < 128 - f.bias) code = Round(RealOf(bits) * RealOf((254u << 23) - BitsOf(StepOf(f))));
  code = Least(code, f.largest);
  return f.fnuz && code == 0 ? 0 : code | (int)(BitsOf(value) >> 24 & 0x80);
}

FUNCTION float Load(GLOBAL const Byte* from, int type, long i) {
  if (type == FP32) return ((GLOBAL const float*)from)[i];
  if (type == FP16) return Widen(((GLOBAL const Element*)from)[i]);
  if (type == BF16) return RealOf((unsigned)((GLOBAL const Element*)from)[i] << 16);
  if (type == INT32) return (float)((GLOBAL const int*)from)[i];
  return type == INT8 ? (float)(signed char)from[i] : Decode(FormatOf(type), from[i]);
}

FUNCTION void Store(GLOBAL Byte* to, int type, long i, float value) {
  if (type == FP32) {
    ((GLOBAL float*)to)[i] = value;
  } else if (type == FP16) {
    ((GLOBAL Element*)to)[i] = Narrow(value);
  } else if (type == BF16) {
    const unsigned bits = BitsOf(value);
    ((GLOBAL Element*)to)[i] = (Element)(value != value ? 0x7FFF : (bits + 0x7FFF + (bits >> 16 & 1)) >> 16);
  } else if (type == INT8) {
    to[i] = (Byte)Round(value > 127 ? 127 : value < -128 ? -128 : value);
  } else {
    to[i] = (Byte)Encode(FormatOf(type), value);
  }
}

KERNEL Convert(GLOBAL const Byte* from, GLOBAL const Byte* unused, GLOBAL Byte* to, const Conversion c) {
  FOLLOW();
  FOR_EACH(i, c.count) Store(to, c.to, i, Load(from, c.from, i));
}

// `sums` may be `c` itself.
KERNEL Finish(GLOBAL const Byte* sums, GLOBAL const float* factors, GLOBAL Byte* c, const Finishing f) {
  FOLLOW();
  GLOBAL const Byte* bias = (GLOBAL const Byte*)(factors + f.a_scales + f.b_scales + f.c_scales);
  FOR_EACH(i, f.count) {
    const long column = i % f.columns;
    if (f.type == INT32) {
      unsigned total = f.has_bias ? ((GLOBAL const unsigned*)bias)[column] : 0;
      for (int split = 0; split < f.splits; ++split) total += (unsigned)(int)Load(sums, FP32, split * f.count + i);
      ((GLOBAL unsigned*)c)[i] = total;
      continue;
    }
    float value = 0;
    for (int split = 0; split < f.splits; ++split) value += Load(sums, f.sum_type, split * f.count + i);
    if (f.a_scales > 0) value *= factors[f.a_scales > 1 ? i / f.columns % f.rows : 0];
    if (f.b_scales > 0) value *= factors[f.a_scales + (f.b_scales > 1 ? column : 0)];
    if (f.has_bias) value += Load(bias, f.bias_type, column);
    if (f.c_scales > 0) value *= factors[f.a_scales + f.b_scales];
    Store(c, f.type, i, value);
  }
}
