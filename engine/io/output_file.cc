#include "engine/io/output_file.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <optional>

#include "engine/base/md5.h"
#include "engine/base/status.h"
#include "engine/base/text.h"
#include "engine/io/file.h"
#include "engine/io/line_reader.h"

namespace firstpick {
namespace {

using enum FileKind;

constexpr std::array<std::string_view, 8> kKindNames = {"a page",         "a plot",  "a summary", "a list of commands",
                                                        "a log of a run", "a model", "a find-db", "a perf-db"};
constexpr std::string_view kSideFileSuffix = ".predicted";
constexpr size_t kLargestOutput = size_t{1} << 28;
constexpr size_t kChecksumDigits = 8;
// Enough to get past the damage at the start of a database.
constexpr int64_t kLinesExamined = 100;

enum class Author : uint8_t { kOther, kFirstpick, kFirstpickThenUser, kUnknown };

std::string_view NameOfKind(FileKind kind) { return kKindNames[static_cast<size_t>(kind)]; }
bool IsDatabase(FileKind kind) { return kind == kFindDb || kind == kPerfDb; }
bool Holds(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

std::string SealStart(FileKind kind) {
  return absl::StrFormat("%s firstpick wrote this file as %s,", kind == kList ? "#" : "<!--", NameOfKind(kind));
}

template <typename Condition>
bool EveryLine(std::string_view text, const Condition& condition) {
  while (!text.empty()) {
    if (!condition(TakeUntil(text, '\n'))) return false;
  }
  return true;
}

// Whether a line has the flags that FormatDriverCommand starts with, in its order, and ends in the direction.
bool IsSpelledAsOurCommand(std::string_view line) {
  std::string flags;
  for (size_t dash = line.find(" -"); dash != std::string_view::npos; dash = line.find(" -", dash + 1)) {
    flags += line.substr(dash + 2, 1);
  }
  return line.starts_with("MIOpenDriver ") &&
         (flags == "mnkbuvC" || (flags.starts_with("ncHWkyxpquvljg") && flags.ends_with('F')));
}

// Models and logs of runs have marks of their own. The other kinds had no seal in release cdae1a6.
Author AuthorWithoutSeal(FileKind kind, std::string_view text) {
  const auto ours_if = [](bool condition) { return condition ? Author::kFirstpick : Author::kOther; };
  switch (kind) {
    case kPage:
      return ours_if(text.starts_with("<!DOCTYPE html>\n") && text.ends_with("</script>\n</body>\n</html>\n") &&
                     Holds(text, "\n  --ink: #1c2430; --muted: #5b6675; --paper: #fff; --panel: #f3f5f8;"));
    case kPlot:
      return ours_if(Holds(text, R"(font-family="sans-serif" font-size="11"><rect )") &&
                     (Holds(text, ">predicted</text>") || Holds(text, ">records learned</text>")) &&
                     text.find('\n') == text.size() - 1);
    case kSummary:
      return ours_if(text.starts_with("### firstpick: the find-db is **"));
    case kList:
      if (ConsumePrefix(text, "# Problems whose pick is not sure, those with the most time first.")) {
        TakeUntil(text, '\n');
        return ours_if(EveryLine(text, [](std::string_view line) {
          return line.ends_with(" -t 1 -V 0") || line.starts_with("# no MIOpenDriver command produces ");
        }));
      }
      // An audit's list had nothing but commands, and a user may have collected the same from a terminal.
      return EveryLine(text, IsSpelledAsOurCommand) ? Author::kUnknown : Author::kOther;
    case kRunLog:
      return ours_if(EveryLine(text, [](std::string_view line) { return line.starts_with("firstpick exec: "); }));
    default:
      return ours_if(text.starts_with("FPMODEL\n") || text.starts_with("FPTILES\n"));
  }
}

absl::StatusOr<Author> AuthorOf(const OutputFile& output) {
  if (!PathExists(output.path)) return Author::kFirstpick;
  FP_ASSIGN_OR_RETURN(const std::string text, ReadFile(output.path, kLargestOutput));
  if (text.empty()) return Author::kFirstpick;
  const std::string_view body = WithoutSeal(output.kind, text);
  if (body.size() == text.size()) return AuthorWithoutSeal(output.kind, text);
  return Sealed(output.kind, body) == text ? Author::kFirstpick : Author::kFirstpickThenUser;
}

// Only as much of a key's shape as tells a find-db's from a perf-db's, from a date and from prose.
std::optional<FileKind> KindOfRecord(std::string_view line) {
  if (!Holds(line, "=")) return std::nullopt;
  const std::string_view key = Trim(TakeUntil(line, '='));
  if (key.empty() || Holds(key, " ")) return std::nullopt;
  const bool is_declared = Holds(key, ":") && Holds(key, "-") && Holds(line, ":") && std::ranges::count(line, ',') >= 2;
  if (is_declared) return kFindDb;
  if (!IsDigit(key.front()) && !key.starts_with("gemm-")) return std::nullopt;
  if (std::ranges::count(key, '-') >= 4) return kFindDb;
  return std::ranges::count(key, 'x') >= 20 ? std::optional(kPerfDb) : std::nullopt;
}

absl::Status CheckDatabase(const OutputFile& output) {
  FP_ASSIGN_OR_RETURN(TextSource source, TextSource::Open(output.path));
  std::optional<FileKind> kind;
  bool blank = true;
  const absl::Status status = ForEveryLine(source, [&](const Line& line) {
    if (line.IsBlank()) return absl::OkStatus();
    // A side file has the records of a find-db under a header of its own.
    const bool is_side_file = std::exchange(blank, false) && line.text.starts_with("firstpick-");
    kind = KindOfRecord(line.text);
    return is_side_file || kind || line.number >= kLinesExamined ? absl::CancelledError() : absl::OkStatus();
  });
  if (!status.ok() && !absl::IsCancelled(status)) return status;
  if (blank || kind == output.kind) return absl::OkStatus();
  return BadInput("%s: will not replace it: it is %snot %s", output.path,
                  kind ? absl::StrFormat("%s, ", NameOfKind(*kind)) : "", NameOfKind(output.kind));
}

bool IsReadFromFolder(const std::string& path) {
  const std::string name = ToLower(WithoutPackingSuffix(BaseName(path)));
  return std::ranges::any_of(std::array<std::string_view, 5>{"db.txt", "db", kSideFileSuffix, ".yaml", ".yml"},
                             [&](std::string_view suffix) { return name.ends_with(suffix); });
}

absl::Status CheckNotInput(const std::string& path, const std::string& input) {
  if (!IsFolder(input)) {
    if (input.empty() || !IsSameFile(path, input)) return absl::OkStatus();
    return BadInput("%s: will not replace it: it is the input %s", path, input);
  }
  for (const std::string& file : ListFolder(input).value_or(std::vector<std::string>())) {
    if (IsReadFromFolder(file) && !IsFolder(file)) FP_RETURN_IF_ERROR(CheckNotInput(path, file));
  }
  return absl::OkStatus();
}

// Not every file system has links.
absl::Status LinkOrCopy(const std::string& from, const std::string& to) {
  std::error_code error;
  std::filesystem::create_hard_link(from, to, error);
  if (error) std::filesystem::copy_file(from, to, error);
  return error ? SystemError(to, "write", error.value()) : absl::OkStatus();
}

}  // namespace

std::string Sealed(FileKind kind, std::string_view contents) {
  if (kind > kList || contents.empty()) return std::string(contents);
  return absl::StrFormat("%s%s and replaces it unless it has been edited: %s%s\n", contents, SealStart(kind),
                         Md5Hex(contents).substr(0, kChecksumDigits), kind == kList ? "" : " -->");
}

std::string_view WithoutSeal(FileKind kind, std::string_view contents) {
  return contents.substr(0, contents.rfind(SealStart(kind)));
}

absl::Status CheckOutput(const OutputFile& output) {
  const std::string& path = output.path;
  if (IsDatabase(output.kind) && (path == "-" || WithoutPackingSuffix(path) != path)) {
    return BadInput("%s: a database is written as a plain text file, so name one", path);
  }
  FP_RETURN_IF_ERROR(WritableTarget(path).status());
  if (!PathExists(path)) return absl::OkStatus();
  for (const std::string& input : output.inputs) FP_RETURN_IF_ERROR(CheckNotInput(path, input));
  if (access(path.c_str(), W_OK) != 0) return SystemError(path, "write");
  if (IsDatabase(output.kind)) return CheckDatabase(output);
  FP_ASSIGN_OR_RETURN(const Author author, AuthorOf(output));
  if (author == Author::kFirstpick || author == Author::kUnknown) return absl::OkStatus();
  return BadInput("%s: will not replace it: %s; move it or remove it first", path,
                  author == Author::kOther
                      ? absl::StrFormat("it is not %s that firstpick wrote", NameOfKind(output.kind))
                      : "it has been edited since firstpick wrote it");
}

absl::Status WriteOutput(const OutputFile& output, std::string_view contents) {
  FP_RETURN_IF_ERROR(CheckOutput(output));
  FP_ASSIGN_OR_RETURN(const Author author, AuthorOf(output));
  if (author != Author::kFirstpick) FP_RETURN_IF_ERROR(KeepAside(output.path).status());
  return WriteFileAtomically(output.path, Sealed(output.kind, contents));
}

absl::StatusOr<std::string> KeepAside(const std::string& path) {
  const std::string target = FollowLinks(path);
  const std::string suffix(kSideFileSuffix);
  std::string name = target + ".orig";
  for (int number = 2; PathExists(name) || PathExists(name + suffix); ++number) {
    name = absl::StrFormat("%s.%d.orig", target, number);
  }
  // A replacement is a new file, so a link keeps the old one.
  if (PathExists(target + suffix)) FP_RETURN_IF_ERROR(LinkOrCopy(target + suffix, name + suffix));
  FP_RETURN_IF_ERROR(LinkOrCopy(target, name));
  return name;
}

}  // namespace firstpick
