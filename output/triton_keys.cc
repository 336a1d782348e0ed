#include "output/triton_keys.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "engine/base/text.h"
#include "engine/io/table.h"
#include "output/html.h"

namespace firstpick::output {
namespace {

using triton::RecordedKey;
using Basis = select::Standing::Basis;

constexpr std::array<std::string_view, 7> kBasisNames = {"unknown",  "estimated", "nearest key", "measured",
                                                         "outvoted", "failed",    "crashed"};

std::string_view BasisName(const RecordedKey::Config& config) {
  return kBasisNames[static_cast<size_t>(config.standing.basis)];
}

bool WasTimed(const RecordedKey::Config& config) { return config.standing.samples > 0; }

// An estimate orders the configurations, and is too rough to be shown as a time.
std::string TimeOfConfig(const RecordedKey::Config& config) {
  return WasTimed(config) ? FormatMilliseconds(config.standing.time_ms) : "-";
}

std::string RemarkOn(const RecordedKey::Config& config) {
  if (config.standing.basis == Basis::kOutvoted) return "its results differ from the others'";
  if (config.standing.basis == Basis::kCrashed) return "a trial of it did not end";
  const auto spills = config.counts.find("spills");
  if (!config.standing.cause.empty() || spills == config.counts.end() || spills->second == 0) {
    return config.standing.cause;
  }
  return absl::StrFormat("spills %.0f registers", spills->second);
}

std::string CallOf(const RecordedKey& key) {
  const std::vector<int64_t> sizes(key.task.sizes.begin(), key.task.sizes.end() - 1);
  return absl::StrFormat("sizes (%s), up to %s, %s", absl::StrJoin(sizes, ", "), FormatBytes(key.task.sizes.back()),
                         key.task.variant);
}

std::string WhyItWon(const RecordedKey& key) {
  const RecordedKey::Config& pick = key.configs.front();
  const std::string goes_on = key.settled ? "" : " The search has not ended.";
  switch (pick.standing.basis) {
    case Basis::kTimed:
      return absl::StrFormat("It is the fastest of the %d that were timed here and give the same results.%s",
                             std::ranges::count(key.configs, Basis::kTimed, [](auto& c) { return c.standing.basis; }),
                             goes_on);
    case Basis::kNearestTask:
      return "It won at the nearest key that was timed here." + goes_on;
    case Basis::kEstimate:
    case Basis::kNothing:
      return "It has the best estimate, and was not timed here." + goes_on;
    default:
      return "No configuration has worked, so the kernel is left to Triton.";
  }
}

}  // namespace

std::string TritonKeysAsText(std::span<const RecordedKey> keys) {
  std::string text;
  for (const RecordedKey& key : keys) {
    absl::StrAppendFormat(&text, "%s%s on %s\n%s\nThe pick is the first. %s\n\n", text.empty() ? "" : "\n",
                          key.task.kernel, key.device.name, CallOf(key), WhyItWon(key));
    Table table({"configuration", ">time", "basis", "remark"});
    for (const RecordedKey::Config& config : key.configs) {
      table.AddRow({config.label, TimeOfConfig(config), BasisName(config), RemarkOn(config)});
    }
    table.AppendTo(text);
  }
  return text;
}

std::string TritonKeysAsJson(std::span<const RecordedKey> keys) {
  using Ordered = nlohmann::ordered_json;
  Ordered all = Ordered::array();
  for (const RecordedKey& key : keys) {
    Ordered configs = Ordered::array();
    for (const RecordedKey::Config& config : key.configs) {
      configs.push_back({{"config", config.label},
                         {"basis", BasisName(config)},
                         {"time_ms", WasTimed(config) ? Ordered(config.standing.time_ms) : Ordered()},
                         {"samples", config.standing.samples},
                         {"remark", RemarkOn(config)},
                         {"counts", config.counts}});
    }
    all.push_back({{"kernel", key.task.kernel},
                   {"device", key.device.name},
                   {"sizes", std::vector(key.task.sizes.begin(), key.task.sizes.end() - 1)},
                   {"bytes", key.task.sizes.back()},
                   {"variant", key.task.variant},
                   {"settled", key.settled},
                   {"why", WhyItWon(key)},
                   {"configs", configs}});
  }
  return all.dump(2, ' ', false, Ordered::error_handler_t::replace) + '\n';
}

std::string TritonKeysAsPage(std::span<const RecordedKey> keys) {
  HtmlTable table({"Kernel", ">Time", "Basis"});
  for (const RecordedKey& key : keys) {
    HtmlTable configs({"Configuration", ">Time", "Basis", "Remark"});
    for (const RecordedKey::Config& config : key.configs) {
      std::string label = config.label;
      std::ranges::replace(label, ',', ' ');  // so that it wraps
      configs.AddRow({{label},
                      {TimeOfConfig(config), WasTimed(config) ? config.standing.time_ms : HUGE_VAL},
                      {std::string(BasisName(config))},
                      {RemarkOn(config)}});
    }
    Html details;
    details.Add("p", absl::StrFormat("%s on %s: %s.", key.task.kernel, key.device.name, CallOf(key)));
    details.Add("p", "The pick is the first. " + WhyItWon(key)) += configs.ToHtml();
    const RecordedKey::Config& pick = key.configs.front();
    table.AddRow({{key.task.kernel.substr(key.task.kernel.rfind('.') + 1)},
                  {TimeOfConfig(pick), WasTimed(pick) ? pick.standing.time_ms : 0},
                  {std::string(BasisName(pick))}},
                 details, absl::StrFormat("key-%d", &key - keys.data() + 1));
  }
  Html body = HtmlFigures({{GroupDigits(std::ssize(keys)), "keys"},
                           {GroupDigits(std::ranges::count(keys, true, &RecordedKey::settled)), "settled"}});
  body.Add("p", "A row is one key of one kernel, with the time of one launch. It opens to all its configurations.");
  return HtmlPage("Triton's kernels", body += table.ToHtml());
}

}  // namespace firstpick::output
