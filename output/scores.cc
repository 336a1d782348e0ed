#include "output/scores.h"

#include "absl/strings/str_format.h"
#include "engine/base/text.h"
#include "engine/io/file.h"
#include "engine/io/table.h"
#include "output/words.h"

namespace firstpick::output {
namespace {

using workflows::FileScore;

Score Total(std::span<const FileScore> files) {
  Score total;
  for (const FileScore& file : files) total.Add(file.score);
  return total;
}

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
  json.Field("unlisted_in_full", score.UnlistedInFull());
  json.Field("pick_confidence", score.MeanConfidence());
  json.Field("near_best", score.NearBest());
  json.Field("near_best_at_90", score.NearBestAt90());
  json.Field("shortlist_size", score.ShortlistSize());
  json.Field("shortlist_regret", score.ShortlistRegret());
}

void WriteCheck(JsonWriter& json, const workflows::GainCheck& check) {
  for (const auto& [name, score] : {std::pair("before", &check.before), std::pair("after", &check.after)}) {
    json.Key(name).Object([&json, score = score] {
      json.Field("records", score->records);
      json.Field("regret", score->Regret());
      json.Field("top1", score->Top1());
      json.Field("time_error", score->TimeError());
    });
  }
  json.Field("worse", check.Objection().has_value());
}

std::string FormatRegret(std::optional<double> regret) { return regret ? absl::StrFormat("%.4f", *regret) : "-"; }
std::string FormatShare(std::optional<double> share) { return FormatPercent(share, 2); }

}  // namespace

std::string ScoresAsTables(std::span<const FileScore> files) {
  Table picks({"file", "device", "MIOpen", ">records", ">regret", ">least", ">top-1", ">over 2x", ">unlisted",
               ">recall", ">workspace", ">time error", ">coverage"});
  Table doubts({"file", ">confidence", ">near best", ">at 90%", ">shortlist", ">its regret"});
  const auto add = [&](std::string_view name, std::string_view device, std::string_view version, const Score& s) {
    picks.AddRow({name, device, version, GroupDigits(s.records), FormatRegret(s.Regret()),
                  FormatRegret(s.LeastRegret()), FormatShare(s.Top1()), FormatShare(s.OverTwice()),
                  FormatShare(s.Unlisted()), FormatShare(s.Recall()), FormatShare(s.Workspace()),
                  FormatShare(s.TimeError()), FormatShare(s.Coverage())});
    const std::optional<double> size = s.ShortlistSize();
    doubts.AddRow({name, FormatShare(s.MeanConfidence()), FormatShare(s.NearBest()), FormatShare(s.NearBestAt90()),
                   size ? absl::StrFormat("%.2f", *size) : "-", FormatRegret(s.ShortlistRegret())});
  };
  for (const FileScore& file : files) {
    add(BaseName(file.path), file.device, file.version, file.score);
    for (const FileScore::Group& group : file.groups) add("  " + group.name, "", "", group.score);
  }
  if (files.size() > 1) add("all", "", "", Total(files));
  std::string out;
  picks.AppendTo(out);
  out += '\n';
  doubts.AppendTo(out);
  return out;
}

std::string ScoresAsJson(std::span<const FileScore> files) {
  return JsonLine([&](JsonWriter& json) {
    WriteScoreFields(json, Total(files));
    json.Key("files").Objects(files, [&](const FileScore& file) {
      json.Field("file", file.path);
      json.Field("device", file.device);
      json.Field("miopen_version", file.version);
      WriteScoreFields(json, file.score);
      json.Key("groups").Objects(file.groups, [&](const FileScore::Group& group) {
        json.Field("group", group.name);
        WriteScoreFields(json, group.score);
      });
    });
  });
}

void WriteModelFields(JsonWriter& json, const workflows::TrainedModel& model) {
  json.Field("device", model.device);
  json.Field("miopen_version", FormatVersion(model.version));
  json.Field("records", model.records);
  json.Field("solvers", model.solvers);
  json.Field("trees", model.trees);
  if (model.check) WriteCheck(json, *model.check);
}

std::string AsJson(const workflows::TrainResult& result) {
  return JsonLine([&](JsonWriter& json) {
    json.Field("file", result.bytes ? std::optional(result.file) : std::nullopt);
    json.Field("bytes", result.bytes);
    json.Key("models").Objects(result.models,
                               [&](const workflows::TrainedModel& model) { WriteModelFields(json, model); });
  });
}

std::string AsText(const workflows::TrainResult& result) {
  Table models({"device", "MIOpen", ">records", ">solvers", ">trees"});
  Table checks({"on unseen layers", "", ">records", ">regret", ">top-1", ">time error"});
  bool checked = false;
  for (const workflows::TrainedModel& model : result.models) {
    models.AddRow({model.device, FormatVersion(model.version), GroupDigits(model.records), GroupDigits(model.solvers),
                   GroupDigits(model.trees)});
    if (!model.check) continue;
    checked = true;
    for (const auto& [name, score] :
         {std::pair("before", &model.check->before), std::pair("after", &model.check->after)}) {
      checks.AddRow({model.device, name, GroupDigits(score->records), FormatRegret(score->Regret()),
                     FormatShare(score->Top1()), FormatShare(score->TimeError())});
    }
  }
  std::string out;
  models.AppendTo(out);
  if (checked) checks.AppendTo(out += '\n');
  if (result.bytes)
    absl::StrAppendFormat(&out, "Wrote %s (%s). Use it with --model.\n", result.file, FormatBytes(*result.bytes));
  return out;
}

}  // namespace firstpick::output
