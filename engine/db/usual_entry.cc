#include "engine/db/usual_entry.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "engine/base/text.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace firstpick {
namespace {

// With at most this many digits, the digits and the power of ten are exact doubles, and their quotient rounds right.
constexpr size_t kMostDigits = 15;
constexpr auto kPowersOfTen = [] {
  std::array<uint64_t, kMostDigits + 1> powers{1};
  for (size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * 10;
  return powers;
}();

// The signed conversion is one instruction.
double Real(uint64_t small) { return static_cast<double>(static_cast<int64_t>(small)); }

template <size_t kWidth>
uint64_t Load(const char& first) {
  uint64_t word = 0;
  std::memcpy(&word, &first, kWidth);
  return word;
}

// Compares overlapping words. For memcmp GCC would make a call, on the paths that it guesses to be cold.
template <size_t kSize>
bool Skip(std::string_view& text, const char (&literal)[kSize]) {
  constexpr size_t kLength = kSize - 1;
  constexpr size_t kWidth = std::bit_floor(std::min<size_t>(kLength, 8));
  if (text.size() < kLength) return false;
  const auto differs = [&](size_t at) { return Load<kWidth>(text[at]) ^ Load<kWidth>(literal[at]); };
  static_assert(kLength <= 3 * kWidth);
  if ((differs(0) | differs(kLength > 2 * kWidth ? kWidth : 0) | differs(kLength - kWidth)) != 0) return false;
  text.remove_prefix(kLength);
  return true;
}

bool TakeAlgorithm(std::string_view& text, Direction direction, EntryText& entry) {
  const auto is = [&](Algorithm algorithm) { return (entry.algorithm = algorithm).has_value(); };
  return Skip(text, "miopenConvolution") &&
         (direction == Direction::kForward        ? Skip(text, "FwdAlgo")
          : direction == Direction::kBackwardData ? Skip(text, "BwdDataAlgo")
                                                  : Skip(text, "BwdWeightsAlgo")) &&
         ((Skip(text, "ImplicitGEMM") && is(Algorithm::kImplicitGemm)) ||
          (Skip(text, "Direct") && is(Algorithm::kDirect)) || (Skip(text, "GEMM") && is(Algorithm::kGemm)) ||
          (Skip(text, "Winograd") && is(Algorithm::kWinograd)));
}

// Removes and gives the text ahead of the first `stop`, ';' or '='.
std::string_view TakeField(std::string_view& text, char stop) {
  size_t size = 0;
  const auto take = [&] {
    const std::string_view field(text.begin(), text.begin() + size);
    text.remove_prefix(size);
    return field;
  };
#ifdef __SSE2__
  for (; size + 16 <= text.size(); size += 16) {
    const __m128i bytes = _mm_loadu_si128(reinterpret_cast<const __m128i*>(&text[size]));
    const auto equal = [&](char c) { return _mm_cmpeq_epi8(bytes, _mm_set1_epi8(c)); };
    if (const int found = _mm_movemask_epi8(equal(stop) | equal(';') | equal('='))) {
      size += static_cast<size_t>(std::countr_zero(static_cast<unsigned>(found)));
      return take();
    }
  }
#endif
  while (size < text.size() && text[size] != stop && text[size] != ';' && text[size] != '=') ++size;
  return take();
}

// Appends the leading digits to `value`, and counts them. The caller refuses a count at which `value` may wrap.
size_t TakeDigits(std::string_view& text, uint64_t& value) {
  size_t count = 0;
  for (; count < text.size() && IsDigit(text[count]); ++count) {
    value = value * 10 + static_cast<uint64_t>(text[count] - '0');
  }
  text.remove_prefix(count);
  return count;
}

// The same, with the first eight read as one word: a processor cannot foresee where a loop over them would end.
size_t TakeManyDigits(std::string_view& text, uint64_t& value) {
  constexpr uint64_t kEachByte = 0x0101010101010101;
  static_assert(std::endian::native == std::endian::little);
  if (text.size() < 8) return TakeDigits(text, value);
  uint64_t word = Load<8>(text.front()) ^ (kEachByte * '0');
  // Adding 118 sets the top bit of a byte above 9. A carry spoils only the bytes after the first such.
  const size_t count = static_cast<size_t>(std::countr_zero((word | (word + kEachByte * 118)) & kEachByte * 128)) / 8;
  if (count == 0) return 0;
  word <<= 64 - 8 * count;
  word = (word * 10 + (word >> 8)) & 0x00FF00FF00FF00FF;
  word = (word * 100 + (word >> 16)) & 0x0000FFFF0000FFFF;
  value = value * kPowersOfTen[count] + static_cast<uint32_t>(word * 10000 + (word >> 32));
  text.remove_prefix(count);
  return count < 8 ? count : count + TakeDigits(text, value);
}

// "TIME,WORKSPACE,", into a new entry.
bool TakeNumbers(std::string_view& text, EntryText& entry) {
  uint64_t digits = 0;
  const size_t whole = TakeDigits(text, digits);
  const size_t decimals = Skip(text, ".") ? TakeManyDigits(text, digits) : 0;
  if (whole == 0 || whole + decimals > kMostDigits || !Skip(text, ",")) return false;
  entry.time_ms = Real(digits) / Real(kPowersOfTen[decimals]);
  if (Skip(text, "0,")) return true;
  uint64_t bytes = 0;
  const size_t count = TakeManyDigits(text, bytes);
  entry.workspace_bytes = static_cast<int64_t>(bytes);
  return count > 0 && count <= kMostDigits && Skip(text, ",");
}

bool TakeEntry(std::string_view& values, Direction direction, EntryText& entry) {
  std::string_view text = values;
  const bool older_form = text.starts_with('m');
  if (older_form && !(TakeAlgorithm(text, direction, entry) && Skip(text, ":"))) return false;
  entry.solver = older_form ? TakeField(text, ',') : TakeField(text, ':');
  if (entry.solver.empty() || IsSpace(entry.solver.front()) || IsSpace(entry.solver.back())) return false;
  if (!(older_form ? Skip(text, ",") : Skip(text, ":")) || !TakeNumbers(text, entry)) return false;
  if (older_form ? TakeField(text, ';').empty() : !TakeAlgorithm(text, direction, entry)) return false;
  entry.text = values.substr(0, values.size() - text.size());
  if (!text.empty() && !Skip(text, ";")) return false;
  values = text;
  return true;
}

}  // namespace

[[gnu::flatten]] bool TakeUsualEntry(std::string_view& values, Direction direction, std::vector<EntryText>& entries) {
  if (TakeEntry(values, direction, entries.emplace_back())) return true;
  entries.pop_back();
  return false;
}

}  // namespace firstpick
