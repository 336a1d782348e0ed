// Asks the same MIOpen in a second process, firstpick-ask-miopen, what the program's own cannot be asked. That process
// starts on demand and ends when it is idle.
//
// The only public way to learn exactly which solvers apply is to list those of a find-db record, and the user's
// databases must not change. And while a graph is being captured, nothing in the process may wait for the device.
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
  Inquiry(const std::string& program, const std::string& miopen_path)
      : asker_({program, miopen_path}), stopwatch_({program, miopen_path, std::string(kAsStopwatch)}) {}

  // The library's solvers of convolutions, by their ids. The shape may be any that it takes.
  std::map<int64_t, std::string> Names(int device, const miopen::Shape& shape);
  // The ids of those of the named solvers that apply. Nothing if the other process cannot answer.
  std::optional<std::vector<uint64_t>> Applicable(int device, const miopen::Shape& shape, const Problem& problem,
                                                  const std::map<std::string, Algorithm>& solvers);
  // Milliseconds, on buffers of the other process's. 0 if it has no room for them, or cannot run the solver.
  double Time(int device, const miopen::Shape& shape, uint64_t id);

 private:
  class Process {
   public:
    explicit Process(std::vector<std::string> words) : words_(std::move(words)) {}

    std::optional<std::string> Ask(int device, const miopen::Shape& shape, uint64_t id, const std::string& record);

   private:
    bool Start();
    std::optional<std::string> Exchange(const Question& question);

    std::vector<std::string> words_;
    std::optional<FileDescriptor> socket_;
    int failures_ = 0;
  };

  std::mutex mutex_;
  Process asker_, stopwatch_;
  std::optional<std::map<int64_t, std::string>> names_;
};

}  // namespace firstpick::exec
