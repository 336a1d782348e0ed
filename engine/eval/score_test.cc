#include "engine/eval/score.h"

#include <cmath>

#include "engine/base/testing.h"
#include "engine/rank/confidence.h"
#include "engine/rank/fakes.h"

namespace firstpick {
namespace {

TEST(Score, MatchesAWorkedExample) {
  // The order is always Untried, A, B, C, at 0.5, 1, 2 and 4 ms an image.
  const RankEngine engine(
      FakeLayers(
          {{"Untried", 1, 0.5}, {"A", 1, 1, 2000}, {"B", 1, 2}, {"C", 1, 4}, {.name = "Vetoed", .applies = false}}),
      0);
  const Database data =
      FakeDatabase(Source::kUserDb, FakeRecord({"A:1,2000", "B:2,0"}, 1) +           // right
                                        FakeRecord({"A:6,976", "B:2,0"}, 2) +        // 3 times too slow
                                        FakeRecord({"B:6,0", "Vetoed:4,0"}, 3) +     // 1.5 times; A is unlisted
                                        FakeRecord({"A:4,975", "Untried:0,0"}, 4) +  // one entry; its workspace is off
                                        FakeRecord({"C:0,0"}, 5));                   // no entry at all
  const Score score = ScoreRanker(engine, *data.records);
  EXPECT_EQ(score.records, 4);
  EXPECT_DOUBLE_EQ(score.Regret().value(), std::cbrt(3 * 1.5));
  EXPECT_DOUBLE_EQ(score.LeastRegret().value(), std::cbrt(1.5));
  EXPECT_EQ(score.Top1(), 1.0 / 3);
  EXPECT_EQ(score.OverTwice(), 1.0 / 3);
  EXPECT_EQ(score.Unlisted(), 1.0 / 4);
  EXPECT_EQ(score.Recall(), 6.0 / 7);
  EXPECT_EQ(score.Workspace(), 5.0 / 6);
  EXPECT_EQ(score.Coverage(), 5.0 / 6);
  EXPECT_EQ(score.TimeError(), 0);  // the errors are 0, 0, 0, 0, 2/3 and 1

  Score twice = score;
  twice.Add(score);
  EXPECT_EQ(twice.entries, 14);
  EXPECT_DOUBLE_EQ(twice.Regret().value(), score.Regret().value());
  EXPECT_EQ(Score().Regret(), std::nullopt);
  EXPECT_EQ(CountAgreement(engine.rules(), *data.records), 7);
}

TEST(Score, CountsTheShortlistAndTheConfidence) {
  // The shortlist is always A and B.
  const RankEngine engine(FakeLayers({{"A", 1, 1}, {"B", 1, 1.5}, {"C", 1, 50}}), 0);
  const Database data =
      FakeDatabase(Source::kUserDb, FakeRecord({"A:1.04,0", "B:1,0"}, 1) +            // near enough
                                        FakeRecord({"A:8,0", "B:2,0"}, 2) +           // saved
                                        FakeRecord({"A:9,0", "B:6,0", "C:3,0"}, 3) +  // twice too slow
                                        FakeRecord({"B:4,0", "C:8,0"}, 4));           // no claim
  const Score score = ScoreRanker(engine, *data.records);
  EXPECT_EQ(score.ShortlistSize(), 2);
  EXPECT_DOUBLE_EQ(score.ShortlistRegret().value(), std::pow(2, 0.25));
  EXPECT_EQ(score.NearBest(), 1.0 / 3);
  EXPECT_DOUBLE_EQ(score.MeanConfidence().value(), PickConfidence(Unwrap(engine.Rank(FakeProblem()))));
}

TEST(Score, CountsApartThePicksThatClaimAbout90Percent) {
  const Database data =
      FakeDatabase(Source::kUserDb, FakeRecord({"A:1,0", "B:2,0"}, 1) + FakeRecord({"A:4,0", "B:2,0"}, 2) +
                                        FakeRecord({"A:3,0", "B:6,0"}, 3) + FakeRecord({"A:4,0", "B:8,0"}, 4));
  const auto at_90 = [&](double rival_ms) {
    return ScoreRanker(RankEngine(FakeLayers({{"A", 1, 1}, {"B", 1, rival_ms}}), 0), *data.records).NearBestAt90();
  };
  EXPECT_EQ(at_90(2.5), 0.75);
  EXPECT_EQ(at_90(1.2), std::nullopt);
  EXPECT_EQ(at_90(10), std::nullopt);
}

TEST(Score, CountsUnlistedPicksOfFullRecordsApart) {
  const RankEngine engine(FakeLayers({{"A", 1}, {"B", 2}, {"C", 3}, {"D", 4}, {"E", 5}}), 0);
  const Database data =
      FakeDatabase(Source::kUserDb, FakeRecord({"A:1,0", "B:2,0", "C:3,0", "D:4,0"}, 1) +
                                        FakeRecord({"B:2,0", "C:3,0", "D:4,0", "E:5,0"}, 2) + FakeRecord({"B:3,0"}, 3));
  EXPECT_EQ(ScoreRanker(engine, *data.records).UnlistedInFull(), 0.5);
}

TEST(Score, TheTimeErrorIsAMedian) {
  Score score;
  score.time_errors = {4, 0.25, 1, 0.5};
  EXPECT_EQ(score.TimeError(), 0.75);
}

TEST(Holdout, KeepsALayerTogetherAndSplitsLayersEvenly) {
  const Holdout holdout = Unwrap(ParseHoldout("2/5"));
  int inside = 0;
  for (int channels = 1; channels <= 1000; ++channels) {
    Convolution layer{.c = channels};
    const bool contained = holdout.Contains(layer);
    inside += contained ? 1 : 0;
    layer.n = 64;
    layer.dims = 3;
    layer.direction = Direction::kBackwardWeights;
    layer.x = {DataType::kBf16, Layout::kNhwc};
    layer.stride.h = 2;
    EXPECT_EQ(holdout.Contains(layer), contained);
  }
  EXPECT_NEAR(inside, 200, 40);
  for (const char* const bad : {"0/5", "6/5", "1/1", "5", "a/b"}) EXPECT_FALSE(ParseHoldout(bad).ok()) << bad;
}

}  // namespace
}  // namespace firstpick
