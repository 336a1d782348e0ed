// Find 2.0. Its objects cannot be read back, so what goes into them is noted. The solutions are MIOpen's own objects:
// they can be saved, and loaded where firstpick is not.
#include <pthread.h>

#include <algorithm>
#include <memory>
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
  std::shared_ptr<const Descriptors> descriptors;  // making them costs more than a run call
  int64_t id = 0;
  bool is_pick = false;  // and so stands for the pick of the moment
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
  const auto [first, second, result] = RolesOf(shape.pass);
  return {tensors[first], tensors[second], tensors[result], workspace, bytes};
}

int CreateProblem(Object* problem, Object convolution, int direction) {
  const int status = Miopen().create_problem(problem, convolution, direction);
  NotedProblem noted;
  if (status == kSuccess && direction >= 0 && direction <= 2 && Read(Miopen(), convolution, noted.shape.geometry)) {
    noted.shape.pass = static_cast<Pass>(direction);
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

void NoteSolution(Object solution, const Shape& shape, int64_t id, bool is_pick) {
  const auto descriptors = std::make_shared<const Descriptors>(Miopen(), shape);
  Solutions().Change(solution, [&](NotedSolution& note) { note = {shape, descriptors, id, is_pick}; });
}

// A solution that was saved, as MIGraphX does, runs as it is. It is noted so that it has a substitute if it fails.
int LoadSolution(Object* solution, const char* saved, size_t size) {
  const int status = Miopen().load_solution(solution, saved, size);
  if (status != kSuccess) return status;
  Solutions().Erase(*solution);
  const std::optional<Shape> shape = ShapeOfSaved({saved, size});
  if (uint64_t id = 0; shape && Miopen().get_solver_id(*solution, &id) == kSuccess) {
    NoteSolution(*solution, *shape, static_cast<int64_t>(id), false);
  }
  return status;
}

bool MakeSolutions(const Shape& shape, const Offers& results, int64_t pick, Object* solutions) {
  for (size_t i = 0; i < results.size(); ++i) {
    solutions[i] = MakeSolution(Miopen(), shape, results[i]);
    if (solutions[i] == nullptr) {
      std::for_each(solutions, solutions + i, DestroySolution);
      Session::Current().PassOn("this MIOpen saves the solutions of Find 2.0 in an unknown form");
      return false;
    }
    NoteSolution(solutions[i], shape, results[i].id, results[i].id == pick);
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
    Offers results = turn.Find(Way::kFind2, bytes, problem.find_mode);
    if (results.empty()) return false;
    const int64_t pick = results.front().id;
    results.resize(std::min(results.size(), most));
    if (options.by_workspace) std::ranges::stable_sort(results, {}, &Offer::workspace_bytes);
    if (!MakeSolutions(problem.shape, results, pick, solutions)) return false;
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
  if (!noted || arguments == nullptr) return run();
  std::array<void*, 3> tensors = {};
  for (const TensorArgument& argument : std::span(arguments, count)) {
    const std::optional<Role> role = RoleOf(argument.id);
    // An argument may bring a descriptor of its own, and so another problem than the noted one.
    TensorShape given;
    if (!role || (argument.descriptor != nullptr &&
                  !(Read(Miopen(), *argument.descriptor, given) && given == noted->shape.tensors[*role]))) {
      return run();
    }
    tensors[*role] = argument.buffer;
  }
  const Buffers buffers = BuffersOf(noted->shape, tensors, workspace, bytes);
  const Descriptors& descriptors = *noted->descriptors;
  std::optional<int> status;
  const auto answer = [&](Turn& turn) {
    ++turn.entry().usage->calls;
    if (noted->is_pick) return turn.RunAny();
    if (!noted->failed && turn.Check(*(status = run()))) return true;
    const bool replaced = turn.Replace(noted->id);
    Solutions().Change(solution, [&](NotedSolution& note) { note.failed = replaced; });
    return replaced;
  };
  if (buffers.HasTensors() && descriptors.ok() && TryToAnswer(descriptors.On(handle), buffers, answer)) return kSuccess;
  return status ? *status : run();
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
  answers.Add("miopenLoadSolution", LoadSolution);
  answers.Add("miopenRunSolution", RunSolution);
  answers.Add("miopenDestroySolution", DestroySolution);
}

}  // namespace firstpick::exec
