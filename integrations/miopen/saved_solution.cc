#include "integrations/miopen/saved_solution.h"

#include <nlohmann/json.hpp>

#include "integrations/miopen/quiet.h"

namespace firstpick::exec {

using Json = nlohmann::json;

Object MakeSolution(const Api& api, const Shape& shape, const dispatch::Offer& offer) {
  const auto first = [](const auto& values, int count) { return std::vector(values.begin(), values.begin() + count); };
  Json tensors = Json::array();
  for (const Role role : {kX, kW, kY}) {
    const TensorShape& t = shape.tensors[role];
    const Json tensor = {{"lengths", first(t.lengths, t.rank)},
                         {"strides", first(t.strides, t.rank)},
                         {"packed", true},
                         {"type", t.type}};
    tensors.push_back(Json::array({role + 1, tensor}));
  }
  const Geometry& g = shape.geometry;
  Json convolution = {{"spatialDim", g.dims},
                      {"mode", g.mode},
                      {"paddingMode", 0},
                      {"pads", first(g.pads, g.dims)},
                      {"strides", first(g.strides, g.dims)},
                      {"dilations", first(g.dilations, g.dims)},
                      {"transOutputPads", first(std::array<int, 3>(), g.dims)},  // only y's size depends on them
                      {"groupCount", g.groups},
                      {"lowpQuant", 1.0}};
  convolution["attribute"]["gfx90aFp16alt"]["value"] = g.alternative_fp16;
  const Json problem = {
      {"direction", static_cast<int>(shape.pass)}, {"tensors", tensors}, {"primitive", 0}, {"operator", convolution}};
  Json saved = {{"header", {{"validation", uint64_t{0x123456789ABCDEF0}}, {"version", 1}}},
                {"time", offer.time_ms},
                {"workspace", offer.workspace_bytes},
                {"solver", offer.solver},
                {"problem", {{"problem_type", 0}, {"value", problem}}}};
  if (!offer.config.empty()) saved["perf_cfg"] = offer.config;
  const std::vector<uint8_t> bytes = Json::to_msgpack(saved);
  const Quiet quiet;
  Object solution = nullptr;
  const int status = api.load_solution(&solution, reinterpret_cast<const char*>(bytes.data()), bytes.size());
  return status == kSuccess ? solution : nullptr;
}

std::optional<Shape> ShapeOfSaved(std::string_view saved) try {
  const auto fill = [](const Json& list, auto& values) {
    for (size_t i = 0; i < list.size(); ++i) values.at(i) = list.at(i);
    return static_cast<int>(list.size());
  };
  const Json whole = Json::from_msgpack(saved);
  const Json& problem = whole.at("problem").at("value");
  const Json& convolution = problem.at("operator");
  const int direction = problem.at("direction");
  if (direction < kForwardPass || direction > kBackwardWeightsPass) return std::nullopt;
  Shape shape{static_cast<Pass>(direction), {}, {}};
  for (const Json& pair : problem.at("tensors")) {
    TensorShape& tensor = shape.tensors.at(pair.at(0).get<size_t>() - 1);
    tensor.type = pair.at(1).at("type");
    tensor.rank = fill(pair.at(1).at("lengths"), tensor.lengths);
    fill(pair.at(1).at("strides"), tensor.strides);
  }
  Geometry& g = shape.geometry;
  g.dims = fill(convolution.at("pads"), g.pads);
  fill(convolution.at("strides"), g.strides);
  fill(convolution.at("dilations"), g.dilations);
  g.mode = convolution.at("mode");
  g.groups = convolution.at("groupCount");
  g.alternative_fp16 = convolution.at("attribute").at("gfx90aFp16alt").at("value");
  return shape;
} catch (const std::exception&) {
  return std::nullopt;
}

}  // namespace firstpick::exec
