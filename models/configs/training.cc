#include "models/configs/training.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

namespace firstpick::configs {
namespace {

constexpr size_t kBatch = 512;
constexpr float kPeakRate = 0.004F;
constexpr float kDecay = 0.25F;
constexpr std::array<float, kLayers + 1> kDropped = {0.2F, 0.1F, 0.1F, 0};  // of each layer's inputs
// A rival with a smaller chance than this is left alone, which saves most of the backward pass.
constexpr float kLeastChance = 0.001F;

template <size_t kCount>
void AddScaled(float* __restrict sum, float scale, const float* __restrict values) {
  for (size_t i = 0; i < kCount; ++i) sum[i] += scale * values[i];
}

// The registers should hold a block's sums.
void SumRows(const float* rows, std::span<const Term> terms, Row& sum) {
  constexpr size_t kBlock = 64;
  for (size_t start = 0; start < kWidth; start += kBlock) {
    std::array<float, kBlock> block{};
    for (const auto [row, value] : terms) AddScaled<kBlock>(block.data(), value, rows + row * kWidth + start);
    std::ranges::copy(block, sum.data() + start);
  }
}

// `half` is the solver's half of the output.
float Score(const float* vector, const float* half, const Fit& fit) {
  Fit lanes;
  for (size_t i = 0; i < kFitSize; ++i) lanes[i] = fit[i] * (half[kFitStart + i] + vector[kFitStart + i]);
  for (size_t start = 0; start < kFitStart; start += kFitSize) {
#pragma GCC unroll 1
    for (size_t i = 0; i < kFitSize; ++i) lanes[i] += half[start + i] * vector[start + i];
  }
  return std::reduce(lanes.begin(), lanes.end());
}

// Weights under AdamW.
struct Parameters {
  explicit Parameters(size_t count) : values(count), gradient(count), mean(count), square(count) {}

  void Step(float rate, float square_bias) {
    for (size_t i = 0; i < values.size(); ++i) {
      mean[i] += 0.1F * (gradient[i] - mean[i]);
      square[i] += 0.01F * (gradient[i] * gradient[i] + 1e-12F - square[i]);
      values[i] -= rate * (mean[i] / (std::sqrt(square[i] / square_bias) + 0.01F) + kDecay * values[i]);
      gradient[i] = 1e-12F;  // not 0, toward which `mean` would sink through the slow denormal numbers
    }
  }

  std::vector<float> values, gradient, mean, square;
};

class Trainer {
 public:
  Trainer(std::span<const Traits> traits, size_t trait_count)
      : traits_(traits),
        trait_vectors_(trait_count * kVectorSize),
        vectors_(traits.size() * kVectorSize),
        vector_gradient_(vectors_.size()) {
    std::normal_distribution<float> normal;
    for (size_t i = 0; i < kTrunkWeights; ++i) {
      trunk_.values[i] = normal(random_) * (i < kInputRows * kWidth ? 0.03F : 0.07F);
    }
    for (float& value : trait_vectors_.values) value = 0.02F * normal(random_);
    SumTraits();
  }

  std::mt19937& random() { return random_; }

  // Adds the example's gradient, and gives its loss.
  double Learn(const Example& example) {
    std::array<Terms, kLayers + 1> terms = {DescribeProblem(example.problem, example.target)};
    Row row;
    for (size_t layer = 0; layer <= kLayers; ++layer) {
      Drop(kDropped[layer], terms[layer]);
      SumRows(trunk_.values.data(), terms[layer], row);
      if (layer < kLayers) Rectify(row, layer, terms[layer + 1]);
    }
    Row slope{};
    double loss = 0;
    const Product product = ProductOf(example.problem, example.target);
    for (const Lesson& lesson : example.lessons) loss += Learn(lesson, product, &row[lesson.half], &slope[lesson.half]);
    for (size_t layer = kLayers + 1; layer-- > 0;) {
      Row earlier{};
      for (const auto [index, value] : terms[layer]) {
        AddScaled<kWidth>(&trunk_.gradient[index * kWidth], value, slope.data());
        if (layer == 0 || index % kWidth == 0) continue;
        earlier[index % kWidth] = std::inner_product(slope.begin(), slope.end(), &trunk_.values[index * kWidth], 0.0F) /
                                  (1 - kDropped[layer]);
      }
      slope = earlier;
    }
    return loss;
  }

  void Step(float rate) {
    for (size_t config = 0; config < traits_.size(); ++config) {
      for (const uint32_t trait : traits_[config]) {
        AddScaled<kVectorSize>(&trait_vectors_.gradient[trait * kVectorSize], 1,
                               &vector_gradient_[config * kVectorSize]);
      }
    }
    std::ranges::fill(vector_gradient_, 0.0F);
    square_bias_ += 0.01F * (1 - square_bias_);
    trunk_.Step(rate, square_bias_);
    trait_vectors_.Step(rate, square_bias_);
    SumTraits();
  }

  std::vector<float> Finish() && {
    trunk_.values.insert(trunk_.values.end(), vectors_.begin(), vectors_.end());
    return std::move(trunk_.values);
  }

 private:
  // The first term stays, since in a hidden layer it is the bias.
  void Drop(float share, Terms& terms) {
    size_t kept = 1;
    for (size_t i = 1; i < terms.size(); ++i) {
      terms[kept] = {terms[i].row, terms[i].value / (1 - share)};
      kept += static_cast<float>(random_()) >= share * static_cast<float>(std::mt19937::max()) ? 1U : 0U;
    }
    terms.resize(kept);
  }

  void SumTraits() {
    std::ranges::fill(vectors_, 0.0F);
    for (size_t config = 0; config < traits_.size(); ++config) {
      for (const uint32_t trait : traits_[config]) {
        AddScaled<kVectorSize>(&vectors_[config * kVectorSize], 0.4F, &trait_vectors_.values[trait * kVectorSize]);
      }
    }
  }

  double Learn(const Lesson& lesson, const Product& product, const float* half, float* slope) {
    fits_.resize(lesson.tilings.size());
    FindFits(product, lesson.tilings, fits_.data());
    chances_.clear();
    for (const auto [config, tiling] : lesson.choices) {
      chances_.push_back(Score(&vectors_[config * kVectorSize], half, fits_[tiling]));
    }
    const float highest = std::ranges::max(chances_);
    for (float& chance : chances_) chance = std::exp(std::max(chance - highest, -30.0F));
    const float total = std::reduce(chances_.begin(), chances_.end());
    const auto counts = [&](size_t i) {
      return chances_[i] >= kLeastChance * total || lesson.choices[i].config == lesson.chosen;
    };
    float counted = 0;
    for (size_t i = 0; i < chances_.size(); ++i) counted += counts(i) ? chances_[i] : 0;
    double loss = 0;
    for (size_t i = 0; i < chances_.size(); ++i) {
      if (!counts(i)) continue;
      const auto [config, tiling] = lesson.choices[i];
      if (config == lesson.chosen) loss = -std::log(chances_[i] / total);
      const float error = chances_[i] / counted - (config == lesson.chosen ? 1.0F : 0.0F);
      float* const gradient = &vector_gradient_[config * kVectorSize];
      AddScaled<kFitStart>(gradient, error, half);
      AddScaled<kFitStart>(slope, error, &vectors_[config * kVectorSize]);
      for (float* const sum : {gradient, slope}) AddScaled<kFitSize>(sum + kFitStart, error, fits_[tiling].data());
    }
    return loss;
  }

  std::span<const Traits> traits_;
  std::mt19937 random_{1};  // NOLINT(cert-msc32-c,cert-msc51-cpp): training is repeatable
  Parameters trunk_{kTrunkWeights};
  Parameters trait_vectors_;
  std::vector<float> vectors_;  // by configuration
  std::vector<float> vector_gradient_;
  float square_bias_ = 0;
  std::vector<Fit> fits_;
  std::vector<float> chances_;
};

}  // namespace

std::vector<float> Train(std::span<const Example> examples, std::span<const Traits> traits, size_t epochs,
                         const std::function<void(double)>& report) {
  size_t trait_count = 0;
  for (const Traits& some : traits) trait_count = std::max<size_t>(trait_count, std::ranges::max(some) + 1);
  Trainer trainer(traits, trait_count);
  std::vector<size_t> order(examples.size());
  std::iota(order.begin(), order.end(), 0);
  for (size_t epoch = 0; epoch < epochs; ++epoch) {
    std::ranges::shuffle(order, trainer.random());
    double loss = 0;
    double lessons = 0;
    for (size_t start = 0; start < order.size(); start += kBatch) {
      const std::span batch = std::span(order).subspan(start, std::min(kBatch, order.size() - start));
      // Neighbours in the list are of one kind, and so share what is in the cache.
      std::ranges::sort(batch);
      for (const size_t index : batch) {
        loss += trainer.Learn(examples[index]);
        lessons += static_cast<double>(examples[index].lessons.size());
      }
      const float done =
          static_cast<float>(epoch * order.size() + start + 1) / static_cast<float>(epochs * order.size());
      trainer.Step(kPeakRate * std::min(done / 0.02F, 1 - done));
    }
    report(loss / lessons);
  }
  return std::move(trainer).Finish();
}

}  // namespace firstpick::configs
