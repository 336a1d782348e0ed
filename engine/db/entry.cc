#include "engine/db/entry.h"

#include <algorithm>
#include <array>

#include "engine/base/real_text.h"
#include "engine/base/status.h"
#include "engine/base/text.h"
#include "engine/miopen/key.h"

namespace firstpick {
namespace {

constexpr std::string_view kAlgorithmStem = "miopenConvolution";
constexpr std::array<std::string_view, 3> kDirectionParts = {"FwdAlgo", "BwdDataAlgo", "BwdWeightsAlgo"};

}  // namespace

// MIOpen has no find-db for GEMMs, so theirs carry the bare name.
std::optional<Algorithm> ParseAlgorithm(std::string_view name, const Problem& problem) {
  const auto* const p = std::get_if<Convolution>(&problem);
  if (p != nullptr && !(ConsumePrefix(name, kAlgorithmStem) &&
                        ConsumePrefix(name, kDirectionParts[static_cast<size_t>(p->direction)]))) {
    return std::nullopt;
  }
  return ParseEnum<Algorithm>(kAlgorithmNames, name);
}

absl::StatusOr<EntryFields> SplitEntry(std::string_view text) {
  std::string_view rest = Trim(text);
  ConsumeSuffix(rest, kPredictionMark);
  const std::string_view head = Trim(TakeUntil(rest, ':'));
  const bool older_form = head.starts_with(kAlgorithmStem);
  const std::string_view solver = older_form ? Trim(TakeUntil(rest, ',')) : head;
  const std::string_view time = Trim(TakeUntil(rest, ','));
  const std::string_view workspace = Trim(TakeUntil(rest, ','));
  if (solver.empty() || rest.empty()) return BadInput("the entry %s is incomplete", Quoted(text));
  return EntryFields{solver, time, workspace, older_form ? head : Trim(rest), older_form};
}

absl::StatusOr<EntryText> ParseEntryNumbers(const EntryFields& fields) {
  const std::optional<double> time_ms = ParseNumber<double>(fields.time);
  if (!time_ms) return BadInput("%s is not a time", Quoted(fields.time));
  const std::optional<int64_t> bytes = ParseNumber<int64_t>(fields.workspace);
  if (!bytes || *bytes < 0) return BadInput("%s is not a workspace size", Quoted(fields.workspace));
  return EntryText{fields.solver, *time_ms, *bytes};
}

std::string JoinEntry(const EntryFields& fields) {
  return absl::StrFormat("%s:%s,%s,%s", fields.solver, fields.time, fields.workspace, fields.algorithm);
}

std::string AlgorithmName(Algorithm algorithm, const Problem& problem) {
  std::string name;
  if (const auto* const p = std::get_if<Convolution>(&problem)) {
    name.append(kAlgorithmStem).append(kDirectionParts[static_cast<size_t>(p->direction)]);
  }
  return name.append(NameOf(algorithm));
}

std::string FormatEntry(const EntryText& entry, Algorithm algorithm, const Problem& problem) {
  return JoinEntry({entry.solver, FormatReal(entry.time_ms), std::to_string(entry.workspace_bytes),
                    AlgorithmName(algorithm, problem)});
}

void AppendEntries(std::string& out, const Problem& problem, std::span<const EntryText> entries) {
  const bool stays_older = std::ranges::all_of(entries, [&](const EntryText& entry) {
    const EntryFields read = SplitEntry(entry.text).value();
    return read.older_form && read.solver == entry.solver &&
           ParseAlgorithm(read.algorithm, problem) == entry.algorithm &&
           ParseNumber<int64_t>(read.workspace) == entry.workspace_bytes;
  });
  AppendKey(out, problem);
  char separator = '=';
  for (const EntryText& entry : entries) {
    const EntryFields read = SplitEntry(entry.text).value();
    const std::string algorithm =
        entry.algorithm ? AlgorithmName(*entry.algorithm, problem) : std::string(read.algorithm);
    out += std::exchange(separator, ';');
    out += stays_older ? std::string(entry.text)
                       : JoinEntry({entry.solver, read.time, std::to_string(entry.workspace_bytes), algorithm});
    if (!stays_older && entry.text.ends_with(kPredictionMark)) out += kPredictionMark;
  }
  out += '\n';
}

void AppendRecord(std::string& out, const Problem& problem, std::span<const Solution> solutions) {
  AppendKey(out, problem);
  for (const Solution& solution : solutions) {
    out += &solution == solutions.data() ? '=' : ';';
    out += FormatEntry({solution.solver->Label(), solution.time_ms, solution.workspace_bytes},
                       solution.solver->algorithm, problem);
  }
  out += '\n';
}

}  // namespace firstpick
