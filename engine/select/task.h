// What a Selector chooses for, and among what.
#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace firstpick::select {

// Tasks of one kernel have the same kind of candidates, so what is timed for one is a hint for the others.
struct Task {
  std::string kernel;
  std::string build;           // of the code that runs; a time from another build is only a hint
  std::string variant;         // whatever tells tasks apart and is not a size, such as types
  std::vector<int64_t> sizes;  // by which the nearest task is found

  auto operator<=>(const Task&) const = default;
};

struct Estimate {
  double time_ms = 0;
  double spread = 0;  // the standard deviation of the time's logarithm, beside the rivals'
};

struct Candidate {
  std::string name;
  std::map<std::string, double> parameters = {};  // candidates of one name and similar parameters take similar times
  std::optional<Estimate> estimate = {};          // one that has none is timed
  bool is_default = false;                        // what the program would run without us, which is always timed
  bool applies = true;                            // one that does not is neither picked nor timed
};

// What identifies a candidate: "name", "name:a=1,b=2" or "a=1,b=2".
std::string LabelOf(const Candidate& candidate);

// 0 for the same task, and about 1 for each doubling of a size.
double Distance(const Task& a, const Task& b);

}  // namespace firstpick::select
