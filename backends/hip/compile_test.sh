#!/usr/bin/env bash
# Usage: compile_test.sh ARCHITECTURE PROGRAM.cl...
# Compiles each program as HIP, and checks that its assembly has each of its kernels.
set -euo pipefail
architecture=$1
shift
assembly=$TEST_TMPDIR/program.s

for program in "$@"; do
  clang-19 -x hip --offload-arch="$architecture" --cuda-device-only --no-gpu-bundle-output -nogpuinc -nogpulib \
    -std=c++17 -O2 -Wall -Werror -Wno-unused-function -S "$program" -o "$assembly"
  while read -r kernel; do
    grep -q "\.amdhsa_kernel $kernel\$" "$assembly" || { echo "$program lacks $kernel" && exit 1; }
  done < <(sed -n 's/^KERNEL \([A-Za-z]*\)(.*/\1/p' "$program")
  if [[ $program == */matrix_* ]]; then
    grep -q v_mfma_f32_16x16x16 "$assembly" || { echo "$program has no MFMA instruction" && exit 1; }
  fi
done
echo "$# programs compile for $architecture"
