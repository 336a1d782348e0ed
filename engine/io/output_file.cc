#include "engine/io/output_file.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <optional>

#include "engine/base/status.h"
#include "engine/base/text.h"
#include "engine/io/file.h"
#include "engine/io/line_reader.h"

namespace firstpick {
namespace {

constexpr std::array<std::string_view, 8> kKindNames = {
    "a page", "a plot", "a model", "a find-db", "a perf-db", "a list of problems", "a log of a run", "a summary"};
// Enough to get past the damage at the start of a find-db.
constexpr int64_t kLinesExamined = 100;

// Only as much of a key's shape as tells it from a perf-db's, from a date and from prose.
bool HasKeyShape(std::string_view text) {
  return (IsDigit(text.front()) || text.starts_with("gemm-")) && std::ranges::count(text, '-') >= 4 &&
         text.find(' ') == std::string_view::npos;
}

std::optional<FileKind> KindOfLine(std::string_view text, bool first) {
  const std::string start = ToLower(text.substr(0, 16));
  if (first && (start.starts_with("<!doctype html") || start.starts_with("<html"))) return FileKind::kPage;
  if (first && start.starts_with("<svg")) return FileKind::kPlot;
  if (first && text == "FPMODEL") return FileKind::kModel;
  if (first && text.starts_with("firstpick exec: ")) return FileKind::kRunLog;
  if (first && text.starts_with(kSummaryStart)) return FileKind::kSummary;
  if (text.starts_with('#') || text.starts_with("MIOpenDriver ")) return FileKind::kList;
  const bool is_record = text.find('=') != std::string_view::npos;
  const std::string_view key = Trim(TakeUntil(text, '='));
  if (key.empty()) return std::nullopt;
  if (HasKeyShape(key)) return is_record ? FileKind::kFindDb : FileKind::kList;
  if (is_record && IsDigit(key.front()) && std::ranges::count(key, 'x') >= 20) return FileKind::kPerfDb;
  return std::nullopt;
}

// A list has nothing but problems and comments. For every other kind, one line tells.
absl::Status CheckKind(const OutputFile& output) {
  FP_ASSIGN_OR_RETURN(TextSource source, TextSource::Open(output.path));
  std::optional<FileKind> kind;
  bool blank = true;
  bool only_problems = true;
  const absl::Status status = ForEveryLine(source, [&](const Line& line) {
    if (line.IsBlank()) return absl::OkStatus();
    const bool first = std::exchange(blank, false);
    kind = KindOfLine(line.text, first);
    // A side file has the records of a find-db under a header of its own.
    const bool ours = first && line.text.starts_with("firstpick-");
    only_problems = only_problems && kind == FileKind::kList;
    if (kind == FileKind::kList && !only_problems) kind = std::nullopt;
    const bool settled = ours || (kind && kind != FileKind::kList) || line.number >= kLinesExamined;
    return settled ? absl::CancelledError() : absl::OkStatus();
  });
  if (!status.ok() && !absl::IsCancelled(status)) return status;
  if (blank || kind == output.kind) return absl::OkStatus();
  const std::string found = kind ? absl::StrFormat("is %s, not", kKindNames[static_cast<size_t>(*kind)]) : "is not";
  return BadInput("%s: will not replace it: it %s %s", output.path, found,
                  kKindNames[static_cast<size_t>(output.kind)]);
}

bool IsReadFromFolder(const std::string& path) {
  const std::string name = ToLower(WithoutPackingSuffix(BaseName(path)));
  return std::ranges::any_of(std::array{"db.txt", "db", ".predicted", ".yaml", ".yml"},
                             [&](const char* suffix) { return name.ends_with(suffix); });
}

absl::Status CheckNotInput(const std::string& path, const std::string& input) {
  if (!IsFolder(input)) {
    if (input.empty() || !IsSameFile(path, input)) return absl::OkStatus();
    return BadInput("%s: will not replace it: it is the input %s", path, input);
  }
  for (const std::string& file : ListFolder(input).value_or(std::vector<std::string>())) {
    if (IsReadFromFolder(file) && !IsFolder(file)) FP_RETURN_IF_ERROR(CheckNotInput(path, file));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckOutput(const OutputFile& output) {
  const std::string& path = output.path;
  const bool is_database = output.kind == FileKind::kFindDb || output.kind == FileKind::kPerfDb;
  if (is_database && (path == "-" || WithoutPackingSuffix(path) != path)) {
    return BadInput("%s: a database is written as a plain text file, so name one", path);
  }
  FP_RETURN_IF_ERROR(WritableTarget(path).status());
  if (!PathExists(path)) return absl::OkStatus();
  for (const std::string& input : output.inputs) FP_RETURN_IF_ERROR(CheckNotInput(path, input));
  if (access(path.c_str(), W_OK) != 0) return SystemError(path, "write");
  return CheckKind(output);
}

absl::Status WriteOutput(const OutputFile& output, std::string_view contents) {
  FP_RETURN_IF_ERROR(CheckOutput(output));
  return WriteFileAtomically(output.path, contents);
}

}  // namespace firstpick
