// The one way to a file that the user names as an output. It replaces only what firstpick wrote, and never an input.
//
//   const OutputFile page{flags.html, FileKind::kPage, inputs};
//   FP_RETURN_IF_ERROR(CheckOutput(page));  // before the work, so that a refusal costs none
//   ...
//   return WriteOutput(page, html);
//
// A text file ends in a seal: a comment with the checksum of the rest, which an edit breaks. A database can have none,
// since MIOpen writes it too. It goes through LockedDb, and its writer adds to it or keeps it aside.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace firstpick {

enum class FileKind : uint8_t {
  kPage,
  kPlot,
  kSummary,  // in Markdown
  kList,     // of driver commands
  kRunLog,   // the problems of a run under `exec`, whose every line starts with our name
  kModel,
  kFindDb,
  kPerfDb,
};
inline constexpr std::string_view kSummaryStart = "### firstpick";

struct OutputFile {
  std::string path;
  FileKind kind = FileKind::kPage;
  // All that the job reads. "-" is standard input, a folder stands for the databases and rules in it, and an empty
  // name is passed over.
  std::vector<std::string> inputs = {};
};

// Refuses an input under any name or link, a file that firstpick did not write as that kind, one that this user may not
// write, and all that WritableTarget (file.h) refuses. An empty file is of every kind.
absl::Status CheckOutput(const OutputFile& output);

// Checks again, seals the contents, and replaces the file atomically. A link is followed.
absl::Status WriteOutput(const OutputFile& output, std::string_view contents);

// For a writer that replaces the file by itself, or reads it back.
std::string Sealed(FileKind kind, std::string_view contents);
std::string_view WithoutSeal(FileKind kind, std::string_view contents);

// Keeps a file that is about to be replaced, and its side file, under a new name that ends in ".orig". Gives that name.
absl::StatusOr<std::string> KeepAside(const std::string& path);

}  // namespace firstpick
