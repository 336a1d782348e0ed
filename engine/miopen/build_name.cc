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

std::optional<Build> TakeBuild(std::string_view& rest) {
  std::array<std::string_view, 3> parts;
  std::array<int, 3> numbers{};
  const bool dotted = rest.find('.') < rest.find('_');
  bool goes_on = false;
  for (size_t i = 0; i < parts.size(); ++i) {
    parts[i] = TakeWhile(rest, IsDigit);
    const std::optional<uint16_t> number = ParseNumber<uint16_t>(parts[i]);
    if (!number) return std::nullopt;
    numbers[i] = *number;
    goes_on = ConsumePrefix(rest, ".") || ConsumePrefix(rest, "_");
  }
  // The release that prints its version as 3.0.0 calls itself 3.00.0 in its build files, and so in its files' names.
  if (dotted && numbers[0] == 3 && numbers[1] == 0) parts[1] = "00";
  Build build{{numbers[0], numbers[1]}, absl::StrFormat("%s_%s_%s", parts[0], parts[1], parts[2]), goes_on, numbers[2]};
  if (goes_on) build.suffix.append("_").append(TakeWhile(rest, IsNamePart));
  return build;
}

std::optional<Build> ParseBuild(std::string_view text) {
  std::optional<Build> build = TakeBuild(text);
  return text.empty() ? build : std::nullopt;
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
