#include "engine/db/side_file.h"

#include <unistd.h>

#include <filesystem>
#include <vector>

#include "absl/strings/str_join.h"
#include "engine/base/status.h"
#include "engine/base/text.h"
#include "engine/db/entry.h"
#include "engine/io/atomic_file.h"
#include "engine/io/file.h"
#include "engine/io/line_reader.h"

namespace firstpick {
namespace {

constexpr std::string_view kHeader = "firstpick-predictions ";
constexpr std::array<std::string_view, 2> kCatalogueFields = {"convolution-catalogue", "gemm-catalogue"};
constexpr std::array<std::string_view, 3> kCompletenessNames = {"unknown", "complete", "partial"};

std::string_view TakeKey(std::string_view& line) { return Trim(WithoutByteOrderMark(TakeUntil(line, '='))); }

absl::Status CheckHeader(std::string_view line) {
  std::string_view rest = line;
  const int format = ConsumePrefix(rest, kHeader) ? ParseNumber<int>(rest).value_or(0) : 0;
  if (format >= 1 && format <= SideFile::kFormat) return absl::OkStatus();
  return BadInput("expected '%s%d', found %s; the file is damaged or from a newer firstpick", kHeader,
                  SideFile::kFormat, Quoted(line));
}

absl::Status ReadField(std::string_view line, Provenance& provenance) {
  std::string_view rest = line;
  const std::string_view name = Trim(TakeUntil(rest, ':'));
  const std::string_view value = Trim(rest);
  const std::optional<size_t> operation = ParseEnum<size_t>(kCatalogueFields, name);
  if (!operation && name != "device" && name != "records") {
    return BadInput("%s is not a record, nor a field that a side file has", Quoted(line));
  }
  if (value.empty() || PlainOrQuoted(value) != value) return BadInput("%s: %s is not one word", name, Quoted(value));
  if (name != "records") {
    (operation ? provenance.catalogues[*operation] : provenance.device) = value;
    return absl::OkStatus();
  }
  const std::optional<Completeness> records = ParseEnum<Completeness>(kCompletenessNames, value);
  if (!records) return BadInput("records: %s is not complete or partial", Quoted(value));
  provenance.records = *records;
  return absl::OkStatus();
}

std::string FormatFields(const Provenance& provenance) {
  std::string text;
  const auto add = [&](std::string_view name, std::string_view value) {
    if (!value.empty()) absl::StrAppendFormat(&text, "%s: %s\n", name, value);
  };
  for (size_t i = 0; i < kCatalogueFields.size(); ++i) add(kCatalogueFields[i], provenance.catalogues[i]);
  add("device", provenance.device);
  if (provenance.records != Completeness::kUnknown) {
    add("records", kCompletenessNames[static_cast<size_t>(provenance.records)]);
  }
  return text;
}

}  // namespace

std::string SideFile::PathFor(const std::string& db_path) {
  return std::string(WithoutPackingSuffix(FollowLinks(db_path))).append(kExtension);
}

absl::StatusOr<SideFile> SideFile::Read(const std::string& db_path, bool with_marks) {
  SideFile file;
  const std::string path = PathFor(db_path);
  if (!PathExists(path)) return file;
  if (std::error_code ignored; std::filesystem::is_other(path, ignored))
    return BadInput("%s: not a regular file", path);
  bool has_header = false;
  const auto take = [&](const Line& line) {
    if (line.too_long) return BadInput("the line is longer than 1 MiB");
    if (!std::exchange(has_header, true)) return CheckHeader(line.text);
    if (line.text.find('=') == std::string_view::npos) {
      if (file.entries_of_key_.empty()) return ReadField(line.text, file.provenance);
      return BadInput("%s is not a record", Quoted(line.text));
    }
    file.Add(line.text);
    return with_marks ? absl::OkStatus() : absl::CancelledError();
  };
  const auto take_with_place = [&](const Line& line) {
    const absl::Status status = take(line);
    return status.ok() ? status : WithContext(absl::StrFormat("%s:%d", path, line.number), status);
  };
  const absl::Status status = ForEachLine(path, take_with_place, {}, kDatabaseLimits);
  if (!status.ok() && !absl::IsCancelled(status)) return status;
  if (!has_header) return BadInput("%s:1: expected '%s%d', but the file is empty", path, kHeader, kFormat);
  return file;
}

absl::StatusOr<SideFile> SideFile::Load(const std::string& db_path) { return Read(db_path, true); }

absl::StatusOr<Provenance> SideFile::LoadProvenance(const std::string& db_path) {
  FP_ASSIGN_OR_RETURN(SideFile file, Read(db_path, false));
  return std::move(file.provenance);
}

absl::Status SideFile::Save(const std::string& db_path) const {
  const std::string path = PathFor(db_path);
  if (*this == SideFile()) {
    return unlink(path.c_str()) == 0 || errno == ENOENT ? absl::OkStatus() : SystemError(path, "remove");
  }
  // Version 1 has no fields, and every release reads it.
  const std::string fields = FormatFields(provenance);
  std::string text = absl::StrFormat("%s%d\n%s", kHeader, fields.empty() ? 1 : kFormat, fields);
  text += entries_of_key_.empty() ? "# This describes the find-db beside it."
                                  : "# These entries of the find-db beside this file are predictions.";
  text += " Keep the two files together.\n";
  for (const auto& [key, entries] : entries_of_key_) {
    absl::StrAppendFormat(&text, "%s=%s\n", key, absl::StrJoin(entries, ";"));
  }
  FP_ASSIGN_OR_RETURN(std::string target, WritableTarget(path));
  AtomicFile file(std::move(target), db_path);
  file.Append(text);
  const int cause = file.Commit();
  return cause == 0 ? absl::OkStatus() : SystemError(path, "write", cause);
}

void SideFile::Add(std::string_view line) {
  const std::string_view key = TakeKey(line);
  while (!line.empty()) {
    const std::string_view entry = Trim(TakeUntil(line, ';'));
    if (!entry.empty()) entries_of_key_[std::string(key)].emplace(entry);
  }
}

void SideFile::Remove(std::string_view line) {
  const auto marked = entries_of_key_.find(TakeKey(line));
  if (marked == entries_of_key_.end()) return;
  while (!line.empty()) marked->second.erase(std::string(Trim(TakeUntil(line, ';'))));
  if (marked->second.empty()) entries_of_key_.erase(marked);
}

bool SideFile::MarksEntry(std::string_view key, std::string_view entry) const {
  if (entry.ends_with(kPredictionMark)) return true;
  const auto found = entries_of_key_.find(key);
  return found != entries_of_key_.end() && found->second.contains(entry);
}

bool SideFile::Marks(std::string_view line) const {
  const std::string_view key = TakeKey(line);
  while (!line.empty()) {
    if (MarksEntry(key, Trim(TakeUntil(line, ';')))) return true;
  }
  return false;
}

std::string SideFile::Strip(std::string_view line) const { return Rewrite(line, false); }

std::string SideFile::WithOwnMarks(std::string_view line) const { return Rewrite(line, true); }

std::string SideFile::Rewrite(std::string_view line, bool keep_predictions) const {
  if (!Marks(line)) return std::string(line);
  const bool ended = line.ends_with('\n');
  const std::string_view key = TakeKey(line);
  std::vector<std::string> kept;
  while (!line.empty()) {
    std::string_view entry = Trim(TakeUntil(line, ';'));
    const bool predicted = MarksEntry(key, entry);
    if (entry.empty() || (predicted && !keep_predictions)) continue;
    ConsumeSuffix(entry, kPredictionMark);
    kept.emplace_back(entry).append(predicted ? kPredictionMark : "");
  }
  return kept.empty() ? "" : absl::StrFormat("%s=%s%s", key, Join(kept, ";"), ended ? "\n" : "");
}

}  // namespace firstpick
