#include "models/train/base_offsets.h"

#include <cmath>
#include <map>
#include <string_view>

#include "engine/base/median.h"

namespace firstpick::models {
namespace {

constexpr float kShareAcrossTypes = 0.5F;
// With this many measurements, a level goes halfway to its median.
constexpr float kMeasurementsForHalf = 4;

class Sample {
 public:
  void Add(float value, float weight) {
    values_.push_back(value);
    weight_ += weight;
  }

  float MedianNear(float prior) const {
    return values_.empty() ? prior : std::lerp(prior, Median(values_), weight_ / (weight_ + kMeasurementsForHalf));
  }

 private:
  std::vector<float> values_;
  float weight_ = 0;
};

struct Group {
  Sample all;
  std::array<Sample, kTypeClasses> by_type;
};

using GroupName = std::string_view (*)(const Solver&);

std::string_view WholeDevice(const Solver& /*solver*/) { return {}; }
std::string_view RuleFile(const Solver& solver) { return solver.rule_file; }
std::string_view Itself(const Solver& solver) { return solver.name; }

void AddLevel(GroupName group_of, std::span<const Solver> solvers, std::span<const BaseError> errors,
              std::span<BaseOffsets> offsets) {
  std::map<std::string_view, Group> groups;
  for (const BaseError& error : errors) {
    const float left = error.log_ratio - offsets[error.solver].by_type[error.type_class];
    Group& group = groups[group_of(solvers[error.solver])];
    group.all.Add(left, error.weight);
    group.by_type[error.type_class].Add(left, error.weight);
  }
  for (const auto& [name, group] : groups) {
    const float across_types = kShareAcrossTypes * group.all.MedianNear(0);
    for (size_t type = 0; type < kTypeClasses; ++type) {
      const float step = group.by_type[type].MedianNear(across_types);
      for (size_t i = 0; i < solvers.size(); ++i) offsets[i].by_type[type] += group_of(solvers[i]) == name ? step : 0;
    }
  }
}

}  // namespace

std::vector<BaseOffsets> FitBaseOffsets(std::span<const Solver> solvers, std::span<const BaseError> errors) {
  std::vector<BaseOffsets> offsets(solvers.size());
  for (const GroupName level : {WholeDevice, RuleFile, Itself}) AddLevel(level, solvers, errors, offsets);
  std::map<std::string_view, int64_t> counts;
  for (const BaseError& error : errors) ++counts[RuleFile(solvers[error.solver])];
  for (size_t i = 0; i < solvers.size(); ++i) offsets[i].scaling_measurements = counts[RuleFile(solvers[i])];
  return offsets;
}

}  // namespace firstpick::models
