#include "backends/kernels/plan.h"

#include <algorithm>
#include <string_view>

#include "backends/abi/plugin.h"
#include "backends/kernels/plan_builder.h"
#include "backends/kernels/product.h"

namespace firstpick::kernels {
namespace {

constexpr Core kLarge = {"tiled_128x128", "Tiled", 128, 128};
constexpr Core kSmall = {"tiled_64x64", "Tiled", 64, 64};
constexpr Core kNarrow = {"tiled_128x16", "Tiled", 128, 16};
constexpr Core kPlain = {"plain_128x128", "Tiled", 128, 128};
constexpr Core kMatrix = {"matrix_128x64", "Tiled", 128, 64};
constexpr Core kSkinny = {"skinny", "Skinny", 8, 16};
constexpr Core kDpas = {"dpas", "Dpas", 128, 128, 0, 64};
constexpr Core kHopper256 = {"wgmma_128x256", "Wgmma", 128, 256, 4, 16};
constexpr Core kHopper128 = {"wgmma_128x128", "Wgmma", 128, 128, 3, 16};
constexpr Core kHopper64 = {"wgmma_128x64", "Wgmma", 128, 64, 3, 16};

struct Recipe;

// What a route works from.
struct Job {
  const fp_problem& problem;
  const Recipe& recipe;
  Operands operands;
  PlanBuilder plan;
};

struct Recipe {
  std::string_view solver;
  void (*route)(Job& job);
  Core core{};
  int64_t split_blocks = 0;  // see AddSplitProduct; 0 keeps k whole
};

void Multiply(Job& job, const Product& product) {
  const Recipe& recipe = job.recipe;
  if (recipe.split_blocks > 0) {
    job.plan.AddSplitProduct(recipe.core, recipe.split_blocks, product, job.operands);
  } else {
    job.plan.AddProduct(recipe.core, job.problem.type, product, job.operands);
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
void Packed(Job& job) {
  Layer layer(job.problem);
  const auto pack = [&](Address& address) {
    Tensor& tensor = address.buffer == Buffer::kX ? layer.x : address.buffer == Buffer::kW ? layer.w : layer.y;
    if (tensor.pixels() == 1) tensor.channels_last = true;
    if (!tensor.channels_last || tensor.channels % 8 != 0) address = job.plan.AddPack(tensor, address);
  };
  pack(job.operands.a);
  pack(job.operands.b);
  MultiplyAll(job, layer);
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

void Gemm(Job& job) {
  const fp_problem& p = job.problem;
  Multiply(job, ProductOf({p.gemm_m, p.gemm_n, p.gemm_k, p.gemm_batch, p.transpose_a == 0, p.transpose_b != 0, true}));
}

// rules/native has a rule for each.
constexpr auto kConvolutionRecipes = std::to_array<Recipe>({
    {"ConvDirect", Direct},
    {"ConvDepthwise", Depthwise},
    {"ConvWinograd", Winograd, kPlain},
    {"ConvIm2col", Im2col, kPlain},
    {"Conv1x1", Pointwise, kPlain},
    {"ConvImplicit<128x128>", Implicit, kLarge},
    {"ConvImplicit<64x64>", Implicit, kSmall},
    {"ConvImplicit<128x16>", Implicit, kNarrow},
    {"ConvImplicitSplitK", Implicit, kSmall, 1024},
    {"ConvMatrix", Implicit, kMatrix},
    {"ConvMatrixSplitK", Implicit, kMatrix, 512},
    {"ConvWgmma<128x256>", Packed, kHopper256},
    {"ConvWgmma<128x128>", Packed, kHopper128},
    {"ConvWgmma<128x64>", Packed, kHopper64},
    {"ConvWgmmaSplitK<128x128>", Packed, kHopper128, 264},
    {"ConvWgmmaSplitK<128x64>", Packed, kHopper64, 396},
    {"Conv1x1Wgmma<128x256>", Pointwise, kHopper256},
    {"Conv1x1Wgmma<128x128>", Pointwise, kHopper128},
    {"Conv1x1Wgmma<128x64>", Pointwise, kHopper64},
    {"Conv1x1WgmmaSplitK", Pointwise, kHopper128, 264},
    {"ConvIm2colWgmma", Im2col, kHopper64},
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
    {"GemmWgmma<128x256>", Gemm, kHopper256},
    {"GemmWgmma<128x128>", Gemm, kHopper128},
    {"GemmWgmma<128x64>", Gemm, kHopper64},
    {"GemmWgmmaSplitK", Gemm, kHopper64, 396},
});

const Recipe& RecipeOf(const fp_problem& problem, const std::string& solver) {
  const bool gemm = problem.operation == FP_GEMM;
  const auto recipes = gemm ? std::span<const Recipe>(kGemmRecipes) : kConvolutionRecipes;
  const auto recipe = std::ranges::find(recipes, solver, &Recipe::solver);
  if (recipe != recipes.end()) return *recipe;
  throw plugin::Failure(FP_REFUSED,
                        "there is no " + std::string(gemm ? "GEMM" : "convolution") + " kernel for " + solver);
}

Operands OperandsOf(const fp_problem& problem) {
  constexpr Address kX = {Buffer::kX}, kW = {Buffer::kW}, kY = {Buffer::kY};
  if (problem.operation == FP_GEMM || problem.direction == FP_FORWARD) return {kX, kW, kY};
  return problem.direction == FP_BACKWARD_DATA ? Operands{kY, kW, kX} : Operands{kX, kY, kW};
}

}  // namespace

void* Address::In(const fp_buffers& buffers) const {
  const std::array bases = {buffers.x, buffers.w, buffers.y, buffers.workspace};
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
  Job job = {problem, RecipeOf(problem, solver.name), OperandsOf(problem), PlanBuilder(problem.type)};
  job.recipe.route(job);
  Plan plan = std::move(job.plan).Finish();
  if (plan.workspace_bytes > solver.workspace_bytes) {
    throw plugin::Failure(FP_REFUSED, std::string(solver.name) + " needs " + std::to_string(plan.workspace_bytes) +
                                          " bytes of workspace, and is given " +
                                          std::to_string(solver.workspace_bytes));
  }
  return plan;
}

}  // namespace firstpick::kernels
