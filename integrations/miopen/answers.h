// The picker's stand-ins for MIOpen's functions. Each passes on whatever it does not answer.
#pragma once

#include <string>
#include <utility>
#include <vector>

namespace firstpick::exec {

class Answers {
 public:
  template <typename Function>
  void Add(std::string name, Function* function) {
    list.emplace_back(std::move(name), reinterpret_cast<void*>(function));
  }

  std::vector<std::pair<std::string, void*>> list;
};

void AddConvolutionAnswers(Answers& answers);  // Find, the run calls, and immediate mode
void AddFind2Answers(Answers& answers);

}  // namespace firstpick::exec
