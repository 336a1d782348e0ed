#include "engine/db/find_db.h"

#include "absl/strings/str_format.h"
#include "engine/base/file.h"
#include "engine/base/testing.h"
#include "engine/db/db_files.h"
#include "engine/db/usual_entry.h"
#include "engine/problem/key.h"

namespace firstpick {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

std::string Key(int batch) { return absl::StrFormat("8-9-9-3x3-8-7-7-%d-0x0-1x1-1x1-0-NCHW-FP32-F", batch); }

std::string Entry(std::string_view solver, std::string_view time = "1") {
  return absl::StrFormat("%s:%s,0,miopenConvolutionFwdAlgoDirect", solver, time);
}

FindDb Load(std::string_view text) { return Unwrap(FindDb::Load(ScratchFolder().Write("db", text))); }

// "SOLVER TIME WORKSPACE" for each entry.
std::vector<std::string> EntriesOf(const FindDb& db, int batch) {
  std::vector<std::string> entries;
  for (const FindDb::Entry& entry : db.Find(Unwrap(ParseKey(Key(batch)))).value_or(FindDb::Record{}).entries) {
    entries.push_back(absl::StrFormat("%s %g %d", db.names()[entry.name].text, entry.time_ms, entry.workspace_bytes));
  }
  return entries;
}

std::string DamageOf(const FindDb& db) {
  return db.DescribeDamage([](std::string_view name) { return name != "Retired"; }).value_or("none");
}

TEST(FindDb, ReadsBothFormsPlainOrPacked) {
  const std::string text = Key(1) + "=A<1-1>:1.5e-2,8589934592,miopenConvolutionFwdAlgoGEMM;" + Entry("B", "0") +
                           "\r\n\n" + Key(2) + "=miopenConvolutionFwdAlgoWinograd:C,2.5,16,rocBlas,not used";
  for (const std::string& saved : {text, "\xEF\xBB\xBF" + text, Bzip2(text)}) {
    const FindDb db = Load(saved);
    EXPECT_THAT(EntriesOf(db, 1), ElementsAre("A<1-1> 0.015 8589934592", "B 0 0"));
    EXPECT_THAT(EntriesOf(db, 2), ElementsAre("C 2.5 16"));
    EXPECT_THAT(EntriesOf(db, 3), ElementsAre());
    EXPECT_EQ(db[1].line, 3);
    EXPECT_EQ(DamageOf(db), "none");
  }
}

TEST(FindDb, DamageCostsOnlyTheBadEntriesAndOneMessage) {
  const FindDb db = Load(Key(1) + "=" + Entry("A") + ";B:0.5,12\n" +                                             //
                         "\x01\x02 garbage\n" +                                                                  //
                         Key(2) + "=" + Entry("A", "fast") + ";" + Entry("Retired") + ";" + Entry("B") + "\n" +  //
                         Key(3) + "=A:1,0,miopenConvolutionBwdDataAlgoGEMM\n" +                                  //
                         Key(4) + "=" + Entry("A") + ";B:1,0,miopenConvolutionFwdAlgoDir");
  EXPECT_THAT(EntriesOf(db, 1), ElementsAre("A 1 0"));
  EXPECT_THAT(EntriesOf(db, 2), ElementsAre("Retired 1 0", "B 1 0"));
  EXPECT_THAT(EntriesOf(db, 3), ElementsAre());
  EXPECT_THAT(EntriesOf(db, 4), ElementsAre("A 1 0"));
  EXPECT_EQ(DamageOf(db),
            db.path() +
                ": skipped 5 damaged entries (lines 1, 2, 3, 4, 5; first: the entry 'B:0.5,12' is "
                "incomplete) and 1 entry of an unknown solver (line 3; first: 'Retired'); using 3 records");
}

TEST(FindDb, ATornLineDoesNotTakeTheNextRecordsTimes) {
  const FindDb db = Load(Key(1) + "=" + Entry("A") + ";B:0." + Key(2) + "=" + Entry("A", "9") + ";" + Entry("C", "9"));
  EXPECT_THAT(EntriesOf(db, 1), ElementsAre("A 1 0"));
  EXPECT_THAT(DamageOf(db), HasSubstr("two records run together"));
}

TEST(FindDb, TheFirstDuplicateCounts) {
  const FindDb db = Load(Key(1) + "=" + Entry("A") + ";" + Entry("A", "2") + "\n" + Key(1) + "=" + Entry("B"));
  EXPECT_THAT(EntriesOf(db, 1), ElementsAre("A 1 0"));
  EXPECT_THAT(DamageOf(db), HasSubstr("2 damaged entries (lines 1, 2;"));
}

TEST(FindDb, FindsEachOfManyRecords) {
  std::string text;
  for (int batch = 1; batch <= 5000; ++batch) text += Key(batch) + "=" + Entry("A", std::to_string(batch)) + "\n";
  const FindDb db = Load(Bzip2(text));  // its size is not known ahead, so the index grows
  ASSERT_EQ(db.size(), 5000);
  for (int batch = 1; batch <= 5000; ++batch)
    ASSERT_THAT(EntriesOf(db, batch), ElementsAre(absl::StrFormat("A %d 0", batch)));
}

TEST(FindDb, ACutArchiveKeepsItsWholeRecords) {
  const FindDb db = Load(Bzip2(Key(1) + "=" + Entry("A") + "\n") + Bzip2(Key(2) + "=" + Entry("A")).substr(0, 30));
  EXPECT_EQ(db.size(), 1);
  EXPECT_THAT(DamageOf(db), HasSubstr("cut short"));
}

TEST(FindDb, AFileOfAnotherKindIsRefused) {
  const std::string path = ScratchFolder().Write("db", "\n2x3x8x8x1x3x3=Solver:16,4\n");
  EXPECT_THAT(ErrorOf(FindDb::Load(path)), HasSubstr(path + ":2: not a find-db"));
  EXPECT_EQ(Load("").size(), 0);
}

TEST(UsualEntry, AgreesWithTheFullParserOnEveryOneByteChange) {
  const Problem problem = Unwrap(ParseKey(Key(1)));
  int taken = 0;
  for (const std::string whole : {"A<1>:0.0247331,7225344,miopenConvolutionFwdAlgoImplicitGEMM",
                                  "miopenConvolutionFwdAlgoGEMM:B,691123.123456789,0,rocBlas,<unused>"}) {
    for (size_t at = 0; at < whole.size(); ++at) {
      for (const char* const replacement : {"", " ", ",", ":", ".", "-", "e", "m", "7", "77777777777777777777"}) {
        const std::string text = std::string(whole).replace(at, 1, replacement);
        std::string_view rest = text;
        const std::optional<EntryText> quick = TakeUsualEntry(rest, problem);
        EXPECT_EQ(rest, quick ? "" : text);
        if (!quick) continue;
        ++taken;
        const EntryText full = Unwrap(ParseEntry(text, problem));
        EXPECT_EQ(std::tie(quick->solver, quick->time_ms, quick->workspace_bytes),
                  std::tie(full.solver, full.time_ms, full.workspace_bytes));
      }
    }
  }
  EXPECT_GT(taken, 100);
}

TEST(DbFiles, AFolderGivesTheDevicesUserFilesThenItsSystemFile) {
  const DeviceTable devices = Unwrap(DeviceTable::BuiltIn());
  const ScratchFolder folder;
  for (const char* const name :
       {"gfx942130.HIP.fdb.txt", "gfx942130.HIP.fdb.txt.bz2", "gfx942130.OpenCL.fdb.txt", "gfx942e4.HIP.fdb.txt",
        "gfx942130.db.txt", "gfx942130.HIP.3_3_0_aa.ufdb.txt", "gfx942130.HIP.3_5_0_ff.ufdb.txt",
        "gfx942130.HIP.3_5_2.ufdb.txt", "gfx942130.HIP.3_5_2.ufdb.txt.time", "gfx110060.HIP.fdb.txt"}) {
    folder.Write(name, "");
  }
  const auto chosen = [&](const char* device, Version version) {
    std::vector<std::string> names;
    for (const DbFile& file :
         ChooseDbFiles(Unwrap(ListDbFiles(folder.path(), devices)), Unwrap(devices.Find(device)), version)) {
      names.emplace_back(BaseName(file.path));
    }
    return names;
  };
  EXPECT_THAT(chosen("mi300x", {3, 3}), ElementsAre("gfx942130.HIP.3_3_0_aa.ufdb.txt", "gfx942130.HIP.fdb.txt"));
  EXPECT_THAT(chosen("mi300x", {3, 6}),
              ElementsAre("gfx942130.HIP.3_5_2.ufdb.txt", "gfx942130.HIP.3_5_0_ff.ufdb.txt", "gfx942130.HIP.fdb.txt"));
  EXPECT_THAT(chosen("gfx942:80", {3, 6}), ElementsAre("gfx942e4.HIP.fdb.txt"));
  EXPECT_THAT(chosen("gfx1100_48", {3, 6}), ElementsAre("gfx110060.HIP.fdb.txt"));
  EXPECT_THAT(chosen("gfx950", {3, 6}), ElementsAre());
}

}  // namespace
}  // namespace firstpick
