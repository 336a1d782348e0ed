// The answers of `rank` and `explain`.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "firstpick/configs.h"
#include "workflows/choices.h"

namespace firstpick::workflows {

// As OpenRanker, with the limits checked. A batch that is named as a device's database gives the device, if none is
// chosen. `batch_path` may be empty.
absl::StatusOr<Ranker> OpenRankerForBatch(const Choices& choices, const std::string& batch_path, const Notify& notify);

// Creates the picker and passes on its notes.
absl::StatusOr<ConfigPicker> OpenConfigPicker(const Ranker& ranker, const Options& options, const Notify& notify);

struct Answer {
  Ranking ranking;
  double confidence = 0;  // against every rival that the limits allow, listed or not
  Configs configs = {};   // one for each solution, if they were asked for
};

// The ranker must outlive it.
class Answerer {
 public:
  Answerer(const Ranker& ranker, Limits limits, bool shortlist, std::optional<ConfigPicker> picker = std::nullopt);

  absl::StatusOr<Answer> Rank(const Problem& problem) const;
  // For a problem that has no solution.
  std::string WhyEmpty(const Problem& problem) const;
  const Ranker& ranker() const { return ranker_; }

 private:
  const Ranker& ranker_;
  Limits limits_;  // but for the length of the list
  size_t most_listed_;
  bool shortlist_;
  std::optional<ConfigPicker> picker_;
};

struct Explained {
  Problem problem;
  Explanation explanation;
  std::vector<MeasuredProblem> nearest;
};

absl::StatusOr<Explained> Explain(const Ranker& ranker, const Problem& problem, const Limits& limits);

// A sentence if the tensors and the first solution's workspace are more than the device's memory.
std::optional<std::string> MemoryWarning(const Problem& problem, const Ranking& ranking, const Device& device);

}  // namespace firstpick::workflows
