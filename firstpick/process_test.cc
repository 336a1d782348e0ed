// The ranker in a process that forks, or runs out of memory.

#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <new>
#include <thread>

#include "engine/base/testing.h"
#include "firstpick/firstpick.h"

namespace {

// How many of this thread's allocations succeed before all fail; negative for no limit.
thread_local int64_t allocations_left = -1;

}  // namespace

void* operator new(size_t bytes) {
  if (allocations_left == 0) throw std::bad_alloc();
  if (allocations_left > 0) --allocations_left;
  return std::malloc(bytes);
}
void* operator new(size_t bytes, const std::nothrow_t&) noexcept { return std::malloc(bytes); }
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, size_t) noexcept { std::free(memory); }

namespace firstpick {
namespace {

Problem Layer(int64_t batch) {
  auto layer = std::get<Convolution>(Unwrap(ParseKey("64-56-56-3x3-64-56-56-1-1x1-1x1-1x1-0-NCHW-FP16-F")));
  layer.n = batch;
  return layer;
}

TEST(Process, AChildRanksThoughOtherThreadsWereRankingAtTheFork) {
  if (std::getenv("FIRSTPICK_SANITIZED") != nullptr) GTEST_SKIP() << "a sanitizer's own locks do not survive a fork";
  const Ranker ranker = Unwrap(Ranker::Create({.device = "gfx942", .cache_entries = 64}));
  std::vector<Problem> problems;
  for (int batch = 1; batch <= 200; ++batch) problems.push_back(Layer(batch));
  const Ranking expected = Unwrap(ranker.Rank(problems.front()));
  const std::jthread ranking([&](const std::stop_token& stop) {
    for (size_t i = 0; !stop.stop_requested(); ++i) std::ignore = ranker.Rank(problems[i % problems.size()]);
  });
  for (int i = 0; i < 32; ++i) {
    const pid_t child = fork();
    if (child == 0) {
      alarm(60);  // turns a hang into a failure
      const bool all = std::ranges::all_of(problems, [&](const Problem& each) { return ranker.Rank(each).ok(); });
      _exit(all && ranker.Rank(problems.front()).value() == expected ? 0 : 1);
    }
    int status = -1;
    ASSERT_EQ(waitpid(child, &status, 0), child);
    ASSERT_EQ(status, 0) << "fork " << i;
  }
}

TEST(Process, EachFailedAllocationHasItsStatusAndLeavesTheCacheSound) {
  const Ranker ranker = Unwrap(Ranker::Create({.device = "gfx942", .cache_entries = 4}));
  const Ranker reference = Unwrap(Ranker::Create({.device = "gfx942", .cache_entries = 0}));
  int failures = 0;
  // The first problem also builds what later ones share, and the fifth evicts.
  for (int batch = 1; batch <= 6; ++batch) {
    const Problem problem = Layer(batch);
    for (int64_t allowed = 0;; ++allowed) {
      allocations_left = allowed;
      const absl::StatusOr<Ranking> ranking = ranker.Rank(problem);
      allocations_left = -1;
      if (ranking.ok()) break;
      ASSERT_EQ(ranking.status().code(), absl::StatusCode::kResourceExhausted);
      ++failures;
    }
    const Ranking expected = Unwrap(reference.Rank(problem));
    ASSERT_FALSE(expected.empty());
    EXPECT_TRUE(std::ranges::equal(Unwrap(ranker.Rank(problem)), expected, {}, &Solution::time_ms, &Solution::time_ms));
  }
  EXPECT_GT(failures, 6);
}

}  // namespace
}  // namespace firstpick
