#include "engine/run/shard.h"

#include <random>

#include "engine/base/testing.h"
#include "engine/run/tune.h"

namespace firstpick {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

double CostOf(const Problem& problem) { return static_cast<double>(std::get<Gemm>(problem).m); }

ShardWork Take(std::span<const Problem> list, int64_t index, int64_t count) {
  return Unwrap(TakeShard(list, {index, count}, CostOf));
}

TEST(Shard, EachProblemIsInOneShardAndTheCostsAreEven) {
  std::mt19937 random(1);
  std::vector<Problem> list;
  for (int64_t n = 1; n <= 200; ++n) list.emplace_back(Gemm{.m = int64_t{1} << random() % 8, .n = n});
  // Each job may have the list in an order of its own, and with repeats.
  std::vector<Problem> seen_by_job = list;
  seen_by_job.insert(seen_by_job.end(), list.begin(), list.begin() + 50);
  for (const int64_t count : {1, 2, 7, 203}) {
    const std::string split = Take(list, 1, count).split;
    std::vector<Problem> all;
    std::vector<double> loads;
    double shares = 0;
    for (int64_t index = 1; index <= count; ++index) {
      std::ranges::shuffle(seen_by_job, random);
      const ShardWork work = Take(seen_by_job, index, count);
      EXPECT_EQ(work.split, split);
      shares += work.share;
      loads.push_back(0);
      for (const Problem& problem : work.problems) loads.back() += CostOf(all.emplace_back(problem));
    }
    EXPECT_TRUE(std::ranges::is_permutation(all, list)) << count;
    EXPECT_NEAR(shares, 1, 1e-9);
    EXPECT_LE(std::ranges::max(loads) - std::ranges::min(loads), count > 200 ? 128 : 1) << count;
  }
}

TEST(Shard, ADearProblemIsAloneAndTheDigestShowsAnotherSplit) {
  const std::vector<Problem> list = {Gemm{.m = 2}, Gemm{.m = 100}, Gemm{.m = 1}, Gemm{.m = 3}};
  EXPECT_THAT(Take(list, 1, 2).problems, ElementsAre(list[1]));
  EXPECT_THAT(Take(list, 2, 2).problems, ElementsAre(list[0], list[2], list[3]));
  EXPECT_THAT(Take(list, INT64_MAX, INT64_MAX).problems, ElementsAre());
  const std::string split = Take(list, 1, 2).split;
  EXPECT_NE(Take(list, 1, 3).split, split);
  EXPECT_NE(Take(std::span(list).first(3), 1, 2).split, split);
  EXPECT_NE(Unwrap(TakeShard(list, {1, 2}, [](const Problem&) { return 1.0; })).split, split);
}

TEST(Shard, RoundingErrorsMoveNothing) {
  const std::vector<Problem> list = {Gemm{.m = 1}, Gemm{.m = 2}, Gemm{.m = 3}};
  const auto split = [&](double error) {
    return Unwrap(TakeShard(list, {1, 2}, [&](const Problem& p) { return 5 + error * CostOf(p); })).split;
  };
  EXPECT_EQ(split(1e-7), split(-1e-7));
}

TEST(Shard, CountsFromOne) {
  EXPECT_EQ(Unwrap(ParseShard("1/1")).count, 1);
  for (const char* const text : {"0/4", "5/4", "2", "2/", "/2", "-1/2", "1/2/3", "1/0", "1/99999999999999999999"}) {
    EXPECT_THAT(ErrorOf(ParseShard(text)), HasSubstr("from 1 to N")) << text;
  }
}

TEST(ExpectedTuningMs, CountsTheRunsThatTuneWouldMake) {
  const Solver ready;
  Solver compiled;
  compiled.needs_compile = true;
  const auto cost = [](const Ranking& ranked) { return ExpectedTuningMs(ranked, {}) - ExpectedTuningMs({}, {}); };
  const double setup = cost({{&ready, 0}});
  EXPECT_GT(setup, 0);
  EXPECT_DOUBLE_EQ(cost({{&ready, 0.1}}) - setup, 27 * 0.1);
  EXPECT_DOUBLE_EQ(cost({{&ready, 2}}) - setup, 7 * 2);
  EXPECT_DOUBLE_EQ(cost({{&ready, 100}}) - setup, 200);
  EXPECT_DOUBLE_EQ(cost({{&ready, 3000}}) - setup, 3000);
  EXPECT_DOUBLE_EQ(cost({{&ready, 2}, {&ready, 3000}}), cost({{&ready, 2}}));
  EXPECT_GT(cost({{&compiled, 2}}), 10 * cost({{&ready, 2}}));
}

}  // namespace
}  // namespace firstpick
