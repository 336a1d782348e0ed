// Joins the records of several find-dbs, such as those of a cluster's nodes.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "engine/db/db_document.h"

namespace firstpick {

// What to keep of a problem that several files have.
enum class MergePolicy : uint8_t {
  kFastest,  // every solver, with its least time
  kMedian,   // every solver, with its median time; of two middle ones, the lesser
  kFirst,    // the first file's whole record
  kLast,     // the last file's whole record
};
inline constexpr std::array<std::string_view, 4> kMergePolicyNames = {"fastest", "median", "first", "last"};

struct MergedRecords {
  std::vector<DbRecord> records;  // in order of first appearance; they point into the documents
  int64_t shared = 0;             // problems in more than one file
};

// Times must be numbers. A solver gets the largest workspace that any file gives it, where solvers are joined. A result
// that equals one file's record keeps that record's bytes.
MergedRecords MergeRecords(std::span<const DbDocument> documents, MergePolicy policy);

}  // namespace firstpick
