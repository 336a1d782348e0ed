#include "models/serve/calibration_fit.h"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>

namespace firstpick::models {
namespace {

// The variance of what no neighbour tells of a logarithmic time: the clock's, and a share of the error's.
constexpr float kClockNoise = 0.024F;
constexpr float kShareOfNoise = 0.19F;
// That of the offset, before any measurement.
constexpr float kOffsetDoubt = 0.3F;
constexpr float kLargestError = 6;

// The mean miss at which an interval keeps its width.
constexpr float kUsualMiss = 0.85F;
// What is known of all solvers counts as this many measurements of each.
constexpr float kWeightOfPrior = 6;
constexpr float kLeastNarrowing = 0.1F;
constexpr float kMostNarrowing = 4;

using Eigen::Index, Eigen::Lower, Eigen::MatrixXf, Eigen::Upper, Eigen::VectorXf;

// Read by columns, the rows of L are its transpose.
auto TransposedFactor(const std::vector<float>& factor, size_t size, size_t stride) {
  return Eigen::Map<const MatrixXf, 0, Eigen::OuterStride<>>(factor.data(), static_cast<Index>(size),
                                                             static_cast<Index>(size),
                                                             Eigen::OuterStride<>(static_cast<Index>(stride)));
}

auto AsVector(const std::vector<float>& values) {
  return Eigen::Map<const VectorXf>(values.data(), std::ssize(values));
}

VectorXf CovariancesWith(std::span<const Trial> trials, const Trial& trial) {
  VectorXf covariances(trials.size());
  std::ranges::transform(trials, covariances.data(), [&](const Trial& each) { return Covariance(each, trial); });
  return covariances;
}

}  // namespace

CalibrationFit::CalibrationFit(size_t solvers, size_t most_per_algorithm)
    : most_per_algorithm_(most_per_algorithm), offset_precision_(1 / kOffsetDoubt), misses_(solvers) {}

bool CalibrationFit::Block::Extend(std::span<const Observation> added) {
  const Index known = std::ssize(trials), count = std::ssize(added);
  MatrixXf across(known, count), corner = MatrixXf::Zero(count, count), sides(count, 2);
  for (Index i = 0; i < count; ++i) {
    const auto& [trial, log_error] = added.begin()[i];
    across.col(i) = CovariancesWith(trials, trial);
    for (Index j = i; j < count; ++j) corner(j, i) = Covariance(added.begin()[j].trial, trial);
    corner(i, i) += kClockNoise + kShareOfNoise * trial.amplitude * trial.amplitude;
    sides.row(i) << std::clamp(log_error, -kLargestError, kLargestError), 1;
  }
  if (known > 0) {
    TransposedFactor(factor, trials.size(), stride).transpose().triangularView<Lower>().solveInPlace(across);
    corner.selfadjointView<Lower>().rankUpdate(across.transpose(), -1);
    sides.col(0) -= across.transpose() * AsVector(errors);
    sides.col(1) -= across.transpose() * AsVector(ones);
  }
  const Eigen::LLT<Eigen::Ref<MatrixXf>> cholesky(corner);
  if (cholesky.info() != Eigen::Success) return false;
  cholesky.matrixL().solveInPlace(sides);

  if (const size_t size = trials.size() + added.size(); size > stride) {
    const size_t wider = std::max(size, stride + stride / 2);
    std::vector<float> grown(wider * wider);
    for (size_t row = 0; row < trials.size(); ++row) std::copy_n(&factor[row * stride], row + 1, &grown[row * wider]);
    factor = std::move(grown);
    stride = wider;
  }
  for (Index i = 0; i < count; ++i) {
    Eigen::Map<VectorXf> row(&factor[trials.size() * stride], known + i + 1);
    row.head(known) = across.col(i);
    row.tail(i + 1) = corner.row(i).head(i + 1);
    trials.push_back(added.begin()[i].trial);
    errors.push_back(sides(i, 0));
    ones.push_back(sides(i, 1));
  }
  return true;
}

void CalibrationFit::Add(std::span<const Observation> observations) {
  std::array<size_t, kAlgorithmNames.size()> next{};
  for (size_t algorithm = 0; algorithm < blocks_.size(); ++algorithm) {
    Block& block = blocks_[algorithm];
    next[algorithm] = block.trials.size();
    std::vector<Observation> added;
    std::ranges::copy_if(observations, std::back_inserter(added), [&](const Observation& each) {
      return static_cast<size_t>(each.trial.algorithm) == algorithm &&
             block.trials.size() + added.size() < most_per_algorithm_;
    });
    if (!added.empty()) block.Extend(added);
  }
  // Row by row, the factor says what each measurement added to those before it.
  for (const auto& [trial, log_error] : observations) {
    const Block& block = blocks_[static_cast<size_t>(trial.algorithm)];
    const size_t row = next[static_cast<size_t>(trial.algorithm)]++;
    if (row >= block.trials.size()) continue;
    const float error = block.errors[row], one = block.ones[row], deviation = block.factor[row * block.stride + row];
    if (trial.amplitude > 0) {
      const float miss = deviation * std::abs(error - offset_evidence_ / offset_precision_ * one) / trial.amplitude;
      misses_[trial.solver].Add(miss);
      overall_miss_.Add(miss);
    }
    offset_evidence_ += one * error;
    offset_precision_ += one * one;
  }
}

Calibration CalibrationFit::Solve() const {
  Calibration calibration{offset_evidence_ / offset_precision_, std::vector<SolverCalibration>(misses_.size())};
  for (const Block& block : blocks_) {
    if (block.trials.empty()) continue;
    VectorXf weights = AsVector(block.errors) - calibration.offset * AsVector(block.ones);
    TransposedFactor(block.factor, block.trials.size(), block.stride).triangularView<Upper>().solveInPlace(weights);
    for (Index i = 0; const Trial& trial : block.trials) {
      calibration.solvers[trial.solver].points.push_back(trial.point);
      calibration.solvers[trial.solver].weights.push_back(weights[i++] * trial.amplitude);
    }
  }
  const auto blend = [](const MeanMiss& seen, float prior) {
    return (seen.count * seen.mean + kWeightOfPrior * prior) / (seen.count + kWeightOfPrior);
  };
  const float overall = blend(overall_miss_, kUsualMiss);
  for (size_t i = 0; i < misses_.size(); ++i) {
    // Nothing speaks for a narrower interval where a solver has no measurement.
    const float mean = misses_[i].count > 0 ? blend(misses_[i], overall) : std::max(overall, kUsualMiss);
    calibration.solvers[i].narrowing = std::clamp(mean / kUsualMiss, kLeastNarrowing, kMostNarrowing);
  }
  return calibration;
}

float CalibrationFit::Doubt(const Trial& trial) const {
  const Block& block = blocks_[static_cast<size_t>(trial.algorithm)];
  if (block.trials.empty()) return Covariance(trial, trial);
  VectorXf row = CovariancesWith(block.trials, trial);
  TransposedFactor(block.factor, block.trials.size(), block.stride)
      .transpose()
      .triangularView<Lower>()
      .solveInPlace(row);
  return std::max(Covariance(trial, trial) - row.squaredNorm(), 0.0F);
}

}  // namespace firstpick::models
