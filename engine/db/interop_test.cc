// The conventions shared with MIOpen: its locks, its `.time` file and its perf-dbs.
#include <fcntl.h>
#include <sqlite3.h>

#include <filesystem>
#include <thread>

#include "engine/base/md5.h"
#include "engine/base/testing.h"
#include "engine/db/locked_db.h"
#include "engine/db/perf_db.h"
#include "engine/db/side_file.h"
#include "engine/db/store.h"
#include "engine/io/file.h"
#include "engine/miopen/key.h"

namespace firstpick {
namespace {

namespace fs = std::filesystem;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

std::string Contents(const std::string& path) { return Unwrap(ReadFile(path, 1 << 20)); }

TEST(Md5, MatchesTheRfc) {
  EXPECT_EQ(Md5Hex(""), "d41d8cd98f00b204e9800998ecf8427e");
  EXPECT_EQ(Md5Hex("abc"), "900150983cd24fb0d6963f7d28e17f72");
  EXPECT_EQ(Md5Hex("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"),
            "d174ab98d277d9f5a5611c2c9f419d9f");
}

std::string Record(int k, const std::string& entries) {
  return "gemm-8x8x" + std::to_string(k) + "-1-NN-FP32=" + entries + "\n";
}

class LockedDbTest : public ::testing::Test {
 protected:
  ScratchFolder folder_;
  std::string name_ = "gfx942130.HIP.3_5_1_abc.ufdb.txt";
  std::string path_ = folder_.Write("user/" + name_, Record(100, "A:1,0,GEMM"));
  LockOptions options_{.temporary_folder = folder_.path()};
};

TEST_F(LockedDbTest, WaitsForEitherOfMiopensLocks) {
  options_.timeout = std::chrono::milliseconds(20);
  for (const std::string& name : {"user/miopen-lockfiles/" + name_ + ".lock",
                                  "miopen-lockfiles/" + Md5Hex(folder_.path() + "/user") + "_" + name_ + ".lock"}) {
    {
      const FileDescriptor held(open(folder_.Write(name, "").c_str(), O_RDWR));
      struct flock whole{};
      whole.l_type = F_WRLCK;
      ASSERT_EQ(fcntl(held.get(), F_SETLK, &whole), 0);
      EXPECT_THAT(ErrorOf(LockedDb::Acquire(path_, options_)), HasSubstr(name + ": another process still holds"));
    }
    EXPECT_TRUE(LockedDb::Acquire(path_, options_).ok());
  }
}

TEST_F(LockedDbTest, HoldsAndHonoursTheHardLinkLock) {
  const std::string link = folder_.path() + "/user/miopen-lockfiles/" + name_ + ".lock.fslock";
  {
    const LockedDb db = Unwrap(LockedDb::Acquire(path_, options_));
    EXPECT_EQ(fs::hard_link_count(link), 2);
  }
  EXPECT_FALSE(fs::exists(link));
  fs::create_hard_link(folder_.Write("another machine's", ""), link);
  options_.timeout = std::chrono::milliseconds(20);
  EXPECT_THAT(ErrorOf(LockedDb::Acquire(path_, options_)), HasSubstr(".fslock: another process still holds"));
}

TEST_F(LockedDbTest, AMeasurementReplacesPredictionsAndItsOwnEarlierTime) {
  const std::string predicted = Record(1, "A:1,0,GEMM;B:2,0,GEMM") + Record(2, "A:1,0,GEMM");
  folder_.Write("user/" + name_, predicted + "torn\n" + Record(3, "A:5,0,GEMM;B:6,0,GEMM"));
  folder_.Write("user/" + name_ + ".predicted", "firstpick-predictions 1\n" + predicted);
  const std::string measured = Record(1, "B:2,0,GEMM") + Record(3, "A:7,0,GEMM") + Record(4, "C[64,2]:1,0,GEMM");
  const std::string rest = "torn\n" + Record(3, "B:6,0,GEMM;A:7,0,GEMM") + Record(4, "C[64,2]:1,0,GEMM");
  for (int time = 0; time < 2; ++time) {
    ASSERT_EQ(ErrorOf(StoreMeasurements(path_, measured, {.device = "cpu"}, options_)), "no error");
    EXPECT_EQ(Contents(path_), Record(1, "B:2,0,GEMM") + Record(2, "A:1,0,GEMM") + rest);
  }
  EXPECT_EQ(Unwrap(SideFile::LoadProvenance(path_)).device, "") << "nothing is known of the earlier measurements";
  EXPECT_EQ(Unwrap(RemovePredictions(path_)), 1);
  EXPECT_EQ(Contents(path_), Record(1, "B:2,0,GEMM") + rest);
  EXPECT_FALSE(fs::exists(SideFile::PathFor(path_)));
}

TEST_F(LockedDbTest, AFileHoldsOneDeviceAndOneCatalogue) {
  fs::remove(path_);
  const auto store = [&](const char* catalogue, const char* device, Completeness records) {
    return ErrorOf(StoreMeasurements(path_, Record(1, "A:1,0,GEMM"), {{"", catalogue}, device, records}, options_));
  };
  EXPECT_EQ(store("native", "h200", Completeness::kComplete), "no error");
  EXPECT_TRUE(Unwrap(SideFile::LoadProvenance(path_)).records == Completeness::kComplete);
  EXPECT_THAT(store("native", "cpu", Completeness::kComplete), HasSubstr("of the device h200, and cannot share"));
  EXPECT_THAT(store("tiny", "h200", Completeness::kComplete), HasSubstr("of the catalogue native"));
  EXPECT_EQ(store("native", "h200", Completeness::kPartial), "no error");
  EXPECT_EQ(store("native", "h200", Completeness::kComplete), "no error");
  EXPECT_EQ(Unwrap(RemovePredictions(path_)), 0);
  EXPECT_TRUE(Unwrap(SideFile::LoadProvenance(path_)) == Provenance({{"", "native"}, "h200", Completeness::kPartial}));
}

TEST_F(LockedDbTest, StampsTheSteadyClockAndKeepsTheMode) {
  const auto now = [] { return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count(); };
  const fs::perms mode = fs::perms::owner_read | fs::perms::owner_write | fs::perms::group_write;
  fs::permissions(path_, mode);
  const int64_t before = now();
  ASSERT_TRUE(Unwrap(LockedDb::Acquire(path_, options_)).Replace("new\n").ok());
  const std::string stamp = Contents(path_ + ".time");
  EXPECT_EQ(stamp, std::to_string(std::stoll(stamp)));
  EXPECT_GE(std::stoll(stamp), before);
  EXPECT_LE(std::stoll(stamp), now());
  EXPECT_EQ(Contents(path_), "new\n");
  EXPECT_EQ(fs::status(path_).permissions(), mode);
}

TEST_F(LockedDbTest, WritesThroughALinkUnderTheSameLock) {
  const std::string link = folder_.path() + "/link.txt";
  fs::create_symlink(path_, link);
  options_.timeout = std::chrono::milliseconds(20);
  const LockedDb db = Unwrap(LockedDb::Acquire(link, options_));
  EXPECT_FALSE(LockedDb::Acquire(path_, options_).ok());
  ASSERT_TRUE(db.Replace("new\n").ok());
  EXPECT_TRUE(fs::is_symlink(link));
  EXPECT_EQ(Contents(path_), "new\n");
}

TEST_F(LockedDbTest, WritersWithTemporaryFoldersOfTheirOwnLoseNothing) {
  constexpr int kWriters = 16;
  const std::string path = folder_.Write("system/gfx942130.HIP.fdb.txt", Record(100, "A:1,0,GEMM"));
  std::vector<std::jthread> writers;
  writers.reserve(kWriters);
  for (int i = 1; i <= kWriters; ++i) {
    writers.emplace_back([&, i, own = ScratchFolder().path()] {
      EXPECT_EQ(ErrorOf(StoreMeasurements(path, Record(i, "A:1,0,GEMM"), {}, {.temporary_folder = own})), "no error");
    });
  }
  for (int i = 0; i < 200; ++i) EXPECT_THAT(Contents(path), ::testing::MatchesRegex("(gemm-[^=]*=A:1,0,GEMM\n)+"));
  writers.clear();
  EXPECT_EQ(std::ranges::count(Contents(path), '\n'), kWriters + 1);
  EXPECT_THAT(Unwrap(ListFolder(folder_.path() + "/system")), ElementsAre(path));
}

constexpr std::string_view kBackward = "32-8-9-3x5-16-16-18-4-1x2-2x2-1x1-0-NHWC-NHWC-NHWC-FP16-B_g2";
constexpr std::string_view kBackwardPerfKey = "2x32x8x9x1x3x5x1x16x4x1x2x0x2x2x0x1x1x0x0x2xNHWCxFP16xB";

std::string PerfKeyOf(std::string_view key) { return PerfDbKey(std::get<Convolution>(Unwrap(ParseKey(key)))); }

bool Has(const PerfDb& db, std::string_view key, const std::string& former_name) {
  Solver solver;
  solver.aliases = {"NewName", former_name};
  return db.Has(Unwrap(ParseKey(key)), solver);
}

TEST(PerfDb, KeysPutDepthLast) {
  EXPECT_EQ(PerfKeyOf(kBackward), kBackwardPerfKey);
  EXPECT_EQ(PerfKeyOf("4-5-6-7-1x3x3-8-5-4-5-2-0x0x0-1x1x1-1x1x1-0-NCDHW-FP32-F_cxTF32"),
            "3x4x6x7x5x3x3x1x8x2x0x0x0x1x1x1x1x1x1x0x1xNCDHWxFP32xFxTF32");
}

TEST(PerfDb, ReadsTextAndNotesDamage) {
  const ScratchFolder folder;
  PerfDb db;
  const std::string text = std::string(kBackwardPerfKey) + "=A:Kernel<1, Scheduler: x>;B:2;C:\ntorn\n";
  ASSERT_TRUE(db.Add(folder.Write("x.db.txt.bz2", Bzip2(text))).ok());
  EXPECT_TRUE(Has(db, kBackward, "A"));
  EXPECT_TRUE(Has(db, kBackward, "B"));
  EXPECT_FALSE(Has(db, kBackward, "C"));
  EXPECT_THAT(db.notes(), ElementsAre(HasSubstr("line 2")));
  EXPECT_THAT(ErrorOf(db.Add(folder.Write("other", "a=b\n"))), HasSubstr("other:1: not a perf-db"));
}

TEST(PerfDb, ReadsSqliteWithAndWithoutItsJournal) {
  const ScratchFolder folder;
  const std::string path = folder.path() + "/x.udb";
  sqlite3* connection = nullptr;
  ASSERT_EQ(sqlite3_open(path.c_str(), &connection), SQLITE_OK);
  ASSERT_EQ(sqlite3_exec(connection, R"(
      PRAGMA journal_mode = WAL;
      CREATE TABLE config(id, layout, data_type, direction, spatial_dim, in_channels, in_h, in_w, in_d, fil_h, fil_w,
          fil_d, out_channels, batchsize, pad_h, pad_w, pad_d, conv_stride_h, conv_stride_w, conv_stride_d,
          dilation_h, dilation_w, dilation_d, bias, group_count);
      CREATE TABLE perf_db(id, solver, config, params);
      INSERT INTO config VALUES(7, 'NHWC', 'FP16', 'B', 2, 32,8,9,1, 3,5,1, 16, 4, 1,2,0, 2,2,0, 1,1,0, 0, 2);
      INSERT INTO perf_db VALUES(1, 'A', 7, '1,2'), (2, 'B', 8, '3');)",
                         nullptr, nullptr, nullptr),
            SQLITE_OK);
  const auto check = [](const std::string& file) {
    PerfDb db;
    EXPECT_EQ(ErrorOf(db.Add(file)), "no error");
    EXPECT_TRUE(Has(db, kBackward, "A"));
    EXPECT_FALSE(Has(db, kBackward, "B"));
  };
  check(path);
  sqlite3_close(connection);
  check(path);
  check(folder.Write("x.db.bz2", Bzip2(Contents(path))));
  EXPECT_THAT(ErrorOf(PerfDb().Add(folder.Write("cut.db", Contents(path).substr(0, 200)))),
              HasSubstr("cut.db: cannot read it as a perf-db"));
}

TEST(PerfDb, AUsersFileAlsoGetsTheSystems) {
  const ScratchFolder folder;
  const std::string user = folder.Write("user/gfx90a68.HIP.3_1_0_x.udb.txt", "");
  const std::string system = folder.Write("system/gfx90a68.db", "");
  EXPECT_THAT(PerfDbsOf(folder.path() + "/user/gfx90a68.HIP.3_1_0_x.ufdb.txt", folder.path() + "/system"),
              ElementsAre(user, system));
  EXPECT_THAT(PerfDbsOf(folder.path() + "/system/gfx90a68.HIP.fdb.txt.bz2", ""), ElementsAre(system));
}

}  // namespace
}  // namespace firstpick
