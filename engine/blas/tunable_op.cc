#include "engine/blas/tunable_op.h"

#include <algorithm>
#include <cmath>

#include "engine/base/status.h"
#include "engine/base/text.h"

namespace firstpick {
namespace {

// A name comes before those that it starts with.
constexpr auto kTorchTypes =
    std::to_array<std::pair<std::string_view, DataType>>({{"Float8_e4m3fnuz", DataType::kFp8Fnuz},
                                                          {"Float8_e5m2fnuz", DataType::kBf8Fnuz},
                                                          {"Float8_e4m3fn", DataType::kFp8},
                                                          {"Float8_e5m2", DataType::kBf8},
                                                          {"BFloat16", DataType::kBf16},
                                                          {"Half", DataType::kFp16},
                                                          {"double", DataType::kFp64},
                                                          {"float", DataType::kFp32},
                                                          {"Float", DataType::kFp32},
                                                          {"tf32", DataType::kFp32}});

absl::StatusOr<DataType> TakeType(std::string_view& rest) {
  for (const auto& [name, type] : kTorchTypes) {
    if (std::string_view after = rest; ConsumePrefix(after, name) && (after.empty() || ConsumePrefix(after, "_"))) {
      rest = after;
      return type;
    }
  }
  return BadInput("%s does not start with a type that firstpick has", Quoted(rest));
}

// "ScaledGemmTunableOp_Float8_e4m3fn_Float8_e5m2_Half_TN"
absl::Status ReadOperation(std::string_view rest, Gemm& p) {
  const std::string_view name = TakeUntil(rest, '_');
  p.tf32 = rest.starts_with("tf32");
  FP_ASSIGN_OR_RETURN(p.type, TakeType(rest));
  if (name == "ScaledGemmTunableOp") {
    FP_ASSIGN_OR_RETURN(p.b_type, TakeType(rest));
    FP_ASSIGN_OR_RETURN(p.c_type, TakeType(rest));
    p.a_scale = p.b_scale = Scale::kTensor;
  } else if (name == "GemmAndBiasTunableOp") {
    p.bias = p.type;
  } else if (name != "GemmTunableOp" && name != "GemmStridedBatchedTunableOp") {
    return BadInput("unknown operation %s", Quoted(name));
  }
  return absl::OkStatus();
}

// "tn_M_N_K", then perhaps "_B_BATCH", "_ld_A_B_C", "_rw_1" and "_bias_TYPE".
absl::Status ReadSizes(std::string_view text, Gemm& p) {
  std::string_view rest = text;
  const std::string transposes = ToLower(TakeUntil(rest, '_'));
  bool ok = transposes.size() == 2 && transposes.find_first_not_of("ntc") == std::string::npos;
  const auto number = [&] {
    const std::optional<int64_t> value = ParseNumber<int64_t>(TakeUntil(rest, '_'));
    ok &= value.has_value();
    return value.value_or(0);
  };
  for (int64_t* const size : {&p.m, &p.n, &p.k}) *size = number();
  if (ConsumePrefix(rest, "B_")) p.batch = number();
  if (ConsumePrefix(rest, "ld_")) number(), number(), number();
  if (ConsumePrefix(rest, "rw_") && number() != 0) p.a_scale = p.b_scale = Scale::kVector;
  if (!ConsumePrefix(rest, "bias_None") && ConsumePrefix(rest, "bias_")) {
    FP_ASSIGN_OR_RETURN(p.bias, TakeType(rest));
  }
  if (!ok || !rest.empty()) return BadInput("expected sizes such as tn_200_100_20, found %s", Quoted(text));
  p.transpose_a = transposes[0] != 'n';
  p.transpose_b = transposes[1] != 'n';
  return Validate(p);
}

}  // namespace

bool IsTunableOpRow(std::string_view text) {
  ConsumePrefix(text, "\"");
  if (ConsumePrefix(text, "Validator")) return text.find_first_of("\",;\t") == 0;
  return (text.starts_with("Gemm") || text.starts_with("ScaledGemm")) && TakeUntil(text, '_').ends_with("TunableOp");
}

absl::StatusOr<BlasLine> ParseTunableOpRow(std::string_view text) {
  // A spreadsheet may have quoted the cells, or parted them in another way and written a decimal comma.
  const size_t first = text.find_first_of(",;\t");
  const char separator = first == std::string_view::npos ? ',' : text[first];
  std::array<std::string, 4> cells;
  for (std::string& cell : cells) {
    cell = Trim(TakeUntil(text, separator));
    std::erase(cell, '"');
  }
  BlasLine line{.is_tunable_op = true};
  if (cells[0] == "Validator") {
    if (cells[1] == "GCN_ARCH_NAME") line.device = cells[2];
    return line;
  }
  Gemm p{.column_major = true};
  FP_RETURN_IF_ERROR(ReadOperation(cells[0], p));
  FP_RETURN_IF_ERROR(ReadSizes(cells[1], p));
  line.problems = {p};
  std::ranges::replace(cells[3], ',', '.');
  const std::optional<double> time_ms = ParseNumber<double>(cells[3]);
  if (!time_ms && (cells[2] == "Default" || cells[2].starts_with("Gemm_"))) {
    return BadInput("expected a time, found %s", Quoted(cells[3]));
  }
  if (time_ms && *time_ms > 0 && std::isfinite(*time_ms)) {
    line.kernel = cells[2];
    line.time_ms = *time_ms;
  }
  return line;
}

}  // namespace firstpick
