#include "workflows/learning/lessons.h"

#include <algorithm>
#include <map>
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
  return entries <= kMostLessons;
}

std::vector<Lesson> LessonsOf(std::span<const TrainingInput* const> inputs) {
  std::vector<Lesson> lessons;
  for (size_t input = inputs.size(); input-- > 0;) {
    const MeasuredFile& file = inputs[input]->file;
    // In a sorted file each record follows its like, and would make the intervals too narrow.
    std::vector<std::pair<uint64_t, size_t>> shuffled;
    for (size_t i = 0; i < file.records.size(); ++i) shuffled.emplace_back(Hash(file.records[i].problem()), i);
    std::ranges::sort(shuffled, std::greater());
    for (const auto& [hash, index] : shuffled) {
      if (lessons.size() + file.records[index].entries.size() > kMostLessons) break;
      AppendLessons(file.records, index, file.device, inputs.back()->file.device, lessons);
    }
  }
  std::ranges::reverse(lessons);  // the later ones count for more
  return lessons;
}

absl::StatusOr<std::optional<GainCheck>> CheckCalibration(std::span<const TrainingInput* const> inputs,
                                                          std::span<const Lesson> lessons, const Models& bases) {
  std::map<uint64_t, size_t> fold_of_layer;
  std::set<uint64_t> problems;
  for (const Lesson& lesson : lessons) {
    fold_of_layer[LayerHash(lesson.problem)];
    problems.insert(Hash(lesson.problem));
  }
  if (fold_of_layer.size() < kFolds) return std::nullopt;
  for (size_t dealt = 0; auto& [layer, fold] : fold_of_layer) fold = dealt++ % kFolds;

  const Options& options = inputs.back()->file.options;
  FP_ASSIGN_OR_RETURN(const Ranker uncalibrated, Ranker::CreateWithModels(options, bases));
  GainCheck check;
  for (size_t fold = 0; fold < kFolds; ++fold) {
    const ProblemFilter unseen = [&](const Problem& problem) {
      return problems.contains(Hash(problem)) && fold_of_layer[LayerHash(problem)] == fold;
    };
    std::vector<Lesson> seen;
    std::ranges::remove_copy_if(lessons, std::back_inserter(seen), unseen, &Lesson::problem);
    FP_ASSIGN_OR_RETURN(Learner learner, Learner::Create(options, &bases, kMostLessons));
    learner.Learn(seen);
    for (const TrainingInput* const input : inputs) {
      check.before.Add(ScoreProblems(uncalibrated.engine(Operation::kConvolution), input->file.records, unseen));
      check.after.Add(ScoreProblems(learner.engine(), input->file.records, unseen));
    }
  }
  return check.after.admitted > 0 ? std::optional(std::move(check)) : std::nullopt;
}

}  // namespace firstpick::workflows
