// Turns statuses and exceptions into the C interface's codes and messages.
#pragma once

#include <exception>
#include <new>
#include <string_view>

#include "engine/base/status.h"
#include "firstpick/firstpick_c.h"

namespace firstpick {

inline firstpick_status CodeOf(const absl::Status& status) {
  if (absl::IsInvalidArgument(status)) return FIRSTPICK_BAD_INPUT;
  if (absl::IsNotFound(status)) return FIRSTPICK_NO_SOLUTION;
  if (absl::IsUnavailable(status)) return FIRSTPICK_UNAVAILABLE;
  return absl::IsResourceExhausted(status) ? FIRSTPICK_NO_MEMORY : FIRSTPICK_FAILED;
}

inline firstpick_status Fail(firstpick_status code, std::string_view message, firstpick_error* error) noexcept {
  if (error != nullptr) error->message[message.copy(error->message, sizeof error->message - 1)] = '\0';
  return code;
}

// Every function that can fail runs inside this.
template <typename Body>
firstpick_status Guard(firstpick_error* error, const Body& body) noexcept {
  try {
    const absl::Status status = body();
    return status.ok() ? FIRSTPICK_OK : Fail(CodeOf(status), MessageOf(status), error);
  } catch (const std::bad_alloc&) {
    return Fail(FIRSTPICK_NO_MEMORY, "out of memory", error);
  } catch (const std::exception& exception) {
    return Fail(FIRSTPICK_FAILED, exception.what(), error);
  } catch (...) {
    return Fail(FIRSTPICK_FAILED, "an unknown exception was thrown", error);
  }
}

// As Guard, for a body that gives a result. That is zero after a failure.
template <typename Result, typename Body>
firstpick_status Give(Result* result, firstpick_error* error, const Body& body) noexcept {
  if (result == nullptr) return Fail(FIRSTPICK_BAD_INPUT, "the pointer for the result is null", error);
  *result = {};
  return Guard(error, [&]() -> absl::Status {
    FP_ASSIGN_OR_RETURN(*result, body());
    return absl::OkStatus();
  });
}

inline absl::Status Require(const void* pointer, std::string_view name) {
  return pointer != nullptr ? absl::OkStatus() : BadInput("the %s is null", name);
}

}  // namespace firstpick
