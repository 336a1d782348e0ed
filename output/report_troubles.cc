#include <algorithm>

#include "absl/strings/str_format.h"
#include "engine/base/text.h"
#include "output/report_findings.h"
#include "output/report_summary.h"

namespace firstpick::output {
namespace {

using workload::Activity;
using workload::Log;
using workload::LoggedTrouble;
using workload::Trouble;

struct Meaning {
  std::string_view what;
  std::string_view remedy;
};

// By Trouble.
constexpr std::array<Meaning, workload::kTroubleNames.size()> kMeanings = {{
    {"The GPU failed", "A kernel hung, ran into the driver's time limit, or touched memory that is not its own."},
    {"No GPU was found",
     "Check the driver, HIP_VISIBLE_DEVICES, and on Linux that /dev/kfd and /dev/dri are there and may be opened."},
    {"Memory ran out", "A smaller batch or image needs less, and so does a solver with less workspace."},
    {"This ROCm or PyTorch has no kernels for the GPU",
     "No choice of solver can help. Install a build that names its architecture, and check any "
     "HSA_OVERRIDE_GFX_VERSION."},
    {"MIOpen failed to compile a kernel",
     "Usually ROCm's compiler does not match the library or does not know the GPU; the lines around this one have its "
     "message."},
    {"MIOpen cannot use its databases or its kernel cache",
     "So it fails, or searches and compiles again in every run. Point MIOPEN_USER_DB_PATH and MIOPEN_CUSTOM_CACHE_DIR "
     "at a local folder that you can write."},
    {"MIOpen found no solver that works for a problem",
     "An error before it, or a MIOPEN_DEBUG_ variable that turns solvers off, is the usual cause."},
    {"The program failed", "The log gives no cause that firstpick knows."},
    {"A library reported an error that firstpick does not know", "Look into it before anything below."},
    {"A solver failed in MIOpen's search and was dropped",
     "The search went on with the others, so the program runs, though perhaps not on the fastest solver."},
    {"This MIOpen lacks its Composable Kernel library for the GPU",
     "It falls to other solvers, which are often slower, and so does this report. Install a ROCm build that has the "
     "library."},
    {"MIOpen is tuning solvers' parameters",
     "That can take minutes for each problem and is in no estimate here. torch.backends.cudnn.benchmark = True and "
     "MIOPEN_FIND_ENFORCE ask for it."},
    {"MIOpen has no file of precompiled kernels for the GPU",
     "That is harmless, but each kernel is compiled at its first use."},
}};

std::string WhatHappened(const Log& log, const LoggedTrouble& trouble) {
  if (trouble.kind == Trouble::kCompilationFailed && !log.uncompiled_kernel.empty()) {
    return "MIOpen failed to compile the kernel " + log.uncompiled_kernel;
  }
  std::string text(kMeanings[static_cast<size_t>(trouble.kind)].what);
  if (trouble.kind != Trouble::kGpuFailed && trouble.kind != Trouble::kOutOfMemory) return text;
  if (trouble.activity.stage == Activity::Stage::kTuning) return text + " while MIOpen was tuning a solver";
  return trouble.activity.stage == Activity::Stage::kSearching ? text + " in MIOpen's search" : text;
}

std::string RemedyOf(const Log& log, const LoggedTrouble& trouble) {
  if (trouble.kind == Trouble::kCompilationFailed && !log.missing_header.empty()) {
    const bool is_standard = log.missing_header.find('.') == std::string::npos;
    return absl::StrFormat("Its compiler cannot find the header %s. Install %s.", Quoted(log.missing_header),
                           !is_standard     ? "ROCm's development package that has it"
                           : log.on_windows ? "Visual Studio's C++ build tools, which have the standard headers"
                                            : "the C++ standard headers, as in the package libstdc++-dev or g++");
  }
  if (trouble.kind == Trouble::kNoSolverFound && trouble.activity.warning) {
    const workload::WorkspaceWarning& warning = log.warnings[*trouble.activity.warning];
    return absl::StrFormat(
        "It had skipped %s for lack of workspace, and no other solver was left. The program must give it %s, and gave "
        "%s.",
        PlainOrQuoted(warning.solver), FormatBytes(warning.required_bytes), FormatBytes(warning.provided_bytes));
  }
  if (trouble.kind == Trouble::kGpuFailed && trouble.activity.stage == Activity::Stage::kTuning) {
    return "Tuning runs kernels that no ordinary call would. Turn it off: set torch.backends.cudnn.benchmark = False, "
           "and unset MIOPEN_FIND_ENFORCE.";
  }
  return std::string(kMeanings[static_cast<size_t>(trouble.kind)].remedy);
}

std::string WhereItDied(const Log& log, const Activity& activity) {
  if (!activity.problem) return "";
  const workload::LoggedProblem& logged = log.problems[*activity.problem];
  return absl::StrFormat(" It died in the last problem that it logged%s: %s (%s).",
                         activity.solver.empty() ? "" : ", on " + PlainOrQuoted(activity.solver), DescribeLayer(logged),
                         FormatKey(logged.problem));
}

}  // namespace

std::vector<Statement> DescribeTroubles(const Log& log) {
  std::vector<Statement> statements;
  if (const std::optional<LoggedTrouble>& crash = log.crash) {
    statements.push_back({absl::StrFormat("The run crashed. %s (line %d).%s %s", WhatHappened(log, *crash),
                                          crash->first_line, WhereItDied(log, crash->activity), RemedyOf(log, *crash)),
                          crash->first_text});
  }
  for (const LoggedTrouble& trouble : log.troubles) {
    if (log.crash && log.crash->kind == trouble.kind) continue;
    const std::string more = trouble.count > 1 ? ", and " + GroupDigits(trouble.count - 1) + " more" : "";
    statements.push_back({absl::StrFormat("%s (line %d%s). %s", WhatHappened(log, trouble), trouble.first_line, more,
                                          RemedyOf(log, trouble)),
                          trouble.kind <= Trouble::kSolverDropped ? trouble.first_text : ""});
  }
  return statements;
}

}  // namespace firstpick::output
