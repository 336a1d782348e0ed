// One workload on several devices: which is faster, how sure that is, and which problems make the difference.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "workflows/workload/workload.h"

namespace firstpick::workload {

// Totals that are closer than this are a tie even if both are measured, since measurements vary from run to run.
inline constexpr double kLeastTellingRatio = 1.05;

struct Placement {
  std::optional<Solution> pick = {};  // the best solver that fits the device's memory
  double least_bytes = 0;             // that the problem needs; 0 if no solver applies
};

struct DeviceTotal {
  const Device& device() const { return work->ranker.device(); }

  std::unique_ptr<const Workload> work;
  std::vector<Placement> placements = {};  // in the order of the log's problems
  int64_t misfits = 0;
  int64_t dies = 1;  // of the card, each of which is such a device

  // Over the problems that fit every device. A model's errors tend to go the same way, so the bounds are summed.
  double total_ms = 0;
  double low_ms = 0;
  double high_ms = 0;
  // Parts of the total. Those from the device's own model are the rest.
  double measured_ms = 0;
  double rule_ms = 0;
  double borrowed_ms = 0;
  std::map<std::string, double> lenders = {};  // `borrowed_ms` by the device that it is borrowed from
  // Whatever their source: the part that is for firstpick's own kernels, and not for a vendor's library.
  double own_kernels_ms = 0;
};

struct Comparison {
  const Log& log() const { return devices.front().work->log; }
  bool FitsAll(size_t problem) const;
  // Over all calls. The problem must fit the device.
  double TotalMs(const DeviceTotal& device, size_t problem) const;
  // The problems that fit all, those on which `device` differs most from the fastest first.
  std::vector<size_t> ByDifference(const DeviceTotal& device) const;

  std::vector<DeviceTotal> devices;  // the fastest first
  int64_t compared = 0;              // the problems that fit all
};

// Whether the intervals leave no doubt that one of the two is faster.
bool CanTellApart(const DeviceTotal& a, const DeviceTotal& b);

// `devices` take the place of the one in `choices`.
absl::StatusOr<Comparison> Compare(Log log, std::span<const std::string> devices, const workflows::Choices& choices,
                                   const workflows::Notify& notify);

}  // namespace firstpick::workload
