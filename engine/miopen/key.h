// The canonical text of a problem: MIOpen's find-db key, a key of the same spirit for a GEMM, or a declared one.
//
//   64-56-56-3x3-128-28-28-16-1x1-2x2-1x1-0-NCHW-FP16-F
//   gemm-4096x1024x512-1-NT-FP16
//   gemm-4096x1024x512-1-NT-FP8_col_bBF8_cFP16_accFP16
//   gemm-4096x1024x512-1-NT-FP8FNUZ_cBF16_biasBF16_saVector_sbTensor_scTensor
//   rmsnorm:4096x8192-FP16
//
// In a backward key "in" is y and "out" is x. That exchange happens here and nowhere else.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "engine/problem/problem.h"

namespace firstpick {

// Gives a valid problem. The error states the cause without repeating the key.
absl::StatusOr<Problem> ParseKey(std::string_view key);

// Whether the text starts as the key of a declared operation does: a name in lower case, a colon, and no space after
// it.
bool StartsAsDeclaredKey(std::string_view text);
// As keys spell it: "FP8FNUZ".
std::string_view KeyNameOf(DataType type);

void AppendKey(std::string& out, const Problem& problem);
std::string FormatKey(const Problem& problem);

// "NCHW", "NDHWC" and so on, as keys and driver commands spell them.
std::string_view LayoutName(Layout layout, int dims);
std::optional<Layout> ParseLayout(std::string_view name, int dims);

}  // namespace firstpick
