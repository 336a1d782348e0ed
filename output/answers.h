// The answers of `rank` and `explain` as text, or as a line of JSON each.
#pragma once

#include <array>
#include <span>
#include <string>

#include "workflows/answers.h"

namespace firstpick::output {

// A batch has microseconds for a line, so this appends to the caller's string, and words what all answers share once.
class AnswerWriter {
 public:
  AnswerWriter(const workflows::Answerer& answerer, bool json);

  void Append(std::string& out, const Problem& problem, const workflows::Answer& answer);

 private:
  const workflows::Answerer& answerer_;
  bool json_;
  std::string device_;
  std::array<std::string, 3> settings_;  // by Operation
  bool wrote_any_ = false;
};

std::string BadLineAsJson(int64_t line, std::string_view cause);

std::string ExplanationsAsText(const Ranker& ranker, std::span<const workflows::Explained> all);
std::string ExplanationsAsJson(const Ranker& ranker, std::span<const workflows::Explained> all);

}  // namespace firstpick::output
