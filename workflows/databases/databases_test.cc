#include <cmath>
#include <map>
#include <random>

#include "absl/strings/str_format.h"
#include "engine/base/testing.h"
#include "engine/base/text.h"
#include "engine/io/file.h"
#include "engine/problem/random_problem.h"
#include "workflows/databases/facts.h"
#include "workflows/databases/gate.h"
#include "workflows/databases/merge.h"
#include "workflows/databases/repair.h"

namespace firstpick {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::UnorderedElementsAre;

constexpr const char* kUserDb = "gfx942130.HIP.3_5_1_abc.ufdb.txt";

std::string Key(int batch) { return absl::StrFormat("64-56-56-3x3-64-56-56-%d-1x1-1x1-1x1-0-NCHW-FP16-F", batch); }
std::string Gemm(double ms, int64_t bytes = 3612672) {
  return absl::StrFormat("GemmFwdRest:%g,%d,miopenConvolutionFwdAlgoGEMM", ms, bytes);
}
std::string Naive(double ms) {
  return absl::StrFormat("ConvDirectNaiveConvFwd:%g,0,miopenConvolutionFwdAlgoDirect", ms);
}
std::string Record(int batch, const std::string& entries) { return Key(batch) + "=" + entries + "\n"; }
std::string Contents(const std::string& path) { return Unwrap(ReadFile(path, 1 << 24)); }

class Databases : public ::testing::Test {
 protected:
  static workflows::Choices On(const std::string& device) {
    return {.options = {.device = device, .use_model = false}};
  }

  // The problem's first two solutions on the device, as if measured.
  static std::string Measured(const Ranker& ranker, const Problem& problem) {
    const Ranking ranking = Unwrap(ranker.Rank(problem, {.max_solutions = 2}));
    std::string line;
    if (!ranking.empty()) AppendRecord(line, problem, {ranking.data(), ranking.size()});
    return line;
  }
  static std::string NativeRecords(const char* device) {
    const Ranker ranker = Unwrap(Ranker::Create({.device = device, .catalog = "native"}));
    return Measured(ranker, Unwrap(ParseKey(Key(90)))) + Measured(ranker, Unwrap(ParseKey("gemm-64x32x16-1-NN-FP32"))) +
           Measured(ranker, Unwrap(ParseKey("gemm-32x64x16-1-NN-FP32_col")));
  }

  // "LINE:KIND" for each finding.
  std::vector<std::string> Findings(const std::string& path, const std::string& baseline = "") {
    const AuditRequest request{path, On("")};
    const AuditSubject subject = Unwrap(AuditSubject::Open(request, notify_));
    const AuditReport report = Unwrap(Audit(subject, request, baseline, notify_));
    std::vector<std::string> found(report.size());
    for (size_t i = 0; i < found.size(); ++i)
      found[i] = absl::StrFormat("%d:%s", report[i].line, NameOf(report[i].kind));
    return found;
  }
  Written RepairInPlace(const std::string& path, const std::string& device = "") {
    return Unwrap(Repair({{path, On(device)}, path}, notify_)).written;
  }
  Gate GateOf(const std::string& before, const std::string& after, const GateOptions& options = {}) {
    diff_ = Unwrap(DiffDatabases(folder_.Write("before", before), folder_.Write(kUserDb, after), {}, notify_));
    return JudgeChange(diff_, options);
  }

  // Records of random problems from a small set, so that files overlap.
  std::string RandomRecords(const Ranker& ranker, bool damaged) {
    std::string text = Record(1, Gemm(1));
    for (int i = 0; i < 60; ++i) {
      std::mt19937_64 of_problem(random_() % 100);
      const Problem problem = RandomConvolution(of_problem);
      std::vector<Solution> measured;
      for (Solution solution : Unwrap(ranker.Rank(problem))) {
        solution.time_ms *= std::exp2(std::uniform_real_distribution(1.0, 3.0)(random_));
        if (random_() % 2 == 0) measured.push_back(solution);
      }
      std::string line;
      if (!measured.empty()) AppendRecord(line, problem, measured);
      if (!damaged && text.find(FormatKey(problem) + "=") != std::string::npos) continue;
      while (damaged && !line.empty() && random_() % 2 == 0) {
        constexpr std::string_view kBytes = "09-x_=;:,. \rF";
        line.replace(random_() % line.size(), random_() % 2, kBytes.substr(random_() % kBytes.size(), random_() % 2));
      }
      text += line;
    }
    return text;
  }

  ScratchFolder folder_;
  std::string notes_;
  workflows::Notify notify_ = [this](std::string_view note) { notes_.append(note).append("\n"); };
  std::mt19937_64 random_{2024};
  DbDiff diff_;
};

TEST_F(Databases, TheAuditPutsTheCostliestFirstAndABaselineHidesWhatIsOld) {
  const std::string old_faults = Record(1, Gemm(1, 0)) + "garbage\n";
  const std::string path = folder_.Write(kUserDb, Record(2, Gemm(2, 0)) + old_faults + Record(2, Gemm(1)));
  EXPECT_THAT(Findings(path), ElementsAre("1:wrong-workspace", "2:wrong-workspace", "3:malformed", "4:duplicate"));
  EXPECT_THAT(Findings(path, folder_.Write("old", old_faults)), ElementsAre("1:wrong-workspace", "4:duplicate"));
}

TEST_F(Databases, EachRecordIsJudgedByItsOwnCatalogue) {
  std::string native = NativeRecords("mi300x");
  EXPECT_THAT(Findings(folder_.Write(kUserDb, Record(1, Gemm(1)) + native)), IsEmpty());
  native.insert(native.rfind(','), "1");
  EXPECT_THAT(Findings(folder_.Write(kUserDb, Record(1, Gemm(1)) + native)), ElementsAre("4:wrong-workspace"));
}

TEST_F(Databases, APredictionThatHidesAMeasurementIsFoundAndRemoved) {
  const std::string predicted = Record(1, Gemm(1)) + Record(2, Gemm(1));
  const std::string path = folder_.Write(kUserDb, predicted + Record(1, Gemm(2)));
  folder_.Write(std::string(kUserDb) + ".predicted", "firstpick-predictions 1\n" + predicted);
  EXPECT_THAT(Findings(path), ElementsAre("1:duplicate"));
  RepairInPlace(path);
  EXPECT_EQ(Contents(path), Record(2, Gemm(1)) + Record(1, Gemm(2)));
}

TEST_F(Databases, AVersionBeyondTheRulesIsReadWholeAndKeepsItsSolversAndItsForm) {
  const std::string older = Key(1) + "=miopenConvolutionFwdAlgoGEMM:GemmFwdRest,1,7,rocBlas,<unused>;" +
                            "miopenConvolutionFwdAlgoDirect:Retired,2,0,a,b";
  const std::string path = folder_.Write("gfx1030_40.HIP.2_12_0_.ufdb.txt", older + "\r\n");
  EXPECT_THAT(Findings(path), UnorderedElementsAre("1:wrong-workspace", "1:unknown-solver", "1:malformed"));
  EXPECT_THAT(notes_, HasSubstr("MIOpen 2.12 is older than the rules; using those of 2.20"));
  RepairInPlace(path);
  EXPECT_EQ(Contents(path), older + "\n");
}

TEST_F(Databases, WhatCannotBeJudgedIsKept) {
  const std::string text = NativeRecords("cpu") + Record(1, "Mine:1,0,miopenConvolutionFwdAlgoDirect") + Key(2) +
                           "_new=" + Gemm(1) + "\n" + "64fusedBias=ConvBiasActiv:1,0,fusion\n";
  const std::string path = folder_.Write("tuned.txt", text);
  EXPECT_EQ(RepairInPlace(path).tally.unjudged_records, 3);
  EXPECT_EQ(Contents(path), text);
  const std::string out = folder_.path() + "/" + kUserDb;
  EXPECT_EQ(Unwrap(MergeDatabases({{path, path}, out}, notify_)).shared, 6);
  EXPECT_EQ(Contents(out), text);
}

TEST_F(Databases, TheRulesOfAnotherDeviceDropNothing) {
  const std::string text = Record(1, "ConvHipImplicitGemmGroupFwdXdlops:1,0,miopenConvolutionFwdAlgoImplicitGEMM");
  const std::string unnamed = folder_.Write("unnamed.txt", text);
  RepairInPlace(unnamed, "gfx906");
  EXPECT_EQ(Contents(unnamed), text);
  EXPECT_THAT(notes_, HasSubstr("so the rules are not applied"));
  const std::string named = folder_.Write(kUserDb, text);
  EXPECT_THAT(ErrorOf(Repair({{named, On("gfx906")}, named}, notify_)), HasSubstr("it is named for gfx942:304"));
}

TEST_F(Databases, ASolverThatMiopenSkippedIsNoFaultAndNoTime) {
  const std::string skipped = Record(1, Naive(2) + ";" + Gemm(1e30));
  const std::string path = folder_.Write(kUserDb, skipped);
  EXPECT_THAT(Findings(path), IsEmpty());
  EXPECT_EQ(Unwrap(FindDb::Load(path))[0].entries.size(), 1);
  const std::string out = folder_.path() + "/out";
  Unwrap(
      MergeDatabases({{path, path, folder_.Write("timed", Record(1, Gemm(1)))}, out, MergePolicy::kMedian}, notify_));
  EXPECT_EQ(Contents(out), Record(1, Gemm(1) + ";" + Naive(2)));
}

TEST_F(Databases, AnOutputIsKeptAsideOnlyIfItWouldLoseSomething) {
  const std::string one = folder_.Write("one", Record(1, Gemm(1)));
  const std::string two = folder_.Write("two", Record(2, Gemm(1)));
  const std::string out = folder_.Write("out", Record(1, Gemm(1)));
  EXPECT_EQ(Unwrap(MergeDatabases({{two, one}, out}, notify_)).written.original, "");
  const Written written = Unwrap(Repair({{one}, out}, notify_)).written;
  EXPECT_EQ(written.replaced_records, 1);
  EXPECT_EQ(Contents(written.original), Record(2, Gemm(1)) + Record(1, Gemm(1)));
}

TEST_F(Databases, AFactIsStatedOnceWithItsCount) {
  std::string text = Record(90, Gemm(50, 3612673)) + Record(91, Gemm(0) + ";" + Naive(9));
  for (int batch = 1; batch <= 30; ++batch) text += Record(batch, Gemm(2, batch));
  const AuditRequest request{folder_.Write(kUserDb, text), On(""), FindingKinds::Faults()};
  const AuditSubject subject = Unwrap(AuditSubject::Open(request, notify_));
  const AuditReport report(subject);
  const std::vector<Fact> facts = GatherFacts(report.size(), [&](size_t rank) { return report[rank]; });
  ASSERT_EQ(facts.size(), 3);
  EXPECT_EQ(facts.front().count, 30);
  EXPECT_EQ(facts.front().loss_ms, 60);
}

TEST_F(Databases, WhatIsDroppedIsCountedAndTheOriginalSurvives) {
  const std::string text = Record(1, Gemm(1) + ";" + Naive(0)) + Record(2, Gemm(0)) + "garbage\n";
  for (const char* const suffix : {".orig", ".2.orig"}) {
    const std::string path = folder_.Write(kUserDb, text);
    const Written written = RepairInPlace(path);
    EXPECT_EQ(Contents(path), Record(1, Gemm(1)));
    const MendTally& tally = written.tally;
    EXPECT_EQ(std::tuple(tally.dropped_entries, tally.dropped_records, tally.dropped_lines), std::tuple(2, 1, 1));
    EXPECT_EQ(written.original, path + suffix);
    EXPECT_EQ(Contents(path + suffix), text);
  }
}

TEST_F(Databases, AMergeCarriesTheProvenanceAndRefusesAMix) {
  const auto shard = [&](const std::string& name, const std::string& fields) {
    folder_.Write(name + ".predicted", "firstpick-predictions 2\ndevice: mi300x\n" + fields);
    return folder_.Write(name, Record(1, Gemm(1)));
  };
  const std::string whole = shard("a", "convolution-catalogue: miopen\nrecords: complete");
  const std::string out = folder_.path() + "/out";
  Unwrap(MergeDatabases({{whole, shard("b", "convolution-catalogue: miopen\nrecords: partial")}, out}, notify_));
  EXPECT_TRUE(Unwrap(SideFile::LoadProvenance(out)) == Provenance({{"miopen", ""}, "mi300x", Completeness::kPartial}));
  EXPECT_THAT(ErrorOf(MergeDatabases({{whole, shard("c", "convolution-catalogue: native")}, out}, notify_)),
              HasSubstr("of the catalogue native, and cannot share a file with those of miopen"));
}

TEST_F(Databases, PerfDbsAreMergedBySolverAndRepaired) {
  const std::string key = "2x64x56x56x1x3x3x1x64x1x1x1x0x1x1x0x1x1x0x0x1xNCHWxFP16xF=";
  const std::string a = folder_.Write("a", key + "A:1,2;B:Kernel<1, Scheduler: x>\n");
  const std::string b =
      folder_.Write("b", key + "A:3;C:4;C:5;D\r\ntorn\n" + key + "E:6\nbatchnorm=F:7;G:" + key + "H:8");
  const std::string out = folder_.path() + "/out";
  EXPECT_EQ(Unwrap(MergeDatabases({{a, b}, out}, notify_)).shared, 1);
  EXPECT_EQ(Contents(out), key + "A:3;C:4;B:Kernel<1, Scheduler: x>\nbatchnorm=F:7\n");
  Unwrap(MergeDatabases({{a, b}, out, MergePolicy::kFirst}, notify_));
  EXPECT_EQ(Contents(out), key + "A:1,2;B:Kernel<1, Scheduler: x>;C:4\nbatchnorm=F:7\n");
  const Written repaired = RepairInPlace(b);
  EXPECT_EQ(Contents(b), key + "A:3;C:4\nbatchnorm=F:7\n");
  EXPECT_EQ(std::pair(repaired.tally.dropped_entries, repaired.tally.dropped_lines), std::pair(3L, 2L));
  EXPECT_EQ(repaired.original, b + ".orig");
  const std::string find_db = folder_.Write("find", Record(1, Gemm(1)));
  EXPECT_THAT(ErrorOf(MergeDatabases({{a, find_db}, out}, notify_)), HasSubstr("find: not a perf-db"));
  EXPECT_THAT(ErrorOf(MergeDatabases({{a}, find_db}, notify_)), HasSubstr("it is a find-db, not a perf-db"));
}

TEST_F(Databases, ARankerTakesNoFileOfAnotherDeviceOrCatalogue) {
  const std::string path = folder_.Write("tuned.txt", NativeRecords("h100"));
  const auto is_used = [&](const std::string& fields) {
    folder_.Write("tuned.txt.predicted", "firstpick-predictions 2\n" + fields);
    const Ranker ranker = Unwrap(Ranker::Create({.device = "h100", .databases = {path}}));
    return !ranker.engine(Operation::kGemm).databases().empty();
  };
  EXPECT_TRUE(is_used("device: h100\ngemm-catalogue: native"));
  EXPECT_FALSE(is_used("device: cpu\ngemm-catalogue: native"));
  EXPECT_FALSE(is_used("device: h100\ngemm-catalogue: tiny"));
}

TEST_F(Databases, AMergeLosesNothing) {
  const Ranker ranker = Unwrap(Ranker::Create({.device = "mi300x"}));
  std::map<std::string, double> least;
  const auto take_times = [](const std::string& path, std::map<std::string, double>& times) {
    const FindDb db = Unwrap(FindDb::Load(path));
    for (size_t i = 0; i < db.size(); ++i) {
      for (const FindDb::Entry& entry : db[i].entries) {
        double& time = times.try_emplace(std::string(db[i].key) + db.names()[entry.name].text, INFINITY).first->second;
        time = std::min(time, entry.time_ms);
      }
    }
  };
  MergeRequest request{.paths = {}, .out = folder_.path() + "/out"};
  for (int file = 0; file < 5; ++file) {
    take_times(request.paths.emplace_back(folder_.Write(std::to_string(file), RandomRecords(ranker, false))), least);
  }
  EXPECT_GT(Unwrap(MergeDatabases(request, notify_)).shared, 30);
  std::map<std::string, double> merged;
  take_times(request.out, merged);
  EXPECT_EQ(merged, least);
}

TEST_F(Databases, ARepairIsIdempotentAndPassesTheGate) {
  const Ranker ranker = Unwrap(Ranker::Create({.device = "mi300x", .miopen_version = {3, 5}}));
  for (int file = 0; file < 10; ++file) {
    const std::string path = folder_.Write(kUserDb, RandomRecords(ranker, true));
    const Written written = RepairInPlace(path);
    const Gate gate = JudgeChange(Unwrap(DiffDatabases(written.original, path, {}, notify_)), {});
    EXPECT_TRUE(gate.verdict == Verdict::kSame) << Join(gate.reasons, "; ");
    const std::string once = Contents(path);
    EXPECT_GT(std::ranges::count(once, '\n'), 10);
    EXPECT_FALSE(RepairInPlace(path).tally.lost_any());
    ASSERT_EQ(Contents(path), once);
  }
}

TEST_F(Databases, TheGateTellsAChangeFromNoise) {
  const auto retuned = [&](double factor, double noise, int changed = 200) {
    std::string text;
    for (int batch = 1; batch <= 200; ++batch) {
      const auto time = [&](double ms) {
        return ms * (batch <= changed ? factor : 1) * std::exp(noise * std::normal_distribution()(random_));
      };
      text += Record(batch, Gemm(time(batch)) + ";" + Naive(time(10 * batch)));
    }
    return text;
  };
  const std::string before = retuned(1, 0);
  const Gate noisy = GateOf(before, retuned(1, 0.15));
  EXPECT_TRUE(noisy.verdict == Verdict::kSame);
  EXPECT_NEAR(noisy.noise, 0.15, 0.03);
  EXPECT_TRUE(GateOf(before, retuned(0.9, 0.03)).verdict == Verdict::kBetter);
  EXPECT_THAT(GateOf(before, retuned(1.05, 0.03)).reasons, ElementsAre(HasSubstr("the overall time is 1.0")));
  EXPECT_TRUE(GateOf(before, retuned(1.05, 0.03), {.tolerance = 0.1}).verdict == Verdict::kSame);
  EXPECT_THAT(GateOf(before, retuned(1.3, 0.01, 6)).reasons, ElementsAre(HasSubstr("6 problems are slower")));
  const std::string one_slower = retuned(3, 0, 1);
  EXPECT_THAT(GateOf(before, one_slower).reasons, ElementsAre("1 problem is over 2 times slower"));
  EXPECT_TRUE(GateOf(before, one_slower, {.workload = CallsOfKey{{Key(2), 5}}}).verdict == Verdict::kSame);
  EXPECT_NEAR(*GateOf(before, one_slower, {.workload = CallsOfKey{{Key(1), 2}, {Key(2), 1}}}).overall_ratio, 2, 1e-9);
}

TEST_F(Databases, TheGateHoldsAnAddedRecordAgainstWhatWouldHaveRun) {
  const std::string kept = Record(1, Gemm(1));
  EXPECT_THAT(GateOf(kept, kept + Record(8, Naive(50))).reasons, ElementsAre(HasSubstr("1 added record is over 2")));
  EXPECT_TRUE(diff_.added_slower.front().kind == Change::kAddedOverSearch);
  EXPECT_THAT(GateOf(kept, kept + Record(8, Gemm(0.03))).reasons, ElementsAre("1 record is added"));
  const std::string cannot_run = Record(8, "GemmFwd1x1_0_1:1,0,miopenConvolutionFwdAlgoGEMM");
  EXPECT_TRUE(GateOf(kept, kept + cannot_run).verdict == Verdict::kWorse);
  EXPECT_TRUE(GateOf(kept + cannot_run, kept).verdict == Verdict::kSame);

  folder_.Write("gfx942130.HIP.fdb.txt", Record(8, Naive(60)) + Record(9, Gemm(1)));
  EXPECT_TRUE(GateOf(kept, kept + Record(8, Naive(50))).verdict == Verdict::kBetter);
  EXPECT_TRUE(GateOf(kept, kept + Record(9, Naive(3))).verdict == Verdict::kWorse);
  EXPECT_EQ(diff_.added_slower.front().ratio(), 3);
}

TEST_F(Databases, TheGateCountsEveryLossAsWorse) {
  const std::string kept = Record(1, Gemm(1));
  const std::string before = kept + Record(2, Gemm(1) + ";" + Naive(1.01));
  EXPECT_THAT(GateOf(before, kept).reasons, ElementsAre("1 record is lost"));
  EXPECT_TRUE(GateOf(before, kept, {.allowed_losses = 1}).verdict == Verdict::kSame);
  EXPECT_THAT(GateOf(before, kept + Record(2, Naive(1.01))).reasons, ElementsAre("1 record has lost its winner"));
  for (const double impossible : {0.0, 1e-9}) {
    const Gate gate = GateOf(before, kept + Record(2, Gemm(1) + ";" + Naive(impossible)));
    EXPECT_TRUE(gate.verdict == Verdict::kWorse);
    EXPECT_THAT(gate.reasons, ElementsAre(HasSubstr("1 record has a new impossible time")));
  }
  EXPECT_THAT(
      ErrorOf(DiffDatabases(folder_.Write("gfx90a68.HIP.fdb.txt", kept), folder_.Write(kUserDb, kept), {}, notify_)),
      HasSubstr("is of gfx90a:104 and"));
}

}  // namespace
}  // namespace firstpick
