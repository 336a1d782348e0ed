// The type and shape of each tensor of an ONNX graph.
//
// libonnx infers each node's outputs. An exporter computes the arguments of Reshape and its kin from other shapes,
// which libonnx does not follow far, so the nodes are taken one at a time and small tensors of integers are worked out
// too.
#pragma once

#include <onnx/onnx_pb.h>

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "absl/status/status.h"

namespace firstpick::network {

using Integers = std::vector<int64_t>;

class Tensors {
 public:
  // Each of `sizes` is NAME=SIZE for a dynamic size, or INPUT=1x3x224x224. The model must outlive this.
  absl::Status Infer(const onnx::ModelProto& model, std::span<const std::string> sizes);

  // Nothing unless every size is known.
  std::optional<Integers> ShapeOf(const std::string& name) const;
  // An onnx::TensorProto::DataType; 0 if unknown.
  int TypeOf(const std::string& name) const;
  // The node where the knowledge of this tensor's shape was lost.
  const onnx::NodeProto* CulpritOf(const std::string& name) const;

 private:
  absl::Status SetInputs(const onnx::GraphProto& graph, std::span<const std::string> sizes);
  void Set(const std::string& name, const onnx::TypeProto& type);
  void SetConstant(const std::string& name, const onnx::TensorProto& tensor);
  std::optional<Integers> ValuesOf(const std::string& name) const;
  void InferOutputs(onnx::NodeProto node, int opset);
  void Compute(const onnx::NodeProto& node);

  std::map<std::string, int64_t> named_sizes_;
  std::map<std::string, onnx::TypeProto> own_types_;
  std::map<std::string, onnx::TensorProto> computed_;
  std::map<std::string, const onnx::NodeProto*> culprits_;
  // As libonnx wants them.
  std::unordered_map<std::string, onnx::TypeProto*> types_;
  std::unordered_map<std::string, const onnx::TensorProto*> values_;
};

const onnx::AttributeProto* FindAttribute(const onnx::NodeProto& node, std::string_view name);
int64_t IntegerAttribute(const onnx::NodeProto& node, std::string_view name, int64_t fallback);
// Empty if the node lacks it.
std::string InputOf(const onnx::NodeProto& node, int index);

}  // namespace firstpick::network
