// Find 2.0. Its objects cannot be read back, so what goes into them is noted. The solutions are MIOpen's own objects:
// they can be saved, and loaded where firstpick is not.
#include <pthread.h>

#include <algorithm>
#include <unordered_map>

#include "integrations/miopen/answers.h"
#include "integrations/miopen/saved_solution.h"
#include "integrations/miopen/turn.h"

namespace firstpick::exec {
namespace {

struct NotedProblem {
  Shape shape;
  int find_mode = kDynamicHybridFind;
};

struct NotedOptions {
  bool tuning = false;
  bool attach_binaries = false;
  bool by_workspace = false;
  size_t workspace_limit = SIZE_MAX;
  bool lends_workspace = false;
  void* workspace = nullptr;
  size_t workspace_bytes = 0;
  std::array<void*, 3> tensors = {};  // by Role
};

struct NotedSolution {
  Shape shape;
  int64_t id = 0;
  Usage* usage = nullptr;
  bool failed = false;
};

// Notes on MIOpen's objects, by their address.
template <typename Note>
class Notes {
 public:
  static Notes& Get() {
    static Notes* const notes = [] {
      constexpr auto kUnlock = [] { Get().mutex_.unlock(); };
      pthread_atfork([] { Get().mutex_.lock(); }, kUnlock, kUnlock);
      return new Notes;
    }();
    return *notes;
  }

  std::optional<Note> Find(Object object) {
    const std::lock_guard lock(mutex_);
    const auto found = notes_.find(object);
    return found != notes_.end() ? std::optional(found->second) : std::nullopt;
  }
  void Change(Object object, const auto& change) {
    const std::lock_guard lock(mutex_);
    change(notes_[object]);
  }
  void Erase(Object object) {
    const std::lock_guard lock(mutex_);
    notes_.erase(object);
  }

 private:
  std::mutex mutex_;
  std::unordered_map<Object, Note> notes_;
};

Notes<NotedProblem>& Problems() { return Notes<NotedProblem>::Get(); }
Notes<NotedOptions>& AllOptions() { return Notes<NotedOptions>::Get(); }
Notes<NotedSolution>& Solutions() { return Notes<NotedSolution>::Get(); }

std::optional<Role> RoleOf(int argument_id) {
  return argument_id >= 1 && argument_id <= 3 ? std::optional(static_cast<Role>(argument_id - 1)) : std::nullopt;
}

Buffers BuffersOf(const Shape& shape, const std::array<void*, 3>& tensors, void* workspace, size_t bytes) {
  const auto [first, second, result] = RolesOf(static_cast<Direction>(shape.pass));
  return {tensors[first], tensors[second], tensors[result], workspace, bytes};
}

int CreateProblem(Object* problem, Object convolution, int direction) {
  const int status = Miopen().create_problem(problem, convolution, direction);
  NotedProblem noted;
  if (status == kSuccess && direction >= 0 && direction <= 2 && Read(Miopen(), convolution, noted.shape.geometry)) {
    noted.shape.pass = direction;
    noted.find_mode = FindModeOf(Miopen(), convolution);
    Problems().Change(*problem, [&](NotedProblem& note) { note = noted; });
  }
  return status;
}

int SetProblemTensor(Object problem, int id, Object tensor) {
  const int status = Miopen().set_problem_tensor(problem, id, tensor);
  if (status != kSuccess || !Problems().Find(problem)) return status;
  if (TensorShape shape; RoleOf(id) && Read(Miopen(), tensor, shape)) {
    Problems().Change(problem, [&](NotedProblem& note) { note.shape.tensors[*RoleOf(id)] = shape; });
  } else {
    Problems().Erase(problem);
  }
  return status;
}

int FuseProblems(Object first, Object second) {
  Problems().Erase(first);
  return Miopen().fuse_problems(first, second);
}

int DestroyProblem(Object problem) {
  Problems().Erase(problem);
  return Miopen().destroy_problem(problem);
}

int NoteOption(int status, Object options, const auto& change) {
  if (status == kSuccess) AllOptions().Change(options, change);
  return status;
}

int SetTuning(Object options, int on) {
  return NoteOption(Miopen().set_tuning(options, on), options, [&](NotedOptions& o) { o.tuning = on != 0; });
}

int SetResultsOrder(Object options, int order) {
  return NoteOption(Miopen().set_results_order(options, order), options,
                    [&](NotedOptions& o) { o.by_workspace = order == 1; });
}

int SetWorkspaceLimit(Object options, size_t bytes) {
  return NoteOption(Miopen().set_workspace_limit(options, bytes), options,
                    [&](NotedOptions& o) { o.workspace_limit = bytes; });
}

int SetLentWorkspace(Object options, void* workspace, size_t bytes) {
  return NoteOption(Miopen().set_lent_workspace(options, workspace, bytes), options, [&](NotedOptions& o) {
    o.lends_workspace = true;
    o.workspace = workspace;
    o.workspace_bytes = bytes;
  });
}

int SetLentTensor(Object options, int id, void* buffer) {
  return NoteOption(Miopen().set_lent_tensor(options, id, buffer), options, [&](NotedOptions& o) {
    // As in MIOpen, the first buffer stays.
    if (RoleOf(id) && o.tensors[*RoleOf(id)] == nullptr) o.tensors[*RoleOf(id)] = buffer;
  });
}

int SetAttachBinaries(Object options, unsigned on) {
  return NoteOption(Miopen().set_attach_binaries(options, on), options,
                    [&](NotedOptions& o) { o.attach_binaries = on == 1; });
}

int DestroyOptions(Object options) {
  AllOptions().Erase(options);
  return Miopen().destroy_options(options);
}

int DestroySolution(Object solution) {
  Solutions().Erase(solution);
  return Miopen().destroy_solution(solution);
}

bool MakeSolutions(const Shape& shape, const Entry& entry, const Ranking& results, Object* solutions) {
  for (size_t i = 0; i < results.size(); ++i) {
    const auto config = entry.configs.find(results[i].solver->id);
    const std::vector<uint8_t> saved =
        SaveSolution(shape, results[i], config != entry.configs.end() ? config->second.text : "");
    const Quiet quiet;
    if (Miopen().load_solution(&solutions[i], reinterpret_cast<const char*>(saved.data()), saved.size()) != kSuccess) {
      std::for_each(solutions, solutions + i, DestroySolution);
      Session::Current().PassOn("this MIOpen saves the solutions of Find 2.0 in an unknown form");
      return false;
    }
    Solutions().Change(solutions[i], [&](NotedSolution& note) { note = {shape, results[i].solver->id, entry.usage}; });
  }
  return true;
}

bool TryToFind(Object handle, const NotedProblem& problem, const NotedOptions& options, Object* solutions,
               size_t* count, size_t most) {
  if (options.tuning || options.attach_binaries) {
    Session::Current().PassOn("Find 2.0 is asked to tune solvers or to attach their code");
    return false;
  }
  const Buffers buffers = BuffersOf(problem.shape, options.tensors, options.workspace, options.workspace_bytes);
  const size_t bytes = std::min(options.workspace_limit, options.lends_workspace ? buffers.UsableBytes() : SIZE_MAX);
  const auto answer = [&](Turn& turn) {
    const bool lent =
        buffers.HasTensors() &&
        (options.lends_workspace || turn.plan().WorkspaceToFind(turn, turn.SearchIn(problem.find_mode)) == 0);
    Ranking results = turn.Find(bytes, problem.find_mode, lent);
    results.resize(std::min(results.size(), most));
    if (options.by_workspace) std::ranges::stable_sort(results, {}, &Solution::workspace_bytes);
    if (results.empty() || !MakeSolutions(problem.shape, turn.entry(), results, solutions)) return false;
    if (count != nullptr) *count = results.size();
    return true;
  };
  const Descriptors descriptors(Miopen(), problem.shape);
  return descriptors.ok() && TryToAnswer(descriptors.On(handle), buffers, answer);
}

int FindSolutions(Object handle, Object problem, Object options, Object* solutions, size_t* count, size_t most) {
  const std::optional<NotedProblem> noted = Problems().Find(problem);
  return noted && solutions != nullptr && most > 0 &&
                 TryToFind(handle, *noted, AllOptions().Find(options).value_or(NotedOptions()), solutions, count, most)
             ? kSuccess
             : Miopen().find_solutions(handle, problem, options, solutions, count, most);
}

int RunSolution(Object handle, Object solution, size_t count, const TensorArgument* arguments, void* workspace,
                size_t bytes) {
  const auto run = [&] { return Miopen().run_solution(handle, solution, count, arguments, workspace, bytes); };
  const std::optional<NotedSolution> noted = Solutions().Find(solution);
  if (!noted) return run();
  ++noted->usage->calls;
  const int status = noted->failed ? kUnknownError : run();
  if (status == kSuccess || arguments == nullptr) return status;

  std::array<void*, 3> tensors = {};
  for (const TensorArgument& argument : std::span(arguments, count)) {
    if (RoleOf(argument.id)) tensors[*RoleOf(argument.id)] = argument.buffer;
  }
  const Buffers buffers = BuffersOf(noted->shape, tensors, workspace, bytes);
  const Descriptors descriptors(Miopen(), noted->shape);
  const auto answer = [&](Turn& turn) {
    if (turn.Check(status)) return false;
    // The fault may be the predicted configuration's alone.
    const bool has_default = turn.entry().configs.contains(noted->id) && !turn.plan().HasFailed(noted->id);
    return (has_default && turn.Check(turn.RunConfigured(noted->id))) || turn.Replace(noted->id);
  };
  const bool replaced =
      buffers.HasTensors() && descriptors.ok() && TryToAnswer(descriptors.On(handle), buffers, answer);
  Solutions().Change(solution, [&](NotedSolution& note) { note.failed = replaced; });
  return replaced ? kSuccess : status;
}

}  // namespace

void AddFind2Answers(Answers& answers) {
  answers.Add("miopenCreateConvProblem", CreateProblem);
  answers.Add("miopenSetProblemTensorDescriptor", SetProblemTensor);
  answers.Add("miopenFuseProblems", FuseProblems);
  answers.Add("miopenDestroyProblem", DestroyProblem);
  answers.Add("miopenSetFindOptionTuning", SetTuning);
  answers.Add("miopenSetFindOptionResultsOrder", SetResultsOrder);
  answers.Add("miopenSetFindOptionWorkspaceLimit", SetWorkspaceLimit);
  answers.Add("miopenSetFindOptionPreallocatedWorkspace", SetLentWorkspace);
  answers.Add("miopenSetFindOptionPreallocatedTensor", SetLentTensor);
  answers.Add("miopenSetFindOptionAttachBinaries", SetAttachBinaries);
  answers.Add("miopenDestroyFindOptions", DestroyOptions);
  answers.Add("miopenFindSolutions", FindSolutions);
  answers.Add("miopenRunSolution", RunSolution);
  answers.Add("miopenDestroySolution", DestroySolution);
}

}  // namespace firstpick::exec
