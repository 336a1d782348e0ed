#include "integrations/miopen/turn.h"

#include <algorithm>
#include <chrono>

#include "integrations/miopen/device_memory.h"
#include "integrations/miopen/quiet.h"
#include "integrations/miopen/saved_solution.h"
#include "integrations/miopen/survey.h"

namespace firstpick::exec {
namespace {

// Where a choice is made for good at the first call, the rivals that are up to twice as slow are timed then.
constexpr int64_t kCreditForOneChoice = select::CallsUntilTimed(2);

int64_t Clamped(size_t bytes) { return static_cast<int64_t>(std::min<size_t>(bytes, Plan::kAnyWorkspace)); }

// Without it, waiting for the device would spoil a graph that is being captured on any other stream.
class ApartFromCaptures {
 public:
  explicit ApartFromCaptures(const Api& api) : api_(api) { Exchange(); }
  ApartFromCaptures(const ApartFromCaptures&) = delete;
  ApartFromCaptures& operator=(const ApartFromCaptures&) = delete;
  ~ApartFromCaptures() { Exchange(); }

 private:
  void Exchange() {
    if (api_.exchange_capture_mode != nullptr) api_.exchange_capture_mode(&mode_);
  }

  const Api& api_;
  int mode_ = 2;  // hipStreamCaptureModeRelaxed
};

}  // namespace

void OrderAsFindDoes(Call& call, Buffers& buffers) {
  if (call.pass != kForwardPass) return;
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

Turn::Turn(Session& session, const Call& call, const Buffers& buffers)
    : session_(session), api_(session.api()), call_(call), buffers_(buffers) {
  if (session.stands_aside() || call.handle == nullptr) return;
  if (!Read(api_, call, shape_)) {
    session.PassOn("a descriptor cannot be read");
    return;
  }
  state_ = &session.StateOf(call.handle);
  lock_ = std::unique_lock(state_->mutex);
  entry_ = &session.EntryOf(*state_, shape_);
}

Turn::~Turn() {
  if (known() && entry_->usage->calls >= entry_->usage->next_tally) session_.Tally(*entry_->problem, *entry_->usage);
}

bool Turn::WantsTuning(int find_mode) {
  constexpr int kNoTuning = 1;
  int policy = kNoTuning;
  if (api_.get_tuning_policy != nullptr) api_.get_tuning_policy(call_.handle, &policy);
  if (policy <= kNoTuning && find_mode < kTrustVerifyFind) return false;
  session_.PassOn("the program asks for MIOpen's own tuning");
  return true;
}

Terms Turn::TermsFor(Way way, int find_mode) const {
  const Policy policy = session_.settings().policy;
  if (policy == Policy::kPredict || find_mode == kFastFind) return {};
  // A change of solver would change the results' last bits, and a solution of Find 2.0 may be saved for good.
  const bool defers = shape_.geometry.deterministic != 1;
  const bool is_for_good = way == Way::kFind2 ? buffers_.HasTensors() : !defers && way == Way::kFind;
  return {.wide = find_mode == kNormalFind || find_mode == kHybridFind,
          .defers = defers,
          .starts_cheap = defers && way == Way::kFind && policy == Policy::kVerify,
          .credit = policy == Policy::kWait ? dispatch::kCallsOfLongRun
                    : is_for_good           ? kCreditForOneChoice
                                            : 0};
}

// Waiting for a stream would end its capture.
bool Turn::MayWait() {
  void* stream = nullptr;
  int capturing = 0;
  return api_.is_capturing == nullptr || (api_.get_stream(call_.handle, &stream) == kSuccess &&
                                          Check(api_.is_capturing(stream, &capturing)) && capturing == 0);
}

double Turn::NowMs() {
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

Offers Turn::Find(Way way, size_t workspace_bytes, int find_mode) {
  Usage& usage = *entry_->usage;
  ++usage.finds;
  usage.next_tally = 0;
  entry_->passed_on = true;
  if (WantsTuning(find_mode)) return {};
  const Offers found = plan().Find(*this, TermsFor(way, find_mode), Clamped(workspace_bytes), buffers_.HasTensors());
  if (found.empty()) {
    plan().ForgetFailures();
    session_.PassOn("no solver that firstpick knows works for a problem");
    return {};
  }
  entry_->passed_on = false;
  if (find_mode == kNormalFind || (find_mode != kFastFind && std::ranges::none_of(found, &Offer::recorded))) {
    usage.search_avoided = true;
  }
  Offers results;
  for (const Offer& offer : found) {
    if (std::ranges::count(results, offer.algorithm, &Offer::algorithm) == 0) results.push_back(offer);
  }
  return results;
}

bool Turn::RunAny(std::optional<Algorithm> algorithm) {
  const float one = 1, zero = 0;
  if (plan().Run(*this, Clamped(buffers_.UsableBytes()), algorithm) || RunLastResort(&one, &zero)) return true;
  plan().ForgetFailures();
  return false;
}

bool Turn::Replace(int64_t id) {
  if (WorkspaceOf(api_, call_, static_cast<uint64_t>(id)).value_or(SIZE_MAX) > buffers_.UsableBytes()) return false;
  if (!plan().HasFailed(id)) plan().Fail(*this, id);
  return RunAny();
}

bool Turn::RunLastResort(const void* alpha, const void* beta) {
  if (!MayWait()) return false;
  if (!entry_->last_resort) {
    size_t workspace_bytes = 0, result_bytes = 0;
    call_(api_.of(call_.pass).workspace, &workspace_bytes);
    // That is for the solver which MIOpen would try first, and it may be the one that has failed.
    workspace_bytes = std::max(workspace_bytes, static_cast<size_t>(plan().BestWorkspace()));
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

Offers Turn::Survey(bool thorough) {
  if (!session_.Open(**state_->gpu)) return {};
  return SurveyOffers(session_, *state_, call_, shape_, *entry_->problem, thorough);
}

// A predicted configuration is compiled by its first run.
bool Turn::Compile(const Offer& offer) {
  return !offer.config.empty() || Check(call_(api_.of(call_.pass).compile, static_cast<uint64_t>(offer.id)));
}

bool Turn::RunSolution(Object handle, Object solution, const Buffers& buffers) const {
  const auto [first, second, result] = RolesOf(call_.pass);
  const auto argument = [](Role role, const void* buffer) {
    return TensorArgument{static_cast<int>(role) + 1, nullptr, const_cast<void*>(buffer)};
  };
  const std::array arguments = {argument(first, buffers.first), argument(second, buffers.second),
                                argument(result, buffers.result)};
  return Check(api_.run_solution(handle, solution, arguments.size(), arguments.data(), buffers.workspace,
                                 buffers.UsableBytes()));
}

// A handle keeps one set of kernels for each problem and solver, while a solution keeps those of its first run. So a
// configuration first runs on a handle of its own, and can then stand beside the default on the program's.
bool Turn::RunOn(const Offer& offer, const Buffers& buffers) {
  const auto run_default = [&] { return Check(RunById(api_, call_, buffers, static_cast<uint64_t>(offer.id))); };
  if (offer.config.empty()) return run_default();
  const auto built = entry_->configured.find(offer.Label());
  if (built != entry_->configured.end()) return RunSolution(call_.handle, built->second.get(), buffers);
  void* stream = nullptr;
  if (!MayWait() || api_.get_stream(call_.handle, &stream) != kSuccess) return run_default();
  const ApartFromCaptures apart(api_);
  if (Object side = nullptr; !state_->side_handle && Check(api_.create_with_stream(&side, stream))) {
    state_->side_handle.emplace(side, api_.destroy);
  }
  const Quiet quiet;
  OwnedObject solution(MakeSolution(api_, shape_, offer), api_.destroy_solution);
  if (!solution || !state_->side_handle || !Check(api_.set_stream(state_->side_handle->get(), stream)) ||
      !RunSolution(state_->side_handle->get(), solution.get(), buffers)) {
    return false;
  }
  entry_->configured.emplace(offer.Label(), std::move(solution));
  return true;
}

// On MIOpen's own clock, which its records use too.
std::optional<double> Turn::Time(const Offer& offer, bool is_loaded) {
  if (!MayWait()) return TimeElsewhere(offer);
  const ApartFromCaptures apart(api_);
  Buffers enough = buffers_;
  const auto bytes = static_cast<size_t>(offer.workspace_bytes);
  const DeviceMemory workspace(api_, bytes > buffers_.UsableBytes() ? bytes : 0);
  if (workspace.get() != nullptr) enough.workspace = workspace.get(), enough.workspace_bytes = bytes;
  if (enough.UsableBytes() < bytes) {
    Check(kAllocationFailed);
    return 0;
  }
  if (!is_loaded && !RunOn(offer, enough)) return std::nullopt;
  api_.enable_profiling(call_.handle, true);
  float ms = 0;
  const bool timed = RunOn(offer, enough) && api_.get_kernel_time(call_.handle, &ms) == kSuccess;
  api_.enable_profiling(call_.handle, state_->profiling);
  return timed ? std::optional<double>(ms) : std::nullopt;
}

double Turn::TimeElsewhere(const Offer& offer) {
  if (!offer.config.empty()) return 0;
  const double ms = session_.inquiry().Time(state_->device, shape_, static_cast<uint64_t>(offer.id));
  if (ms <= 0) session_.SayOnce("a solver cannot be timed while a graph is captured; the next run times it beforehand");
  return ms;
}

void Turn::Learn(const Offer& offer, double time_ms) {
  (*state_->gpu)->Learn(*entry_->problem, {{offer.Label(), time_ms}});
}

}  // namespace firstpick::exec
