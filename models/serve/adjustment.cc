#include "models/serve/adjustment.h"

#include <cmath>
#include <cstdlib>

#include "absl/strings/str_format.h"
#include "engine/base/text.h"
#include "models/serve/features.h"

namespace firstpick::models {
namespace {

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

constexpr double kSideInDeviations = 1.28;  // of an 80% interval
constexpr double kLargestShift = 8;
// With this many measurements of its own, a solver's time no longer counts as borrowed.
constexpr size_t kMeasurementsOfItsOwn = 8;

uint8_t Steps(double size, double per_doubling) {
  return static_cast<uint8_t>(std::clamp(std::log2(size) * per_doubling, 0.0, 255.0));
}
uint8_t StepsIf(bool condition, uint8_t steps) { return condition ? steps : 0; }

float Pull(const SolverAdjustment& solver, const Point& point) {
  float sum = 0;
  for (size_t i = 0; i < solver.points.size(); ++i) sum += solver.weights[i] * Nearness(solver.points[i], point);
  return sum;
}

}  // namespace

// The scales are those under which the errors of the known devices, each left out in turn, are the most likely.
Point PointOf(const Problem& problem) {
  const auto* const gemm = std::get_if<Gemm>(&problem);
  const Convolution p = gemm != nullptr ? AsConvolution(*gemm) : std::get<Convolution>(problem);
  const auto real = [](int64_t value) { return static_cast<double>(value); };
  const bool backward = p.direction == Direction::kBackwardData;
  const bool weights = p.direction == Direction::kBackwardWeights;
  const double c = real(p.c) / real(p.groups);
  const double k = real(p.k) / real(p.groups);
  const double taps = real(p.filter.volume());
  const double points = real(p.n) * real((backward ? p.in : p.out).volume());
  const double window = (backward ? k : c) * taps;
  const DataType type = InputType(problem);
  return {Steps(backward ? c : k, 4.5),
          Steps(weights ? window : points, 4.5),
          Steps(weights ? points : window, 3),
          Steps(Flops(problem) / 1024, 6),
          Steps(TensorBytes(problem), 1.5),
          Steps(real(p.out.volume()), 3),
          Steps(real(p.groups), 8),
          Steps(real(std::max({p.stride.d, p.stride.h, p.stride.w})), 18),
          Steps(taps, 1),
          StepsIf(backward || (gemm != nullptr && gemm->transpose_a), 4),
          StepsIf(weights, 27),
          StepsIf(type == DataType::kFp32, 11),
          StepsIf(type == DataType::kBf16, 36),
          StepsIf(type > DataType::kBf16, 36),
          StepsIf(p.x.layout != Layout::kNchw || (gemm != nullptr && gemm->transpose_b), 12),
          StepsIf(p.dims == 3, 8)};
}

float Nearness(const Point& a, const Point& b) {
  int distance = 0;
  for (size_t i = 0; i < a.size(); ++i) distance += std::abs(a[i] - b[i]);  // one vector instruction
  return kNearness[std::min(static_cast<size_t>(distance), kNearness.size() - 1)];
}

float AmplitudeOf(const Prediction& prediction) {
  return static_cast<float>(std::log(prediction.high_ms / prediction.low_ms) / (2 * kSideInDeviations));
}

AdjustedModel::AdjustedModel(std::unique_ptr<const TimeModel> base, const Rules& rules, Adjustment adjustment,
                             std::string origin)
    : base_(std::move(base)),
      rules_(rules),
      solvers_(rules.solvers()),
      adjustment_(std::move(adjustment)),
      origin_(std::move(origin)) {
  adjustment_.solvers.resize(solvers_.size());
}

Prediction AdjustedModel::ByRule(const Problem& problem, uint32_t solver) const {
  return RulesGuess(rules_.EstimateMs(problem, solver));
}

Prediction AdjustedModel::Unadjusted(const Problem& problem, uint32_t solver) const {
  Prediction prediction;
  if (base_ != nullptr) base_->Predict(problem, std::array{Candidate{solver}}, {&prediction, 1});
  return prediction.time_ms > 0 ? prediction : ByRule(problem, solver);
}

void AdjustedModel::Predict(const Problem& problem, std::span<const Candidate> candidates,
                            std::span<Prediction> predictions) const {
  std::ranges::fill(predictions, Prediction());
  if (base_ != nullptr) base_->Predict(problem, candidates, predictions);
  const auto algorithm_of = [&](size_t solver) { return static_cast<size_t>(solvers_[solver].algorithm); };
  std::array<bool, kAlgorithmNames.size()> wanted{};
  for (const Candidate& candidate : candidates) wanted[algorithm_of(candidate.solver)] = true;

  const Point point = PointOf(problem);
  std::array<float, kAlgorithmNames.size()> shared_pulls{};
  absl::InlinedVector<float, 256> own_pulls(solvers_.size());
  for (size_t solver = 0; solver < solvers_.size(); ++solver) {
    if (adjustment_.solvers[solver].points.empty() || !wanted[algorithm_of(solver)]) continue;
    own_pulls[solver] = Pull(adjustment_.solvers[solver], point);
    shared_pulls[algorithm_of(solver)] += own_pulls[solver];
  }

  for (size_t i = 0; i < candidates.size(); ++i) {
    const uint32_t solver = candidates[i].solver;
    const SolverAdjustment& own = adjustment_.solvers[solver];
    Prediction& p = predictions[i];
    if (p.time_ms <= 0 && own.points.empty()) continue;
    if (p.time_ms <= 0) p = ByRule(problem, solver);
    const float pull = kSharedError * shared_pulls[algorithm_of(solver)] + kOwnError * own_pulls[solver];
    const double shift = std::clamp<double>(adjustment_.offset + AmplitudeOf(p) * pull, -kLargestShift, kLargestShift);
    const double time = p.time_ms * std::exp(shift);
    p = {time, time * std::pow(p.low_ms / p.time_ms, own.narrowing),
         time * std::pow(p.high_ms / p.time_ms, own.narrowing),
         own.points.size() < kMeasurementsOfItsOwn ? p.borrowed_from : ""};
  }
}

std::string AdjustedModel::Provenance(uint32_t solver) const {
  const std::string base = base_ != nullptr ? base_->Provenance(solver) : "";
  const int64_t measurements = std::ssize(adjustment_.solvers[solver].points);
  if (base.empty() && measurements == 0) return "";
  return absl::StrFormat("%s with %s of this solver; before that, %s", origin_,
                         Counted(measurements, "measurement", "measurements"),
                         base.empty() ? "its rule's estimate" : base);
}

Drivers AdjustedModel::DriversOf(const Problem& problem, uint32_t solver) const {
  Drivers drivers = base_ != nullptr ? base_->DriversOf(problem, solver) : Drivers();
  if (drivers.costs_ms.empty()) return drivers;
  Prediction adjusted;
  Predict(problem, std::array{Candidate{solver}}, {&adjusted, 1});
  drivers.factors.insert(drivers.factors.begin(),
                         {"calibration", adjusted.time_ms / Unadjusted(problem, solver).time_ms});
  return drivers;
}

}  // namespace firstpick::models
