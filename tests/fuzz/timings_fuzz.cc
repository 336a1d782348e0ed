#include <cmath>

#include "tests/fuzz/fuzz.h"
#include "workflows/measured_file.h"

namespace firstpick::fuzz {

bool Check(std::string_view input) {
  const std::string path = Save("times.csv", input);
  const workflows::Choices choices{.options = {.device = "h100"}, .version_is_given = true};
  const auto file = workflows::OpenMeasuredFile(path, choices, [](std::string_view) {});
  if (!file.ok()) return Refused(file.status(), path);
  Require(!file->records.DescribeDamage([](std::string_view) { return true; }), "every row that is taken reads back");
  for (size_t i = 0; i < file->records.size(); ++i) {
    CheckProblem(file->records[i].problem());
    for (const FindDb::Entry& entry : file->records[i].entries) {
      Require(std::isfinite(entry.time_ms) && entry.time_ms > 0, "a time is positive");
    }
  }
  return true;
}

}  // namespace firstpick::fuzz
