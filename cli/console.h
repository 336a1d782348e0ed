// Results go to standard output; messages and progress go to standard error.
#pragma once

#include <string>
#include <string_view>

#include "absl/status/status.h"

namespace firstpick::cli {

void Print(std::string_view text);
// Fails if any output so far could not be written.
absl::Status FlushOutput();

void PrintNote(std::string_view message);
void PrintWarning(std::string_view message);
void PrintError(std::string_view message);

// A bar on a terminal; elsewhere, a line for each quarter.
class ProgressBar {
 public:
  explicit ProgressBar(std::string label);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  void Update(double fraction_done);

 private:
  std::string label_;
  bool on_terminal_;
  int shown_percent_ = -1;
};

}  // namespace firstpick::cli
