#include "engine/rank/nearest_measured.h"

#include <algorithm>
#include <cmath>
#include <optional>

namespace firstpick {
namespace {

constexpr double kOtherKind = 2;

double Doublings(int64_t a, int64_t b) {
  return a == b ? 0 : std::abs(std::log2(static_cast<double>(a) / static_cast<double>(b)));
}

double Doublings(const Extent& a, const Extent& b) {
  return Doublings(a.d, b.d) + Doublings(a.h, b.h) + Doublings(a.w, b.w);
}

std::optional<double> DistanceBetween(const Convolution& a, const Convolution& b) {
  if (a.direction != b.direction || a.dims != b.dims) return std::nullopt;
  const double sizes = Doublings(a.n, b.n) + Doublings(a.c / a.groups, b.c / b.groups) +
                       Doublings(a.k / a.groups, b.k / b.groups) + Doublings(a.groups, b.groups) +
                       (Doublings(a.in, b.in) + Doublings(a.out, b.out)) / 2;
  const double geometry =
      Doublings(a.filter, b.filter) + Doublings(a.stride, b.stride) + Doublings(a.dilation, b.dilation);
  return sizes + 2 * geometry + (a.x.type != b.x.type ? kOtherKind : 0) + (a.x.layout != b.x.layout ? kOtherKind : 0);
}

double DistanceBetween(const Gemm& a, const Gemm& b) {
  const bool same_layout = a.transpose_a == b.transpose_a && a.transpose_b == b.transpose_b;
  return Doublings(a.m, b.m) + Doublings(a.n, b.n) + Doublings(a.k, b.k) + Doublings(a.batch, b.batch) +
         (a.type != b.type ? kOtherKind : 0) + (same_layout ? 0 : kOtherKind);
}

std::optional<double> DistanceBetween(const Declared& a, const Declared& b) {
  if (a.operation() != b.operation()) return std::nullopt;
  double distance = a.type != b.type ? kOtherKind : 0;
  for (size_t i = 0; i < a.sizes.size() && a.sizes[i] > 0 && b.sizes[i] > 0; ++i) {
    distance += Doublings(a.sizes[i], b.sizes[i]);
  }
  // What else differs is an attribute.
  return distance > 0 ? distance : kOtherKind;
}

std::optional<double> Distance(const Problem& a, const Problem& b) {
  if (OperationOf(a) != OperationOf(b) || a == b) return std::nullopt;
  if (const auto* const gemm = std::get_if<Gemm>(&a)) {
    return DistanceBetween(RowMajor(*gemm), RowMajor(std::get<Gemm>(b)));
  }
  if (const auto* const declared = std::get_if<Declared>(&a)) return DistanceBetween(*declared, std::get<Declared>(b));
  return DistanceBetween(std::get<Convolution>(a), std::get<Convolution>(b));
}

}  // namespace

std::vector<MeasuredProblem> NearestMeasured(const Problem& problem, std::span<const Database> databases,
                                             std::span<const Solver> solvers, const Device& device, size_t count) {
  std::vector<MeasuredProblem> nearest;
  for (const auto& [records, source, sibling] : databases) {
    const std::vector<std::optional<uint32_t>> solver_of_name = SolversOfNames(solvers, *records);
    for (size_t i = 0; count > 0 && i < records->size(); ++i) {
      const FindDb::Record record = (*records)[i];
      const Problem other = record.problem();
      const std::optional<double> distance = Distance(problem, other);
      if (!distance || (nearest.size() == count && *distance >= nearest.back().distance)) continue;
      if (std::ranges::count(nearest, other, &MeasuredProblem::problem) > 0) continue;

      MeasuredProblem found{other, records->path(), record.line, source, *distance, {}};
      for (const FindDb::Entry& entry : record.entries) {
        const std::optional<uint32_t> solver = solver_of_name[entry.name];
        if (solver && IsPossibleTime(entry.time_ms, solvers[*solver], other, sibling ? *sibling : device)) {
          found.timings.push_back({&solvers[*solver], entry.time_ms});
        }
      }
      if (found.timings.empty()) continue;
      std::ranges::stable_sort(found.timings, {}, &MeasuredProblem::Timing::time_ms);
      nearest.insert(std::ranges::upper_bound(nearest, *distance, {}, &MeasuredProblem::distance), std::move(found));
      if (nearest.size() > count) nearest.pop_back();
    }
  }
  return nearest;
}

}  // namespace firstpick
