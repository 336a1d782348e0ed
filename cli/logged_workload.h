// A log named on the command line, with a ranker for the device and the MIOpen that wrote it.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "cli/shared_flags.h"
#include "workflows/workload/diagnosis.h"

namespace firstpick::cli {

struct LoggedWorkload {
  bool HasDatabase(Source source) const;

  workload::Log log;
  Ranker ranker;
  Limits limits;
  std::string find_mode;  // the log's, else the environment's
  // For the name of a user database.
  std::string file_base;
  absl::StatusOr<workload::Build> build;

  workload::Diagnosis diagnosis = {};  // points into `log`
};

struct WorkloadFlags {
  SharedFlags shared;
  std::string log;
  // These two are export's.
  std::string out;
  std::string build;
};

// The flags count first, then the log, then the names of existing databases. Prints notes on damage and on guesses.
absl::StatusOr<std::unique_ptr<const LoggedWorkload>> OpenWorkload(const WorkloadFlags& flags);

// A driver command that times the problem's solvers and so leaves a record; a comment if there is none.
std::string TuningCommand(const Problem& problem);

// `text` as one word of a POSIX shell.
std::string ShellWord(std::string_view text);

}  // namespace firstpick::cli
