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
  if (const auto* const gemm = std::get_if<Gemm>(&problem)) return StableHash({gemm->m, gemm->n, gemm->k});
  const auto& p = std::get<Convolution>(problem);
  return StableHash({p.c, p.k, p.in.h, p.in.w, p.filter.h, p.filter.w, p.groups});
}

absl::StatusOr<Holdout> ParseHoldout(std::string_view text) {
  std::string_view rest = text;
  const uint64_t part = ParseNumber<uint64_t>(TakeUntil(rest, '/')).value_or(0);
  const uint64_t parts = ParseNumber<uint64_t>(rest).value_or(0);
  if (part < 1 || part > parts || parts < 2)
    return BadInput("%s is not a part of the layers, such as 1/5", Quoted(text));
  return Holdout{part, parts};
}

}  // namespace firstpick
