#include "engine/miopen/driver_flags.h"

#include <algorithm>
#include <vector>

#include "engine/base/status.h"
#include "engine/base/text.h"

namespace firstpick {
namespace {

absl::Status UnknownFlag(std::span<const DriverFlag> known, std::string_view word) {
  if (!word.starts_with('-')) return BadInput("expected a flag, found %s", Quoted(word));
  if (word.find('=') != std::string_view::npos || (word.size() > 2 && IsDigit(word[2]))) {
    return BadInput("%s: a flag and its value are separate words", Quoted(word));
  }
  std::vector<std::string> spellings;
  for (const DriverFlag& flag : known) spellings.push_back(absl::StrFormat("--%s", flag.name));
  return BadInput("%s", UnknownName("flag", word, std::vector<std::string_view>(spellings.begin(), spellings.end())));
}

// Not a misspelling of a known flag, which would leave a size at its default.
bool MayBeNewer(std::span<const DriverFlag> known, std::string_view word) {
  if (word.size() == 2 && word[0] == '-') {
    const std::string letter = ToLower(word.substr(1));
    return std::ranges::none_of(known, [&](const DriverFlag& flag) { return ToLower({&flag.letter, 1}) == letter; });
  }
  return word.starts_with("--") && word.find('=') == std::string_view::npos &&
         !UnknownFlag(known, word).ToString().ends_with('?');
}

}  // namespace

std::string_view TakeWord(std::string_view& rest) {
  std::string_view word;
  do {
    const auto first = std::ranges::find_if_not(rest, [](char c) { return IsSpace(c); });
    const auto last = std::find_if(first, rest.end(), [](char c) { return IsSpace(c); });
    word = {first, last};
    rest = {last, rest.end()};
    // The marks by which sh, cmd and PowerShell continue a line; sh's may touch the word before it.
    if (word.size() > 1 && (rest.starts_with('\n') || rest.starts_with('\r'))) ConsumeSuffix(word, "\\");
  } while (word == "\\" || word == "^" || word == "`");
  if (word.starts_with('#')) return rest = {};
  if (word.size() > 2 && (word.front() == '\'' || word.front() == '"') && word.back() == word.front()) {
    return word.substr(1, word.size() - 2);
  }
  return word;
}

DriverFlags::DriverFlags(std::span<const DriverFlag> known, std::string_view arguments, std::string* unknown)
    : known_(known) {
  for (std::string_view word = TakeWord(arguments); !word.empty(); word = TakeWord(arguments)) {
    const DriverFlag* const flag = Find(word);
    if (flag == nullptr) {
      if (unknown == nullptr || !MayBeNewer(known_, word)) {
        status_ = UnknownFlag(known_, word);
        return;
      }
      if (unknown->empty()) *unknown = word;
      std::string_view rest = arguments;
      if (const std::string_view value = TakeWord(rest); !value.starts_with('-') || ParseNumber<double>(value)) {
        arguments = rest;
      }
      continue;
    }
    const std::string_view value = TakeWord(arguments);
    if (value.empty() || (value.size() > 1 && value[0] == '-' && !IsDigit(value[1]) && Find(value) != nullptr)) {
      status_ = BadInput("%s has no value", word);
      return;
    }
    values_[static_cast<uint8_t>(flag->letter)] = value;
  }
}

const DriverFlag* DriverFlags::Find(std::string_view word) const {
  auto found = known_.end();
  if (ConsumePrefix(word, "--")) {
    found = std::ranges::find(known_, word, &DriverFlag::name);
  } else if ((ConsumePrefix(word, "-\\") || ConsumePrefix(word, "-")) && word.size() == 1) {
    found = std::ranges::find(known_, word.front(), &DriverFlag::letter);
  }
  return found == known_.end() ? nullptr : &*found;
}

int64_t DriverFlags::Integer(char letter, int64_t fallback) {
  if (!Has(letter)) return fallback;
  const std::optional<int64_t> value = ParseNumber<int64_t>(Text(letter));
  if (!value) Refuse(letter, "an integer that fits 64 bits");
  return value.value_or(fallback);
}

int64_t DriverFlags::Choice(char letter, int64_t fallback, int64_t most) {
  const int64_t value = Integer(letter, fallback);
  if (value >= 0 && value <= most) return value;
  Refuse(letter, absl::StrFormat("from 0 to %d", most));
  return fallback;
}

void DriverFlags::Refuse(char letter, std::string_view expected) {
  const std::string_view name = std::ranges::find(known_, letter, &DriverFlag::letter)->name;
  status_.Update(BadInput("-%c (--%s) must be %s, not %s", letter, name, expected, Quoted(Text(letter))));
}

}  // namespace firstpick
