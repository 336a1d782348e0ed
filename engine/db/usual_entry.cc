#include "engine/db/usual_entry.h"

#include <array>
#include <cstring>

#include "engine/base/text.h"

namespace firstpick {
namespace {

// With at most this many digits, the digits and the power of ten are exact doubles, and their quotient rounds right.
constexpr size_t kMostDigits = 15;
constexpr std::array<double, kMostDigits + 1> kPowersOfTen = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                              1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};

// With its length known, the comparison compiles to a few loads.
template <size_t kSize>
bool Skip(std::string_view& text, const char (&literal)[kSize]) {
  if (text.size() < kSize - 1 || std::memcmp(&text.front(), literal, kSize - 1) != 0) return false;
  text.remove_prefix(kSize - 1);
  return true;
}

bool SkipAlgorithm(std::string_view& text, Direction direction) {
  return Skip(text, "miopenConvolution") &&
         (direction == Direction::kForward        ? Skip(text, "FwdAlgo")
          : direction == Direction::kBackwardData ? Skip(text, "BwdDataAlgo")
                                                  : Skip(text, "BwdWeightsAlgo")) &&
         (Skip(text, "ImplicitGEMM") || Skip(text, "Direct") || Skip(text, "GEMM") || Skip(text, "Winograd"));
}

// Appends the leading digits to `value`, and counts them. The caller refuses a count at which `value` may wrap.
size_t TakeDigits(std::string_view& text, uint64_t& value) {
  size_t count = 0;
  for (; count < text.size() && IsDigit(text[count]); ++count)
    value = value * 10 + static_cast<uint64_t>(text[count] - '0');
  text.remove_prefix(count);
  return count;
}

// "TIME,WORKSPACE,"
bool TakeNumbers(std::string_view& text, EntryText& entry) {
  uint64_t digits = 0;
  const size_t whole = TakeDigits(text, digits);
  const size_t decimals = Skip(text, ".") ? TakeDigits(text, digits) : 0;
  if (whole == 0 || whole + decimals > kMostDigits || !Skip(text, ",")) return false;
  entry.time_ms = static_cast<double>(digits) / kPowersOfTen[decimals];
  uint64_t bytes = 0;
  const size_t count = TakeDigits(text, bytes);
  entry.workspace_bytes = static_cast<int64_t>(bytes);
  return count > 0 && count <= kMostDigits && Skip(text, ",");
}

}  // namespace

std::optional<EntryText> TakeUsualEntry(std::string_view& values, const Problem& problem) {
  const auto* const p = std::get_if<Convolution>(&problem);
  if (p == nullptr) return std::nullopt;
  std::string_view rest = values;
  std::string_view text = TakeUntil(rest, ';');
  const bool older_form = text.starts_with('m');
  if (older_form && !(SkipAlgorithm(text, p->direction) && Skip(text, ":"))) return std::nullopt;
  EntryText entry{.solver = TakeUntil(text, older_form ? ',' : ':')};
  if (entry.solver.empty() || IsSpace(entry.solver.front()) || IsSpace(entry.solver.back())) return std::nullopt;
  if (!TakeNumbers(text, entry)) return std::nullopt;
  if (older_form ? text.empty() : !(SkipAlgorithm(text, p->direction) && text.empty())) return std::nullopt;
  values = rest;
  return entry;
}

}  // namespace firstpick
