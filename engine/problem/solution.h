// A solver, and its place in a ranked list.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "engine/problem/problem.h"
#include "engine/problem/version.h"

namespace firstpick {

enum class Algorithm : uint8_t { kGemm, kDirect, kFft, kWinograd, kImplicitGemm };
inline constexpr std::array<std::string_view, 5> kAlgorithmNames = {"GEMM", "Direct", "FFT", "Winograd",
                                                                    "ImplicitGEMM"};

// The layer that gave a time, the most trusted first.
enum class Source : uint8_t { kUserDb, kSystemDb, kModel, kRule };
inline constexpr std::array<std::string_view, 4> kSourceNames = {"user-db", "system-db", "model", "rule"};

// Whose measurements or model gave a time: the device's own, those of a part with another number of units, or those of
// another architecture.
enum class Borrowing : uint8_t { kNone, kOtherPart, kOtherArchitecture };

constexpr std::string_view NameOf(Algorithm algorithm) { return kAlgorithmNames[static_cast<size_t>(algorithm)]; }
constexpr std::string_view NameOf(Source source) { return kSourceNames[static_cast<size_t>(source)]; }
constexpr bool IsMeasured(Source source) { return source <= Source::kSystemDb; }

// What a catalogue says of a solver in one configuration, apart from its expressions. A solver with parameters has one
// of these for each choice of their values. docs/rules.md describes the fields.
struct Solver {
  // What records and tables call it: "Tiled[64,2]", or the name alone.
  std::string Label() const { return config.empty() ? name : name + '[' + config + ']'; }
  // By its name, which stands for every configuration, or by a label that it has or had.
  bool IsCalled(std::string_view text) const { return name == text || std::ranges::count(aliases, text) > 0; }
  bool IsIn(Version version) const { return (!since || *since <= version) && (!until || version <= *until); }
  bool IsOn(std::string_view architecture) const {
    return architectures.empty() || std::ranges::count(architectures, architecture) > 0;
  }

  std::string name;                  // in the chosen version
  std::vector<std::string> aliases;  // every label that it has had, the newest first
  int64_t id = 0;
  Algorithm algorithm = Algorithm::kDirect;
  Operation operation = Operation::kConvolution;
  bool needs_compile = false;
  bool tunable = false;
  std::optional<Version> since;
  std::optional<Version> until;
  std::vector<std::string> architectures;  // empty for all
  std::vector<std::string> disabled_by;
  std::string enabled_by;
  std::string timed_as;
  std::string undecided;
  std::string defined_at;   // "file:line"
  std::string config = {};  // the values of its parameters, as in "64,2"
  // A check of its results vouches for one problem, or else for all of that type, direction and layout.
  bool checked_per_problem = true;
  // False where its kernel differs so much from those of other architectures that their models would mislead.
  bool borrows_model = true;
  std::vector<std::string> parameters = {};  // their names, in the order of `config`
  std::string rule_file = {};                // solvers of one file are related
};

struct Solution {
  const Solver* solver = nullptr;  // owned by the ranker
  double time_ms = 0;
  // Meant to hold the true time four times in five.
  double time_low_ms = 0;
  double time_high_ms = 0;
  int64_t workspace_bytes = 0;
  Source source = Source::kRule;
  bool deterministic = true;
  Borrowing borrowing = Borrowing::kNone;
  std::string_view borrowed_from = {};  // the lender's name, for display
  std::string_view config = {};         // empty for a solver that has none
  // The measured solver that it follows in the list, although its estimate is the shorter time.
  const Solver* held_behind = nullptr;

  bool operator==(const Solution&) const = default;
};

using Ranking = absl::InlinedVector<Solution, 12>;

}  // namespace firstpick
