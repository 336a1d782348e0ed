// Rules and a model that say what a test tells them to.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/rank/merge.h"

namespace firstpick {

struct FakeSolver {
  std::string name;
  double rule_ms = 1;
  double model_ms = 0;  // 0 if the model lacks it; the interval is half to twice this
  int64_t workspace_bytes = 0;
  bool applies = true;
  bool deterministic = true;
  bool needs_compile = false;
  std::string timed_as = {};
};

// On mi300x. Each estimate is multiplied by the problem's batch size.
Layers FakeLayers(const std::vector<FakeSolver>& solvers);

Problem FakeProblem(int64_t batch = 1);

// A find-db line for FakeProblem(batch), from entries such as "A:1.5,0".
std::string FakeRecord(const std::vector<std::string>& entries, int64_t batch = 1);
Database FakeDatabase(Source source, std::string_view text);

}  // namespace firstpick
