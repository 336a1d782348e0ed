#include "engine/miopen/log_messages.h"

#include <cmath>

#include "engine/miopen/scanning.h"

namespace firstpick::workload {
namespace {

using scanning::Find;
using scanning::Has;
using scanning::kNone;
using scanning::LeadingName;
using scanning::SkipPast;

constexpr size_t kLongestName = 300;
constexpr size_t kMostTimed = 64;

std::optional<double> LeadingTime(std::string_view text) {
  const std::optional<double> ms = ParseNumber<double>(text.substr(0, text.find_first_not_of("0123456789.e+-")));
  return ms && *ms > 0 && std::isfinite(*ms) ? ms : std::nullopt;
}

void ReadFileNames(std::string_view text, Log& log) {
  for (size_t at = 0; (at = Find(text, "gfx")) != kNone;) {
    const std::string_view base = LeadingName(text.substr(at), "_-+");
    const std::optional<FileName> name = ParseFileName(text.substr(at));
    text.remove_prefix(at + base.size());
    if (log.system_file_base.empty() && (text.starts_with(".HIP.fdb") || text.starts_with(".db"))) {
      log.system_file_base = base;
    }
    if (!name || log.build_is_from_a_file) continue;
    if (log.file_base.empty() || name->build) log.file_base = name->base;
    // The name that MIOpen looked for is surer than one put together from its version.
    log.build_is_from_a_file = name->build.has_value();
    if (name->build) log.build = name->build;
  }
}

}  // namespace

void ReadSetting(std::string_view message, Log& log) {
  if (std::string_view rest = message; SkipPast(rest, "Raw device name: ") || SkipPast(rest, "found for device ")) {
    std::string_view name = LeadingName(rest, ":+-");
    ConsumeSuffix(name, ":");
    if (log.device.empty()) log.device = name;
    if (log.other_device.empty() && LeadingName(name) != LeadingName(log.device)) log.other_device = name;
  }
  // The folder of compiled kernels is named for the build too.
  if (std::string_view rest = message;
      !log.build && (SkipPast(rest, "MIOpen version ") || SkipPast(rest, ".cache/miopen/"))) {
    log.build = TakeBuild(rest);
  }
  if (std::string_view rest = message; !log.hip_version && SkipPast(rest, "HIP version ")) {
    const auto first = ParseNumber<uint16_t>(TakeUntil(rest, '.'));
    const auto second = ParseNumber<uint16_t>(TakeUntil(rest, '.'));
    if (first && second) log.hip_version = Version{*first, *second};
  }
  if (std::string_view rest = message; log.find_mode.empty() && SkipPast(rest, "MIOPEN_FIND_MODE = ")) {
    log.find_mode = LeadingName(rest, "_");
  }
  log.on_windows |= Has(message, ":\\") || Has(message, "C:/") || Has(message, "D:/");
  ReadFileNames(message, log);
}

void ReadSearchResult(std::string_view message, LoggedProblem& problem) {
  // "FW Chosen Algorithm: SOLVER , WORKSPACE, TIME"
  if (std::string_view rest = message; SkipPast(rest, " Chosen Algorithm: ")) {
    const std::string_view solver = Trim(TakeUntil(rest, ','));
    TakeUntil(rest, ',');
    if (const auto ms = LeadingTime(Trim(rest))) problem.chosen = {std::string(solver.substr(0, kLongestName)), *ms};
    return;
  }
  // "SOLVER: KERNELS: TIME < BEST"
  if (!SkipPast(message, "[EvaluateInvokers] ") || problem.timed.size() >= kMostTimed) return;
  ConsumePrefix(message, "solution(current vs best):");
  const size_t end = std::min(Find(message, " < "), Find(message, " >= "));
  if (end == kNone) return;
  message = message.substr(0, end);
  const std::optional<double> ms = LeadingTime(message.substr(message.rfind(' ') + 1));
  const std::string solver(Trim(TakeUntil(message, ':')).substr(0, kLongestName));
  if (ms && std::ranges::count(problem.timed, solver, &LoggedTime::solver) == 0) problem.timed.push_back({solver, *ms});
}

double ElapsedMs(std::string_view message) {
  return SkipPast(message, "MIOpen(HIP) ") ? LeadingTime(Trim(message)).value_or(0) : 0;
}

}  // namespace firstpick::workload
