// The calls of libMIOpen that the plugin needs, declared here so that a build needs none of its headers.
#pragma once

#include <cstddef>
#include <cstdint>

namespace firstpick::miopen {

struct Handle;
struct Tensor;
struct Convolution;
struct Problem;
struct Solution;

enum Status : int { kSuccess = 0, kBadParameter = 3, kAllocationFailed = 4, kUnsupported = 8 };
enum Type : int { kHalf = 0, kFloat = 1, kInt32 = 2, kBfloat16 = 5 };
enum Layout : int { kNchw = 0, kNhwc = 1, kNcdhw = 7, kNdhwc = 8 };
inline constexpr int kPlainMode = 0;  // not transposed
inline constexpr int kMathTypeAttribute = 3;
inline constexpr int kMathAllowingTf32 = 0;
inline constexpr int kFindEverything = 1;

struct Listed {
  float time;
  size_t workspace_bytes;
  uint64_t id;
  int algorithm;
};

// Each direction takes its two inputs, the convolution, then its output.
using WorkspaceCall = Status(Handle*, Tensor*, Tensor*, Convolution*, Tensor*, uint64_t id, size_t* bytes);
using ListCall = Status(Handle*, Tensor*, Tensor*, Convolution*, Tensor*, size_t room, size_t* count, Listed*);
using CompileCall = Status(Handle*, Tensor*, Tensor*, Convolution*, Tensor*, uint64_t id);
using ImmediateCall = Status(Handle*, Tensor*, const void*, Tensor*, const void*, Convolution*, Tensor*, void*,
                             void* workspace, size_t bytes, uint64_t id);

extern "C" {
const char* miopenGetErrorString(Status);
Status miopenGetVersion(size_t* major, size_t* minor, size_t* patch);
Status miopenCreateWithStream(Handle**, void* stream);
Status miopenSetStream(Handle*, void* stream);
Status miopenDestroy(Handle*);
Status miopenCreateTensorDescriptor(Tensor**);
Status miopenSetNdTensorDescriptorWithLayout(Tensor*, Type, Layout, const int* lengths, int rank);
Status miopenDestroyTensorDescriptor(Tensor*);
Status miopenCreateConvolutionDescriptor(Convolution**);
Status miopenInitConvolutionNdDescriptor(Convolution*, int dims, const int* pads, const int* strides,
                                         const int* dilations, int mode);
Status miopenSetConvolutionGroupCount(Convolution*, int);
Status miopenSetConvolutionAttribute(Convolution*, int attribute, int value);
Status miopenSetConvolutionFindMode(Convolution*, int mode);
Status miopenDestroyConvolutionDescriptor(Convolution*);
Status miopenCreateConvProblem(Problem**, Convolution*, int direction);
Status miopenSetProblemTensorDescriptor(Problem*, int argument, Tensor*);
Status miopenDestroyProblem(Problem*);
Status miopenFindSolutions(Handle*, Problem*, void* options, Solution**, size_t* count, size_t room);
Status miopenGetSolutionSolverId(Solution*, uint64_t* id);
Status miopenDestroySolution(Solution*);
}

}  // namespace firstpick::miopen
