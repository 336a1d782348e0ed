#include "workflows/workload/export.h"

#include <algorithm>
#include <filesystem>
#include <memory>

#include "cli/commands.h"
#include "cli/console.h"
#include "cli/logged_workload.h"
#include "engine/base/status.h"
#include "engine/base/text.h"
#include "engine/db/predictions.h"
#include "engine/io/file.h"
#include "engine/io/json.h"
#include "firstpick/catalogues.h"
#include "firstpick/format/ranking_output.h"

namespace firstpick::cli {
namespace {

namespace fs = std::filesystem;
using workload::Outcome;

constexpr std::string_view kTuneFile = "firstpick-tune.txt";

struct ExportFlags {
  WorkloadFlags workload;
  bool all = false;
  bool undo = false;
};

struct Exported {
  int64_t Count(Outcome outcome) const { return std::ranges::count(outcomes, outcome); }

  fs::path folder;
  std::string db_path;
  std::string tune_path;
  std::vector<Outcome> outcomes = {};
};

absl::Status WriteTuneFile(const workload::Diagnosis& diagnosis, const Exported& exported) {
  if (exported.Count(Outcome::kToTune) == 0) {
    std::error_code ignored;
    fs::remove(exported.tune_path, ignored);
    return absl::OkStatus();
  }
  std::string text =
      "# Problems whose pick is not sure, those with the most time first. Each command leaves a record.\n";
  for (size_t i = 0; i < exported.outcomes.size(); ++i) {
    if (exported.outcomes[i] == Outcome::kToTune) text += TuningCommand(diagnosis.problems[i].logged->problem) + "\n";
  }
  return WriteFileAtomically(exported.tune_path, text);
}

void NoteRisks(const LoggedWorkload& work, const Exported& exported) {
  if (!work.HasDatabase(Source::kSystemDb) && exported.Count(Outcome::kExported) > 0) {
    PrintNote("no system find-db was read, so a prediction may hide one of its records; name its folder with --db");
  }
  for (const Database& database : work.ranker.engine(Operation::kConvolution).databases()) {
    const std::string& path = database.records->path();
    if (std::error_code ignored; database.source != Source::kUserDb || database.records->size() == 0 ||
                                 fs::equivalent(path, exported.db_path, ignored)) {
      continue;
    }
    PrintNote(absl::StrFormat("MIOpen reads one user find-db, and will not see %s; `db merge` can add it to %s", path,
                              exported.db_path));
  }
  if (workload::IgnoresRecords(work.find_mode)) {
    PrintNote("MIOPEN_FIND_MODE=NORMAL searches in spite of a record; unset it");
  }
}

std::string FormatText(const LoggedWorkload& work, const Exported& exported) {
  const auto problems = [&](Outcome outcome) { return Counted(exported.Count(outcome), "problem", "problems"); };
  std::string out = absl::StrFormat("Exported %s of %d for %s\n", problems(Outcome::kExported),
                                    exported.outcomes.size(), DescribeSetting(work.ranker, Operation::kConvolution));
  const auto add = [&](Outcome outcome, const std::string& text) {
    if (exported.Count(outcome) > 0) absl::StrAppendFormat(&out, "  %s %s\n", problems(outcome), text);
  };
  add(Outcome::kExported, "predicted in " + exported.db_path);
  add(Outcome::kToTune, "left to tune in " + exported.tune_path + ": the pick is not sure (--all exports those too)");
  add(Outcome::kHasRecord, "with a record already");
  add(Outcome::kNoSolver, "with no solver within the limits");
  add(Outcome::kNotConvolution, "for which MIOpen keeps no record");
  absl::StrAppendFormat(&out, "\nFor MIOpen to read the folder:\n  export MIOPEN_USER_DB_PATH=%s\n",
                        ShellWord(exported.folder.string()));
  if (exported.Count(Outcome::kToTune) > 0) {
    absl::StrAppendFormat(&out, "To measure the rest, on the GPU:\n  sh %s\n", ShellWord(exported.tune_path));
  }
  return out;
}

std::string FormatJson(const LoggedWorkload& work, const Exported& exported) {
  std::string out;
  JsonWriter json(out);
  const auto path_if = [&](Outcome outcome, const std::string& path) {
    return exported.Count(outcome) > 0 ? std::optional(path) : std::nullopt;
  };
  json.Object([&] {
    json.Field("device", work.ranker.device().Name());
    json.Field("miopen_version", FormatVersion(work.ranker.miopen_version()));
    json.Key("environment").Object([&] { json.Field("MIOPEN_USER_DB_PATH", exported.folder.string()); });
    json.Field("file", path_if(Outcome::kExported, exported.db_path));
    json.Field("tune_file", path_if(Outcome::kToTune, exported.tune_path));
    json.Field("exported", exported.Count(Outcome::kExported));
    json.Field("to_tune", exported.Count(Outcome::kToTune));
    size_t index = 0;
    json.Key("problems").Objects(work.diagnosis.problems, [&](const workload::ProblemDiagnosis& problem) {
      json.Field("problem", FormatKey(problem.logged->problem));
      json.Field("outcome", workload::kOutcomeNames[static_cast<size_t>(exported.outcomes[index++])]);
    });
  });
  return out;
}

absl::StatusOr<Exit> Export(const ExportFlags& flags) {
  if (flags.workload.log.empty()) return BadInput("LOG is required, unless with --undo");
  FP_ASSIGN_OR_RETURN(const std::unique_ptr<const LoggedWorkload> work, OpenWorkload(flags.workload));
  if (!work->ranker.catalogue_info(Operation::kConvolution).has_miopen_files) {
    return BadInput("MIOpen can run only the solvers of the miopen catalogue, on an AMD device");
  }
  FP_ASSIGN_OR_RETURN(const workload::Build build, work->build);
  if (build.version < kMiopenVersions.front()) {
    return BadInput("cannot export for MIOpen %s: the oldest known is %s", FormatVersion(build.version),
                    FormatVersion(kMiopenVersions.front()));
  }
  std::error_code error;
  fs::create_directories(flags.workload.out, error);
  const fs::path folder = error ? fs::path() : fs::canonical(flags.workload.out, error);
  if (error) return BadInput("%s: cannot make the folder: %s", flags.workload.out, error.message());

  Exported exported{folder, folder / UserFindDbName(work->file_base, build), folder / kTuneFile};
  FP_ASSIGN_OR_RETURN(exported.outcomes, ExportPredictions(work->diagnosis, flags.all, exported.db_path));
  FP_RETURN_IF_ERROR(WriteTuneFile(work->diagnosis, exported));
  NoteRisks(*work, exported);
  Print(flags.workload.shared.json ? FormatJson(*work, exported) : FormatText(*work, exported));
  return Exit::kFine;
}

absl::StatusOr<Exit> Undo(const WorkloadFlags& flags) {
  FP_ASSIGN_OR_RETURN(const std::vector<std::string> paths, ListFolder(flags.out));
  int64_t removed = 0;
  for (const std::string& path : paths) {
    std::error_code ignored;
    if (BaseName(path) == kTuneFile) fs::remove(path, ignored);
    if (!path.ends_with(".ufdb.txt") || !fs::exists(Predictions::PathFor(path), ignored)) continue;
    FP_ASSIGN_OR_RETURN(const int64_t count, workload::RemovePredictions(path));
    removed += count;
  }
  std::string out;
  if (JsonWriter json(out); flags.shared.json) {
    json.Object([&] { json.Field("removed", removed); });
  } else {
    out = absl::StrFormat("Removed %s from %s\n", Counted(removed, "predicted record", "predicted records"), flags.out);
  }
  Print(out);
  return Exit::kFine;
}

}  // namespace

Command ExportCommand() {
  const auto flags = std::make_shared<ExportFlags>();
  Command command{
      .name = "export",
      .summary = "Write a workload's picks as a user find-db, so that stock MIOpen skips its search.",
      .details =
          "Only problems without a record are written, and by default only confident picks; the rest become driver\n"
          "commands to tune. A side file marks the predictions. MIOPEN_FIND_MODE=NORMAL searches all the same, and\n"
          "kernels still have to be compiled.\n\n"
          "Example:\n"
          "  firstpick export run.log --out ~/.config/miopen\n"
          "  firstpick export --undo --out ~/.config/miopen",
      .flags = {{"LOG", "", "As for `report`.", &flags->workload.log},
                {"--out", "DIR", "The folder of user databases. Records that it has stay.", &flags->workload.out, true},
                {"--build", "X.Y.Z.TWEAK", "MIOpen's build. Default: from the log, or an existing file's name.",
                 &flags->workload.build},
                {"--all", "", "Export the picks that are not confident too.", &flags->all},
                {"--undo", "", "Remove the folder's predictions, and keep its measurements.", &flags->undo}},
      .run = [flags] { return flags->undo ? Undo(flags->workload) : Export(*flags); }};
  flags->workload.shared.AddAll(command);
  return command;
}

}  // namespace firstpick::cli
