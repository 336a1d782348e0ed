// What follows a form feed in the input is the find-db's side file.

#include <algorithm>
#include <cstdio>

#include "engine/base/text.h"
#include "engine/db/find_db.h"
#include "engine/db/side_file.h"
#include "tests/fuzz/fuzz.h"
#include "workflows/databases/audit.h"
#include "workflows/databases/repair.h"

namespace firstpick::fuzz {
namespace {

std::vector<Finding> FindingsOf(const DbDocument& document, FindingKinds kinds) {
  const RankEngine& engine = SharedRanker().engine(Operation::kConvolution);
  return Audit(document, {.solvers = engine.solvers(),
                          .version = SharedRanker().miopen_version(),
                          .engine = &engine,
                          .kinds = kinds,
                          .rejections_explained = 0});
}

void CheckLookups(const FindDb& db) {
  for (size_t i = 0; i < db.size(); ++i) {
    const std::optional<FindDb::Record> found = db.Find(db[i].problem());
    Require(found && found->line == db[i].line && !found->entries.empty(), "each record is found by its problem");
  }
}

void CheckRepair(DbDocument& document) {
  MendFaults(FindingsOf(document, FindingKinds::All()), document);
  std::string text;
  for (const DbRecord& record : document.records) AppendRecord(text, record);
  const std::string path = Save("repaired.txt", text);
  const std::vector<Finding> left = FindingsOf(Must(DbDocument::Load(path)), FindingKinds::Faults());
  Require(left.empty(), left.empty() ? "" : "a repair leaves no fault, but: " + left.front().message);
  const FindDb db = Must(FindDb::Load(path));
  Require(!db.DescribeDamage([](std::string_view name) { return SharedRanker().HasSolver(name); }) &&
              std::cmp_equal(db.size(), std::ranges::count(text, '\n')),
          "the ranker reads all of a repaired file");
}

}  // namespace

bool Check(std::string_view input) {
  const std::string path = Save("db.txt", input.starts_with("BZh") ? std::exchange(input, "") : TakeUntil(input, '\f'));
  std::remove(SideFile::PathFor(path).c_str());
  if (!input.empty()) Save(std::string("db.txt").append(SideFile::kExtension), input);

  const absl::StatusOr<FindDb> db = FindDb::Load(path);
  if (db.ok()) {
    CheckLookups(*db);
  } else {
    Refused(db.status(), path);
  }
  absl::StatusOr<DbDocument> document = DbDocument::Load(path);
  if (!document.ok()) return Refused(document.status(), path);
  CheckRepair(*document);
  return db.ok();
}

}  // namespace firstpick::fuzz
