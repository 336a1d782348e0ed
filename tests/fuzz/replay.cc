// Usage: NAME_fuzz COPIES FILE...
// Stands in for libFuzzer in an ordinary build: checks each file, and a fixed series of damaged copies of it.

#include <cstdio>
#include <random>
#include <span>

#include "absl/strings/str_format.h"
#include "engine/base/text.h"
#include "engine/io/file.h"
#include "tests/fuzz/fuzz.h"

namespace firstpick::fuzz {
namespace {

constexpr size_t kMaxSeedBytes = size_t{16} << 20;

// Changes a byte, drops a piece or repeats one.
std::string Damaged(std::string text, std::mt19937_64& random) {
  if (text.empty()) return text;
  const size_t at = random() % text.size();
  const size_t length = 1 + random() % 16;
  switch (random() % 4) {
    case 0:
      text[at] = static_cast<char>(random());
      return text;
    case 1:
      text[at] = text[random() % text.size()];
      return text;
    case 2:
      return text.erase(at, length);
    default:
      return text.substr(0, at + length) + text.substr(at);
  }
}

void Replay(int copies, std::span<char* const> paths) {
  for (const char* const path : paths) {
    absl::FPrintF(stderr, "%s\n", path);
    const std::string seed = Must(ReadFile(path, kMaxSeedBytes));
    Require(Check(seed) || BaseName(path).starts_with("refused"), "a seed is taken, unless it is named otherwise");
    std::mt19937_64 random(seed.size());
    for (int i = 0; i < copies; ++i) Check(Damaged(seed, random));
  }
}

}  // namespace
}  // namespace firstpick::fuzz

int main(int argc, char** argv) {
  const int copies = argc > 2 ? firstpick::ParseNumber<int>(argv[1]).value_or(0) : 0;
  firstpick::fuzz::Require(copies > 0, "there are copies and files to check");
  firstpick::fuzz::Replay(copies, {argv + 2, argv + argc});
}
