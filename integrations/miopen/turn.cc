#include "integrations/miopen/turn.h"

#include <algorithm>

#include "integrations/miopen/saved_solution.h"

namespace firstpick::exec {
namespace {

int64_t Clamped(size_t bytes) { return static_cast<int64_t>(std::min<size_t>(bytes, Plan::kAnyWorkspace)); }

class DeviceMemory {
 public:
  DeviceMemory(const Api& api, size_t bytes) : api_(api) {
    if (bytes > 0 && api.allocate(&data_, bytes) != kSuccess) data_ = nullptr;
  }
  DeviceMemory(const DeviceMemory&) = delete;
  DeviceMemory& operator=(const DeviceMemory&) = delete;
  // This waits for the device.
  ~DeviceMemory() {
    if (data_ != nullptr) api_.free(data_);
  }

  void* get() const { return data_; }

 private:
  const Api& api_;
  void* data_ = nullptr;
};

}  // namespace

void OrderAsFindDoes(Call& call, Buffers& buffers) {
  if (call.pass != Direction::kForward) return;
  std::swap(call.first, call.second);
  std::swap(buffers.first, buffers.second);
}

int MiopenFind(const Api& api, const Call& call, const Buffers& buffers, int most, int* count, FoundAlgorithm* found,
               bool exhaustive) {
  auto [c, b] = std::pair(call, buffers);
  OrderAsFindDoes(c, b);
  return api.of(c.pass).find(c.handle, c.first, b.first, c.second, b.second, c.convolution, c.result, b.result, most,
                             count, found, b.workspace, b.workspace_bytes, exhaustive);
}

int MiopenRun(const Api& api, const Call& call, const Buffers& buffers, int algorithm, const void* alpha,
              const void* beta) {
  auto [c, b] = std::pair(call, buffers);
  OrderAsFindDoes(c, b);
  return api.of(c.pass).run(c.handle, alpha, c.first, b.first, c.second, b.second, c.convolution, algorithm, beta,
                            c.result, b.result, b.workspace, b.workspace_bytes);
}

int MiopenRunById(const Api& api, const Call& call, const Buffers& buffers, uint64_t id) {
  return api.of(call.pass).immediate(call.handle, call.first, buffers.first, call.second, buffers.second,
                                     call.convolution, call.result, buffers.result, buffers.workspace,
                                     buffers.workspace_bytes, id);
}

Turn::Turn(Session& session, const Call& call, const Buffers& buffers)
    : session_(session), api_(session.api()), pass_(api_.of(call.pass)), call_(call), buffers_(buffers) {
  if (session.stands_aside() || call.handle == nullptr) return;
  if (!Read(api_, call, shape_)) {
    session.PassOn("a descriptor cannot be read");
    return;
  }
  state_ = &session.StateOf(call.handle);
  lock_ = std::unique_lock(state_->mutex);
  entry_ = &session.EntryOf(*state_, shape_);
}

Plan& Turn::plan() {
  if (entry_->plan) return *entry_->plan;
  Gpu& gpu = **state_->gpu;
  const Ranking ranking = gpu.Rank(*entry_->problem, {.deterministic = shape_.geometry.deterministic == 1});
  // A saved solution states neither attribute.
  if (session_.settings().may_configure && shape_.geometry.deterministic != 1 &&
      !std::get<Convolution>(*entry_->problem).tf32) {
    entry_->configs = gpu.ConfigsFor(*entry_->problem, ranking);
    // A solver that has failed must be compiled ahead, so that the caller sizes its workspace for the substitute.
    std::erase_if(entry_->configs, [&](const auto& config) {
      return gpu.memory().StandingOf(*entry_->problem, *config.second.solution.solver) != Memory::Standing::kTrusted;
    });
  }
  return entry_->plan.emplace(*entry_->problem, ranking, gpu.device(), gpu.memory(), *this);
}

Search Turn::SearchIn(int find_mode) const {
  if (!session_.settings().may_time || find_mode == kFastFind) return Search::kNone;
  return find_mode == kNormalFind || find_mode == kHybridFind ? Search::kWide : Search::kNarrow;
}

// Waiting for a stream would end its capture.
bool Turn::MayWait() const {
  void* stream = nullptr;
  int capturing = 0;
  return api_.is_capturing == nullptr || (api_.get_stream(call_.handle, &stream) == kSuccess &&
                                          Check(api_.is_capturing(stream, &capturing)) && capturing == 0);
}

Ranking Turn::Find(size_t workspace_bytes, int find_mode, bool may_time) {
  ++entry_->usage->finds;
  const Ranking found =
      plan().Find(*this, Clamped(workspace_bytes), may_time && MayWait() ? SearchIn(find_mode) : Search::kNone);
  entry_->passed_on = found.empty();
  if (found.empty()) {
    plan().ForgetFailures();
    session_.PassOn("no solver that firstpick knows works for a problem");
  } else if (find_mode == kNormalFind || (find_mode != kFastFind && !plan().has_record())) {
    entry_->usage->search_avoided = true;
  }
  Ranking results;
  for (Solution solution : found) {
    const auto algorithm_of = [](const Solution& s) { return s.solver->algorithm; };
    if (std::ranges::count(results, algorithm_of(solution), algorithm_of) > 0) continue;
    // Callers may sort by time, and the pick must stay first.
    if (!results.empty()) solution.time_ms = std::max(solution.time_ms, results.back().time_ms);
    results.push_back(solution);
  }
  return results;
}

bool Turn::RunAny(std::optional<Algorithm> algorithm) {
  const float one = 1, zero = 0;
  if (plan().Run(*this, algorithm, Clamped(buffers_.UsableBytes())) || RunLastResort(&one, &zero)) return true;
  plan().ForgetFailures();
  return false;
}

bool Turn::Replace(int64_t id) {
  size_t needed = 0;
  if (call_(pass_.solver_workspace, static_cast<uint64_t>(id), &needed) != kSuccess ||
      needed > buffers_.UsableBytes()) {
    return false;
  }
  plan().Fail(id);
  return RunAny(std::nullopt);
}

bool Turn::RunLastResort(const void* alpha, const void* beta) {
  if (!MayWait()) return false;
  if (!entry_->last_resort) {
    size_t workspace_bytes = 0, result_bytes = 0;
    call_(pass_.workspace, &workspace_bytes);
    // That is for the solver which MIOpen would try first, and it may be the one that has failed.
    workspace_bytes = std::max(workspace_bytes, static_cast<size_t>(plan().WorkspaceToFind(*this, Search::kNone)));
    api_.get_tensor_bytes(call_.result, &result_bytes);
    // A search overwrites the result, which beta may still need.
    const DeviceMemory workspace(api_, workspace_bytes), result(api_, result_bytes);
    Buffers borrowed{buffers_.first, buffers_.second, result.get(), workspace.get(), workspace_bytes};
    borrowed.workspace_bytes = borrowed.UsableBytes();
    FoundAlgorithm found{};
    int count = 0;
    if (!Check(MiopenFind(api_, call_, borrowed, 1, &count, &found, false)) || count == 0) return false;
    entry_->last_resort = found;
  }
  const size_t bytes = entry_->last_resort->workspace_bytes;
  const DeviceMemory workspace(api_, bytes > buffers_.UsableBytes() ? bytes : 0);
  Buffers enough = buffers_;
  if (workspace.get() != nullptr) enough.workspace = workspace.get(), enough.workspace_bytes = bytes;
  return enough.UsableBytes() >= bytes &&
         Check(MiopenRun(api_, call_, enough, entry_->last_resort->algorithm, alpha, beta));
}

bool Turn::Check(int status) const {
  if (status != kSuccess && api_.take_last_error != nullptr) api_.take_last_error();
  return status == kSuccess;
}

// The query answers 0 without a look at the problem for a solver that never needs workspace. Those that it does check
// give themselves away on 32-bit integers, which no solver takes.
bool Turn::QueryChecks(const Solver& solver) {
  return session_.QueryChecks(solver.id, call_.pass, [&] {
    constexpr int kInt32 = 2;
    Shape impossible = shape_;
    for (TensorShape& tensor : impossible.tensors) tensor.type = kInt32;
    const Descriptors descriptors(api_, impossible);
    size_t bytes = 0;
    return descriptors.ok() &&
           descriptors.On(call_.handle)(pass_.solver_workspace, static_cast<uint64_t>(solver.id), &bytes) != kSuccess;
  });
}

Library::Verdict Turn::Ask(const Solver& solver, int64_t& workspace_bytes) {
  const Quiet quiet;
  const auto id = static_cast<uint64_t>(solver.id);
  size_t bytes = 0;
  if (call_(pass_.solver_workspace, id, &bytes) != kSuccess) return Verdict::kRefused;
  workspace_bytes = static_cast<int64_t>(bytes);
  if (bytes > 0 || QueryChecks(solver)) return Verdict::kApplies;

  // Whatever immediate mode lists applies, but it lists only a record's solvers, or those that it has a guess for.
  if (!applicable_) {
    std::vector<ListedSolution> listed(kMostSolvers);
    size_t count = 0;
    if (call_(pass_.list, listed.size(), &count, listed.data()) != kSuccess) count = 0;
    applicable_.emplace();
    for (size_t i = 0; i < count; ++i) applicable_->push_back(listed[i].id);
  }
  return std::ranges::count(*applicable_, id) > 0 ? Verdict::kApplies : Verdict::kUndecided;
}

void Turn::AskThoroughly(const Ranking& solutions) {
  applicable_ = session_.inquiry().Applicable(state_->device, shape_, *entry_->problem, solutions);
  if (!applicable_)
    session_.SayOnce("firstpick-ask-miopen does not answer; solvers that only it can confirm are not used");
}

PredictedConfig* Turn::UntriedConfig(int64_t id) {
  const auto found = entry_->configs.find(id);
  return found != entry_->configs.end() && !found->second.tried ? &found->second : nullptr;
}

bool Turn::AwaitRun(int64_t id) {
  PredictedConfig* const config = UntriedConfig(id);
  if (config != nullptr && !std::exchange(config->awaited, true)) ++session_.awaited_runs();
  return config != nullptr;
}

bool Turn::RunAsSolution(const PredictedConfig& config) {
  const Quiet quiet;
  Solution solution = config.solution;
  size_t bytes = 0;
  if (call_(pass_.solver_workspace, static_cast<uint64_t>(solution.solver->id), &bytes) != kSuccess) return false;
  solution.workspace_bytes = static_cast<int64_t>(bytes);
  const std::vector<uint8_t> saved = SaveSolution(shape_, solution, config.text);
  Object loaded = nullptr;
  if (api_.load_solution(&loaded, reinterpret_cast<const char*>(saved.data()), saved.size()) != kSuccess) return false;
  const auto [first, second, result] = RolesOf(call_.pass);
  const auto argument = [](Role role, const void* buffer) {
    return TensorArgument{static_cast<int>(role) + 1, nullptr, const_cast<void*>(buffer)};
  };
  const std::array arguments = {argument(first, buffers_.first), argument(second, buffers_.second),
                                argument(result, buffers_.result)};
  const int status = api_.run_solution(call_.handle, loaded, arguments.size(), arguments.data(), buffers_.workspace,
                                       buffers_.UsableBytes());
  api_.destroy_solution(loaded);
  return Check(status);
}

int Turn::RunConfigured(int64_t id) {
  if (PredictedConfig* const config = UntriedConfig(id)) {
    config->tried = true;
    if (config->awaited) --session_.awaited_runs();
    if (RunAsSolution(*config)) return kSuccess;
  }
  return MiopenRunById(api_, call_, buffers_, static_cast<uint64_t>(id));
}

// Compiling would fix the default configuration, so a solver with a predicted one is compiled by its first run.
bool Turn::Compile(const Solver& solver) {
  return UntriedConfig(solver.id) != nullptr || Check(call_(pass_.compile, static_cast<uint64_t>(solver.id)));
}

bool Turn::Run(const Solver& solver) { return Check(RunConfigured(solver.id)); }

// MIOpen's own clock, which its records use too.
std::optional<double> Turn::Time(const Solver& solver) {
  api_.enable_profiling(call_.handle, true);
  float ms = 0;
  const bool timed = Run(solver) && api_.get_kernel_time(call_.handle, &ms) == kSuccess;
  api_.enable_profiling(call_.handle, state_->profiling);
  return timed ? std::optional<double>(ms) : std::nullopt;
}

}  // namespace firstpick::exec
