#include "engine/db/entry.h"

#include <array>

#include "engine/base/status.h"
#include "engine/base/text.h"
#include "engine/problem/key.h"

namespace firstpick {
namespace {

constexpr std::string_view kAlgorithmStem = "miopenConvolution";
constexpr std::array<std::string_view, 3> kDirectionParts = {"FwdAlgo", "BwdDataAlgo", "BwdWeightsAlgo"};

// MIOpen has no find-db for GEMMs, so theirs carry the bare name.
bool IsAlgorithmOf(std::string_view name, const Problem& problem) {
  const auto* const p = std::get_if<Convolution>(&problem);
  if (p != nullptr && !(ConsumePrefix(name, kAlgorithmStem) &&
                        ConsumePrefix(name, kDirectionParts[static_cast<size_t>(p->direction)]))) {
    return false;
  }
  return ParseEnum<Algorithm>(kAlgorithmNames, name).has_value();
}

}  // namespace

absl::StatusOr<EntryText> ParseEntry(std::string_view text, const Problem& problem) {
  std::string_view rest = text;
  const std::string_view head = Trim(TakeUntil(rest, ':'));
  const bool older_form = head.starts_with(kAlgorithmStem);
  const std::string_view solver = older_form ? Trim(TakeUntil(rest, ',')) : head;
  const std::string_view time = Trim(TakeUntil(rest, ','));
  const std::string_view workspace = Trim(TakeUntil(rest, ','));
  if (solver.empty() || rest.empty()) return BadInput("the entry %s is incomplete", Quoted(text));

  const std::string_view algorithm = older_form ? head : Trim(rest);
  if (!IsAlgorithmOf(algorithm, problem)) return BadInput("%s is not an algorithm of this problem", Quoted(algorithm));
  const std::optional<double> time_ms = ParseNumber<double>(time);
  if (!time_ms) return BadInput("%s is not a time", Quoted(time));
  const std::optional<int64_t> bytes = ParseNumber<int64_t>(workspace);
  if (!bytes || *bytes < 0) return BadInput("%s is not a workspace size", Quoted(workspace));
  return EntryText{solver, *time_ms, *bytes};
}

void AppendRecord(std::string& out, const Problem& problem, std::span<const Solution> solutions) {
  std::string stem;
  if (const auto* const p = std::get_if<Convolution>(&problem)) {
    stem.append(kAlgorithmStem).append(kDirectionParts[static_cast<size_t>(p->direction)]);
  }
  AppendKey(out, problem);
  for (const Solution& solution : solutions) {
    absl::StrAppendFormat(&out, "%c%s:%.6g,%d,%s%s", &solution == solutions.data() ? '=' : ';', solution.solver->name,
                          solution.time_ms, solution.workspace_bytes, stem, NameOf(solution.solver->algorithm));
  }
  out += '\n';
}

}  // namespace firstpick
