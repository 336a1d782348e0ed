// What the candidates' times are likely to be, given their estimates and the times of some. It is a Gaussian process
// over the logarithms, so a time tells of the candidates with similar parameters too.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "engine/select/task.h"

namespace firstpick::select {

// By what share a time is expected to shorten another that is thought `ratio` times as long. `deviation` is the doubt
// about the logarithm of that.
double ExpectedGain(double ratio, double deviation);

class Belief {
 public:
  explicit Belief(std::span<const Candidate> candidates);

  void Observe(size_t candidate, double time_ms);
  // What has been observed so far was of another task, this far away.
  void MoveBy(double distance);

  double TimeMs(size_t candidate) const;
  // By what share timing the candidate is expected to shorten `best_ms`. Something must have been observed.
  double Gain(size_t candidate, double best_ms) const;

 private:
  double PriorCovariance(size_t a, size_t b) const;

  std::vector<size_t> kinds_;                   // equal for candidates of one name
  std::vector<std::vector<double>> positions_;  // each parameter, scaled
  std::vector<double> spreads_;
  double drift_ = 0;
  int levels_ = 1;  // each task's times have a common factor, which is unknown

  std::vector<double> means_;
  std::vector<double> variances_;
  std::vector<std::vector<double>> explained_;  // the covariance is the prior's less the outer product of each
};

}  // namespace firstpick::select
