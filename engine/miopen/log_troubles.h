// Finds the errors and complaints in a log, and tells whether one ended the run.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "engine/miopen/log.h"

namespace firstpick::workload {

class TroubleReader {
 public:
  explicit TroubleReader(Log& log) : log_(log) {}

  void Read(std::string_view message, int64_t line, Activity activity);
  // The program has made another call, so it outlived the errors that it could catch.
  void GoOn() {
    cause_.reset();
    if (!is_dead_) log_.crash.reset();
  }

 private:
  Log& log_;
  std::optional<LoggedTrouble> cause_;  // the failure since the last call, of which later errors are only the echo
  bool is_dead_ = false;
};

}  // namespace firstpick::workload
