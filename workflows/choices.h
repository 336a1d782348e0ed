// What every workflow is told, and how it speaks to its caller. A workflow returns data and prints nothing.
#pragma once

#include <functional>
#include <string_view>

#include "absl/status/statusor.h"
#include "firstpick/firstpick.h"

namespace firstpick::workflows {

// What the user chose. A workflow fills in the rest from its input, such as the device that a log names.
struct Choices {
  Options options = {};
  Limits limits = {};
  bool version_is_given = false;  // else `options.miopen_version` is only the default
};

// Hears of damage in the input and of guesses, as they come up.
using Notify = std::function<void(std::string_view)>;
// Hears how much of a long step is done, from 0 to 1.
using Progress = std::function<void(std::string_view step, double done)>;

// The files that a job reads: its own, and those that the options name.
std::vector<std::string> InputsOf(std::vector<std::string> own, const Options& options);

// Creates the ranker and passes on its notes.
absl::StatusOr<Ranker> OpenRanker(const Options& options, const Notify& notify);

// That each excluded solver is one of the ranker's.
absl::Status CheckLimits(const Limits& limits, const Ranker& ranker);

}  // namespace firstpick::workflows
