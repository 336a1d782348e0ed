#include "engine/base/testing.h"

#include <bzlib.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>

namespace firstpick {

std::string ErrorOf(const absl::Status& status) { return status.ok() ? "no error" : std::string(status.message()); }

ScratchFolder::ScratchFolder() : path_((std::filesystem::path(testing::TempDir()) / "scratchXXXXXX").string()) {
  if (mkdtemp(path_.data()) == nullptr) throw std::runtime_error("cannot make " + path_);
}

std::string ScratchFolder::Write(std::string_view name, std::string_view contents) const {
  const std::filesystem::path file = std::filesystem::path(path_) / name;
  std::filesystem::create_directories(file.parent_path());
  if (!(std::ofstream(file, std::ios::binary) << contents)) throw std::runtime_error("cannot write " + file.string());
  return file.string();
}

std::string Bzip2(std::string_view text) {
  std::string input(text);
  std::string packed(text.size() + text.size() / 100 + 600, '\0');
  auto size = static_cast<unsigned>(packed.size());
  if (BZ2_bzBuffToBuffCompress(packed.data(), &size, input.data(), static_cast<unsigned>(input.size()), 1, 0, 0) !=
      BZ_OK) {
    throw std::runtime_error("cannot compress");
  }
  packed.resize(size);
  return packed;
}

}  // namespace firstpick
