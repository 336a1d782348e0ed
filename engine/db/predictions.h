// The side file that tells which entries of a find-db are firstpick's predictions. It holds a header line, then the
// records as they were exported. An entry is a prediction while its text is unchanged, so whatever MIOpen measures
// later counts as a measurement without anyone updating the side file.
#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace firstpick {

class Predictions {
 public:
  static constexpr std::string_view kExtension = ".predicted";
  static constexpr int kFormat = 1;

  // The side file's path. It lies beside the file that a link points to.
  static std::string PathFor(const std::string& db_path);

  // Empty if there is no side file. One that cannot be read is an error: predictions would pass for measurements.
  static absl::StatusOr<Predictions> Load(const std::string& db_path);
  absl::Status Save(const std::string& db_path) const;

  // A line is `KEY=ENTRY;ENTRY`, with or without its ending.
  void Add(std::string_view line);
  // Whether any entry of the line is a prediction.
  bool Marks(std::string_view line) const;
  // The line without its predictions; empty if it has nothing else. A line that is not marked comes back as it is.
  std::string Strip(std::string_view line) const;

  bool empty() const { return entries_of_key_.empty(); }

 private:
  bool Has(std::string_view key, std::string_view entry) const;

  std::map<std::string, std::set<std::string, std::less<>>, std::less<>> entries_of_key_;
};

}  // namespace firstpick
