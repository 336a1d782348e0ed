#include "models/tiles/tile_scores.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "engine/select/selector.h"

namespace firstpick {
namespace {

constexpr size_t kFewestTimed = 4;

size_t FastestThatRuns(const std::vector<TileEstimate>& estimates, const TileRecord& record) {
  size_t pick = 0;
  for (size_t i = 0; i < estimates.size(); ++i) {
    if (record.times_ms[i] && (!record.times_ms[pick] || estimates[i].time_ms < estimates[pick].time_ms)) pick = i;
  }
  return pick;
}

size_t AfterTimingThird(const TileRecord& record, const std::vector<TileEstimate>& estimates, size_t runnable) {
  std::vector<select::Candidate> candidates;
  for (size_t i = 0; i < estimates.size(); ++i) {
    const std::string& label = record.configs[i].name;
    // As the adapter names them: by the values that are not numbers.
    const size_t colon = label.rfind(':');
    candidates.push_back({colon == std::string::npos ? "" : label.substr(0, colon), record.configs[i].parameters,
                          select::Estimate{estimates[i].time_ms, estimates[i].spread}});
  }
  select::Store store({});
  select::Selector selector({record.kernel, "", "", {}}, candidates, store, {.least_gain = 0, .samples = 1});
  for (size_t left = std::max(kFewestTimed, (runnable + 2) / 3); left > 0 && !selector.IsSettled();) {
    const size_t trial = selector.Trials().front();
    if (const std::optional<double>& ms = record.times_ms[trial]) {
      selector.Timed(trial, *ms);
      --left;
    } else {
      selector.Failed(trial, "it cannot run");
    }
  }
  return selector.Pick().value_or(FastestThatRuns(estimates, record));
}

TileScore ScoreOfEachKernel(std::span<const TileRecord> records, std::span<const TileOutcome> outcomes) {
  std::map<std::string, double> records_by_kernel;
  for (const TileRecord& record : records) ++records_by_kernel[record.kernel];
  TileScore score{"each kernel", std::ssize(records_by_kernel), std::ssize(records)};
  score.regrets.fill(1);
  for (size_t i = 0; i < records.size(); ++i) {
    const double weight = 1 / records_by_kernel[records[i].kernel] / static_cast<double>(score.kernels);
    for (size_t j = 0; j < kTileChoosers; ++j) {
      score.regrets[j] *= std::pow(outcomes[i].chosen_ms[j] / outcomes[i].best_ms, weight);
    }
    score.compiled_again += outcomes[i].compiled_again ? weight : 0;
  }
  return score;
}

}  // namespace

TileOutcome Replay(const TileRanker& ranker, const TileRecord& record) {
  TileOutcome outcome{record.BestMs()};
  std::vector<double> times;
  for (const std::optional<double>& ms : record.times_ms) {
    if (ms) times.push_back(*ms);
  }
  for (const double ms : times) outcome.chosen_ms[kRandom] += ms / static_cast<double>(times.size());
  outcome.chosen_ms[kAuthorsFirst] = times.front();
  const auto time_of = [&](size_t place) { return record.times_ms[place].value_or(std::ranges::max(times)); };

  const std::vector<TileEstimate> estimates = ranker.Estimate("", {}, record.device, record.configs);
  const size_t pick = FastestThatRuns(estimates, record);
  outcome.chosen_ms[kFirstPick] = time_of(pick);
  outcome.chosen_ms[kAfterThird] = time_of(AfterTimingThird(record, estimates, times.size()));

  std::vector<TileConfig> configs = record.configs;
  configs[pick] = record.Compiled(pick);
  const std::vector<TileEstimate> revised = ranker.Estimate("", {}, record.device, configs);
  const size_t rival = FastestThatRuns(revised, record);
  const bool switches = revised[pick].time_ms > kWorthAnotherCompilation * revised[rival].time_ms;
  outcome.chosen_ms[kAfterCompiling] = time_of(switches ? rival : pick);
  outcome.compiled_again = switches || std::ranges::any_of(estimates, [&](const TileEstimate& estimate) {
                             return estimate.rejection.empty() && estimate.time_ms < estimates[pick].time_ms;
                           });
  return outcome;
}

std::vector<TileScore> ScoreByLibrary(std::span<const TileRecord> records, std::span<const TileOutcome> outcomes) {
  std::map<std::string, std::vector<size_t>> places_by_library;
  for (size_t i = 0; i < records.size(); ++i) places_by_library[records[i].library].push_back(i);
  const TileScore of_each_kernel = ScoreOfEachKernel(records, outcomes);
  TileScore all{"all", of_each_kernel.kernels, of_each_kernel.records};
  all.regrets.fill(1);
  const double weight = 1 / static_cast<double>(places_by_library.size());

  std::vector<TileScore> scores;
  for (const auto& [library, places] : places_by_library) {
    TileScore score{library, 0, std::ssize(places)};
    std::set<std::string> kernels;
    double best_ms = 0;
    for (const size_t i : places) {
      kernels.insert(records[i].kernel);
      best_ms += outcomes[i].best_ms;
      for (size_t j = 0; j < kTileChoosers; ++j) score.regrets[j] += outcomes[i].chosen_ms[j];
      score.compiled_again += outcomes[i].compiled_again ? 1 / static_cast<double>(places.size()) : 0;
    }
    score.kernels = std::ssize(kernels);
    for (size_t j = 0; j < kTileChoosers; ++j) {
      score.regrets[j] /= best_ms;
      all.regrets[j] *= std::pow(score.regrets[j], weight);
    }
    all.compiled_again += weight * score.compiled_again;
    scores.push_back(score);
  }
  std::ranges::stable_sort(scores, std::greater(), &TileScore::kernels);
  scores.insert(scores.end(), {all, of_each_kernel});
  return scores;
}

}  // namespace firstpick
