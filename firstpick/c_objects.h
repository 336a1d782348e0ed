// What the opaque types of firstpick_c.h hold.
#pragma once

#include <memory>
#include <mutex>

#include "firstpick/runner.h"

namespace firstpick {

// A handle and its plans share it. A backend takes one thread at a time.
struct SharedRunner {
  explicit SharedRunner(Runner opened) : runner(std::move(opened)) {}

  Runner runner;
  std::mutex turn;
};

}  // namespace firstpick

struct firstpick_handle {
  firstpick::Ranker ranker;
  std::shared_ptr<firstpick::SharedRunner> backend;  // may be null
};

struct firstpick_problem {
  firstpick::Problem problem;
};

struct firstpick_plan {
  std::shared_ptr<firstpick::SharedRunner> backend;
  firstpick::Pick pick;
};
