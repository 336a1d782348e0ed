// Asks libMIOpen's immediate mode about each problem on standard input.
// In:  dims type nhwc direction(0 F, 1 B, 2 W) n c k groups, then for each axis: size filter pad stride dilation.
// Out: status, microseconds, then id:time:workspace for each solution. With an argument, workspace is asked per solver.
#define __HIP_PLATFORM_AMD__
#define MIOPEN_BETA_API
#include <miopen/miopen.h>

#include <chrono>
#include <cstdio>
#include <vector>

using Ints = std::vector<int>;

static miopenTensorDescriptor_t Tensor(int type, bool channels_last, Ints sizes) {
  miopenTensorDescriptor_t tensor;
  miopenCreateTensorDescriptor(&tensor);
  const int rank = sizes.size();
  std::vector<size_t> lengths(sizes.begin(), sizes.end()), strides(rank);
  size_t stride = 1;
  if (channels_last) strides[1] = 1, stride = lengths[1];
  for (int i = rank - 1; i >= 2; --i) strides[i] = stride, stride *= lengths[i];
  if (!channels_last) strides[1] = stride, stride *= lengths[1];
  strides[0] = stride;
  miopenSetTensorDescriptorV2(tensor, miopenDataType_t(type), rank, lengths.data(), strides.data());
  return tensor;
}

int main(int argc, char**) {
  miopenHandle_t handle;
  if (miopenCreateWithStream(&handle, nullptr)) return 1;
  for (int dims, type, nhwc, direction, n, c, k, groups;
       scanf("%d %d %d %d %d %d %d %d", &dims, &type, &nhwc, &direction, &n, &c, &k, &groups) == 8;) {
    Ints xs{n, c}, ws{k, c / groups}, ys{n, k}, pads(dims), strides(dims), dilations(dims);
    for (int i = 0, size, filter; i < dims; ++i) {
      if (scanf("%d %d %d %d %d", &size, &filter, &pads[i], &strides[i], &dilations[i]) != 5) return 1;
      xs.push_back(size), ws.push_back(filter);
      ys.push_back((size + 2 * pads[i] - dilations[i] * (filter - 1) - 1) / strides[i] + 1);
    }
    auto x = Tensor(type, nhwc, xs), w = Tensor(type, nhwc, ws), y = Tensor(type, nhwc, ys);
    miopenConvolutionDescriptor_t conv;
    miopenCreateConvolutionDescriptor(&conv);
    miopenInitConvolutionNdDescriptor(conv, dims, pads.data(), strides.data(), dilations.data(), miopenConvolution);
    miopenSetConvolutionGroupCount(conv, groups);

    const auto list = direction == 0   ? miopenConvolutionForwardGetSolution
                      : direction == 1 ? miopenConvolutionBackwardDataGetSolution
                                       : miopenConvolutionBackwardWeightsGetSolution;
    const auto workspace = direction == 0   ? miopenConvolutionForwardGetSolutionWorkspaceSize
                           : direction == 1 ? miopenConvolutionBackwardDataGetSolutionWorkspaceSize
                                            : miopenConvolutionBackwardWeightsGetSolutionWorkspaceSize;
    const auto first = direction == 0 ? w : y, second = direction == 1 ? w : x;
    const auto result = direction == 0 ? y : direction == 1 ? x : w;
    miopenConvSolution_t solutions[128];
    size_t count = 0;
    const auto start = std::chrono::steady_clock::now();
    const int status = list(handle, first, second, conv, result, 128, &count, solutions);
    printf("%d %.1f", status,
           std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count());
    for (size_t i = 0; status == 0 && i < count; ++i) {
      auto& s = solutions[i];
      if (argc > 1 && workspace(handle, first, second, conv, result, s.solution_id, &s.workspace_size)) continue;
      printf(" %lu:%g:%zu", s.solution_id, s.time, s.workspace_size);
    }
    puts("");
    for (auto tensor : {x, w, y}) miopenDestroyTensorDescriptor(tensor);
    miopenDestroyConvolutionDescriptor(conv);
  }
}
