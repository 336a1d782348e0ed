// libcalls.so: makes a framework's calls to MIOpen for each problem on standard input, which is in ask.cc's format.
// For each it prints the status, the workspace, the solver's id where MIOpen tells it, and nanoseconds per repeated
// run. On standard error, "find" and "run" mark where the launches of each step begin.
//
// WAY is find or benchmark (PyTorch), immediate (PyTorch's other mode, XLA), list (that without running), find2 (ONNX
// Runtime) or saved (MIGraphX, which saves the solution and loads it again). The options are NAME=NUMBER:
//   transposed, deterministic, gaps (between x's images), alpha, dlsym (find the functions by name), solver (an id to
//   run), workspace (the most bytes to give), lend (buffers to Find 2.0), repeat, threads (each on its own handle, and
//   on device THREAD % devices), devices, fork (a child does it all again), exhaustive, calls (more run calls, after
//   which "settled" marks the launches of one more), signal (to die by at the end), tuning (the handle's policy),
//   graph (the settled call is captured; with 2 all calls are, and with 3 another stream is captured all the while).
#define __HIP_PLATFORM_AMD__
#include <dlfcn.h>
#include <hip/hip_runtime_api.h>
#include <miopen/miopen.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <ctime>
#include <functional>
#include <map>
#include <string>
#include <thread>
#include <vector>

namespace {

using Ints = std::vector<int>;
using Tensor = miopenTensorDescriptor_t;

std::string way;
std::map<std::string, long> options;
long Option(const char* name, long usual = 0) { return options.count(name) ? options.at(name) : usual; }

template <typename Function>
Function* Lookup(Function* linked, const char* name) {
  return Option("dlsym") ? reinterpret_cast<Function*>(dlsym(dlopen("libMIOpen.so.1", RTLD_LAZY), name)) : linked;
}
#define MIOPEN(name) Lookup(name, #name)
#define OF_PASS(before, after)                         \
  (p.pass == 0   ? MIOPEN(before##Forward##after)      \
   : p.pass == 1 ? MIOPEN(before##BackwardData##after) \
                 : MIOPEN(before##BackwardWeights##after))

struct Problem {
  int type, channels_last, pass, groups;
  Ints x, w, y, pads, strides, dilations;
};

bool Read(Problem& p) {
  int dims, n, c, k;
  if (scanf("%d %d %d %d %d %d %d %d", &dims, &p.type, &p.channels_last, &p.pass, &n, &c, &k, &p.groups) != 8)
    return false;
  p.x = {n, c}, p.w = {k, c / p.groups}, p.y = {n, k};
  p.pads = p.strides = p.dilations = Ints(dims);
  for (int i = 0, size, filter; i < dims; ++i) {
    if (scanf("%d %d %d %d %d", &size, &filter, &p.pads[i], &p.strides[i], &p.dilations[i]) != 5) return false;
    p.x.push_back(size), p.w.push_back(filter);
    p.y.push_back((size + 2 * p.pads[i] - p.dilations[i] * (filter - 1) - 1) / p.strides[i] + 1);
  }
  // The layer whose work is this very problem.
  if (Option("transposed")) std::swap(p.x, p.y), p.pass = p.pass == 2 ? 2 : 1 - p.pass;
  return true;
}

Tensor Describe(const Problem& p, const Ints& lengths, int spacing = 1) {
  const int rank = lengths.size();
  Ints strides(rank);
  int stride = 1;
  if (p.channels_last) strides[1] = 1, stride = lengths[1];
  for (int i = rank - 1; i >= 2; --i) strides[i] = stride, stride *= lengths[i];
  if (!p.channels_last) strides[1] = stride, stride *= lengths[1];
  strides[0] = stride * spacing;
  Tensor tensor;
  miopenCreateTensorDescriptor(&tensor);
  miopenSetTensorDescriptor(tensor, miopenDataType_t(p.type), rank, lengths.data(), strides.data());
  return tensor;
}

// Stands for every buffer. Kernels do not touch it.
void* const memory =
    mmap(nullptr, 64L << 30, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

class Layer {
 public:
  Layer(miopenHandle_t handle, const Problem& problem) : h(handle), p(problem) {
    miopenCreateConvolutionDescriptor(&conv);
    miopenInitConvolutionNdDescriptor(conv, p.pads.size(), p.pads.data(), p.strides.data(), p.dilations.data(),
                                      Option("transposed") ? miopenTranspose : miopenConvolution);
    miopenSetConvolutionGroupCount(conv, p.groups);
    miopenSetConvolutionAttribute(conv, MIOPEN_CONVOLUTION_ATTRIB_DETERMINISTIC, Option("deterministic"));
    if (way == "benchmark") miopenSetConvolutionFindMode(conv, miopenConvolutionFindModeNormal);
  }
  ~Layer() {
    if (solution != nullptr) MIOPEN(miopenDestroySolution)(solution);
    for (Tensor tensor : {x, w, y}) miopenDestroyTensorDescriptor(tensor);
    miopenDestroyConvolutionDescriptor(conv);
  }

  void Work() {
    hipStream_t captured = nullptr;
    if (Option("graph") == 3) (void)hipStreamCreate(&captured);
    if (Option("graph") > 1) (void)hipStreamBeginCapture(captured, hipStreamCaptureModeGlobal);
    Mark("find");
    int status = way == "find" || way == "benchmark" ? Find() : way == "find2" || way == "saved" ? Find2() : List();
    Mark("run");
    if (status == 0 && way != "list") status = run();
    if (status == 0 && Option("calls") > 0) status = Settle();
    if (hipGraph_t graph; Option("graph")) (void)hipStreamEndCapture(captured, &graph);
    printf("%d %zu %lu %.0f\n", status, bytes, id, status == 0 ? NanosecondsPerRun() : 0);
  }

 private:
  static void Mark(const char* step) {
    if (getenv("RIG_TRACE")) fprintf(stderr, "%s\n", step);
  }
  void* Workspace() const { return bytes > 0 ? memory : nullptr; }

  int Settle() const {
    const bool traced = getenv("RIG_TRACE") != nullptr;
    unsetenv("RIG_TRACE");
    int status = 0;
    for (long call = 0; call < Option("calls") && status == 0; ++call) status = run();
    if (traced) setenv("RIG_TRACE", "1", 1);
    if (Option("graph") == 1) (void)hipStreamBeginCapture(nullptr, hipStreamCaptureModeGlobal);
    Mark("settled");
    return status != 0 ? status : run();
  }

  // The best of many short batches, in this thread's CPU time.
  double NanosecondsPerRun() const {
    constexpr int kBatch = 100;
    double best = 0;
    for (long done = 0; done < Option("repeat"); done += kBatch) {
      timespec start, end;
      clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
      for (int i = 0; i < kBatch; ++i) run();
      clock_gettime(CLOCK_THREAD_CPUTIME_ID, &end);
      const double each = ((end.tv_sec - start.tv_sec) * 1e9 + (end.tv_nsec - start.tv_nsec)) / kBatch;
      if (best == 0 || each < best) best = each;
    }
    return best;
  }

  int Find() {
    if (const int status = OF_PASS(miopenConvolution, GetWorkSpaceSize)(h, a, b, conv, c, &bytes)) return status;
    bytes = std::min(bytes, most_bytes);
    const Tensor first = p.pass == 0 ? b : a, second = p.pass == 0 ? a : b;
    miopenConvAlgoPerf_t found;
    int count = 0;
    const int status = OF_PASS(miopenFindConvolution, Algorithm)(
        h, first, memory, second, memory, conv, c, memory, 1, &count, &found, Workspace(), bytes, Option("exhaustive"));
    bytes = status == 0 ? found.memory : 0;
    // The three differ only in the name of the algorithm's type.
    using Run = decltype(&miopenConvolutionForward);
    const Run function = p.pass == 0   ? MIOPEN(miopenConvolutionForward)
                         : p.pass == 1 ? Run(MIOPEN(miopenConvolutionBackwardData))
                                       : Run(MIOPEN(miopenConvolutionBackwardWeights));
    run = [=, this, alpha = float(Option("alpha", 1)), beta = 0.0f] {
      return function(h, &alpha, first, memory, second, memory, conv, found.fwd_algo, &beta, c, memory, Workspace(),
                      bytes);
    };
    return status;
  }

  int List() {
    id = Option("solver");
    if (id == 0) {
      miopenConvSolution_t solutions[10];
      size_t count = 0;
      if (const int status = OF_PASS(miopenConvolution, GetSolutionCount)(h, a, b, conv, c, &count)) return status;
      if (count > std::size(solutions)) return -1;
      if (const int status = OF_PASS(miopenConvolution, GetSolution)(h, a, b, conv, c, count, &count, solutions))
        return status;
      if (count == 0) return -1;
      id = solutions[0].solution_id, bytes = solutions[0].workspace_size;
    } else if (const int status = OF_PASS(miopenConvolution, GetSolutionWorkspaceSize)(h, a, b, conv, c, id, &bytes)) {
      return status;
    }
    run = [this, function = OF_PASS(miopenConvolution, Immediate)] {
      return function(h, a, memory, b, memory, conv, c, memory, Workspace(), bytes, id);
    };
    return way == "list" ? 0 : OF_PASS(miopenConvolution, CompileSolution)(h, a, b, conv, c, id);
  }

  int Find2() {
    miopenProblem_t problem;
    miopenFindOptions_t choices;
    MIOPEN(miopenCreateConvProblem)(&problem, conv, miopenProblemDirection_t(p.pass));
    miopenCreateFindOptions(&choices);
    MIOPEN(miopenSetFindOptionWorkspaceLimit)(choices, most_bytes);
    if (Option("lend")) MIOPEN(miopenSetFindOptionPreallocatedWorkspace)(choices, memory, most_bytes);
    for (int i = 0; i < 3; ++i) {
      MIOPEN(miopenSetProblemTensorDescriptor)(problem, arguments[i].id, i == 0 ? x : i == 1 ? w : y);
      if (Option("lend")) MIOPEN(miopenSetFindOptionPreallocatedTensor)(choices, arguments[i].id, memory);
    }
    size_t count = 0;
    int status = MIOPEN(miopenFindSolutions)(h, problem, choices, &solution, &count, 1);
    MIOPEN(miopenDestroyFindOptions)(choices);
    MIOPEN(miopenDestroyProblem)(problem);
    if (status != 0 || count == 0) return status != 0 ? status : -1;
    if (way == "saved") {
      miopenGetSolutionSize(solution, &count);
      std::vector<char> saved(count);
      miopenSaveSolution(solution, saved.data());
      MIOPEN(miopenDestroySolution)(solution);
      solution = nullptr;
      if ((status = miopenLoadSolution(&solution, saved.data(), count)) != 0) return status;
    }
    miopenGetSolutionWorkspaceSize(solution, &bytes);
    miopenGetSolutionSolverId(solution, &id);
    run = [this, function = MIOPEN(miopenRunSolution)] {
      return function(h, solution, 3, arguments, Workspace(), bytes);
    };
    return 0;
  }

  miopenHandle_t h;
  const Problem& p;
  Tensor x = Describe(p, p.x, Option("gaps") ? 2 : 1), w = Describe(p, p.w), y = Describe(p, p.y);
  // The inputs and the result, in the order of immediate mode.
  Tensor a = p.pass == 0 ? w : y, b = p.pass == 1 ? w : x, c = p.pass == 0 ? y : p.pass == 1 ? x : w;
  miopenTensorArgument_t arguments[3] = {{miopenTensorConvolutionX, nullptr, memory},
                                         {miopenTensorConvolutionW, nullptr, memory},
                                         {miopenTensorConvolutionY, nullptr, memory}};
  miopenConvolutionDescriptor_t conv;
  miopenSolution_t solution = nullptr;
  const size_t most_bytes = Option("workspace", 64L << 30);
  size_t bytes = 0;
  uint64_t id = 0;
  std::function<int()> run;
};

void WorkOn(int device, const std::vector<Problem>& problems) {
  miopenHandle_t handle;
  if (hipSetDevice(device) != hipSuccess || MIOPEN(miopenCreateWithStream)(&handle, nullptr) != 0) exit(1);
  using SetPolicy = int (*)(miopenHandle_t, int);
  if (Option("tuning")) SetPolicy(dlsym(RTLD_DEFAULT, "miopenSetTuningPolicy"))(handle, Option("tuning"));
  for (const Problem& problem : problems) Layer(handle, problem).Work();
  MIOPEN(miopenDestroy)(handle);
}

}  // namespace

extern "C" int Main(int argc, char** argv) {
  way = argc > 1 ? argv[1] : "find";
  for (int i = 2; i < argc; ++i) {
    const std::string word = argv[i];
    options[word.substr(0, word.find('='))] = std::stol(word.substr(word.find('=') + 1));
  }
  std::vector<Problem> problems;
  for (Problem problem; Read(problem);) problems.push_back(problem);
  setvbuf(stdout, nullptr, _IOLBF, 0);

  WorkOn(0, problems);
  int status = 0;
  if (Option("fork")) {
    if (fork() == 0) return WorkOn(0, problems), 0;
    wait(&status);
  }
  std::vector<std::thread> threads;
  for (int i = 0; i < Option("threads"); ++i) threads.emplace_back(WorkOn, i % Option("devices", 1), problems);
  for (std::thread& thread : threads) thread.join();
  if (Option("signal")) raise(Option("signal"));
  return status != 0;
}
