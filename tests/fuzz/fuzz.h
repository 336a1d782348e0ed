// What the fuzz targets share. Each target defines Check, and is linked either with libFuzzer or with replay.cc.
#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "firstpick/firstpick.h"

namespace firstpick::fuzz {

// Gives `input` to one reader, and aborts if what comes back breaks a promise. Tells whether the reader took it.
bool Check(std::string_view input);

void Require(bool holds, std::string_view promise);

template <typename Value>
Value Must(absl::StatusOr<Value> result) {
  Require(result.ok(), result.status().ToString());
  return *std::move(result);
}

// Requires that a refusal says why, and names `path` if there is one. Gives false, for Check to return.
bool Refused(const absl::Status& status, std::string_view path = "");

// Writes a file in a folder that is removed at exit, and gives its path.
std::string Save(std::string_view name, std::string_view contents);

// For an MI300X, with the built-in rules and models.
const Ranker& SharedRanker();

// What must hold of every problem that a reader gives: it is valid, survives its text forms, and can be ranked.
void CheckProblem(const Problem& problem);

}  // namespace firstpick::fuzz
