#include "models/serve/trial.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "models/serve/features.h"

namespace firstpick::models {
namespace {

// The scales and shares in this file are those that give the least regret on the known devices, each left out in turn.
struct Scale {
  std::string_view feature;
  float steps;  // for each of the feature's own
};

constexpr auto kScales = std::to_array<Scale>({
    {"c_per_group", 0.04F},
    {"groups", 0.06F},
    {"out_d", 1.25F},
    {"stride", 1.35F},
    {"dims", 7},
    {"gemm_m", 0.04F},
    {"gemm_k", 0.5F},
    {"intensity", 0.06F},
    {"gemm_k_over_m", 0.12F},
    {"twos_in_c", 0.23F},
    {"fill_m_32", 0.07F},
    {"waves_64", 0.2F},
    {"waves_128", 0.11F},
    {"wave_fill_128", 0.1F},
    {"wave_fill_256", 0.04F},
    {"wave_fill_winograd", 0.06F},
    {"gemm_k_times_waves_64", 0.26F},
    {"fill_tile_64", 0.06F},
    {"twos_in_channels", 0.72F},
    {"twos_in_gemm_sizes", 1.4F},
});

// A point's first bytes are its solver's own: logarithms of the predicted time, counted from the middle of a byte.
enum Place : uint8_t { kOverRule, kOverRoofline, kTime, kFirstOfProblem };
constexpr int kMiddle = 128;
constexpr float kStepsOverRule = 28;
constexpr float kStepsOverRoofline = 6;
constexpr float kStepsOfTime = 8;

// Where a model and a rule disagree, a device tends to side with one of them on all problems, near or far.
constexpr float kSiding = 0.18F / (kStepsOverRule * kStepsOverRule);

constexpr float kSharedError = 0.93F;
constexpr float kOwnError = 0.28F;

constexpr double kSideInDeviations = 1.28;  // of an 80% interval

// Nearness falls by a factor of e with every 128 steps of distance.
constexpr auto kNearness = [] {
  constexpr double kFallPerStep = 0.9922179382602435;
  std::array<float, 1024> table{};
  double nearness = 1;
  for (float& entry : table) {
    entry = static_cast<float>(nearness);
    nearness *= kFallPerStep;
  }
  return table;
}();

uint8_t RoundedByte(double steps) { return static_cast<uint8_t>(std::clamp(steps + 0.5, 0.0, 255.0)); }
uint8_t StepsIf(bool condition, uint8_t steps) { return condition ? steps : 0; }

std::array<uint8_t, 6> FlagsOf(const Problem& problem) {
  const auto* const gemm = std::get_if<Gemm>(&problem);
  const auto* const convolution = std::get_if<Convolution>(&problem);
  const Convolution p = convolution != nullptr ? *convolution : Convolution();
  const DataType type = InputType(problem);
  return {StepsIf(p.direction == Direction::kBackwardData || (gemm != nullptr && gemm->transpose_a), 9),
          StepsIf(p.direction == Direction::kBackwardWeights, 5),
          StepsIf(type == DataType::kFp32, 17),
          StepsIf(type == DataType::kBf16, 17),
          StepsIf(type > DataType::kBf16, 64),
          StepsIf(p.x.layout != Layout::kNchw || (gemm != nullptr && gemm->transpose_b), 15)};
}

float SolverCorrelation(uint32_t solver, uint32_t other) { return kSharedError + (solver == other ? kOwnError : 0); }

float PointCorrelation(const Point& a, const Point& b) {
  int distance = 0;
  for (size_t i = 0; i < a.size(); ++i) distance += std::abs(a[i] - b[i]);  // two vector instructions
  return kNearness[std::min(static_cast<size_t>(distance), kNearness.size() - 1)] +
         kSiding * static_cast<float>((a[kOverRule] - kMiddle) * (b[kOverRule] - kMiddle));
}

}  // namespace

Trials::Trials(const Problem& problem, const Device& device, const Rules& rules)
    : problem_(problem), rules_(rules), roofline_ms_(RooflineMs(problem, device)) {
  const Features features = Describe(problem, device).features;
  auto* next = std::ranges::copy(FlagsOf(problem), &point_[kFirstOfProblem]).out;
  if (const auto* const declared = std::get_if<Declared>(&problem)) {
    next = std::copy_n(features.begin(), declared->sizes.size(), next);
    // Two values of an attribute are as unlike as sizes that lie several doublings apart.
    for (const uint8_t value : declared->attributes) *next++ = static_cast<uint8_t>(value * 85);
    return;
  }
  // The scales are in the order of the features.
  const auto* name = FeatureNames().begin();
  for (const auto& [feature, steps] : kScales) {
    name = std::find(name, FeatureNames().end(), feature);
    *next++ = RoundedByte(steps * static_cast<float>(features.at(static_cast<size_t>(name - FeatureNames().begin()))));
  }
}

Trial Trials::Of(uint32_t solver, const Prediction& prediction) const {
  Trial trial{point_, solver, rules_.solvers()[solver].algorithm,
              static_cast<float>(std::log(prediction.high_ms / prediction.low_ms) / (2 * kSideInDeviations))};
  const auto steps = [&](double unit_ms, float per_e) {
    return RoundedByte(kMiddle + per_e * std::log(prediction.time_ms / unit_ms));
  };
  trial.point[kOverRule] = steps(rules_.EstimateMs(problem_, solver), kStepsOverRule);
  trial.point[kOverRoofline] = steps(roofline_ms_, kStepsOverRoofline);
  trial.point[kTime] = steps(1, kStepsOfTime);
  return trial;
}

float Covariance(const Trial& a, const Trial& b) {
  return a.amplitude * b.amplitude * SolverCorrelation(a.solver, b.solver) * PointCorrelation(a.point, b.point);
}

float WeighedCorrelation(const Trial& trial, uint32_t solver, std::span<const Point> points,
                         std::span<const float> weights) {
  float sum = 0;
  for (size_t i = 0; i < points.size(); ++i) sum += weights[i] * PointCorrelation(points[i], trial.point);
  return SolverCorrelation(trial.solver, solver) * sum;
}

}  // namespace firstpick::models
