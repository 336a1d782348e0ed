// 64-bit size arithmetic that reports overflow.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>

namespace firstpick {

inline std::optional<int64_t> CheckedProduct(std::initializer_list<int64_t> factors) {
  int64_t product = 1;
  for (const int64_t factor : factors) {
    if (__builtin_mul_overflow(product, factor, &product)) return std::nullopt;
  }
  return product;
}

// For a non-negative `value` and a positive `divisor`.
constexpr int64_t CeilDiv(int64_t value, int64_t divisor) { return value / divisor + (value % divisor != 0 ? 1 : 0); }

}  // namespace firstpick
