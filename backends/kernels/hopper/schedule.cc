#include "backends/kernels/hopper/schedule.h"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <optional>
#include <string>

#include "backends/kernels/hopper/arguments.h"

namespace firstpick::kernels {
namespace {

constexpr int kStep = 64;
constexpr int kLineBytes = 2 * kStep;
constexpr int64_t kUnits = 132;         // of an H100 or H200
constexpr int64_t kFewestPixels = 192;  // of an image that is tiled on its own
constexpr int64_t kSquaresBytes = 32 << 10;
constexpr int64_t kStagesBytes = 192 << 10;

enum Side : uint8_t { kFirst, kSecond };  // of the two operands that have an Axis

// The stride of an axis whose digits follow each other in the operand with no gap.
std::optional<int64_t> StrideAsLine(const Axis& axis, Side side) {
  int64_t stride = 8, count = 1;  // any multiple of 8 will do for a line of one
  for (size_t i = 0; i < 5; ++i) {
    if (CountOfDigit(axis, i) == 1) continue;
    if (count == 1) stride = axis.stride[side][i];
    if (axis.stride[side][i] != count * stride) return std::nullopt;
    count *= CountOfDigit(axis, i);
  }
  return stride;
}

// Whether every element of A is inside its image.
bool IsUnpadded(const Product& p) {
  for (size_t i = 0; i < 3; ++i) {
    const int64_t by_m = (CountOfDigit(p.m, i + 1) - 1) * p.m.step[i],
                  by_k = (CountOfDigit(p.k, i + 1) - 1) * p.k.step[i];
    if (by_k != 0 && by_m != 0) return false;
    if (p.corner[i] + std::min<int64_t>(by_k, 0) < 0 || p.corner[i] + by_m + by_k >= p.bound[i]) return false;
  }
  return true;
}

// A matrix, or with more digits in `k` a filter. The last dimension is the batch, or else the depth of the filter.
std::optional<TensorMap> MapOf(int64_t lines, int64_t line_stride, const Axis& k, Side side, bool along_k,
                               const Product& p, size_t operand) {
  const auto bytes = [](int64_t count, int64_t stride) { return static_cast<uint64_t>(count > 1 ? 2 * stride : 16); };
  std::array<int64_t, 5> sizes = {lines, k.live, k.radix[1].value, k.radix[2].value, k.radix[3].value};
  std::array<int64_t, 5> strides = {line_stride, k.stride[side][0], k.stride[side][1], k.stride[side][2],
                                    k.stride[side][3]};
  if (along_k) std::swap(sizes[0], sizes[1]), std::swap(strides[0], strides[1]);
  if (p.batch > 1) sizes[4] = p.batch, strides[4] = p.batch_stride[operand];
  if ((sizes[0] > 1 && strides[0] != 1) || p.origin[operand] % 8 != 0) return std::nullopt;
  for (size_t i = 1; i < 5; ++i) {
    if (sizes[i] > 1 && (strides[i] < 0 || strides[i] % 8 != 0)) return std::nullopt;
  }
  TensorMap map = {.origin = p.origin[operand]};
  std::ranges::copy(sizes, map.sizes.begin());
  for (size_t i = 1; i < 5; ++i) map.stride_bytes[i - 1] = bytes(sizes[i], strides[i]);
  return map;
}

// A's image, which is channels-last. There is none if the window goes further than the copy engine counts.
std::optional<TensorMap> UnfoldingMapOf(const Product& p) {
  const Axis &pixels = p.a_along_k ? p.m : p.k, &taps = p.a_along_k ? p.k : p.m;
  const int64_t channels = int64_t{p.batch} * taps.radix[0].value;
  TensorMap map = {.unfolds = true};
  map.sizes[0] = static_cast<uint64_t>(channels);
  map.sizes[4] = static_cast<uint64_t>(CountOfDigit(pixels, 4));
  for (size_t i = 0; i < 3; ++i) {
    const int reach = (taps.radix[i + 1].value - 1) * taps.step[i];
    map.lower[i] = p.corner[i] + std::min(reach, 0);
    map.upper[i] = map.lower[i] + (pixels.radix[i + 1].value - 1) * pixels.step[i] + 1 - p.bound[i];
    map.sizes[i + 1] = static_cast<uint64_t>(p.bound[i]);
    map.steps[i + 1] = static_cast<uint32_t>(pixels.step[i]);
    if (std::max({std::abs(map.lower[i]), std::abs(map.upper[i]), std::abs(reach) / 2}) > 15) return std::nullopt;
    if (pixels.step[i] > 8) return std::nullopt;
  }
  for (size_t i = 0; i < 4; ++i) map.stride_bytes[i] = (i == 0 ? 2 : map.stride_bytes[i - 1]) * map.sizes[i];
  return map;
}

// A step of k never spans two taps, so the copy engine fills out each tap's channels with zeros.
void PadToSteps(Product& p) {
  const int64_t channels = p.k.radix[0].value, padded = RoundUp(channels, kStep);
  p.k.length = Int(p.k.length / channels * padded);
  p.k.radix[0] = DivisorOf(padded);
}

// Otherwise threads copy faster than the copy engine.
bool PadsLittle(const Axis& k) {
  const int64_t channels = k.radix[0].value, padded = RoundUp(channels, kStep);
  return k.length == channels || (8 * padded <= 9 * channels && k.length < 1 << 30);
}

// The pixels of channels-first images are runs of a matrix only within one image.
void TakeImagesApart(Product& p) {
  const int64_t pixels = p.m.radix[1].value, images = CountOfDigit(p.k.radix[0].value == 1 ? p.k : p.m, 4);
  if (p.batch > 1 || images == 1) return;
  if (p.a_along_k && p.k.stride[kFirst][1] == 1 && p.k.radix[0].value == 1) {
    const Axis k = p.k;
    p.k = LineOf(k.radix[1].value, 1, 1);
    p.k.length = k.length;
    p.k.radix[1] = DivisorOf(images);
    for (const Side side : {kFirst, kSecond}) p.k.stride[side][1] = k.stride[side][4];
  } else if (!p.a_along_k && p.m.stride[kFirst][1] == 1 && !p.partial && pixels >= kFewestPixels) {
    p.batch = Int(images);
    p.batch_stride[0] = p.m.stride[kFirst][4], p.batch_stride[1] = 0, p.batch_stride[2] = p.m.stride[kSecond][4];
    p.m = LineOf(pixels, 1, 1);
  }
}

// Gives A and B their maps, and restates `p` to suit them. It changes nothing if the copy engine cannot serve.
bool MapInputs(Product& product, HopperLaunch& launch) {
  Product p = product;
  if (p.k.length == 0 || (p.batch > 1 && p.k.radix[3].value > 1 && p.a_along_k)) return false;
  const bool unpadded = IsUnpadded(p);
  if (unpadded) TakeImagesApart(p);
  const std::optional<int64_t> m_in_a = StrideAsLine(p.m, kFirst);
  const std::optional<int64_t> k_in_a = StrideAsLine(p.k, kFirst), k_in_b = StrideAsLine(p.k, kSecond);
  const bool over_channels = p.a_along_k && p.k.stride[kFirst][0] == 1;
  if (over_channels ? !PadsLittle(p.k) : !k_in_b) return false;
  const int64_t live_k = p.k.length == p.k.radix[0].value ? p.k.live : p.k.length;
  const Axis k = over_channels ? p.k : LineOf(live_k, k_in_a.value_or(0), *k_in_b);

  std::optional<TensorMap> a;
  if (unpadded && m_in_a && (over_channels || k_in_a)) {
    a = MapOf(p.m.length, *m_in_a, k, kFirst, p.a_along_k, p, 0);
    p.k = k;
  } else if (const Axis& taps = p.a_along_k ? p.k : p.m;
             taps.stride[kFirst][0] == 1 && (p.a_along_k ? p.m : p.k).radix[0].value == 1) {
    // Past its last channel, a slab would take the next group's, or should take the next tap's.
    const bool overruns = p.a_along_k ? p.batch > 1 : taps.length > taps.radix[0].value;
    if (!overruns || taps.radix[0].value % kStep == 0) a = UnfoldingMapOf(p);
  }
  const std::optional<TensorMap> b = MapOf(p.n.length, p.n.stride[kFirst][0], k, kSecond, p.b_along_k, p, 1);
  if (!a || !b) return false;
  launch.maps[0] = *a;
  launch.maps[1] = *b;
  if (over_channels) PadToSteps(p);
  product = p;
  return true;
}

bool MapOutput(const Product& p, HopperLaunch& launch) {
  const std::optional<int64_t> m_in_c = StrideAsLine(p.m, kSecond);
  if (p.partial || p.c_run != 8 || !m_in_c || p.m.live != p.m.radix[0].value) return false;
  const std::optional<TensorMap> c = MapOf(p.m.length, *m_in_c, p.n, kSecond, p.c_along_n, p, 2);
  if (c) launch.maps[2] = *c;
  return c.has_value();
}

// A few tiles would leave most units idle, so each goes to a cluster, unless adding up costs more than that saves.
int64_t SharersOf(const Product& p, int64_t tiles) {
  // How many clusters of 2, 3 and so on run at once. It differs a little from card to card, and these are the least
  // seen.
  constexpr std::array<int64_t, 7> kClusters = {66, 37, 28, 22, 17, 15, 14};
  constexpr int64_t kStepsOfAddingUp = 12;
  const int64_t steps = CeilDiv(p.k.length, kStep);
  const int64_t room = 1 + std::ranges::count_if(kClusters, [tiles](int64_t clusters) { return tiles <= clusters; });
  const int64_t sharers = std::clamp<int64_t>(steps / 4, 1, room);
  return p.partial || steps - steps / sharers < kStepsOfAddingUp ? 1 : sharers;
}

// Tiles of 128 or 192 columns lose 32 of them if as many still cover n, or if the new tiles go to idle units.
// Elsewhere, reading A more often costs more than the narrower tiles save.
TileSize Fitted(const Product& p, TileSize tile) {
  if (p.partial || (tile.n != 128 && tile.n != 192)) return tile;
  const TileSize narrow = {tile.m, tile.n - 32};
  const int64_t before = TilesOf(p, tile), after = TilesOf(p, narrow);
  return after == before || (p.b_along_k && after <= kUnits && SharersOf(p, before) == 1) ? narrow : tile;
}

// Whether every tile has the same B, and its steps go evenly into the ring.
bool KeepsB(const Product& p, TileSize tile, int64_t stages) {
  const bool same = p.n.length <= tile.n && p.splits == 1 && (p.batch == 1 || p.batch_stride[1] == 0);
  return same && p.k.length > 0 && stages % CeilDiv(p.k.length, kStep) == 0;
}

// Each half of the cache keeps its own copy of what its units read. A launch that starts early takes the units that the
// last one left idle, so operands that nearly fill the cache would not be found there again.
bool NeedsSameUnits(const Product& p, int64_t blocks) {
  if (4 * blocks > 3 * kUnits || !IsUnpadded(p)) return false;
  const int64_t megabytes = 2 * (int64_t{p.m.length} + p.n.length) * p.k.length * p.batch >> 20;
  return megabytes >= 34 && megabytes < 54;
}

}  // namespace

void ScheduleOnHopper(Product product, TileSize tile, const std::optional<Mixing>& mixing, Launch& launch) {
  HopperLaunch& hopper = launch.hopper.emplace();
  const bool mapped = MapInputs(product, hopper);
  if (mapped) tile = Fitted(product, tile);
  const int64_t tiles = TilesOf(product, tile);
  // Lines past the end of a short operand need not even be zeros, which the copy engine is slow to write.
  const int64_t rows = product.a_along_k ? std::min(tile.m, RoundUp(product.m.length, 8)) : tile.m;
  const int64_t staged_columns = product.b_along_k ? tile.n : RoundUp(tile.n, 64);
  const int64_t columns = product.b_along_k ? std::min(tile.n, RoundUp(product.n.length, 8)) : staged_columns;
  if (product.a_along_k) hopper.maps[0].box[1] = static_cast<uint32_t>(rows);
  if (product.b_along_k) hopper.maps[1].box[1] = static_cast<uint32_t>(columns);
  const int64_t sharers = SharersOf(product, tiles);
  CutK(product, product.splits * sharers);
  NumberTiles(product, tile);
  const int64_t stage_bytes = (tile.m + staged_columns) * kLineBytes, stages = kStagesBytes / stage_bytes;
  const Schedule schedule = {.product = product,
                             .items = Int(tiles * product.splits),
                             .sharers = Int(sharers),
                             .unfolds = hopper.maps[0].unfolds,
                             .maps_c = MapOutput(product, hopper),
                             .keeps_b = KeepsB(product, tile, stages),
                             .a_bytes = Int(rows * kLineBytes),
                             .b_bytes = Int(columns * kLineBytes),
                             .finishing = mixing ? mixing->finishing : Finishing{}};
  launch.SetArguments(schedule);
  launch.blocks = static_cast<uint32_t>(schedule.items);

  launch.shared_bytes = static_cast<uint32_t>(stages * stage_bytes + kSquaresBytes);
  hopper.cluster = static_cast<uint32_t>(sharers);
  hopper.starts_early = !NeedsSameUnits(product, schedule.items);
  // A team holds at most 128 by 128 sums, and turns are of use only to a block that has several tiles.
  // FP8 needs both teams to keep the unit busy.
  const bool fp8 = mixing && mixing->a_type >= FP_FP8;
  const bool turns = tile.m == 64 || (tile.m == 128 && tile.n <= 128 && schedule.items > kUnits && !fp8);
  launch.Define("TILE_M", tile.m);
  launch.Define("TILE_N", tile.n);
  launch.Define("STAGES", stages);
  launch.Define("TURNS", turns);
  launch.Define("MAPPED", mapped);
  launch.Define("A_ALONG_K", product.a_along_k);
  launch.Define("B_ALONG_K", product.b_along_k);
  if (!mixing) return;
  launch.Define("A_TYPE", mixing->a_type);
  launch.Define("B_TYPE", mixing->b_type);
  launch.Define("C_TYPE", mixing->finishing.type);
  launch.Define("SWAPPED", product.c_along_n == 0);
}

}  // namespace firstpick::kernels
