#include <memory>

#include "cli/console.h"
#include "cli/db.h"
#include "engine/base/status.h"
#include "engine/base/text.h"
#include "output/databases.h"

namespace firstpick::cli {
namespace {

struct MergeFlags {
  SharedFlags shared;
  std::vector<std::string> files;
  std::string out;
  std::string policy = "fastest";
};

absl::StatusOr<Exit> Merge(const MergeFlags& flags) {
  const std::optional<MergePolicy> policy = ParseEnum<MergePolicy>(kMergePolicyNames, flags.policy);
  if (!policy) return BadInput("--policy: %s is not fastest, median, first or last", Quoted(flags.policy));
  FP_ASSIGN_OR_RETURN(workflows::Choices choices, flags.shared.ToChoices());
  FP_ASSIGN_OR_RETURN(const Merged merged,
                      MergeDatabases({flags.files, flags.out, *policy, std::move(choices)}, PrintNote));
  Print(flags.shared.json ? output::MergeAsJson(merged) : output::MergeAsText(merged));
  return Exit::kFine;
}

}  // namespace

Command DbMergeCommand() {
  const auto flags = std::make_shared<MergeFlags>();
  Command command{
      .name = "merge",
      .summary = "Join find-dbs or perf-dbs, from many nodes or from several MIOpen versions.",
      .details =
          "Policies, for a problem that several files have:\n"
          "  fastest  every solver, with its least time\n"
          "  median   every solver, with its median time\n"
          "  first    the first file's whole record\n"
          "  last     the last file's whole record\n"
          "Perf-dbs keep every solver, with the last file's parameters, or with `first` the first file's.\n\n"
          "The result is for --miopen-version, else the version in the output's name, else the newest in the inputs'.\n"
          "Files of another version are converted: solvers are renamed or dropped, and workspace is computed anew.\n\n"
          "Example: firstpick db merge node*/*.ufdb.txt --policy median --out all.ufdb.txt",
      .flags = {{"FILE", "", "Find-dbs or text perf-dbs, plain or packed.", &flags->files, true},
                {"--out", "FILE",
                 "The result. An earlier one is kept as FILE.orig; to add to it, name it as an input too.", &flags->out,
                 true},
                {"--policy", "NAME", "fastest, median, first or last. Default: fastest.", &flags->policy}},
      .run = [flags] { return Merge(*flags); }};
  flags->shared.AddCatalogueFlags(command);
  return command;
}

}  // namespace firstpick::cli
