// Keeps the questions that firstpick puts to MIOpen off the user's terminal.
#pragma once

namespace firstpick::exec {

// While it lives, what this thread writes to std::cerr is dropped: MIOpen prints every refusal there as an error.
class Quiet {
 public:
  Quiet();
  Quiet(const Quiet&) = delete;
  Quiet& operator=(const Quiet&) = delete;
  ~Quiet();
};

}  // namespace firstpick::exec
