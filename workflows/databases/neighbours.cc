#include "workflows/databases/neighbours.h"

#include <algorithm>
#include <tuple>

#include "absl/container/inlined_vector.h"

namespace firstpick {
namespace {

constexpr double kMostWorkRatio = 4;
constexpr size_t kPerSide = 2;

}  // namespace

Neighbours::Member Neighbours::MemberOf(const Problem& problem, double time_ms) {
  const auto* const p = std::get_if<Convolution>(&problem);
  if (p == nullptr) return {};
  Convolution any_batch = *p, any_image = *p, any_channels = *p;
  any_batch.n = 1;
  any_image.in = any_image.out = {};
  any_channels.c = any_channels.k = 1;
  // Depthwise layers are one family, though their groups grow with their channels.
  if (p->groups > 1 && p->groups == p->c) any_channels.groups = 0;
  return {{Hash(any_batch), Hash(any_image), Hash(any_channels)}, Flops(problem), time_ms};
}

Neighbours::Neighbours(std::vector<Member> members) : members_(std::move(members)) {
  for (size_t axis = 0; axis < kAxes; ++axis) {
    Row& row = rows_[axis];
    row.members.reserve(size());
    for (uint32_t i = 0; i < size(); ++i) {
      if (members_[i].work > 0) row.members.push_back(i);
    }
    std::ranges::sort(row.members, {},
                      [&](uint32_t i) { return std::tuple(members_[i].families[axis], members_[i].work, i); });
    row.place_of_member.resize(size());
    for (uint32_t place = 0; place < row.members.size(); ++place) row.place_of_member[row.members[place]] = place;
  }
}

std::optional<Neighbours::Bound> Neighbours::BoundOf(size_t index) const {
  const Member& self = members_[index];
  if (self.work == 0) return std::nullopt;
  absl::InlinedVector<std::pair<double, size_t>, kAxes * 2 * kPerSide> bounds;
  for (size_t axis = 0; axis < kAxes; ++axis) {
    const Row& row = rows_[axis];
    const size_t place = row.place_of_member[index];
    for (size_t i = place - std::min(place, kPerSide); i <= place + kPerSide && i < row.members.size(); ++i) {
      const Member& other = members_[row.members[i]];
      const double ratio = self.work / other.work;
      if (i == place || other.families[axis] != self.families[axis] || std::max(ratio, 1 / ratio) > kMostWorkRatio)
        continue;
      bounds.emplace_back(other.time_ms * std::max(ratio, 1.0), row.members[i]);
    }
  }
  if (bounds.empty()) return std::nullopt;
  std::ranges::sort(bounds);
  const auto [time_ms, neighbour] = bounds[bounds.size() / 2];
  return Bound{time_ms, neighbour, bounds.size()};
}

}  // namespace firstpick
