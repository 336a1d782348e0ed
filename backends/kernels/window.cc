#include "backends/kernels/window.h"

namespace firstpick::kernels {
namespace {

constexpr int64_t kMostWeights = 4096;  // as in sliding.cl

// The most threads side by side, up to 16, that the runs of channels divide among with little left over.
int64_t LanesFor(int64_t runs, int64_t weights_in_run) {
  int64_t lanes = 16;
  while (lanes > 1 && (lanes * weights_in_run > kMostWeights || 8 * RoundUp(runs, lanes) > 9 * runs)) lanes /= 2;
  return lanes;
}

}  // namespace

Sliding SlidingOf(const Product& p, int64_t span, int64_t rows) {
  Window w{};
  w.channels = p.batch;
  w.images = Int(CountOfDigit(p.m, 4));
  w.result_origin = p.origin[2], w.filter_origin = p.origin[1];
  const int pixel_stride = p.along_batch ? p.batch : 1;
  // Channels-first, the window slides down, so that neighbouring threads take neighbouring columns.
  const size_t along = p.along_batch ? 0 : 1;
  int64_t patches = w.images;
  for (size_t i = 0; i < 2; ++i) {
    const size_t axis = i ^ along, digit = axis + 1;
    w.taps[i] = p.k.length > 0 ? p.k.radix[digit].value : 0;
    // A filter that runs backwards is read from its last tap.
    const int back = p.k.step[axis] < 0 && w.taps[i] > 0 ? w.taps[i] - 1 : 0;
    w.size[i] = p.bound[axis];
    w.results[i] = p.m.radix[digit].value;
    w.corner[i] = p.corner[axis] - back;
    w.image_stride[i] = axis == 0 ? pixel_stride : pixel_stride * p.bound[0];
    w.result_stride[i] = p.m.stride[1][digit];
    w.filter_stride[i] = back > 0 ? -p.k.stride[1][digit] : p.k.stride[1][digit];
    w.filter_origin += back * p.k.stride[1][digit];
    w.patches[i] = DivisorOf(CeilDiv(w.results[i], i == 0 ? span : rows));
    patches *= w.patches[i].value;
  }
  w.row_step = p.m.step[1 - along];
  w.image_stride[2] = Int(p.batch_stride[0]), w.image_stride[3] = p.m.stride[0][4];
  w.result_stride[2] = Int(p.batch_stride[2]), w.result_stride[3] = p.m.stride[1][4];
  w.filter_stride[2] = Int(p.batch_stride[1]);

  const int64_t run = p.along_batch && p.c_along_n && p.batch % 4 == 0 ? 4 : 1;
  const int64_t lanes = p.along_batch ? LanesFor(p.batch / run, run * p.k.length) : 1;
  w.lanes = DivisorOf(lanes);
  w.sets = DivisorOf(CeilDiv(p.batch / run, lanes));
  const int step = p.m.step[along], at_once = step == 1 && w.taps[0] > 3 ? 7 : 3;
  const int rows_at_once = run == 4 && at_once == 3 && step == 1 ? 3 : 1;
  return {w, std::to_string(100 * run + int64_t{10} * at_once + step), patches,
          CeilDiv(w.taps[0], at_once) * CeilDiv(w.taps[1], rows_at_once)};
}

}  // namespace firstpick::kernels
