#include "workflows/workload/changes.h"

#include <algorithm>

#include "engine/base/checked.h"

namespace firstpick::workload {
namespace {

constexpr double kLargeGain = 1.5;

Convolution WithLayout(Convolution p, Layout layout) {
  p.x.layout = p.w.layout = p.y.layout = layout;
  return p;
}

Convolution WithType(Convolution p, DataType type) {
  if (p.x.type != DataType::kFp32 && p.x.type != DataType::kFp16 && p.x.type != DataType::kBf16) return p;
  p.x.type = p.w.type = p.y.type = type;
  p.tf32 = false;
  return p;
}

// A depthwise layer gains groups; any other gains channels in each group.
Convolution WithPaddedChannels(Convolution p, int64_t multiple) {
  const auto padded = [&](int64_t count, int64_t times) {
    return CheckedProduct({CeilDiv(count, multiple), multiple, times}).value_or(0);
  };
  if (p.groups > 1 && p.groups == p.c) {
    p.k = padded(p.groups, p.k / p.groups);
    p.c = p.groups = padded(p.groups, 1);
  } else {
    p.c = padded(p.c / p.groups, p.groups);
    p.k = padded(p.k / p.groups, p.groups);
  }
  return p;
}

// With a stride of 1, a dilated filter meets only every so-manyth pixel. Taken as images of their own, those sets of
// pixels need no dilation, which the fast solvers often refuse.
Convolution WithoutDilation(const Convolution& dilated) {
  if (dilated.stride != Extent{}) return dilated;
  Convolution p = dilated;
  for (const auto axis : {&Extent::d, &Extent::h, &Extent::w}) {
    const int64_t step = dilated.dilation.*axis;
    if (step == 1 || p.filter.*axis == 1) continue;
    p.n = CheckedProduct({p.n, step}).value_or(0);
    p.out.*axis = CeilDiv(p.out.*axis, step);
    p.in.*axis = p.out.*axis + p.filter.*axis - 1;
    p.pad.*axis = 0;
  }
  p.dilation = {};
  return p.n == dilated.n ? dilated : p;
}

Gemm WithType(Gemm p, DataType type) {
  if (p.type > DataType::kBf16 || p.HasMixedTypes()) return p;
  p.b_type = p.c_type = p.type = type;
  if (p.bias) p.bias = type;
  p.tf32 = false;
  return p;
}

// To multiples of 64 where that adds at most an eighth, and else of 8. A matrix of a few lines stays so.
Gemm WithPaddedSizes(Gemm p) {
  for (int64_t* const size : {&p.m, &p.n, &p.k}) {
    const int64_t step = *size >= 512 ? 64 : 8;
    if (*size > 8) *size = CeilDiv(*size, step) * step;
  }
  return p;
}

Gemm WithOtherLayout(Gemm p, bool Gemm::* transposed) {
  p.*transposed = !(p.*transposed);
  return p;
}

// How much slower the measured pick is than the model has it. Without this, an old record's age would pass for a gain.
double Optimism(const Problem& problem, const Solution& now, const Ranker& ranker) {
  const RankEngine& engine = ranker.engine(OperationOf(problem));
  if (!IsMeasured(now.source) || engine.model() == nullptr) return 1;
  const Candidate pick{.solver = static_cast<uint32_t>(now.solver - engine.solvers().data())};
  Prediction prediction;
  engine.model()->Predict(problem, {&pick, 1}, {&prediction, 1});
  return prediction.time_ms > 0 ? std::max(now.time_ms / prediction.time_ms, 1.0) : 1;
}

}  // namespace

std::vector<Change> TryChanges(const Problem& problem, const Solution& now, const Ranker& ranker,
                               const Limits& limits) {
  std::vector<Change> changes;
  const double optimism = Optimism(problem, now, ranker);
  const auto attempt = [&](std::string_view kind, std::string_view name, const Problem& changed) {
    if (changed == problem) return;
    // Padding may make a problem too large to be valid.
    const absl::StatusOr<Ranking> ranking = ranker.Rank(changed, limits);
    if (!ranking.ok() || ranking->empty()) return;
    Solution pick = ranking->front();
    if (!IsMeasured(pick.source)) {
      for (double* time : {&pick.time_ms, &pick.time_low_ms, &pick.time_high_ms}) *time *= optimism;
    }
    changes.push_back({kind, name, changed, pick});
  };
  if (std::holds_alternative<Declared>(problem)) return changes;
  const auto* const gemm = std::get_if<Gemm>(&problem);
  if (gemm != nullptr) {
    attempt("layout", "the other layout of A", WithOtherLayout(*gemm, &Gemm::transpose_a));
    attempt("layout", "the other layout of B", WithOtherLayout(*gemm, &Gemm::transpose_b));
    attempt("padding", "padded GEMM sizes", WithPaddedSizes(*gemm));
  } else {
    const auto& p = std::get<Convolution>(problem);
    attempt("layout", "channels-last layout", WithLayout(p, Layout::kNhwc));
    attempt("layout", "channels-first layout", WithLayout(p, Layout::kNchw));
    attempt("padding", "channels padded to 8", WithPaddedChannels(p, 8));
    attempt("padding", "channels padded to 32", WithPaddedChannels(p, 32));
    attempt("dilation", "dilation folded into the batch", WithoutDilation(p));
  }
  for (const auto& [name, type] : {std::pair("FP16", DataType::kFp16), {"BF16", DataType::kBf16}}) {
    attempt("type", name,
            gemm != nullptr ? Problem(WithType(*gemm, type)) : WithType(std::get<Convolution>(problem), type));
  }
  std::ranges::sort(changes, {}, [](const Change& change) { return std::pair(change.pick.time_ms, change.name); });
  return changes;
}

bool IsLargeGain(const Solution& now, const Solution& changed) {
  return changed.source != Source::kRule && kLargeGain * changed.time_ms <= now.time_ms &&
         changed.time_high_ms < now.time_ms;
}

}  // namespace firstpick::workload
