// A GPU, as far as rules and models need to know it.
#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "engine/problem/problem.h"

namespace firstpick {

enum class Vendor : uint8_t { kAmd, kIntel, kNvidia, kAny };
inline constexpr std::array<std::string_view, 4> kVendorNames = {"AMD", "Intel", "NVIDIA", "any"};

enum class Feature : uint8_t { kMfma, kWmma, kDpas, kTensorCores, kWave32, kTf32Math, kFp8Math };
inline constexpr std::array<std::string_view, 7> kFeatureNames = {"mfma",   "wmma",      "dpas",    "tensor_cores",
                                                                  "wave32", "tf32_math", "fp8_math"};

using RatePerType = std::array<double, kDataTypeNames.size()>;

struct Device {
  // "gfx942:304"
  std::string Name() const;
  // A name that finds this very device again. Products can share an architecture and a count of units.
  std::string ExactName() const { return product.empty() ? Name() : product + (xnack ? ":xnack+" : ""); }
  bool Has(Feature feature) const { return features[static_cast<size_t>(feature)]; }

  double VectorFlops(const Problem& problem) const;
  // With matrix units where they take the problem's type, else as VectorFlops. A GEMM's inputs may be widened.
  double MatrixFlops(const Problem& problem) const;

  std::string architecture;
  int64_t units = 0;  // HIP's multiprocessor count: on RDNA, workgroup processors of two compute units
  bool xnack = false;
  std::string product;  // empty when no known product has this many units
  std::string family;
  Vendor vendor = Vendor::kAmd;
  std::bitset<kFeatureNames.size()> features;
  int64_t memory_bytes = 0;
  double bandwidth = 0;  // bytes a second
  RatePerType vector_flops{};
  RatePerType matrix_flops{};
  double tf32_flops = 0;
  std::vector<std::string> borrows_from;  // architectures whose models serve it best, the nearest first
};

// The time at the device's peak rate or bandwidth, whichever is longer, plus one launch.
double RooflineMs(const Problem& problem, const Device& device);

// The work that no kernel can skip, although padding and strides may leave out some.
double NeededFlops(const Problem& problem);
double NeededBytes(const Problem& problem);

// A time that no kernel beats. `reduces_arithmetic` allows for Winograd and FFT, which do less than Flops() counts.
double LeastPossibleMs(const Problem& problem, const Device& device, bool reduces_arithmetic);

// The roofline under every estimate. It is LeastPossibleMs without the allowances that a measurement may need but the
// problem rules out: a cache that holds tensors of any size, and arithmetic saved on a filter too small to save any.
double LeastEstimateMs(const Problem& problem, const Device& device, bool reduces_arithmetic);

}  // namespace firstpick
