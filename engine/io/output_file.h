// The one way to a file that the user names as an output. It never replaces an input, or a file of another kind.
//
//   const OutputFile page{flags.html, FileKind::kPage, inputs};
//   FP_RETURN_IF_ERROR(CheckOutput(page));  // before the work, so that a refusal costs none
//   ...
//   return WriteOutput(page, html);
//
// A database is written through LockedDb, which checks it here.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"

namespace firstpick {

// A list is one of problems: keys or MIOpenDriver commands, one a line. A summary is in Markdown, and starts with
// kSummaryStart.
enum class FileKind : uint8_t { kPage, kPlot, kModel, kFindDb, kPerfDb, kList, kRunLog, kSummary };
inline constexpr std::string_view kSummaryStart = "### firstpick";

struct OutputFile {
  std::string path;
  FileKind kind = FileKind::kPage;
  // All that the job reads. "-" is standard input, a folder stands for the databases and rules in it, and an empty
  // name is passed over.
  std::vector<std::string> inputs = {};
};

// Refuses an input under any name or link, an existing file of another kind, one that this user may not write, and all
// that WritableTarget (file.h) refuses. An empty file is of every kind.
absl::Status CheckOutput(const OutputFile& output);

// Checks again, and replaces the file atomically. A link is followed.
absl::Status WriteOutput(const OutputFile& output, std::string_view contents);

}  // namespace firstpick
