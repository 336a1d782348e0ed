#include "engine/problem/random_problem.h"

namespace firstpick {

Convolution RandomConvolution(std::mt19937_64& random) {
  const auto one_of = [&]<typename Value>(std::initializer_list<Value> values) {
    return values.begin()[random() % values.size()];
  };
  Convolution p;
  p.dims = one_of({2, 2, 2, 3}) == 3 ? 3 : 2;
  p.direction = static_cast<Direction>(random() % 3);
  p.n = one_of({1, 1, 2, 7, 32, 256, 4096});
  p.groups = one_of({1, 1, 1, 1, 2, 32});
  p.c = p.groups * one_of({1, 3, 16, 64, 100, 256, 2048});
  p.k = p.groups * one_of({1, 8, 32, 64, 126, 512});
  p.in.h = one_of({1, 7, 14, 56, 224, 1025});
  p.in.w = one_of({p.in.h, p.in.h, int64_t{33}});
  p.filter.h = one_of({1, 1, 3, 3, 5, 7});
  p.filter.w = one_of({p.filter.h, p.filter.h, p.filter.h, int64_t{1}});
  if (random() % 3 != 0) p.pad = {0, p.filter.h / 2, p.filter.w / 2};
  p.stride.h = p.stride.w = one_of({1, 1, 1, 2, 3});
  p.dilation.h = p.dilation.w = one_of({1, 1, 1, 1, 1, 2});
  if (p.dims == 3) {
    p.in.d = one_of({1, 4, 17});
    p.filter.d = one_of({1, 3});
  }
  p.out = OutputExtent(p).value_or(Extent{});

  p.x.type =
      one_of({DataType::kFp32, DataType::kFp32, DataType::kFp16, DataType::kFp16, DataType::kBf16, DataType::kInt8});
  p.x.layout = one_of({Layout::kNchw, Layout::kNchw, Layout::kNhwc});
  p.y = p.w = p.x;
  if (p.x.type == DataType::kInt8) p.y.type = DataType::kInt32;
  if (random() % 20 == 0) p.y.layout = Layout::kNhwc;
  if (random() % 20 == 0) p.x.cast = DataType::kFp8;
  p.tf32 = p.x.type == DataType::kFp32 && random() % 5 == 0;
  return p;
}

}  // namespace firstpick
