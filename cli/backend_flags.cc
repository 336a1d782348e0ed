#include "cli/backend_flags.h"

#include <cstdlib>
#include <new>

#include "cli/console.h"
#include "engine/base/status.h"
#include "engine/base/text.h"
#include "engine/miopen/environment.h"

namespace firstpick::cli {
namespace {

std::string Variable(const char* name) {
  const char* const value = std::getenv(name);
  return value != nullptr ? value : "";
}

}  // namespace

void BackendFlags::AddPluginPath(Command& command) {
  command.flags.push_back({"--plugin-path", "DIR", "Look for backend plugins here first. Repeatable.", &plugin_path});
}

void BackendFlags::AddAll(Command& command, const std::string& default_backend) {
  name = default_backend;
  const std::string usual = name.empty() ? "" : " Default: " + name + ".";
  command.flags.insert(
      command.flags.end(),
      {{"--backend", "NAME", "hip, level-zero or cpu." + usual, &name, name.empty()},
       {"--gpu", "N", "Which of the backend's devices. Default: 0.", &ordinal},
       {"--cache", "DIR", "For compiled kernels and first-use checks. Default: ~/.cache/firstpick.", &cache},
       {"--no-cache", "", "Keep neither on disk.", &no_cache}});
  AddPluginPath(command);
}

std::vector<std::string> BackendFlags::PluginPath() const {
  std::vector<std::string> folders = plugin_path;
  const std::string variable = Variable("FIRSTPICK_PLUGIN_PATH");
  for (std::string_view rest = variable; !rest.empty();) {
    if (const std::string_view folder = TakeUntil(rest, ':'); !folder.empty()) folders.emplace_back(folder);
  }
  return folders;
}

absl::StatusOr<Runner> BackendFlags::OpenRunner(const workflows::Choices& choices) const {
  // A backend reports a problem that it has no room for, and goes on to the next.
  std::set_new_handler(nullptr);
  const int index = ordinal.empty() ? 0 : ParseNumber<int>(ordinal).value_or(-1);
  if (index < 0) return BadInput("--gpu: %s is not a number from 0", Quoted(ordinal));
  const BackendOptions backend{.name = name,
                               .plugin_path = PluginPath(),
                               .ordinal = index,
                               .cache_folder = no_cache        ? ""
                                               : cache.empty() ? Environment::OfThisProcess().CacheFolder()
                                                               : cache};
  FP_ASSIGN_OR_RETURN(Runner runner, Runner::Create(backend, choices.options, PrintWarning));
  for (const std::string& note : runner.ranker().notes()) PrintNote(note);
  FP_RETURN_IF_ERROR(workflows::CheckLimits(choices.limits, runner.ranker()));
  return runner;
}

absl::StatusOr<Exit> ReportRunFailure(const absl::Status& status) {
  if (absl::IsInvalidArgument(status) || absl::IsUnavailable(status) || absl::IsResourceExhausted(status))
    return status;
  PrintError(MessageOf(status));
  return Exit::kFindings;
}

}  // namespace firstpick::cli
