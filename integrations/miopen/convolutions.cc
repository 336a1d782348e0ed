// Find with the run calls that follow it, and immediate mode.
#include <algorithm>
#include <atomic>

#include "integrations/miopen/answers.h"
#include "integrations/miopen/turn.h"

namespace firstpick::exec {
namespace {

std::optional<Algorithm> AlgorithmOf(int number) {
  for (size_t i = 0; i < kAlgorithmNames.size(); ++i) {
    if (NumberOf(static_cast<Algorithm>(i)) == number) return static_cast<Algorithm>(i);
  }
  return std::nullopt;
}

// No less than MIOpen asks for, so that its own search can still take over.
int WorkspaceSize(const Call& call, size_t* bytes) {
  const int status = call(Miopen().of(call.pass).workspace, bytes);
  if (status != kSuccess) return status;
  TryToAnswer(call, {}, [&](Turn& turn) {
    const int64_t wanted = turn.plan().WorkspaceToFind(turn, turn.SearchIn(FindModeOf(Miopen(), call.convolution)));
    *bytes = std::max(*bytes, static_cast<size_t>(wanted));
    return true;
  });
  return status;
}

// An exhaustive search is answered too: PyTorch asks for one whenever cudnn.benchmark is on.
int Find(const Call& call, const Buffers& buffers, int most, int* count, FoundAlgorithm* found, bool exhaustive) {
  const auto answer = [&](Turn& turn) {
    *count = 0;
    for (const Solution& s : turn.Find(buffers.UsableBytes(), FindModeOf(Miopen(), call.convolution), true)) {
      if (*count == most) break;
      found[(*count)++] = {NumberOf(s.solver->algorithm), static_cast<float>(s.time_ms),
                           static_cast<size_t>(s.workspace_bytes)};
    }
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
    if (Is(alpha, 1) && Is(beta, 0)) return turn.RunAny(AlgorithmOf(algorithm));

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

const Ranking& List(Turn& turn) {
  const Ranking& list = turn.plan().List(turn);
  turn.entry().listed |= !list.empty();
  if (!list.empty()) turn.AwaitRun(list.front().solver->id);
  if (list.empty()) Session::Current().PassOn("no solver that firstpick knows works for a problem");
  return list;
}

int CountSolutions(const Call& call, size_t* count) {
  const auto answer = [&](Turn& turn) { return (*count = List(turn).size()) > 0; };
  return count != nullptr && TryToAnswer(call, {}, answer) ? kSuccess : call(Miopen().of(call.pass).count, count);
}

int ListSolutions(const Call& call, size_t most, size_t* count, ListedSolution* solutions) {
  const auto answer = [&](Turn& turn) {
    const Ranking& list = List(turn);
    *count = std::min(most, list.size());
    float ms = 0;
    for (size_t i = 0; i < *count; ++i) {
      ms = std::max(ms, static_cast<float>(list[i].time_ms));
      solutions[i] = {ms, static_cast<size_t>(list[i].workspace_bytes), static_cast<uint64_t>(list[i].solver->id),
                      NumberOf(list[i].solver->algorithm)};
    }
    return !list.empty();
  };
  return count != nullptr && solutions != nullptr && TryToAnswer(call, {}, answer)
             ? kSuccess
             : call(Miopen().of(call.pass).list, most, count, solutions);
}

// Whether a solver that firstpick listed in this process has failed.
std::atomic<bool> has_substitutes = false;

// A solver that the caller chose without firstpick fails as it would have.
bool IsOurs(Turn& turn, uint64_t id) { return turn.entry().listed && turn.plan().Offered(static_cast<int64_t>(id)); }

// When one of ours fails, the run call takes another in its place.
int CompileSolution(const Call& call, uint64_t id) {
  const auto compile = [&] { return call(Miopen().of(call.pass).compile, id); };
  const auto answer = [&](Turn& turn) {
    if (!IsOurs(turn, id)) return false;
    const auto solver = static_cast<int64_t>(id);
    if (!turn.plan().HasFailed(solver) && !turn.AwaitRun(solver) && !turn.Check(compile())) {
      turn.plan().Fail(solver);
      has_substitutes = true;
    }
    return true;
  };
  return TryToAnswer(call, {}, answer) ? kSuccess : compile();
}

int RunImmediately(const Call& call, const Buffers& buffers, uint64_t id) {
  // While every solver works, no configuration waits and no report wants the calls counted, the problem need not be
  // looked up.
  std::optional<int> status;
  if (!has_substitutes && Session::Current().awaited_runs() == 0 && Session::Current().settings().report.empty())
    status = MiopenRunById(Miopen(), call, buffers, id);
  if (status == kSuccess) return kSuccess;

  const auto answer = [&](Turn& turn) {
    ++turn.entry().usage->calls;
    ++turn.entry().usage->immediate_calls;
    if (!IsOurs(turn, id)) return false;
    if (!status && !turn.plan().HasFailed(static_cast<int64_t>(id)))
      status = turn.RunConfigured(static_cast<int64_t>(id));
    if (status && turn.Check(*status)) return true;
    has_substitutes = true;
    return turn.Replace(static_cast<int64_t>(id));
  };
  if (buffers.HasTensors() && TryToAnswer(call, buffers, answer)) return kSuccess;
  return status ? *status : MiopenRunById(Miopen(), call, buffers, id);
}

// MIOpen's signatures for one pass.
template <Direction kPass>
struct Pass {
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
  Pass<Direction::kForward>::AddTo(answers);
  Pass<Direction::kBackwardData>::AddTo(answers);
  Pass<Direction::kBackwardWeights>::AddTo(answers);
}

}  // namespace firstpick::exec
