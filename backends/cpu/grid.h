// Runs a kernel's grid on a pool of threads.
//
// A thread takes a block at a time, and runs its work-items one after another. One that reaches a barrier is set
// aside on a stack of its own, so a kernel without barriers costs no switches.
#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "backends/cpu/work_item.h"

namespace firstpick::cpu {

struct Grid {
  Kernel kernel = nullptr;
  void* const* addresses = nullptr;
  const void* arguments = nullptr;
  int blocks = 0;
};

class BlockRunner;

class GridRunner {
 public:
  // The caller of Run is one of the `threads`.
  explicit GridRunner(int threads);
  ~GridRunner();

  void Run(const Grid& grid);

 private:
  void Serve(const std::stop_token& stop, BlockRunner& runner);
  void TakeBlocks(BlockRunner& runner);

  Grid grid_;
  std::atomic<int64_t> next_block_ = 0;
  std::mutex mutex_;
  std::condition_variable_any posted_;
  std::condition_variable finished_;
  int wanted_ = 0;  // helpers that may still join the grid
  int working_ = 0;
  std::vector<std::unique_ptr<BlockRunner>> runners_;
  std::vector<std::jthread> helpers_;  // last, so that they end first
};

}  // namespace firstpick::cpu
