#include "integrations/onnx/tensors.h"

#include <onnx/defs/schema.h>
#include <onnx/defs/tensor_proto_util.h>
#include <onnx/shape_inference/implementation.h>

#include <algorithm>
#include <set>

#include "engine/base/status.h"
#include "engine/base/text.h"
#include "integrations/onnx/attention.h"

namespace firstpick::network {
namespace {

using onnx::TensorProto;

constexpr int64_t kMostValues = 64;  // along one axis

// Newer than libonnx may be, or ONNX Runtime's own. The result is like the first input.
constexpr auto kKeepShape =
    std::to_array<std::string_view>({"BiasGelu", "BitwiseNot", "FastGelu", "Gelu", "GroupNormalization", "Mish",
                                     "QuickGelu", "RMSNormalization", "RotaryEmbedding", "SimplifiedLayerNormalization",
                                     "SkipLayerNormalization", "SkipSimplifiedLayerNormalization", "Swish"});

std::optional<int64_t> Apply(std::string_view op, int64_t a, int64_t b) {
  if (op == "Equal") return a == b;
  if (op == "Max" || op == "Min") return op == "Max" ? std::max(a, b) : std::min(a, b);
  if (int64_t result = 0; op == "Add" || op == "Sub" || op == "Mul") {
    const bool overflows = op == "Add"   ? __builtin_add_overflow(a, b, &result)
                           : op == "Sub" ? __builtin_sub_overflow(a, b, &result)
                                         : __builtin_mul_overflow(a, b, &result);
    return overflows ? std::nullopt : std::optional(result);
  }
  if (b <= 0) return std::nullopt;
  if (op == "Div") return a / b;
  return op == "Mod" ? std::optional(a % b < 0 ? a % b + b : a % b) : std::nullopt;
}

// Element `i` of a result, from the values of the inputs. The first input has `columns`, or 1 if it is no matrix.
std::optional<int64_t> Element(const onnx::NodeProto& node, const std::vector<Integers>& in, size_t columns, size_t i) {
  const std::string& op = node.op_type();
  const size_t rows = in[0].size() / columns;
  const auto at = [&](size_t input) { return in.at(input).at(in.at(input).size() == 1 ? 0 : i); };
  const auto place = [&](int64_t index) { return index < 0 ? index + static_cast<int64_t>(rows) : index; };
  if (op == "Identity" || op == "Cast" || op == "Reshape" || op == "Squeeze" || op == "Unsqueeze") return at(0);
  // PyTorch reorders the arguments of Pad as a matrix.
  if (op == "Transpose" && rows > 0) {
    const onnx::AttributeProto* const order = FindAttribute(node, "perm");
    return order != nullptr && order->ints(0) == 0 ? at(0) : in[0].at(i % rows * columns + i / rows);
  }
  if (op == "Slice" && (columns == 1 || (in.size() > 3 && in[3] == Integers{0}))) {
    const int64_t step = in.size() > 4 ? in[4].at(0) : 1;
    const auto first = std::min(static_cast<size_t>(std::max<int64_t>(place(in.at(1).at(0)), 0)), rows - 1);
    return in[0].at((first + i / columns * static_cast<size_t>(step)) * columns + i % columns);
  }
  if (columns > 1) return std::nullopt;
  if (op == "Neg") return Apply("Sub", 0, at(0));
  if (op == "Where") return at(0) != 0 ? at(1) : at(2);
  if (op == "Gather") return in[0].at(static_cast<size_t>(place(at(1))));
  if (op == "ConstantOfShape") {
    const onnx::AttributeProto* const value = FindAttribute(node, "value");
    return value != nullptr ? onnx::ParseData<int64_t>(&value->t()).at(0) : 0;
  }
  if (op == "Concat") {
    for (const Integers& part : in) {
      if (i < part.size()) return part[i];
      i -= part.size();
    }
  }
  return in.size() == 2 ? Apply(op, at(0), at(1)) : std::nullopt;
}

}  // namespace

const onnx::AttributeProto* FindAttribute(const onnx::NodeProto& node, std::string_view name) {
  for (const onnx::AttributeProto& attribute : node.attribute()) {
    if (attribute.name() == name) return &attribute;
  }
  return nullptr;
}

int64_t IntegerAttribute(const onnx::NodeProto& node, std::string_view name, int64_t fallback) {
  const onnx::AttributeProto* const attribute = FindAttribute(node, name);
  return attribute != nullptr ? attribute->i() : fallback;
}

std::string InputOf(const onnx::NodeProto& node, int index) {
  return index < node.input_size() ? node.input(index) : "";
}

absl::Status Tensors::Infer(const onnx::ModelProto& model, std::span<const std::string> sizes) {
  const onnx::GraphProto& graph = model.graph();
  for (const TensorProto& tensor : graph.initializer()) SetConstant(tensor.name(), tensor);
  FP_RETURN_IF_ERROR(SetInputs(graph, sizes));
  std::map<std::string, const onnx::TypeProto*> stated;
  for (const onnx::ValueInfoProto& info : graph.value_info()) stated[info.name()] = &info.type();
  std::map<std::string, int> opsets;
  for (const onnx::OperatorSetIdProto& set : model.opset_import()) {
    opsets[set.domain() == "ai.onnx" ? "" : set.domain()] = static_cast<int>(set.version());
  }

  for (const onnx::NodeProto& node : graph.node()) {
    const onnx::AttributeProto* const value = node.op_type() == "Constant" ? FindAttribute(node, "value") : nullptr;
    try {
      InferOutputs(node, opsets[node.domain()]);
      if (node.output_size() == 1) value != nullptr ? SetConstant(node.output(0), value->t()) : Compute(node);
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): what stays unknown is traced to this node.
    }
    const onnx::NodeProto* culprit = &node;
    for (const std::string& input : node.input()) culprit = culprits_.contains(input) ? culprits_[input] : culprit;
    for (const std::string& output : node.output()) {
      if (!ShapeOf(output) && stated.contains(output)) Set(output, *stated[output]);
      if (!ShapeOf(output) && !output.empty()) culprits_[output] = culprit;
    }
  }
  return absl::OkStatus();
}

absl::Status Tensors::SetInputs(const onnx::GraphProto& graph, std::span<const std::string> sizes) {
  std::map<std::string, Integers> given;
  for (const std::string& text : sizes) {
    const size_t mark = text.rfind('=');
    Integers& values = given[text.substr(0, mark)] = {};
    for (std::string_view rest = std::string_view(text).substr(mark + 1); !rest.empty();) {
      values.push_back(ParseNumber<int64_t>(TakeUntil(rest, 'x')).value_or(0));
    }
    if (mark == std::string::npos || values.empty() || std::ranges::min(values) < 1) {
      return BadInput("--dim: %s is not like batch=8 or input=8x3x224x224", Quoted(text));
    }
    if (values.size() == 1) named_sizes_[text.substr(0, mark)] = values[0];
  }
  std::set<std::string_view> names;
  std::set<std::string> wanted;
  for (const onnx::ValueInfoProto& input : graph.input()) {
    if (types_.contains(input.name()) || !input.type().has_tensor_type()) continue;
    onnx::TypeProto type = input.type();
    names.insert(input.name());
    const auto whole = given.find(input.name());
    onnx::TensorShapeProto& shape = *type.mutable_tensor_type()->mutable_shape();
    if (whole != given.end()) {
      if (shape.dim_size() > 0 && shape.dim_size() != std::ssize(whole->second)) {
        return BadInput("--dim: the input %s has %d dimensions", Quoted(input.name()), shape.dim_size());
      }
      shape.clear_dim();
      for (const int64_t size : whole->second) shape.add_dim()->set_dim_value(size);
    }
    Set(input.name(), type);
    for (const auto& dim : input.type().tensor_type().shape().dim()) {
      if (dim.has_dim_param()) names.insert(dim.dim_param());
      if (whole != given.end() || named_sizes_.contains(dim.dim_param())) continue;
      if (dim.has_dim_param()) wanted.insert("--dim " + PlainOrQuoted(dim.dim_param()) + "=SIZE");
      if (!dim.has_dim_param() && dim.dim_value() < 1)
        wanted.insert("--dim " + PlainOrQuoted(input.name()) + "=AxBx...");
    }
  }
  for (const auto& [name, values] : given) {
    if (names.contains(name)) continue;
    return BadInput("--dim: %s", UnknownName("size or input", name, std::vector(names.begin(), names.end())));
  }
  if (wanted.empty()) return absl::OkStatus();
  return BadInput("the network has dynamic sizes; give them with %s",
                  Join(std::vector(wanted.begin(), wanted.end()), " "));
}

void Tensors::Set(const std::string& name, const onnx::TypeProto& type) {
  onnx::TypeProto& own = *(types_[name] = &(own_types_[name] = type));
  if (!own.tensor_type().has_shape()) return;
  for (auto& dim : *own.mutable_tensor_type()->mutable_shape()->mutable_dim()) {
    if (dim.has_dim_param() && named_sizes_.contains(dim.dim_param())) dim.set_dim_value(named_sizes_[dim.dim_param()]);
  }
}

void Tensors::SetConstant(const std::string& name, const TensorProto& tensor) {
  onnx::TypeProto type;
  type.mutable_tensor_type()->set_elem_type(tensor.data_type());
  onnx::TensorShapeProto& shape = *type.mutable_tensor_type()->mutable_shape();
  for (const int64_t size : tensor.dims()) shape.add_dim()->set_dim_value(size);
  Set(name, type);
  if (tensor.data_location() != TensorProto::EXTERNAL) values_[name] = &tensor;
}

std::optional<Integers> Tensors::ShapeOf(const std::string& name) const {
  const auto found = types_.find(name);
  if (found == types_.end() || !found->second->tensor_type().has_shape()) return std::nullopt;
  Integers shape;
  for (const auto& dim : found->second->tensor_type().shape().dim()) {
    if (!dim.has_dim_value() || dim.dim_value() < 0) return std::nullopt;
    shape.push_back(dim.dim_value());
  }
  return shape;
}

int Tensors::TypeOf(const std::string& name) const {
  return types_.contains(name) ? types_.at(name)->tensor_type().elem_type() : 0;
}

const onnx::NodeProto* Tensors::CulpritOf(const std::string& name) const {
  return culprits_.contains(name) ? culprits_.at(name) : nullptr;
}

std::optional<Integers> Tensors::ValuesOf(const std::string& name) const {
  if (!values_.contains(name) || values_.at(name)->dims_size() > (computed_.contains(name) ? 2 : 1))
    return std::nullopt;
  const TensorProto* const tensor = values_.at(name);
  if (tensor->data_type() == TensorProto::INT64) return onnx::ParseData<int64_t>(tensor);
  if (tensor->data_type() != TensorProto::INT32 && !computed_.contains(name)) return std::nullopt;
  if (tensor->data_type() == TensorProto::BOOL)
    return Integers(tensor->int32_data().begin(), tensor->int32_data().end());
  const std::vector<int32_t> values = onnx::ParseData<int32_t>(tensor);
  return Integers(values.begin(), values.end());
}

void Tensors::InferOutputs(onnx::NodeProto node, int opset) {
  // libonnx infers nothing for GreaterOrEqual and LessOrEqual, of which masks are made.
  const std::string op = node.op_type().substr(0, node.op_type().find("OrEqual"));
  const onnx::OpSchema* const schema = onnx::OpSchemaRegistry::Schema(op, opset, node.domain());
  for (const std::string& input : node.input()) {
    if (!input.empty() && !types_.contains(input)) return;
  }
  if (IsAttentionOperator(node) && node.output_size() > 0) {
    const std::optional<Attention> attention = ReadAttentionOperator(node, *this);
    if (!attention) return;
    onnx::TypeProto type = *types_.at(node.input(0));
    onnx::TensorShapeProto& shape = *type.mutable_tensor_type()->mutable_shape();
    shape.clear_dim();
    for (const int64_t size : attention->output) shape.add_dim()->set_dim_value(size);
    return Set(node.output(0), type);
  }
  if (schema == nullptr) {
    if (std::ranges::count(kKeepShape, op) > 0 && node.output_size() > 0)
      Set(node.output(0), *types_.at(InputOf(node, 0)));
    // The last output of these is the sum that the next layer takes.
    if (op.starts_with("Skip") && op.ends_with("Normalization") && node.output_size() == 4)
      Set(node.output(3), *types_.at(InputOf(node, 0)));
    return;
  }
  // Operator set 18 made the axes an input, and gave some operators axes that an older libonnx would overlook.
  if (op.starts_with("Reduce") && schema->attributes().contains("axes") && !InputOf(node, 1).empty()) {
    const std::optional<Integers> values = ValuesOf(node.input(1));
    if (!values) return;
    onnx::AttributeProto& axes = *node.add_attribute();
    axes.set_name("axes");
    for (const int64_t axis : *values) axes.add_ints(axis);
    node.mutable_input()->RemoveLast();
  }
  if (node.input_size() > std::max(schema->max_input(), 2)) return;
  if (op == "Resize" && FindAttribute(node, "axes") != nullptr && !schema->attributes().contains("axes")) return;

  onnx::shape_inference::InferenceContextImpl context(node, types_, values_, {});
  schema->GetTypeAndShapeInferenceFunction()(context);
  for (int i = 0; i < node.output_size(); ++i) {
    const onnx::TypeProto& type = *context.getOutputType(static_cast<size_t>(i));
    if (!node.output(i).empty() && type.value_case() != onnx::TypeProto::VALUE_NOT_SET) Set(node.output(i), type);
  }
}

void Tensors::Compute(const onnx::NodeProto& node) {
  const std::string& name = node.output(0);
  const std::optional<Integers> shape = ShapeOf(name);
  const int type = TypeOf(name);
  if (!shape || shape->size() > 2 || std::ranges::any_of(*shape, [](int64_t size) { return size > kMostValues; }))
    return;
  const bool makes_matrix = shape->size() == 2;
  if (makes_matrix && !std::set<std::string>{"Reshape", "Slice", "Transpose"}.contains(node.op_type())) return;
  if (type != TensorProto::INT64 && type != TensorProto::INT32 && type != TensorProto::BOOL) return;
  const bool is_shape = node.op_type() == "Shape";
  std::vector<Integers> inputs;
  for (const std::string& input : node.input()) {
    const std::optional<Integers> values = input.empty() ? Integers() : is_shape ? ShapeOf(input) : ValuesOf(input);
    if (!values) return;
    inputs.push_back(*values);
  }
  if (const onnx::AttributeProto* const list = FindAttribute(node, "value_ints")) {
    inputs.emplace_back(list->ints().begin(), list->ints().end());
  }
  if (const onnx::AttributeProto* const one = FindAttribute(node, "value_int")) inputs.push_back({one->i()});
  if (inputs.empty()) return;
  const bool copies = is_shape || node.op_type() == "Constant";
  int64_t start = IntegerAttribute(node, "start", 0);
  if (start < 0) start = std::max<int64_t>(start + std::ssize(inputs[0]), 0);

  const Integers first = ShapeOf(InputOf(node, 0)).value_or(Integers());
  const auto columns = static_cast<size_t>(first.size() == 2 ? std::max<int64_t>(first[1], 1) : 1);

  TensorProto tensor;
  tensor.set_data_type(type);
  size_t count = 1;
  for (const int64_t size : *shape) {
    tensor.add_dims(size);
    count *= static_cast<size_t>(size);
  }
  for (size_t i = 0; i < count; ++i) {
    const std::optional<int64_t> value =
        copies ? inputs[0].at(static_cast<size_t>(start) + i) : Element(node, inputs, columns, i);
    if (!value) return;
    type == TensorProto::INT64 ? tensor.add_int64_data(*value) : tensor.add_int32_data(static_cast<int32_t>(*value));
  }
  values_[name] = &(computed_[name] = tensor);
}

}  // namespace firstpick::network
