#include "engine/base/document.h"

#include <algorithm>

#include "engine/base/bytes.h"
#include "engine/base/status.h"
#include "engine/base/text.h"

namespace firstpick {
namespace {

void PackPosition(Position position, ByteWriter& out) {
  out.Put(position.line);
  out.Put(position.column);
}

Position UnpackPosition(ByteReader& in) { return {.line = in.Get<int32_t>(), .column = in.Get<int32_t>()}; }

void PackNode(const YamlNode& node, ByteWriter& out) {
  out.Put(static_cast<uint8_t>(node.kind));
  PackPosition(node.position, out);
  out.PutString(node.key);
  PackPosition(node.key_position, out);
  out.PutString(node.text);
  out.PutCount(node.runs.size());
  for (const YamlNode::Run& run : node.runs) {
    out.Put(run.offset);
    PackPosition(run.position, out);
  }
  out.PutCount(node.children.size());
  for (const YamlNode& child : node.children) PackNode(child, out);
}

void UnpackNode(ByteReader& in, YamlNode& node) {
  node.kind = static_cast<YamlNode::Kind>(in.Get<uint8_t>());
  node.position = UnpackPosition(in);
  node.key = in.GetString();
  node.key_position = UnpackPosition(in);
  node.text = in.GetString();
  node.runs.resize(in.GetCount());
  for (YamlNode::Run& run : node.runs) run = {.offset = in.Get<uint32_t>(), .position = UnpackPosition(in)};
  node.children.resize(in.GetCount());
  for (YamlNode& child : node.children) UnpackNode(in, child);
}

bool IsEmpty(const YamlNode* node) {
  return node == nullptr || (node->kind == YamlNode::Kind::kScalar && node->text.empty());
}

}  // namespace

const YamlNode* YamlNode::Find(std::string_view field) const {
  const auto found = std::ranges::find(children, field, &YamlNode::key);
  return found == children.end() ? nullptr : &*found;
}

Position YamlNode::PositionOf(size_t text_offset) const {
  Position found = position;
  for (const Run& run : runs) {
    if (run.offset > text_offset) break;
    found = {run.position.line, run.position.column + static_cast<int32_t>(text_offset - run.offset)};
  }
  return found;
}

absl::Status Document::ErrorAt(Position position, std::string_view cause) const {
  return BadInput("%s:%d:%d: %s", path, position.line, position.column, cause);
}

absl::Status Document::CheckFields(const YamlNode& node, std::span<const std::string_view> allowed) const {
  FP_ASSIGN_OR_RETURN(const std::span<const YamlNode> fields, Map(&node));
  for (const YamlNode& field : fields) {
    if (std::ranges::find(allowed, field.key) == allowed.end()) {
      return ErrorAt(field.key_position, UnknownName("field", field.key, allowed));
    }
  }
  return absl::OkStatus();
}

absl::Status Document::CheckFormat(int64_t version) const {
  const YamlNode* const node = root.Find("format");
  if (node == nullptr) return ErrorAt(root.position, absl::StrFormat("the file must have 'format: %d'", version));
  FP_ASSIGN_OR_RETURN(const int64_t found, Integer(*node));
  if (found == version) return absl::OkStatus();
  return ErrorAt(node->position, absl::StrFormat("format %d is unknown; this release reads format %d", found, version));
}

absl::StatusOr<const YamlNode*> Document::Require(const YamlNode& map, std::string_view field) const {
  if (const YamlNode* const node = map.Find(field)) return node;
  return ErrorAt(map.position, absl::StrFormat("the field '%s' is missing", field));
}

absl::StatusOr<std::span<const YamlNode>> Document::List(const YamlNode* node) const {
  if (IsEmpty(node)) return std::span<const YamlNode>();
  if (node->kind != YamlNode::Kind::kList) return ErrorAt(node->position, "expected a list");
  return node->children;
}

absl::StatusOr<std::span<const YamlNode>> Document::Map(const YamlNode* node) const {
  if (IsEmpty(node)) return std::span<const YamlNode>();
  if (node->kind != YamlNode::Kind::kMap) return ErrorAt(node->position, "expected 'name: value' fields");
  return node->children;
}

absl::StatusOr<std::string> Document::Text(const YamlNode& node) const {
  if (node.kind != YamlNode::Kind::kScalar) return ErrorAt(node.position, "expected a single value");
  return node.text;
}

absl::StatusOr<std::vector<std::string>> Document::TextList(const YamlNode* node) const {
  FP_ASSIGN_OR_RETURN(const std::span<const YamlNode> items, List(node));
  std::vector<std::string> texts;
  for (const YamlNode& item : items) {
    FP_ASSIGN_OR_RETURN(texts.emplace_back(), Text(item));
  }
  return texts;
}

absl::StatusOr<int64_t> Document::Integer(const YamlNode& node) const {
  if (const std::optional<int64_t> value = ParseNumber<int64_t>(node.text)) return *value;
  return ErrorAt(node.position, "expected an integer, not " + Quoted(node.text));
}

absl::StatusOr<double> Document::Real(const YamlNode& node) const {
  if (const std::optional<double> value = ParseNumber<double>(node.text)) return *value;
  return ErrorAt(node.position, "expected a number, not " + Quoted(node.text));
}

absl::StatusOr<bool> Document::Boolean(const YamlNode& node) const {
  const std::string text = ToLower(node.text);
  if (text == "true" || text == "false") return text == "true";
  return ErrorAt(node.position, "expected true or false, not " + Quoted(node.text));
}

absl::StatusOr<size_t> Document::Choice(const YamlNode& node, std::string_view what,
                                        std::span<const std::string_view> names) const {
  const auto found = std::ranges::find(names, node.text);
  if (found == names.end()) return ErrorAt(node.position, UnknownName(what, node.text, names));
  return static_cast<size_t>(found - names.begin());
}

std::string PackDocuments(std::span<const Document> documents) {
  ByteWriter out;
  out.PutCount(documents.size());
  for (const Document& document : documents) {
    out.PutString(document.path);
    PackNode(document.root, out);
  }
  return out.bytes();
}

absl::StatusOr<std::vector<Document>> UnpackDocuments(std::string_view packed) {
  ByteReader in(packed);
  std::vector<Document> documents(in.GetCount());
  for (Document& document : documents) {
    document.path = in.GetString();
    UnpackNode(in, document.root);
  }
  if (!in.ok() || !in.at_end()) return absl::InternalError("the built-in YAML is damaged");
  return documents;
}

}  // namespace firstpick
