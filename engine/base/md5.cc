#include "engine/base/md5.h"

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>

namespace firstpick {
namespace {

using State = std::array<uint32_t, 4>;
constexpr size_t kBlockBytes = 64;

uint32_t WordAt(std::string_view block, size_t index) {
  uint32_t word = 0;
  for (size_t i = 0; i < 4; ++i) word |= uint32_t{static_cast<uint8_t>(block[4 * index + i])} << (8 * i);
  return word;
}

void Digest(std::string_view block, State& state) {
  constexpr std::array<int, 16> kRotations = {7, 12, 17, 22, 5, 9, 14, 20, 4, 11, 16, 23, 6, 10, 15, 21};
  auto [a, b, c, d] = state;
  for (size_t step = 0; step < 64; ++step) {
    const size_t round = step / 16;
    const State mixes = {(b & c) | (~b & d), (d & b) | (~d & c), b ^ c ^ d, c ^ (b | ~d)};
    const std::array<size_t, 4> words = {step, 5 * step + 1, 3 * step + 5, 7 * step};
    const auto constant = static_cast<uint32_t>(std::ldexp(std::abs(std::sin(static_cast<double>(step + 1))), 32));
    const uint32_t sum = a + mixes[round] + constant + WordAt(block, words[round] % 16);
    a = d;
    d = c;
    c = b;
    b += std::rotl(sum, kRotations[4 * round + step % 4]);
  }
  state = {state[0] + a, state[1] + b, state[2] + c, state[3] + d};
}

}  // namespace

std::string Md5Hex(std::string_view text) {
  std::string padded(text);
  padded += '\x80';
  while (padded.size() % kBlockBytes != kBlockBytes - 8) padded += '\0';
  for (size_t i = 0; i < 8; ++i) padded += static_cast<char>((uint64_t{text.size()} * 8) >> (8 * i));

  State state = {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476};
  for (size_t start = 0; start < padded.size(); start += kBlockBytes) {
    Digest(std::string_view(padded).substr(start, kBlockBytes), state);
  }
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string hex;
  for (const uint32_t word : state) {
    for (const int shift : {4, 0, 12, 8, 20, 16, 28, 24}) hex += kDigits[(word >> shift) & 15];
  }
  return hex;
}

}  // namespace firstpick
