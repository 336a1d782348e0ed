// Turns a native solver and a problem into kernel launches, without reference to any device or runtime.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "backends/abi/backend.h"
#include "backends/kernels/hopper/launch.h"

namespace firstpick::kernels {

// Every kernel but Hopper's runs in a one-dimensional grid of blocks of this size.
inline constexpr uint32_t kBlockThreads = 256;

enum class Buffer : uint8_t { kX, kW, kY, kWorkspace, kBias, kXScale, kWScale, kYScale };

struct Address {
  Buffer buffer = Buffer::kX;
  int64_t offset = 0;  // bytes

  void* In(const fp_buffers& buffers) const;
};

// Every kernel takes (const a*, const b*, out*, one struct by value). A kernel with one input gets it twice.
// Hopper's also takes its tensor maps, and the addresses of the bias and the scales.
struct Launch {
  std::string program;  // a name in programs.bzl; " PARAMETER=VALUE" may follow it any number of times
  std::string kernel;
  uint32_t blocks = 0;
  std::array<Address, 3> addresses{};
  std::vector<std::byte> arguments{};
  uint32_t shared_bytes = 0;  // that NVIDIA's builds take at launch; the others declare theirs
  std::optional<HopperLaunch> hopper{};

  void Define(std::string_view parameter, int64_t value) {
    program.append(" ").append(parameter).append("=").append(std::to_string(value));
  }
  // For a backend that compiles ahead, and so cannot take the parameters.
  std::string ProgramName() const { return program.substr(0, program.find(' ')); }

  template <typename Arguments>
  void SetArguments(const Arguments& value) {
    const auto bytes = std::as_bytes(std::span(&value, 1));
    arguments.assign(bytes.begin(), bytes.end());
  }
};

// The launches run in order, each after the one before it has finished.
struct Plan {
  std::vector<Launch> launches;
  int64_t workspace_bytes = 0;
  uint32_t alignment = 1;  // bytes, of every buffer

  // Throws plugin::Failure(FP_REFUSED) for a buffer that is missing or misaligned.
  void Check(const fp_buffers& buffers) const;
};

// The solver's rule must accept the problem. Throws plugin::Failure(FP_REFUSED) for an unknown solver, or one that
// needs more workspace than it will be given.
Plan MakePlan(const fp_problem& problem, const fp_solver& solver);

}  // namespace firstpick::kernels
