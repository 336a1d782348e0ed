// Parses the many keys of a database, several times as quickly as ParseKey does.
//
// A convolution's key is a layer, a batch size and a variant, as in `64-56-56-3x3-128-28-28-`, `16-` and
// `1x1-2x2-1x1-0-NCHW-FP16-F`. Neighbouring keys mostly share their layer, and 150,000 keys have under a thousand
// variants, so neither is parsed again. The code is in key.cc, with the grammar.
#pragma once

#include <array>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "engine/base/text_map.h"
#include "engine/problem/problem.h"

namespace firstpick {

class KeyReader {
 public:
  // Fails as ParseKey does.
  absl::Status Read(std::string_view key);
  // Of the last key, if it was good.
  const Problem& problem() const { return problem_; }

 private:
  bool ReadConvolution(std::string_view key);
  bool ReadLayer(std::string_view key);
  const Convolution* ReadVariant(std::string_view text);

  std::string layer_text_;
  // These hold their part of a problem, in the key's orientation.
  Convolution layer_;
  std::array<TextMap<Convolution>, 2> variants_;  // 2D and 3D
  Problem problem_;
};

}  // namespace firstpick
