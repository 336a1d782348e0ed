// Replaces a file whole or not at all: writes beside it, syncs, then renames. It needs only the standard library, so
// that plugins can use it too. A file that the user names goes through output_file.h, which checks it first.
#pragma once

#include <cstdio>
#include <memory>
#include <string>
#include <string_view>

namespace firstpick {

class AtomicFile {
 public:
  // The new file takes the owner and the mode of the one that it replaces, or of `like` if that is named.
  explicit AtomicFile(std::string path, const std::string& like = "");
  AtomicFile(AtomicFile&&) noexcept = default;
  AtomicFile& operator=(AtomicFile&&) = delete;
  // Without a Commit, nothing has changed and nothing is left behind.
  ~AtomicFile();

  void Append(std::string_view bytes);
  // Gives 0, or the errno of the first step that failed. Call it once.
  [[nodiscard]] int Commit();

  // Removes what killed writers left beside `path`. The caller must hold a lock that keeps living ones out.
  static void RemoveUnfinished(const std::string& path);

 private:
  std::string path_;
  std::string aside_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  int error_ = 0;
};

}  // namespace firstpick
