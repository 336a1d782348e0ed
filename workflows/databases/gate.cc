#include "workflows/databases/gate.h"

#include <algorithm>
#include <cmath>

#include "engine/base/median.h"
#include "engine/base/status.h"
#include "engine/base/text.h"
#include "engine/db/perf_db.h"
#include "workflows/workload/workload.h"

namespace firstpick {
namespace {

constexpr size_t kLeastRatiosForNoise = 10;
// In standard deviations. A file has up to 150,000 records, so one record must stand out far more than their mean.
constexpr double kRecordDeviations = 5;
constexpr double kOverallDeviations = 3;
constexpr double kCountDeviations = 2;

// By the median deviation, which neither a common shift nor a minority of real changes moves.
double NoiseOf(std::vector<double> ratios) {
  if (ratios.size() < kLeastRatiosForNoise) return 0;
  for (double& ratio : ratios) ratio = std::log(ratio);
  const double middle = Median(ratios);
  for (double& ratio : ratios) ratio = std::abs(ratio - middle);
  return 1.4826 * Median(std::move(ratios));
}

// What speaks for one verdict.
struct Evidence {
  int64_t beyond_noise = 0;
  int64_t extreme = 0;
  std::vector<std::string> reasons = {};
};

void WeighTimes(Evidence& side, const Evidence& other, std::string_view word, double max_ratio) {
  if (side.extreme > 0) {
    side.reasons.push_back(
        absl::StrFormat("%s over %.3g times %s", Counted(side.extreme, "problem is", "problems are"), max_ratio, word));
  }
  // Noise moves as many problems one way as the other.
  const auto lead = static_cast<double>(side.beyond_noise - other.beyond_noise);
  if (lead > kCountDeviations * std::sqrt(side.beyond_noise + other.beyond_noise)) {
    side.reasons.push_back(absl::StrFormat("%s problems are %s beyond the noise, against %s the other way",
                                           GroupDigits(side.beyond_noise), word, GroupDigits(other.beyond_noise)));
  }
}

}  // namespace

Gate JudgeChange(const DbDiff& diff, const GateOptions& options) {
  const auto calls_of = [&](std::string_view key) -> int64_t {
    if (!options.workload) return 1;
    const auto found = options.workload->find(TakeUntil(key, ' '));
    return found != options.workload->end() ? found->second : 0;
  };
  const auto count_of = [&](const std::vector<std::string>& keys) {
    return std::ranges::count_if(keys, [&](std::string_view key) { return calls_of(key) > 0; });
  };
  Gate gate;
  gate.noise = NoiseOf(diff.solver_ratios);
  const double notable = std::max(kNotableRatio, std::exp(kRecordDeviations * gate.noise));
  const double extreme = std::max(options.max_slowdown, std::exp(kRecordDeviations * gate.noise));

  Evidence worse;
  Evidence better;
  double weights = 0, squared_weights = 0, weighted = 0;
  for (const Change& change : diff.changes) {
    const int64_t calls = calls_of(change.key);
    if (calls == 0) continue;
    const double ratio = change.ratio();
    const double weight = options.workload ? static_cast<double>(calls) * change.before.time_ms : 1;
    weights += weight;
    squared_weights += weight * weight;
    weighted += weight * (options.workload ? ratio : std::log(ratio));
    Evidence& side = ratio > 1 ? worse : better;
    side.beyond_noise += std::max(ratio, 1 / ratio) > notable ? 1 : 0;
    side.extreme += std::max(ratio, 1 / ratio) > extreme ? 1 : 0;
    if (change.kind == Change::kOldWinnerGone && ratio >= 1) gate.lost_winners.push_back(change.key);
  }

  const bool tuning = diff.of_perf_dbs;
  const std::array losses = {
      tuning ? std::tuple(count_of(diff.lost), "configuration is lost", "configurations are lost")
             : std::tuple(count_of(diff.lost), "record is lost", "records are lost"),
      std::tuple(count_of(gate.lost_winners), "record has lost its winner", "records have lost their winners"),
      tuning ? std::tuple(count_of(diff.newly_impossible), "new configuration is invalid",
                          "new configurations are invalid")
             : std::tuple(count_of(diff.newly_impossible), "record has a new impossible time or no solver that can run",
                          "records have a new impossible time or no solver that can run")};
  int64_t lost = 0;
  for (const auto& [count, one, many] : losses) lost += count;
  for (const auto& [count, one, many] : losses) {
    if (count > 0 && lost > options.allowed_losses) worse.reasons.push_back(Counted(count, one, many));
  }
  if (weights > 0) {
    const double ratio = options.workload ? weighted / weights : std::exp(weighted / weights);
    gate.overall_ratio = ratio;
    const double allowed =
        std::log1p(options.tolerance) + kOverallDeviations * gate.noise * std::sqrt(squared_weights) / weights;
    if (std::abs(std::log(ratio)) > allowed) {
      (ratio > 1 ? worse : better)
          .reasons.push_back(absl::StrFormat("the overall time is %.3f times what it was", ratio));
    }
  }
  WeighTimes(worse, better, "slower", extreme);
  WeighTimes(better, worse, "faster", extreme);
  const auto is_regression = [&](const Change& change) { return calls_of(change.key) > 0 && change.ratio() > extreme; };
  if (const int64_t slower = std::ranges::count_if(diff.added_slower, is_regression); slower > 0) {
    worse.reasons.push_back(absl::StrFormat("%s over %.3g times slower than what would have run without %s",
                                            Counted(slower, "added record is", "added records are"), extreme,
                                            slower == 1 ? "it" : "them"));
  }
  if (const int64_t added = count_of(diff.added); added > 0) {
    better.reasons.push_back(tuning ? Counted(added, "configuration is added", "configurations are added")
                                    : Counted(added, "record is added", "records are added"));
  }
  gate.verdict = !worse.reasons.empty() ? Verdict::kWorse : !better.reasons.empty() ? Verdict::kBetter : Verdict::kSame;
  gate.reasons = std::move(gate.verdict == Verdict::kWorse ? worse.reasons : better.reasons);
  return gate;
}

absl::StatusOr<CallsOfKey> ReadCalls(const std::string& path, const workflows::Notify& notify,
                                     std::span<const std::string> dynamic_sizes) {
  FP_ASSIGN_OR_RETURN(const workload::Log log, workload::ReadWorkloadLog(path, notify, dynamic_sizes));
  CallsOfKey calls;
  for (const workload::LoggedProblem& logged : log.problems) {
    const int64_t count = std::max<int64_t>(logged.calls, 1);
    calls[FormatKey(Canonical(logged.problem))] = calls[FormatKey(logged.problem)] = count;
    if (const auto* const convolution = std::get_if<Convolution>(&logged.problem))
      calls[PerfDbKey(*convolution)] = count;
  }
  return calls;
}

}  // namespace firstpick
