// What follows a form feed in the input is the find-db's side file.

#include <cstdio>

#include "engine/base/text.h"
#include "engine/db/find_db.h"
#include "engine/db/side_file.h"
#include "tests/fuzz/fuzz.h"
#include "workflows/databases/checker.h"

namespace firstpick::fuzz {
namespace {

std::string Repaired(const DbDocument& document, bool is_repaired_already) {
  static const Judge judge{{Standard::Of(SharedRanker())}};
  Checker checker(document, judge, FindingKinds::All());
  MendTally tally;
  std::string text;
  for (size_t i = 0; i < document.size(); ++i) {
    for (const Finding& finding : checker.Check(i)) {
      Require(!is_repaired_already || IsDoubt(finding.kind) || !finding.is_sure,
              "a repair leaves no fault, but: " + finding.message);
    }
    if (document[i].standing != DbDocument::Standing::kPrediction) checker.Mend(tally).AppendTo(text);
  }
  return text;
}

void CheckLookups(const FindDb& db) {
  for (size_t i = 0; i < db.size(); ++i) {
    const std::optional<FindDb::Record> found = db.Find(db[i].problem());
    Require(found && found->line == db[i].line && !found->entries.empty(), "each record is found by its problem");
  }
}

void CheckRepair(const DbDocument& document) {
  const std::string text = Repaired(document, false);
  const std::string path = Save("repaired.txt", text);
  const auto again = DbDocument::Load(path);
  // Nothing but records of unknown problems may be left.
  if (!again.ok()) return Require(!Refused(again.status(), path) && !text.empty(), "an empty file can be read");
  Require(Repaired(**again, true) == text, "a second repair changes nothing");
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
  const auto document = DbDocument::Load(path);
  if (!document.ok()) return Refused(document.status(), path);
  CheckRepair(**document);
  return db.ok();
}

}  // namespace firstpick::fuzz
