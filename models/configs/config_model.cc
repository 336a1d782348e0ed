#include "models/configs/config_model.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <memory>

#include "engine/base/bytes.h"
#include "engine/base/status.h"
#include "engine/base/widest_vectors.h"

namespace firstpick::configs {
namespace {

constexpr std::string_view kMagic = "firstpick configs 1\n";
constexpr size_t kAlignment = 64;
constexpr size_t kFetchedAhead = 6;  // rows

// The model is larger than a core's cache, and the rows that a query reads follow no pattern.
[[gnu::always_inline]] inline void Prefetch(const uint16_t* weights, size_t count) {
  for (size_t i = 0; i < count; i += kAlignment / sizeof(uint16_t)) __builtin_prefetch(weights + i);
}

// Keeps 12 significant bits. The product of two such numbers, or of one and a weight, is then exact, so a processor
// that fuses it with an addition gives the same bits as one that does not.
float Shortened(float value) { return std::bit_cast<float>((std::bit_cast<uint32_t>(value) + 0x800) & 0xFFFFF000); }

// Values by their places' parity, since one load of weights gives each half with a single instruction.
template <size_t kBytes>
struct Pairs {
  using Floats = Vector<float, kBytes>;
  using Words = Vector<uint32_t, kBytes>;
  static constexpr size_t kSize = 2 * kBytes / sizeof(float);

  void ReadWeights(const uint16_t* weights) {
    Words words;
    std::memcpy(&words, weights, kBytes);
    even = reinterpret_cast<Floats>(words << 16);
    odd = reinterpret_cast<Floats>(words & 0xFFFF0000);
  }

  void ReadShortened(const float* values) {
    for (size_t i = 0; i < kSize / 2; ++i) even[i] = Shortened(values[2 * i]), odd[i] = Shortened(values[2 * i + 1]);
  }

  void AddProducts(const Pairs& a, const Pairs& b) { even += a.even * b.even, odd += a.odd * b.odd; }

  Floats even{}, odd{};
};

template <size_t kBytes>
void SumRows(VectorBytes<kBytes> /*width*/, const uint16_t* rows, std::span<const Term> terms, Row& sum) {
  constexpr size_t kStep = Pairs<kBytes>::kSize;
  constexpr size_t kSteps = kBytes == 64 ? 8 : 4;  // as many as the registers hold
  for (size_t start = 0; start < kWidth; start += kSteps * kStep) {
    std::array<Pairs<kBytes>, kSteps> sums;
    for (size_t i = 0; i < terms.size(); ++i) {
      Prefetch(rows + terms[std::min(i + kFetchedAhead, terms.size() - 1)].row * kWidth + start, kSteps * kStep);
      const auto [row, value] = terms[i];
      const float factor = Shortened(value);
      for (size_t step = 0; step < kSteps; ++step) {
        Pairs<kBytes> weights;
        weights.ReadWeights(rows + row * kWidth + start + step * kStep);
        sums[step].even += factor * weights.even;
        sums[step].odd += factor * weights.odd;
      }
    }
    for (size_t step = 0; step < kSteps; ++step) {
      for (size_t i = 0; i < kStep / 2; ++i) {
        sum[start + step * kStep + 2 * i] = sums[step].even[i];
        sum[start + step * kStep + 2 * i + 1] = sums[step].odd[i];
      }
    }
  }
}

// As long as a fit, on every processor, so that all add in the same order.
using Piece = Pairs<kFitSize * sizeof(float) / 2>;
using Half = std::array<Piece, kVectorSize / kFitSize>;

float Score(const uint16_t* vector, const Half& half, const Piece& fit) {
  Piece sum;
  sum.AddProducts(fit, half.back());
  for (size_t i = 0; i < half.size(); ++i) {
    Piece weights;
    weights.ReadWeights(vector + i * kFitSize);
    sum.AddProducts(weights, i + 1 < half.size() ? half[i] : fit);
  }
  const Piece::Floats lanes = sum.even + sum.odd;
  return ((lanes[0] + lanes[4]) + (lanes[2] + lanes[6])) + ((lanes[1] + lanes[5]) + (lanes[3] + lanes[7]));
}

}  // namespace

std::string ConfigModel::Serialise(std::span<const KnownConfig> configs, std::span<const float> weights) {
  ByteWriter out;
  out.PutRaw(kMagic);
  out.PutCount(configs.size());
  for (const KnownConfig& config : configs) {
    out.PutString(config.solver);
    out.PutString(config.text);
    out.Put(static_cast<uint8_t>(config.type));
    out.Put(config.seen_on);
  }
  out.AlignTo(kAlignment);
  for (const float weight : weights) out.Put(static_cast<uint16_t>((std::bit_cast<uint32_t>(weight) + 0x8000) >> 16));
  return out.bytes();
}

absl::StatusOr<ConfigModel> ConfigModel::Read(std::string_view bytes) {
  ByteReader in(bytes);
  if (in.GetRaw(kMagic.size()) != kMagic) return BadInput("not a model of configurations");
  ConfigModel model;
  model.configs_.resize(in.GetCount());
  for (KnownConfig& config : model.configs_) {
    config = {in.GetString(), in.GetString(), static_cast<DataType>(in.Get<uint8_t>()), in.Get<uint8_t>()};
  }
  in.AlignTo(kAlignment);
  const size_t weights = kTrunkWeights + model.configs_.size() * kVectorSize;
  model.weights_ = reinterpret_cast<const uint16_t*>(in.GetRaw(weights * sizeof(uint16_t)).data());
  if (!in.ok() || !in.at_end()) return BadInput("the model of configurations has the wrong size");
  return model;
}

Row ConfigModel::Embed(const Convolution& problem, Target target) const {
  Terms terms = DescribeProblem(problem, target);
  return WithWidestVectors([&](auto width) {
    Row row;
    for (size_t layer = 0;; ++layer) {
      SumRows(width, weights_, terms, row);
      if (layer == kLayers) return row;
      Rectify(row, layer, terms);
    }
  });
}

const KnownConfig& ConfigModel::Best(const Row& embedded, const Product& product, std::span<const Tiling> tilings,
                                     std::span<const Choice> choices) const {
  const float* const own = embedded.data() + HalfOf(configs_[choices.front().config].solver);
  const auto vector_of = [&](Choice choice) { return weights_ + kTrunkWeights + choice.config * kVectorSize; };
  const auto fits = std::make_unique_for_overwrite<Fit[]>(tilings.size());
  FindFits(product, tilings, fits.get());
  return configs_[WithWidestVectors([&](auto /*width*/) {
    Half half;
    for (size_t i = 0; i < half.size(); ++i) half[i].ReadShortened(own + i * kFitSize);
    size_t best = choices.front().config;
    float best_score = -INFINITY;
    for (size_t i = 0; i < choices.size(); ++i) {
      Prefetch(vector_of(choices[std::min(i + kFetchedAhead, choices.size() - 1)]), kVectorSize);
      const auto [config, tiling] = choices[i];
      Piece fit;
      fit.ReadShortened(fits[tiling].data());
      const float score = Score(vector_of(choices[i]), half, fit);
      if (score > best_score) std::tie(best, best_score) = std::pair(config, score);
    }
    return best;
  })];
}

}  // namespace firstpick::configs
