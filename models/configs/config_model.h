// A trained network with the configurations that it can name, and its file.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "models/configs/network.h"

namespace firstpick::configs {

struct KnownConfig {
  std::string_view solver;
  std::string_view text;
  DataType type = DataType::kFp32;
  uint8_t seen_on = 0;  // a set of kArchitectures
};

// A configuration that suits the problem.
struct Choice {
  uint16_t config;  // into the known ones
  uint16_t tiling;
};

// It points into the bytes that it was read from.
class ConfigModel {
 public:
  // `weights` has the trunk's, and then a vector for each configuration.
  static std::string Serialise(std::span<const KnownConfig> configs, std::span<const float> weights);
  static absl::StatusOr<ConfigModel> Read(std::string_view bytes);

  std::span<const KnownConfig> configs() const { return configs_; }

  Row Embed(const Convolution& problem, Target target) const;
  // The one with the highest score. There must be a choice, and all must be of one solver.
  const KnownConfig& Best(const Row& embedded, const Product& product, std::span<const Tiling> tilings,
                          std::span<const Choice> choices) const;

 private:
  std::vector<KnownConfig> configs_;
  const uint16_t* weights_ = nullptr;
};

}  // namespace firstpick::configs
