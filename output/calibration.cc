#include "output/calibration.h"

#include "absl/strings/str_format.h"
#include "output/scores.h"
#include "output/words.h"

namespace firstpick::output {

std::string AsText(const workflows::CalibrationResult& calibration) {
  std::string out;
  for (const std::string& file : calibration.files) absl::StrAppendFormat(&out, "Learned from %s\n", file);
  out += '\n' + AsText(workflows::TrainResult{.file = {}, .models = {calibration.model}}) + '\n';
  if (calibration.kept_in.empty()) return out + absl::StrFormat("Nothing has changed: %s.\n", calibration.why_not);
  return out + absl::StrFormat("Kept in %s. Every command now uses it, until `firstpick calibrate --reset`.\n",
                               calibration.kept_in);
}

std::string AsJson(const workflows::CalibrationResult& calibration) {
  return JsonLine([&](JsonWriter& json) {
    const bool kept = !calibration.kept_in.empty();
    json.Field("kept", kept);
    json.Field(kept ? "file" : "reason", kept ? calibration.kept_in : calibration.why_not);
    json.Key("learned_from").Objects(calibration.files, [&](const std::string& file) { json.Field("file", file); });
    WriteModelFields(json, calibration.model);
  });
}

std::string RemovedAsText(std::span<const std::string> paths) {
  std::string out = paths.empty() ? "There is no calibration to remove.\n" : "";
  for (const std::string& path : paths) absl::StrAppendFormat(&out, "Removed %s\n", path);
  return out;
}

std::string RemovedAsJson(std::span<const std::string> paths) {
  return JsonLine([&](JsonWriter& json) {
    json.Key("removed").Objects(paths, [&](const std::string& path) { json.Field("file", path); });
  });
}

}  // namespace firstpick::output
