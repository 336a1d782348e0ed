#include "engine/run/first_use.h"

#include "engine/base/status.h"
#include "engine/miopen/key.h"
#include "engine/run/testbed.h"

namespace firstpick {
namespace {

// What one check vouches for.
std::string ScopeOf(const Problem& problem, const Solver& solver) {
  if (solver.checked_per_problem) return FormatKey(problem);
  if (const auto* const p = std::get_if<Convolution>(&problem)) {
    return absl::StrFormat("%d %d %d %d %d %d", p->x.type, p->direction, p->dims, p->x.layout, p->w.layout,
                           p->y.layout);
  }
  Gemm p = RowMajor(std::get<Gemm>(problem));
  p.m = p.n = p.k = p.batch = 1;
  if (IsMixedGemm(p)) return FormatKey(p);
  return absl::StrFormat("%d %d %d", p.type, p.transpose_a, p.transpose_b);
}

}  // namespace

FirstUse::FirstUse(Backend& backend, const std::string& folder, Warn warn)
    : backend_(&backend),
      store_(std::make_unique<select::Store>(select::Store::Options{
          folder.empty() ? ""
                         : absl::StrFormat("%s/%s-%s", folder, backend.info().name, backend.info().architecture)})),
      warn_(std::move(warn)) {}

absl::StatusOr<Pick> FirstUse::Prepare(const Problem& problem, const std::string& catalogue,
                                       std::span<const Solution> ranked, int64_t max_workspace) {
  FP_RETURN_IF_ERROR(CheckRunnable(problem));
  FP_RETURN_IF_ERROR(backend_->Offers(catalogue));
  const BackendInfo& info = backend_->info();
  const auto none_ran = [&] {
    return absl::NotFoundError(absl::StrFormat("no solver ran %s on %s", FormatKey(problem), info.name));
  };
  if (ranked.empty()) return none_ran();
  std::vector<select::Candidate> candidates;
  for (const Solution& solution : ranked) candidates.push_back({solution.solver->Label()});
  const select::Task task{catalogue + " " + ScopeOf(Canonical(problem), *ranked.front().solver),
                          absl::StrFormat("%s|%s|%s", info.build, info.runtime, backend_->LibraryVersion(catalogue)),
                          {},
                          {}};
  const int64_t age_seconds = (select::MicrosecondsSince1970() - start_microsecond_) / 1'000'000;
  select::Selector checks(task, std::move(candidates), *store_,
                          {.time_rivals = false, .failure_seconds = age_seconds + 1});
  bool lacked_memory = false;
  for (size_t i = 0; i < ranked.size(); ++i) {
    absl::StatusOr<Pick> pick = Try(problem, catalogue, ranked[i], max_workspace, checks, i);
    if (pick.ok() || absl::IsUnavailable(pick.status())) return pick;
    if (warn_) warn_(absl::StrFormat("dropped %s: %s", ranked[i].solver->Label(), pick.status().message()));
    lacked_memory |= absl::IsResourceExhausted(pick.status());
  }
  return lacked_memory ? absl::ResourceExhaustedError(absl::StrFormat("out of memory: %s", none_ran().message()))
                       : none_ran();
}

absl::StatusOr<Pick> FirstUse::Try(const Problem& problem, const std::string& catalogue, Solution solution,
                                   int64_t max_workspace, select::Selector& checks, size_t index) {
  const select::Standing standing = checks.standings()[index];
  if (standing.basis == select::Standing::Basis::kFailed) return absl::DataLossError(standing.cause);
  FP_ASSIGN_OR_RETURN(solution.workspace_bytes, backend_->Confirm(problem, catalogue, solution));
  if (solution.workspace_bytes > max_workspace) {
    return absl::FailedPreconditionError(absl::StrFormat("it needs %d bytes of workspace", solution.workspace_bytes));
  }
  FP_ASSIGN_OR_RETURN(std::unique_ptr<Plan> plan, backend_->Prepare(problem, catalogue, solution));
  // Only a run that passed its check is kept as a sample.
  if (standing.samples > 0) return Pick{solution, std::move(plan)};
  FP_ASSIGN_OR_RETURN(Testbed testbed, Testbed::Create(*backend_, problem, Scrutiny::kQuick));
  const absl::StatusOr<Verification> verdict = testbed.Verify(*plan, solution);
  if (absl::IsDataLoss(verdict.status())) {
    const absl::Status wrong =
        WithContext("it failed its first-use check on " + backend_->info().architecture, verdict.status());
    checks.Failed(index, std::string(wrong.message()));
    return wrong;
  }
  FP_RETURN_IF_ERROR(verdict.status());
  checks.Timed(index, verdict->time_ms);
  return Pick{solution, std::move(plan)};
}

}  // namespace firstpick
