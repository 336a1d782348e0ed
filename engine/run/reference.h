// Seeded inputs for a problem, and any element of its result in double precision.
//
// Each input repeats a random pattern, whose length is a prime of its own. So a tensor of any size costs the host a few
// hundred KiB, and a device can fill it by copying.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "engine/problem/problem.h"
#include "engine/problem/solution.h"
#include "engine/run/backend.h"

namespace firstpick {

enum class Operand : uint8_t { kX, kW, kY, kBias, kXScale, kWScale, kYScale };
inline constexpr size_t kOperandCount = 7;

// Takes problems that pass CheckRunnable. Indices count elements in memory order.
class Reference {
 public:
  Reference(const Problem& problem, uint64_t seed);

  Operand output() const { return output_; }
  int64_t Elements(Operand operand) const;  // 0 if the problem lacks it
  DataType TypeOf(Operand operand) const;
  // The most products that one element of the output sums.
  int64_t terms() const { return terms_; }

  // The bytes that an input starts with, and repeats to its end.
  std::string Pattern(Operand input) const;
  double Output(int64_t index) const;
  // How far rounding can take a correct result from `expected`.
  double Tolerance(double expected, Algorithm algorithm, const Rounding& rounding) const;

 private:
  template <Operand kInput>
  double Input(int64_t index) const;
  double Amplitude(Operand input) const;
  double GemmOutput(const Gemm& p, int64_t index) const;
  double ForwardOutput(const Convolution& p, int64_t index) const;
  double BackwardDataOutput(const Convolution& p, int64_t index) const;
  double BackwardWeightsOutput(const Convolution& p, int64_t index) const;

  Problem problem_;
  Operand output_ = Operand::kY;
  int64_t terms_ = 0;
  std::array<std::vector<float>, kOperandCount> patterns_;
};

}  // namespace firstpick
