#include "engine/eval/holdout.h"

#include "engine/base/status.h"
#include "engine/base/text.h"

namespace firstpick {
namespace {

uint64_t StableHash(std::initializer_list<int64_t> values) {
  uint64_t hash = 0;
  for (const int64_t value : values) {
    hash = (hash ^ static_cast<uint64_t>(value)) * 0x9E3779B97F4A7C15;
    hash ^= hash >> 29;
  }
  return hash;
}

}  // namespace

uint64_t LayerHash(const Problem& problem) {
  if (const auto* const gemm = std::get_if<Gemm>(&problem)) {
    const Gemm p = RowMajor(*gemm);
    return StableHash({p.m, p.n, p.k});
  }
  if (const auto* const declared = std::get_if<Declared>(&problem)) {
    const auto [a, b, c, d, e, f, g, h] = declared->sizes;
    return StableHash({a, b, c, d, e, f, g, h});
  }
  const auto& p = std::get<Convolution>(problem);
  return StableHash({p.c, p.k, p.in.h, p.in.w, p.filter.h, p.filter.w, p.groups});
}

absl::StatusOr<Holdout> ParseHoldout(std::string_view text) {
  const auto part = ParseIndexOfCount<uint64_t>(text);
  if (!part || part->second < 2) return BadInput("%s is not a part of the layers, such as 1/5", Quoted(text));
  return Holdout{part->first, part->second};
}

}  // namespace firstpick
