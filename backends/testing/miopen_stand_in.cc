// Stands in for libMIOpen: checks each argument as MIOpen's documentation states it, and convolves in host memory.
// It shares no declaration with the code under test.
//
// Solver 9001 is refused by the workspace query, 9002 by compilation, and 9003, or the one that MIOPEN_STAND_IN_REFUSES
// names, when it is run. 9004 needs 512 bytes of workspace, 9005 a stream, and 9006 leave to use TF32. 9007 cuts its
// inputs to BF16, and 9008 rounds a weight gradient after each image.
//
// As in MIOpen, the workspace query does not look at the problem for some solvers, here 85 and those from 9010 on.
// Of these, immediate mode lists 85 and 9010, only a full search finds 9011, and 9012 does not apply.
#include <array>
#include <bit>
#include <cstdint>
#include <cstdlib>
#include <vector>

namespace stand_in {

constexpr int kSuccess = 0, kBadParameter = 3, kUnsupported = 8;
constexpr int kHalf = 0, kFloat = 1, kInt32 = 2, kBfloat16 = 5;

struct Handle {
  void* stream = nullptr;
};

using Index = std::array<int, 5>;  // N, C, D, H, W

struct Tensor {
  size_t size() const { return Offset({lengths[0], 0, 0, 0, 0}); }
  size_t Offset(const Index& at) const {
    size_t offset = 0;
    using Order = std::array<size_t, 5>;
    for (const size_t axis : channels_last ? Order{0, 2, 3, 4, 1} : Order{0, 1, 2, 3, 4}) {
      offset = offset * static_cast<size_t>(lengths[axis]) + static_cast<size_t>(at[axis]);
    }
    return offset;
  }

  int type = -1;
  int rank = 0;
  bool channels_last = false;
  Index lengths = {1, 1, 1, 1, 1};
};

struct Convolution {
  int dims = 0;
  int groups = 1;
  bool tf32 = false;
  int find_mode = 5;
  Index pads{}, strides = {1, 1, 1, 1, 1}, dilations = {1, 1, 1, 1, 1};
};

// The tensors are x, w and y, in that order.
struct Call {
  Handle* handle;
  std::array<const Tensor*, 3> tensors;
  const Convolution* convolution;
  uint64_t id;
};

struct Listed {
  float time;
  size_t workspace;
  uint64_t id;
  int algorithm;
};

int Require(bool condition) { return condition ? kSuccess : kBadParameter; }
size_t WorkspaceOf(const Call& call) { return call.id == 9004 ? 512 : 0; }

bool IsConsistent(const Call& call) {
  const auto [x, w, y] = call.tensors;
  const Convolution& v = *call.convolution;
  bool good = call.handle != nullptr && call.id != 0 && x->lengths[0] == y->lengths[0] &&
              x->lengths[1] == w->lengths[1] * v.groups && y->lengths[1] == w->lengths[0] &&
              w->lengths[0] % v.groups == 0;
  for (const Tensor* tensor : call.tensors) good = good && tensor->rank == v.dims + 2 && tensor->type == x->type;
  for (size_t i = 2; i < 5; ++i) {
    const int room = x->lengths[i] + 2 * v.pads[i] - v.dilations[i] * (w->lengths[i] - 1) - 1;
    good = good && y->lengths[i] == room / v.strides[i] + 1;
  }
  return good;
}

float Load(int type, const void* data, size_t i) {
  if (type == kFloat) return static_cast<const float*>(data)[i];
  if (type == kHalf) return static_cast<float>(static_cast<const _Float16*>(data)[i]);
  return std::bit_cast<float>(uint32_t{static_cast<const uint16_t*>(data)[i]} << 16);
}

void Store(int type, void* data, size_t i, float value) {
  if (type == kFloat) static_cast<float*>(data)[i] = value;
  if (type == kHalf) static_cast<_Float16*>(data)[i] = static_cast<_Float16>(value);
  if (type == kBfloat16)
    static_cast<uint16_t*>(data)[i] = static_cast<uint16_t>((std::bit_cast<uint32_t>(value) + 0x8000) >> 16);
}

bool Advance(Index& at, const Index& lengths, size_t first_axis) {
  for (size_t axis = first_axis; axis < at.size(); ++axis) {
    if (++at[axis] < lengths[axis]) return true;
    at[axis] = 0;
  }
  return false;
}

// Every direction sums over the same triples of elements; `output` says which of the three receives the product.
void Convolve(const Call& call, const std::array<void*, 3>& data, size_t output) {
  const auto [x, w, y] = call.tensors;
  const Convolution& v = *call.convolution;
  std::vector images(static_cast<size_t>(call.id == 9008 ? x->lengths[0] : 1),
                     std::vector<float>(call.tensors[output]->size()));
  Index out{};
  do {
    Index tap = {out[1], 0, 0, 0, 0};
    do {
      Index in = {out[0], out[1] / (w->lengths[0] / v.groups) * w->lengths[1] + tap[1], 0, 0, 0};
      bool inside = true;
      for (size_t i = 2; i < 5; ++i) {
        in[i] = out[i] * v.strides[i] - v.pads[i] + tap[i] * v.dilations[i];
        inside = inside && in[i] >= 0 && in[i] < x->lengths[i];
      }
      if (!inside) continue;
      const std::array at = {x->Offset(in), w->Offset(tap), y->Offset(out)};
      const size_t a = (output + 1) % 3, b = (output + 2) % 3;
      const auto input = [&](size_t role) {
        const uint32_t kept = call.id == 9007 ? 0xFFFF0000 : 0xFFFFFFFF;
        return std::bit_cast<float>(std::bit_cast<uint32_t>(Load(x->type, data[role], at[role])) & kept);
      };
      images[static_cast<size_t>(call.id == 9008 ? out[0] : 0)][at[output]] += input(a) * input(b);
    } while (Advance(tap, w->lengths, 1));
  } while (Advance(out, y->lengths, 0));
  for (const std::vector<float>& sums : images) {
    for (size_t i = 0; i < sums.size(); ++i) {
      Store(x->type, data[output], i, sums[i] + (&sums == images.data() ? 0 : Load(x->type, data[output], i)));
    }
  }
}

int Query(const Call& call, size_t* bytes) {
  *bytes = WorkspaceOf(call);
  return Require(call.id == 85 || call.id >= 9010 ||
                 (IsConsistent(call) && call.id != 9001 && call.tensors[0]->type != kInt32));
}

int List(const Call& call, size_t room, size_t* count, Listed* listed) {
  if (room < 2 || !IsConsistent(call)) return kBadParameter;
  *count = 2;
  listed[0] = {10, 0, call.id, 0};
  listed[1] = {20, 0, 85, 0};
  return kSuccess;
}

int Compile(const Call& call) { return call.id == 9002 ? kUnsupported : Require(IsConsistent(call)); }

int Run(const Call& call, const std::array<void*, 3>& data, size_t output, void* workspace, size_t bytes) {
  const char* const refused = std::getenv("MIOPEN_STAND_IN_REFUSES");
  if (call.id == 9003 || (refused != nullptr && std::strtoull(refused, nullptr, 10) == call.id)) return kUnsupported;
  if (!IsConsistent(call) || bytes < WorkspaceOf(call) || (workspace == nullptr) != (bytes == 0) ||
      (call.id == 9005 && call.handle->stream == nullptr) || (call.id == 9006 && !call.convolution->tf32)) {
    return kBadParameter;
  }
  Convolve(call, data, output);
  return kSuccess;
}

template <typename Object>
int Create(Object** out) {
  *out = new Object;
  return kSuccess;
}

template <typename Object>
int Destroy(Object* object) {
  delete object;
  return kSuccess;
}

extern "C" {

const char* miopenGetErrorString(int status) {
  return status == kUnsupported ? "miopenStatusUnsupportedOp" : "miopenStatusBadParm";
}

int miopenSetStream(Handle* handle, void* stream) {
  handle->stream = stream;
  return kSuccess;
}
int miopenCreateWithStream(Handle** out, void* stream) {
  Create(out);
  return miopenSetStream(*out, stream);
}
int miopenDestroy(Handle* handle) { return Destroy(handle); }
int miopenGetVersion(size_t* major, size_t* minor, size_t* patch) {
  *major = 3;
  *minor = 5;
  *patch = 1;
  return kSuccess;
}

int miopenCreateTensorDescriptor(Tensor** out) { return Create(out); }
int miopenDestroyTensorDescriptor(Tensor* tensor) { return Destroy(tensor); }
int miopenSetNdTensorDescriptorWithLayout(Tensor* tensor, int type, int layout, const int* lengths, int rank) {
  const bool flat = rank == 4 && (layout == 0 || layout == 1);
  if (!flat && (rank != 5 || (layout != 7 && layout != 8))) return kBadParameter;
  *tensor = {type,
             rank,
             layout == 1 || layout == 8,
             {lengths[0], lengths[1], flat ? 1 : lengths[2], lengths[rank - 2], lengths[rank - 1]}};
  return Require(type == kHalf || type == kFloat || type == kInt32 || type == kBfloat16);
}

int miopenCreateConvolutionDescriptor(Convolution** out) { return Create(out); }
int miopenDestroyConvolutionDescriptor(Convolution* convolution) { return Destroy(convolution); }
int miopenInitConvolutionNdDescriptor(Convolution* convolution, int dims, const int* pads, const int* strides,
                                      const int* dilations, int mode) {
  if (mode != 0 || dims < 2 || dims > 3) return kBadParameter;
  *convolution = {.dims = dims};
  for (int i = 0; i < dims; ++i) {
    const auto axis = static_cast<size_t>(5 - dims) + static_cast<size_t>(i);
    convolution->pads[axis] = pads[i];
    convolution->strides[axis] = strides[i];
    convolution->dilations[axis] = dilations[i];
  }
  return kSuccess;
}
int miopenSetConvolutionGroupCount(Convolution* convolution, int groups) {
  convolution->groups = groups;
  return Require(convolution->dims != 0 && groups > 0);
}
int miopenSetConvolutionAttribute(Convolution* convolution, int attribute, int value) {
  convolution->tf32 = value == 0;
  return Require(attribute == 3);
}

int miopenSetConvolutionFindMode(Convolution* convolution, int mode) {
  convolution->find_mode = mode;
  return kSuccess;
}

int miopenCreateConvProblem(Call** out, Convolution* convolution, int direction) {
  *out = new Call{nullptr, {}, convolution, 9011};
  return Require(direction >= 0 && direction <= 2);
}
int miopenSetProblemTensorDescriptor(Call* problem, int argument, Tensor* tensor) {
  problem->tensors.at(static_cast<size_t>(argument - 1)) = tensor;
  return kSuccess;
}
int miopenDestroyProblem(Call* problem) { return Destroy(problem); }
int miopenFindSolutions(Handle* handle, Call* problem, void* /*options*/, uint64_t** found, size_t* count,
                        size_t room) {
  problem->handle = handle;
  if (room < 2 || !IsConsistent(*problem)) return kBadParameter;
  *count = problem->convolution->find_mode == 1 ? 2 : 1;
  for (size_t i = 0; i < *count; ++i) found[i] = new uint64_t(9010 + i);
  return kSuccess;
}
int miopenGetSolutionSolverId(const uint64_t* solution, uint64_t* id) {
  *id = *solution;
  return kSuccess;
}
int miopenDestroySolution(uint64_t* solution) { return Destroy(solution); }

// A and B are the inputs and C the output, each x, w or y, in the order of the documentation.
// NOLINTBEGIN(bugprone-macro-parentheses): they name parameters.
#define DIRECTION(Name, A, B, C, output)                                                                            \
  int miopenConvolution##Name##GetSolutionWorkspaceSize(Handle* h, Tensor* A, Tensor* B, Convolution* v, Tensor* C, \
                                                        uint64_t id, size_t* bytes) {                               \
    return Query({h, {x, w, y}, v, id}, bytes);                                                                     \
  }                                                                                                                 \
  int miopenConvolution##Name##GetSolution(Handle* h, Tensor* A, Tensor* B, Convolution* v, Tensor* C, size_t room, \
                                           size_t* count, Listed* listed) {                                         \
    return List({h, {x, w, y}, v, 9010}, room, count, listed);                                                      \
  }                                                                                                                 \
  int miopenConvolution##Name##CompileSolution(Handle* h, Tensor* A, Tensor* B, Convolution* v, Tensor* C,          \
                                               uint64_t id) {                                                       \
    return Compile({h, {x, w, y}, v, id});                                                                          \
  }                                                                                                                 \
  int miopenConvolution##Name##Immediate(Handle* h, Tensor* A, void* A##_data, Tensor* B, void* B##_data,           \
                                         Convolution* v, Tensor* C, void* C##_data, void* workspace, size_t bytes,  \
                                         uint64_t id) {                                                             \
    return Run({h, {x, w, y}, v, id}, {x_data, w_data, y_data}, output, workspace, bytes);                          \
  }
// NOLINTEND(bugprone-macro-parentheses)

DIRECTION(Forward, w, x, y, 2)
DIRECTION(BackwardData, y, w, x, 0)
DIRECTION(BackwardWeights, y, x, w, 1)

}  // extern "C"
}  // namespace stand_in
