#include "output/runs.h"

#include "engine/base/status.h"
#include "engine/base/text.h"
#include "output/words.h"

namespace firstpick::output {
namespace {

std::string FormatShard(Shard shard) { return absl::StrFormat("%d/%d", shard.index, shard.count); }

std::string AfterTuning(const workflows::TuneResult& result) {
  const TuneTally& tally = result.tally;
  const workflows::TuneRequest& request = *result.request;
  if (tally.interrupted) return "Interrupted; the same command resumes.";
  if (request.shard) return "Next, once all shards are done: firstpick db merge FILE... --out FINDDB";
  std::string next =
      absl::StrFormat("Next: firstpick train %s --device %s --catalog %s", ShellWord(request.tuning.out),
                      result.ranker->device().ExactName(), ShellWord(result.ranker->catalog(Operation::kConvolution)));
  for (const std::string& folder : request.choices.options.rule_folders)
    next.append(" --rules ").append(ShellWord(folder));
  return next + " --out MODEL";
}

}  // namespace

std::string AsJson(const workflows::RunOutcome& outcome) {
  return JsonLine([&](JsonWriter& json) {
    json.Field("problem", FormatKey(outcome.problem));
    json.Field("device", outcome.device->Name());
    json.Field("backend", outcome.backend->name);
    json.Field("product", outcome.backend->product);
    json.Field("solver", outcome.solution.solver->name);
    if (!outcome.solution.config.empty()) json.Field("config", outcome.solution.config);
    json.Field("workspace_bytes", outcome.solution.workspace_bytes);
    json.Field("expected_ms", outcome.solution.time_ms);
    json.Field("source", NameOf(outcome.solution.source));
    json.Field("verified", outcome.verification.has_value());
    if (outcome.verification) json.Field("compared", outcome.verification->compared);
    if (!outcome.mismatch.ok()) return json.Field("error", MessageOf(outcome.mismatch));
    json.Field("time_ms", outcome.timing.median_ms);
    json.Field("time_min_ms", outcome.timing.min_ms);
    json.Field("time_max_ms", outcome.timing.max_ms);
    json.Field("repeats", outcome.timing.repeats);
    json.Field("tflops", outcome.Teraflops());
  });
}

std::string AsText(const workflows::RunOutcome& outcome) {
  const auto& [problem, device, backend, solution, verification, mismatch, timing] = outcome;
  std::string out = absl::StrFormat("%s on %s (%s, %s)\n  solver    %s, with %s of workspace; expected %s (%s)\n",
                                    FormatKey(problem), backend->name, backend->product, device->Name(),
                                    solution.solver->Label(), FormatBytes(solution.workspace_bytes),
                                    FormatMilliseconds(solution.time_ms), NameOf(solution.source));
  if (!mismatch.ok()) return out + absl::StrFormat("  WRONG     %s\n", mismatch.message());
  if (verification) {
    absl::StrAppendFormat(&out, "  verified  all %s elements written, %s compared with the reference, guards intact\n",
                          GroupDigits(verification->elements), GroupDigits(verification->compared));
  }
  absl::StrAppendFormat(&out, "  time      min %s, median %s, max %s over %s\n  rate      %.3g TFLOP/s\n",
                        FormatMilliseconds(timing.min_ms), FormatMilliseconds(timing.median_ms),
                        FormatMilliseconds(timing.max_ms), Counted(timing.repeats, "repeat", "repeats"),
                        outcome.Teraflops());
  return out;
}

std::string AsJson(const workflows::TuneResult& result) {
  const TuneTally& tally = result.tally;
  const workflows::TuneRequest& request = *result.request;
  return JsonLine([&](JsonWriter& json) {
    json.Field("out", request.tuning.out);
    json.Field("device", result.ranker->device().Name());
    json.Field("tuned", tally.tuned);
    json.Field("resumed", tally.resumed);
    json.Field("unmeasured", tally.unmeasured);
    json.Field("measurements", tally.measured);
    json.Field("too_slow", tally.too_slow);
    json.Field("refused", tally.refused);
    json.Field("wrong", tally.wrong);
    json.Field("interrupted", tally.interrupted);
    json.Field("bad_lines", result.bad_lines);
    if (!request.shard) return;
    json.Field("shard", FormatShard(*request.shard));
    json.Field("share", result.work.share);
    json.Field("split", result.work.split);
  });
}

std::string AsText(const workflows::TuneResult& result) {
  const TuneTally& tally = result.tally;
  const workflows::TuneRequest& request = *result.request;
  std::string text;
  if (request.shard) {
    text = absl::StrFormat("Shard %s: %s, %.1f%% of the expected cost, of split %s.\n", FormatShard(*request.shard),
                           Counted(std::ssize(result.work.problems), "problem", "problems"), 100 * result.work.share,
                           result.work.split);
  }
  absl::StrAppendFormat(&text,
                        "Problems: %d tuned, %d already in %s, %d without a time.\n"
                        "Solvers: %d verified and timed, %d too slow to try, %d refused, %d wrong.\n%s\n",
                        tally.tuned, tally.resumed, request.tuning.out, tally.unmeasured, tally.measured,
                        tally.too_slow, tally.refused, tally.wrong, AfterTuning(result));
  return text;
}

}  // namespace firstpick::output
