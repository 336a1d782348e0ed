#include "cli/console.h"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <memory>
#include <string>

#include "engine/base/status.h"

namespace firstpick::cli {
namespace {

// In UTF-8 the controls from U+0080 to U+009F are this byte and then their own number.
constexpr uint8_t kHighControlLead = 0xC2;

bool MayStartControl(char c) {
  const auto byte = static_cast<uint8_t>(c);
  return ((byte < ' ') & (byte != '\n') & (byte != '\t')) | (byte == 0x7F) | (byte == kHighControlLead);
}

// A batch prints a kilobyte for each line. A loop of fixed length with no branch is vectorised.
size_t PlainLength(std::string_view text) {
  constexpr size_t kBlock = 64;
  size_t length = 0;
  for (; length + kBlock <= text.size(); length += kBlock) {
    uint8_t found = 0;
    for (size_t i = 0; i < kBlock; ++i) found |= static_cast<uint8_t>(MayStartControl(text[length + i]));
    if (found != 0) break;
  }
  while (length < text.size() && !MayStartControl(text[length])) ++length;
  return length;
}

void WriteAsText(std::FILE* stream, std::string_view text) {
  while (true) {
    const size_t plain = PlainLength(text);
    std::fwrite(text.data(), 1, plain, stream);
    text.remove_prefix(plain);
    if (text.empty()) return;
    const bool lead = static_cast<uint8_t>(text[0]) == kHighControlLead;
    if (lead && (text.size() == 1 || (static_cast<uint8_t>(text[1]) & 0xE0) != 0x80)) {
      std::fputc(kHighControlLead, stream);
    } else {
      text.remove_prefix(lead ? 1 : 0);
      absl::FPrintF(stream, "\\u%04x", static_cast<uint8_t>(text[0]));
    }
    text.remove_prefix(1);
  }
}

void PrintMessage(std::string_view kind, std::string_view message) {
  std::fflush(stdout);  // keeps the order when both go to one place
  WriteAsText(stderr, absl::StrFormat("firstpick: %s: %s\n", kind, message));
}

class ProgressBar {
 public:
  ~ProgressBar() { EndLine(); }

  void Update(std::string_view step, double done) {
    const int grain = on_terminal_ ? 1 : 25;
    const int percent = static_cast<int>(100 * std::clamp(done, 0.0, 1.0)) / grain * grain;
    if (step == step_ && percent == percent_) return;
    if (step != step_) EndLine();
    step_ = step;
    percent_ = percent;
    if (!on_terminal_) return WriteAsText(stderr, absl::StrFormat("%s: %d%%\n", step, percent));
    std::fputc('\r', stderr);
    WriteAsText(stderr,
                absl::StrFormat("%s [%-25s] %3d%%", step, std::string(static_cast<size_t>(percent / 4), '#'), percent));
    line_is_open_ = true;
    if (percent == 100) EndLine();
  }

 private:
  void EndLine() {
    if (std::exchange(line_is_open_, false)) std::fputc('\n', stderr);
  }

  bool on_terminal_ = isatty(STDERR_FILENO) == 1;
  bool line_is_open_ = false;
  std::string step_;
  int percent_ = -1;
};

}  // namespace

void Print(std::string_view text) { WriteAsText(stdout, text); }

absl::Status FlushOutput() {
  return std::fflush(stdout) == 0 && std::ferror(stdout) == 0 ? absl::OkStatus() : BadInput("cannot write the output");
}

void PrintNote(std::string_view message) { PrintMessage("note", message); }
void PrintWarning(std::string_view message) { PrintMessage("warning", message); }
void PrintError(std::string_view message) { PrintMessage("error", message); }

std::function<void(std::string_view, double)> ProgressBars() {
  return [bar = std::make_shared<ProgressBar>()](std::string_view step, double done) { bar->Update(step, done); };
}

}  // namespace firstpick::cli
