#include "backends/kernels/plan_builder.h"

#include <algorithm>
#include <bit>
#include <string>

#include "backends/abi/plugin.h"
#include "backends/kernels/window.h"

namespace firstpick::kernels {
namespace {

// HIP counts a grid's threads in 32 bits.
constexpr int64_t kMostBlocks = (int64_t{1} << 32) / kBlockThreads - 1;
constexpr int64_t kShortestSplit = 256;
constexpr int64_t kBlocksInRound = 264;  // two on each of a large GPU's units
constexpr uint32_t kChunkBytes = 16;

int64_t OutputsOf(const Product& p) { return int64_t{p.batch} * p.m.length * p.n.length; }

// SpotCount in rearrange.cl.
int64_t SpotsOf(int64_t rows, int64_t chunks) { return RoundUp(rows, 64) * RoundUp(chunks, 2); }

// STAGES times STAGE in pipelined.cl, as NVIDIA's builds have them.
int64_t StagesBytes(TileSize tile, int32_t type) {
  constexpr int64_t kStages = 3;
  const int64_t lines = tile.m + tile.n;
  if (type == FP_FP32) return kStages * 16 * (lines + 8) * 4;
  return kStages * (lines <= 160 || tile.n == 256 ? 64 : 32) * lines * 2;
}

}  // namespace

PlanBuilder::PlanBuilder(int32_t type) : type_(type) { plan_.alignment = static_cast<uint32_t>(element_bytes()); }

Address PlanBuilder::Reserve(int64_t bytes) {
  const Address address = {Buffer::kWorkspace, plan_.workspace_bytes};
  plan_.workspace_bytes += RoundUp(bytes, 256);
  plan_.alignment = std::max(plan_.alignment, kChunkBytes);
  return address;
}

void PlanBuilder::AddProduct(const Core& core, int32_t type, Product product, const Operands& operands,
                             const std::optional<Mixing>& mixing) {
  if (!product.partial) CutK(product, 1);
  product.c_run = RunOfC(product);
  NumberTiles(product, core.tile);
  Launch& launch = Add(core.program, type, core.kernel, TilesOf(product, core.tile) * product.splits, operands);
  launch.SetArguments(product);
  if (core.kernel == "Wgmma") ScheduleOnHopper(product, core.tile, mixing, launch);
  plan_.alignment = std::max(plan_.alignment, core.alignment);
}

void PlanBuilder::AddSplitProduct(const Core& core, int64_t blocks, Product product, const Operands& operands) {
  const Address partials = AddPartialProduct(core, blocks, 1, product, operands.a, operands.b);
  AddReduce(product, partials, operands.c);
}

Address PlanBuilder::AddPartialProduct(const Core& core, int64_t blocks, int64_t least_splits, Product& product,
                                       Address a, Address b) {
  const int64_t splits = std::min(blocks / TilesOf(product, core.tile), product.k.length / kShortestSplit);
  const Address partials = ReservePartials(product, std::max(splits, least_splits));
  AddProduct(core, type_, product, {a, b, partials});
  return partials;
}

void PlanBuilder::AddConversion(const Conversion& conversion, Address from, Address to) {
  Add("mixed", FP_FP16, "Convert", BlocksFor(conversion.count), {from, from, to}).SetArguments(conversion);
}

void PlanBuilder::AddFinishing(const Finishing& finishing, const Operands& operands) {
  Add("mixed", FP_FP16, "Finish", BlocksFor(finishing.count), operands).SetArguments(finishing);
}

void PlanBuilder::AddPipelined(const Core& core, bool stream_k, int64_t workspace_bytes, Product product,
                               const Operands& operands) {
  const TileSize tile = core.tile;
  const std::string program = std::string(core.program) + "_" + std::to_string(tile.m) + "x" + std::to_string(tile.n);
  plan_.alignment = std::max(plan_.alignment, core.alignment);
  CutK(product, 1);
  NumberTiles(product, tile);
  product.c_run = RunOfC(product);
  const int64_t steps = std::max<int64_t>(CeilDiv(product.k.length, STREAM_STEP), 1);
  const int64_t block_bytes = 2 * tile.m * tile.n * 4;  // a stretch reaches into two tiles at most
  const int64_t blocks = stream_k ? std::max<int64_t>((workspace_bytes - plan_.workspace_bytes) / block_bytes, 1) : 1;
  const int64_t tiles = TilesOf(product, tile), shared = tiles % blocks, whole = tiles - shared;
  const auto multiply = [&](int64_t count, Address to, const Stream& stream) {
    Launch& launch = Add(program, type_, core.kernel, count, {operands.a, operands.b, to});
    launch.SetArguments(stream);
    launch.shared_bytes = static_cast<uint32_t>(StagesBytes(tile, type_));
    launch.Define("PLAIN", IsPlain(product));
    launch.Define("A_ALONG_K", product.a_along_k);
    launch.Define("B_ALONG_K", product.b_along_k);
    return launch.program;
  };
  if (whole > 0) multiply(whole, operands.c, {product, 0, Int(whole), DivisorOf(steps), Int(steps)});
  if (!stream_k) return;
  const Address pieces = Reserve(blocks * block_bytes);
  if (shared == 0) return;
  product.partial = true;
  const Stream stream = {product, Int(whole), Int(shared), DivisorOf(steps), Int(CeilDiv(shared * steps, blocks))};
  const std::string compiled = multiply(CeilDiv(shared * steps, stream.share), pieces, stream);
  Launch& collect =
      Add(program, type_, "Collect", shared * tile.m * tile.n / kBlockThreads, {pieces, pieces, operands.c});
  collect.SetArguments(stream);
  collect.program = compiled;
}

void PlanBuilder::AddSliding(const Product& product, int64_t span, const Operands& operands) {
  constexpr int64_t kRows = 2;  // as in sliding.cl
  const Sliding sliding = SlidingOf(product, span, kRows);
  const Window& window = sliding.window;
  const int64_t blocks = CeilDiv(sliding.patches * window.lanes.value, kBlockThreads) * window.sets.value;
  Add("sliding_" + std::to_string(span), type_, "Slide" + sliding.variant, blocks, operands).SetArguments(window);
  plan_.alignment = std::max(plan_.alignment, kChunkBytes);
}

void PlanBuilder::AddSlidingWeights(const Product& forward, int64_t span, const Operands& operands) {
  Sliding sliding = SlidingOf(forward, span, 1);
  Window& window = sliding.window;
  // More blocks than fill a device only make more sums to add up. One takes up to 64 channels, and a row of a wide
  // filter.
  const int64_t blocks = (window.taps[0] > 3 ? window.taps[1] : 1) * CeilDiv(forward.batch, 64);
  const int64_t wanted = forward.along_batch ? std::min<int64_t>(forward.m.length / 256, kBlocksInRound / blocks)
                                             : forward.m.length / 16384;
  int64_t splits = std::clamp<int64_t>(wanted, 1, 256);
  Product filter = ProductOf({1, int64_t{forward.batch} * forward.k.length, 1, 1, true, true, true});
  const Address partials = ReservePartials(filter, splits);
  // The rule can only guess at the blocks of a split, and a round that is begun costs as much as a whole one.
  const int64_t blocks_in_split = sliding.pieces * window.sets.value;
  const int64_t whole_rounds = std::max<int64_t>(splits * blocks_in_split / kBlocksInRound, 1);
  if (forward.along_batch) splits = std::clamp<int64_t>(whole_rounds * kBlocksInRound / blocks_in_split, 1, splits);
  CutK(filter, splits);
  window.split_patches = Int(CeilDiv(sliding.patches, splits));
  Add("sliding_" + std::to_string(span), type_, "SumTaps" + sliding.variant, blocks_in_split * splits,
      {operands.a, operands.b, partials})
      .SetArguments(window);
  AddReduce(filter, partials, operands.c);
}

void PlanBuilder::AddDepthwiseWeights(Product product, const Operands& operands) {
  const int64_t channels = product.along_batch ? 32 : 1, taps = 9;
  const int64_t splits = std::clamp<int64_t>(product.k.length / (product.along_batch ? 256 : 8192), 1, 256);
  const Address partials = ReservePartials(product, splits);
  Add("depthwise", type_, "DepthwiseWeights",
      CeilDiv(product.m.length, taps) * CeilDiv(product.batch, channels) * splits, {operands.a, operands.b, partials})
      .SetArguments(product);
  AddReduce(product, partials, operands.c);
}

Address PlanBuilder::AddPack(Tensor& tensor, Address from) {
  const int64_t rows = tensor.outer * tensor.pixels(), chunks = CeilDiv(tensor.channels, 8);
  const int64_t run = !tensor.channels_last && tensor.pixels() % 4 == 0 ? 4 : 1;
  const int64_t lanes =
      std::min<int64_t>(4, static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(tensor.groups * chunks))));
  const int64_t sets = CeilDiv(tensor.groups * chunks, lanes);
  const Packing packing = {.rows = Int(rows),
                           .groups = Int(tensor.groups),
                           .channels = Int(tensor.channels),
                           .image_stride = Int(tensor.outer_stride()),
                           .channel_stride = Int(tensor.channel_stride()),
                           .pixel_stride = Int(tensor.stride(0)),
                           .pixels = DivisorOf(tensor.pixels()),
                           .chunks = DivisorOf(chunks),
                           .lanes = DivisorOf(lanes),
                           .sets = DivisorOf(sets)};
  tensor.stored_channels = 8 * chunks;
  tensor.channels_last = true;
  const Address to = Reserve(tensor.elements() * element_bytes());
  Add("rearrange", type_, run == 4 ? "PackFours" : "Pack", CeilDiv(rows / run * lanes, kBlockThreads) * sets,
      {from, from, to})
      .SetArguments(packing);
  return to;
}

Address PlanBuilder::AddUnfold(const Product& product, Address from) {
  const int64_t rows = int64_t{product.batch} * product.m.length, chunks = CeilDiv(product.k.length, 8);
  const Address to = Reserve(rows * chunks * 8 * element_bytes());
  AddForEach("rearrange", "Unfold", SpotsOf(rows, chunks), {from, from, to}, product);
  return to;
}

void PlanBuilder::AddMerging(const Layer& layer, const Layer& merged, Address filter, Address merged_filter) {
  const Tensor& w = layer.w;
  const Merging merging = {.count = Int(merged.w.elements()),
                           .channels = Int(w.channels),
                           .filter_stride = Int(w.outer_stride()),
                           .tap_stride = Int(w.stride(0)),
                           .channel_stride = Int(w.channel_stride()),
                           .merged_channels = DivisorOf(merged.w.stored_channels),
                           .taps = DivisorOf(w.pixels()),
                           .filters = DivisorOf(layer.y.channels),
                           .groups = DivisorOf(layer.x.groups / merged.x.groups),
                           .separates = layer.direction == FP_BACKWARD_WEIGHTS};
  const Address from = merging.separates ? merged_filter : filter, to = merging.separates ? filter : merged_filter;
  AddForEach("rearrange", "MergeGroups", merging.count, {from, from, to}, merging);
}

Plan PlanBuilder::Finish() && { return std::move(plan_); }

int64_t PlanBuilder::BlocksFor(int64_t items) { return std::min(CeilDiv(items, kBlockThreads), kMostBlocks); }

Launch& PlanBuilder::Add(std::string_view program, int32_t type, std::string_view kernel, int64_t blocks,
                         const Operands& operands) {
  constexpr std::array<std::string_view, 3> kSuffixes = {"_fp32", "_fp16", "_bf16"};
  if (blocks > kMostBlocks) throw plugin::Failure(FP_REFUSED, "the problem needs more blocks than a grid has");
  return plan_.launches.emplace_back(
      Launch{.program = std::string(program).append(kSuffixes.at(static_cast<size_t>(type))),
             .kernel = std::string(kernel),
             .blocks = static_cast<uint32_t>(blocks),
             .addresses = {operands.a, operands.b, operands.c}});
}

Address PlanBuilder::ReservePartials(Product& product, int64_t splits) {
  product.partial = true;
  CutK(product, splits);
  return Reserve(4 * splits * OutputsOf(product));
}

void PlanBuilder::AddReduce(const Product& product, Address partials, Address to) {
  AddForEach("rearrange", "Reduce", OutputsOf(product), {partials, partials, to}, product);
}

}  // namespace firstpick::kernels
