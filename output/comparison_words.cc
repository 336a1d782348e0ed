#include "output/comparison_words.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "absl/strings/str_format.h"
#include "engine/base/text.h"
#include "output/problem_words.h"
#include "output/report_findings.h"
#include "output/words.h"
#include "workflows/answers.h"

namespace firstpick::output {
namespace {

using workload::Comparison;
using workload::DeviceTotal;

// A smaller part of a total is not worth a word.
constexpr double kLeastShare = 0.005;

std::string NameOf(const DeviceTotal& total) { return total.device().ExactName(); }

std::string DescribeGap(const DeviceTotal& faster, const DeviceTotal& slower) {
  const double ratio = slower.total_ms / faster.total_ms;
  if (CanTellApart(faster, slower)) return absl::StrFormat("%s takes %.2f times as long", NameOf(slower), ratio);
  return absl::StrFormat("%s cannot be told apart from %s: its estimate is %.2f times as long, but %s", NameOf(slower),
                         NameOf(faster), ratio,
                         faster.high_ms < slower.low_ms ? "that is within the noise" : "the intervals overlap");
}

std::string WhichIsFastest(const Comparison& comparison) {
  if (comparison.compared == 0) return "No problem fits every device, so there is nothing to compare.";
  const std::span<const DeviceTotal> devices = comparison.devices;
  const DeviceTotal& first = devices.front();
  const bool is_clear =
      std::ranges::all_of(devices.subspan(1), [&](const DeviceTotal& other) { return CanTellApart(first, other); });
  const bool is_partial = comparison.compared < std::ssize(first.placements);
  std::string text =
      is_clear ? absl::StrFormat("%s%s is the fastest, at %s.", is_partial ? "On what fits every device, " : "",
                                 NameOf(first), FormatDuration(first.total_ms))
               : absl::StrFormat("There is no clear winner%s. The estimate for %s is %s.",
                                 is_partial ? " on what fits every device" : "", NameOf(first),
                                 FormatDuration(first.total_ms));
  for (size_t i = 1; i < devices.size(); ++i) {
    text += ' ' + DescribeGap(first, devices[i]);
    if (i > 1 && CanTellApart(first, devices[i]) && !CanTellApart(devices[i - 1], devices[i])) {
      text += ", and cannot be told apart from " + NameOf(devices[i - 1]);
    }
    text += '.';
  }
  if (std::ranges::any_of(devices,
                          [&](const DeviceTotal& total) { return total.device().vendor != first.device().vendor; })) {
    text += " Each vendor has its own libraries, so this compares those as well.";
  }
  return text;
}

std::string WhatIsCovered(const Comparison& comparison) {
  std::array<int64_t, 3> counts{};  // by Operation
  for (size_t i = 0; i < comparison.log().problems.size(); ++i) {
    if (comparison.FitsAll(i)) ++counts.at(static_cast<size_t>(OperationOf(comparison.log().problems[i].problem)));
  }
  const auto [convolutions, gemms, attentions] = counts;
  std::string text = absl::StrFormat(
      "This is an estimate, not a benchmark. It covers %s, %s and %s, and nothing else that a program does, such as "
      "normalisation, activations, transfers and the host's own time.",
      Counted(convolutions, "distinct convolution", "distinct convolutions"), Counted(gemms, "GEMM", "GEMMs"),
      Counted(attentions, "shape of attention", "shapes of attention"));
  std::vector<std::string> cards;
  for (const DeviceTotal& total : comparison.devices) {
    if (total.dies > 1) {
      absl::StrAppendFormat(&text, " %s means one of the card's %d dies, each of which a program sees as a GPU.",
                            NameOf(total), total.dies);
    } else if (!total.device().product.empty()) {
      cards.push_back(NameOf(total));
    }
  }
  if (cards.size() == comparison.devices.size()) return text + " Each name means one whole card.";
  return cards.empty() ? text : absl::StrFormat("%s It is the whole card for %s.", text, Join(cards, " and "));
}

}  // namespace

std::vector<std::string> Summarise(const Comparison& comparison) {
  std::vector<std::string> misfits;
  for (const DeviceTotal& total : comparison.devices) {
    if (total.misfits > 0) misfits.push_back(NameOf(total) + " cannot run " + CountProblems(total.misfits));
  }
  std::vector<std::string> paragraphs;
  if (comparison.compared > 0) paragraphs.push_back(WhatIsCovered(comparison));
  paragraphs.push_back(WhichIsFastest(comparison));
  if (!misfits.empty()) {
    paragraphs.push_back(absl::StrFormat("%s. The totals are of the %s of %s that every device can run.",
                                         Join(misfits, "; "), GroupDigits(comparison.compared),
                                         CountProblems(std::ssize(comparison.log().problems))));
  }
  return paragraphs;
}

std::vector<std::string> ListCaveats(const Comparison& comparison) {
  std::vector<std::string> caveats;
  if (comparison.log().lacks_counts || comparison.log().has_only_keys) {
    caveats.emplace_back("The workload does not tell how often each problem runs.");
  }
  for (const DeviceTotal& total : comparison.devices) {
    const auto note = [&](double ms, const std::string& what) {
      if (ms <= kLeastShare * total.total_ms) return;
      caveats.push_back(
          absl::StrFormat("%s of %s's total is %s.", FormatPercent(ms / total.total_ms, 0), NameOf(total), what));
    };
    std::vector<std::string> lenders;
    for (const auto& [lender, ms] : total.lenders) {
      if (ms > kLeastShare * total.borrowed_ms) lenders.push_back(lender);
    }
    note(total.borrowed_ms, "borrowed from " + Join(lenders, " and from ") + ", and scaled by peak rates");
    note(total.rule_ms, "a guess from peak rates, with no measurement behind it");
    note(total.own_kernels_ms, "the time of firstpick's own kernels; the vendor's library may be faster");
    for (const DeviceTotal& other : std::span(comparison.devices.data(), &total)) {
      if (other.device().Name() != total.device().Name()) continue;
      caveats.push_back(absl::StrFormat("%s and %s are both %s, so they share their measurements and their model.",
                                        NameOf(other), NameOf(total), total.device().Name()));
    }
  }
  return caveats;
}

std::string DescribeSources(const DeviceTotal& device) {
  const double estimated_ms = device.total_ms - device.measured_ms - device.borrowed_ms;
  std::vector<std::string> parts;
  for (const auto& [ms, name] : {std::pair(device.measured_ms, "measured"), std::pair(estimated_ms, "estimated"),
                                 std::pair(device.borrowed_ms, "borrowed")}) {
    if (ms > kLeastShare * device.total_ms) parts.push_back(FormatPercent(ms / device.total_ms, 0) + ' ' + name);
  }
  return Join(parts, ", ");
}

std::string DescribeInterval(const DeviceTotal& device) {
  return device.low_ms == device.high_ms ? "-"
                                         : FormatDuration(device.low_ms) + " to " + FormatDuration(device.high_ms);
}

std::string FormatDifference(double ms) { return (ms < 0 ? "-" : "+") + FormatDuration(std::abs(ms)); }

std::string WhyNoFit(const DeviceTotal& device, size_t problem) {
  const workload::Workload& work = *device.work;
  const double bytes = device.placements[problem].least_bytes;
  if (bytes == 0)
    return workflows::Answerer(work.ranker, work.limits, false).WhyEmpty(work.log.problems[problem].problem);
  return absl::StrFormat("it needs %.1f GiB, and the device has %s", bytes / 0x1p30,
                         FormatBytes(device.device().memory_bytes));
}

std::vector<std::string> ListMisfits(const Comparison& comparison, size_t most) {
  std::vector<std::string> lines;
  for (const DeviceTotal& total : comparison.devices) {
    int64_t left = total.misfits;
    for (size_t i = 0, shown = 0; i < total.placements.size() && shown < most; ++i) {
      if (total.placements[i].pick) continue;
      lines.push_back(absl::StrFormat("On %s: %s: %s.", NameOf(total), DescribeLayer(comparison.log().problems[i]),
                                      WhyNoFit(total, i)));
      ++shown;
      --left;
    }
    if (left > 0)
      lines.push_back(absl::StrFormat("On %s: %s more, which --csv lists.", NameOf(total), GroupDigits(left)));
  }
  return lines;
}

}  // namespace firstpick::output
