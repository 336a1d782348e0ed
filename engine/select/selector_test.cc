#include "engine/select/selector.h"

#include <functional>

#include "engine/base/testing.h"

namespace firstpick::select {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::Not;
using Basis = Standing::Basis;

Task Softmax(int64_t size = 1024, const std::string& build = "1") { return {"softmax", build, "fp16", {size}}; }

std::vector<Candidate> Unknown(size_t count) {
  std::vector<Candidate> candidates;
  for (size_t i = 0; i < count; ++i) candidates.push_back({.name = std::string(1, static_cast<char>('a' + i))});
  return candidates;
}

// Returns how many samples were taken.
int Settle(Selector& selector, const std::function<double(size_t)>& time) {
  int samples = 0;
  for (; !selector.IsSettled() && samples < 1000; ++samples) {
    const size_t candidate = selector.Trials().front();
    selector.Timed(candidate, time(candidate));
  }
  return samples;
}

int Settle(Selector& selector, const std::vector<double>& times) {
  return Settle(selector, [&](size_t i) { return times[i]; });
}

// `results[i]` stands for what candidate i computes.
void SettleComparing(Selector& selector, const std::vector<double>& times, const std::vector<int>& results) {
  const int first_results = results[*selector.Pick()];
  for (int step = 0; !selector.IsSettled() && step < 1000; ++step) {
    const size_t rival = selector.Trials().back();
    if (!selector.WasCompared(*selector.Pick())) selector.Agreed(*selector.Pick(), *selector.Pick());
    if (!selector.WasCompared(rival)) {
      const std::vector<size_t> witnesses = selector.Witnesses();
      const auto same = std::ranges::find(witnesses, results[rival], [&](size_t i) { return results[i]; });
      selector.Agreed(rival, same != witnesses.end() ? *same : rival);
    }
    selector.Timed(rival, times[rival]);
    const int now = results[*selector.Pick()];
    EXPECT_TRUE(selector.IsSettled() || now == first_results ||
                2 * std::ranges::count(results, now) > std::ssize(results));
  }
}

TEST(SelectorTest, RunsTheBestEstimateAtOnceAndEndsOnTheFastest) {
  Store store({});
  Selector selector(Softmax(), {{"a", {}, Estimate{2, 0.5}}, {"b", {}, Estimate{1, 0.5}}}, store);
  EXPECT_EQ(selector.Pick(), 1);
  EXPECT_THAT(selector.Trials(), ElementsAre(1, 0));
  Settle(selector, {1, 3});
  EXPECT_EQ(selector.Pick(), 0);
  EXPECT_EQ(selector.standings()[1].basis, Basis::kTimed);
  EXPECT_EQ(selector.standings()[1].time_ms, 3);
}

TEST(SelectorTest, TimesNothingWhenTheEstimatesLeaveNoDoubt) {
  Store store({});
  EXPECT_TRUE(Selector(Softmax(), {{"a", {}, Estimate{1, 0.1}}, {"b", {}, Estimate{9, 0.1}}}, store).IsSettled());
  EXPECT_TRUE(Selector(Softmax(), Unknown(1), store).IsSettled());
}

TEST(SelectorTest, TimesTheDefaultAndWhatHasNoEstimate) {
  Store store({});
  Selector selector(Softmax(), {{"new"}, {"a", {}, Estimate{1, 0.1}}, {"stock", {}, Estimate{90, 0.1}, true}}, store);
  EXPECT_EQ(selector.Pick(), 1);
  EXPECT_THAT(selector.Trials(), ElementsAre(1, 0, 2));
  Settle(selector, {2, 3, 1});
  EXPECT_EQ(selector.Pick(), 2);
}

TEST(SelectorTest, OutvotesANoisySampleEitherWay) {
  for (const auto& [noisy, noise] : {std::pair(1, 2.5), std::pair(2, 0.1), std::pair(0, 0.2)}) {
    Store store({});
    Selector selector(Softmax(), Unknown(3), store);
    double factor = noise;
    Settle(selector, [&, noisy = noisy](size_t i) {
      EXPECT_NE(selector.Pick(), 2);
      return std::vector{1.2, 1.0, 2.0}[i] * (std::cmp_equal(i, noisy) ? std::exchange(factor, 1) : 1);
    });
    EXPECT_EQ(selector.Pick(), 1) << noisy;
  }
}

TEST(SelectorTest, ComparesTimesOfDifferentWorkloadsThroughTheAnchor) {
  Store store({});
  Selector selector(Softmax(), Unknown(3), store);
  const std::vector<double> times = {2, 3, 1};
  for (double work = 1; !selector.IsSettled(); work *= 10) {
    const size_t rival = selector.Trials().back(), anchor = *selector.Pick();
    selector.TimedBeside(rival, times[rival] * work, anchor, times[anchor] * work);
  }
  EXPECT_THAT(selector.Order(), ElementsAre(2, 0, 1));
}

TEST(SelectorTest, TheNextProcessCarriesOnAndThenTimesNothing) {
  const ScratchFolder folder;
  {
    Store store({folder.path()});
    Selector(Softmax(), Unknown(3), store).Timed(1, 50);
  }
  {
    Store store({folder.path()});
    Selector selector(Softmax(), Unknown(3), store);
    Settle(selector, [](size_t i) { return std::vector{2.0, -1.0, 1.0}[i]; });
    EXPECT_EQ(selector.standings()[1].samples, 1);
  }
  Store store({folder.path()});
  const Selector selector(Softmax(), Unknown(3), store);
  EXPECT_TRUE(selector.IsSettled());
  EXPECT_EQ(selector.Pick(), 2);
  EXPECT_THAT(Selector(Softmax(), Unknown(4), store).Trials(), ElementsAre(3));
}

TEST(SelectorTest, ANewSizeOrBuildStartsOnTheNearestWinnerAndIsTimedAgain) {
  Store store({});
  Selector small(Softmax(64), Unknown(3), store), large(Softmax(8192), Unknown(3), store);
  Settle(small, {2, 1, 3});
  Settle(large, {20, 11, 10});
  EXPECT_EQ(Selector(Softmax(128), Unknown(3), store).Pick(), 1);
  Selector upgraded(Softmax(8192, "2"), Unknown(3), store);
  EXPECT_EQ(upgraded.Pick(), 2);
  EXPECT_EQ(upgraded.standings()[2].basis, Basis::kNearestTask);
  Settle(upgraded, {20, 9, 10});
  EXPECT_EQ(upgraded.Pick(), 1);
}

TEST(SelectorTest, SimilarParametersSpareTrials) {
  std::vector<Candidate> candidates;
  for (int block = 1; block <= 512; block *= 2) {
    for (int warps = 1; warps <= 32; warps *= 2) {
      candidates.push_back({"", {{"block", block}, {"warps", warps}}, Estimate{1, 0.6}});
    }
  }
  Store store({});
  Selector selector(Softmax(), candidates, store, {.least_gain = 0.01, .samples = 1});
  const int samples = Settle(selector, [&](size_t i) {
    const auto& p = candidates[i].parameters;
    return std::exp(0.5 * (std::abs(std::log2(p.at("block") / 128)) + std::abs(std::log2(p.at("warps") / 4))));
  });
  EXPECT_EQ(LabelOf(candidates[*selector.Pick()]), "block=128,warps=4");
  EXPECT_LT(samples, 30);
}

TEST(SelectorTest, PredictingTimesAndWritesNothing) {
  Store store({});
  EXPECT_TRUE(Selector(Softmax(), Unknown(3), store, {.time_rivals = false}).IsSettled());
  EXPECT_THAT(store.Tasks(), IsEmpty());
}

TEST(SelectorTest, FallsBackAfterAFailureAndForgivesItLater) {
  Store store({});
  Selector selector(Softmax(), Unknown(2), store);
  selector.Failed(0, "too much shared memory");
  EXPECT_THAT(selector.Order(), ElementsAre(1));
  EXPECT_EQ(selector.standings()[0].cause, "too much shared memory");
  selector.Failed(1, "");
  EXPECT_EQ(selector.Pick(), std::nullopt);
  EXPECT_EQ(Selector(Softmax(), Unknown(2), store, {.failure_seconds = 0}).Pick(), 0);
}

TEST(SelectorTest, NeverRepeatsATrialThatCrashedAtAnySize) {
  Store store({});
  Selector selector(Softmax(), Unknown(3), store);
  selector.Starting(1);
  selector.Ended(1);
  selector.Starting(0);
  const Selector later(Softmax(77), Unknown(3), store);
  EXPECT_THAT(later.Trials(), ElementsAre(1, 2));
  EXPECT_THAT(later.Order(), Not(Contains(0)));
  EXPECT_EQ(later.standings()[0].basis, Basis::kCrashed);
}

TEST(SelectorTest, TheResultsOfMostCandidatesWin) {
  struct Case {
    std::vector<int> results;
    size_t pick;
  };
  const std::vector<double> times = {5, 4, 3, 2, 1};
  for (const Case& c :
       {Case{{0, 0, 0, 1, 1}, 2}, Case{{7, 0, 0, 0, 7}, 3}, Case{{0, 1, 2, 3, 4}, 4}, Case{{0, 1}, 0}}) {
    Store store({});
    Selector selector(Softmax(), Unknown(c.results.size()), store);
    SettleComparing(selector, times, c.results);
    EXPECT_EQ(selector.Pick(), c.pick);
    EXPECT_EQ(Selector(Softmax(2048), Unknown(c.results.size()), store).Pick(), c.pick);
  }
}

}  // namespace
}  // namespace firstpick::select
