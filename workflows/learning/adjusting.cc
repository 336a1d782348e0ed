#include "workflows/learning/adjusting.h"

#include <algorithm>
#include <set>

#include "engine/base/status.h"

namespace firstpick::workflows {
namespace {

constexpr size_t kFolds = 5;

}  // namespace

bool AreFew(std::span<const TrainingInput* const> inputs) {
  size_t entries = 0;
  for (const TrainingInput* const input : inputs) {
    const FindDb& records = input->file.records;
    for (size_t i = 0; i < records.size(); ++i) entries += records[i].entries.size();
  }
  return entries <= kMostEntriesToAdjust;
}

absl::StatusOr<Learner> Adjust(std::span<const TrainingInput* const> inputs, const Models& bases,
                               const ProblemFilter& wanted) {
  FP_ASSIGN_OR_RETURN(Learner learner, Learner::Create(inputs.back()->file.options, &bases, kMostEntriesToAdjust));
  for (const TrainingInput* const input : inputs) {
    const FindDb& records = input->file.records;
    std::vector<size_t> indices;
    for (size_t i = 0; i < records.size(); ++i) {
      if (wanted(records[i].problem())) indices.push_back(i);
    }
    // In a sorted file each record follows its like, and would make the intervals too narrow.
    std::ranges::stable_sort(indices, {}, [&](size_t i) { return Hash(records[i].problem()); });
    learner.Learn(records, indices, input->file.device);
  }
  return learner;
}

absl::StatusOr<std::optional<AdaptationCheck>> CheckAdjustment(std::span<const TrainingInput* const> inputs,
                                                               const Models& bases) {
  std::set<uint64_t> layers;
  for (const TrainingInput* const input : inputs) {
    for (size_t i = 0; i < input->file.records.size(); ++i) layers.insert(LayerHash(input->file.records[i].problem()));
  }
  if (layers.size() < kFolds) return std::nullopt;
  std::array<std::set<uint64_t>, kFolds> parts;
  for (size_t dealt = 0; const uint64_t layer : layers) parts[dealt++ % kFolds].insert(layer);

  FP_ASSIGN_OR_RETURN(const Ranker unadjusted, Ranker::CreateWithModels(inputs.back()->file.options, bases));
  AdaptationCheck check;
  for (const std::set<uint64_t>& part : parts) {
    const ProblemFilter unseen = [&](const Problem& problem) { return part.contains(LayerHash(problem)); };
    FP_ASSIGN_OR_RETURN(const Learner learner, Adjust(inputs, bases, std::not_fn(unseen)));
    for (const TrainingInput* const input : inputs) {
      check.before.Add(ScoreProblems(unadjusted.engine(Operation::kConvolution), input->file.records, unseen));
      check.after.Add(ScoreProblems(learner.engine(), input->file.records, unseen));
    }
  }
  return check.after.admitted > 0 ? std::optional(std::move(check)) : std::nullopt;
}

}  // namespace firstpick::workflows
