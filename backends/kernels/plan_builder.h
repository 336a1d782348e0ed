// The steps that plans are made of: a launch, a piece of the workspace, a Product on some core.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "backends/kernels/hopper/schedule.h"
#include "backends/kernels/plan.h"
#include "backends/kernels/product.h"

namespace firstpick::kernels {

// The inputs and the output of a step.
struct Operands {
  Address a, b, c;
};

// A kernel that computes a Product in tiles. The figures repeat those of programs.bzl.
struct Core {
  std::string_view program;
  std::string_view kernel;
  TileSize tile;
  uint32_t alignment = 1;
};

class PlanBuilder {
 public:
  explicit PlanBuilder(int32_t type);

  int64_t element_bytes() const { return type_ == FP_FP32 ? 4 : 2; }

  // Each piece is rounded up to 256 bytes, as `aligned` is in the rules.
  Address Reserve(int64_t bytes);

  // For a kernel that shares `items` among its threads, however many there are.
  template <typename Arguments>
  void AddForEach(std::string_view program, std::string_view kernel, int64_t items, const Operands& operands,
                  const Arguments& arguments) {
    Add(program, type_, kernel, BlocksFor(items), operands).SetArguments(arguments);
  }

  // Only Hopper's kernel takes `mixing`.
  void AddProduct(const Core& core, int32_t type, Product product, const Operands& operands,
                  const std::optional<Mixing>& mixing = {});

  // Cuts k into enough parts to make about `blocks` blocks, and adds them up afterwards.
  void AddSplitProduct(const Core& core, int64_t blocks, Product product, const Operands& operands);

  // As AddSplitProduct in at least `least_splits` parts, but leaves the sums at the address that it returns.
  Address AddPartialProduct(const Core& core, int64_t blocks, int64_t least_splits, Product& product, Address a,
                            Address b);

  // The kernels of mixed.cl.
  void AddConversion(const Conversion& conversion, Address from, Address to);
  void AddFinishing(const Finishing& finishing, const Operands& operands);

  // Whole tiles go to a block each. With `stream_k`, those that do not fill the last round are shared evenly, among as
  // many blocks as the rest of `workspace_bytes` has room for.
  void AddPipelined(const Core& core, bool stream_k, int64_t workspace_bytes, Product product,
                    const Operands& operands);

  void AddSliding(const Product& product, int64_t span, const Operands& operands);
  // `forward` is the Product of the layer's forward pass.
  void AddSlidingWeights(const Product& forward, int64_t span, const Operands& operands);
  void AddDepthwiseWeights(Product product, const Operands& operands);

  // These write a copy to the workspace, and return its address. AddPack changes `tensor` to describe the copy.
  Address AddPack(Tensor& tensor, Address from);
  Address AddUnfold(const Product& product, Address from);

  // Copies the filter to its form in `merged`, or else back if it is the result.
  void AddMerging(const Layer& layer, const Layer& merged, Address filter, Address merged_filter);

  Plan Finish() &&;

 private:
  static int64_t BlocksFor(int64_t items);
  Launch& Add(std::string_view program, int32_t type, std::string_view kernel, int64_t blocks,
              const Operands& operands);
  Address ReservePartials(Product& product, int64_t splits);
  void AddReduce(const Product& product, Address partials, Address to);

  int32_t type_;
  Plan plan_;
};

}  // namespace firstpick::kernels
