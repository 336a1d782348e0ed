// Predicts the configuration that MIOpen's tuner would choose: the rules say which suit a problem, the model which
// wins.
#pragma once

#include <atomic>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/device/device_table.h"
#include "models/configs/config_model.h"
#include "rules/language/config_rules.h"

namespace firstpick {

absl::StatusOr<std::shared_ptr<const rules::ConfigRules>> BuiltInConfigRules(const DeviceTable& devices);

// Nothing for a device whose configurations the rules do not describe.
std::optional<configs::Target> ConfigTargetOf(const Device& device);

// The known configurations of one solver and type that exist on a device.
class ConfigMenu {
 public:
  // The setting must have a target, and outlive the menu.
  ConfigMenu(const rules::ConfigRules& rules, const rules::Setting& setting,
             std::span<const configs::KnownConfig> known, std::string_view solver, DataType type);

  std::span<const configs::Tiling> tilings() const { return tilings_; }
  // In the order of their tilings.
  std::vector<configs::Choice> ChoicesFor(const Problem& problem) const;

 private:
  const rules::Setting& setting_;
  std::vector<configs::Tiling> tilings_;
  std::vector<configs::Choice> choices_;
  std::unique_ptr<const rules::ConfigFilter> filter_;
};

// Safe to call from many threads.
class ConfigPredictor {
 public:
  // The setting must have a target.
  ConfigPredictor(std::shared_ptr<const rules::ConfigRules> rules, rules::Setting setting, configs::ConfigModel model);
  ~ConfigPredictor();

  // What the solvers of one problem share.
  struct Query {
    const Convolution& problem;
    bool deterministic = false;
    std::optional<configs::Row> embedded = std::nullopt;
  };

  // Empty if no known configuration suits the problem.
  std::string_view Predict(Query& query, std::string_view solver) const;

 private:
  std::shared_ptr<const rules::ConfigRules> rules_;
  rules::Setting setting_;
  configs::Target target_;
  configs::ConfigModel model_;
  std::vector<std::string_view> solvers_;
  mutable std::vector<std::atomic<const ConfigMenu*>> menus_;  // owned; by solver and type, each made at first use
};

}  // namespace firstpick
