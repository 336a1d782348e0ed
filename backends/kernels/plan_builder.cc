#include "backends/kernels/plan_builder.h"

#include <algorithm>
#include <string>

#include "backends/abi/plugin.h"

namespace firstpick::kernels {
namespace {

// HIP counts a grid's threads in 32 bits.
constexpr int64_t kMostBlocks = (int64_t{1} << 32) / kBlockThreads - 1;
constexpr int64_t kShortestSplit = 256;
constexpr uint32_t kChunkBytes = 16;

int64_t TilesOf(const Core& core, const Product& p) {
  return CeilDiv(p.m.length, core.tile_m) * CeilDiv(p.n.length, core.tile_n) * p.batch;
}

int64_t OutputsOf(const Product& p) { return int64_t{p.batch} * p.m.length * p.n.length; }

// SpotCount in rearrange.cl.
int64_t SpotsOf(int64_t rows, int64_t chunks) { return RoundUp(rows, 64) * RoundUp(chunks, 2); }

std::string HopperVariant(const Product& p) {
  const bool plain = p.k.length == p.k.radix[0].value;
  return std::string(p.a_along_k ? "_k" : "_m").append(p.b_along_k ? "k" : "n").append(plain ? "_plain" : "");
}

std::span<const std::byte> BytesOf(const Product& product) { return std::as_bytes(std::span(&product, 1)); }

}  // namespace

PlanBuilder::PlanBuilder(int32_t type) : type_(type) { plan_.alignment = static_cast<uint32_t>(element_bytes()); }

Address PlanBuilder::Reserve(int64_t bytes) {
  const Address address = {Buffer::kWorkspace, plan_.workspace_bytes};
  plan_.workspace_bytes += RoundUp(bytes, 256);
  plan_.alignment = std::max(plan_.alignment, kChunkBytes);
  return address;
}

void PlanBuilder::AddProduct(const Core& core, int32_t type, Product product, const Operands& operands) {
  if (!product.partial) product.splits = 1, product.split_length = product.k.length;
  product.c_in_chunks = WritesChunks(product);
  std::string program(core.program);
  if (core.stages > 0) program += HopperVariant(product);
  Launch& launch = Add(program, type, core.kernel, TilesOf(core, product) * product.splits, operands, BytesOf(product));
  launch.dynamic_shared_bytes = static_cast<uint32_t>(core.stages * (core.tile_m + core.tile_n) * 128);
  plan_.alignment = std::max(plan_.alignment, core.alignment);
}

void PlanBuilder::AddSplitProduct(const Core& core, int64_t blocks, Product product, const Operands& operands) {
  const int64_t splits = std::min(blocks / TilesOf(core, product), product.k.length / kShortestSplit);
  const Address partials = ReservePartials(product, std::max<int64_t>(splits, 1));
  AddProduct(core, type_, product, {operands.a, operands.b, partials});
  AddReduce(product, partials, operands.c);
}

void PlanBuilder::AddDepthwiseWeights(Product product, const Operands& operands) {
  const int64_t channels = product.along_batch ? 32 : 1, taps = 9;
  const int64_t splits = std::clamp<int64_t>(product.k.length / (product.along_batch ? 256 : 8192), 1, 256);
  const Address partials = ReservePartials(product, splits);
  Add("depthwise", type_, "DepthwiseWeights",
      CeilDiv(product.m.length, taps) * CeilDiv(product.batch, channels) * splits, {operands.a, operands.b, partials},
      BytesOf(product));
  AddReduce(product, partials, operands.c);
}

Address PlanBuilder::AddPack(Tensor& tensor, Address from) {
  const int64_t rows = tensor.outer * tensor.pixels(), chunks = CeilDiv(tensor.channels, 8);
  const Packing packing = {.rows = Int(rows),
                           .groups = Int(tensor.groups),
                           .channels = Int(tensor.channels),
                           .image_stride = Int(tensor.outer_stride()),
                           .channel_stride = Int(tensor.channel_stride()),
                           .pixel_stride = Int(tensor.stride(0)),
                           .pixels = DivisorOf(tensor.pixels()),
                           .chunks = DivisorOf(chunks)};
  tensor.stored_channels = 8 * chunks;
  tensor.channels_last = true;
  const Address to = Reserve(tensor.elements() * element_bytes());
  AddForEach("rearrange", "Pack", SpotsOf(rows, tensor.groups * chunks), {from, from, to}, packing);
  return to;
}

Address PlanBuilder::AddUnfold(const Product& product, Address from) {
  const int64_t rows = int64_t{product.batch} * product.m.length, chunks = CeilDiv(product.k.length, 8);
  const Address to = Reserve(rows * chunks * 8 * element_bytes());
  AddForEach("rearrange", "Unfold", SpotsOf(rows, chunks), {from, from, to}, product);
  return to;
}

Plan PlanBuilder::Finish() && { return std::move(plan_); }

int64_t PlanBuilder::BlocksFor(int64_t items) { return std::min(CeilDiv(items, kBlockThreads), kMostBlocks); }

Launch& PlanBuilder::Add(std::string_view program, int32_t type, std::string_view kernel, int64_t blocks,
                         const Operands& operands, std::span<const std::byte> arguments) {
  constexpr std::array<std::string_view, 3> kSuffixes = {"_fp32", "_fp16", "_bf16"};
  if (blocks > kMostBlocks) throw plugin::Failure(FP_REFUSED, "the problem needs more blocks than a grid has");
  return plan_.launches.emplace_back(
      Launch{.program = std::string(program).append(kSuffixes.at(static_cast<size_t>(type))),
             .kernel = std::string(kernel),
             .blocks = static_cast<uint32_t>(blocks),
             .addresses = {operands.a, operands.b, operands.c},
             .arguments = {arguments.begin(), arguments.end()}});
}

Address PlanBuilder::ReservePartials(Product& product, int64_t splits) {
  product.partial = true;
  product.splits = Int(splits);
  product.split_length = Int(RoundUp(CeilDiv(product.k.length, splits), 64));
  return Reserve(4 * splits * OutputsOf(product));
}

void PlanBuilder::AddReduce(const Product& product, Address partials, Address to) {
  AddForEach("rearrange", "Reduce", OutputsOf(product), {partials, partials, to}, product);
}

}  // namespace firstpick::kernels
