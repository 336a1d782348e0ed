#include "engine/db/perf_db.h"
#include "tests/fuzz/fuzz.h"

namespace firstpick::fuzz {

bool Check(std::string_view input) {
  const Problem problem = Must(ParseKey("64-56-56-3x3-64-56-56-8-1x1-1x1-1x1-0-NCHW-FP16-F"));
  Solver solver;
  solver.aliases = {"Tuned"};
  PerfDb db;
  Require(db.Add(Save("first.txt", PerfDbKey(std::get<Convolution>(problem)) + "=Tuned:1")).ok(), "a perf-db is read");

  const std::string path = Save("second.db", input);
  const absl::Status status = db.Add(path);
  Require(db.Has(problem, solver), "a second file takes nothing from the first");
  Require(db.notes().size() <= 1, "damage costs one message");
  return status.ok() || Refused(status, path);
}

}  // namespace firstpick::fuzz
