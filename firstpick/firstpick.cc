#include "firstpick/firstpick.h"

#include <algorithm>

#include "engine/base/status.h"
#include "engine/base/text.h"
#include "firstpick/catalogues.h"
#include "firstpick/discovery.h"
#include "models/serve/bound_model.h"
#include "models/serve/built_in.h"
#include "rules/language/bound_rules.h"

namespace firstpick {

class Ranker::Assembler {
 public:
  Assembler(const Options& options, DeviceTable devices, Device device)
      : options_(options),
        environment_(options.environment.value_or(Environment())),
        devices_(std::move(devices)),
        device_(std::move(device)) {}

  // `given_models` may be null.
  static absl::StatusOr<Ranker> Make(const Options& options, const std::vector<models::DeviceModel>* given_models) {
    FP_ASSIGN_OR_RETURN(DeviceTable devices, DeviceTable::BuiltIn());
    FP_ASSIGN_OR_RETURN(Device device, ResolveDevice(options, devices));
    return Assembler(options, std::move(devices), std::move(device)).Assemble(given_models);
  }

 private:
  absl::StatusOr<Ranker> Assemble(const std::vector<models::DeviceModel>* given_models) && {
    FP_RETURN_IF_ERROR(ChooseVersion());
    const std::string_view chosen = options_.catalog.empty() ? DefaultCatalogue(device_) : options_.catalog;
    if (chosen == kMiopenCatalogue && device_.vendor != Vendor::kAmd) {
      return BadInput("MIOpen's solvers run on AMD devices only, and %s is not one", device_.Name());
    }
    FP_RETURN_IF_ERROR(ReadLayerSwitches());
    FP_RETURN_IF_ERROR(LoadModel(given_models));
    FP_ASSIGN_OR_RETURN(databases_, OpenDatabases(options_, devices_, device_, chosen == kMiopenCatalogue, notes()));

    auto& [convolutions, gemms] = ranker_.parts_;
    FP_ASSIGN_OR_RETURN(convolutions, MakePart(chosen, options_.rule_folders));
    gemms = convolutions;
    const bool has_gemm = std::ranges::count(gemms.engine->solvers(), Operation::kGemm, &Solver::operation) > 0;
    if (options_.catalog.empty() && chosen != kNativeCatalogue && !has_gemm) {
      FP_ASSIGN_OR_RETURN(gemms, MakePart(kNativeCatalogue, {}));
    }

    for (const Database& database : databases_) {
      std::optional<std::string> damage =
          database.records->DescribeDamage([&](std::string_view name) { return ranker_.HasSolver(name); });
      if (damage) notes().push_back(*std::move(damage));
    }
    return std::move(ranker_);
  }

  std::vector<std::string>& notes() { return ranker_.notes_; }

  absl::Status ChooseVersion() {
    const Version asked = options_.miopen_version;
    ranker_.version_ = std::min(asked, kMiopenVersions.back());
    if (std::ranges::count(kMiopenVersions, ranker_.version_) == 0) {
      return BadInput("MIOpen %s is not known; the versions are 2.20 and 3.0 to %s", FormatVersion(asked),
                      FormatVersion(kMiopenVersions.back()));
    }
    if (asked != ranker_.version_) {
      notes().push_back(absl::StrFormat("MIOpen %s is newer than the rules; using those of %s", FormatVersion(asked),
                                        FormatVersion(ranker_.version_)));
    }
    return absl::OkStatus();
  }

  absl::Status ReadLayerSwitches() {
    FP_ASSIGN_OR_RETURN(const auto deterministic, environment_.Switch("MIOPEN_DEBUG_CONVOLUTION_DETERMINISTIC"));
    FP_ASSIGN_OR_RETURN(const auto fallback, environment_.Switch("MIOPEN_DEBUG_CONV_IMMED_FALLBACK"));
    FP_ASSIGN_OR_RETURN(const auto model, environment_.Switch("MIOPEN_DEBUG_ENABLE_AI_IMMED_MODE_FALLBACK"));
    ranker_.always_deterministic_ = deterministic == true;
    ranker_.always_measured_ = fallback == false;
    use_model_ = options_.use_model && model != false;
    return absl::OkStatus();
  }

  absl::Status LoadModel(const std::vector<models::DeviceModel>* given_models) {
    if (!use_model_) return absl::OkStatus();
    if (given_models != nullptr) {
      models_ = *given_models;
    } else {
      const std::string& file = options_.model_file;
      FP_ASSIGN_OR_RETURN(models_, file.empty() ? models::BuiltInModels() : models::ReadModelFile(file));
    }
    return absl::OkStatus();
  }

  absl::StatusOr<rules::Switches> ReadSolverSwitches(const rules::Catalogue& catalogue) const {
    rules::Switches switches;
    for (const rules::SolverRule& rule : catalogue.rules()) {
      for (const std::string& name : rules::SwitchesOf(rule.solver)) {
        FP_ASSIGN_OR_RETURN(const std::optional<bool> value, environment_.Switch(name));
        if (value) switches[name] = *value;
      }
    }
    return switches;
  }

  absl::StatusOr<Part> MakePart(std::string_view catalog, std::span<const std::string> rule_folders) {
    FP_ASSIGN_OR_RETURN(const auto catalogue, LoadCatalogue(catalog, rule_folders, devices_));
    FP_ASSIGN_OR_RETURN(const rules::Switches switches,
                        catalog == kMiopenCatalogue ? ReadSolverSwitches(*catalogue) : rules::Switches());
    Layers layers{device_, rules::BindRules(catalogue, device_, ranker_.version_, switches), databases_, nullptr};
    const std::vector<const models::DeviceModel*> nearest =
        models::NearestModels(models_, catalog, device_, ranker_.version_);
    if (!nearest.empty()) layers.model = models::BindModel(nearest, device_, ranker_.version_, layers.rules->solvers());
    // The second part serves only GEMMs, whose solutions say for themselves what they borrow.
    if (ranker_.parts_.front().engine == nullptr) NoteModel(catalog, nearest);
    return Part{std::string(catalog), std::make_shared<const RankEngine>(std::move(layers), options_.cache_entries)};
  }

  void NoteModel(std::string_view catalog, std::span<const models::DeviceModel* const> nearest) {
    if (nearest.empty()) {
      if (!use_model_ || options_.model_file.empty()) return;
      notes().push_back(absl::StrFormat("%s has no model of the %s catalogue", options_.model_file, catalog));
    } else if (!nearest.front()->IsOf(device_)) {
      notes().push_back(absl::StrFormat("%s has no model of its own; it borrows that of %s, scaled by peak rates",
                                        device_.Name(), nearest.front()->DeviceName(device_.units)));
    }
  }

  const Options& options_;
  Environment environment_;
  DeviceTable devices_;
  Device device_;
  bool use_model_ = true;
  std::vector<models::DeviceModel> models_;
  std::vector<Database> databases_;
  Ranker ranker_;
};

absl::StatusOr<Ranker> Ranker::Create(const Options& options) { return Assembler::Make(options, nullptr); }

absl::StatusOr<Ranker> Ranker::CreateWithModels(const Options& options,
                                                const std::vector<models::DeviceModel>& models) {
  return Assembler::Make(options, &models);
}

Limits Ranker::WithEnvironmentLimits(Limits limits) const {
  limits.deterministic |= always_deterministic_;
  limits.measured_only |= always_measured_;
  return limits;
}

absl::StatusOr<Ranking> Ranker::Rank(const Problem& problem, const Limits& limits) const {
  const RankEngine& chosen = engine(OperationOf(problem));
  if (always_deterministic_ || always_measured_) return chosen.Rank(problem, WithEnvironmentLimits(limits));
  return chosen.Rank(problem, limits);
}

absl::StatusOr<Explanation> Ranker::Explain(const Problem& problem, const Limits& limits) const {
  return engine(OperationOf(problem)).Explain(problem, WithEnvironmentLimits(limits));
}

std::vector<MeasuredProblem> Ranker::NearestRecords(const Problem& problem, size_t count) const {
  const RankEngine& chosen = engine(OperationOf(problem));
  return NearestMeasured(problem, chosen.databases(), chosen.solvers(), chosen.device(), count);
}

bool Ranker::HasSolver(std::string_view name) const {
  return std::ranges::any_of(parts_,
                             [&](const Part& part) { return FindSolver(part.engine->solvers(), name).has_value(); });
}

absl::Status Ranker::CheckSolverName(std::string_view name) const {
  if (HasSolver(name)) return absl::OkStatus();
  std::vector<std::string_view> known;
  for (const Part& part : parts_) {
    for (const Solver& solver : part.engine->solvers()) known.push_back(solver.name);
  }
  return BadInput("%s", UnknownName("solver", name, known));
}

}  // namespace firstpick
