// Asks MIOpen exactly which solvers apply to a problem.
//
// Its only public way to say so is to list the applicable solvers of a find-db record. The program's own MIOpen has
// settled on the user's databases, which must not change, so the same library is asked in a second process,
// firstpick-ask-miopen, whose database is its own. That process starts on demand and ends when it is idle.
#pragma once

#include <map>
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

  // The library's solvers of convolutions, by their ids. The shape may be any that it takes.
  std::map<int64_t, std::string> Names(int device, const miopen::Shape& shape);
  // The ids of those of the named solvers that apply. Nothing if the other process cannot answer.
  std::optional<std::vector<uint64_t>> Applicable(int device, const miopen::Shape& shape, const Problem& problem,
                                                  const std::map<std::string, Algorithm>& solvers);

 private:
  bool Start();
  std::optional<std::string> Exchange(const Question& question);
  std::optional<std::string> Ask(int device, const miopen::Shape& shape, const std::string& record);

  std::vector<std::string> words_;
  std::mutex mutex_;
  std::optional<FileDescriptor> socket_;
  int failures_ = 0;
  std::optional<std::map<int64_t, std::string>> names_;
};

}  // namespace firstpick::exec
