#include "cli/console.h"

#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "engine/base/status.h"

namespace firstpick::cli {
namespace {

void PrintMessage(std::string_view kind, std::string_view message) {
  std::fflush(stdout);  // keeps the order when both go to one place
  absl::FPrintF(stderr, "firstpick: %s: %s\n", kind, message);
}

}  // namespace

void Print(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stdout); }

absl::Status FlushOutput() {
  return std::fflush(stdout) == 0 && std::ferror(stdout) == 0 ? absl::OkStatus() : BadInput("cannot write the output");
}

void PrintNote(std::string_view message) { PrintMessage("note", message); }
void PrintWarning(std::string_view message) { PrintMessage("warning", message); }
void PrintError(std::string_view message) { PrintMessage("error", message); }

ProgressBar::ProgressBar(std::string label) : label_(std::move(label)), on_terminal_(isatty(STDERR_FILENO) == 1) {
  Update(0);
}

ProgressBar::~ProgressBar() {
  if (on_terminal_) std::fputc('\n', stderr);
}

void ProgressBar::Update(double fraction_done) {
  const int step = on_terminal_ ? 1 : 25;
  const int percent = static_cast<int>(100 * std::clamp(fraction_done, 0.0, 1.0)) / step * step;
  if (percent == std::exchange(shown_percent_, percent)) return;
  if (on_terminal_) {
    absl::FPrintF(stderr, "\r%s [%-25s] %3d%%", label_, std::string(static_cast<size_t>(percent / 4), '#'), percent);
  } else {
    absl::FPrintF(stderr, "%s: %d%%\n", label_, percent);
  }
}

}  // namespace firstpick::cli
