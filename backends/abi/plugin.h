// The C interface as C++ classes, for the project's own plugins. They cannot link Abseil, whose archives are not
// position-independent, so they throw Failure; the table turns it into a code and a message.
//
// A plugin derives from Device and Plan, and defines Open.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

#include "backends/abi/backend.h"

namespace firstpick::plugin {

class Failure : public std::runtime_error {
 public:
  Failure(int32_t code, const std::string& message) : std::runtime_error(message), code_(code) {}
  int32_t code() const { return code_; }

 private:
  int32_t code_;
};

class Plan {
 public:
  virtual ~Plan() = default;
  virtual void Run(const fp_buffers& buffers) = 0;
  virtual void Time(const fp_buffers& buffers, std::span<double> milliseconds) = 0;
};

struct Description {
  std::string architecture;
  std::string product;
  std::string runtime;
  int64_t units = 0;
  int64_t memory_bytes = 0;
};

class Device {
 public:
  virtual ~Device() = default;
  virtual const Description& description() const = 0;
  // Throws unless solvers of the catalogue can run here.
  virtual void Require(std::string_view catalogue) = 0;
  virtual void* Allocate(size_t bytes) = 0;
  virtual void Release(void* address) noexcept = 0;
  virtual void Copy(int32_t way, void* to, const void* from, size_t bytes) = 0;
  virtual void Fill(void* to, uint8_t value, size_t bytes) = 0;
  virtual std::unique_ptr<Plan> Prepare(const fp_problem& problem, const fp_solver& solver) = 0;
  virtual void Wait(void* stream) = 0;
  // For a catalogue that an installed library runs.
  virtual const char* LibraryVersion(std::string_view /*catalogue*/) { return nullptr; }
  virtual void Examine(const fp_problem& /*problem*/, const fp_solver& /*solver*/, fp_solver_info& /*info*/) {}
};

std::unique_ptr<Device> Open(const fp_options& options);

}  // namespace firstpick::plugin
