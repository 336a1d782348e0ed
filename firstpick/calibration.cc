#include "firstpick/calibration.h"

#include "absl/strings/str_format.h"
#include "engine/base/bytes.h"
#include "engine/base/status.h"
#include "engine/io/file.h"
#include "models/serve/built_in.h"
#include "models/serve/calibration.h"
#include "models/serve/model_file.h"

namespace firstpick {
namespace {

// The number goes up with any change to the file or to the meaning of a point, which makes older files outdated.
constexpr std::string_view kAdjustmentMark = "FPADJUST2\n";
constexpr std::string_view kAnyAdjustmentMark = "FPADJUST";
constexpr const char* kOutdated = "it was not made from this release's models";

absl::StatusOr<Calibration> ParseAdjustment(std::string_view bytes, std::span<const Solver> solvers) {
  if (!bytes.starts_with(kAdjustmentMark)) return BadInput("%s", kOutdated);
  ByteReader sealed(bytes.substr(kAdjustmentMark.size()));
  const std::string_view body = sealed.GetString();
  if (sealed.Get<uint32_t>() != models::Checksum(body) || !sealed.ok()) return BadInput("it is damaged or cut short");
  ByteReader in(body);
  if (in.Get<uint64_t>() != models::BuiltInChecksum()) return BadInput("%s", kOutdated);
  Calibration calibration{std::nullopt, {}, {in.Get<int32_t>(), in.Get<int32_t>()}, in.Get<int64_t>()};
  calibration.adjustment.offset = in.Get<float>();
  calibration.adjustment.solvers.resize(solvers.size());
  while (in.ok() && !in.at_end()) {
    const std::optional<uint32_t> index = FindSolver(solvers, in.GetString());
    models::SolverAdjustment solver{{}, {}, in.Get<float>()};
    for (size_t left = in.GetCount(); left > 0; --left) {
      solver.points.push_back(in.Get<models::Point>());
      solver.weights.push_back(in.Get<float>());
    }
    if (index) calibration.adjustment.solvers[*index] = std::move(solver);
  }
  return calibration;
}

absl::StatusOr<Calibration> Parse(std::string_view bytes, std::span<const Solver> solvers) {
  if (bytes.starts_with(kAnyAdjustmentMark)) return ParseAdjustment(bytes, solvers);
  FP_ASSIGN_OR_RETURN(std::vector<models::DeviceModel> read, models::ParseModels(bytes));
  if (read.size() != 1 || read.front().credit != models::CalibrationCredit(models::BuiltInChecksum())) {
    return BadInput("%s", kOutdated);
  }
  return Calibration{std::move(read.front()), {}, {}};
}

}  // namespace

std::string CalibrationPath(const Environment& environment, std::string_view model, std::string_view architecture) {
  const std::string folder = environment.CacheFolder();
  if (folder.empty()) return "";
  return absl::StrFormat("%s/calibration/%s-%s%s", folder, architecture, model, kCalibrationSuffix);
}

std::string SerializeAdjustment(const Calibration& calibration, std::span<const Solver> solvers) {
  const auto& [model, adjustment, version, units] = calibration;
  ByteWriter body;
  body.Put(models::BuiltInChecksum());
  body.Put<int32_t>(version.major_number);
  body.Put<int32_t>(version.minor_number);
  body.Put(units);
  body.Put(adjustment.offset);
  for (size_t i = 0; i < solvers.size(); ++i) {
    const auto& [points, weights, narrowing] = adjustment.solvers[i];
    body.PutString(solvers[i].aliases.front());
    body.Put(narrowing);
    body.PutCount(points.size());
    for (size_t j = 0; j < points.size(); ++j) {
      for (const uint8_t steps : points[j]) body.Put(steps);
      body.Put(weights[j]);
    }
  }
  ByteWriter sealed;
  sealed.PutRaw(kAdjustmentMark);
  sealed.PutString(body.bytes());
  sealed.Put(models::Checksum(body.bytes()));
  return sealed.bytes();
}

std::optional<Calibration> ReadCalibration(const std::string& path, std::span<const Solver> solvers,
                                           std::vector<std::string>& notes) {
  if (!PathExists(path)) return std::nullopt;
  const absl::StatusOr<std::string> bytes = ReadFile(path, models::kLargestModelFile);
  absl::StatusOr<Calibration> read = bytes.ok() ? Parse(*bytes, solvers) : bytes.status();
  if (read.ok()) return *std::move(read);
  notes.push_back(absl::StrFormat("%s; run `firstpick calibrate` again. %s: %s", kCalibrationPassedOver, path,
                                  read.status().message()));
  return std::nullopt;
}

}  // namespace firstpick
