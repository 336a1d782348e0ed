#include "engine/run/element.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

namespace firstpick {
namespace {

// FNUZ has an exponent bias larger by one, and no infinity or negative zero: that code is its only NaN.
double DecodeEightBits(DataType type, int code) {
  const bool fnuz = type == DataType::kFp8Fnuz || type == DataType::kBf8Fnuz;
  const int fraction_bits = SignificantBits(type) - 1;
  const int magnitude = code & 0x7F;
  if (fnuz ? code == 0x80 : magnitude >= (type == DataType::kFp8 ? 0x7F : 0x7C)) return NAN;
  const int bias = (1 << (6 - fraction_bits)) - (fnuz ? 0 : 1);
  const int exponent = magnitude >> fraction_bits;
  const int significand = magnitude % (1 << fraction_bits) + (exponent > 0 ? 1 << fraction_bits : 0);
  return std::ldexp(code == magnitude ? significand : -significand, std::max(exponent, 1) - bias - fraction_bits);
}

// Magnitudes rise with their codes.
int EncodeEightBits(DataType type, double value) {
  int code = 0;
  for (int bit = 0x40; bit > 0; bit /= 2) code += DecodeEightBits(type, code + bit) <= std::abs(value) ? bit : 0;
  return value < 0 && code > 0 ? code | 0x80 : code;
}

}  // namespace

double DecodeElement(DataType type, const char* bytes) {
  uint32_t bits = 0;
  std::memcpy(&bits, bytes, static_cast<size_t>(SizeOf(type)));
  if (type == DataType::kInt8) return static_cast<int8_t>(bits);
  if (type == DataType::kInt32) return static_cast<int32_t>(bits);
  if (SizeOf(type) == 1) return DecodeEightBits(type, static_cast<int>(bits));
  if (type == DataType::kFp16) return static_cast<float>(std::bit_cast<_Float16>(static_cast<uint16_t>(bits)));
  return std::bit_cast<float>(type == DataType::kBf16 ? bits << 16 : bits);
}

void EncodeElement(DataType type, double value, char* bytes) {
  auto bits = std::bit_cast<uint32_t>(static_cast<float>(value));
  if (type == DataType::kBf16) bits >>= 16;
  if (type == DataType::kFp16) bits = std::bit_cast<uint16_t>(static_cast<_Float16>(static_cast<float>(value)));
  if (type == DataType::kInt8 || type == DataType::kInt32) bits = static_cast<uint32_t>(static_cast<int32_t>(value));
  if (type >= DataType::kFp8) bits = static_cast<uint32_t>(EncodeEightBits(type, value));
  std::memcpy(bytes, &bits, static_cast<size_t>(SizeOf(type)));
}

int SignificantBits(DataType type) {
  if (type >= DataType::kFp8) return type == DataType::kFp8 || type == DataType::kFp8Fnuz ? 4 : 3;
  return type == DataType::kFp16 ? 11 : type == DataType::kBf16 ? 8 : 24;
}

double TruncateToEightBits(DataType type, double value) { return DecodeEightBits(type, EncodeEightBits(type, value)); }

}  // namespace firstpick
