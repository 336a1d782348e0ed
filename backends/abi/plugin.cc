#include "backends/abi/plugin.h"

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <new>

namespace firstpick::plugin {
namespace {

Device& Unwrap(fp_device* device) { return *reinterpret_cast<Device*>(device); }
Plan& Unwrap(fp_plan* plan) { return *reinterpret_cast<Plan*>(plan); }

// The host's struct may be shorter or longer than ours. What it lacks is zero.
template <typename Struct>
Struct Read(const Struct* theirs) {
  Struct ours{};
  std::memcpy(&ours, theirs, std::min(theirs->size, sizeof ours));
  return ours;
}

template <typename Struct>
void Write(const Struct& ours, Struct* theirs) {
  std::memcpy(theirs, &ours, std::min(theirs->size, sizeof ours));
}

// No exception may cross the C interface.
template <typename Call>
int32_t Guarded(fp_error* error, const Call& call) {
  const auto report = [error](int32_t code, const char* message) {
    std::snprintf(error->message, sizeof error->message, "%s", message);
    return code;
  };
  try {
    call();
    return FP_OK;
  } catch (const Failure& failure) {
    return report(failure.code(), failure.what());
  } catch (const std::bad_alloc&) {
    return report(FP_NO_MEMORY, "the host is out of memory");
  } catch (const std::exception& failure) {
    return report(FP_FAILED, failure.what());
  }
}

int32_t OpenDevice(const fp_options* options, fp_device** device, fp_device_info* info, fp_error* error) {
  return Guarded(error, [&] {
    std::unique_ptr<Device> opened = Open(Read(options));
    const Description& description = opened->description();
    Write({.size = info->size,
           .architecture = description.architecture.c_str(),
           .product = description.product.c_str(),
           .runtime = description.runtime.c_str(),
           .units = description.units,
           .memory_bytes = description.memory_bytes},
          info);
    *device = reinterpret_cast<fp_device*>(opened.release());
  });
}

void Close(fp_device* device) { delete &Unwrap(device); }

int32_t Offers(fp_device* device, const char* catalogue, fp_error* error) {
  return Guarded(error, [&] { Unwrap(device).Require(catalogue); });
}

int32_t Allocate(fp_device* device, size_t bytes, void** address, fp_error* error) {
  return Guarded(error, [&] { *address = Unwrap(device).Allocate(bytes); });
}

void Release(fp_device* device, void* address) { Unwrap(device).Release(address); }

int32_t Copy(fp_device* device, int32_t way, void* to, const void* from, size_t bytes, fp_error* error) {
  return Guarded(error, [&] { Unwrap(device).Copy(way, to, from, bytes); });
}

int32_t Fill(fp_device* device, void* to, uint8_t value, size_t bytes, fp_error* error) {
  return Guarded(error, [&] { Unwrap(device).Fill(to, value, bytes); });
}

int32_t Prepare(fp_device* device, const fp_problem* problem, const fp_solver* solver, fp_plan** plan,
                fp_error* error) {
  return Guarded(error, [&] {
    *plan = reinterpret_cast<fp_plan*>(Unwrap(device).Prepare(Read(problem), Read(solver)).release());
  });
}

void Discard(fp_plan* plan) { delete &Unwrap(plan); }

int32_t Run(fp_plan* plan, const fp_buffers* buffers, fp_error* error) {
  return Guarded(error, [&] { Unwrap(plan).Run(Read(buffers)); });
}

int32_t Time(fp_plan* plan, const fp_buffers* buffers, int32_t count, double* milliseconds, fp_error* error) {
  return Guarded(error, [&] { Unwrap(plan).Time(Read(buffers), {milliseconds, static_cast<size_t>(count)}); });
}

int32_t Wait(fp_device* device, void* stream, fp_error* error) {
  return Guarded(error, [&] { Unwrap(device).Wait(stream); });
}

int32_t LibraryVersion(fp_device* device, const char* catalogue, const char** version, fp_error* error) {
  return Guarded(error, [&] { *version = Unwrap(device).LibraryVersion(catalogue); });
}

int32_t Examine(fp_device* device, const fp_problem* problem, const fp_solver* solver, fp_solver_info* info,
                fp_error* error) {
  return Guarded(error, [&] {
    fp_solver_info ours = Read(info);
    Unwrap(device).Examine(Read(problem), Read(solver), ours);
    Write(ours, info);
  });
}

constexpr fp_backend kTable = {.size = sizeof(fp_backend),
                               .abi_version = FP_ABI_VERSION,
                               .open = OpenDevice,
                               .close = Close,
                               .offers = Offers,
                               .allocate = Allocate,
                               .release = Release,
                               .copy = Copy,
                               .fill = Fill,
                               .prepare = Prepare,
                               .discard = Discard,
                               .run = Run,
                               .time = Time,
                               .wait = Wait,
                               .library_version = LibraryVersion,
                               .examine = Examine,
                               .later_operations = 1U << FP_MIXED_GEMM};

}  // namespace
}  // namespace firstpick::plugin

const fp_backend* firstpick_backend() { return &firstpick::plugin::kTable; }
