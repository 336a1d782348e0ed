// Attention in an ONNX graph: the operators that hold it whole, and MatMul, Softmax and MatMul in a row.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "engine/problem/problem.h"
#include "integrations/onnx/tensors.h"

namespace firstpick::network {

// The sizes of rules/attention/attention.yaml.
struct Attention {
  absl::StatusOr<Problem> AsProblem(DataType type) const;

  int64_t batch = 0;
  int64_t heads = 0;
  int64_t key_heads = 0;
  int64_t queries = 0;
  int64_t keys = 0;
  int64_t head_size = 0;
  int64_t value_size = 0;
  std::string mask = "none";
  Integers output = {};  // the shape of an operator's result
};

bool IsAttentionOperator(const onnx::NodeProto& node);
// ONNX Runtime's Attention multiplies its input by the weights of queries, keys and values first.
bool ProjectsItsInput(const onnx::NodeProto& node);
// Nothing if a shape is unknown, or does not fit the operator.
std::optional<Attention> ReadAttentionOperator(const onnx::NodeProto& node, const Tensors& tensors);

// Each pattern by the first of its two MatMuls. The second maps to nothing.
std::map<const onnx::NodeProto*, std::optional<Attention>> FindAttentionPatterns(const onnx::GraphProto& graph,
                                                                                 const Tensors& tensors);

}  // namespace firstpick::network
