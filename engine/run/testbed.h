// One problem's tensors on a device, on which solvers are checked and timed.
//
// The inputs lie between NaNs, so a read out of bounds spoils the result. The output and the workspace start as NaNs,
// between guard bytes, and the workspace is exactly as large as the solution states.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/run/backend.h"
#include "engine/run/reference.h"

namespace firstpick {

// A small output is compared in full either way. Of a large one, a seeded sample is.
enum class Scrutiny : uint8_t {
  kQuick,     // reads at most 1 MiB of the output
  kThorough,  // reads all of it, to find elements never written, and compares a hundred times as many
};

struct Timing {
  double min_ms = 0;
  double median_ms = 0;
  double max_ms = 0;
  int repeats = 0;
};

struct Verification {
  int64_t compared = 0;
  int64_t elements = 0;
  double time_ms = 0;  // of that one run, without warm-up
};

class Testbed {
 public:
  // The backend must outlive it.
  static absl::StatusOr<Testbed> Create(Backend& backend, const Problem& problem, Scrutiny scrutiny, uint64_t seed = 1);

  // Runs the plan once. A wrong result or a stray write is a kDataLoss, after which the inputs cannot be trusted.
  absl::StatusOr<Verification> Verify(Plan& plan, const Solution& solution);
  absl::StatusOr<Timing> Time(Plan& plan, const Solution& solution, int warm_ups, int repeats);
  // Valid until the next call with another workspace size.
  absl::StatusOr<Buffers> BuffersFor(const Solution& solution);

 private:
  struct Guarded {
    char* data() const;

    DeviceMemory memory;
    int64_t bytes = 0;
  };
  struct Sample {
    int64_t index = 0;
    double expected = 0;
  };
  // Elements of the output that are read in one copy.
  struct Window {
    int64_t first = 0;
    int64_t count = 0;
    std::vector<Sample> samples;
  };

  Testbed(Backend& backend, const Problem& problem, Scrutiny scrutiny, uint64_t seed);

  absl::StatusOr<Guarded> Allocate(int64_t bytes, uint8_t guard);
  absl::Status FillInput(Operand input);
  void ChooseSamples();
  absl::Status CheckGuards(const Guarded& buffer, const char* name);
  absl::Status CheckWindow(const Window& window, Algorithm algorithm, const Rounding& rounding);
  const Guarded& TensorOf(Operand operand) const { return tensors_[static_cast<size_t>(operand)]; }

  Backend* backend_;
  Scrutiny scrutiny_;
  uint64_t seed_;
  Reference reference_;
  std::array<Guarded, kOperandCount> tensors_;
  Guarded workspace_;
  std::vector<Window> windows_;  // chosen at the first Verify
};

}  // namespace firstpick
