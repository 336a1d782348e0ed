#include "models/serve/configuration_group.h"

#include <cmath>

namespace firstpick::models {

bool DifferOnlyInConfiguration(const SolverModel& a, const SolverModel& b) {
  const auto same = [](const Forest& one, const Forest& other) {
    return one.blocks.data() == other.blocks.data() && one.blocks.size() == other.blocks.size();
  };
  return a.configuration && b.configuration && a.base == nullptr && b.base == nullptr &&
         same(a.correction, b.correction) && same(a.spread, b.spread) && a.types == b.types && a.low == b.low &&
         a.high == b.high;
}

ConfigurationGroup::ConfigurationGroup(std::span<const SolverModel* const> members)
    : first_(*members.front()), correction_(first_.correction.blocks) {
  for (const SolverModel* const member : members) configurations_.Add(member->configuration.value_or(Configuration()));
}

ByRow<float> ConfigurationGroup::LogTimes(const Description& description) const {
  const auto [features, cost_ms] = configurations_.Configure(description, first_.types[description.type_class].weights);
  ByRow<float> log_times = correction_.Evaluate(features);
  for (size_t row = 0; row < features.count; ++row) log_times[row] += std::log(cost_ms[row]);
  return log_times;
}

}  // namespace firstpick::models
