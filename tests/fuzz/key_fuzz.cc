// The input has one key a line, since a KeyReader reuses what it learned from earlier ones.

#include "engine/base/text.h"
#include "engine/miopen/key_reader.h"
#include "tests/fuzz/fuzz.h"

namespace firstpick::fuzz {

bool Check(std::string_view input) {
  KeyReader reader;
  bool all_taken = true;
  do {
    const std::string_view key = TakeUntil(input, '\n');
    const absl::StatusOr<Problem> problem = ParseKey(key);
    Require(reader.Read(key) == problem.status(), "both readers take a key, or refuse it alike");
    if (problem.ok()) {
      Require(reader.problem() == *problem, "both readers give the same problem");
      CheckProblem(*problem);
    } else {
      all_taken = Refused(problem.status());
    }
  } while (!input.empty());
  return all_taken;
}

}  // namespace firstpick::fuzz
