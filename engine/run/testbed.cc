#include "engine/run/testbed.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <random>

#include "engine/base/checked.h"
#include "engine/base/status.h"
#include "engine/base/text.h"
#include "engine/run/element.h"

namespace firstpick {
namespace {

constexpr int64_t kGuardBytes = 4096;
constexpr uint8_t kPoison = 0xFF;  // repeated, a NaN of every type but the integers and FNUZ
constexpr uint8_t kGuard = 0xA5;

constexpr int64_t kQuickWindows = 8;
constexpr int64_t kQuickWindowElements = int64_t{1} << 15;
constexpr int64_t kThoroughWindowElements = int64_t{1} << 22;
// What the reference may cost, in products. Locating an element costs as much as kTermsPerSample of them.
constexpr int64_t kQuickTerms = 2'000'000;
constexpr int64_t kThoroughTerms = 200'000'000;
constexpr int64_t kTermsPerSample = 64;
constexpr int64_t kLeastSamples = 8;

template <typename... Args>
absl::Status Mismatch(const absl::FormatSpec<Args...>& format, const Args&... args) {
  return absl::DataLossError(absl::StrFormat(format, args...));
}

// The index of the first NaN or infinity, or the count. It tests bits, as decoding FP16 is slow.
template <typename Bits>
int64_t FindNotFinite(const std::string& bytes, Bits exponent) {
  size_t at = 0;
  for (Bits bits = 0; at < bytes.size(); at += sizeof bits) {
    std::memcpy(&bits, &bytes[at], sizeof bits);
    if ((bits & exponent) == exponent) break;
  }
  return static_cast<int64_t>(at / sizeof(Bits));
}

}  // namespace

char* Testbed::Guarded::data() const { return memory ? memory.get() + kGuardBytes : nullptr; }

Testbed::Testbed(Backend& backend, const Problem& problem, Scrutiny scrutiny, uint64_t seed)
    : backend_(&backend), scrutiny_(scrutiny), seed_(seed), reference_(problem, seed) {}

absl::StatusOr<Testbed> Testbed::Create(Backend& backend, const Problem& problem, Scrutiny scrutiny, uint64_t seed) {
  FP_RETURN_IF_ERROR(CheckRunnable(problem));
  if (TensorBytes(problem) > static_cast<double>(backend.info().memory_bytes)) {
    return absl::ResourceExhaustedError(
        absl::StrFormat("the tensors need more than the device's %s", FormatBytes(backend.info().memory_bytes)));
  }
  Testbed testbed(backend, problem, scrutiny, seed);
  for (size_t i = 0; i < kOperandCount; ++i) {
    const auto operand = static_cast<Operand>(i);
    const bool is_input = operand != testbed.reference_.output();
    const int64_t bytes = testbed.reference_.Elements(operand) * SizeOf(testbed.reference_.TypeOf(operand));
    if (bytes == 0) continue;
    FP_ASSIGN_OR_RETURN(testbed.tensors_[i], testbed.Allocate(bytes, is_input ? kPoison : kGuard));
    if (is_input) FP_RETURN_IF_ERROR(testbed.FillInput(operand));
  }
  return testbed;
}

absl::StatusOr<Testbed::Guarded> Testbed::Allocate(int64_t bytes, uint8_t guard) {
  if (bytes > backend_->info().memory_bytes) {
    return absl::ResourceExhaustedError(absl::StrFormat("the device has no room for %s", FormatBytes(bytes)));
  }
  Guarded buffer{.memory = nullptr, .bytes = bytes};
  FP_ASSIGN_OR_RETURN(buffer.memory, backend_->Allocate(bytes + 2 * kGuardBytes));
  FP_RETURN_IF_ERROR(backend_->Fill(buffer.memory.get(), guard, kGuardBytes));
  FP_RETURN_IF_ERROR(backend_->Fill(buffer.data() + bytes, guard, kGuardBytes));
  return buffer;
}

absl::Status Testbed::FillInput(Operand input) {
  const Guarded& tensor = TensorOf(input);
  const std::string pattern = reference_.Pattern(input);
  FP_RETURN_IF_ERROR(backend_->Copy(CopyWay::kToDevice, tensor.data(), pattern.data(), std::ssize(pattern)));
  for (int64_t filled = std::ssize(pattern); filled < tensor.bytes; filled *= 2) {
    FP_RETURN_IF_ERROR(backend_->Copy(CopyWay::kWithinDevice, tensor.data() + filled, tensor.data(),
                                      std::min(filled, tensor.bytes - filled)));
  }
  return absl::OkStatus();
}

absl::StatusOr<Buffers> Testbed::BuffersFor(const Solution& solution) {
  if (solution.workspace_bytes != workspace_.bytes) {
    workspace_ = {};
    if (solution.workspace_bytes > 0) {
      FP_ASSIGN_OR_RETURN(workspace_, Allocate(solution.workspace_bytes, kGuard));
    }
  }
  return Buffers{.x = TensorOf(Operand::kX).data(),
                 .w = TensorOf(Operand::kW).data(),
                 .y = TensorOf(Operand::kY).data(),
                 .workspace = workspace_.data(),
                 .workspace_bytes = workspace_.bytes,
                 .bias = TensorOf(Operand::kBias).data(),
                 .x_scale = TensorOf(Operand::kXScale).data(),
                 .w_scale = TensorOf(Operand::kWScale).data(),
                 .y_scale = TensorOf(Operand::kYScale).data()};
}

void Testbed::ChooseSamples() {
  const int64_t elements = reference_.Elements(reference_.output());
  const bool quick = scrutiny_ == Scrutiny::kQuick;
  if (quick && elements > kQuickWindows * kQuickWindowElements) {
    for (int64_t i = 0; i < kQuickWindows; ++i) {
      windows_.push_back({(elements - kQuickWindowElements) * i / (kQuickWindows - 1), kQuickWindowElements, {}});
    }
  } else {
    for (int64_t first = 0; first < elements; first += kThoroughWindowElements) {
      windows_.push_back({first, std::min(kThoroughWindowElements, elements - first), {}});
    }
  }
  const int64_t affordable = (quick ? kQuickTerms : kThoroughTerms) / (reference_.terms() + kTermsPerSample);
  const int64_t per_window = CeilDiv(std::max(affordable, kLeastSamples), std::ssize(windows_));
  std::mt19937_64 random(seed_);
  for (Window& window : windows_) {
    // One sample from each of equal stretches. The last is the window's end, where a tile is most often cut short.
    const int64_t count = std::min(per_window, window.count);
    for (int64_t i = 0; i < count; ++i) {
      const int64_t begin = window.count * i / count;
      const int64_t length = window.count * (i + 1) / count - begin;
      const int64_t offset = i + 1 == count ? length - 1 : static_cast<int64_t>(random() >> 1) % length;
      const int64_t index = window.first + begin + offset;
      window.samples.push_back({index, reference_.Output(index)});
    }
  }
}

absl::Status Testbed::CheckGuards(const Guarded& buffer, const char* name) {
  if (!buffer.memory) return absl::OkStatus();
  std::string guard(kGuardBytes, '\0');
  for (const bool after : {false, true}) {
    const char* const from = after ? buffer.data() + buffer.bytes : buffer.memory.get();
    FP_RETURN_IF_ERROR(backend_->Copy(CopyWay::kToHost, guard.data(), from, kGuardBytes));
    if (guard.find_first_not_of(static_cast<char>(kGuard)) != std::string::npos) {
      return Mismatch("it wrote %s its %s of %d bytes", after ? "beyond" : "before", name, buffer.bytes);
    }
  }
  return absl::OkStatus();
}

absl::Status Testbed::CheckWindow(const Window& window, Algorithm algorithm, const Rounding& rounding) {
  const DataType type = reference_.TypeOf(reference_.output());
  const int64_t size = SizeOf(type);
  std::string bytes(static_cast<size_t>(window.count * size), '\0');
  const char* const from = TensorOf(reference_.output()).data() + window.first * size;
  FP_RETURN_IF_ERROR(backend_->Copy(CopyWay::kToHost, bytes.data(), from, std::ssize(bytes)));
  int64_t bad = window.count;  // of the other types, only the samples show what was not written
  if (type == DataType::kFp32) bad = FindNotFinite<uint32_t>(bytes, 0x7F800000);
  if (size == 2) bad = FindNotFinite<uint16_t>(bytes, type == DataType::kFp16 ? 0x7C00 : 0x7F80);
  if (bad < window.count) return Mismatch("element %d was not written, or is not finite", window.first + bad);
  for (const auto& [index, expected] : window.samples) {
    const double found = DecodeElement(type, bytes.data() + (index - window.first) * size);
    const double tolerance = reference_.Tolerance(expected, algorithm, rounding);
    if (std::isnan(found) || std::abs(found - expected) > tolerance) {
      return Mismatch("element %d is %.7g, not %.7g within %.2g", index, found, expected, tolerance);
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<Verification> Testbed::Verify(Plan& plan, const Solution& solution) {
  FP_ASSIGN_OR_RETURN(const Buffers buffers, BuffersFor(solution));
  const Guarded& output = TensorOf(reference_.output());
  FP_RETURN_IF_ERROR(backend_->Fill(output.data(), kPoison, output.bytes));
  if (workspace_.memory) FP_RETURN_IF_ERROR(backend_->Fill(workspace_.data(), kPoison, workspace_.bytes));
  Verification result{.elements = reference_.Elements(reference_.output())};
  FP_RETURN_IF_ERROR(plan.Time(buffers, {&result.time_ms, 1}));
  FP_RETURN_IF_ERROR(CheckGuards(output, "output"));
  FP_RETURN_IF_ERROR(CheckGuards(workspace_, "workspace"));
  if (windows_.empty()) ChooseSamples();
  for (const Window& window : windows_) {
    FP_RETURN_IF_ERROR(CheckWindow(window, solution.solver->algorithm, plan.rounding()));
    result.compared += std::ssize(window.samples);
  }
  return result;
}

absl::StatusOr<Timing> Testbed::Time(Plan& plan, const Solution& solution, int warm_ups, int repeats) {
  if (warm_ups < 0 || repeats < 1) return BadInput("timing needs at least one repeat");
  FP_ASSIGN_OR_RETURN(const Buffers buffers, BuffersFor(solution));
  std::vector<double> times(static_cast<size_t>(warm_ups) + static_cast<size_t>(repeats));
  FP_RETURN_IF_ERROR(plan.Time(buffers, times));
  times.erase(times.begin(), times.begin() + warm_ups);
  std::ranges::sort(times);
  const double median = (times[(times.size() - 1) / 2] + times[times.size() / 2]) / 2;
  return Timing{times.front(), median, times.back(), repeats};
}

}  // namespace firstpick
