#include "models/configs/config_model.h"

#include "engine/base/bytes.h"
#include "engine/base/status.h"

namespace firstpick::configs {
namespace {

constexpr std::string_view kMagic = "firstpick configs 1\n";
constexpr size_t kAlignment = 64;

template <size_t kSize>
using Block = std::integral_constant<size_t, kSize>;

// No form fuses a multiplication with an addition, so all give the same bits.
template <typename Work>
auto WithWidestVectors(Work work) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512bw"))
    return [&] [[gnu::flatten]] () __attribute__((target("avx512bw"))) { return work(Block<256>()); }();
  if (__builtin_cpu_supports("avx2"))
    return [&] [[gnu::flatten]] () __attribute__((target("avx2"))) { return work(Block<64>()); }();
#endif
  return work(Block<64>());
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
  return WithWidestVectors([&](auto block) {
    Row row;
    for (size_t layer = 0;; ++layer) {
      SumRows<block>(weights_, terms, row);
      if (layer == kLayers) return row;
      Rectify(row, layer, terms);
    }
  });
}

const KnownConfig& ConfigModel::Best(const Row& embedded, const Product& product, std::span<const Tiling> tilings,
                                     std::span<const Choice> choices) const {
  const float* const half = embedded.data() + HalfOf(configs_[choices.front().config].solver);
  return configs_[WithWidestVectors([&](auto) {
    size_t best = choices.front().config;
    float best_score = -INFINITY;
    size_t fitted = SIZE_MAX;
    Fit fit{};
    for (const auto [config, tiling] : choices) {
      if (std::exchange(fitted, tiling) != tiling) fit = FitOf(product, tilings[tiling]);
      const float score = Score(weights_ + kTrunkWeights + config * kVectorSize, half, fit);
      if (score > best_score) std::tie(best, best_score) = std::pair(config, score);
    }
    return best;
  })];
}

}  // namespace firstpick::configs
