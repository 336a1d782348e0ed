// Asks MIOpen exactly which solvers apply to a problem.
//
// Its only public way to say so is to list the applicable solvers of a find-db record. The program's own MIOpen has
// settled on the user's databases, which must not change, so the same library is asked in a second process,
// firstpick-ask-miopen, whose database is its own. That process starts on demand and ends when it is idle.
#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "engine/io/file.h"
#include "engine/problem/solution.h"
#include "integrations/miopen/question.h"

namespace firstpick::exec {

// Safe to call from many threads.
class Inquiry {
 public:
  Inquiry(std::string program, std::string miopen_path) : words_{std::move(program), std::move(miopen_path)} {}

  // Nothing if the other process cannot answer.
  std::optional<std::vector<uint64_t>> Applicable(int device, const Shape& shape, const Problem& problem,
                                                  const Ranking& solutions);

 private:
  bool Start();
  std::optional<std::vector<uint64_t>> Exchange(const Question& question);

  std::vector<std::string> words_;
  std::mutex mutex_;
  std::optional<FileDescriptor> socket_;
  int failures_ = 0;
};

}  // namespace firstpick::exec
