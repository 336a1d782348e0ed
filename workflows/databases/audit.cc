#include "workflows/databases/audit.h"

#include <algorithm>
#include <future>
#include <thread>
#include <tuple>

#include "engine/base/status.h"
#include "engine/base/text.h"
#include "engine/db/entry.h"
#include "engine/miopen/key.h"
#include "workflows/databases/neighbours.h"

namespace firstpick {
namespace {

using enum FindingKind;

constexpr double kLongestPossibleMs = 24 * 3600 * 1000;
constexpr double kOmittedGain = 2;
// A gain that counts however wide the interval, from the device's own model.
constexpr double kSureGain = 4;
constexpr double kSlowWinnerRatio = 3;
// Below this, a difference is the noise of launching a kernel.
constexpr double kLeastDoubtMs = 0.005;
constexpr size_t kMostThreads = 8;
constexpr size_t kLeastShare = 256;

bool IsMeasurement(const DbEntry& entry) { return entry.time_ms > 0 && entry.time_ms < kLongestPossibleMs; }

// An entry that MIOpen could use, once its faults are mended.
struct Usable {
  const DbEntry* entry = nullptr;
  const Solver* solver = nullptr;
};

class Auditor {
 public:
  Auditor(const DbDocument& document, const AuditBasis& basis)
      : document_(document), basis_(basis), in_file_(basis.solvers.size()), winners_(document.records.size()) {
    for (uint32_t i = 0; i < basis.solvers.size(); ++i) {
      for (const std::string& name : basis.solvers[i].aliases) solver_of_name_.try_emplace(name, i);
    }
    for (const DbRecord& record : document.records) {
      for (const DbEntry& entry : record.entries) {
        if (const std::optional<uint32_t> index = SolverOf(entry)) in_file_[*index] = true;
      }
    }
  }

  std::vector<Finding> Run() && {
    CheckRecordsInParallel();
    if (basis_.kinds.Has(kSlowWinner)) CheckNeighbours();
    AddSyntaxFaults();
    std::erase_if(findings_, [&](const Finding& finding) { return !basis_.kinds.Has(finding.kind); });
    std::ranges::stable_sort(findings_, {}, [](const Finding& f) { return std::tuple(-f.loss_ms, f.line); });
    ExplainRejections();
    return std::move(findings_);
  }

 private:
  const DbRecord& record() const { return document_.records[index_]; }

  std::optional<uint32_t> SolverOf(const DbEntry& entry) const {
    const auto found = solver_of_name_.find(absl::string_view(entry.solver.data(), entry.solver.size()));
    return found != solver_of_name_.end() ? std::optional(found->second) : std::nullopt;
  }

  Finding& Add(FindingKind kind, std::string_view solver, std::string message, double loss_ms = 0) {
    return findings_.emplace_back(Finding{kind, record().line, FormatKey(record().problem), std::string(solver),
                                          std::move(message), loss_ms, index_});
  }

  // Each share is checked by a copy of this auditor, and joined in order, so the threads change no result.
  void CheckRecordsInParallel() {
    const size_t count = document_.records.size();
    const size_t threads = std::clamp<size_t>(std::thread::hardware_concurrency(), 1, kMostThreads);
    const size_t share = std::max(count / threads + 1, kLeastShare);
    std::vector<std::future<Auditor>> shares;
    for (size_t begin = 0; begin < count; begin += share) {
      shares.push_back(std::async([copy = *this, begin, end = std::min(begin + share, count)]() mutable {
        for (copy.index_ = begin; copy.index_ < end; ++copy.index_) copy.CheckRecord();
        return std::move(copy);
      }));
    }
    for (size_t i = 0; i < shares.size(); ++i) {
      Auditor done = shares[i].get();
      std::ranges::move(done.findings_, std::back_inserter(findings_));
      for (size_t record = i * share; record < done.index_; ++record) winners_[record] = done.winners_[record];
    }
  }

  void CheckRecord() {
    admitted_.clear();
    usable_.clear();
    if (basis_.engine != nullptr) basis_.engine->rules().Admit(record().problem, admitted_);
    const size_t first_finding = findings_.size();
    for (const DbEntry& entry : record().entries) CheckEntry(entry);
    std::ranges::sort(usable_, {}, [](const Usable& usable) { return std::pair(usable.entry->time_ms, usable.entry); });
    for (Finding& finding : std::span(findings_).subspan(first_finding)) finding.loss_ms = LossOf(finding);
    if (usable_.empty()) return;
    winners_[index_] = usable_.front().entry;
    if (basis_.kinds.Has(kOmittedSolver) && model() != nullptr) CheckOmissions();
    if (basis_.perf_db != nullptr) CheckTuning();
  }

  void CheckEntry(const DbEntry& entry) {
    const std::optional<uint32_t> index = SolverOf(entry);
    const Solver* const solver = index ? &basis_.solvers[*index] : nullptr;
    const bool possible = CheckTime(entry, solver);
    if (solver == nullptr) {
      Add(kUnknownSolver, entry.solver, "no version of MIOpen that the catalogue describes has this solver");
      return;
    }
    if (!CheckNames(entry, *solver)) return;
    if (basis_.engine != nullptr) {
      const auto* const candidate = std::ranges::find(admitted_, *index, &Candidate::solver);
      if (candidate == admitted_.end()) {
        Add(kRejected, entry.solver, "the rules reject it").known_as = solver;
        return;
      }
      CheckWorkspace(entry, candidate->workspace_bytes);
    }
    if (possible) usable_.push_back({&entry, solver});
  }

  bool CheckTime(const DbEntry& entry, const Solver* solver) {
    if (!IsMeasurement(entry)) {
      Add(kImpossibleTime, entry.solver, absl::StrFormat("%g ms is no measurement", entry.time_ms)).known_as = solver;
      return false;
    }
    if (solver == nullptr || basis_.engine == nullptr) return true;
    const Device& device = basis_.engine->device();
    if (IsPossibleTime(entry.time_ms, *solver, record().problem, device)) return true;
    Add(kImpossibleTime, entry.solver, absl::StrFormat("%g ms is beyond the peak of %s", entry.time_ms, device.Name()))
        .known_as = solver;
    return false;
  }

  // Whether the version has the solver.
  bool CheckNames(const DbEntry& entry, const Solver& solver) {
    if (basis_.version && !solver.IsIn(*basis_.version)) {
      const bool removed = solver.until && *solver.until < *basis_.version;
      Add(removed ? kRemovedSolver : kUnknownSolver, entry.solver,
          absl::StrFormat("MIOpen %s lacks it; the %s version with it is %s", FormatVersion(*basis_.version),
                          removed ? "last" : "first", FormatVersion(removed ? *solver.until : *solver.since)));
      return false;
    }
    if (basis_.version && entry.solver != solver.name) {
      Add(kRenamedSolver, entry.solver,
          absl::StrFormat("MIOpen %s calls it %s", FormatVersion(*basis_.version), solver.name))
          .known_as = &solver;
    }
    if (entry.algorithm != solver.algorithm) {
      Add(kWrongAlgorithm, entry.solver, "its algorithm is " + AlgorithmName(solver.algorithm, record().problem))
          .known_as = &solver;
    }
    return true;
  }

  void CheckWorkspace(const DbEntry& entry, int64_t bytes) {
    if (bytes == kWorkspaceFromRecord || bytes == entry.workspace_bytes) return;
    Add(kWrongWorkspace, entry.solver,
        absl::StrFormat("the workspace is %s bytes %s the formula's %s",
                        GroupDigits(std::abs(bytes - entry.workspace_bytes)),
                        entry.workspace_bytes < bytes ? "short of" : "over", GroupDigits(bytes)))
        .right_workspace_bytes = bytes;
  }

  const TimeModel* model() const { return basis_.engine != nullptr ? basis_.engine->model() : nullptr; }

  // 0 if the rules reject the solver.
  double EstimateOf(const Solver* solver) const {
    for (const Candidate& candidate : admitted_) {
      if (&basis_.solvers[candidate.solver] != solver) continue;
      Prediction prediction;
      if (model() != nullptr) model()->Predict(record().problem, {&candidate, 1}, {&prediction, 1});
      if (prediction.time_ms > 0) return prediction.time_ms;
      return basis_.engine->rules().EstimateMs(record().problem, candidate.solver);
    }
    return 0;
  }

  // A call that fails counts as its whole time. Most faults cost nothing unless their entry comes first.
  double LossOf(const Finding& fault) const {
    const DbEntry& entry = *std::ranges::find(record().entries, fault.solver, &DbEntry::solver);
    const double own_ms = IsMeasurement(entry) ? entry.time_ms : 0;
    if (usable_.empty()) return fault.kind == kImpossibleTime ? EstimateOf(fault.known_as) : own_ms;
    const double best_ms = usable_.front().entry->time_ms;
    if (fault.kind == kWrongAlgorithm) return entry.algorithm ? 0 : best_ms;
    if (entry.time_ms > best_ms || entry.time_ms < 0) return 0;
    switch (fault.kind) {
      case kImpossibleTime:
        return std::max(EstimateOf(fault.known_as) - best_ms, 0.0);
      case kWrongWorkspace:
        return entry.workspace_bytes < fault.right_workspace_bytes ? best_ms : 0;
      case kRenamedSolver:
        return usable_.size() > 1 ? usable_[1].entry->time_ms - best_ms : best_ms;
      default:
        return best_ms - own_ms;
    }
  }

  void CheckOmissions() {
    const double best_ms = usable_.front().entry->time_ms;
    if (best_ms <= kLeastDoubtMs) return;
    Candidates omitted;
    for (const Candidate& candidate : admitted_) {
      // By default MIOpen times only dynamic solvers, so the lack of the others is a choice unless the file has them.
      if (basis_.solvers[candidate.solver].needs_compile && !in_file_[candidate.solver]) continue;
      const std::vector<std::string>& names = basis_.solvers[candidate.solver].aliases;
      const auto is_it = [&](const DbEntry& entry) { return std::ranges::count(names, entry.solver) > 0; };
      if (std::ranges::none_of(record().entries, is_it)) omitted.push_back(candidate);
    }
    if (omitted.empty()) return;
    absl::InlinedVector<Prediction, 32> predictions(omitted.size());
    model()->Predict(record().problem, {omitted.data(), omitted.size()}, {predictions.data(), predictions.size()});
    for (size_t i = 0; i < omitted.size(); ++i) {
      const Prediction& guess = predictions[i];
      const bool sure = guess.high_ms < best_ms || (guess.borrowed_from.empty() && kSureGain * guess.time_ms < best_ms);
      if (guess.time_ms <= 0 || !sure) continue;
      const double time_ms = std::max(guess.time_ms, LeastPossibleMs(record().problem, basis_.engine->device(), false));
      if (kOmittedGain * time_ms > best_ms || best_ms - time_ms < kLeastDoubtMs) continue;
      Add(kOmittedSolver, basis_.solvers[omitted[i].solver].name,
          absl::StrFormat("not in the record, and predicted at %s against %s for %s", FormatMilliseconds(time_ms),
                          FormatMilliseconds(best_ms), usable_.front().solver->name),
          best_ms - time_ms);
    }
  }

  // Nothing tells how slow the default parameters are. The lead over the runner-up is what is at stake.
  void CheckTuning() {
    const auto [entry, solver] = usable_.front();
    if (!solver->tunable || basis_.perf_db->Has(record().problem, *solver)) return;
    const double lead_ms = usable_.size() > 1 ? usable_[1].entry->time_ms - entry->time_ms : entry->time_ms;
    Add(kMissingTuning, entry->solver, "the winner has no perf-db entry, so it runs with default parameters",
        std::min(lead_ms, entry->time_ms));
  }

  void CheckNeighbours() {
    std::vector<TimedProblem> timed(winners_.size());
    for (size_t i = 0; i < timed.size(); ++i) {
      if (winners_[i] == nullptr) continue;
      timed[i] = {std::get_if<Convolution>(&document_.records[i].problem), winners_[i]->time_ms};
    }
    const std::vector<std::optional<NeighbourBound>> bounds = BoundByNeighbours(timed);
    for (index_ = 0; index_ < bounds.size(); ++index_) {
      const std::optional<NeighbourBound>& bound = bounds[index_];
      const double time_ms = timed[index_].time_ms;
      if (!bound || time_ms < kSlowWinnerRatio * bound->time_ms || time_ms - bound->time_ms < kLeastDoubtMs) continue;
      Add(kSlowWinner, winners_[index_]->solver,
          absl::StrFormat("it takes %s, and %s would suggest %s at most (see line %d)", FormatMilliseconds(time_ms),
                          Counted(static_cast<int64_t>(bound->neighbours), "neighbour", "neighbours"),
                          FormatMilliseconds(bound->time_ms), document_.records[bound->neighbour].line),
          time_ms - bound->time_ms);
    }
  }

  void AddSyntaxFaults() {
    absl::flat_hash_map<int64_t, size_t> record_of_line;
    for (size_t i = 0; i < document_.records.size(); ++i) {
      if (document_.records[i].bytes.empty()) record_of_line[document_.records[i].line] = i;
    }
    for (const SyntaxFault& fault : document_.faults) {
      Finding& finding = findings_.emplace_back(
          Finding{fault.duplicate ? kDuplicate : kMalformed, fault.line, fault.key, fault.solver, fault.message});
      const auto found = record_of_line.find(fault.line);
      if (found == record_of_line.end() || fault.key.empty()) continue;
      finding.record = found->second;
      if (!fault.duplicate && winners_[found->second] != nullptr) finding.loss_ms = winners_[found->second]->time_ms;
    }
  }

  void ExplainRejections() {
    size_t explained = 0;
    for (Finding& finding : findings_) {
      if (finding.kind != kRejected || ++explained > basis_.rejections_explained) continue;
      const auto solver = static_cast<size_t>(finding.known_as - basis_.solvers.data());
      if (const auto rejection = basis_.engine->rules().Judge(document_.records[*finding.record].problem)[solver]) {
        absl::StrAppendFormat(&finding.message, " by the clause %s (%s)", rejection->clause, rejection->place);
      }
    }
  }

  const DbDocument& document_;
  const AuditBasis& basis_;
  absl::flat_hash_map<std::string, uint32_t> solver_of_name_;
  std::vector<bool> in_file_;
  std::vector<const DbEntry*> winners_;
  std::vector<Finding> findings_;

  // Of the record in hand.
  size_t index_ = 0;
  Candidates admitted_;
  std::vector<Usable> usable_;
};

}  // namespace

std::vector<Finding> Audit(const DbDocument& document, const AuditBasis& basis) {
  return Auditor(document, basis).Run();
}

}  // namespace firstpick
