#include "integrations/miopen/predicted_configs.h"

#include <algorithm>

namespace firstpick::exec {

PredictedConfigs ConfigSource::For(const Ranker& ranker, const Problem& problem, const Ranking& ranking) {
  const std::lock_guard lock(mutex_);
  if (!picker_) {
    if (!without_databases_) without_databases_ = ConfigPicker::Create(ranker, {.use_databases = false});
    if (!without_databases_->ok()) return {};
    const Configs possible = (*without_databases_)->Pick(problem, ranking);
    if (std::ranges::all_of(possible, &std::string_view::empty, &Config::text)) return {};
    picker_ = ConfigPicker::Create(ranker, options_);
  }
  if (!picker_->ok() || !(*picker_)->notes().empty()) return {};
  const Configs configs = (*picker_)->Pick(problem, ranking);
  PredictedConfigs predicted;
  for (size_t i = 0; i < configs.size(); ++i) {
    if (configs[i].text.empty() || configs[i].source != Source::kModel) continue;
    predicted[ranking[i].solver->id] = {ranking[i], configs[i].text};
  }
  return predicted;
}

}  // namespace firstpick::exec
