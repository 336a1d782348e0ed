// Spreads a loop over the cores.
#pragma once

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>
#include <vector>

namespace firstpick {

// Calls `work(index)` once for each index below `count`, starting them in order. What it throws reaches the caller.
template <typename Work>
void ForEachInParallel(size_t count, const Work& work) {
  constexpr size_t kMostThreads = 8;
  std::atomic<size_t> next = 0;
  const auto take_turns = [&] {
    for (size_t index = 0; (index = next++) < count;) work(index);
  };
  const size_t threads = std::min({size_t{std::thread::hardware_concurrency()}, kMostThreads, count});
  std::vector<std::future<void>> helpers;
  for (size_t i = 1; i < threads; ++i) helpers.push_back(std::async(take_turns));
  take_turns();
  for (std::future<void>& helper : helpers) helper.get();
}

}  // namespace firstpick
