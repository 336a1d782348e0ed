#include "integrations/miopen/saved_solution.h"

#include <nlohmann/json.hpp>

namespace firstpick::exec {

std::vector<uint8_t> SaveSolution(const Shape& shape, const Solution& solution, std::string_view config) {
  using Json = nlohmann::json;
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
  const Json problem = {{"direction", shape.pass}, {"tensors", tensors}, {"primitive", 0}, {"operator", convolution}};
  Json saved = {{"header", {{"validation", uint64_t{0x123456789ABCDEF0}}, {"version", 1}}},
                {"time", solution.time_ms},
                {"workspace", solution.workspace_bytes},
                {"solver", solution.solver->name},
                {"problem", {{"problem_type", 0}, {"value", problem}}}};
  if (!config.empty()) saved["perf_cfg"] = config;
  return Json::to_msgpack(saved);
}

}  // namespace firstpick::exec
