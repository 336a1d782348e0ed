// The parser of a find-db's lines. Ranking, the audit and every writer read through it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "engine/db/entry.h"
#include "engine/db/side_file.h"
#include "engine/io/line_reader.h"
#include "engine/miopen/key_reader.h"

namespace firstpick {

struct LineFault {
  enum Kind : uint8_t {
    kDamage,     // something cannot be read, and is left out
    kDuplicate,  // a key or a solver occurs again, and is left out
    kAlgorithm,  // the entry is kept, without an algorithm
    kSpelling,   // the meaning is clear, but MIOpen misreads it
  };

  Kind kind = kDamage;
  std::string message;
  std::string_view solver = {};  // empty if it concerns no whole entry
};

// It points into the line and into the parser.
struct ParsedLine {
  std::string_view key;              // as it is spelled
  const Problem* problem = nullptr;  // null if the line has no key, and then the one fault says why
  std::vector<EntryText> entries;    // the measurements, one for each solver
  std::vector<EntryText> predictions;
  std::vector<LineFault> faults;
};

class RecordParser {
 public:
  explicit RecordParser(const SideFile& side_file) : side_file_(side_file) {}

  // The result is valid until the next call.
  ParsedLine& Parse(const Line& line);

 private:
  void AddEntries(std::string_view values);
  absl::Status AddUnusualEntry(std::string_view text);
  void DropLastIfRepeated();

  const SideFile& side_file_;
  KeyReader keys_;
  ParsedLine parsed_;
};

// Tells a damaged find-db from a file of another kind, by the lines that have no key.
class KeylessLines {
 public:
  explicit KeylessLines(std::string path) : path_(std::move(path)) {}

  absl::Status Add(const ParsedLine& parsed, int64_t line);
  // An error if the file has lines, but not one key.
  absl::Status Finish() const { return saw_key_ ? absl::OkStatus() : first_; }

 private:
  std::string path_;
  bool saw_key_ = false;
  int64_t count_ = 0;
  absl::Status first_;
};

}  // namespace firstpick
