// Lines of text that many processes share in one folder, without locks. Any process may be killed at any moment.
//
// Each process appends to a file of its own. To merge files, a process first seals them by renaming, then copies their
// lines to its own file, and only then deletes them. A writer that finds its file sealed after a write repeats that
// write in a new file. So a line may be seen twice, but is never lost.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace firstpick::select {

// Not safe for concurrent use.
class Journal {
 public:
  using Visitor = std::function<void(std::string_view line)>;

  struct File {
    std::string stem;
    bool sealed = false;
    int64_t bytes = 0;
  };

  explicit Journal(std::string folder) : folder_(std::move(folder)) {}

  // The lines must have no line break. They are kept once this returns without an error.
  absl::Status Append(const std::vector<std::string>& lines);

  // Visits the lines that are new since the last call. Damaged ones are passed over.
  void ReadNew(const Visitor& visit);

  std::vector<File> Files() const;

  // Visits the lines of these files, and replaces the files by the lines that `survivors` then gives.
  absl::Status Merge(const std::vector<File>& files, const Visitor& visit,
                     const std::function<std::vector<std::string>()>& survivors);

 private:
  std::string PathOf(const std::string& stem, bool sealed) const;
  absl::Status Write(const std::string& text, bool sync);
  absl::Status WriteToOwnFile(const std::string& text, bool sync, bool create);

  std::string folder_;
  std::string own_stem_;
  pid_t owner_ = 0;  // a forked child starts a file of its own
  std::map<std::string, int64_t> bytes_read_;
};

}  // namespace firstpick::select
