// Scores as tables, as JSON and as a picture.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/eval/score.h"

namespace firstpick::cli {

struct FileScore {
  // Some of the file's records.
  struct Group {
    std::string name;
    Score score;
  };

  std::string path;
  std::string device;
  std::string version;
  Score score;
  std::vector<Group> groups;
};

// "-" for nothing.
std::string FormatRegret(std::optional<double> regret);
std::string FormatShare(std::optional<double> share);

std::string ScoresAsTables(std::span<const FileScore> files);
std::string ScoresAsJson(std::span<const FileScore> files);
// An SVG document: for each file, how densely its entries lie in the plane of measured and predicted time.
std::string ScoresAsPlot(std::span<const FileScore> files);

}  // namespace firstpick::cli
