// What an audit finds. docs/databases.md defines each kind, its loss and its repair.
#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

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
  kInvalidConfig,
  kUnknownConfig,
};
inline constexpr std::array<std::string_view, 14> kFindingKindNames = {
    "malformed",       "duplicate",      "unknown-solver",  "removed-solver",  "renamed-solver",
    "wrong-algorithm", "rejected",       "wrong-workspace", "impossible-time", "omitted-solver",
    "slow-winner",     "missing-tuning", "invalid-config",  "unknown-config"};

constexpr std::string_view NameOf(FindingKind kind) { return kFindingKindNames[static_cast<size_t>(kind)]; }
constexpr bool IsDoubt(FindingKind kind) { return kind >= FindingKind::kOmittedSolver; }

// Below this, a difference is the noise of launching a kernel, and no cause for doubt.
inline constexpr double kLeastDoubtMs = 0.005;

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
  FindingKinds Among(std::initializer_list<FindingKind> kinds) const {
    FindingKinds both;
    for (const FindingKind kind : kinds) both.Set(kind, Has(kind));
    return both;
  }
  void Set(FindingKind kind, bool wanted) { bits_[static_cast<size_t>(kind)] = wanted; }
  bool Has(FindingKind kind) const { return bits_[static_cast<size_t>(kind)]; }

 private:
  std::bitset<kFindingKindNames.size()> bits_;
};

// It points into the document and the judge.
struct Finding {
  FindingKind kind = FindingKind::kMalformed;
  int64_t line = 0;
  std::string_view key;     // empty if the line has none
  std::string_view solver;  // as the file spells it; empty if the finding concerns none
  std::string message;
  double loss_ms = 0;  // estimated, for each call

  // For the repair.
  bool is_sure = true;  // else the line may be right by a catalogue or a MIOpen that firstpick does not know
  int64_t right_workspace_bytes = 0;
};

}  // namespace firstpick
