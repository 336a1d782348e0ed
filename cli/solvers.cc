#include <memory>

#include "cli/backend_flags.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/shared_flags.h"
#include "engine/base/status.h"
#include "output/inventory.h"

namespace firstpick::cli {
namespace {

absl::StatusOr<Exit> Solvers(const SharedFlags& flags, const BackendFlags& backend) {
  FP_ASSIGN_OR_RETURN(const workflows::Choices choices, flags.ToChoices());
  FP_ASSIGN_OR_RETURN(const workflows::SolverList list, ListSolvers(choices, backend.PluginPath()));
  Print(flags.json ? output::AsJson(list) : output::AsText(list));
  return Exit::kFine;
}

}  // namespace

Command SolversCommand() {
  const auto flags = std::make_shared<SharedFlags>();
  const auto backend_flags = std::make_shared<BackendFlags>();
  Command command{.name = "solvers",
                  .summary = "List a catalogue's solvers.",
                  .details =
                      "Lists the solvers of every version and architecture, unless --miopen-version or --device\n"
                      "narrows that. With --rules it also checks your rule files.\n\n"
                      "Example:\n"
                      "  firstpick solvers --device gfx1100 --miopen-version 3.4",
                  .run = [flags, backend_flags] { return Solvers(*flags, *backend_flags); }};
  backend_flags->AddPluginPath(command);
  flags->AddCatalogueFlags(command);
  return command;
}

}  // namespace firstpick::cli
