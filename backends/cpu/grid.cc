#include "backends/cpu/grid.h"

#include <setjmp.h>
#include <ucontext.h>

#include <algorithm>
#include <array>

#include "backends/kernels/plan.h"

namespace firstpick::cpu {
namespace {

constexpr int kItems = kernels::kBlockThreads;
// With a power of two, the tops of all stacks would compete for one set of the processor's cache.
constexpr size_t kStackBytes = (size_t{64} << 10) + 320;

constinit thread_local BlockRunner* active_runner = nullptr;

}  // namespace

// A stack is entered through ucontext once. Later switches use _longjmp, since swapcontext makes a system call for the
// signal mask: barrier_bench gives 81 ns for a work-item's wait at a barrier, against 1,400 ns through swapcontext.
class BlockRunner {
 public:
  void Run(const Grid& grid, int block) {
    active_runner = this;
    grid_ = &grid;
    work_item = {.block = block, .blocks = grid.blocks};
    next_item_ = 0;
    size_t used = 0;
    while (next_item_ < kItems) Resume(used++);
    for (bool any = true; any;) {
      any = false;
      for (size_t i = 0; i < used; ++i) {
        if (!fibers_[i].at_barrier) continue;
        any = true;
        Resume(i);
      }
    }
  }

  void WaitAtBarrier() {
    const int thread = work_item.thread;
    current_->at_barrier = true;
    Yield();
    current_->at_barrier = false;
    work_item.thread = thread;
  }

 private:
  struct Fiber {
    jmp_buf place;
    bool started = false;
    bool at_barrier = false;
  };

  [[noreturn]] static void FiberMain() {
    while (true) active_runner->RunItems();
  }

  void RunItems() {
    while (next_item_ < kItems) {
      work_item.thread = next_item_++;
      grid_->kernel(grid_->addresses, grid_->arguments);
    }
    Yield();
  }

  [[gnu::noinline]] void Yield() {
    if (_setjmp(current_->place) == 0) _longjmp(scheduler_, 1);
  }

  [[gnu::noinline]] void Resume(size_t index) {
    current_ = &fibers_[index];
    if (_setjmp(scheduler_) != 0) return;
    if (current_->started) _longjmp(current_->place, 1);
    current_->started = true;
    getcontext(&entry_);
    entry_.uc_stack.ss_sp = &stacks_[static_cast<size_t>(current_ - fibers_.data()) * kStackBytes];
    entry_.uc_stack.ss_size = kStackBytes;
    makecontext(&entry_, FiberMain, 0);
    setcontext(&entry_);
  }

  std::unique_ptr<char[]> stacks_ = std::make_unique_for_overwrite<char[]>(kItems * kStackBytes);
  std::array<Fiber, kItems> fibers_{};
  Fiber* current_ = nullptr;
  jmp_buf scheduler_{};
  ucontext_t entry_{};
  const Grid* grid_ = nullptr;
  int next_item_ = 0;
};

void Barrier() { active_runner->WaitAtBarrier(); }

GridRunner::GridRunner(int threads) {
  for (int i = 0; i < threads; ++i) {
    BlockRunner* const runner = runners_.emplace_back(std::make_unique<BlockRunner>()).get();
    if (i > 0) helpers_.emplace_back([this, runner](const std::stop_token& stop) { Serve(stop, *runner); });
  }
}

GridRunner::~GridRunner() = default;

void GridRunner::Run(const Grid& grid) {
  std::unique_lock lock(mutex_);
  grid_ = grid;
  next_block_ = 0;
  wanted_ = std::min(grid.blocks - 1, static_cast<int>(helpers_.size()));
  for (int i = 0; i < wanted_; ++i) posted_.notify_one();
  lock.unlock();
  TakeBlocks(*runners_.front());
  lock.lock();
  wanted_ = 0;
  finished_.wait(lock, [this] { return working_ == 0; });
}

void GridRunner::Serve(const std::stop_token& stop, BlockRunner& runner) {
  std::unique_lock lock(mutex_);
  while (posted_.wait(lock, stop, [this] { return wanted_ > 0; })) {
    --wanted_;
    ++working_;
    lock.unlock();
    TakeBlocks(runner);
    lock.lock();
    if (--working_ == 0) finished_.notify_one();
  }
}

void GridRunner::TakeBlocks(BlockRunner& runner) {
  for (int64_t block = next_block_++; block < grid_.blocks; block = next_block_++) {
    runner.Run(grid_, static_cast<int>(block));
  }
}

}  // namespace firstpick::cpu
