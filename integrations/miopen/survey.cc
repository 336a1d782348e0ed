#include "integrations/miopen/survey.h"

#include <algorithm>

#include "absl/strings/str_format.h"
#include "integrations/miopen/quiet.h"

namespace firstpick::exec {
namespace {

// A solver without an estimate is taken for a little slower than the best with one, and far faster than the naive.
constexpr double kUnknownOverBest = 1.5;
constexpr double kNaiveOverUnknown = 20;

class Surveyor {
 public:
  Surveyor(Session& session, HandleState& state, const Call& call, const Shape& shape, const Problem& problem)
      : session_(session),
        api_(session.api()),
        state_(state),
        gpu_(**state.gpu),
        engine_(gpu_.ranker().engine(Operation::kConvolution)),
        call_(call),
        shape_(shape),
        problem_(problem),
        ranking_(gpu_.Rank(problem, {.deterministic = shape.geometry.deterministic == 1})) {
    engine_.rules().Admit(problem, admitted_);
  }

  Offers Survey(bool thorough) {
    // The caller's limits or MIOpen's variables have left none.
    if (ranking_.empty() && !admitted_.empty()) return {};
    ListApplicable(thorough);
    Offers offers;
    for (const Solution& solution : ranking_) AddRanked(solution, thorough, offers);
    const auto best = std::ranges::find_if_not(offers, &Offer::IsNaive);
    const double unknown_ms = best != offers.end() ? best->time_ms * kUnknownOverBest
                              : offers.empty()     ? RooflineMs(problem_, gpu_.device())
                                                   : offers.front().time_ms / kNaiveOverUnknown;
    for (const uint64_t id : applicable_) AddUnranked(static_cast<int64_t>(id), unknown_ms, thorough, offers);
    if (!forgone_.empty() && std::ranges::all_of(offers, &Offer::IsNaive) && thorough) session_.SayOnce(forgone_);
    gpu_.ApplyEarlierResults(problem_, offers);
    if (thorough) AddConfigs(offers);
    return offers;
  }

 private:
  void ListApplicable(bool thorough) {
    applicable_ = ListedSolvers(api_, call_);
    if (!applicable_.empty()) first_listed_ = static_cast<int64_t>(applicable_.front());
    if (!thorough) return;

    names_ = session_.inquiry().Names(state_.device, shape_);
    std::map<std::string, Algorithm> asked;
    for (const Solver& solver : engine_.solvers()) {
      // A name that has been given up may since have gone to another operation, on which the library would crash.
      if (solver.until && *solver.until < session_.settings().version) continue;
      for (const std::string& name : solver.aliases) asked[name] = solver.algorithm;
    }
    for (const auto& [id, name] : names_) {
      if (const std::optional<Algorithm> algorithm = AlgorithmOfSolver(id)) asked[name] = *algorithm;
    }
    const auto ids = session_.inquiry().Applicable(state_.device, shape_, problem_, asked);
    if (!ids) session_.SayOnce("firstpick-ask-miopen does not answer; solvers that only it can confirm are not used");
    for (const uint64_t id : ids.value_or(std::vector<uint64_t>())) {
      if (std::ranges::count(applicable_, id) == 0) applicable_.push_back(id);
    }
  }

  // Nothing for the id of another operation, about which the library must not be asked.
  std::optional<Algorithm> AlgorithmOfSolver(int64_t id) const {
    int number = 0;
    return api_.get_algorithm(static_cast<uint64_t>(id), &number) == kSuccess ? AlgorithmOf(number) : std::nullopt;
  }

  void AddRanked(const Solution& solution, bool thorough, Offers& offers) const {
    const Solver& solver = *solution.solver;
    const auto id = static_cast<uint64_t>(solver.id);
    const auto name = names_.find(solver.id);
    if ((name != names_.end() && !solver.IsCalled(name->second)) || !AlgorithmOfSolver(solver.id)) return;
    const std::optional<size_t> bytes = WorkspaceOf(api_, call_, id);
    if (!bytes) return;
    const bool confirmed =
        *bytes > 0 || std::ranges::count(applicable_, id) > 0 || session_.QueryChecks(call_.handle, shape_, id);
    if (!confirmed && thorough) return;
    Offer& offer = offers.emplace_back(dispatch::OfferOf(solution));
    offer.workspace_bytes = static_cast<int64_t>(*bytes);
    offer.confirmed = confirmed;
  }

  const Solver* SolverOf(int64_t id) const {
    const std::span<const Solver> solvers = engine_.solvers();
    if (const auto name = names_.find(id); name != names_.end()) {
      const std::optional<uint32_t> index = FindSolver(solvers, name->second);
      return index ? &solvers[*index] : nullptr;
    }
    const auto found = std::ranges::find(solvers, id, &Solver::id);
    return found != solvers.end() ? &*found : nullptr;
  }

  bool IsForbidden(const Solver& solver) {
    const auto index = static_cast<uint32_t>(&solver - engine_.solvers().data());
    // What the rules admit and the ranking lacks was left out for a limit, such as determinism.
    if (std::ranges::count(admitted_, index, &Candidate::solver) > 0) {
      return std::ranges::count(ranking_, &solver, &Solution::solver) == 0;
    }
    if (vetoes_.empty()) vetoes_ = engine_.rules().Vetoes(problem_);
    if (!vetoes_[index]) return false;
    forgone_ = absl::StrFormat(
        "%s is vetoed for some problems, which leaves them the slow naive solver. %s It would run where this "
        "holds: %s",
        solver.name, vetoes_[index]->veto, vetoes_[index]->condition);
    return true;
  }

  void AddUnranked(int64_t id, double time_ms, bool thorough, Offers& offers) {
    if (std::ranges::count(offers, id, &Offer::id) > 0) return;
    const Solver* const solver = SolverOf(id);
    const std::optional<Algorithm> algorithm = AlgorithmOfSolver(id);
    const std::optional<size_t> bytes = algorithm ? WorkspaceOf(api_, call_, static_cast<uint64_t>(id)) : std::nullopt;
    if (!bytes || (solver != nullptr && IsForbidden(*solver))) return;
    const auto name = names_.find(id);
    Offer offer{.solver = name != names_.end() ? name->second
                          : solver != nullptr  ? solver->name
                                               : absl::StrFormat("#%d", id),
                .id = id,
                .algorithm = *algorithm,
                .workspace_bytes = static_cast<int64_t>(*bytes),
                .time_ms = time_ms,
                .needs_compile = solver != nullptr && solver->needs_compile,
                .confirmed = thorough || solver != nullptr};
    if (offer.IsNaive()) offer.time_ms *= kNaiveOverUnknown;
    // Where there is a record, the library lists it, the fastest first.
    offer.recorded = id == first_listed_ && std::ranges::any_of(offers, &Offer::recorded);
    const auto is_slower = [&](const Offer& o) { return !o.recorded && o.time_ms > offer.time_ms; };
    offers.insert(offer.recorded ? offers.begin() : std::ranges::find_if(offers, is_slower), offer);
  }

  // Each follows its solver's default. A saved solution, which carries it, states neither of these attributes.
  void AddConfigs(Offers& offers) const {
    if (!session_.settings().may_configure || shape_.geometry.deterministic == 1 ||
        std::get<Convolution>(problem_).tf32) {
      return;
    }
    for (const auto& [id, config] : gpu_.PredictConfigs(problem_, ranking_)) {
      const auto usual = std::ranges::find(offers, id, &Offer::id);
      if (usual == offers.end()) continue;
      Offer configured = *usual;
      configured.config = config;
      configured.recorded = configured.timed_before = false;
      offers.insert(usual + 1, configured);
    }
  }

  const Quiet quiet_;
  Session& session_;
  const Api& api_;
  HandleState& state_;
  Gpu& gpu_;
  const RankEngine& engine_;
  const Call& call_;
  const Shape& shape_;
  const Problem& problem_;
  const Ranking ranking_;
  Candidates admitted_;
  std::vector<std::optional<Rejection>> vetoes_;
  std::string forgone_;

  std::vector<uint64_t> applicable_;
  int64_t first_listed_ = 0;
  std::map<int64_t, std::string> names_;
};

}  // namespace

Offers SurveyOffers(Session& session, HandleState& state, const Call& call, const Shape& shape, const Problem& problem,
                    bool thorough) {
  return Surveyor(session, state, call, shape, problem).Survey(thorough);
}

}  // namespace firstpick::exec
