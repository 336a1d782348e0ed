#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "absl/strings/str_format.h"
#include "engine/base/testing.h"
#include "models/tiles/tile_scores.h"
#include "models/tiles/tile_training.h"

namespace firstpick {
namespace {

using ::testing::HasSubstr;

TileDevice Hopper() { return {"H200", "sm_90", 132, 32, 1024, 232448}; }

// Of two square matrices of 16-bit numbers.
TileConfig Product(double size, double m, double n, double warps, double stages = 3) {
  const double k = 64, loaded = 2 * (m + n) * size, trip_bytes = 2 * (m + n) * k;
  return {absl::StrFormat("M=%g,N=%g,num_stages=%g,num_warps=%g", m, n, stages, warps),
          {{"M", m}, {"N", n}, {"num_stages", stages}, {"num_warps", warps}},
          {{"programs", size * size / m / n},
           {"trips", size / k},
           {"main_trips", size / k},
           {"round_trips", size / k},
           {"dots", size / k},
           {"code_dots", 1},
           {"dot_flops", 2 * m * n * size},
           {"dot_m", m},
           {"dot_n", n},
           {"dot_k", k},
           {"dot_item_bytes", 2},
           {"accumulator_elements", m * n},
           {"held_bytes", 4 * m * n},
           {"live_bytes", 4 * m * n},
           {"largest_tile_bytes", 4 * m * n},
           {"load_bytes", loaded},
           {"operand_bytes", loaded},
           {"sectors", loaded / 32},
           {"accesses", loaded / 16},
           {"access_bytes", 16},
           {"pipelined_bytes", trip_bytes},
           {"trip_bytes", trip_bytes},
           {"footprint_bytes", 6 * size * size}}};
}

std::vector<TileEstimate> Estimates(const std::vector<TileConfig>& configs, const TileDevice& device = Hopper()) {
  return Unwrap(TileRanker::Create("")).Estimate("unknown", {}, device, configs);
}

size_t Fastest(const std::vector<TileEstimate>& estimates) {
  return static_cast<size_t>(std::ranges::min_element(estimates, {}, &TileEstimate::time_ms) - estimates.begin());
}

// On a made-up device, where small tiles are the fastest.
TileRecord Contrary(const std::string& kernel, int64_t size) {
  TileRecord record{"library", kernel, {size}, Hopper(), {}, {}, {}};
  for (const double side : {128, 64, 32}) AddConfig(record, Product(static_cast<double>(size), side, side, 4), side);
  return record;
}

TileModel Trained(const std::vector<TileRecord>& records, TileModel base = {}) {
  std::vector<const TileRecord*> pointers;
  pointers.reserve(records.size());
  for (const TileRecord& record : records) pointers.push_back(&record);
  return Unwrap(TrainTileModel(pointers, std::move(base), [](double) {}));
}

TEST(TileRanker, FitsTheTileToTheProblemAndTheRegisters) {
  const auto pick = [](double size) {
    return Fastest(Estimates({Product(size, 256, 256, 4), Product(size, 32, 32, 4), Product(size, 128, 128, 8)}));
  };
  EXPECT_EQ(pick(8192), 2);
  EXPECT_EQ(pick(256), 1);
}

TEST(TileRanker, RejectsOnlyWhatSurelyCannotFit) {
  const TileDevice amd = {"MI300X", "gfx942", 304, 64, 1024, 65536};
  std::vector configs = {Product(4096, 64, 64, 32), Product(4096, 128, 128, 8, 4), Product(4096, 128, 128, 8, 2)};
  std::vector<TileEstimate> estimates = Estimates(configs, amd);
  EXPECT_EQ(estimates[0].rejection, "it has 2048 threads, and the device allows 1024");
  EXPECT_EQ(estimates[1].rejection, "");
  EXPECT_LT(estimates[2].time_ms, estimates[1].time_ms);
  EXPECT_EQ(Estimates(configs)[0].rejection, "");

  configs[1].counts["shared"] = 98304;
  EXPECT_EQ(Estimates(configs, amd)[1].rejection, "it needs 98304 bytes of shared memory, and the device has 65536");
}

TEST(TileRanker, SpillsCountAgainstThoseThatNeedAsManyRegisters) {
  std::vector configs = {Product(4096, 128, 128, 4), Product(4096, 128, 128, 4, 4), Product(4096, 128, 128, 8)};
  const std::vector<TileEstimate> before = Estimates(configs);
  configs[0].counts.insert({{"registers", 200}, {"spills", 0}, {"shared", 98304}});
  EXPECT_LE(Estimates(configs)[0].time_ms, before[0].time_ms);

  configs[0].counts["spills"] = 200;
  const std::vector<TileEstimate> after = Estimates(configs);
  EXPECT_GT(after[0].time_ms, 1.5 * before[0].time_ms);
  EXPECT_GT(after[1].time_ms, 1.5 * before[1].time_ms);
  EXPECT_LT(after[2].time_ms, 1.1 * before[2].time_ms);
}

TEST(TileRanker, GivesATimeWhateverItIsTold) {
  TileConfig absurd = Product(1e150, -1, 0.5, 0, -3);
  absurd.counts["spills"] = -1e9;
  for (const TileDevice& device : {Hopper(), TileDevice()}) {
    for (const TileEstimate& estimate : Estimates({TileConfig(), absurd, Product(512, 64, 64, 4)}, device)) {
      EXPECT_TRUE(std::isnormal(estimate.time_ms) && estimate.time_ms > 0 && estimate.spread > 0);
    }
  }
  EXPECT_TRUE(Estimates({}).empty());
}

TEST(TileRanker, ARecordServesNearSizesOfItsKernelOnItsArchitecture) {
  const TileRanker ranker(Unwrap(ParseTileModel(SerializeTileModel(Trained({Contrary("known", 4096)})))));
  const auto estimate = [&](const TileRecord& call) {
    return ranker.Estimate(call.kernel, call.sizes, call.device, call.configs);
  };
  const std::vector<TileEstimate> same = estimate(Contrary("known", 4096));
  EXPECT_NEAR(same[0].time_ms / same[2].time_ms, 4, 1e-3);
  EXPECT_TRUE(estimate(Contrary("known", 8192))[0].from_record);
  EXPECT_EQ(Fastest(estimate(Contrary("known", 8192))), 2);

  EXPECT_FALSE(estimate(Contrary("known", 128))[0].from_record);
  EXPECT_FALSE(estimate(Contrary("other", 4096))[0].from_record);
  TileRecord elsewhere = Contrary("known", 4096);
  elsewhere.device.architecture = "sm_80";
  EXPECT_FALSE(estimate(elsewhere)[0].from_record);
}

TEST(TileTraining, CarriesOverToAnUnseenKernelAndRepeats) {
  std::vector<TileRecord> records;
  for (int64_t i = 0; i < 100; ++i) records.push_back(Contrary(absl::StrFormat("k%d", i), 2048 + 64 * i));
  const TileRecord unseen = Contrary("unseen", 5000);
  EXPECT_EQ(Replay(TileRanker({}), unseen).chosen_ms[kFirstPick], 128);
  const TileModel model = Trained(records);
  EXPECT_EQ(Replay(TileRanker(model), unseen).chosen_ms[kFirstPick], 32);
  EXPECT_EQ(SerializeTileModel(Trained(records)), SerializeTileModel(model));

  const TileModel adapted = Trained({unseen}, model);
  EXPECT_EQ(adapted.known_calls.size(), 101);
  EXPECT_GT(adapted.forest.size(), model.forest.size());
}

// Users keep models, whose trees mean nothing beside other costs or features.
TEST(TileModel, OfTheFirstFormatGivesWhatItGave) {
  const TileRanker ranker = Unwrap(TileRanker::Create("testdata/formats/triton-model-1/small.fpt"));
  const std::vector configs = {Product(4096, 128, 128, 8), Product(4096, 32, 64, 2)};
  EXPECT_NEAR(ranker.Estimate("", {}, Hopper(), configs)[0].time_ms, 0.25797, 1e-4);
  EXPECT_NEAR(ranker.Estimate("", {}, Hopper(), configs)[1].time_ms, 0.57613, 1e-4);
  EXPECT_EQ(Unwrap(LoadTileModel("testdata/formats/triton-model-1/small.fpt")).known_calls.size(), 143);
}

TEST(TileModel, RefusesADamagedFile) {
  const std::string bytes = SerializeTileModel(Trained({Contrary("known", 4096)}));
  for (size_t at = 0; at < bytes.size(); at += 1 + at / 2) {
    std::string flipped = bytes;
    flipped[at] ^= 1;
    EXPECT_FALSE(ParseTileModel(flipped).ok()) << at;
    EXPECT_FALSE(ParseTileModel(bytes.substr(0, at)).ok()) << at;
  }
  const ScratchFolder folder;
  EXPECT_THAT(ErrorOf(TileRanker::Create(folder.Write("a.fpm", "FPMODEL\n"))),
              HasSubstr("a.fpm: not a model of Triton's kernels"));
}

TEST(TileScores, PassOverWhatCannotRunAndUseNoRecord) {
  TileRecord record = Contrary("known", 4096);
  TileModel model = Trained({record});
  model.forest.clear();
  const TileRanker ranker(model);
  const TileOutcome whole = Replay(ranker, record);
  EXPECT_THAT(whole.chosen_ms, ::testing::Pointwise(::testing::DoubleEq(), {224.0 / 3, 128.0, 128.0, 128.0, 32.0}));
  EXPECT_FALSE(whole.compiled_again);

  record.resources[0] = {{"registers", 255}, {"spills", 2000}, {"shared", 0}};
  EXPECT_EQ(Replay(ranker, record).chosen_ms[kAfterCompiling], 64);

  record.times_ms[0].reset();
  const TileOutcome partial = Replay(ranker, record);
  EXPECT_THAT(partial.chosen_ms, ::testing::ElementsAre(48, 64, 64, 64, 32));
  EXPECT_TRUE(partial.compiled_again);

  TileRecord other = record;
  other.library = other.kernel = "other";
  const std::vector<TileScore> scores =
      ScoreByLibrary(std::vector{record, record, other}, std::vector{whole, partial, partial});
  ASSERT_EQ(scores.size(), 4);
  EXPECT_DOUBLE_EQ(scores[0].regrets[kFirstPick], 3);
  EXPECT_DOUBLE_EQ(scores[2].regrets[kFirstPick], std::sqrt(3 * 2));
  EXPECT_DOUBLE_EQ(scores[3].regrets[kFirstPick], std::sqrt(std::sqrt(4 * 2) * 2));
}

TEST(TileRecords, AreReadWithTheAdaptersLabels) {
  const std::string start = R"({"library":"l","kernel":"l.k","sizes":[8],"device":{"name":"d","architecture":"a",)"
                            R"("units":1,"warp_size":32,"max_threads":64,"shared_bytes":9},"entries":[)";
  const std::string entry = R"({"config":{"num_warps":2,"MODE":"tf32","EVEN":true},"counts":{"spills":3,"trips":4},)";
  const ScratchFolder folder;
  const std::string good = start + entry + R"("ms":0.5}]})" + "\r\n";
  const TileRecord record = Unwrap(ReadTileRecords(folder.Write("good", "\xEF\xBB\xBF" + good))).at(0);
  EXPECT_EQ(record.configs.at(0).name, "MODE=tf32:EVEN=1,num_warps=2");
  EXPECT_EQ(record.configs[0].Count("spills"), 0);
  EXPECT_EQ(record.Compiled(0).Count("spills"), 3);

  EXPECT_THAT(ErrorOf(ReadTileRecords(folder.Write("zero", good + start + entry + R"("ms":0}]})"))),
              HasSubstr("zero:2: a time of 0 ms is not positive"));
  EXPECT_THAT(ErrorOf(ReadTileRecords(folder.Write("other", R"({"kernel":"k"})"))),
              HasSubstr("other:1: not a record of a Triton kernel: key 'library' not found"));
}

}  // namespace
}  // namespace firstpick
