#include "firstpick/configs.h"

#include <algorithm>

#include "engine/base/status.h"
#include "engine/db/perf_db.h"
#include "engine/io/file.h"
#include "engine/miopen/db_files.h"
#include "firstpick/config_predictor.h"
#include "models/data/config_model.h"

namespace firstpick {

struct ConfigPicker::State {
  absl::Status OpenPerfDbs(const Ranker& ranker, const Options& options, const DeviceTable& devices);

  std::array<PerfDb, 2> perf_dbs;  // by Source
  std::optional<ConfigPredictor> predictor;
  std::vector<std::string> notes;
};

// As with find-dbs, trouble with a file that the options name is an error, and with one that was merely found a note.
absl::Status ConfigPicker::State::OpenPerfDbs(const Ranker& ranker, const Options& options,
                                              const DeviceTable& devices) {
  const Environment environment = options.environment.value_or(Environment());
  const CatalogueInfo::Variables& variables = ranker.catalogue_info(Operation::kConvolution).variables;
  FP_ASSIGN_OR_RETURN(const auto no_user, environment.Switch(variables.no_user_database));
  FP_ASSIGN_OR_RETURN(const auto no_system, environment.Switch(variables.no_system_database));
  const auto add = [&](const DbFile& file) {
    if ((file.source == Source::kUserDb ? no_user : no_system) == true) return absl::OkStatus();
    if (!file.device || file.device->architecture == ranker.device().architecture) {
      return perf_dbs.at(static_cast<size_t>(file.source)).Add(file.path);
    }
    notes.push_back(absl::StrFormat("%s is not used: it is named for %s, and the device is %s", file.path,
                                    file.device->Name(), ranker.device().Name()));
    return absl::OkStatus();
  };
  const auto add_found = [&](const DbFile& file) {
    if (const absl::Status status = add(file); !status.ok()) notes.emplace_back(status.message());
  };
  const auto add_folder = [&](const std::string& folder, std::optional<Source> only) {
    const std::vector<DbFile> files = ListPerfDbFiles(folder, devices).value_or(std::vector<DbFile>());
    for (const DbFile& file : ChooseDbFiles(files, ranker.device(), options.miopen_version)) {
      if (only.value_or(file.source) == file.source) add_found(file);
    }
  };
  for (const std::string& path : options.databases) {
    if (IsFolder(path)) {
      add_folder(path, std::nullopt);
    } else if (const DbFile file = DescribeDbFile(path, devices); file.named_as_perf_db && file.device) {
      FP_RETURN_IF_ERROR(add(file));
    } else {
      for (const std::string& companion : PerfDbsOf(path, "")) add_found(DescribeDbFile(companion, devices));
    }
  }
  if (options.databases.empty() && options.environment) {
    for (const Source source : {Source::kUserDb, Source::kSystemDb}) {
      const auto folders = source == Source::kUserDb ? environment.UserDbFolders() : environment.SystemDbFolders();
      if (const auto folder = std::ranges::find_if(folders, IsFolder); folder != folders.end())
        add_folder(*folder, source);
    }
  }
  for (const PerfDb& db : perf_dbs) notes.insert(notes.end(), db.notes().begin(), db.notes().end());
  return absl::OkStatus();
}

absl::StatusOr<ConfigPicker> ConfigPicker::Create(const Ranker& ranker, const Options& options) try {
  const auto state = std::make_shared<State>();
  ConfigPicker picker;
  picker.state_ = state;
  if (!ranker.catalogue_info(Operation::kConvolution).has_miopen_files) return picker;
  FP_ASSIGN_OR_RETURN(const DeviceTable devices, DeviceTable::BuiltIn());
  if (options.use_databases) FP_RETURN_IF_ERROR(state->OpenPerfDbs(ranker, options, devices));
  if (options.use_model && ConfigTargetOf(ranker.device())) {
    FP_ASSIGN_OR_RETURN(const auto rules, BuiltInConfigRules(devices));
    FP_ASSIGN_OR_RETURN(configs::ConfigModel model, configs::ConfigModel::Read(ConfigModelBytes()));
    state->predictor.emplace(rules, rules->SettingOf(ranker.device(), ranker.miopen_version(), ranker.miopen_build()),
                             std::move(model));
  }
  return picker;
} catch (const std::bad_alloc&) {
  return absl::ResourceExhaustedError("out of memory");
}

Configs ConfigPicker::Pick(const Problem& problem, std::span<const Solution> solutions, const Limits& limits) const {
  Configs configs(solutions.size());
  const Problem canonical = Canonical(problem);
  const auto* const convolution = std::get_if<Convolution>(&canonical);
  if (convolution == nullptr) return configs;
  const std::string key = std::ranges::all_of(state_->perf_dbs, &PerfDb::empty) ? "" : PerfDbKey(*convolution);
  ConfigPredictor::Query query{*convolution, limits.deterministic};
  for (size_t i = 0; i < solutions.size(); ++i) {
    const Solver& solver = *solutions[i].solver;
    if (!solver.tunable) continue;
    for (const Source source : {Source::kUserDb, Source::kSystemDb}) {
      if (configs[i].text.empty())
        configs[i] = {state_->perf_dbs[static_cast<size_t>(source)].Find(key, solver), source};
    }
    if (configs[i].text.empty()) configs[i] = {state_->predictor ? state_->predictor->Predict(query, solver.name) : ""};
  }
  return configs;
}

std::span<const std::string> ConfigPicker::notes() const { return state_->notes; }

}  // namespace firstpick
