// The functions of libMIOpen and its HIP runtime, for the plugin and for `exec`. They are declared here so that a build
// needs neither library.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace firstpick::miopen {

using Object = void*;  // a handle, descriptor, problem, options or solution

inline constexpr int kSuccess = 0;
inline constexpr int kAllocationFailed = 4;
inline constexpr int kUnknownError = 7;

enum Pass : int { kForwardPass, kBackwardDataPass, kBackwardWeightsPass };
inline constexpr std::array<std::string_view, 3> kPassNames = {"Forward", "BackwardData", "BackwardWeights"};

enum FindMode : int { kNormalFind = 1, kFastFind = 2, kHybridFind = 3, kDynamicHybridFind = 5, kTrustVerifyFind = 6 };
enum TensorType : int { kHalf = 0, kFloat = 1, kInt32 = 2, kInt8 = 3, kBfloat16 = 5 };
enum Attribute : int { kAlternativeFp16 = 0, kDeterministic = 1, kMathType = 3 };
inline constexpr int kMathAllowingTf32 = 0;
inline constexpr size_t kMostSolvers = 256;

struct FoundAlgorithm {  // miopenConvAlgoPerf_t
  int algorithm;
  float time_ms;
  size_t workspace_bytes;
};

struct ListedSolution {  // miopenConvSolution_t
  float time_ms;
  size_t workspace_bytes;
  uint64_t id;
  int algorithm;
};

struct TensorArgument {  // miopenTensorArgument_t
  int id;
  Object* descriptor;
  void* buffer;
};

// Each takes the handle, the pass's two inputs, the convolution and the result. Only in the forward pass do `find` and
// `run` have the inputs in another order (x, w) than the rest (w, x).
struct PassApi {
  int (*workspace)(Object, Object, Object, Object, Object, size_t*);
  int (*find)(Object, Object, const void*, Object, const void*, Object, Object, void*, int, int*, FoundAlgorithm*,
              void*, size_t, bool);
  int (*run)(Object, const void*, Object, const void*, Object, const void*, Object, int, const void*, Object, void*,
             void*, size_t);
  int (*count)(Object, Object, Object, Object, Object, size_t*);
  int (*list)(Object, Object, Object, Object, Object, size_t, size_t*, ListedSolution*);
  int (*solver_workspace)(Object, Object, Object, Object, Object, uint64_t, size_t*);
  int (*compile)(Object, Object, Object, Object, Object, uint64_t);
  int (*immediate)(Object, Object, const void*, Object, const void*, Object, Object, void*, void*, size_t, uint64_t);
};

struct Api {
  explicit Api(const std::function<void*(const char*)>& find);

  const PassApi& of(Pass pass) const { return passes[static_cast<size_t>(pass)]; }

  std::vector<std::string> missing;  // of the functions that every known version has; each then fails
  bool has_math_type = false;        // the attribute that allows TF32

  std::array<PassApi, 3> passes;
  int (*get_version)(size_t*, size_t*, size_t*);
  int (*create)(Object*);
  int (*create_with_stream)(Object*, void*);
  int (*destroy)(Object);
  int (*get_stream)(Object, void**);
  int (*set_stream)(Object, void*);
  int (*get_algorithm)(uint64_t, int*);
  int (*enable_profiling)(Object, bool);
  int (*get_kernel_time)(Object, float*);

  int (*create_tensor)(Object*);
  int (*set_tensor)(Object, int, int, const int*, const int*);
  int (*set_tensor_in_layout)(Object, int, int, const int*, int);
  int (*get_tensor)(Object, int*, int*, int*);
  int (*get_tensor_bytes)(Object, size_t*);
  int (*destroy_tensor)(Object);
  int (*create_convolution)(Object*);
  int (*set_convolution)(Object, int, const int*, const int*, const int*, int);
  int (*get_convolution_dims)(Object, int*);
  int (*get_convolution)(Object, int, int*, int*, int*, int*, int*);
  int (*set_groups)(Object, int);
  int (*get_groups)(Object, int*);
  int (*set_attribute)(Object, int, int);
  int (*get_attribute)(Object, int, int*);
  int (*destroy_convolution)(Object);

  int (*create_problem)(Object*, Object, int);
  int (*set_problem_tensor)(Object, int, Object);
  int (*destroy_problem)(Object);
  int (*set_tuning)(Object, int);
  int (*set_results_order)(Object, int);
  int (*set_workspace_limit)(Object, size_t);
  int (*destroy_options)(Object);
  int (*find_solutions)(Object, Object, Object, Object*, size_t*, size_t);
  int (*load_solution)(Object*, const char*, size_t);
  int (*run_solution)(Object, Object, size_t, const TensorArgument*, void*, size_t);
  int (*get_solver_id)(Object, uint64_t*);
  int (*destroy_solution)(Object);

  int (*get_runtime_version)(int*);
  int (*get_device)(int*);
  int (*set_device)(int);
  int (*get_device_properties)(void*, int);
  int (*get_device_attribute)(int*, int, int);
  int (*allocate)(void**, size_t);
  int (*free)(void*);

  // These are null where the libraries lack them.
  const char* (*get_error_text)(int);
  int (*get_find_mode)(Object, int*);
  int (*set_find_mode)(Object, int);
  int (*get_tuning_policy)(Object, int*);
  int (*set_cast_type)(Object, int);
  int (*fuse_problems)(Object, Object);
  int (*set_lent_workspace)(Object, void*, size_t);
  int (*set_lent_tensor)(Object, int, void*);
  int (*set_attach_binaries)(Object, unsigned);
  int (*is_capturing)(void*, int*);
  int (*exchange_capture_mode)(int*);
  int (*take_last_error)();
};

}  // namespace firstpick::miopen
