// What a find-db cannot say of itself: where its measurements come from. Release cdae1a6 also listed its predictions
// here, each of which is one while its text is unchanged; now they carry their own mark. docs/formats.md has the
// format.
#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "engine/db/provenance.h"

namespace firstpick {

class SideFile {
 public:
  static constexpr std::string_view kExtension = ".predicted";
  static constexpr int kFormat = 2;

  // It lies beside the file that a link points to.
  static std::string PathFor(const std::string& db_path);

  // Empty if there is no side file. One that cannot be read is an error: predictions would pass for measurements.
  static absl::StatusOr<SideFile> Load(const std::string& db_path);
  // Reads no further than the provenance.
  static absl::StatusOr<Provenance> LoadProvenance(const std::string& db_path);
  // Removes the file if there is nothing to say. The caller holds the database's locks.
  absl::Status Save(const std::string& db_path) const;

  // Marks the entries of a line, `KEY=ENTRY;ENTRY` with or without its ending, as predictions.
  void Add(std::string_view line);
  void Remove(std::string_view line);
  void RemoveAll() { entries_of_key_.clear(); }

  bool MarksKey(std::string_view key) const { return entries_of_key_.contains(key); }
  // By its own mark, or by this file.
  bool MarksEntry(std::string_view key, std::string_view entry) const;
  // Whether any entry of the line is a prediction.
  bool Marks(std::string_view line) const;
  // The line without its predictions; empty if it has nothing else. A line that is not marked comes back as it is.
  std::string Strip(std::string_view line) const;
  // The same line, with their own mark on the predictions that only this file marks.
  std::string WithOwnMarks(std::string_view line) const;

  bool operator==(const SideFile&) const = default;

  Provenance provenance;

 private:
  static absl::StatusOr<SideFile> Read(const std::string& db_path, bool with_marks);
  std::string Rewrite(std::string_view line, bool keep_predictions) const;

  std::map<std::string, std::set<std::string, std::less<>>, std::less<>> entries_of_key_;
};

}  // namespace firstpick
