#include <memory>

#include "cli/backend_flags.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "engine/base/status.h"
#include "output/inventory.h"

namespace firstpick::cli {
namespace {

absl::StatusOr<Exit> Devices(bool json, const BackendFlags& backend) {
  FP_ASSIGN_OR_RETURN(const workflows::DeviceList list, workflows::ListDevices(backend.PluginPath()));
  Print(json ? output::AsJson(list) : output::AsText(list));
  return Exit::kFine;
}

}  // namespace

Command DevicesCommand() {
  const auto json = std::make_shared<bool>(false);
  const auto backend_flags = std::make_shared<BackendFlags>();
  Command command{
      .name = "devices",
      .summary = "List the known GPUs, and the GPUs and backends of this machine.",
      .details =
          "--device takes a product (mi300x), an architecture (gfx942), an architecture with HIP's multiprocessor\n"
          "count (gfx942:80), or a database's base name (gfx942130). Rates are nominal peaks.\n\n"
          "Example:\n"
          "  firstpick devices --json",
      .flags = {{"--json", "", "Print JSON.", json.get()}},
      .run = [json, backend_flags] { return Devices(*json, *backend_flags); }};
  backend_flags->AddPluginPath(command);
  return command;
}

}  // namespace firstpick::cli
