#include "engine/db/store.h"

#include <algorithm>
#include <map>
#include <vector>

#include "engine/base/status.h"
#include "engine/base/text.h"
#include "engine/db/record_parser.h"
#include "engine/device/device_table.h"
#include "engine/io/file.h"

namespace firstpick {
namespace {

// Removes a line from `rest`, and returns it with its ending.
std::string_view TakeLine(std::string_view& rest) {
  const std::string_view before = rest;
  TakeUntil(rest, '\n');
  return before.substr(0, before.size() - rest.size());
}

// Adds those of `others` whose solver is not among the entries yet.
void AddMissing(std::vector<EntryText>& entries, std::span<const EntryText> others) {
  for (const EntryText& other : others) {
    if (std::ranges::count(entries, other.solver, &EntryText::solver) == 0) entries.push_back(other);
  }
}

// "gfx942:304" in place of "mi300x" if that is all that `other` knows of the same device.
std::string AsExactAs(const std::string& device, const std::string& other) {
  if (device.empty() || other.empty() || device == other) return device;
  const absl::StatusOr<DeviceTable> devices = DeviceTable::BuiltIn();
  const absl::StatusOr<Device> found = devices.ok() ? devices->Find(device) : devices.status();
  return found.ok() && found->Name() == other ? other : device;
}

struct NewRecord {
  Problem problem;
  std::vector<EntryText> entries;
  bool written = false;
};

void WriteOnce(std::string& out, NewRecord& record) {
  if (std::exchange(record.written, true)) return;
  std::ranges::stable_sort(record.entries, {}, &EntryText::time_ms);
  AppendEntries(out, record.problem, record.entries);
}

}  // namespace

absl::StatusOr<Measurements> Together(const Measurements& earlier, const Measurements& added) {
  Measurements both;
  const auto join = [](std::string_view what, const std::string& a, bool has_a, const std::string& b,
                       bool has_b) -> absl::StatusOr<std::string> {
    if (has_a && !a.empty() && !b.empty() && a != b) {
      return BadInput("its measurements are of the %s %s, and cannot share a file with those of %s", what, a, b);
    }
    if (has_a && has_b) return a == b ? a : "";
    return has_a ? a : has_b ? b : "";
  };
  const Provenance& a = earlier.provenance;
  const Provenance& b = added.provenance;
  FP_ASSIGN_OR_RETURN(both.provenance.device, join("device", AsExactAs(a.device, b.device), earlier.any(),
                                                   AsExactAs(b.device, earlier.any() ? a.device : ""), added.any()));
  for (size_t i = 0; i < both.has_operation.size(); ++i) {
    both.has_operation[i] = earlier.has_operation[i] || added.has_operation[i];
    // A run of convolutions may name the catalogue that it would use for GEMMs.
    const bool relevant = added.has_operation[i] || !added.any();
    FP_ASSIGN_OR_RETURN(both.provenance.catalogues[i], join("catalogue", a.catalogues[i], earlier.has_operation[i],
                                                            relevant ? b.catalogues[i] : "", added.has_operation[i]));
  }
  const Completeness first = earlier.any() || !added.any() ? a.records : b.records;
  const Completeness second = added.any() ? b.records : first;
  const bool partial = first == Completeness::kPartial || second == Completeness::kPartial;
  both.provenance.records = partial ? Completeness::kPartial : std::min(first, second);
  return both;
}

absl::Status StoreMeasurements(const std::string& path, std::string_view records, const Provenance& provenance,
                               const LockOptions& options) {
  Measurements added{provenance};
  std::map<std::string_view, NewRecord> new_records;
  std::vector<NewRecord*> in_order;
  const SideFile unmarked;
  RecordParser new_parser(unmarked);
  for (std::string_view rest = records; !rest.empty();) {
    ParsedLine& parsed = new_parser.Parse(LineOf(0, TakeLine(rest)));
    if (!parsed.faults.empty()) return BadInput("%s: cannot store a record: %s", path, parsed.faults.front().message);
    added.Add(*parsed.problem);
    NewRecord& record = new_records[parsed.key];
    AddMissing(parsed.entries, record.entries);
    record = {*parsed.problem, parsed.entries};
    in_order.push_back(&record);
  }

  FP_ASSIGN_OR_RETURN(const LockedDb db, LockedDb::Acquire(path, options));
  FP_ASSIGN_OR_RETURN(const std::string before, db.ReadPlainText());
  FP_ASSIGN_OR_RETURN(const SideFile side_file, SideFile::Load(path));
  Measurements earlier{side_file.provenance};
  RecordParser parser(side_file);
  std::string text;
  for (std::string_view rest = before; !rest.empty();) {
    const std::string_view line = TakeLine(rest);
    const ParsedLine& parsed = parser.Parse(LineOf(0, line));
    if (!parsed.entries.empty()) earlier.Add(*parsed.problem);
    const auto record = new_records.find(parsed.key);
    if (record == new_records.end() || (record->second.written && !parsed.entries.empty())) {
      text.append(line).append(line.ends_with('\n') ? "" : "\n");
      continue;
    }
    AddMissing(record->second.entries, parsed.entries);
    WriteOnce(text, record->second);
  }
  for (NewRecord* const record : in_order) WriteOnce(text, *record);

  const absl::StatusOr<Measurements> both = Together(earlier, added);
  if (!both.ok()) return WithContext(path, both.status());
  // The marks of replaced predictions stay, since the earlier file does if the write fails.
  SideFile updated = side_file;
  if (added.any()) updated.provenance = both->provenance;
  for (std::string_view rest = records; !rest.empty();) updated.Remove(TakeLine(rest));
  if (updated != side_file) FP_RETURN_IF_ERROR(updated.Save(path));
  return db.Replace(text);
}

absl::StatusOr<int64_t> RemovePredictions(const std::string& path) {
  const FileKind kind = path.ends_with(".udb.txt") ? FileKind::kPerfDb : FileKind::kFindDb;
  FP_ASSIGN_OR_RETURN(const LockedDb db, LockedDb::Acquire(path, {.kind = kind}));
  FP_ASSIGN_OR_RETURN(const std::string before, db.ReadPlainText());
  FP_ASSIGN_OR_RETURN(SideFile side_file, SideFile::Load(path));
  std::string text;
  int64_t removed = 0;
  for (std::string_view rest = before; !rest.empty();) {
    const std::string_view line = TakeLine(rest);
    removed += side_file.Marks(line) ? 1 : 0;
    text += side_file.Strip(line);
  }
  if (removed > 0) FP_RETURN_IF_ERROR(db.Replace(text));
  side_file.RemoveAll();
  FP_RETURN_IF_ERROR(side_file.Save(path));
  return removed;
}

}  // namespace firstpick
