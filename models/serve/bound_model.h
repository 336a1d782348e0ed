// Trained models bound to one device and one list of solvers: the ranker's TimeModel.
#pragma once

#include <memory>
#include <span>
#include <string>

#include "engine/problem/solution.h"
#include "engine/rank/time_model.h"
#include "models/serve/model.h"

namespace firstpick::models {

// How the credit of a model begins that `calibrate` has trained on this machine.
inline constexpr std::string_view kCalibrationCredit = "a calibration of the built-in models";

struct Lent {
  const DeviceModel* device = nullptr;
  const SolverModel* solver = nullptr;
};

// The first of `nearest` that knows the solver, or the one that it is timed as; nulls if none does.
Lent FindSolverModel(std::span<const DeviceModel* const> nearest, const Solver& solver);

// The release whose times are asked for. A model of another is less sure.
struct Release {
  std::string library;  // empty for kernels that have no releases
  Version version;
};

// `nearest` is as NearestModels gives it, and need not outlive the result. `rules` must, if given: they are the
// solvers' own, and their estimates temper the models that come from other architectures.
std::unique_ptr<const TimeModel> BindModel(std::span<const DeviceModel* const> nearest, const Device& device,
                                           const Release& release, std::span<const Solver> solvers,
                                           const Rules* rules = nullptr, ForestEvaluator evaluate = FastestEvaluator());

}  // namespace firstpick::models
