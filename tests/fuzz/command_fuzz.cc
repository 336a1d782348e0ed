#include "tests/fuzz/fuzz.h"

namespace firstpick::fuzz {

bool Check(std::string_view input) {
  const absl::StatusOr<std::vector<Problem>> problems = ParseProblems(input);
  if (!problems.ok()) return Refused(problems.status());
  Require(!problems->empty() && problems->size() <= 3, "a command has one to three directions");
  for (const Problem& problem : *problems) CheckProblem(problem);
  return true;
}

}  // namespace firstpick::fuzz
