// Puts together driver commands that take several lines, with or without a shell's mark at the end of each.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "engine/io/line_reader.h"

namespace firstpick {

class CommandJoiner {
 public:
  // Gets each line, or each command with the number of its first line. Colour codes are gone.
  using Visit = std::function<void(int64_t line, const absl::StatusOr<std::string_view>& text)>;

  explicit CommandJoiner(Visit visit) : visit_(std::move(visit)) {}

  // A command is held back until the next line shows that it has ended.
  void Add(const Line& line);
  // Gives up waiting for that line, unless a mark promised it.
  void Release();
  void Finish();

 private:
  void Hold(std::string_view text);
  void Refuse(const absl::Status& cause);

  Visit visit_;
  std::string plain_;
  std::string held_;
  int64_t first_line_ = 0;
  int64_t last_line_ = 0;
  bool marked_ = false;
};

}  // namespace firstpick
