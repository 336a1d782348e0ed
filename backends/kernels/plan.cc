#include "backends/kernels/plan.h"

#include <algorithm>
#include <charconv>
#include <string_view>
#include <utility>

#include "backends/abi/plugin.h"
#include "backends/kernels/mixed_gemm.h"
#include "backends/kernels/plan_builder.h"
#include "backends/kernels/product.h"

namespace firstpick::kernels {
namespace {

constexpr Core kLarge = {"tiled_128x128", "Tiled", {128, 128}};
constexpr Core kSmall = {"tiled_64x64", "Tiled", {64, 64}};
constexpr Core kNarrow = {"tiled_128x16", "Tiled", {128, 16}};
constexpr Core kPlain = {"plain_128x128", "Tiled", {128, 128}};
constexpr Core kMatrix = {"matrix_128x64", "Tiled", {128, 64}};
constexpr Core kSkinny = {"skinny", "Skinny", {8, 16}};
constexpr Core kDpas = {"dpas", "Dpas", {128, 128}, 64};
constexpr Core kPipelined = {"pipelined", "Pipelined", {}, 16};

constexpr Core Hopper(int64_t tile_m = 0, int64_t tile_n = 0) { return {"wgmma", "Wgmma", {tile_m, tile_n}, 16}; }

struct Job;

struct Recipe {
  std::string_view solver;
  void (*route)(Job& job);
  Core core{};
  int64_t split_blocks = 0;  // see AddSplitProduct; 0 keeps k whole
  // Of a family: the configurations that it has, between spaces. Those of a core with no tile start with one.
  std::string_view configurations{};
};

// What a route works from.
struct Job {
  const fp_problem& problem;
  const Recipe& recipe;
  std::vector<int64_t> parameters;
  int64_t workspace_bytes;
  Operands operands;
  PlanBuilder plan;
};

Core CoreOf(const Job& job) {
  Core core = job.recipe.core;
  if (core.tile.m == 0) core.tile = {job.parameters.at(0), job.parameters.at(1)};
  return core;
}

void Multiply(Job& job, const Product& product) {
  const Core core = CoreOf(job);
  if (core.kernel == kPipelined.kernel) {
    job.plan.AddPipelined(core, job.parameters.at(2) != 0, job.workspace_bytes, product, job.operands);
  } else if (job.recipe.split_blocks > 0) {
    job.plan.AddSplitProduct(core, job.recipe.split_blocks, product, job.operands);
  } else {
    job.plan.AddProduct(core, PlainTypeOf(job.problem), product, job.operands);
  }
}

void MultiplyAll(Job& job, const Layer& layer) {
  for (const Product& product : ProductsOf(layer)) Multiply(job, product);
}

View ViewOf(const Tensor& t) {
  return {{t.outer, t.groups * t.channels, t.size[0], t.size[1], t.size[2]},
          {t.outer_stride(), t.channel_stride(), t.stride(0), t.stride(1), t.stride(2)}};
}

View ViewOfMatrices(int64_t batch, int64_t rows, int64_t columns, bool transposed) {
  return {{batch, rows, columns, 1, 1}, {rows * columns, transposed ? 1 : columns, transposed ? rows : 1, 1, 1}};
}

void Direct(Job& job) {
  const Layer layer(job.problem);
  Geometry geometry = {ViewOf(layer.x), ViewOf(layer.w), ViewOf(layer.y), {}, {}, {}, layer.direction};
  std::ranges::copy(layer.pad, geometry.pad);
  std::ranges::copy(layer.stride, geometry.stride);
  std::ranges::copy(layer.dilation, geometry.dilation);
  const std::array results = {layer.y.elements(), layer.x.elements(), layer.w.elements()};
  job.plan.AddForEach("direct", "Direct", results.at(static_cast<size_t>(layer.direction)), job.operands, geometry);
}

void Implicit(Job& job) { MultiplyAll(job, Layer(job.problem)); }

void Pointwise(Job& job) { MultiplyAll(job, Flattened(Layer(job.problem))); }

// Copies each input that is not already made of runs of 8 channels.
void PackAndMultiply(Job& job, Layer layer) {
  const auto pack = [&](Address& address) {
    if (address.buffer == Buffer::kWorkspace) return;
    Tensor& tensor = address.buffer == Buffer::kX ? layer.x : address.buffer == Buffer::kW ? layer.w : layer.y;
    if (tensor.pixels() == 1) tensor.channels_last = true;
    if (!tensor.channels_last || tensor.channels % 8 != 0) address = job.plan.AddPack(tensor, address);
  };
  pack(job.operands.a);
  pack(job.operands.b);
  MultiplyAll(job, layer);
}

// A tile would be nearly empty with one narrow group, so several share it, and the filter has zeros between them.
void Packed(Job& job) {
  const Layer layer(job.problem), merged = Merged(layer);
  if (merged.x.groups == layer.x.groups) return PackAndMultiply(job, layer);
  const bool is_result = layer.direction == FP_BACKWARD_WEIGHTS;
  const Address copy = job.plan.Reserve(merged.w.elements() * job.plan.element_bytes());
  const Address filter = std::exchange(is_result ? job.operands.c : job.operands.b, copy);
  if (!is_result) job.plan.AddMerging(layer, merged, filter, copy);
  PackAndMultiply(job, merged);
  if (is_result) job.plan.AddMerging(layer, merged, filter, copy);
}

void Im2col(Job& job) {
  const Product product = ProductsOf(Layer(job.problem)).front();
  job.operands.a = job.plan.AddUnfold(product, job.operands.a);
  job.operands.b = job.plan.AddUnfold(WithBAsA(product), job.operands.b);
  Multiply(job, Unfolded(product));
}

void Depthwise(Job& job) {
  for (const Product& product : ProductsOf(Layer(job.problem))) {
    if (job.problem.direction == FP_BACKWARD_WEIGHTS) {
      job.plan.AddDepthwiseWeights(product, job.operands);
    } else {
      job.plan.AddForEach("depthwise", "Depthwise", int64_t{product.batch} * product.m.length, job.operands, product);
    }
  }
}

void Slide(Job& job) {
  Layer layer(job.problem);
  const int64_t span = job.parameters.at(0);
  if (layer.direction == FP_BACKWARD_WEIGHTS) {
    layer.direction = FP_FORWARD;
    job.plan.AddSlidingWeights(ProductsOf(layer).front(), span, job.operands);
    return;
  }
  for (const Product& product : ProductsOf(layer)) job.plan.AddSliding(product, span, job.operands);
}

Tiling TilingOf(const Tensor& tensor, const Tensor& target) {
  const int64_t across = CeilDiv(target.size[0], 2), down = CeilDiv(target.size[1], 2);
  const int64_t tiles = tensor.outer * down * across;
  return {.tiles = Int(tiles),
          .channels = Int(tensor.channels),
          .width = Int(tensor.size[0]),
          .height = Int(tensor.size[1]),
          .pad_w = 0,
          .pad_h = 0,
          .image_stride = Int(tensor.outer_stride()),
          .channel_stride = Int(tensor.channel_stride()),
          .row_stride = Int(tensor.stride(1)),
          .column_stride = Int(tensor.stride(0)),
          .channels_last = tensor.channels_last,
          .across = DivisorOf(across),
          .down = DivisorOf(down),
          .fastest = DivisorOf(tensor.channels_last ? tensor.channels : tiles)};
}

// The backward pass is the forward one from y to x, with each filter reversed.
void Winograd(Job& job) {
  const Layer layer(job.problem);
  const bool forward = layer.direction == FP_FORWARD;
  const Tensor &source = forward ? layer.x : layer.y, &target = forward ? layer.y : layer.x, &w = layer.w;
  Tiling input = TilingOf(source, target);
  input.pad_w = Int(forward ? layer.pad[0] : 2 - layer.pad[0]);
  input.pad_h = Int(forward ? layer.pad[1] : 2 - layer.pad[1]);
  const Filters filters = {.sources = Int(source.channels),
                           .targets = Int(target.channels),
                           .origin = Int(forward ? 0 : 8 * w.stride(0)),
                           .source_stride = Int(forward ? w.channel_stride() : w.outer_stride()),
                           .target_stride = Int(forward ? w.outer_stride() : w.channel_stride()),
                           .tap_stride = Int(forward ? w.stride(0) : -w.stride(0))};
  const int64_t m = input.tiles, n = target.channels, k = source.channels;
  constexpr int64_t kBytes = 16 * sizeof(float);
  const Operands spread = {job.plan.Reserve(kBytes * m * k), job.plan.Reserve(kBytes * k * n),
                           job.plan.Reserve(kBytes * m * n)};
  const auto [a, b, c] = job.operands;
  job.plan.AddForEach("winograd", "WinogradInput", m * k, {a, a, spread.a}, input);
  job.plan.AddForEach("winograd", "WinogradFilter", k * n, {b, b, spread.b}, filters);
  job.plan.AddProduct(job.recipe.core, FP_FP32,
                      ProductOf({m, n, k, 16, source.channels_last, false, target.channels_last}), spread);
  job.plan.AddForEach("winograd", "WinogradOutput", m * n, {spread.c, spread.c, c}, TilingOf(target, target));
}

void GeneralGemm(Job& job) {
  const fp_problem& p = job.problem;
  Geometry geometry{};
  geometry.x = ViewOfMatrices(p.gemm_batch, p.gemm_m, p.gemm_k, p.transpose_a != 0);
  geometry.w = ViewOfMatrices(p.gemm_batch, p.gemm_k, p.gemm_n, p.transpose_b != 0);
  geometry.y = ViewOfMatrices(p.gemm_batch, p.gemm_m, p.gemm_n, false);
  job.plan.AddForEach("direct", "General", p.gemm_batch * p.gemm_m * p.gemm_n, job.operands, geometry);
}

void Gemm(Job& job) { Multiply(job, ProductOf(ShapeOf(job.problem))); }

Core SwappedCoreOf(const Job& job) {
  if (job.problem.gemm_m > job.parameters.at(0) || job.problem.transpose_a != 0) {
    throw plugin::Failure(FP_REFUSED, "this kernel takes one tile of untransposed rows");
  }
  return Hopper(job.parameters.at(1), job.parameters.at(0));
}

// Hopper's instruction has 64 rows but any multiple of 8 columns, so in this form a tile can fit a few rows closely.
void SwappedGemm(Job& job) {
  job.plan.AddProduct(SwappedCoreOf(job), job.problem.type, ProductOf(Transposed(ShapeOf(job.problem))),
                      {job.operands.b, job.operands.a, job.operands.c});
}

// Around the route of any GEMM solver.
void Mixed(Job& job) {
  MixedGemm mixed(job.problem, job.plan);
  const bool swapped = job.recipe.route == SwappedGemm;
  if (swapped || (job.recipe.core.kernel == Hopper().kernel && job.recipe.split_blocks == 0)) {
    mixed.AddOnHopper(swapped ? SwappedCoreOf(job) : CoreOf(job), swapped, job.operands);
    return;
  }
  job.operands = mixed.Prepare(job.operands);
  if (job.recipe.split_blocks == 0) {
    job.recipe.route(job);
    mixed.FinishInPlace();
    return;
  }
  Product product = ProductOf(ShapeOf(job.problem));
  const Address sums = job.plan.AddPartialProduct(job.recipe.core, job.recipe.split_blocks, mixed.LeastSplits(),
                                                  product, job.operands.a, job.operands.b);
  mixed.FinishSums(sums, product.splits);
}

constexpr std::string_view kPipelinedConfigurations =
    "32,128,0 32,128,1 64,64,0 64,64,1 128,64,0 128,64,1 128,128,0 128,128,1 128,256,0";
constexpr std::string_view kHopperConfigurations = "64,64 64,128 64,256 128,192 256,64 256,128";
constexpr std::string_view kFewRowsConfigurations = "96,64 96,128 160,64 160,128 192,64 192,128";

// rules/native has a rule for each.
constexpr auto kConvolutionRecipes = std::to_array<Recipe>({
    {"ConvDirect", Direct},
    {"ConvDepthwise", Depthwise},
    {"ConvSliding", Slide, {}, 0, "4 7"},
    {"ConvWinograd", Winograd, kPlain},
    {"ConvIm2col", Im2col, kPlain},
    {"Conv1x1", Pointwise, kPlain},
    {"ConvImplicit<128x128>", Implicit, kLarge},
    {"ConvImplicit<64x64>", Implicit, kSmall},
    {"ConvImplicit<128x16>", Implicit, kNarrow},
    {"ConvImplicitSplitK", Implicit, kSmall, 1024},
    {"ConvMatrix", Implicit, kMatrix},
    {"ConvMatrixSplitK", Implicit, kMatrix, 512},
    {"ConvPipelined", Packed, kPipelined, 0, kPipelinedConfigurations},
    {"ConvWgmma", Packed, Hopper(), 0, kHopperConfigurations},
    {"ConvWgmma<128x256>", Packed, Hopper(128, 256)},
    {"ConvWgmma<128x128>", Packed, Hopper(128, 128)},
    {"ConvWgmma<128x64>", Packed, Hopper(128, 64)},
    {"ConvWgmmaSplitK<128x128>", Packed, Hopper(128, 128), 132},
    {"ConvWgmmaSplitK<128x64>", Packed, Hopper(128, 64), 132},
    {"Conv1x1Wgmma<128x256>", Pointwise, Hopper(128, 256)},
    {"Conv1x1Wgmma<128x128>", Pointwise, Hopper(128, 128)},
    {"Conv1x1Wgmma<128x64>", Pointwise, Hopper(128, 64)},
    {"Conv1x1WgmmaSplitK", Pointwise, Hopper(128, 128), 132},
    {"ConvIm2colWgmma", Im2col, Hopper(128, 64)},
});
constexpr auto kGemmRecipes = std::to_array<Recipe>({
    {"GemmGeneral", GeneralGemm},
    {"GemmTiled<128x128>", Gemm, kPlain},
    {"GemmTiled<64x64>", Gemm, kSmall},
    {"GemmTiled<128x16>", Gemm, kNarrow},
    {"GemmSplitK", Gemm, kSmall, 1024},
    {"GemmSkinny", Gemm, kSkinny},
    {"GemmMatrix", Gemm, kMatrix},
    {"GemmMatrixSplitK", Gemm, kMatrix, 512},
    {"GemmDpas", Gemm, kDpas},
    {"GemmPipelined", Gemm, kPipelined, 0, kPipelinedConfigurations},
    {"GemmWgmma", Gemm, Hopper(), 0, kHopperConfigurations},
    {"GemmWgmma<128x256>", Gemm, Hopper(128, 256)},
    {"GemmWgmma<128x128>", Gemm, Hopper(128, 128)},
    {"GemmWgmma<128x64>", Gemm, Hopper(128, 64)},
    {"GemmWgmmaFewRows", SwappedGemm, {}, 0, kFewRowsConfigurations},
    {"GemmWgmmaSplitK", Gemm, Hopper(128, 64), 132},
});

const Recipe& RecipeOf(const fp_problem& problem, const std::string& solver) {
  const bool gemm = problem.operation != FP_CONVOLUTION;
  const auto recipes = gemm ? std::span<const Recipe>(kGemmRecipes) : kConvolutionRecipes;
  const auto recipe = std::ranges::find(recipes, solver, &Recipe::solver);
  if (recipe != recipes.end()) return *recipe;
  throw plugin::Failure(FP_REFUSED,
                        "there is no " + std::string(gemm ? "GEMM" : "convolution") + " kernel for " + solver);
}

std::vector<int64_t> ParametersOf(const Recipe& recipe, const std::string& config) {
  const std::string known = " " + std::string(recipe.configurations) + " ";
  if (config.find(' ') != std::string::npos || known.find(" " + config + " ") == std::string::npos) {
    throw plugin::Failure(FP_REFUSED, std::string(recipe.solver) + " has no configuration '" + config + "'");
  }
  std::vector<int64_t> values;
  for (const char *at = config.data(), *end = at + config.size(); at < end; ++at) {
    at = std::from_chars(at, end, values.emplace_back()).ptr;
    if (at == end) break;
  }
  return values;
}

Operands OperandsOf(const fp_problem& problem) {
  constexpr Address kX = {Buffer::kX}, kW = {Buffer::kW}, kY = {Buffer::kY};
  if (problem.operation != FP_CONVOLUTION || problem.direction == FP_FORWARD) return {kX, kW, kY};
  return problem.direction == FP_BACKWARD_DATA ? Operands{kY, kW, kX} : Operands{kX, kY, kW};
}

}  // namespace

void* Address::In(const fp_buffers& buffers) const {
  const std::array bases = {buffers.x,    buffers.w,       buffers.y,       buffers.workspace,
                            buffers.bias, buffers.x_scale, buffers.w_scale, buffers.y_scale};
  return static_cast<std::byte*>(bases[static_cast<size_t>(buffer)]) + offset;
}

void Plan::Check(const fp_buffers& buffers) const {
  const auto check = [this](const void* address, const char* name) {
    if (address == nullptr) throw plugin::Failure(FP_REFUSED, std::string(name) + " is null");
    if (reinterpret_cast<uintptr_t>(address) % alignment != 0) {
      throw plugin::Failure(FP_REFUSED, name + (" is not aligned to " + std::to_string(alignment)) + " bytes");
    }
  };
  check(buffers.x, "x");
  check(buffers.w, "w");
  check(buffers.y, "y");
  if (workspace_bytes > 0) check(buffers.workspace, "the workspace");
}

Plan MakePlan(const fp_problem& problem, const fp_solver& solver) {
  const Recipe& recipe = RecipeOf(problem, solver.name);
  Job job = {problem,
             recipe,
             ParametersOf(recipe, solver.config != nullptr ? solver.config : ""),
             solver.workspace_bytes,
             OperandsOf(problem),
             PlanBuilder(PlainTypeOf(problem))};
  (problem.operation == FP_MIXED_GEMM ? Mixed : recipe.route)(job);
  Plan plan = std::move(job.plan).Finish();
  if (plan.workspace_bytes > solver.workspace_bytes) {
    throw plugin::Failure(FP_REFUSED, std::string(solver.name) + " needs " + std::to_string(plan.workspace_bytes) +
                                          " bytes of workspace, and is given " +
                                          std::to_string(solver.workspace_bytes));
  }
  return plan;
}

}  // namespace firstpick::kernels
