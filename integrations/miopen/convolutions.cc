// Find with the run calls that follow it, and immediate mode.
#include <algorithm>

#include "integrations/miopen/answers.h"
#include "integrations/miopen/turn.h"

namespace firstpick::exec {
namespace {

// No less than MIOpen asks for, so that its own search can still take over, unless the answer has served before.
int WorkspaceSize(const Call& call, size_t* bytes) {
  size_t wanted = 0;
  const auto answer = [&](Turn& turn) {
    const int find_mode = FindModeOf(Miopen(), call.convolution);
    if (turn.WantsTuning(find_mode)) return false;
    *bytes = wanted = static_cast<size_t>(turn.plan().Workspace(turn, turn.TermsFor(Way::kFind, find_mode)));
    return turn.plan().is_recalled();
  };
  if (bytes != nullptr && TryToAnswer(call, {}, answer)) return kSuccess;
  const int status = call(Miopen().of(call.pass).workspace, bytes);
  if (status == kSuccess && bytes != nullptr) *bytes = std::max(*bytes, wanted);
  return status;
}

// An exhaustive search is answered too: PyTorch asks for one whenever cudnn.benchmark is on.
int Find(const Call& call, const Buffers& buffers, int most, int* count, FoundAlgorithm* found, bool exhaustive) {
  const auto answer = [&](Turn& turn) {
    *count = 0;
    for (const Offer& o : turn.Find(Way::kFind, buffers.UsableBytes(), FindModeOf(Miopen(), call.convolution))) {
      if (*count == most) break;
      found[(*count)++] = {NumberOf(o.algorithm), static_cast<float>(o.time_ms),
                           static_cast<size_t>(o.workspace_bytes)};
    }
    if (*count > 0) turn.entry().picked_algorithms.insert(found[0].algorithm);
    return *count > 0;
  };
  const bool sound = buffers.HasTensors() && most > 0 && count != nullptr && found != nullptr;
  return sound && TryToAnswer(call, buffers, answer)
             ? kSuccess
             : MiopenFind(Miopen(), call, buffers, most, count, found, exhaustive);
}

bool Is(const void* scalar, float value) { return scalar == nullptr || *static_cast<const float*>(scalar) == value; }

int Run(const Call& call, const Buffers& buffers, int algorithm, const void* alpha, const void* beta) {
  int status = kSuccess;
  const auto answer = [&](Turn& turn) {
    ++turn.entry().usage->calls;
    if (turn.entry().passed_on) return false;
    if (Is(alpha, 1) && Is(beta, 0)) {
      return turn.RunAny(turn.entry().picked_algorithms.contains(algorithm) ? std::nullopt : AlgorithmOf(algorithm));
    }

    // Compiling the pick has made it MIOpen's solver for its algorithm. Any other algorithm needs MIOpen's search.
    constexpr int kNotImplemented = 6;
    Session::Current().PassOn("alpha is not 1 or beta is not 0");
    status = MiopenRun(Miopen(), call, buffers, algorithm, alpha, beta);
    if (status != kSuccess && status != kNotImplemented && turn.RunLastResort(alpha, beta)) status = kSuccess;
    return true;
  };
  return buffers.HasTensors() && TryToAnswer(call, buffers, answer)
             ? status
             : MiopenRun(Miopen(), call, buffers, algorithm, alpha, beta);
}

Offers List(Turn& turn, const Call& call) {
  const int find_mode = FindModeOf(Miopen(), call.convolution);
  Offers list = turn.plan().List(turn, turn.TermsFor(Way::kImmediate, find_mode));
  if (list.empty()) Session::Current().PassOn("no solver that firstpick knows works for a problem");
  if (!list.empty()) turn.entry().picked_ids.insert(list.front().id);
  for (const Offer& offer : list) turn.entry().listed_ids.insert(offer.id);
  return list;
}

int CountSolutions(const Call& call, size_t* count) {
  const auto answer = [&](Turn& turn) { return (*count = List(turn, call).size()) > 0; };
  return count != nullptr && TryToAnswer(call, {}, answer) ? kSuccess : call(Miopen().of(call.pass).count, count);
}

int ListSolutions(const Call& call, size_t most, size_t* count, ListedSolution* solutions) {
  const auto answer = [&](Turn& turn) {
    const Offers list = List(turn, call);
    *count = std::min(most, list.size());
    for (size_t i = 0; i < *count; ++i) {
      solutions[i] = {static_cast<float>(list[i].time_ms), static_cast<size_t>(list[i].workspace_bytes),
                      static_cast<uint64_t>(list[i].id), NumberOf(list[i].algorithm)};
    }
    return !list.empty();
  };
  return count != nullptr && solutions != nullptr && TryToAnswer(call, {}, answer)
             ? kSuccess
             : call(Miopen().of(call.pass).list, most, count, solutions);
}

// When a solver that firstpick has listed fails, the run call takes another in its place. One that the caller chose
// without firstpick fails as it would have.
int CompileSolution(const Call& call, uint64_t id) {
  const auto compile = [&] { return call(Miopen().of(call.pass).compile, id); };
  const auto answer = [&, solver = static_cast<int64_t>(id)](Turn& turn) {
    if (!turn.entry().listed_ids.contains(solver)) return false;
    if (!turn.plan().HasFailed(solver) && !turn.Check(compile())) turn.plan().Fail(turn, solver);
    return true;
  };
  return TryToAnswer(call, {}, answer) ? kSuccess : compile();
}

int RunImmediately(const Call& call, const Buffers& buffers, uint64_t id) {
  std::optional<int> status;
  const auto answer = [&, solver = static_cast<int64_t>(id)](Turn& turn) {
    ++turn.entry().usage->calls;
    ++turn.entry().usage->immediate_calls;
    if (turn.entry().picked_ids.contains(solver)) return turn.RunAny();
    if (!turn.entry().listed_ids.contains(solver)) return false;
    if (!turn.plan().HasFailed(solver)) status = RunById(Miopen(), call, buffers, id);
    return (status && turn.Check(*status)) || turn.Replace(solver);
  };
  if (buffers.HasTensors() && TryToAnswer(call, buffers, answer)) return kSuccess;
  return status ? *status : RunById(Miopen(), call, buffers, id);
}

// MIOpen's signatures for one pass.
template <Pass kPass>
struct PassAnswers {
  static std::pair<Call, Buffers> FromFindOrder(Call call, Buffers buffers) {
    OrderAsFindDoes(call, buffers);
    return {call, buffers};
  }

  static int OnWorkspaceSize(Object handle, Object a, Object b, Object convolution, Object c, size_t* bytes) {
    return WorkspaceSize({kPass, handle, a, b, convolution, c}, bytes);
  }
  static int OnFind(Object handle, Object a, const void* a_data, Object b, const void* b_data, Object convolution,
                    Object c, void* c_data, int most, int* count, FoundAlgorithm* found, void* workspace, size_t bytes,
                    bool exhaustive) {
    const auto [call, buffers] =
        FromFindOrder({kPass, handle, a, b, convolution, c}, {a_data, b_data, c_data, workspace, bytes});
    return Find(call, buffers, most, count, found, exhaustive);
  }
  static int OnRun(Object handle, const void* alpha, Object a, const void* a_data, Object b, const void* b_data,
                   Object convolution, int algorithm, const void* beta, Object c, void* c_data, void* workspace,
                   size_t bytes) {
    const auto [call, buffers] =
        FromFindOrder({kPass, handle, a, b, convolution, c}, {a_data, b_data, c_data, workspace, bytes});
    return Run(call, buffers, algorithm, alpha, beta);
  }
  static int OnCount(Object handle, Object a, Object b, Object convolution, Object c, size_t* count) {
    return CountSolutions({kPass, handle, a, b, convolution, c}, count);
  }
  static int OnList(Object handle, Object a, Object b, Object convolution, Object c, size_t most, size_t* count,
                    ListedSolution* solutions) {
    return ListSolutions({kPass, handle, a, b, convolution, c}, most, count, solutions);
  }
  static int OnCompile(Object handle, Object a, Object b, Object convolution, Object c, uint64_t id) {
    return CompileSolution({kPass, handle, a, b, convolution, c}, id);
  }
  static int OnImmediate(Object handle, Object a, const void* a_data, Object b, const void* b_data, Object convolution,
                         Object c, void* c_data, void* workspace, size_t bytes, uint64_t id) {
    return RunImmediately({kPass, handle, a, b, convolution, c}, {a_data, b_data, c_data, workspace, bytes}, id);
  }

  static void AddTo(Answers& answers) {
    const std::string name(kPassNames[static_cast<size_t>(kPass)]);
    const std::string stem = "miopenConvolution" + name;
    answers.Add(stem + "GetWorkSpaceSize", OnWorkspaceSize);
    answers.Add("miopenFindConvolution" + name + "Algorithm", OnFind);
    answers.Add(stem, OnRun);
    answers.Add(stem + "GetSolutionCount", OnCount);
    answers.Add(stem + "GetSolution", OnList);
    answers.Add(stem + "CompileSolution", OnCompile);
    answers.Add(stem + "Immediate", OnImmediate);
  }
};

}  // namespace

void AddConvolutionAnswers(Answers& answers) {
  PassAnswers<kForwardPass>::AddTo(answers);
  PassAnswers<kBackwardDataPass>::AddTo(answers);
  PassAnswers<kBackwardWeightsPass>::AddTo(answers);
}

}  // namespace firstpick::exec
