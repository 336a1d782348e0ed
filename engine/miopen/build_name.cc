#include "engine/miopen/build_name.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "engine/base/text.h"

namespace firstpick::workload {
namespace {

template <typename Predicate>
std::string_view TakeWhile(std::string_view& rest, const Predicate& belongs) {
  const std::string_view head(rest.begin(), std::ranges::find_if_not(rest, belongs));
  rest.remove_prefix(head.size());
  return head;
}

// A log's text becomes part of a path, so neither a slash nor a dot may pass.
bool IsNamePart(char c) {
  return absl::ascii_isalnum(static_cast<unsigned char>(c)) || c == '_' || c == '-' || c == '+';
}

}  // namespace

std::optional<Build> ParseBuild(std::string_view text) {
  std::array<int, 3> numbers{};
  bool goes_on = false;
  for (int& number : numbers) {
    const std::optional<uint16_t> part = ParseNumber<uint16_t>(TakeWhile(text, IsDigit));
    if (!part) return std::nullopt;
    number = *part;
    goes_on = ConsumePrefix(text, ".") || ConsumePrefix(text, "_");
  }
  Build build{{numbers[0], numbers[1]}, absl::StrFormat("%d_%d_%d", numbers[0], numbers[1], numbers[2]), goes_on};
  if (goes_on) build.suffix.append("_").append(TakeWhile(text, IsNamePart));
  return build;
}

std::optional<FileName> ParseFileName(std::string_view text) {
  FileName name{std::string(TakeWhile(text, IsNamePart)), std::nullopt};
  if (text.starts_with(".kdb") || text.starts_with(".ukdb")) return name;
  if (!ConsumePrefix(text, ".HIP.")) return std::nullopt;
  name.build = ParseBuild(TakeWhile(text, IsNamePart));
  if (!name.build || !(text.starts_with(".ufdb.txt") || text.starts_with(".udb.txt"))) return std::nullopt;
  return name;
}

std::string UserFindDbName(std::string_view base, const Build& build) {
  return absl::StrFormat("%s.HIP.%s.ufdb.txt", base, build.suffix);
}

}  // namespace firstpick::workload
