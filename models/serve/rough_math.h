// Arithmetic for features, which a loop can do on vectors if it is compiled with EXACT_VECTOR_COPTS. With std::min or
// std::clamp in it, GCC leaves branches there.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>

namespace firstpick::models {

[[gnu::always_inline]] inline float Clamp(float value, float least, float most) {
  return std::fmin(std::fmax(value, least), most);
}

// Exact at the powers of two and straight between them, which is all that a feature needs.
[[gnu::always_inline]] inline float RoughLog2(float value) {
  return static_cast<float>(std::bit_cast<int32_t>(value)) * 0x1p-23F - 127;
}

// For a positive value. std::ceil is a call where SSE4 is not assumed.
[[gnu::always_inline]] inline float Ceil(float value) {
  const auto whole = static_cast<float>(static_cast<int32_t>(std::fmin(value, 0x1p30F)));
  return std::fmax(value, whole < value ? whole + 1 : whole);
}

}  // namespace firstpick::models
