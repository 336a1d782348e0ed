#include "cli/completion.h"

#include <algorithm>

#include "backends/loader/loader.h"
#include "firstpick/catalogues.h"

namespace firstpick::cli {
namespace {

using Words = std::vector<std::string>;

Words Devices(const DeviceTable& devices) {
  Words names(devices.architectures().begin(), devices.architectures().end());
  for (const DeviceTable::Product& product : devices.products()) names.push_back(product.device.product);
  return names;
}

Words Solvers(const DeviceTable& devices) {
  Words names;
  for (const CatalogueInfo& info : BuiltInCatalogues()) {
    const auto catalogue = LoadCatalogue(info.name, {}, devices);
    if (!catalogue.ok()) continue;
    for (const rules::SolverRule& rule : (*catalogue)->rules()) names.push_back(rule.solver.name);
  }
  return names;
}

Words ValuesOf(std::string_view flag) {
  if (flag == "--backend") return {kBackendNames.begin(), kBackendNames.end()};
  if (flag == "--catalog") {
    Words names;
    for (const CatalogueInfo& info : BuiltInCatalogues()) names.push_back(info.name);
    return names;
  }
  if (flag == "--miopen-version") {
    Words versions;
    for (const Version version : kMiopenVersions) versions.push_back(FormatVersion(version));
    return versions;
  }
  const absl::StatusOr<DeviceTable> devices = DeviceTable::BuiltIn();
  if (!devices.ok()) return {};
  if (flag == "--device") return Devices(*devices);
  return flag == "--solver" || flag == "--exclude" ? Solvers(*devices) : Words();
}

Words Candidates(const Command& program, std::span<const char* const> before, std::string_view partial) {
  const Command* command = &program;
  for (const std::string_view word : before) {
    const auto chosen = std::ranges::find(command->subcommands, word, &Command::name);
    if (chosen != command->subcommands.end()) command = &*chosen;
  }
  const auto flag = std::ranges::find(command->flags, before.empty() ? "" : before.back(), &Flag::name);
  if (flag != command->flags.end() && !flag->value_name.empty()) return ValuesOf(flag->name);

  Words words;
  if (partial.starts_with('-')) {
    words.emplace_back("--help");
    if (command == &program) words.emplace_back("--version");
    for (const Flag& known : command->flags) words.push_back(known.name);
  } else {
    for (const Command& subcommand : command->subcommands) words.push_back(subcommand.name);
  }
  return words;
}

}  // namespace

std::vector<std::string> Complete(const Command& program, std::span<const char* const> words) {
  if (words.empty()) return {};
  const std::string_view partial = words.back();
  Words candidates = Candidates(program, words.first(words.size() - 1), partial);
  std::erase_if(candidates, [&](const std::string& word) { return word.empty() || !word.starts_with(partial); });
  std::ranges::sort(candidates);
  candidates.erase(std::unique(candidates.begin(), candidates.end()), candidates.end());
  return candidates;
}

}  // namespace firstpick::cli
