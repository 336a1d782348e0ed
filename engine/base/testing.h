// Helpers shared by the tests.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <stdexcept>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace firstpick {

// The value; an error fails the test with its message.
template <typename Value>
Value Unwrap(absl::StatusOr<Value> result) {
  if (!result.ok()) throw std::runtime_error(result.status().ToString());
  return *std::move(result);
}

// The error's message, or "no error".
std::string ErrorOf(const absl::Status& status);

template <typename Value>
std::string ErrorOf(const absl::StatusOr<Value>& result) {
  return ErrorOf(result.status());
}

// An empty folder that belongs to the running test.
class ScratchFolder {
 public:
  ScratchFolder();

  // Writes a file, making the folders in `name`, and returns its path.
  std::string Write(std::string_view name, std::string_view contents) const;
  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

std::string Bzip2(std::string_view text);

}  // namespace firstpick
