// A log with its diagnosis, by a ranker for the device and the MIOpen that wrote it.
#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "workflows/choices.h"
#include "workflows/workload/diagnosis.h"

namespace firstpick::workload {

struct Workload {
  bool HasDatabase(Source source) const;
  bool Has(Operation operation) const;
  // Whether the times of some of its problems are those of MIOpen's solvers.
  bool InvolvesMiopen() const;

  Log log;
  Ranker ranker;
  Limits limits;
  SearchHabits habits;
  bool version_is_known = false;
  // For the name of a user database.
  std::string file_base;
  absl::StatusOr<Build> build;

  Diagnosis diagnosis = {};  // points into `log`
};

struct WorkloadRequest {
  workflows::Choices choices = {};
  std::optional<Build> build = {};
  // The folder of user databases to export to, if any. Its files bear witness to the device and the build.
  std::string export_folder = {};
};

// As ReadLog or ReadOnnx, but a log that says nothing of use is an error.
absl::StatusOr<Log> ReadWorkloadLog(const std::string& path, const workflows::Notify& notify,
                                    std::span<const std::string> dynamic_sizes = {});

// The request counts first, then the log, then the names of existing databases. A log with no problem is an error.
absl::StatusOr<std::unique_ptr<const Workload>> OpenWorkload(Log log, const WorkloadRequest& request,
                                                             const workflows::Notify& notify);

}  // namespace firstpick::workload
