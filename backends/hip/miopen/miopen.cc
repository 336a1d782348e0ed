#include "backends/hip/miopen/miopen.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <optional>
#include <span>
#include <utility>

#include "backends/abi/plugin.h"
#include "backends/hip/miopen/session.h"

namespace firstpick::miopen {
namespace {

using plugin::Failure;

constexpr size_t kMostSolutions = 256;
constexpr uint64_t kNaiveSolver = 85;
constexpr int kBf16Bits = 8;

// Nothing if MIOpen refuses the solver.
std::optional<size_t> WorkspaceOf(Session& session, const Descriptors& problem, uint64_t id) {
  auto* const ask = session.library().Find<WorkspaceCall>(problem.FunctionName("GetSolutionWorkspaceSize"));
  size_t bytes = 0;
  const Status status =
      ask(session.HandleOn(nullptr), problem.At(0), problem.At(1), problem.convolution(), problem.At(2), id, &bytes);
  return status == kSuccess ? std::optional(bytes) : std::nullopt;
}

// Immediate mode lists the solvers of the problem's record, or else those dynamic ones that it can rank.
bool IsListed(Session& session, const Descriptors& problem, uint64_t id) {
  auto* const list = session.library().Find<ListCall>(problem.FunctionName("GetSolution"));
  std::array<Listed, kMostSolutions> listed{};
  size_t count = 0;
  const Status status = list(session.HandleOn(nullptr), problem.At(0), problem.At(1), problem.convolution(),
                             problem.At(2), listed.size(), &count, listed.data());
  return status == kSuccess && std::ranges::count(std::span(listed).first(count), id, &Listed::id) > 0;
}

// MIOpen's own search, which compiles and runs what applies, on buffers of its own.
std::set<uint64_t> Search(Session& session, const fp_problem& problem) {
  const Descriptors described(session, problem);
  // A version without this call searches as MIOPEN_FIND_MODE says, and so confirms fewer solvers.
  if (session.library().Has("miopenSetConvolutionFindMode")) {
    FP_MIOPEN_CALL(session, miopenSetConvolutionFindMode, described.convolution(), kFindEverything);
  }
  Problem* created = nullptr;
  FP_MIOPEN_CALL(session, miopenCreateConvProblem, &created, described.convolution(), problem.direction);
  const Owned<Problem> owned(created, FP_MIOPEN(session, miopenDestroyProblem));
  for (size_t i = 0; i < 3; ++i) {
    const int argument = static_cast<int>(described.RoleAt(i)) + 1;
    FP_MIOPEN_CALL(session, miopenSetProblemTensorDescriptor, created, argument, described.At(i));
  }
  std::array<Solution*, kMostSolutions> solutions{};
  size_t count = 0;
  FP_MIOPEN_CALL(session, miopenFindSolutions, session.HandleOn(nullptr), created, nullptr, solutions.data(), &count,
                 solutions.size());
  std::set<uint64_t> ids;
  for (Solution* const solution : std::span(solutions).first(count)) {
    if (uint64_t id = 0; FP_MIOPEN(session, miopenGetSolutionSolverId)(solution, &id) == kSuccess) ids.insert(id);
    FP_MIOPEN(session, miopenDestroySolution)(solution);
  }
  return ids;
}

std::vector<int64_t> KeyOf(const fp_problem& p) {
  std::vector<int64_t> key = {p.type, p.direction, p.dims, p.x_layout, p.w_layout, p.y_layout,
                              p.tf32, p.n,         p.c,    p.k,        p.groups};
  for (const int64_t* triple : {p.in, p.filter, p.pad, p.stride, p.dilation}) key.insert(key.end(), triple, triple + 3);
  return key;
}

// gfx90a's matrix units flush small FP16 values to zero, so MIOpen gives them gradients as BF16. The variable asks for
// that in every direction, or in none.
bool RoundsAsBf16(const fp_problem& problem) {
  const char* const chosen = std::getenv("MIOPEN_DEBUG_CONVOLUTION_ATTRIB_FP16_ALT_IMPL");
  if (problem.type != FP_FP16) return false;
  return chosen != nullptr ? std::string_view(chosen) != "0" : problem.direction != FP_FORWARD;
}

void RequireConvolution(const fp_problem& problem) {
  if (problem.operation != FP_CONVOLUTION) throw Failure(FP_REFUSED, "MIOpen's solvers run only convolutions");
}

}  // namespace

Library::Library(std::string_view architecture)
    : session_(std::make_shared<Session>()), narrows_fp16_(architecture.starts_with("gfx90a")) {
  std::array<size_t, 3> parts{};
  session_->Check(FP_MIOPEN(*session_, miopenGetVersion)(&parts[0], &parts[1], &parts[2]), "miopenGetVersion",
                  FP_UNAVAILABLE);
  for (const size_t part : parts) version_.append(version_.empty() ? "" : ".").append(std::to_string(part));
}

void Library::Examine(const fp_problem& problem, const fp_solver& solver, fp_solver_info& info) {
  RequireConvolution(problem);
  const auto id = static_cast<uint64_t>(solver.id);
  const std::optional<size_t> bytes = WorkspaceOf(*session_, Descriptors(*session_, problem), id);
  if (!bytes || (*bytes == 0 && !Applies(problem, id))) {
    throw Failure(FP_REFUSED, "MIOpen " + version_ + " does not offer it for this problem");
  }
  info.workspace_bytes = static_cast<int64_t>(*bytes);
  if (narrows_fp16_ && RoundsAsBf16(problem)) info.operand_bits = kBf16Bits;
  // These add each image's product to the gradient as it is stored.
  if (std::string_view(solver.name).starts_with("GemmWrw")) info.rounded_sums = problem.n - 1;
}

// For a solver that never needs workspace, such as the naive one, MIOpen answers 0 without looking at the problem.
// Other ways of asking follow, the cheapest first.
bool Library::Applies(const fp_problem& problem, uint64_t id) {
  if (IsListed(*session_, Descriptors(*session_, problem), id)) return true;
  // No solver takes INT32, so a refusal that spares the naive solver shows that MIOpen does look for this one.
  const Descriptors impossible(*session_, problem, kInt32);
  if (!WorkspaceOf(*session_, impossible, id) && WorkspaceOf(*session_, impossible, kNaiveSolver)) return true;
  auto known = found_.find(KeyOf(problem));
  if (known == found_.end()) known = found_.emplace(KeyOf(problem), Search(*session_, problem)).first;
  return known->second.contains(id);
}

std::function<void(const fp_buffers&)> Library::Prepare(const fp_problem& problem, const fp_solver& solver) {
  RequireConvolution(problem);
  const auto p = std::make_shared<const Descriptors>(*session_, problem);
  const auto id = static_cast<uint64_t>(solver.id);
  const auto bytes = static_cast<size_t>(solver.workspace_bytes);
  if (const size_t needed = WorkspaceOf(*session_, *p, id).value_or(0); needed > bytes) {
    throw Failure(FP_REFUSED,
                  "MIOpen wants " + std::to_string(needed) + " bytes of workspace, not " + std::to_string(bytes));
  }
  const std::string compile = p->FunctionName("CompileSolution");
  session_->Check(session_->library().Find<CompileCall>(compile)(session_->HandleOn(nullptr), p->At(0), p->At(1),
                                                                 p->convolution(), p->At(2), id),
                  compile);
  const std::string name = p->FunctionName("Immediate");
  auto* const run = session_->library().Find<ImmediateCall>(name);
  return [session = session_, p, id, bytes, name, run](const fp_buffers& buffers) {
    const std::array data = {buffers.x, buffers.w, buffers.y};
    session->Check(run(session->HandleOn(buffers.stream), p->At(0), data[p->RoleAt(0)], p->At(1), data[p->RoleAt(1)],
                       p->convolution(), p->At(2), data[p->RoleAt(2)], buffers.workspace, bytes, id),
                   name);
  };
}

}  // namespace firstpick::miopen
