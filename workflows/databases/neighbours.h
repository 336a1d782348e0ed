// Judges a measured time by those of like problems in the same database, with no model.
//
// Two convolutions are neighbours if they differ in the batch alone, the image alone or the channels alone, and by at
// most four times in work. A neighbour with more work bounds a problem's time by its own, and one with less by its own
// scaled up. The median of those bounds is what the problem should take at most.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "engine/problem/problem.h"

namespace firstpick {

class Neighbours {
 public:
  static constexpr size_t kAxes = 3;

  struct Member {
    std::array<uint64_t, kAxes> families = {};  // each is equal for problems that differ along that axis alone
    double work = 0;                            // 0 leaves the member out
    double time_ms = 0;
  };

  struct Bound {
    double time_ms = 0;
    size_t neighbour = 0;  // the one that gave the median
    size_t neighbours = 0;
  };

  static Member MemberOf(const Problem& problem, double time_ms);
  explicit Neighbours(std::vector<Member> members);

  size_t size() const { return members_.size(); }
  double TimeOf(size_t index) const { return members_[index].time_ms; }
  // Nothing if the member has no neighbour.
  std::optional<Bound> BoundOf(size_t index) const;

 private:
  // The members in order along one axis, family by family.
  struct Row {
    std::vector<uint32_t> members;
    std::vector<uint32_t> place_of_member;
  };

  std::vector<Member> members_;
  std::array<Row, kAxes> rows_;
};

}  // namespace firstpick
