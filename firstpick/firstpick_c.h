// firstpick's C interface, in the shape of MIOpen's immediate mode: count, list, workspace, compile, run.
// docs/library.md describes it.
//
// Stability. Within libfirstpick.so.1, functions and constants are only added, and structs grow only at their end. Set
// each struct's `size` to its sizeof, and leave the fields that you do not need zero. This header may then be older or
// newer than the library, though setting a field that the library lacks is bad input.
//
// Threads. Ranking and explaining run in parallel. compile, run, wait and destroy_plan take turns on their handle, so a
// thread that must not stall behind another's wait needs its own.
//
// No C++ exception leaves a function, and the library prints nothing: set `warn` to hear its notes. It loads what it
// needs, and plugins, from the folder `firstpick` beside it.
#ifndef FIRSTPICK_FIRSTPICK_C_H_
#define FIRSTPICK_FIRSTPICK_C_H_

#include <stddef.h>
#include <stdint.h>

#define FIRSTPICK_VERSION "1.0.0"

#ifdef __cplusplus
extern "C" {
#endif

// The first four are the program's exit statuses.
typedef int32_t firstpick_status;
enum {
  FIRSTPICK_OK = 0,
  FIRSTPICK_NO_SOLUTION = 1,  // the solver does not apply, or none would run
  FIRSTPICK_BAD_INPUT = 2,    // an argument, or a file that it names
  FIRSTPICK_UNAVAILABLE = 3,  // no plugin, runtime or device
  FIRSTPICK_NO_MEMORY = 4,    // on the host or the device
  FIRSTPICK_FAILED = 5,
};

enum { FIRSTPICK_FP32 = 0, FIRSTPICK_FP16 = 1, FIRSTPICK_BF16 = 2 };
enum { FIRSTPICK_CHANNELS_FIRST = 0, FIRSTPICK_CHANNELS_LAST = 1 };
enum { FIRSTPICK_FORWARD = 0, FIRSTPICK_BACKWARD_DATA = 1, FIRSTPICK_BACKWARD_WEIGHTS = 2 };
enum { FIRSTPICK_USER_DB = 0, FIRSTPICK_SYSTEM_DB = 1, FIRSTPICK_MODEL = 2, FIRSTPICK_RULE = 3 };
enum { FIRSTPICK_TEXT = 0, FIRSTPICK_JSON = 1 };

// The caller's, and optional. A call that fails writes a sentence here, ended by a zero byte. It will not grow.
typedef struct firstpick_error {
  char message[1024];
} firstpick_error;

// Each of these may be used from many threads at once, and destroyed in any order once no call is using it.
typedef struct firstpick_handle firstpick_handle;    // a ranker for one device, and perhaps a backend
typedef struct firstpick_problem firstpick_problem;  // a convolution in one direction, or a GEMM
typedef struct firstpick_plan firstpick_plan;        // a solver made ready for one problem

// A list of texts ends with a null pointer. Texts are copied.
typedef struct firstpick_options {
  size_t size;
  const char* device;          // "mi300x", "gfx942:304"; by default the backend's, or else the first GPU present
  const char* catalog;         // "miopen", "native" or one of `rule_folders`
  const char* miopen_version;  // "3.5"; by default the newest
  const char* const* rule_folders;
  const char* const* databases;  // find-dbs, and folders of them
  const char* model_file;        // by default the built-in models
  int32_t no_databases;
  int32_t no_model;
  int32_t read_environment;  // honour MIOpen's variables, and find an installed ROCm's databases

  int32_t gpu;          // which of the backend's devices
  const char* backend;  // "hip", "level-zero", "cpu" or a plugin of yours; without one the handle only ranks
  const char* const* plugin_path;
  const char* cache_folder;  // for compiled code and first-use checks
  void* native_context;      // Level Zero: the context and device that own the caller's buffers
  void* native_device;

  // Hears of damaged databases, borrowed models and dropped solvers. It must not call into this library.
  void (*warn)(void* warn_context, const char* message);
  void* warn_context;
} firstpick_options;

// Sizes describe the forward pass whatever the direction: x is its input, w its filter and y its output. An array
// holds height and width in 2D, and depth, height and width in 3D.
typedef struct firstpick_convolution {
  size_t size;
  int32_t dims;  // 2, the default, or 3
  int32_t direction;
  int32_t type;
  int32_t x_layout, w_layout, y_layout;
  int64_t n, c, k;  // the batch; the channels of x and of y, as totals over the groups
  int64_t in[3], filter[3], pad[3];
  int64_t stride[3], dilation[3], groups;  // 1 by default
  int64_t tf32;                            // whether FP32 products may be rounded to TF32
} firstpick_convolution;

// `batch` products y = x w, of an m-by-k and a k-by-n matrix.
typedef struct firstpick_gemm {
  size_t size;
  int64_t m, n, k;
  int64_t batch;  // 1 by default
  int32_t type;
  int32_t transpose_a, transpose_b;
  int32_t column_major;
  int32_t mixed_types;  // whether the next two count; `type` is then that of x alone
  int32_t w_type, y_type;
  int32_t sum_type;  // FIRSTPICK_FP32 by default
} firstpick_gemm;

// What the caller cannot accept. A null pointer stands for no limits.
typedef struct firstpick_limits {
  size_t size;
  int64_t max_workspace_bytes;  // counts only with limit_workspace
  int32_t limit_workspace;
  int32_t deterministic;
  int32_t no_compile;
  int32_t measured_only;
  const char* const* excluded;  // solvers' names
} firstpick_limits;

// Its texts live as long as the handle, or the plan, that gave it.
typedef struct firstpick_solution {
  size_t size;
  const char* solver;
  const char* algorithm;
  int64_t id;  // in the miopen catalogue, MIOpen's solution id
  int64_t workspace_bytes;
  double time_ms, time_low_ms, time_high_ms;
  int32_t source;  // of the time
  int32_t needs_compile;
  const char* config;  // the values of the solver's parameters, as in "64,2"; empty if it has none
} firstpick_solution;

// Addresses on the device, of packed tensors, and multiples of 16. Backward data writes x, and backward weights w.
typedef struct firstpick_buffers {
  size_t size;
  void* x;
  void* w;
  void* y;
  void* workspace;
  int64_t workspace_bytes;
  void* stream;  // the runtime's own handle; by default the backend's
} firstpick_buffers;

// A row of a batch: one solution, or else a problem that has none.
typedef struct firstpick_row {
  size_t text;                  // the index of the text that gave the problem
  size_t problem;               // the line of `keys`, from 0
  size_t rank;                  // from 1; 0 if there is no solution
  double confidence;            // as firstpick_get_pick_confidence gives it
  const char* borrowed_from;    // the device that the time is scaled from, or an empty text
  firstpick_solution solution;  // all zero if there is none
} firstpick_row;

// The library's. It and its rows may grow at their ends, so step through the rows by `row_size`.
typedef struct firstpick_batch {
  const char* keys;  // a line for each problem
  const firstpick_row* rows;
  size_t row_count;
  size_t row_size;
} firstpick_batch;

// The library's FIRSTPICK_VERSION, which may be later than this header's.
const char* firstpick_version(void);

// A call that fails sets what it would have made to null, and a count to 0. Destroying null does nothing.
firstpick_status firstpick_create(const firstpick_options* options, firstpick_handle** handle, firstpick_error* error);
void firstpick_destroy(firstpick_handle* handle);

// `text` is a find-db key, or a MIOpenDriver command for one direction.
firstpick_status firstpick_parse_problem(const char* text, firstpick_problem** problem, firstpick_error* error);
firstpick_status firstpick_create_convolution(const firstpick_convolution* convolution, firstpick_problem** problem,
                                              firstpick_error* error);
firstpick_status firstpick_create_gemm(const firstpick_gemm* gemm, firstpick_problem** problem, firstpick_error* error);
// The problem's key, for firstpick_destroy_text.
firstpick_status firstpick_get_key(const firstpick_problem* problem, char** key, firstpick_error* error);
void firstpick_destroy_problem(firstpick_problem* problem);

// The length of the ranked list. An empty list is no failure.
firstpick_status firstpick_get_solution_count(const firstpick_handle* handle, const firstpick_problem* problem,
                                              const firstpick_limits* limits, size_t* count, firstpick_error* error);
// Writes the first `capacity` of the list at most, best first. Set `size` in solutions[0]; it holds for them all.
firstpick_status firstpick_get_solutions(const firstpick_handle* handle, const firstpick_problem* problem,
                                         const firstpick_limits* limits, size_t capacity, size_t* count,
                                         firstpick_solution* solutions, firstpick_error* error);
// As firstpick_get_solutions, for those of the list that are worth timing.
firstpick_status firstpick_get_shortlist(const firstpick_handle* handle, const firstpick_problem* problem,
                                         const firstpick_limits* limits, size_t capacity, size_t* count,
                                         firstpick_solution* solutions, firstpick_error* error);
// The chance that the first of the list is within 5% of the fastest; 0 for an empty list.
firstpick_status firstpick_get_pick_confidence(const firstpick_handle* handle, const firstpick_problem* problem,
                                               const firstpick_limits* limits, double* chance, firstpick_error* error);
firstpick_status firstpick_get_workspace_size(const firstpick_handle* handle, const firstpick_problem* problem,
                                              const char* solver, int64_t* bytes, firstpick_error* error);

// Ranks many problems in one call, for languages in which a call is dear, and keeps the first `most` solutions of each.
// `texts` is a list of keys or driver commands; a command gives a problem for each of its directions.
firstpick_status firstpick_rank_batch(const firstpick_handle* handle, const char* const* texts,
                                      const firstpick_limits* limits, size_t most, firstpick_batch** batch,
                                      firstpick_error* error);
void firstpick_destroy_batch(firstpick_batch* batch);

// What `firstpick explain` prints, as FIRSTPICK_TEXT or FIRSTPICK_JSON.
firstpick_status firstpick_explain(const firstpick_handle* handle, const firstpick_problem* problem,
                                   const firstpick_limits* limits, int32_t format, char** text, firstpick_error* error);
void firstpick_destroy_text(char* text);

// With a null `solver`, takes the best that the backend accepts and that passes its first-use check.
firstpick_status firstpick_compile(firstpick_handle* handle, const firstpick_problem* problem,
                                   const firstpick_limits* limits, const char* solver, firstpick_plan** plan,
                                   firstpick_error* error);
firstpick_status firstpick_get_plan_solution(const firstpick_plan* plan, firstpick_solution* solution,
                                             firstpick_error* error);
// Queues one run on the stream, and need not wait for it.
firstpick_status firstpick_run(firstpick_plan* plan, const firstpick_buffers* buffers, firstpick_error* error);
firstpick_status firstpick_wait(firstpick_handle* handle, void* stream, firstpick_error* error);
void firstpick_destroy_plan(firstpick_plan* plan);

// The Selector chooses among the caller's own candidates: docs/selector.md. A store may be used from many threads at
// once and a selector from one at a time, and they may be destroyed in any order.
typedef struct firstpick_store firstpick_store;        // what one device has timed
typedef struct firstpick_selector firstpick_selector;  // the choice for one task

typedef struct firstpick_candidate {
  size_t size;
  const char* name;
  size_t parameter_count;
  const char* const* parameter_names;
  const double* parameter_values;
  double time_ms, spread;  // an estimate, if there is one, and the standard deviation of its logarithm
  int32_t is_default;      // what would run without a selector, which is always timed
} firstpick_candidate;

typedef struct firstpick_task {
  size_t size;
  const char* kernel;   // times are hints for the other tasks of one kernel
  const char* build;    // change it when the candidates' code changes, and they are timed again
  const char* variant;  // whatever tells tasks apart and is not a size
  size_t size_count;
  const int64_t* sizes;
  size_t candidate_count;
  const firstpick_candidate* candidates;  // set `size` in the first; it holds for them all
  int32_t no_timing;                      // choose from estimates and the store alone
  // With these two, the problem stands for `kernel`, `variant` and `sizes`. A candidate that is one of the handle's
  // solvers takes its estimate, and is left out if the rules or the limits reject it.
  const firstpick_handle* handle;
  const firstpick_problem* problem;
  const firstpick_limits* limits;
} firstpick_task;

// The folder is made when there is something to keep. With a null one, nothing outlives the process.
firstpick_status firstpick_open_store(const char* folder, firstpick_store** store, firstpick_error* error);
void firstpick_destroy_store(firstpick_store* store);

firstpick_status firstpick_create_selector(firstpick_store* store, const firstpick_task* task,
                                           firstpick_selector** selector, firstpick_error* error);
void firstpick_destroy_selector(firstpick_selector* selector);

// The index of the candidate to run now. FIRSTPICK_NO_SOLUTION says that all have failed.
firstpick_status firstpick_get_pick(const firstpick_selector* selector, size_t* candidate, firstpick_error* error);
// The index of the candidate to time next, now or at any later call, or -1 once the choice is settled.
firstpick_status firstpick_get_trial(const firstpick_selector* selector, int64_t* candidate, firstpick_error* error);
firstpick_status firstpick_report_time(firstpick_selector* selector, size_t candidate, double time_ms,
                                       firstpick_error* error);
firstpick_status firstpick_report_failure(firstpick_selector* selector, size_t candidate, const char* cause,
                                          firstpick_error* error);

#ifdef __cplusplus
}
#endif

#endif  // FIRSTPICK_FIRSTPICK_C_H_
