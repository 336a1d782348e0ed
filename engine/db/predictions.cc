#include "engine/db/predictions.h"

#include <filesystem>
#include <vector>

#include "absl/strings/str_join.h"
#include "engine/base/status.h"
#include "engine/base/text.h"
#include "engine/io/file.h"
#include "engine/io/line_reader.h"

namespace firstpick {
namespace {

constexpr std::string_view kHeader = "firstpick-predictions 1";
static_assert(kHeader.back() - '0' == Predictions::kFormat);

std::string_view TakeKey(std::string_view& line) {
  ConsumePrefix(line, "\xEF\xBB\xBF");
  return Trim(TakeUntil(line, '='));
}

}  // namespace

std::string Predictions::PathFor(const std::string& db_path) {
  std::error_code error;
  const std::string target =
      std::filesystem::is_symlink(db_path, error) ? std::filesystem::canonical(db_path, error).string() : "";
  std::string_view path = target.empty() ? db_path : target;
  ConsumeSuffix(path, ".bz2");
  return std::string(path).append(kExtension);
}

absl::StatusOr<Predictions> Predictions::Load(const std::string& db_path) {
  Predictions predictions;
  const std::string path = PathFor(db_path);
  if (std::error_code ignored; !std::filesystem::exists(path, ignored)) return predictions;
  bool has_header = false;
  const auto take = [&](const Line& line) {
    if (line.too_long) return BadInput("%s:%d: the line is longer than 1 MiB", path, line.number);
    if (!std::exchange(has_header, true)) {
      if (line.text == kHeader) return absl::OkStatus();
      return BadInput("%s:%d: expected '%s', found %s; the file is damaged or from a newer firstpick", path,
                      line.number, kHeader, Quoted(line.text));
    }
    if (line.text.find('=') == std::string_view::npos) {
      return BadInput("%s:%d: %s is not a record", path, line.number, Quoted(line.text));
    }
    predictions.Add(line.text);
    return absl::OkStatus();
  };
  FP_RETURN_IF_ERROR(ForEachLine(path, take, {}, kDatabaseLimits));
  if (!has_header) return BadInput("%s:1: expected '%s', but the file is empty", path, kHeader);
  return predictions;
}

absl::Status Predictions::Save(const std::string& db_path) const {
  std::string text = absl::StrFormat(
      "%s\n# These entries of the find-db beside this file are predictions. Keep the two files together.\n", kHeader);
  for (const auto& [key, entries] : entries_of_key_) {
    absl::StrAppendFormat(&text, "%s=%s\n", key, absl::StrJoin(entries, ";"));
  }
  return WriteFileAtomically(PathFor(db_path), text);
}

void Predictions::Add(std::string_view line) {
  const std::string_view key = TakeKey(line);
  while (!line.empty()) {
    const std::string_view entry = Trim(TakeUntil(line, ';'));
    if (!entry.empty()) entries_of_key_[std::string(key)].emplace(entry);
  }
}

bool Predictions::Has(std::string_view key, std::string_view entry) const {
  const auto found = entries_of_key_.find(key);
  return found != entries_of_key_.end() && found->second.contains(entry);
}

bool Predictions::Marks(std::string_view line) const {
  if (empty()) return false;
  const std::string_view key = TakeKey(line);
  while (!line.empty()) {
    if (Has(key, Trim(TakeUntil(line, ';')))) return true;
  }
  return false;
}

std::string Predictions::Strip(std::string_view line) const {
  if (!Marks(line)) return std::string(line);
  const bool ended = line.ends_with('\n');
  const std::string_view key = TakeKey(line);
  std::vector<std::string> kept;
  while (!line.empty()) {
    const std::string_view entry = Trim(TakeUntil(line, ';'));
    if (!entry.empty() && !Has(key, entry)) kept.emplace_back(entry);
  }
  return kept.empty() ? "" : absl::StrFormat("%s=%s%s", key, Join(kept, ";"), ended ? "\n" : "");
}

}  // namespace firstpick
