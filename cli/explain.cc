#include <memory>

#include "cli/commands.h"
#include "cli/console.h"
#include "cli/explain_triton.h"
#include "cli/shared_flags.h"
#include "engine/base/status.h"
#include "output/answers.h"
#include "output/explanation.h"
#include "workflows/batch.h"

namespace firstpick::cli {
namespace {

struct ExplainFlags {
  SharedFlags shared;
  std::string problem;
  bool all = false;
  bool triton = false;
  std::string page;
};

absl::StatusOr<Exit> Explain(const ExplainFlags& flags) {
  if (flags.triton) return ExplainTriton(flags.problem, flags.shared.json, flags.page);
  if (!flags.page.empty()) return BadInput("--html goes with --triton; `report` writes pages of other problems");
  FP_ASSIGN_OR_RETURN(const std::vector<Problem> problems, workflows::ReadProblems(flags.problem, PrintNote));
  FP_ASSIGN_OR_RETURN(const workflows::Choices choices, flags.shared.ToChoices());
  FP_ASSIGN_OR_RETURN(const Ranker ranker, OpenRankerForBatch(choices, "", PrintNote));
  Exit exit = Exit::kFine;
  std::vector<workflows::Explained> all;
  for (const Problem& problem : problems) {
    FP_ASSIGN_OR_RETURN(all.emplace_back(), workflows::Explain(ranker, problem, choices.limits));
    if (all.back().explanation.ranking.empty()) exit = Exit::kFindings;
    const auto warning = workflows::MemoryWarning(problem, all.back().explanation.ranking, ranker.device());
    if (warning) PrintWarning(*warning);
  }
  if (flags.shared.json || flags.all) {
    Print(flags.shared.json ? output::ExplanationsAsJson(ranker, all) : output::ExplanationsAsText(ranker, all));
    return exit;
  }
  for (const workflows::Explained& each : all) {
    Print((&each == all.data() ? "" : "\n") + output::SummariseExplanation(ranker, each, choices.limits));
  }
  return exit;
}

}  // namespace

Command ExplainCommand() {
  const auto flags = std::make_shared<ExplainFlags>();
  Command command{
      .name = "explain",
      .summary = "Show a problem's solvers, where each time comes from, and which change would let in more.",
      .details =
          "Example:\n"
          "  firstpick explain --device mi300x --max-workspace 0 'convfp16 -n 8 -c 64 -H 56 -W 56 -k 64 -F 1'",
      .flags = {{"PROBLEM", "", "A find-db key, or a MIOpenDriver command in quotes.", &flags->problem, true},
                {"--all", "",
                 "Add what drove each estimate, the nearest records, and the clause that rejects each solver.",
                 &flags->all}},
      .run = [flags] { return Explain(*flags); }};
  command.flags.push_back({"--triton", "",
                           "PROBLEM is `all` or part of a Triton kernel's name: show what exec has timed.",
                           &flags->triton});
  command.flags.push_back({"--html", "FILE", "With --triton, also write a page.", &flags->page});
  flags->shared.AddAll(command);
  return command;
}

}  // namespace firstpick::cli
