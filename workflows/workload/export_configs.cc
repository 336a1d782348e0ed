#include "workflows/workload/export_configs.h"

#include <algorithm>
#include <map>

#include "engine/base/status.h"
#include "engine/base/text.h"
#include "engine/db/locked_db.h"
#include "engine/db/perf_db.h"
#include "engine/db/side_file.h"
#include "engine/io/file.h"
#include "engine/io/line_reader.h"

namespace firstpick::workload {

absl::StatusOr<int64_t> ExportConfigs(std::span<const ProblemDiagnosis* const> problems, const ConfigPicker& picker,
                                      const Limits& limits, const std::string& path) {
  std::map<std::string, std::map<std::string_view, std::string_view>, std::less<>> predicted;  // by key and solver
  bool any = false;
  for (const ProblemDiagnosis* const diagnosed : problems) {
    const Problem& problem = diagnosed->logged->problem;
    const Configs configs = picker.Pick(problem, diagnosed->solutions, limits);
    auto& entries = predicted[PerfDbKey(std::get<Convolution>(problem))];
    for (size_t i = 0; i < configs.size(); ++i) {
      if (configs[i].text.empty() || configs[i].source != Source::kModel) continue;
      entries.emplace(diagnosed->solutions[i].solver->name, configs[i].text);
      any = true;
    }
  }
  if (!any && !PathExists(SideFile::PathFor(path))) return 0;

  FP_ASSIGN_OR_RETURN(const LockedDb db, LockedDb::Acquire(path, {.kind = FileKind::kPerfDb}));
  FP_ASSIGN_OR_RETURN(const std::string before, db.ReadPlainText());
  FP_ASSIGN_OR_RETURN(const SideFile earlier, SideFile::Load(path));
  SideFile marks = earlier;
  int64_t written = 0;
  // MIOpen reads one line for a key, so the predictions join the tuned entries there.
  const auto with_predictions = [&](const std::string& key, std::string_view line) {
    std::string joined(Trim(line));
    std::map<std::string_view, std::string_view> entries = std::move(predicted.extract(key).mapped());
    for (TakeUntil(line, '='); !line.empty();) {
      std::string_view entry = TakeUntil(line, ';');
      entries.erase(Trim(TakeUntil(entry, ':')));
    }
    for (const auto& [solver, config] : entries) {
      if (joined.empty()) joined = key + '=';
      absl::StrAppendFormat(&joined, "%s%s:%s", joined.ends_with('=') || joined.ends_with(';') ? "" : ";", solver,
                            config);
      marks.Add(absl::StrFormat("%s=%s:%s", key, solver, config));
      ++written;
    }
    return joined.empty() ? joined : joined + '\n';
  };
  std::string text;
  for (std::string_view rest = before; !rest.empty();) {
    const std::string line(TakeUntil(rest, '\n'));
    const std::string key(Trim(WithoutByteOrderMark(std::string_view(line).substr(0, line.find('=')))));
    const bool is_ours = predicted.contains(key) && line.find('=') != std::string::npos;
    text += is_ours ? with_predictions(key, earlier.Strip(line)) : line + '\n';
  }
  while (!predicted.empty()) text += with_predictions(std::string(predicted.begin()->first), "");
  if (text == before) return written;
  // Marks go first: at no moment is there a prediction without one.
  FP_RETURN_IF_ERROR(marks.Save(path));
  FP_RETURN_IF_ERROR(db.Replace(text));
  return written;
}

}  // namespace firstpick::workload
