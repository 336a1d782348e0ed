// A YAML file as a plain tree that remembers where each value stands.
//
// Parsing YAML would take most of the program's start-up, so built-in files are parsed at build time and packed.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace firstpick {

struct Position {
  int32_t line = 0;  // from 1
  int32_t column = 0;
};

struct YamlNode {
  enum class Kind : uint8_t { kScalar, kList, kMap };

  // A scalar's text can be folded from several lines. Each run says where the text from `offset` on stands.
  struct Run {
    uint32_t offset = 0;
    Position position;
  };

  // The value of a map's field, or null.
  const YamlNode* Find(std::string_view field) const;
  Position PositionOf(size_t text_offset) const;

  Kind kind = Kind::kScalar;
  Position position;
  std::string key;  // in a map
  Position key_position;
  std::string text;
  std::vector<Run> runs;
  std::vector<YamlNode> children;
};

// The typed readers fail with "path:line:column: cause".
struct Document {
  absl::Status ErrorAt(Position position, std::string_view cause) const;

  // That `node` is a map with no fields but `allowed`.
  absl::Status CheckFields(const YamlNode& node, std::span<const std::string_view> allowed) const;
  // That the root has `format: VERSION`.
  absl::Status CheckFormat(int64_t version) const;

  absl::StatusOr<const YamlNode*> Require(const YamlNode& map, std::string_view field) const;
  // A null node reads as an empty list or map.
  absl::StatusOr<std::span<const YamlNode>> List(const YamlNode* node) const;
  absl::StatusOr<std::span<const YamlNode>> Map(const YamlNode* node) const;
  absl::StatusOr<std::string> Text(const YamlNode& node) const;
  absl::StatusOr<std::vector<std::string>> TextList(const YamlNode* node) const;
  absl::StatusOr<int64_t> Integer(const YamlNode& node) const;
  absl::StatusOr<double> Real(const YamlNode& node) const;
  absl::StatusOr<bool> Boolean(const YamlNode& node) const;
  // The index of the node's text in `names`.
  absl::StatusOr<size_t> Choice(const YamlNode& node, std::string_view what,
                                std::span<const std::string_view> names) const;

  std::string path;
  YamlNode root;
};

std::string PackDocuments(std::span<const Document> documents);
absl::StatusOr<std::vector<Document>> UnpackDocuments(std::string_view packed);

}  // namespace firstpick
