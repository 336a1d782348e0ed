#include "workflows/batch.h"

#include "engine/base/status.h"
#include "engine/base/text.h"
#include "engine/io/line_reader.h"
#include "engine/miopen/driver_command.h"

namespace firstpick::workflows {

absl::Status ForEachBatchLine(const std::string& path, const BatchVisitor& visit,
                              const std::function<void()>& before_waiting) {
  std::string plain;
  std::string joined;
  int64_t first_line = 0;  // of a command that is being continued
  const auto take = [&](const Line& line) {
    std::string_view text = PlainText(line.text, plain);
    if (text.starts_with('#') || (text.empty() && !line.too_long)) return absl::OkStatus();
    if (first_line == 0) first_line = line.number;
    if (line.too_long || joined.size() + text.size() > kMaxLineBytes) {
      joined.clear();
      return visit(std::exchange(first_line, 0), BadInput("the line is longer than 1 MiB"));
    }
    if (ConsumeSuffix(text, "\\") || ConsumeSuffix(text, " ^") || ConsumeSuffix(text, " `")) {
      joined.append(text) += ' ';
      return absl::OkStatus();
    }
    const absl::StatusOr<std::vector<Problem>> problems = ParseProblems(joined.empty() ? text : joined.append(text));
    joined.clear();
    return visit(std::exchange(first_line, 0), problems);
  };
  FP_RETURN_IF_ERROR(ForEachLine(path, take, before_waiting));
  return joined.empty() ? absl::OkStatus() : visit(first_line, ParseProblems(joined));
}

}  // namespace firstpick::workflows
