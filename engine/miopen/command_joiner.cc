#include "engine/miopen/command_joiner.h"

#include <utility>

#include "engine/base/status.h"
#include "engine/blas/blas_line.h"
#include "engine/miopen/scanning.h"

namespace firstpick {
namespace {

using scanning::Has;
using scanning::IsLetter;
using scanning::LeadingName;

bool EndsInMark(std::string_view text) { return text.ends_with('\\') || text.ends_with(" ^") || text.ends_with(" `"); }

bool MayGoOn(std::string_view text) {
  if (text.starts_with("conv") || text.starts_with("gemm")) return Has(text, " -") || EndsInMark(text);
  // MIOpen ends the commands that it logs so.
  if (Has(text, "LogCmd") && (text.ends_with(" -t 1") || Has(text, " -t 1"))) return false;
  if (!Has(text, scanning::kProgram)) return EndsInMark(text) && (Has(text, " conv") || Has(text, "-bench "));
  return Has(text, " conv") || Has(text, " gemm") || EndsInMark(text);
}

bool IsFlag(std::string_view word) {
  if (ConsumePrefix(word, "--")) return !word.empty() && IsLetter(word[0]) && LeadingName(word, "_") == word;
  if (!ConsumePrefix(word, "-\\") && !ConsumePrefix(word, "-")) return false;
  return word.size() == 1 && !IsDigit(word[0]) && word[0] != '-' && word[0] != '>';
}

std::string_view LastWord(std::string_view text) { return text.substr(text.rfind(' ') + 1); }

}  // namespace

void CommandJoiner::Add(const Line& line) {
  if (line.too_long || held_.size() + line.text.size() > kMaxLineBytes) {
    if (!marked_) Release();
    if (held_.empty()) first_line_ = line.number;
    return Refuse(BadInput("the line is longer than 1 MiB"));
  }
  // A log that was truncated while its program ran starts with a hole.
  std::string_view filled = line.text;
  while (filled.starts_with('\0')) filled.remove_prefix(1);
  while (filled.ends_with('\0')) filled.remove_suffix(1);
  if (filled.find('\0') != std::string_view::npos) {
    Release();
    return visit_(line.number, BadInput("the line has zero bytes, as UTF-16 has; save the whole file as UTF-8"));
  }
  const std::string_view text = PlainText(filled, plain_);
  if (text.empty() || text.starts_with('#')) return;
  const bool adjacent = line.number == std::exchange(last_line_, line.number) + 1;
  if (!held_.empty()) {
    std::string_view rest = text;
    const std::string_view word = TakeUntil(rest, ' ');
    const bool is_command = MayGoOn(text) || Has(text, scanning::kProgram) || IsBlasLine(text);
    if (marked_ || (!is_command && IsFlag(word))) return Hold(text);
    const bool flags_follow = IsFlag(TakeUntil(rest, ' '));
    const bool ends_the_flags = word == text && LeadingName(word) == word;
    if (!is_command && IsFlag(LastWord(held_)) && (flags_follow || ends_the_flags)) return Hold(text);
    // After "-H 5", a line that starts with "6" may be the rest of that number, or what is left of another command.
    if (!is_command && adjacent && (flags_follow || ParseNumber<uint32_t>(text))) {
      return Refuse(BadInput("the command seems to go on in line %d, but is broken within a word", line.number));
    }
    Release();
  }
  if (!MayGoOn(text)) return visit_(line.number, text);
  first_line_ = line.number;
  Hold(text);
}

void CommandJoiner::Hold(std::string_view text) {
  marked_ = EndsInMark(text);
  if (marked_) text.remove_suffix(1);
  if (!held_.empty()) held_ += ' ';
  held_ += Trim(text);
}

void CommandJoiner::Refuse(const absl::Status& cause) {
  held_.clear();
  marked_ = false;
  visit_(first_line_, cause);
}

void CommandJoiner::Release() {
  if (held_.empty() || marked_) return;
  visit_(first_line_, std::string_view(held_));
  held_.clear();
}

void CommandJoiner::Finish() {
  marked_ = false;
  Release();
}

}  // namespace firstpick
