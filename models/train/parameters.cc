#include "models/train/parameters.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include "engine/base/text.h"
#include "models/train/cost_fit.h"

namespace firstpick::models {
namespace {

constexpr size_t kMostSamplesForMeaning = 1500;

// A number sorts by its value, and ahead of the names.
using ParameterValue = std::pair<int64_t, std::string_view>;
// One parameter's value in each member.
using Column = std::vector<ParameterValue>;

std::vector<Column> ColumnsOf(std::span<const uint32_t> members, std::span<const Solver> solvers) {
  std::vector<Column> columns;
  for (size_t member = 0; member < members.size(); ++member) {
    std::string_view rest = solvers[members[member]].config;
    for (size_t parameter = 0; !rest.empty(); ++parameter) {
      const std::string_view text = TakeUntil(rest, ',');
      if (parameter == columns.size()) columns.emplace_back(members.size());
      columns[parameter][member] = {ParseNumber<int64_t>(text).value_or(INT64_MAX), text};
    }
  }
  std::erase_if(columns, [](const Column& c) { return std::ranges::count(c, c.front()) == std::ssize(c); });
  columns.resize(std::min(columns.size(), kMostParameters));
  return columns;
}

struct MemberTime {
  const Description* description;
  size_t member;
  float log_ms;
};

std::vector<MemberTime> SamplesOf(std::span<const uint32_t> members, std::span<const Example* const> examples) {
  std::vector<MemberTime> all;
  for (const Example* const example : examples) {
    for (const auto& [solver, log_ms] : example->timings) {
      const auto member = static_cast<size_t>(std::ranges::find(members, solver) - members.begin());
      if (member < members.size()) all.push_back({&example->description, member, log_ms});
    }
  }
  std::vector<MemberTime> kept(std::min(all.size(), kMostSamplesForMeaning));
  for (size_t i = 0; i < kept.size(); ++i) kept[i] = all[i * all.size() / kept.size()];
  return kept;
}

double ErrorOfCosts(std::span<const MemberTime> samples, std::span<const Configuration> configurations) {
  std::vector<Terms> terms(samples.size());
  std::vector<CostSample> costs;
  for (size_t i = 0; i < samples.size(); ++i) {
    terms[i] = Configured(*samples[i].description, configurations[samples[i].member]).terms;
    costs.push_back({&terms[i], samples[i].log_ms});
  }
  const Terms weights = FitWeights(costs, EvenWeights(costs));
  double error = 0;
  for (const CostSample& cost : costs) {
    error +=
        std::abs(std::log(std::inner_product(weights.begin(), weights.end(), cost.terms->begin(), 0.0)) - cost.log_ms);
  }
  return error;
}

}  // namespace

std::vector<std::vector<uint32_t>> ConfiguredSolvers(std::span<const Solver> solvers) {
  std::map<std::string_view, std::vector<uint32_t>> by_name;
  for (uint32_t i = 0; i < solvers.size(); ++i) {
    if (!solvers[i].config.empty()) by_name[solvers[i].name].push_back(i);
  }
  std::vector<std::vector<uint32_t>> configured;
  for (auto& [name, members] : by_name) {
    if (members.size() > 1) configured.push_back(std::move(members));
  }
  return configured;
}

std::vector<Configuration> ConfigurationsOf(std::span<const uint32_t> members, std::span<const Solver> solvers,
                                            std::span<const Example* const> examples) {
  std::vector<Column> columns = ColumnsOf(members, solvers);
  std::vector<Configuration> best(members.size());
  for (size_t parameter = 0; parameter < columns.size(); ++parameter) {
    const std::set<ParameterValue> values(columns[parameter].begin(), columns[parameter].end());
    for (size_t member = 0; member < members.size(); ++member) {
      const auto place = std::distance(values.begin(), values.find(columns[parameter][member]));
      best[member].places[parameter] = static_cast<uint8_t>(place * UINT8_MAX / std::ssize(values));
    }
  }
  const std::vector<MemberTime> samples = SamplesOf(members, examples);
  if (samples.empty()) return best;
  std::erase_if(columns, [](const Column& c) {
    return std::ranges::min(c).first < 1 || std::ranges::max(c).first > static_cast<int64_t>(kLargestConfiguredSize);
  });
  // One meaning at a time. The second round settles each with the others in place.
  double least = ErrorOfCosts(samples, best);
  for (int round = 0; round < 2; ++round) {
    for (const auto meaning : {&Tiling::split, &Tiling::m, &Tiling::n}) {
      for (size_t parameter = 0; parameter <= columns.size(); ++parameter) {
        std::vector<Configuration> tried = best;
        for (size_t member = 0; member < members.size(); ++member) {
          tried[member].tiling.*meaning = parameter < columns.size()
                                              ? static_cast<int32_t>(columns[parameter][member].first)
                                              : Configuration().tiling.*meaning;
        }
        if (const double error = ErrorOfCosts(samples, tried); error < least)
          std::tie(least, best) = std::tie(error, tried);
      }
    }
  }
  return best;
}

}  // namespace firstpick::models
