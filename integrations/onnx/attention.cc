#include "integrations/onnx/attention.h"

#include <algorithm>
#include <set>

#include "absl/strings/str_format.h"
#include "engine/base/checked.h"
#include "engine/miopen/key.h"

namespace firstpick::network {
namespace {

using onnx::NodeProto;

// Scaling, masking, casts and dropout lie between the three nodes of a pattern.
constexpr auto kBetween =
    std::to_array<std::string_view>({"Add", "Cast", "Div", "Dropout", "Identity", "Mul", "Where"});
constexpr int kMostBetween = 6;

int64_t Times(int64_t a, int64_t b) { return CheckedProduct({a, b}).value_or(0); }
int64_t Plus(int64_t a, int64_t b) { return a > INT64_MAX - b ? 0 : a + b; }

// Queries, keys or values.
struct Heads {
  int64_t count = 0;
  int64_t length = 0;
  int64_t size = 0;
};

// Of [batch, length, heads x size], [batch, heads, length, size], or [batch, length, heads, packed, size].
Heads HeadsOf(const Integers& shape, int64_t count) {
  if (shape.size() == 3 && count > 0) return {count, shape[1], shape[2] / count};
  if (shape.size() == 4) return {shape[1], shape[2], shape[3]};
  return shape.size() == 5 ? Heads{shape[2], shape[1], shape[4]} : Heads();
}

class Patterns {
 public:
  Patterns(const onnx::GraphProto& graph, const Tensors& tensors) : tensors_(tensors) {
    for (const onnx::ValueInfoProto& input : graph.input()) given_.insert(input.name());
    for (const onnx::TensorProto& tensor : graph.initializer()) given_.erase(tensor.name());
    for (const NodeProto& node : graph.node()) {
      const auto any_input_in = [&](const std::set<std::string>& names) {
        return std::ranges::any_of(node.input(), [&](const std::string& name) { return names.contains(name); });
      };
      const bool is_given = node.op_type() != "Shape" && any_input_in(given_);
      const bool is_triangle = node.op_type() == "Trilu" || any_input_in(triangles_);
      for (const std::string& output : node.output()) {
        makers_[output] = &node;
        if (is_given) given_.insert(output);
        if (is_triangle && !is_given) triangles_.insert(output);
      }
    }
  }

  // With the first MatMul, if `last` ends a pattern.
  std::optional<std::pair<const NodeProto*, Attention>> EndingIn(const NodeProto& last) const {
    std::string mask = "none";
    std::string ignored;
    const NodeProto* const softmax = MakerBehind(InputOf(last, 0), "Softmax", ignored);
    const NodeProto* const first = softmax != nullptr ? MakerBehind(InputOf(*softmax, 0), "MatMul", mask) : nullptr;
    if (first == nullptr) return std::nullopt;
    const Integers scores = ShapeOf(first->output(0)), keys = ShapeOf(InputOf(*first, 1));
    const Integers values = ShapeOf(InputOf(last, 1));
    const size_t rank = scores.size();
    const int64_t axis = IntegerAttribute(*softmax, "axis", -1);
    // Against a plain matrix, these are the layers of a classifier.
    if (rank < 3 || keys.size() != rank || values.size() != rank) return std::nullopt;
    if (axis != -1 && axis != std::ssize(scores) - 1) return std::nullopt;
    Attention found{
        1, scores[rank - 3], keys[rank - 3], scores[rank - 2], scores.back(), keys[rank - 2], values.back(), mask};
    for (size_t i = 0; i + 3 < rank; ++i) found.batch = Times(found.batch, scores[i]);
    return std::pair(first, found);
  }

 private:
  Integers ShapeOf(const std::string& name) const { return tensors_.ShapeOf(name).value_or(Integers()); }

  // The node of this type that made the tensor, but for what may lie between. What is added or chosen is a mask.
  const NodeProto* MakerBehind(const std::string& name, std::string_view type, std::string& mask, int depth = 0) const {
    const auto maker = makers_.find(name);
    if (maker == makers_.end()) return nullptr;
    const NodeProto& node = *maker->second;
    if (node.op_type() == type) return &node;
    if (depth == kMostBetween || std::ranges::count(kBetween, node.op_type()) == 0 || node.input_size() > 3)
      return nullptr;
    for (const std::string& input : node.input()) {
      const NodeProto* const found =
          ShapeOf(input) == ShapeOf(name) ? MakerBehind(input, type, mask, depth + 1) : nullptr;
      if (found == nullptr) continue;
      if ((node.op_type() == "Add" || node.op_type() == "Where") && mask != "masked") {
        const std::string other = InputOf(node, input == node.input(0) ? 1 : 0);
        mask = triangles_.contains(other) ? "causal" : "masked";
      }
      return found;
    }
    return nullptr;
  }

  const Tensors& tensors_;
  std::map<std::string, const NodeProto*> makers_;
  std::set<std::string> given_;      // tensors that depend on the values of the network's inputs
  std::set<std::string> triangles_;  // those that do not, and come from a Trilu
};

}  // namespace

absl::StatusOr<Problem> Attention::AsProblem(DataType type) const {
  if (key_heads < 1 || heads % key_heads != 0) return absl::InvalidArgumentError("its heads do not form whole groups");
  return ParseKey(absl::StrFormat("attention:%dx%dx%dx%dx%dx%dx%d-%s-%s-forward", batch, heads, key_heads, queries,
                                  keys, head_size, value_size, std::string(KeyNameOf(type)), mask));
}

bool IsAttentionOperator(const NodeProto& node) {
  const std::string& op = node.op_type();
  return op == "Attention" || op == "MultiHeadAttention" || op == "GroupQueryAttention";
}

bool ProjectsItsInput(const NodeProto& node) {
  return node.op_type() == "Attention" && node.domain() == "com.microsoft";
}

std::optional<Attention> ReadAttentionOperator(const NodeProto& node, const Tensors& tensors) {
  const auto has = [&](int input) { return !InputOf(node, input).empty(); };
  const auto shape_of = [&](int input) { return tensors.ShapeOf(InputOf(node, input)).value_or(Integers()); };
  const bool is_grouped = node.op_type() == "GroupQueryAttention";
  const bool is_multi_head = node.op_type() == "MultiHeadAttention";
  const int64_t heads = IntegerAttribute(node, "num_heads", IntegerAttribute(node, "q_num_heads", 0));
  const int64_t key_heads = IntegerAttribute(node, "kv_num_heads", heads);
  const Integers first = shape_of(0);
  if (first.size() < 3 || std::min(heads, key_heads) < 0 || std::max(heads, key_heads) > INT32_MAX) return std::nullopt;

  Heads q = HeadsOf(first, heads);
  Heads k = has(1) ? HeadsOf(shape_of(1), key_heads) : q;
  Heads v = has(2) ? HeadsOf(shape_of(2), key_heads) : k;
  if (ProjectsItsInput(node)) {
    if (shape_of(1).size() != 2 || heads == 0) return std::nullopt;
    q = k = v = {heads, first[1], shape_of(1)[1] / 3 / heads};
    const onnx::AttributeProto* const widths = FindAttribute(node, "qkv_hidden_sizes");
    if (widths != nullptr && widths->ints_size() == 3) {
      q.size = widths->ints(0) / heads;
      v.size = widths->ints(2) / heads;
    }
  } else if (is_grouped && !has(1) && heads > 0) {
    q = k = v = {heads, first[1], first.back() / (heads + 2 * key_heads)};
    k.count = key_heads;
  }
  if (const int past = is_grouped ? 3 : is_multi_head ? 6 : 4; has(past)) {
    const Integers cached = shape_of(past);
    if (cached.size() < 4) return std::nullopt;
    k.length = Plus(k.length, cached[cached.size() - 2]);
  }
  if (std::min({q.count, k.count, q.size, v.size}) < 1) return std::nullopt;

  Attention found{first[0], q.count, k.count, q.length, k.length, q.size, v.size};
  const bool is_causal =
      is_grouped || IntegerAttribute(node, "is_causal", IntegerAttribute(node, "unidirectional", 0)) != 0;
  const bool is_masked =
      !is_grouped && (has(is_multi_head ? 4 : 3) || (has(5) && (is_multi_head || ProjectsItsInput(node))));
  found.mask = is_causal ? "causal" : is_masked ? "masked" : "none";
  found.output = first.size() == 4 ? Integers{first[0], q.count, q.length, v.size}
                                   : Integers{first[0], q.length, Times(q.count, v.size)};
  return found;
}

std::map<const NodeProto*, std::optional<Attention>> FindAttentionPatterns(const onnx::GraphProto& graph,
                                                                           const Tensors& tensors) {
  const Patterns patterns(graph, tensors);
  std::map<const NodeProto*, std::optional<Attention>> found;
  for (const NodeProto& node : graph.node()) {
    const auto pattern = node.op_type() == "MatMul" ? patterns.EndingIn(node) : std::nullopt;
    if (!pattern || found.contains(pattern->first)) continue;
    found[pattern->first] = pattern->second;
    found[&node] = std::nullopt;
  }
  return found;
}

}  // namespace firstpick::network
