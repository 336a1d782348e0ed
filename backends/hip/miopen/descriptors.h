// A call's descriptors, and the plain numbers that they hold.
#pragma once

#include <array>
#include <optional>
#include <string_view>
#include <type_traits>
#include <vector>

#include "backends/hip/miopen/api.h"

namespace firstpick::miopen {

// For the tensors of a pass, in the order of immediate mode: which of x, w and y each is.
enum Role : uint8_t { kX, kW, kY };
constexpr std::array<Role, 3> RolesOf(Pass pass) {
  return std::to_array<std::array<Role, 3>>({{kW, kX, kY}, {kY, kW, kX}, {kY, kX, kW}})[static_cast<size_t>(pass)];
}

// One pass over the caller's objects. A transposed convolution is as the caller sees it: MIOpen exchanges its passes.
struct Call {
  // Calls one of PassApi's functions that takes no buffers.
  template <typename Function, typename... Rest>
  int operator()(Function* function, Rest... rest) const {
    return function(handle, first, second, convolution, result, rest...);
  }

  Pass pass;
  Object handle, first, second, convolution, result;
};

struct Buffers {
  bool HasTensors() const { return first != nullptr && second != nullptr && result != nullptr; }
  size_t UsableBytes() const { return workspace != nullptr ? workspace_bytes : 0; }

  const void* first = nullptr;
  const void* second = nullptr;
  void* result = nullptr;
  void* workspace = nullptr;
  size_t workspace_bytes = 0;
};

struct TensorShape {
  bool operator==(const TensorShape&) const = default;

  int type = 0;
  int rank = 0;
  int layout = -1;  // MIOpen's number for it, or else the strides tell
  std::array<int, 5> lengths = {};
  std::array<int, 5> strides = {};
};

struct Geometry {
  int dims = 0;
  int mode = 0;
  int groups = 0;
  int alternative_fp16 = -1;
  int deterministic = 0;
  int math_type = -1;  // where the library has none
  std::array<int, 3> pads = {};
  std::array<int, 3> strides = {};
  std::array<int, 3> dilations = {};
};

// All that decides which solvers apply to a call.
struct Shape {
  std::string_view bytes() const { return {reinterpret_cast<const char*>(this), sizeof *this}; }
  bool operator==(const Shape& other) const { return bytes() == other.bytes(); }
  struct Hash {
    size_t operator()(const Shape& shape) const { return std::hash<std::string_view>()(shape.bytes()); }
  };

  Pass pass = kForwardPass;
  std::array<TensorShape, 3> tensors;  // by Role
  Geometry geometry;
};
static_assert(std::has_unique_object_representations_v<Shape>);

// Descriptors made from a shape.
class Descriptors {
 public:
  Descriptors(const Api& api, const Shape& shape);
  Descriptors(const Descriptors&) = delete;
  Descriptors& operator=(const Descriptors&) = delete;
  ~Descriptors();

  bool ok() const { return ok_; }
  Call On(Object handle) const;
  Object tensor(Role role) const { return tensors_[role]; }
  Object convolution() const { return convolution_; }

 private:
  const Api& api_;
  Pass pass_;
  std::array<Object, 3> tensors_ = {};
  Object convolution_ = nullptr;
  bool ok_ = true;
};

// Nothing if the library refuses the solver.
std::optional<size_t> WorkspaceOf(const Api& api, const Call& call, uint64_t id);

// Immediate mode's list, the best first. All of these apply, but they are only a record's solvers, or those that the
// library has a guess for.
std::vector<uint64_t> ListedSolvers(const Api& api, const Call& call);

// The workspace query answers 0 without a look at the problem for a solver that never needs workspace. This tells
// whether it does look: it then refuses 32-bit integers, which no solver takes.
bool QueryChecksSolver(const Api& api, Object handle, Shape shape, uint64_t id);

int RunById(const Api& api, const Call& call, const Buffers& buffers, uint64_t id);

}  // namespace firstpick::miopen
