#include "engine/run/backend.h"

#include "engine/base/status.h"
#include "engine/device/device.h"

namespace firstpick {

std::string BackendInfo::DeviceName() const {
  Device device;
  device.architecture = architecture;
  device.units = units;
  device.xnack = xnack;
  return device.Name();
}

absl::Status CheckRunnable(const Problem& problem) {
  FP_RETURN_IF_ERROR(Validate(problem));
  const DataType type = InputType(problem);
  if (type != DataType::kFp32 && type != DataType::kFp16 && type != DataType::kBf16) {
    return BadInput("backends run fp32, fp16 and bf16, not %s", kDataTypeNames[static_cast<size_t>(type)]);
  }
  const auto* const p = std::get_if<Convolution>(&problem);
  if (p == nullptr) {
    return std::get<Gemm>(problem).HasMixedTypes() ? BadInput("backends run only GEMMs of one type, summed in fp32")
                                                   : absl::OkStatus();
  }
  for (const Tensor& tensor : {p->x, p->w, p->y}) {
    if (tensor.type != type || tensor.cast) return BadInput("backends run only tensors of one type, without casts");
    if (tensor.layout != Layout::kNchw && tensor.layout != Layout::kNhwc) {
      return BadInput("backends run only the layouts NCHW, NHWC, NCDHW and NDHWC");
    }
  }
  return absl::OkStatus();
}

}  // namespace firstpick
