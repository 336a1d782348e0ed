// The program behind tools/train_configs. It is no part of an installation.
#include <cstdio>

#include "engine/base/status.h"
#include "engine/base/text.h"
#include "engine/io/file.h"
#include "workflows/learning/train_configs.h"

namespace firstpick {
namespace {

absl::Status TrainAndPrint(std::span<const std::string> words) {
  const size_t epochs = words.size() > 3 ? ParseNumber<size_t>(words[1]).value_or(0) : 0;
  if (epochs == 0) return BadInput("usage: train_configs OUT EPOCHS I/N|none PERFDB...");
  std::optional<Holdout> holdout;
  if (words[2] != "none") {
    FP_ASSIGN_OR_RETURN(holdout, ParseHoldout(words[2]));
  }
  FP_RETURN_IF_ERROR(WritableTarget(words[0]).status());
  FP_ASSIGN_OR_RETURN(const workflows::TrainedConfigs trained,
                      workflows::TrainConfigs(words.subspan(3), holdout, epochs,
                                              [](double loss) { absl::FPrintF(stderr, "loss %.3f\n", loss); }));
  for (const auto& [cause, count] : trained.passed_over) absl::PrintF("passed over %6d  %s\n", count, cause);
  for (const auto& [name, agreement] : trained.held_out) {
    const double percent = 100.0 / static_cast<double>(agreement.entries);
    const auto share = [percent](int64_t count) { return static_cast<double>(count) * percent; };
    absl::PrintF("%s: %d entries, %.1f%% predicted, %.1f%% the same text, %.1f%% the same tile\n", name,
                 agreement.entries, share(agreement.predicted), share(agreement.same_text), share(agreement.same_tile));
  }
  return WriteFileAtomically(words[0], trained.bytes);
}

}  // namespace
}  // namespace firstpick

int main(int count, char** words) {
  const absl::Status status = firstpick::TrainAndPrint(std::vector<std::string>(words + 1, words + count));
  if (!status.ok()) absl::FPrintF(stderr, "%s\n", status.message());
  return status.ok() ? 0 : 2;
}
