#include "integrations/miopen/memory.h"

namespace firstpick::exec {

bool Memory::IsSuspect(const std::string& solver) const {
  const std::lock_guard lock(mutex_);
  return failed_.contains(solver) && !worked_.contains(solver);
}

void Memory::NoteFailure(const std::string& solver) {
  const std::lock_guard lock(mutex_);
  failed_.insert(solver);
}

void Memory::NoteSuccess(const std::string& solver) {
  const std::lock_guard lock(mutex_);
  worked_.insert(solver);
}

bool Memory::MayTry(double call_ms) {
  const std::lock_guard lock(mutex_);
  if (Clock::now() >= end_of_pause_) return true;
  end_of_pause_ -= std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double, std::milli>(call_ms));
  return false;
}

void Memory::PauseAfter(Clock::duration trial) {
  constexpr int kPausePerTrial = 4;
  const std::lock_guard lock(mutex_);
  end_of_pause_ = Clock::now() + kPausePerTrial * trial;
}

}  // namespace firstpick::exec
