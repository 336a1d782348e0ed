#include "models/configs/network.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "engine/base/widest_vectors.h"
#include "models/serve/rough_math.h"

namespace firstpick::configs {
namespace {

using models::Ceil;
using models::Clamp;
using models::RoughLog2;

float Real(int64_t value) { return static_cast<float>(value); }

// Gives each feature its own rows of the input layer.
class Describer {
 public:
  void Choice(uint64_t value, uint32_t count) {
    terms_.push_back({next_row_ + static_cast<uint32_t>(std::min<uint64_t>(value, count - 1)), 1});
    next_row_ += count;
  }

  void Identity(int64_t value, uint32_t count) {
    Choice((static_cast<uint64_t>(value) * 0x9E3779B97F4A7C15 >> 40) % count, count);
  }

  void Evenness(int64_t value) { Choice(static_cast<uint64_t>(std::countr_zero(static_cast<uint64_t>(value))), 9); }

  // A straight line in the logarithm, and a broken one with `knots` to each power of two.
  void Size(float value, float low, float high, float knots = 1) {
    const float log = Clamp(RoughLog2(value), low, high);
    terms_.push_back({next_row_++, 8 * (log - low) / (high - low) - 4});
    const float place = (log - low) * knots;
    const auto knot = static_cast<uint32_t>(place);
    const float beyond = place - static_cast<float>(knot);
    terms_.push_back({next_row_ + knot, 1 - beyond});
    if (beyond > 0) terms_.push_back({next_row_ + knot + 1, beyond});
    next_row_ += static_cast<uint32_t>((high - low) * knots) + 1;
  }

  Terms Finish() && {
    if (next_row_ > kInputRows) std::abort();
    return std::move(terms_);
  }

 private:
  Terms terms_;
  uint32_t next_row_ = 0;
};

// It must stay free of branches, so that FindFits can use vectors.
[[gnu::always_inline]] inline Fit FitOf(const Product& product, const Tiling& tiling) {
  const float rows = product.m / static_cast<float>(tiling.m);
  const float columns = product.n / static_cast<float>(tiling.n);
  const float tiles = Ceil(rows) * Ceil(columns) * product.count;
  const float split =
      std::fmax(static_cast<float>(tiling.split), Ceil(static_cast<float>(tiling.waves) * product.units / tiles) - 1);
  const float steps = product.k / (static_cast<float>(tiling.k) * split);
  const float waves = tiles * split / product.units;
  const float log_waves = Clamp(RoughLog2(waves), -8.0F, 8.0F);
  const float log_steps = Clamp(RoughLog2(steps), -4.0F, 10.0F);
  const auto fill = [](float amount) { return amount / Ceil(amount); };
  const auto ramp = [](float value) { return Clamp(value, 0.0F, 1.0F); };
  // The steps that the busiest unit takes, times the tile, over an equal share of the work.
  const float waste = RoughLog2(1 / (fill(rows) * fill(columns) * fill(steps) * fill(waves)));
  return {1,
          2 * fill(rows) - 2,
          2 * fill(columns) - 2,
          2 * fill(steps) - 2,
          2 * fill(waves) - 1,
          2 * fill(waves / 2) - 1,
          2 * fill(waves / 4) - 1,
          std::fmin(waste, 8.0F) / 2,
          std::fmin(log_waves, 0.0F) / 2,
          waves > 1 ? 1.0F : 0.0F,
          ramp(log_waves / 2),
          std::fmax(log_waves - 2, 0.0F) / 3,
          std::fmin(log_steps, 1.0F) / 2,
          ramp((log_steps - 1) / 2),
          ramp((log_steps - 3) / 2),
          std::fmax(log_steps - 5, 0.0F) / 3};
}

}  // namespace

Product ProductOf(const Convolution& problem, Target target) {
  float m = Real(problem.n) * Real(problem.out.volume());
  float n = Real(problem.k / problem.groups);
  float k = Real(problem.c / problem.groups) * Real(problem.filter.volume());
  float count = Real(problem.groups);
  if (problem.direction == Direction::kBackwardWeights) {
    std::swap(m, k);
    std::swap(m, n);
  } else if (problem.direction == Direction::kBackwardData) {
    // Each offset within the stride that a tap reaches is a product of its own.
    const auto& [filter, stride] = std::pair(problem.filter, problem.stride);
    const float phases =
        Real(std::min(filter.d, stride.d) * std::min(filter.h, stride.h) * std::min(filter.w, stride.w));
    k = n * Real(filter.volume()) / phases;
    n = Real(problem.c / problem.groups);
    count *= phases;
  }
  return {m, n, k, count, Real(target.units)};
}

Terms DescribeProblem(const Convolution& problem, Target target) {
  const Convolution& p = problem;
  const Product product = ProductOf(p, target);
  const int64_t c = p.c / p.groups;
  const int64_t k = p.k / p.groups;
  const auto direction = static_cast<uint64_t>(p.direction);
  const uint64_t type = std::min<uint64_t>(static_cast<uint64_t>(p.x.type), 3);
  const uint64_t generation = target.architecture / 2;
  const uint64_t deep = p.dims == 3 ? 1 : 0;
  const bool unit_filter = p.filter.volume() == 1 && p.pad == Extent{0, 0, 0};
  Describer d;
  // With few records or none, an architecture leans on the other of its generation.
  d.Choice(generation, 2);
  d.Choice(target.architecture == 3 ? 1 : 0, 2);
  d.Choice(direction, 3);
  d.Choice(type, 4);
  d.Choice(direction * 2 + (SizeOf(p.x.type) == 2 ? 1 : 0), 6);
  d.Choice(((generation * 2 + deep) * 3 + direction) * 4 + type, 48);
  d.Choice(deep * 2 + (p.x.layout == Layout::kNhwc ? 1 : 0), 4);
  d.Choice(direction * 3 + (unit_filter ? 1U : 0U) + (unit_filter && p.stride.volume() == 1 ? 1U : 0U), 9);
  d.Choice(p.groups == 1 ? 0 : c == 1 ? 1 : 2, 3);
  d.Choice(p.dilation.volume() > 1 ? 1 : 0, 2);
  for (const int64_t small : {p.filter.h, p.filter.w, p.filter.d, p.stride.h, p.stride.d, p.pad.h, p.pad.d}) {
    d.Choice(static_cast<uint64_t>(small), 9);
  }
  for (const int64_t size : {c, k, p.n, p.n * p.out.volume(), p.out.volume(), c * p.filter.volume()}) d.Evenness(size);
  for (const int64_t size : {c, k, p.out.w}) d.Identity(size, 256);
  d.Identity(p.n, 128);
  for (const int64_t size : {c, k, p.n}) d.Size(Real(size), 0, 13, 2);
  for (const int64_t size : {p.groups, p.out.d, p.out.h, p.out.w, p.filter.volume()}) d.Size(Real(size), 0, 11);
  for (const float size : {product.m, product.n, product.k}) d.Size(size, 0, 26, 2);
  const float per_unit = product.count / product.units;
  d.Size(product.m * product.n * per_unit, 0, 26, 4);
  d.Size(product.m * product.n * product.k * per_unit, 6, 38, 2);
  d.Size(product.m * per_unit, -8, 18, 4);
  for (const float tile : {32.0F, 64.0F, 128.0F}) {
    d.Size(Ceil(product.m / tile) * Ceil(product.n / tile) * per_unit, -8, 10, 4);
  }
  for (const int64_t channels : {p.c, p.k}) {
    d.Size(Real(channels * SizeOf(p.x.type)) * Real(p.n * p.out.volume()), 10, 34);
  }
  return std::move(d).Finish();
}

void FindFits(const Product& product, std::span<const Tiling> tilings, Fit* fits) {
  WithWidestVectors([=](auto /*width*/) {
    for (size_t i = 0; i < tilings.size(); ++i) {
      const Fit fit = FitOf(product, tilings[i]);
      for (size_t j = 0; j < kFitSize; ++j) fits[i][j] = fit[j];
    }
  });
}

}  // namespace firstpick::configs
