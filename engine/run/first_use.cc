#include "engine/run/first_use.h"

#include <unistd.h>

#include "engine/base/status.h"
#include "engine/io/file.h"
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

FirstUse::FirstUse(Backend& backend, std::string folder, Warn warn)
    : backend_(&backend), folder_(std::move(folder)), warn_(std::move(warn)) {}

absl::StatusOr<Pick> FirstUse::Prepare(const Problem& problem, const std::string& catalogue,
                                       std::span<const Solution> ranked, int64_t max_workspace) {
  FP_RETURN_IF_ERROR(CheckRunnable(problem));
  FP_RETURN_IF_ERROR(backend_->Offers(catalogue));
  for (const Solution& solution : ranked) {
    absl::StatusOr<Pick> pick = Try(problem, catalogue, solution, max_workspace);
    if (pick.ok() || absl::IsUnavailable(pick.status())) return pick;
    if (warn_) warn_(absl::StrFormat("dropped %s: %s", solution.solver->Label(), pick.status().message()));
  }
  return absl::NotFoundError(absl::StrFormat("no solver ran %s on %s", FormatKey(problem), backend_->info().name));
}

absl::StatusOr<Pick> FirstUse::Try(const Problem& problem, const std::string& catalogue, Solution solution,
                                   int64_t max_workspace) {
  FP_ASSIGN_OR_RETURN(solution.workspace_bytes, backend_->Confirm(problem, catalogue, solution));
  if (solution.workspace_bytes > max_workspace) {
    return absl::ResourceExhaustedError(absl::StrFormat("it needs %d bytes of workspace", solution.workspace_bytes));
  }
  FP_ASSIGN_OR_RETURN(std::unique_ptr<Plan> plan, PrepareChecked(problem, catalogue, solution));
  return Pick{solution, std::move(plan)};
}

absl::StatusOr<std::unique_ptr<Plan>> FirstUse::PrepareChecked(const Problem& problem, const std::string& catalogue,
                                                               const Solution& solution) {
  const BackendInfo& info = backend_->info();
  const std::string key = absl::StrFormat("%s|%s|%s|%s|%s", info.build, info.runtime, catalogue,
                                          solution.solver->Label(), ScopeOf(Canonical(problem), *solution.solver));
  const auto known = verdicts_.find(key);
  if (known != verdicts_.end()) FP_RETURN_IF_ERROR(known->second);
  FP_ASSIGN_OR_RETURN(std::unique_ptr<Plan> plan, backend_->Prepare(problem, catalogue, solution));
  if (known != verdicts_.end()) return plan;

  const size_t hash = std::hash<std::string>()(key + backend_->LibraryVersion(catalogue));
  const std::string pass = absl::StrFormat("%s/%s-%s-%016x", folder_, info.name, info.architecture, hash);
  if (folder_.empty() || access(pass.c_str(), F_OK) != 0) {
    FP_ASSIGN_OR_RETURN(Testbed testbed, Testbed::Create(*backend_, problem, Scrutiny::kQuick));
    const absl::Status verdict = testbed.Verify(*plan, solution).status();
    if (absl::IsDataLoss(verdict)) {
      return verdicts_[key] = WithContext("it failed its first-use check on " + info.architecture, verdict);
    }
    FP_RETURN_IF_ERROR(verdict);
    // A pass that cannot be kept costs only another check.
    if (!folder_.empty()) WriteFileAtomically(pass, "").IgnoreError();
  }
  verdicts_[key] = absl::OkStatus();
  return plan;
}

}  // namespace firstpick
