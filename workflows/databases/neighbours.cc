#include "workflows/databases/neighbours.h"

#include <algorithm>
#include <array>
#include <tuple>

#include "absl/container/inlined_vector.h"

namespace firstpick {
namespace {

enum class Axis : uint8_t { kBatch, kImage, kChannels };
constexpr std::array kAxes = {Axis::kBatch, Axis::kImage, Axis::kChannels};
constexpr double kMostWorkRatio = 4;
constexpr size_t kPerSide = 2;

struct Member {
  uint64_t family = 0;
  double work = 0;
  size_t index = 0;
};

// Equal for problems that differ along the axis alone.
uint64_t FamilyOf(Convolution p, Axis axis) {
  switch (axis) {
    case Axis::kBatch:
      p.n = 1;
      break;
    case Axis::kImage:
      p.in = p.out = {};
      break;
    case Axis::kChannels:
      // Depthwise layers are one family, though their groups grow with their channels.
      if (p.groups > 1 && p.groups == p.c) p.groups = 0;
      p.c = p.k = 1;
      break;
  }
  return Hash(p);
}

// The problems in order along one axis, family by family.
class Row {
 public:
  Row(std::span<const TimedProblem> problems, Axis axis) : places_(problems.size()) {
    for (size_t i = 0; i < problems.size(); ++i) {
      if (const Convolution* const p = problems[i].problem) members_.push_back({FamilyOf(*p, axis), Flops(*p), i});
    }
    std::ranges::sort(members_, {}, [](const Member& m) { return std::tuple(m.family, m.work, m.index); });
    for (size_t place = 0; place < members_.size(); ++place) places_[members_[place].index] = place;
  }

  template <typename Visit>
  void ForEachNeighbour(size_t index, const Visit& visit) const {
    const size_t place = places_[index];
    const Member& self = members_[place];
    for (size_t i = place - std::min(place, kPerSide); i <= place + kPerSide && i < members_.size(); ++i) {
      const double ratio = self.work / members_[i].work;
      if (i == place || members_[i].family != self.family || std::max(ratio, 1 / ratio) > kMostWorkRatio) continue;
      visit(members_[i].index, ratio);
    }
  }

 private:
  std::vector<Member> members_;
  std::vector<size_t> places_;
};

}  // namespace

std::vector<std::optional<NeighbourBound>> BoundByNeighbours(std::span<const TimedProblem> problems) {
  std::vector<Row> rows;
  rows.reserve(kAxes.size());
  for (const Axis axis : kAxes) rows.emplace_back(problems, axis);
  std::vector<std::optional<NeighbourBound>> medians(problems.size());
  for (size_t i = 0; i < problems.size(); ++i) {
    if (problems[i].problem == nullptr) continue;
    absl::InlinedVector<std::pair<double, size_t>, kAxes.size() * 2 * kPerSide> bounds;
    for (const Row& row : rows) {
      row.ForEachNeighbour(i, [&](size_t neighbour, double work_ratio) {
        bounds.emplace_back(problems[neighbour].time_ms * std::max(work_ratio, 1.0), neighbour);
      });
    }
    if (bounds.empty()) continue;
    std::ranges::sort(bounds);
    const auto [time_ms, neighbour] = bounds[bounds.size() / 2];
    medians[i] = {time_ms, neighbour, bounds.size()};
  }
  return medians;
}

}  // namespace firstpick
