#include "workflows/batch.h"

#include <filesystem>

#include "engine/base/status.h"
#include "engine/blas/blas_line.h"
#include "engine/miopen/command_joiner.h"
#include "engine/miopen/driver_newer_flags.h"
#include "workflows/workload/onnx_file.h"

namespace firstpick::workflows {
namespace {

absl::Status ForEachLayer(TextSource& source, std::span<const std::string> sizes, const BatchVisitor& visit,
                          const Notify& notify) {
  FP_ASSIGN_OR_RETURN(const workload::Log log, workload::ReadOnnx(source, sizes));
  for (const std::string& omission : log.omissions) notify(absl::StrFormat("%s: %s", log.path, omission));
  for (const workload::LoggedProblem& logged : log.problems) {
    FP_RETURN_IF_ERROR(visit(logged.first_line, std::vector{logged.problem}));
  }
  return absl::OkStatus();
}

// TunableOp's heading is no mistake.
bool IsHeading(std::string_view text) {
  if (!IsBlasLine(text)) return false;
  const absl::StatusOr<BlasLine> line = ParseBlasLine(text);
  return line.ok() && line->is_tunable_op;
}

}  // namespace

absl::StatusOr<std::vector<Problem>> ReadProblems(std::string_view text, const Notify& notify) {
  std::string unknown_flag;
  absl::StatusOr<std::vector<Problem>> problems = ParseProblems(text, unknown_flag);
  if (problems.ok() && !unknown_flag.empty()) notify(DescribeUnknownFlag(unknown_flag));
  return problems;
}

absl::Status ForEachBatchLine(const std::string& path, const BatchVisitor& visit, const Notify& notify,
                              const std::function<void()>& before_waiting, std::span<const std::string> dynamic_sizes) {
  FP_ASSIGN_OR_RETURN(TextSource source, TextSource::Open(path));
  FP_ASSIGN_OR_RETURN(const bool is_onnx, workload::IsOnnx(source, dynamic_sizes));
  if (is_onnx) return ForEachLayer(source, dynamic_sizes, visit, notify);
  absl::Status status;
  std::string unknown_flag;
  CommandJoiner joiner([&](int64_t line, const absl::StatusOr<std::string_view>& text) {
    if (!status.ok()) return;
    const absl::StatusOr<std::vector<Problem>> problems =
        text.ok() ? ParseProblems(*text, unknown_flag) : text.status();
    if (problems.ok() || !text.ok() || !IsHeading(*text)) status = visit(line, problems);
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
  FP_RETURN_IF_ERROR(ForEveryLine(source, take, answer));
  joiner.Finish();
  if (!unknown_flag.empty()) notify(absl::StrFormat("%s: %s", path, DescribeUnknownFlag(unknown_flag)));
  return status;
}

}  // namespace firstpick::workflows
