#include "workflows/measured_file.h"

#include <algorithm>
#include <tuple>

#include "engine/base/status.h"
#include "engine/eval/score.h"
#include "engine/miopen/origin.h"
#include "firstpick/catalogues.h"
#include "models/serve/built_in.h"
#include "workflows/timing_csv.h"

namespace firstpick::workflows {
namespace {

absl::StatusOr<Ranker> RulesAlone(Options options) {
  options.use_model = false;
  return Ranker::Create(options);
}

// Of versions that agree equally well, the newest that is likely to have made a file: the current one, or one from
// which the architecture has published measurements. The rules of 3.3 and 3.4, for one, are nearly the same on gfx942.
absl::StatusOr<Version> GuessVersion(const VersionFit& fit, Options options) {
  FP_ASSIGN_OR_RETURN(const std::vector<models::DeviceModel> published, models::BuiltInModels());
  std::tuple<int64_t, bool, Version> best = {INT64_MIN, false, {}};
  for (const Version version : kMiopenVersions) {
    options.miopen_version = version;
    FP_ASSIGN_OR_RETURN(const Ranker ranker, RulesAlone(options));
    const bool likely =
        version == kMiopenVersions.back() || std::ranges::any_of(published, [&](const models::DeviceModel& model) {
          return model.architecture == ranker.device().architecture && model.version == version;
        });
    best = std::max(best, {fit(ranker), likely, version});
  }
  return std::get<Version>(best);
}

int64_t CountOf(Operation operation, const FindDb& records) {
  int64_t count = 0;
  for (size_t i = 0; i < records.size(); ++i) count += OperationOf(records[i].problem()) == operation ? 1 : 0;
  return count;
}

// A file is learned or scored under one catalogue: that of its convolutions, if it has any.
absl::StatusOr<Choices> WithCatalogueOf(const FindDb& records, Choices choices) {
  const Operation operation =
      CountOf(Operation::kGemm, records) < std::ssize(records) ? Operation::kConvolution : Operation::kGemm;
  const std::string& stated = records.provenance().catalogue(operation);
  std::string& chosen = choices.options.catalog;
  if (!chosen.empty() && !stated.empty() && chosen != stated) {
    return BadInput("%s: its side file says that it was measured for the catalogue %s, not %s", records.path(), stated,
                    chosen);
  }
  if (chosen.empty()) chosen = stated;
  if (chosen.empty() && operation == Operation::kGemm) chosen = DefaultCatalogue(operation, Vendor::kAny).name;
  return choices;
}

}  // namespace

absl::StatusOr<Options> OptionsForFile(const std::string& path, const Choices& choices, const VersionFit& fit,
                                       const Notify& notify) {
  FP_ASSIGN_OR_RETURN(const DeviceTable devices, DeviceTable::BuiltIn());
  const DbFile name = DescribeDbFile(path, devices);
  Options options = choices.options;
  options.environment = std::nullopt;
  options.databases.clear();
  options.cache_entries = 0;
  if (!options.device.empty()) {
    FP_ASSIGN_OR_RETURN(const Device chosen, devices.Find(options.device));
    if (const absl::Status fits = CheckArchitecture(name, chosen); !fits.ok()) return WithContext(path, fits);
    if (!CheckDevice(name, chosen).ok()) {
      notify(absl::StrFormat("%s: taking its times for those of %s, which it names", path, name.device->Name()));
      options.device.clear();
    }
  }
  if (options.device.empty() && name.device) options.device = name.device->ExactName();
  if (!choices.version_is_given && name.version) options.miopen_version = *name.version;

  const absl::StatusOr<Ranker> ranker = RulesAlone(options);
  if (!ranker.ok()) return options.device.empty() ? WithContext(path, ranker.status()) : ranker.status();
  if (!choices.version_is_given && !name.version && ranker->catalogue_info(Operation::kConvolution).IsVersioned()) {
    FP_ASSIGN_OR_RETURN(options.miopen_version, GuessVersion(fit, options));
    notify(absl::StrFormat("%s: taking it for MIOpen %s, whose rules fit its entries best; --miopen-version overrides",
                           path, FormatVersion(options.miopen_version)));
  }
  return options;
}

absl::StatusOr<MeasuredFile> OpenMeasuredFile(const std::string& path, const Choices& choices, const Notify& notify) {
  FP_ASSIGN_OR_RETURN(FindDb records,
                      IsTimingCsv(path) ? LoadTimingCsv(path, choices.options, notify) : FindDb::Load(path));
  if (records.size() == 0) return BadInput("%s: the file has no usable record", path);
  const auto fit = [&](const Ranker& ranker) {
    return CountAgreement(ranker.engine(Operation::kConvolution).rules(), records);
  };
  FP_ASSIGN_OR_RETURN(const Choices own, WithCatalogueOf(records, choices));
  FP_ASSIGN_OR_RETURN(Options options, OptionsForFile(path, own, fit, notify));
  FP_ASSIGN_OR_RETURN(const Ranker ranker, RulesAlone(options));
  if (const auto damage = records.DescribeDamage([&](std::string_view solver) { return ranker.HasSolver(solver); })) {
    notify(*damage);
  }
  const CatalogueInfo& catalogue = ranker.catalogue_info(Operation::kConvolution);
  if (const int64_t gemms = CountOf(Operation::kGemm, records); gemms > 0 && !catalogue.Serves(Operation::kGemm)) {
    notify(absl::StrFormat("%s: leaving out its GEMMs (%d), which the %s catalogue does not have", path, gemms,
                           catalogue.name));
  }
  return MeasuredFile{std::move(records), std::move(options), ranker.device(), path};
}

}  // namespace firstpick::workflows
