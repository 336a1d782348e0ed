// A MIOpen find-db in memory: measured times by problem and solver. It takes about half the room of its text.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/base/huge_pages.h"
#include "engine/db/provenance.h"
#include "engine/problem/problem.h"

namespace firstpick {

// The lines on which one kind of trouble occurs.
struct LineTally {
  void Add(int64_t line);

  int64_t count = 0;
  std::vector<int64_t> first_lines;  // up to five
};

// Immutable once loaded, so any number of threads may read it.
class FindDb {
 public:
  struct Entry {
    double time_ms = 0;
    int64_t workspace_bytes = 0;
    uint32_t name = 0;  // into names()
  };

  struct Record {
    // Parses the stored key. The problem is as the file states it, which may not be its canonical form.
    Problem problem() const;

    std::string_view key;
    int64_t line = 0;
    std::span<const Entry> entries;  // never empty
  };

  struct Name {
    std::string text;
    LineTally uses;
  };

  // Reads either form of entry, plain or packed. Damage costs only the entries that it touches, and of duplicate keys
  // or solvers the first counts, as in MIOpen. Fails if the file cannot be read, is cut short, is over 2 GiB of text,
  // or has lines but not one key. Entries that the side file marks as predictions are left out.
  static absl::StatusOr<FindDb> Load(const std::string& path);

  // The record of this very key, or else of another with the same Canonical() problem.
  std::optional<Record> Find(const Problem& problem) const;
  // Whether the file has exported predictions for the problem. MIOpen takes those for a record.
  bool HasPrediction(const Problem& problem) const;
  Record operator[](size_t index) const;
  size_t size() const { return starts_.size() - 1; }

  std::span<const Name> names() const { return names_; }
  const std::string& path() const { return path_; }
  const Provenance& provenance() const { return provenance_; }

  // One message on everything that was skipped, entries of solvers that are not known included; nothing if all is well.
  std::optional<std::string> DescribeDamage(const std::function<bool(std::string_view)>& is_known_solver) const;

 private:
  class Loader;
  struct Index;

  // Where a record's parts begin; they end where the next record's begin.
  struct Start {
    uint32_t key = 0;
    uint32_t entry = 0;
    uint32_t line = 0;
  };

  std::string path_;
  HugeString keys_;
  HugeVector<Entry> entries_;
  HugeVector<Start> starts_ = HugeVector<Start>(1);
  std::shared_ptr<const Index> index_;
  std::vector<Name> names_;
  std::set<std::string> predicted_keys_;
  LineTally damaged_;
  std::string first_damage_;
  Provenance provenance_;
};

}  // namespace firstpick
