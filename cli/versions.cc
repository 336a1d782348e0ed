#include "cli/versions.h"

#include <vector>

#include "absl/strings/str_format.h"
#include "backends/abi/backend.h"
#include "engine/base/text.h"
#include "engine/db/side_file.h"
#include "firstpick/catalogues.h"
#include "firstpick/firstpick_c.h"
#include "models/serve/built_in.h"

namespace firstpick::cli {
namespace {

std::string DescribeModel(const models::DeviceModel& model) {
  std::vector<std::string> devices;
  for (const int64_t units : model.units) devices.push_back(model.DeviceName(units));
  int64_t records = 0;
  for (const models::TrainingFile& file : model.data) records += file.records;
  std::string solvers = model.catalog;
  for (const CatalogueInfo& info : BuiltInCatalogues()) {
    if (info.model == model.catalog && info.IsVersioned()) solvers = info.library + ' ' + FormatVersion(model.version);
  }
  return absl::StrFormat("%s on %s, from %s", solvers, Join(devices, " and "), Counted(records, "record", "records"));
}

}  // namespace

std::string DescribeVersions() {
  std::string text = absl::StrFormat(
      "firstpick %s\n"
      "formats: model %d, rules %d, side file %d, plugin interface %d\n"
      "rules: MIOpen %s to %s",
      FIRSTPICK_VERSION, models::kModelFormat, rules::kFormat, SideFile::kFormat, FP_ABI_VERSION,
      FormatVersion(kMiopenVersions.front()), FormatVersion(kMiopenVersions.back()));
  const absl::StatusOr<std::vector<models::DeviceModel>> models = models::BuiltInModels();
  if (!models.ok()) return absl::StrFormat("%s\nmodels: %s", text, models.status().message());
  absl::StrAppendFormat(&text, "\nmodels: checksum %016x", models::BuiltInChecksum());
  for (const models::DeviceModel& model : *models) text.append("\n  ").append(DescribeModel(model));
  return text;
}

}  // namespace firstpick::cli
