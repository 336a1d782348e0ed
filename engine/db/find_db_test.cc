#include "engine/db/find_db.h"

#include <random>

#include "absl/strings/str_format.h"
#include "engine/base/status.h"
#include "engine/base/testing.h"
#include "engine/base/text.h"
#include "engine/db/record_parser.h"
#include "engine/io/file.h"
#include "engine/miopen/db_files.h"
#include "engine/miopen/key.h"
#include "engine/miopen/key_reader.h"
#include "engine/problem/random_problem.h"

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

// Were they to share a hash, this would parse five billion keys, and not end.
TEST(FindDb, KeysMayDifferInTheOutputSizeAlone) {
  std::string text;
  for (int width = 1; width <= 100'000; ++width) {
    absl::StrAppendFormat(&text, "8-9-9-3x3-8-7-%d-1-0x0-1x1-1x1-0-NCHW-FP32-F=%s\n", width, Entry("A"));
  }
  const FindDb db = Load(text);
  EXPECT_EQ(db.size(), 100'000);
  EXPECT_THAT(EntriesOf(db, 1), ElementsAre("A 1 0"));
}

TEST(FindDb, ACutArchiveIsAnError) {
  const std::string cut = Bzip2(Key(1) + "=" + Entry("A") + "\n") + Bzip2(Key(2) + "=" + Entry("A")).substr(0, 30);
  EXPECT_THAT(ErrorOf(FindDb::Load(ScratchFolder().Write("db", cut))), HasSubstr("db: the packed file is cut short"));
}

TEST(FindDb, AnyWayToStateAProblemFindsItsRecord) {
  const Gemm by_columns{.m = 8, .n = 16, .k = 4, .column_major = true};
  const std::string columns = FormatKey(by_columns) + "=A:1,0,GEMM\n";
  const std::string rows = FormatKey(RowMajor(by_columns)) + "=A:2,0,GEMM\n";
  EXPECT_EQ(Load(columns).Find(RowMajor(by_columns)).value().line, 1);
  EXPECT_EQ(Load(rows).Find(by_columns).value().line, 1);
  const FindDb both = Load(columns + rows);
  EXPECT_EQ(both.Find(by_columns).value().line, 1);
  EXPECT_EQ(both.Find(RowMajor(by_columns)).value().line, 2);
  EXPECT_EQ(DamageOf(both), "none");

  const FindDb mixed = Load("8-9-9-1x1-8-9-9-2-0x0-1x1-1x1-0-NHWC-NCHW-NHWC-FP32-F=" + Entry("A"));
  EXPECT_TRUE(mixed.Find(Unwrap(ParseKey("8-9-9-1x1-8-9-9-2-0x0-1x1-1x1-0-NHWC-NHWC-NHWC-FP32-F"))));
  EXPECT_FALSE(mixed.Find(Unwrap(ParseKey("8-9-9-1x1-8-9-9-2-0x0-1x1-1x1-0-NCHW-FP32-F"))));
}

TEST(FindDb, AFileOfAnotherKindIsRefused) {
  const std::string path = ScratchFolder().Write("db", "\n2x3x8x8x1x3x3=Solver:16,4\n");
  EXPECT_THAT(ErrorOf(FindDb::Load(path)), HasSubstr(path + ":2: not a find-db"));
  EXPECT_EQ(Load("").size(), 0);
}

// Removes, replaces or inserts one byte.
void Spoil(std::string& text, std::mt19937_64& random) {
  constexpr std::string_view kBytes = "0179-x_=;:,. emFB/\xff";
  const size_t at = random() % text.size();
  const size_t removed = random() % 2;
  text.replace(at, removed, kBytes.substr(random() % kBytes.size(), removed == 0 ? 1 : random() % 2));
}

TEST(KeyReader, AgreesWithParseKeyWhateverCameBefore) {
  std::mt19937_64 random(1);
  KeyReader reader;
  int refused = 0;
  for (int i = 0; i < 3000; ++i) {
    const std::string whole = i % 100 == 0 ? FormatKey(Gemm{.m = i + 1}) : FormatKey(RandomConvolution(random));
    for (int j = 0; j < 12; ++j) {
      std::string key = whole;
      if (j % 4 != 0) Spoil(key, random);
      const absl::StatusOr<Problem> full = ParseKey(key);
      ASSERT_EQ(reader.Read(key), full.status()) << key;
      ASSERT_TRUE(!full.ok() || reader.problem() == *full) << key;
      refused += full.ok() ? 0 : 1;
    }
  }
  EXPECT_GT(refused, 3000);
  EXPECT_LT(refused, 27000);
}

std::string RandomLine(std::mt19937_64& random) {
  std::string line = Key(1 + static_cast<int>(random() % 40));
  const size_t count = 1 + random() % 4;
  for (size_t i = 0; i < count; ++i) {
    // Some names differ only at their start.
    const std::string solver = std::to_string(random() % 5) + std::string(random() % 4 * 9, 'S');
    const std::string numbers = absl::StrFormat(
        "%.*g,%d", 1 + random() % 17, 1e4 / static_cast<double>(1 + random() % 99999), random() >> 1 >> random() % 64);
    line += i == 0 ? '=' : ';';
    line += random() % 2 == 0 ? absl::StrFormat("%s:%s,miopenConvolutionFwdAlgoWinograd", solver, numbers)
                              : absl::StrFormat("miopenConvolutionFwdAlgoGEMM:%s,%s,a,<unused>", solver, numbers);
  }
  while (random() % 3 == 0) Spoil(line, random);
  return line;
}

// The entries of a line, and the count of faults that cost one.
std::string Reading(const std::string& line) {
  const SideFile none;
  RecordParser parser(none);
  const ParsedLine& parsed = parser.Parse(LineOf(1, line));
  const auto costs = [](const LineFault& fault) { return fault.kind != LineFault::kSpelling; };
  std::string text = std::to_string(std::ranges::count_if(parsed.faults, costs));
  for (const EntryText& entry : parsed.entries) {
    absl::StrAppendFormat(&text, " %s %a %d %s %s", entry.solver, entry.time_ms, entry.workspace_bytes,
                          entry.algorithm ? NameOf(*entry.algorithm) : "none", Trim(entry.text));
  }
  return text;
}

// A space ahead of the first entry keeps the whole line off the quick path.
TEST(RecordParser, TheQuickPathChangesNeitherEntriesNorDamage) {
  std::mt19937_64 random(1);
  for (int i = 0; i < 10'000; ++i) {
    const std::string line = RandomLine(random);
    const size_t equals = line.find('=');
    if (equals == std::string::npos || line[equals + 1] == '=') continue;
    ASSERT_EQ(Reading(line), Reading(std::string(line).insert(equals + 1, " "))) << line;
  }
}

TEST(SideFile, SaysWhereTheMeasurementsComeFrom) {
  const ScratchFolder folder;
  const std::string path = folder.Write("gfx942130.HIP.fdb.txt", Key(1) + "=" + Entry("A") + ";" + Entry("B"));
  SideFile written;
  written.provenance = {{"miopen", "native"}, "h200", Completeness::kPartial};
  written.Add(Key(1) + "=" + Entry("A"));
  ASSERT_EQ(ErrorOf(written.Save(path)), "no error");
  EXPECT_TRUE(Unwrap(SideFile::Load(path)) == written);
  const FindDb db = Unwrap(FindDb::Load(path));
  EXPECT_TRUE(db.provenance() == written.provenance);
  EXPECT_THAT(EntriesOf(db, 1), ElementsAre("B 1 0"));
  EXPECT_EQ(DescribeDbFile(path, Unwrap(DeviceTable::BuiltIn())).device.value().ExactName(), "h200");

  for (const auto& [line, error] : {std::pair("records: some", ":2: records: 'some' is not"),
                                    {"colour: red", ":2: 'colour: red' is not a record"}}) {
    folder.Write("gfx942130.HIP.fdb.txt.predicted", std::string("firstpick-predictions 2\n") + line);
    EXPECT_THAT(ErrorOf(FindDb::Load(path)), HasSubstr(error));
  }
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
