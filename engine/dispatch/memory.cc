#include "engine/dispatch/memory.h"

namespace firstpick::dispatch {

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

bool Memory::MayTry(double now_ms, double call_ms) {
  const std::lock_guard lock(mutex_);
  if (now_ms >= end_of_pause_ms_) return true;
  end_of_pause_ms_ -= call_ms;
  return false;
}

void Memory::PauseAfter(double start_ms, double end_ms) {
  constexpr int kPausePerTrial = 4;
  const std::lock_guard lock(mutex_);
  end_of_pause_ms_ = end_ms + kPausePerTrial * (end_ms - start_ms);
}

}  // namespace firstpick::dispatch
