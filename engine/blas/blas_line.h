// GEMMs as AMD's BLAS libraries and PyTorch write them down, one a line. All are column-major.
//
//   hipblaslt-bench -m 4096 -n 64 -k 1024 --transA T --a_type f8_r ...       HIPBLASLT_LOG_MASK=32
//   ./rocblas-bench -f gemm_ex -m 4096 -n 64 -k 1024 --transposeA T ...      ROCBLAS_LAYER=2
//   - { function: matmul, M: 4096, N: 64, K: 1024, ..., call_count: 7 }      HIPBLASLT_LOG_MASK=64, ROCBLAS_LAYER=4
//   GemmTunableOp_Half_TN,tn_4096_64_1024,Gemm_Rocblas_21,0.0079             TunableOp
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/problem/problem.h"

namespace firstpick {

struct BlasLine {
  std::vector<Problem> problems = {};  // valid; none for another function, or for a line of TunableOp's heading
  std::optional<int64_t> calls = {};   // of a profile, which sums up a run
  bool is_tunable_op = false;
  std::string device = {};  // as TunableOp's heading names it
  std::string kernel = {};  // that TunableOp chose, with its time
  double time_ms = 0;
  bool has_devices_fp8 = false;  // it says f8_r or bf8_r, which is FNUZ on MI300 and OCP's format elsewhere
};

// A type of 8 bits in FNUZ or else in OCP's format; any other as it is.
DataType InFp8Format(DataType type, bool fnuz);

// Quick enough for every line of a log.
bool IsBlasLine(std::string_view text);
// `text` must pass IsBlasLine.
absl::StatusOr<BlasLine> ParseBlasLine(std::string_view text);

}  // namespace firstpick
