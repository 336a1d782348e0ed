#include "workflows/learning/curve.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "engine/base/status.h"
#include "engine/base/text.h"
#include "workflows/learning/lessons.h"

namespace firstpick::workflows {
namespace {

constexpr auto kFewRecords = std::to_array<size_t>({30, 100, 300, 1000});
constexpr auto kManyRecords = std::to_array<size_t>({5000, 50'000});
// One draw of a few records says little, so there are as many draws as make up this number.
constexpr size_t kRecordsOfAllDraws = 1000;
constexpr size_t kMostDraws = 8;

class Curve {
 public:
  Curve(const TrainingInput& input, const Models& bases, const Holdout& holdout)
      : input_(input), records_(input.file.records), bases_(bases), holdout_(holdout) {
    std::vector<std::pair<uint64_t, size_t>> shuffled;
    for (size_t i = 0; i < records_.size(); ++i) {
      if (const Problem problem = records_[i].problem(); !holdout.Contains(problem)) {
        shuffled.emplace_back(Hash(problem), i);
      }
    }
    std::ranges::sort(shuffled);
    for (const auto& [hash, index] : shuffled) learnable_.push_back(index);
  }

  size_t learnable() const { return learnable_.size(); }

  absl::StatusOr<Score> Calibrated(size_t count) const {
    Score score;
    const size_t draws = std::min({kRecordsOfAllDraws / count, learnable() / count, kMostDraws});
    for (size_t draw = 0; draw < draws; ++draw) {
      FP_ASSIGN_OR_RETURN(Learner learner, Learner::Create(input_.file.options, &bases_, kMostLessons));
      std::vector<Lesson> lessons;
      for (const size_t index : std::span(learnable_).subspan(draw * count, count)) {
        AppendLessons(records_, index, input_.file.device, input_.file.device, lessons);
      }
      learner.Learn(lessons);
      score.Add(ScoreRanker(learner.engine(), records_, holdout_));
    }
    return score;
  }

  // The trainer takes whole layers, so these records are of fewer layers than as many drawn singly.
  absl::StatusOr<Score> Retrained(size_t count, std::function<void(double)> report_progress) const {
    std::multiset<uint64_t> layers;
    for (const size_t index : learnable_) layers.insert(LayerHash(records_[index].problem()));
    const uint64_t last_layer = *std::next(layers.begin(), static_cast<ptrdiff_t>(count) - 1);
    models::TrainingJob job{input_.rules.catalogue_info(Operation::kConvolution).model,
                            input_.rules.miopen_version(),
                            {{&records_, &input_.rules.engine(Operation::kConvolution).rules(), input_.file.device}},
                            holdout_,
                            {},
                            1,
                            "",
                            std::move(report_progress),
                            [last_layer](uint64_t layer) { return layer > last_layer; }};
    job.bases = models::NearestModels(bases_, job.catalog, input_.file.device, job.version);
    FP_ASSIGN_OR_RETURN(const models::DeviceModel trained, models::Train(job));
    Models with_trained = bases_;
    PutModel(with_trained, trained);
    return ScoreModels(with_trained, input_.file, [&](const Problem& problem) { return holdout_.Contains(problem); });
  }

 private:
  const TrainingInput& input_;
  const FindDb& records_;
  const Models& bases_;
  Holdout holdout_;
  std::vector<size_t> learnable_;  // the records outside the holdout, shuffled
};

}  // namespace

absl::StatusOr<std::vector<FileScore::Group>> LearningCurve(const TrainingInput& input, const Models& bases,
                                                            const Holdout& holdout, const Progress& progress) {
  const Curve curve(input, bases, holdout);
  std::vector<FileScore::Group> groups;
  const auto add = [&](size_t count, absl::StatusOr<Score> score) {
    const auto learned = static_cast<int64_t>(count);
    if (!score.ok()) return score.status();
    groups.push_back({"after " + Counted(learned, "record", "records"), *std::move(score), learned});
    return absl::OkStatus();
  };
  for (const size_t count : kFewRecords) {
    if (count <= curve.learnable()) FP_RETURN_IF_ERROR(add(count, curve.Calibrated(count)));
  }
  for (const size_t count : kManyRecords) {
    if (count > curve.learnable()) continue;
    FP_RETURN_IF_ERROR(add(count, curve.Retrained(count, std::bind_front(progress, "training"))));
  }
  return groups;
}

}  // namespace firstpick::workflows
