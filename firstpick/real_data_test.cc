// Holds the rules and the built-in models to AMD's published find-dbs, where FIRSTPICK_DATA names their folder.
// The models were trained on these files, so their figures here guard against breakage; they are not a validation.

#include <cmath>
#include <cstdlib>

#include "engine/base/median.h"
#include "engine/base/testing.h"
#include "engine/base/text.h"
#include "engine/eval/score.h"
#include "engine/io/file.h"
#include "engine/io/line_reader.h"
#include "engine/miopen/db_files.h"
#include "firstpick/firstpick.h"

namespace firstpick {
namespace {

class RealData : public ::testing::Test {
 protected:
  void SetUp() override {
    if (const char* const folder = std::getenv("FIRSTPICK_DATA")) folder_ = folder;
    if (folder_.empty()) GTEST_SKIP() << "FIRSTPICK_DATA does not name AMD's find-dbs";
  }

  void ExpectAgreement(const std::string& path, Version version, double most_regret) const {
    SCOPED_TRACE(path);
    const FindDb db = Unwrap(FindDb::Load(path));
    const Ranker ranker = Unwrap(Ranker::Create({.device = DescribeDbFile(path, devices_).device.value().Name(),
                                                 .miopen_version = version,
                                                 .cache_entries = 0}));
    EXPECT_EQ(db.DescribeDamage([&](std::string_view name) { return ranker.HasSolver(name); }), std::nullopt);
    for (size_t i = 0; i < db.size(); ++i) ASSERT_EQ(FormatKey(db[i].problem()), db[i].key);
    const Score score = ScoreRanker(ranker.engine(Operation::kConvolution), db);
    EXPECT_GE(score.Recall(), 0.995);
    EXPECT_GE(score.Workspace(), 0.999);
    EXPECT_LE(score.Regret().value(), most_regret);
  }

  std::string folder_;
  DeviceTable devices_ = Unwrap(DeviceTable::BuiltIn());
};

TEST_F(RealData, SystemFiles) {
  ExpectAgreement(folder_ + "/system/gfx942130.HIP.fdb.txt.bz2", {3, 3}, 1.032);
  ExpectAgreement(folder_ + "/system/gfx90a68.HIP.fdb.txt.bz2", {3, 5}, 1.023);
  ExpectAgreement(folder_ + "/system/gfx90878.HIP.fdb.txt.bz2", {3, 5}, 1.015);
  ExpectAgreement(folder_ + "/system/gfx906_60.HIP.fdb.txt.bz2", {2, 20}, 1.020);
  ExpectAgreement(folder_ + "/system/gfx1030_36.HIP.fdb.txt.bz2", {2, 20}, 1.10);
}

// Radeon cards have only this rule for those kernels.
TEST_F(RealData, WinogradTakesTheCyclesThatItsRuleCounts) {
  const FindDb db = Unwrap(FindDb::Load(folder_ + "/system/gfx906_60.HIP.fdb.txt.bz2"));
  const ScratchFolder rules;
  rules.Write("counted.yaml",
              "format: 1\nsolvers:\n  - {name: Counted, id: 1001, algorithm: Winograd, needs_compile: false, "
              "require: [two_d], estimate: 'wino_counted_ms(2, 3)'}\n");
  const Ranker ranker = Unwrap(Ranker::Create({.device = "gfx906:60", .rule_folders = {rules.path()}}));
  const Rules& bound = ranker.engine(Operation::kConvolution).rules();
  const uint32_t counted = FindSolver(bound.solvers(), "Counted").value();
  std::vector<double> errors;
  for (size_t i = 0; i < db.size(); ++i) {
    for (const FindDb::Entry& entry : db[i].entries) {
      if (!db.names()[entry.name].text.starts_with("ConvBinWinogradRxSf2x3") || entry.time_ms <= 0) continue;
      errors.push_back(std::abs(bound.EstimateMs(db[i].problem(), counted) / entry.time_ms - 1));
    }
  }
  ASSERT_GT(errors.size(), 500);
  EXPECT_LT(Median(errors), 0.15);
}

TEST_F(RealData, UserFiles) {
  for (const std::string& dated : Unwrap(ListFolder(folder_ + "/user"))) {
    for (const DbFile& file : Unwrap(ListDbFiles(dated, devices_)))
      ExpectAgreement(file.path, file.version.value(), 1.035);
  }
}

TEST_F(RealData, TheCatalogueMatchesTheRegistry) {
  const Ranker ranker = Unwrap(Ranker::Create({.device = "mi300x"}));
  const std::span<const Solver> solvers = ranker.engine(Operation::kConvolution).solvers();
  int compared = 0;
  const auto compare = [&](const Line& line) {
    std::string_view rest = line.text;
    std::array<std::string_view, 6> fields;
    for (std::string_view& field : fields) field = TakeUntil(rest, '\t');
    const auto& [id, name, algorithm, dynamic, source, removed] = fields;
    const std::optional<uint32_t> index = FindSolver(solvers, name);
    EXPECT_TRUE(index || dynamic != "yes") << name;
    if (!index) return absl::OkStatus();
    ++compared;
    const Solver& solver = solvers[*index];
    // The list is older than ConvDepthwiseBwdData2D, whose id of 186 raised all that follow.
    const int64_t listed_id = solver.id - (solver.id > 186 ? 1 : 0);
    const bool only_reserved = id == "190";  // it lists such an id as removed
    EXPECT_EQ(
        std::tuple(std::to_string(listed_id), NameOf(solver.algorithm), solver.needs_compile, solver.until.has_value()),
        std::tuple(std::string(id), algorithm, dynamic == "no", removed == "yes" && !only_reserved))
        << name;
    return absl::OkStatus();
  };
  EXPECT_EQ(ErrorOf(ForEachLine(folder_ + "/solvers.tsv", compare)), "no error");
  EXPECT_GT(compared, 100);
}

TEST_F(RealData, EveryCommandParses) {
  int commands = 0;
  for (const std::string& path : Unwrap(ListFolder(folder_ + "/commands"))) {
    const auto parse = [&](const Line& line) { return ++commands, ParseProblems(line.text).status(); };
    EXPECT_EQ(ErrorOf(ForEachLine(path, parse)), "no error") << path;
  }
  EXPECT_GT(commands, 500);
}

}  // namespace
}  // namespace firstpick
