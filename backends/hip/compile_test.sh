#!/usr/bin/env bash
# Usage: compile_test.sh ARCHITECTURE INSTRUCTION PROGRAM.cl...
# Compiles each program as HIP. Its assembly must have each of its kernels, the matrix INSTRUCTION if it is written for
# a matrix unit, and no register spilled to memory. The pipelined kernel must have the main loop that was meant.
set -euo pipefail
architecture=$1
instruction=$2
shift 2
assembly=$TEST_TMPDIR/program.s

for program in "$@"; do
  # The pipelined kernel is told its layout. This one has both ways into shared memory, and a window if any solver does.
  plain=0
  [[ $program != *x256_* && $program != *_fp32.cl ]] || plain=1
  clang-19 -x hip --offload-arch="$architecture" --cuda-device-only --no-gpu-bundle-output -nogpuinc -nogpulib \
    -std=c++17 -O3 -Wall -Werror -Wno-unused-function -DPLAIN=$plain -DA_ALONG_K=1 -DB_ALONG_K=0 \
    -S "$program" -o "$assembly"
  while read -r kernel; do
    grep -q "\.amdhsa_kernel $kernel\$" "$assembly" || { echo "$program lacks $kernel" && exit 1; }
  done < <(sed -En 's/^(WAVE_SIZE )?KERNEL (\w+).*/\2/p' "$program")
  if grep -q MultiplyFragment "$program"; then
    grep -q "$instruction" "$assembly" || { echo "$program has no $instruction" && exit 1; }
  fi
  if [[ $program == */pipelined_*16.cl ]]; then
    # One barrier in a step, and wide reads that are under way while the step before is multiplied.
    loop=$(awk -f backends/hip/main_loop.awk "$assembly")
    [[ $loop =~ ^(M+w*Bw*L+|w*Bw*L+M+)$ ]] || { echo "the main loop of $program is $loop" && exit 1; }
  fi
  grep -q '\.vgpr_spill_count:' "$assembly"
  if grep -E '\.(vgpr_spill_count|private_segment_fixed_size): +[1-9]' "$assembly"; then
    echo "$program keeps values in memory" && exit 1
  fi
done
echo "$# programs compile for $architecture"
