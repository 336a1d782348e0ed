#include "output/tile_scores.h"

#include "absl/strings/str_format.h"
#include "engine/base/text.h"
#include "engine/io/json.h"
#include "engine/io/table.h"

namespace firstpick::output {

std::string AsText(const workflows::TileTraining& training, const std::string& file) {
  return absl::StrFormat("Wrote %s (%s) from %s of %s.\n", file, FormatBytes(training.bytes),
                         Counted(training.records, "record", "records"),
                         Counted(training.kernels, "kernel", "kernels"));
}

std::string AsJson(const workflows::TileTraining& training, const std::string& file) {
  std::string out;
  JsonWriter json(out);
  json.Object([&] {
    json.Field("file", file);
    json.Field("bytes", training.bytes);
    json.Field("records", training.records);
    json.Field("kernels", training.kernels);
  });
  return out;
}

std::string AsText(std::span<const TileScore> scores) {
  Table table({"library", ">kernels", ">records", ">random", ">author's first", ">first pick", ">after compiling",
               ">compiled again", ">after a third"});
  for (const TileScore& score : scores) {
    const auto regret = [&](TileChooser chooser) { return absl::StrFormat("%.3f", score.regrets[chooser]); };
    table.AddRow({score.library, GroupDigits(score.kernels), GroupDigits(score.records), regret(kRandom),
                  regret(kAuthorsFirst), regret(kFirstPick), regret(kAfterCompiling),
                  absl::StrFormat("%.1f%%", 100 * score.compiled_again), regret(kAfterThird)});
  }
  std::string out;
  table.AppendTo(out);
  return out;
}

std::string AsJson(std::span<const TileScore> scores) {
  std::string out;
  for (const TileScore& score : scores) {
    JsonWriter json(out);
    json.Object([&] {
      json.Field("library", score.library);
      json.Field("kernels", score.kernels);
      json.Field("records", score.records);
      for (size_t i = 0; i < kTileChoosers; ++i) json.Field(kTileChooserNames[i], score.regrets[i]);
      json.Field("compiled_again", score.compiled_again);
    });
  }
  return out;
}

}  // namespace firstpick::output
