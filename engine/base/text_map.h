// A hash map for short texts that are looked up millions of times. Its hash is inlined, which Abseil's is not.
#pragma once

#include <cstdint>
#include <cstring>
#include <functional>
#include <string>
#include <string_view>

#include "absl/container/flat_hash_map.h"

namespace firstpick {

struct ShortTextHash {
  using is_transparent = void;

  size_t operator()(std::string_view text) const {
    const size_t size = text.size();
    if (size < 8) return std::hash<std::string_view>()(text);
    uint64_t hash = 0x9E3779B97F4A7C15 + size;
    const auto add = [&](size_t first, size_t second) {
      const __uint128_t product = __uint128_t{Word(text[first]) ^ hash} * (Word(text[second]) ^ 0xD6E8FEB86659FD93);
      hash = static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64);
    };
    for (size_t at = 0; at + 16 < size; at += 16) add(at, at + 8);
    add(size < 16 ? 0 : size - 16, size - 8);
    return hash;
  }

 private:
  static uint64_t Word(const char& first) {
    uint64_t word = 0;
    std::memcpy(&word, &first, sizeof word);
    return word;
  }
};

// `find` takes a string_view.
template <typename Value>
using TextMap = absl::flat_hash_map<std::string, Value, ShortTextHash, std::equal_to<>>;

}  // namespace firstpick
