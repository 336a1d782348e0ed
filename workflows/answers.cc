#include "workflows/answers.h"

#include <algorithm>

#include "engine/base/status.h"
#include "engine/miopen/db_files.h"
#include "firstpick/format/explanation_output.h"

namespace firstpick::workflows {

absl::StatusOr<Ranker> OpenRankerForBatch(const Choices& choices, const std::string& batch_path, const Notify& notify) {
  Options options = choices.options;
  // A larger cache of rankings would push the model out of the processor's cache.
  options.cache_entries = 256;
  if (options.device.empty() && !batch_path.empty()) {
    FP_ASSIGN_OR_RETURN(const DeviceTable devices, DeviceTable::BuiltIn());
    if (const std::optional<Device> named = DescribeDbFile(batch_path, devices).device)
      options.device = named->ExactName();
  }
  FP_ASSIGN_OR_RETURN(Ranker ranker, OpenRanker(options, notify));
  FP_RETURN_IF_ERROR(CheckLimits(choices.limits, ranker));
  return ranker;
}

absl::StatusOr<ConfigPicker> OpenConfigPicker(const Ranker& ranker, const Options& options, const Notify& notify) {
  FP_ASSIGN_OR_RETURN(ConfigPicker picker, ConfigPicker::Create(ranker, options));
  for (const std::string& note : picker.notes()) notify(note);
  return picker;
}

Answerer::Answerer(const Ranker& ranker, Limits limits, bool shortlist, std::optional<ConfigPicker> picker)
    : ranker_(ranker),
      limits_(std::move(limits)),
      most_listed_(std::exchange(limits_.max_solutions, SIZE_MAX)),
      shortlist_(shortlist),
      picker_(std::move(picker)) {}

absl::StatusOr<Answer> Answerer::Rank(const Problem& problem) const {
  FP_ASSIGN_OR_RETURN(Ranking ranking, ranker_.Rank(problem, limits_));
  const double confidence = PickConfidence(ranking);
  if (shortlist_) ranking = Shortlist(ranking);
  if (ranking.size() > most_listed_) ranking.resize(most_listed_);
  Configs configs = picker_ ? picker_->Pick(problem, ranking, limits_) : Configs();
  return Answer{std::move(ranking), confidence, std::move(configs)};
}

std::string Answerer::WhyEmpty(const Problem& problem) const {
  const Operation operation = OperationOf(problem);
  if (std::ranges::count(ranker_.engine(operation).solvers(), operation, &Solver::operation) == 0) {
    return absl::StrFormat(
        "the %s catalogue has no solver for a %s", ranker_.catalog(operation),
        std::array{"convolution", "GEMM", "problem of this operation"}[static_cast<size_t>(operation)]);
  }
  return ranker_.engine(operation).Rank(problem)->empty() ? "the rules reject every solver"
                                                          : "the limits remove every solver that applies";
}

absl::StatusOr<Explained> Explain(const Ranker& ranker, const Problem& problem, const Limits& limits) {
  FP_ASSIGN_OR_RETURN(Explanation explanation, ranker.Explain(problem, limits));
  return Explained{problem, std::move(explanation), ranker.NearestRecords(problem, kNearestShown)};
}

std::optional<std::string> MemoryWarning(const Problem& problem, const Ranking& ranking, const Device& device) {
  const double tensors = TensorBytes(problem);
  const double workspace = ranking.empty() ? 0 : static_cast<double>(ranking.front().workspace_bytes);
  const auto memory = static_cast<double>(device.memory_bytes);
  if (tensors + workspace <= memory) return std::nullopt;
  constexpr double kGib = 1 << 30;
  return absl::StrFormat(
      "%s does not fit in the %.0f GiB of memory of %s: its tensors take %.1f GiB%s", FormatKey(problem), memory / kGib,
      device.ExactName(), tensors / kGib,
      tensors > memory ? "" : absl::StrFormat(", and the first solver's workspace %.1f GiB", workspace / kGib));
}

}  // namespace firstpick::workflows
