// A ranker whose estimates improve with each measurement that it is told of.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "firstpick/firstpick.h"
#include "models/serve/adjustment_fit.h"

namespace firstpick {

// It learns the catalogue that serves convolutions. While it learns, no other thread may use it or its ranker.
class Learner {
 public:
  struct Timing {
    const Solver* solver = nullptr;  // one of ranker()'s
    double time_ms = 0;
  };

  // `models` is null, or as for Ranker::CreateWithModels. Once an algorithm has `most_per_algorithm` measurements it
  // learns no more, since the time to learn one grows with the square of their number.
  static absl::StatusOr<Learner> Create(Options options, const std::vector<models::DeviceModel>* models,
                                        size_t most_per_algorithm);

  void Learn(const Problem& problem, std::span<const Timing> timings);
  // Takes the records with these indices. The times of another part are scaled by its peak rates.
  void Learn(const FindDb& records, std::span<const size_t> indices, const Device& measured_on);

  // How much timing this solver would teach.
  double Doubt(const Problem& stated, const Solver& solver) const;

  const Ranker& ranker() const { return ranker_; }
  const RankEngine& engine() const { return ranker_.engine(Operation::kConvolution); }
  const models::Adjustment& adjustment() const { return model_->adjustment(); }

 private:
  Learner(Ranker ranker, models::AdjustedModel& model, size_t most_per_algorithm);

  std::pair<models::Trial, double> TrialAndEstimate(const Problem& problem, const models::Trials& trials,
                                                    const Solver& solver) const;
  void Add(const Problem& stated, std::span<const Timing> timings);

  Ranker ranker_;
  models::AdjustedModel* model_;  // the ranker owns it
  models::AdjustmentFit fit_;
};

}  // namespace firstpick
