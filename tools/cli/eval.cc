#include <memory>

#include "engine/base/file.h"
#include "engine/base/status.h"
#include "engine/base/text.h"
#include "engine/eval/score.h"
#include "tools/cli/commands.h"
#include "tools/cli/console.h"
#include "tools/cli/json.h"
#include "tools/cli/measured_file.h"
#include "tools/cli/table.h"

namespace firstpick::cli {
namespace {

struct EvalFlags {
  SharedFlags shared;
  std::vector<std::string> files;
  std::string holdout;
};

struct FileScore {
  std::string path;
  std::string device;
  std::string version;
  Score score;
};

void WriteScoreFields(JsonWriter& json, const Score& score) {
  json.Field("records", score.records);
  json.Field("entries", score.entries);
  json.Field("regret", score.Regret());
  json.Field("least_regret", score.LeastRegret());
  json.Field("top1", score.Top1());
  json.Field("over_2x", score.OverTwice());
  json.Field("unlisted", score.Unlisted());
  json.Field("recall", score.Recall());
  json.Field("workspace", score.Workspace());
  json.Field("time_error", score.TimeError());
  json.Field("coverage", score.Coverage());
}

std::string AsJson(std::span<const FileScore> files, const Score& total) {
  std::string out;
  JsonWriter json(out);
  json.Object([&] {
    WriteScoreFields(json, total);
    json.Key("files").Objects(files, [&](const FileScore& file) {
      json.Field("file", file.path);
      json.Field("device", file.device);
      json.Field("miopen_version", file.version);
      WriteScoreFields(json, file.score);
    });
  });
  return out;
}

std::string AsTable(std::span<const FileScore> files, const Score& total) {
  Table table({"file", "device", "MIOpen", ">records", ">regret", ">least", ">top-1", ">over 2x", ">unlisted",
               ">recall", ">workspace", ">time error", ">coverage"});
  const auto ratio = [](std::optional<double> value) { return value ? absl::StrFormat("%.4f", *value) : "-"; };
  const auto share = [](std::optional<double> value) { return value ? absl::StrFormat("%.2f%%", 100 * *value) : "-"; };
  const auto add = [&](std::string_view name, std::string_view device, std::string_view version, const Score& s) {
    table.AddRow({name, device, version, GroupDigits(s.records), ratio(s.Regret()), ratio(s.LeastRegret()),
                  share(s.Top1()), share(s.OverTwice()), share(s.Unlisted()), share(s.Recall()), share(s.Workspace()),
                  share(s.TimeError()), share(s.Coverage())});
  };
  for (const FileScore& file : files) add(BaseName(file.path), file.device, file.version, file.score);
  if (files.size() > 1) add("all", "", "", total);
  std::string out;
  table.AppendTo(out);
  return out;
}

absl::StatusOr<Exit> Eval(const EvalFlags& flags) {
  FP_ASSIGN_OR_RETURN(const std::optional<Holdout> holdout, ParseOptionalHoldout(flags.holdout));
  if (!flags.shared.databases.empty()) PrintNote("--db is not used: a ranker is always scored with databases off");
  std::vector<FileScore> scores;
  Score total;
  for (const std::string& path : flags.files) {
    FP_ASSIGN_OR_RETURN(const MeasuredFile file, OpenMeasuredFile(path, flags.shared));
    FP_ASSIGN_OR_RETURN(const Ranker ranker, OpenRanker(file.options));
    const Score score = ScoreRanker(ranker.engine(Operation::kConvolution), file.records, holdout);
    total.Add(score);
    scores.push_back({path, ranker.device().Name(), FormatVersion(ranker.miopen_version()), score});
  }
  Print(flags.shared.json ? AsJson(scores, total) : AsTable(scores, total));
  return Exit::kFine;
}

}  // namespace

Command EvalCommand() {
  const auto flags = std::make_shared<EvalFlags>();
  Command command{
      .name = "eval",
      .summary = "Score the ranker against measured times, with databases off.",
      .details =
          "Figures (entries with a time of zero are dropped first):\n"
          "  regret      geometric mean of time(pick) / time(best), among the solvers that a record lists\n"
          "  least       the regret of a perfect ranker under the same rules, which may veto a record's best\n"
          "  top-1       records where the pick is the best; over 2x: where it is more than twice as slow\n"
          "  unlisted    records whose first pick has no entry; regret alone hides these\n"
          "  recall      entries that the rules admit\n"
          "  workspace   admitted entries whose workspace is at least the recorded one, and within 1 KiB of it\n"
          "  time error  median of |predicted / measured - 1|\n"
          "  coverage    measured times inside the 80% interval\n\n"
          "Without --miopen-version, a file's version comes from its name, or else from its entries.\n"
          "A model flatters itself on the layers that it was trained on. For a fair score:\n"
          "  firstpick train my.ufdb.txt --holdout 1/5 --out my.fpm\n"
          "  firstpick eval my.ufdb.txt --holdout 1/5 --model my.fpm",
      .flags = {{"FINDDB", "", "Find-dbs, plain or .bz2.", &flags->files, true},
                {"--holdout", "I/N", "Score only part I of N of the layers.", &flags->holdout}},
      .run = [flags] { return Eval(*flags); }};
  flags->shared.AddCatalogueFlags(command);
  flags->shared.AddLayerFlags(command);
  return command;
}

}  // namespace firstpick::cli
