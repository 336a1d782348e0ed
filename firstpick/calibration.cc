#include "firstpick/calibration.h"

#include "absl/strings/str_format.h"
#include "engine/base/status.h"
#include "engine/io/file.h"
#include "models/serve/built_in.h"
#include "models/serve/calibration.h"

namespace firstpick {

std::string CalibrationPath(const Environment& environment, std::string_view model, std::string_view architecture) {
  const std::string folder = environment.CacheFolder();
  return folder.empty() ? "" : absl::StrFormat("%s/calibration/%s-%s.fpm", folder, architecture, model);
}

std::optional<models::DeviceModel> ReadCalibration(const std::string& path, std::vector<std::string>& notes) {
  if (!PathExists(path)) return std::nullopt;
  absl::StatusOr<std::vector<models::DeviceModel>> read = models::ReadModelFile(path);
  if (read.ok() && read->size() == 1 && read->front().credit == models::CalibrationCredit(models::BuiltInChecksum())) {
    return std::move(read->front());
  }
  const std::string cause =
      read.ok() ? path + ": it was not made from this release's models" : std::string(MessageOf(read.status()));
  notes.push_back(absl::StrFormat("the calibration is passed over; run `firstpick calibrate` again. %s", cause));
  return std::nullopt;
}

}  // namespace firstpick
