// What an audit finds. docs/databases.md defines each kind, its loss and its repair.
#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "engine/problem/solution.h"

namespace firstpick {

enum class FindingKind : uint8_t {
  // Faults, which a repair mends.
  kMalformed,
  kDuplicate,
  kUnknownSolver,
  kRemovedSolver,
  kRenamedSolver,
  kWrongAlgorithm,
  kRejected,
  kWrongWorkspace,
  kImpossibleTime,
  // Doubts, which only a new measurement settles.
  kOmittedSolver,
  kSlowWinner,
  kMissingTuning,
};
inline constexpr std::array<std::string_view, 12> kFindingKindNames = {
    "malformed", "duplicate",       "unknown-solver",  "removed-solver", "renamed-solver", "wrong-algorithm",
    "rejected",  "wrong-workspace", "impossible-time", "omitted-solver", "slow-winner",    "missing-tuning"};

constexpr std::string_view NameOf(FindingKind kind) { return kFindingKindNames[static_cast<size_t>(kind)]; }
constexpr bool IsDoubt(FindingKind kind) { return kind >= FindingKind::kOmittedSolver; }

class FindingKinds {
 public:
  static FindingKinds All() {
    FindingKinds all;
    all.bits_.set();
    return all;
  }
  static FindingKinds Faults() { return All().WithoutDoubts(); }

  FindingKinds WithoutDoubts() const {
    FindingKinds faults = *this;
    for (size_t i = 0; i < bits_.size(); ++i) faults.bits_[i] = bits_[i] && !IsDoubt(static_cast<FindingKind>(i));
    return faults;
  }
  void Set(FindingKind kind, bool wanted) { bits_[static_cast<size_t>(kind)] = wanted; }
  bool Has(FindingKind kind) const { return bits_[static_cast<size_t>(kind)]; }

 private:
  std::bitset<kFindingKindNames.size()> bits_;
};

struct Finding {
  FindingKind kind = FindingKind::kMalformed;
  int64_t line = 0;
  std::string key;     // empty if the line has none
  std::string solver;  // as the file spells it; empty if the finding concerns none
  std::string message;
  double loss_ms = 0;  // estimated, for each call

  // For the repair.
  std::optional<size_t> record = std::nullopt;  // into DbDocument::records, if the line gave one
  const Solver* known_as = nullptr;
  int64_t right_workspace_bytes = 0;
};

}  // namespace firstpick
