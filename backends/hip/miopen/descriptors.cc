#include "backends/hip/miopen/descriptors.h"

namespace firstpick::miopen {

Descriptors::Descriptors(const Api& api, const Shape& shape) : api_(api), pass_(shape.pass) {
  for (const Role role : {kX, kW, kY}) {
    const TensorShape& t = shape.tensors[role];
    ok_ = ok_ && api.create_tensor(&tensors_[role]) == kSuccess &&
          (t.layout < 0
               ? api.set_tensor(tensors_[role], t.type, t.rank, t.lengths.data(), t.strides.data())
               : api.set_tensor_in_layout(tensors_[role], t.type, t.layout, t.lengths.data(), t.rank)) == kSuccess;
  }
  const Geometry& g = shape.geometry;
  ok_ = ok_ && api.create_convolution(&convolution_) == kSuccess &&
        api.set_convolution(convolution_, g.dims, g.pads.data(), g.strides.data(), g.dilations.data(), g.mode) ==
            kSuccess &&
        api.set_groups(convolution_, g.groups) == kSuccess &&
        (g.alternative_fp16 < 0 || api.set_attribute(convolution_, kAlternativeFp16, g.alternative_fp16) == kSuccess) &&
        (g.deterministic == 0 || api.set_attribute(convolution_, kDeterministic, g.deterministic) == kSuccess) &&
        (g.math_type < 0 || api.set_attribute(convolution_, kMathType, g.math_type) == kSuccess);
}

Descriptors::~Descriptors() {
  for (Object tensor : tensors_) {
    if (tensor != nullptr) api_.destroy_tensor(tensor);
  }
  if (convolution_ != nullptr) api_.destroy_convolution(convolution_);
}

Call Descriptors::On(Object handle) const {
  const auto [first, second, result] = RolesOf(pass_);
  return {pass_, handle, tensors_[first], tensors_[second], convolution_, tensors_[result]};
}

std::optional<size_t> WorkspaceOf(const Api& api, const Call& call, uint64_t id) {
  size_t bytes = 0;
  return call(api.of(call.pass).solver_workspace, id, &bytes) == kSuccess ? std::optional(bytes) : std::nullopt;
}

std::vector<uint64_t> ListedSolvers(const Api& api, const Call& call) {
  std::vector<ListedSolution> listed(kMostSolvers);
  size_t count = 0;
  if (call(api.of(call.pass).list, listed.size(), &count, listed.data()) != kSuccess) count = 0;
  std::vector<uint64_t> ids(count);
  for (size_t i = 0; i < count; ++i) ids[i] = listed[i].id;
  return ids;
}

bool QueryChecksSolver(const Api& api, Object handle, Shape shape, uint64_t id) {
  constexpr uint64_t kNaiveSolver = 85;  // it is never checked, so a refusal of it has another cause
  for (TensorShape& tensor : shape.tensors) tensor.type = kInt32;
  const Descriptors impossible(api, shape);
  return impossible.ok() && !WorkspaceOf(api, impossible.On(handle), id) &&
         WorkspaceOf(api, impossible.On(handle), kNaiveSolver);
}

int RunById(const Api& api, const Call& call, const Buffers& buffers, uint64_t id) {
  return api.of(call.pass).immediate(call.handle, call.first, buffers.first, call.second, buffers.second,
                                     call.convolution, call.result, buffers.result, buffers.workspace,
                                     buffers.workspace_bytes, id);
}

}  // namespace firstpick::miopen
