#include "workflows/batch.h"

#include <filesystem>

#include "engine/base/status.h"
#include "engine/miopen/command_joiner.h"
#include "engine/miopen/driver_newer_flags.h"

namespace firstpick::workflows {

absl::StatusOr<std::vector<Problem>> ReadProblems(std::string_view text, const Notify& notify) {
  std::string unknown_flag;
  absl::StatusOr<std::vector<Problem>> problems = ParseProblems(text, unknown_flag);
  if (problems.ok() && !unknown_flag.empty()) notify(DescribeUnknownFlag(unknown_flag));
  return problems;
}

absl::Status ForEachBatchLine(const std::string& path, const BatchVisitor& visit, const Notify& notify,
                              const std::function<void()>& before_waiting) {
  absl::Status status;
  std::string unknown_flag;
  CommandJoiner joiner([&](int64_t line, const absl::StatusOr<std::string_view>& text) {
    if (status.ok()) status = visit(line, text.ok() ? ParseProblems(*text, unknown_flag) : text.status());
  });
  const auto take = [&](const Line& line) {
    joiner.Add(line);
    return status;
  };
  // A program on the other end of a pipe may wait for its answer before it sends another line.
  const auto answer = [&] {
    if (!before_waiting) return;
    if (std::error_code ignored; !std::filesystem::is_regular_file(path, ignored)) joiner.Release();
    before_waiting();
  };
  FP_RETURN_IF_ERROR(ForEachLine(path, take, answer));
  joiner.Finish();
  if (!unknown_flag.empty()) notify(absl::StrFormat("%s: %s", path, DescribeUnknownFlag(unknown_flag)));
  return status;
}

}  // namespace firstpick::workflows
