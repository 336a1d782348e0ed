// The `-n 8 --in_channels 64` part of a MIOpenDriver command.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "absl/status/status.h"

namespace firstpick {

struct DriverFlag {
  char letter;
  std::string_view name;
};

// Removes the next word from `rest`, without the quotes that a shell would strip. Empty at the end or at a comment.
std::string_view TakeWord(std::string_view& rest);

// Values by their flag's letter. The first mistake, in the flags or in a value that is asked for, stays in status().
class DriverFlags {
 public:
  // Without `unknown`, which takes the first flag that is passed over, every unknown flag is a mistake.
  DriverFlags(std::span<const DriverFlag> known, std::string_view arguments, std::string* unknown);

  bool Has(char letter) const { return !Text(letter).empty(); }
  std::string_view Text(char letter) const { return values_[static_cast<uint8_t>(letter)]; }
  int64_t Integer(char letter, int64_t fallback);
  // An integer from 0 to `most`.
  int64_t Choice(char letter, int64_t fallback, int64_t most);
  void Refuse(char letter, std::string_view expected);

  const absl::Status& status() const { return status_; }

 private:
  const DriverFlag* Find(std::string_view word) const;

  std::span<const DriverFlag> known_;
  std::array<std::string_view, 128> values_{};
  absl::Status status_;
};

}  // namespace firstpick
