#include "workflows/choices.h"

#include "engine/base/status.h"
#include "firstpick/learner.h"

namespace firstpick::workflows {

std::vector<std::string> InputsOf(std::vector<std::string> own, const Options& options) {
  own.insert(own.end(), options.databases.begin(), options.databases.end());
  own.insert(own.end(), options.rule_folders.begin(), options.rule_folders.end());
  own.push_back(options.model_file);
  return own;
}

absl::StatusOr<Ranker> OpenRanker(const Options& options, const Notify& notify) {
  FP_ASSIGN_OR_RETURN(Ranker ranker, Ranker::Create(options));
  if (!ranker.notes().empty() && RenewCalibration(ranker, options)) {
    notify("the calibration has been learned again for this release's models");
    FP_ASSIGN_OR_RETURN(ranker, Ranker::Create(options));
  }
  for (const std::string& note : ranker.notes()) notify(note);
  return ranker;
}

absl::Status CheckLimits(const Limits& limits, const Ranker& ranker) {
  for (const std::string& name : limits.excluded) {
    if (const absl::Status known = ranker.CheckSolverName(name); !known.ok()) return WithContext("--exclude", known);
  }
  return absl::OkStatus();
}

}  // namespace firstpick::workflows
