#include "workflows/learning/gain_check.h"

#include "absl/strings/str_format.h"
#include "engine/base/status.h"

namespace firstpick::workflows {
namespace {

constexpr uint64_t kParts = 5;
constexpr size_t kRecordsForOnePart = 10'000;

// A loss in one figure that no gain in the other makes up for. Less is within the noise of a few hundred records.
constexpr double kClearlyMoreRegret = 0.01;
constexpr double kClearlyMoreTimeError = 0.05;

// By other bits than a Holdout's and the trainer's own.
uint64_t PartOf(uint64_t layer) { return (layer >> 48) % kParts; }

}  // namespace

std::optional<std::string> GainCheck::Objection() const {
  const double old_regret = before.Regret().value_or(1);
  const double new_regret = after.Regret().value_or(1);
  const double old_error = before.TimeError().value_or(0);
  const double new_error = after.TimeError().value_or(0);
  const bool gains_nothing = new_regret >= old_regret && new_error > old_error;
  if (!gains_nothing && new_regret <= old_regret + kClearlyMoreRegret &&
      new_error <= old_error + kClearlyMoreTimeError) {
    return std::nullopt;
  }
  return absl::StrFormat("regret goes from %.4f to %.4f, and time error from %.1f%% to %.1f%%", old_regret, new_regret,
                         100 * old_error, 100 * new_error);
}

absl::StatusOr<std::optional<GainCheck>> CheckTraining(const TrainingGroup& group, const Models& bases) {
  size_t records = 0;
  for (const TrainingInput* const input : group.inputs) records += input->file.records.size();
  const uint64_t turns = records < kRecordsForOnePart ? kParts : 1;

  GainCheck check;
  for (uint64_t part = 0; part < turns; ++part) {
    models::TrainingJob job = group.job;
    job.leaves_out = [part](uint64_t layer) { return PartOf(layer) == part; };
    job.calibrate = false;
    job.report_progress = [](double) {};
    const absl::StatusOr<models::DeviceModel> trained = models::Train(job);
    if (absl::IsInvalidArgument(trained.status())) continue;  // the other parts hold too little
    FP_RETURN_IF_ERROR(trained.status());
    Models with_trained = bases;
    PutModel(with_trained, *trained);

    const ProblemFilter unseen = [&](const Problem& problem) {
      return job.leaves_out(LayerHash(problem)) && !(job.holdout && job.holdout->Contains(problem));
    };
    for (const TrainingInput* const input : group.inputs) {
      FP_ASSIGN_OR_RETURN(const Score before, ScoreModels(bases, input->file, unseen));
      FP_ASSIGN_OR_RETURN(const Score after, ScoreModels(with_trained, input->file, unseen));
      check.before.Add(before);
      check.after.Add(after);
    }
  }
  return check.after.admitted > 0 ? std::optional(std::move(check)) : std::nullopt;
}

}  // namespace firstpick::workflows
