#include "integrations/miopen/gpu.h"

namespace firstpick::exec {
namespace {

// More would slow the program's start. The calibration has the rest.
constexpr size_t kRecordsRelearned = 200;

}  // namespace

Gpu::Gpu(Learner learner, Memory::Options options, Options for_configs)
    : learner_(std::move(learner)),
      memory_(device(), WithLearning(std::move(options))),
      configs_(std::move(for_configs)) {
  const std::optional<FindDb>& earlier = memory_.earlier();
  if (!earlier) return;
  std::vector<Lesson> latest;
  for (size_t i = earlier->size() - std::min(earlier->size(), kRecordsRelearned); i < earlier->size(); ++i) {
    AppendLessons(*earlier, i, device(), device(), latest);
  }
  learner_.Learn(latest);
}

Memory::Options Gpu::WithLearning(Memory::Options options) {
  options.learn = [this](const Problem& problem, const Ranking& timed) {
    std::vector<Learner::Timing> timings;
    for (const Solution& solution : timed) timings.push_back({solution.solver, solution.time_ms});
    const std::lock_guard lock(mutex_);
    learner_.Learn(problem, timings);
  };
  return options;
}

Ranking Gpu::Rank(const Problem& problem, const Limits& limits) {
  const std::lock_guard lock(mutex_);
  return learner_.ranker().Rank(problem, limits).value_or(Ranking());
}

}  // namespace firstpick::exec
