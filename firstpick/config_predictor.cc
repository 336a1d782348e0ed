#include "firstpick/config_predictor.h"

#include <algorithm>
#include <bit>
#include <map>

#include "engine/base/status.h"
#include "engine/base/text.h"
#include "rules/configs_yaml.h"

namespace firstpick {

absl::StatusOr<std::shared_ptr<const rules::ConfigRules>> BuiltInConfigRules(const DeviceTable& devices) {
  FP_ASSIGN_OR_RETURN(std::vector<Document> documents, UnpackDocuments(PackedConfigRules()));
  return rules::ConfigRules::Compile(std::move(documents), devices.architectures());
}

std::optional<configs::Target> ConfigTargetOf(const Device& device) {
  const std::optional<size_t> architecture = ParseEnum<size_t>(configs::kArchitectures, device.architecture);
  return architecture ? std::optional(configs::Target{*architecture, device.units}) : std::nullopt;
}

ConfigMenu::ConfigMenu(const rules::ConfigRules& rules, const rules::Setting& setting,
                       std::span<const configs::KnownConfig> known, std::string_view solver, DataType type)
    : setting_(setting) {
  const size_t architecture = ConfigTargetOf(setting.device).value_or(configs::Target()).architecture;
  std::multimap<configs::Tiling, std::pair<size_t, rules::ParsedConfig>> by_tiling;
  for (size_t index = 0; index < known.size(); ++index) {
    if (known[index].type != type || known[index].solver != solver) continue;
    std::optional<rules::ParsedConfig> config = rules.Parse(solver, known[index].text);
    if (!config || !(config->portable || (known[index].seen_on >> architecture & 1) != 0)) continue;
    const auto field = [&](std::string_view name, int64_t least) {
      return static_cast<int32_t>(std::max(least, rules.Field(*config, name)));
    };
    const configs::Tiling tiling{field("tile_m", 1), field("tile_n", 1), field("tile_k", 1), field("split", 1),
                                 field("waves", 0)};
    by_tiling.emplace(tiling, std::pair(index, *std::move(config)));
  }
  std::vector<rules::ParsedConfig> parsed;
  for (auto& [tiling, config] : by_tiling) {
    if (tilings_.empty() || tilings_.back() != tiling) tilings_.push_back(tiling);
    choices_.push_back({static_cast<uint16_t>(config.first), static_cast<uint16_t>(tilings_.size() - 1)});
    parsed.push_back(std::move(config.second));
  }
  filter_ = std::make_unique<const rules::ConfigFilter>(rules.MakeFilter(parsed, setting));
}

std::vector<configs::Choice> ConfigMenu::ChoicesFor(const Problem& problem) const {
  const rules::ConfigFilter::Set suiting = filter_->Suiting(problem, setting_);
  std::vector<configs::Choice> choices;
  choices.reserve(choices_.size());
  for (size_t word = 0; word < suiting.size(); ++word) {
    for (uint64_t bits = suiting[word]; bits != 0; bits &= bits - 1) {
      choices.push_back(choices_[64 * word + static_cast<size_t>(std::countr_zero(bits))]);
    }
  }
  return choices;
}

ConfigPredictor::ConfigPredictor(std::shared_ptr<const rules::ConfigRules> rules, rules::Setting setting,
                                 configs::ConfigModel model)
    : rules_(std::move(rules)),
      setting_(std::move(setting)),
      target_(ConfigTargetOf(setting_.device).value_or(configs::Target())),
      model_(std::move(model)) {
  for (const configs::KnownConfig& config : model_.configs()) {
    if (solvers_.empty() || solvers_.back() != config.solver) solvers_.push_back(config.solver);
  }
  menus_ = std::vector<std::atomic<const ConfigMenu*>>(solvers_.size() * kDataTypeNames.size());
}

ConfigPredictor::~ConfigPredictor() {
  for (const std::atomic<const ConfigMenu*>& menu : menus_) delete menu.load();
}

std::string_view ConfigPredictor::Predict(Query& query, std::string_view solver) const {
  auto& [problem, deterministic, embedded] = query;
  const auto index = static_cast<size_t>(std::ranges::find(solvers_, solver) - solvers_.begin());
  if (index == solvers_.size()) return {};
  // As with the rules' programs, threads that race each make their own, since waiting could hang a forked child.
  std::atomic<const ConfigMenu*>& kept = menus_[index * kDataTypeNames.size() + static_cast<size_t>(problem.x.type)];
  const ConfigMenu* menu = kept.load(std::memory_order_acquire);
  if (menu == nullptr) {
    auto made = std::make_unique<const ConfigMenu>(*rules_, setting_, model_.configs(), solver, problem.x.type);
    if (kept.compare_exchange_strong(menu, made.get())) menu = made.release();
  }
  std::vector<configs::Choice> choices = menu->ChoicesFor(problem);
  if (deterministic) std::erase_if(choices, [&](auto choice) { return menu->tilings()[choice.tiling].Splits(); });
  if (choices.empty()) return {};
  if (!embedded) embedded = model_.Embed(problem, target_);
  return model_.Best(*embedded, configs::ProductOf(problem, target_), menu->tilings(), choices).text;
}

}  // namespace firstpick
