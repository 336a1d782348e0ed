#include "engine/run/backend.h"

#include "engine/base/status.h"
#include "engine/device/device.h"

namespace firstpick {
namespace {

std::string_view NameOf(DataType type) { return kDataTypeNames[static_cast<size_t>(type)]; }
bool IsWideFloat(DataType type) { return type <= DataType::kBf16; }

absl::Status CheckGemm(const Gemm& p) {
  const auto [a, b, c, accumulator] = p.types();
  const bool exact = c == DataType::kInt32;
  if (exact && (a != DataType::kInt8 || b != a || p.HasScales() || p.bias.value_or(c) != c)) {
    return BadInput("backends give int32 only from int8, with no scales and no bias but of int32");
  }
  for (const DataType type : {a, b, exact ? a : c}) {
    if (!IsWideFloat(type) && SizeOf(type) > 1) return BadInput("backends run no GEMM of %s", NameOf(type));
  }
  for (const DataType type : {accumulator, p.bias.value_or(accumulator)}) {
    if (!IsWideFloat(type) && type != DataType::kInt32) return BadInput("backends add nothing in %s", NameOf(type));
  }
  if (p.a_scale == Scale::kBlock || p.b_scale == Scale::kBlock) return BadInput("backends apply no block scales");
  return absl::OkStatus();
}

}  // namespace

std::string BackendInfo::DeviceName() const {
  Device device;
  device.architecture = architecture;
  device.units = units;
  device.xnack = xnack;
  return device.Name();
}

absl::Status CheckRunnable(const Problem& problem) {
  FP_RETURN_IF_ERROR(Validate(problem));
  if (std::holds_alternative<Declared>(problem)) return BadInput("backends run only convolutions and GEMMs");
  const auto* const p = std::get_if<Convolution>(&problem);
  if (p == nullptr) return CheckGemm(std::get<Gemm>(problem));
  const DataType type = p->x.type;
  if (!IsWideFloat(type)) return BadInput("backends run convolutions of fp32, fp16 and bf16, not %s", NameOf(type));
  for (const Tensor& tensor : {p->x, p->w, p->y}) {
    if (tensor.type != type || tensor.cast) return BadInput("backends run only tensors of one type, without casts");
    if (tensor.layout != Layout::kNchw && tensor.layout != Layout::kNhwc) {
      return BadInput("backends run only the layouts NCHW, NHWC, NCDHW and NDHWC");
    }
  }
  return absl::OkStatus();
}

}  // namespace firstpick
