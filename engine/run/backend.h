// A device that runs solvers. The plugin loader implements it.
//
// Errors: kUnavailable, no runtime or device; kFailedPrecondition, the solver refuses the problem;
// kResourceExhausted, no memory; kInternal, anything else.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>

#include "absl/status/statusor.h"
#include "engine/problem/problem.h"
#include "engine/problem/solution.h"

namespace firstpick {

// Addresses on the device, of packed tensors. They keep the forward pass's names in every direction, so backward data
// writes x and backward weights w. A GEMM is y = x w.
struct Buffers {
  void* x = nullptr;
  void* w = nullptr;
  void* y = nullptr;
  void* workspace = nullptr;
  int64_t workspace_bytes = 0;
  void* stream = nullptr;  // the runtime's own handle; null for the backend's
  // Of a GEMM that has them. Scales are FP32.
  void* bias = nullptr;
  void* x_scale = nullptr;
  void* w_scale = nullptr;
  void* y_scale = nullptr;
};

// How a correct solver rounds beyond the problem's type. 0 where it does not.
struct Rounding {
  int operand_bits = 0;      // the significant bits that it keeps of each input
  int64_t rounded_sums = 0;  // how often it adds to a result that is already rounded to the problem's type
};

// A solver made ready for one problem. It must not outlive its backend.
class Plan {
 public:
  virtual ~Plan() = default;

  // Queues one run on the stream.
  virtual absl::Status Run(const Buffers& buffers) = 0;
  // Runs once for each element, waits, and gives the device's times.
  virtual absl::Status Time(const Buffers& buffers, std::span<double> milliseconds) = 0;
  virtual Rounding rounding() const { return {}; }
};

struct BackendInfo {
  // "gfx942:304"
  std::string DeviceName() const;

  std::string name;          // "hip"
  std::string architecture;  // "gfx942"
  bool xnack = false;
  int64_t units = 0;
  int64_t memory_bytes = 0;
  std::string product;  // the runtime's name for the device
  std::string runtime;
  std::string plugin;  // its path
  std::string build;   // changes when the plugin's file does
};

using DeviceMemory = std::unique_ptr<char, std::function<void(char*)>>;
enum class CopyWay : uint8_t { kToDevice, kToHost, kWithinDevice };

// For one thread at a time.
class Backend {
 public:
  virtual ~Backend() = default;

  virtual const BackendInfo& info() const = 0;
  // Whether the catalogue's solvers can run here, or why not.
  virtual absl::Status Offers(const std::string& catalogue) = 0;

  virtual absl::StatusOr<DeviceMemory> Allocate(int64_t bytes) = 0;
  // These two have finished when they return.
  virtual absl::Status Copy(CopyWay way, void* to, const void* from, int64_t bytes) = 0;
  virtual absl::Status Fill(void* to, uint8_t value, int64_t bytes) = 0;

  virtual absl::StatusOr<std::unique_ptr<Plan>> Prepare(const Problem& problem, const std::string& catalogue,
                                                        const Solution& solution) = 0;
  virtual absl::Status Wait(void* stream) = 0;

  // The version of the installed library that runs the catalogue, as in "3.5.1". Empty if there is none.
  virtual std::string LibraryVersion(const std::string& /*catalogue*/) { return ""; }
  // The workspace that this library wants for the solution, or kFailedPrecondition if it does not offer it.
  virtual absl::StatusOr<int64_t> Confirm(const Problem& /*problem*/, const std::string& /*catalogue*/,
                                          const Solution& solution) {
    return solution.workspace_bytes;
  }
};

// That the problem is valid, and of the types and layouts that backends take.
absl::Status CheckRunnable(const Problem& problem);

}  // namespace firstpick
