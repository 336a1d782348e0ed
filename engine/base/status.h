// Early returns for absl::Status, and errors built from a format.
#pragma once

#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_format.h"

#define FP_RETURN_IF_ERROR(expression)                                            \
  do {                                                                            \
    if (absl::Status fp_status = (expression); !fp_status.ok()) return fp_status; \
  } while (false)

#define FP_CONCAT_INNER(a, b) a##b
#define FP_CONCAT(a, b) FP_CONCAT_INNER(a, b)
// NOLINTBEGIN(bugprone-macro-parentheses): `target` may be a declaration.
#define FP_ASSIGN_OR_RETURN_INNER(result, target, expression) \
  auto result = (expression);                                 \
  if (!result.ok()) return std::move(result).status();        \
  target = *std::move(result)
// NOLINTEND(bugprone-macro-parentheses)
#define FP_ASSIGN_OR_RETURN(target, expression) \
  FP_ASSIGN_OR_RETURN_INNER(FP_CONCAT(fp_result_, __LINE__), target, expression)

namespace firstpick {

template <typename... Args>
absl::Status BadInput(const absl::FormatSpec<Args...>& format, const Args&... args) {
  return absl::InvalidArgumentError(absl::StrFormat(format, args...));
}

// Debian's absl::string_view is not the standard one.
inline std::string_view MessageOf(const absl::Status& status) {
  return {status.message().data(), status.message().size()};
}

// The same error, reading "context: message".
inline absl::Status WithContext(std::string_view context, const absl::Status& status) {
  return {status.code(), absl::StrFormat("%s: %s", context, status.message())};
}

}  // namespace firstpick
