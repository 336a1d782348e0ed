#!/usr/bin/env bash
# Usage: join_programs.sh PROGRAM.cl...
# Prints the programs as one C++ file, each in a namespace of its own, and the FindKernel that finds their kernels.
set -euo pipefail

echo '#include "backends/cpu/work_item.h"'
for file in "$@"; do
  cat <<END
#define KERNEL static void
#define SHARED static thread_local
#define THREAD (firstpick::cpu::work_item.thread)
#define BLOCK (firstpick::cpu::work_item.block)
#define BLOCKS (firstpick::cpu::work_item.blocks)
#define BARRIER() firstpick::cpu::Barrier()
namespace $(basename "$file" .cl) {
$(<"$file")
}
END
  sed -En 's/^#define (\w+).*/#undef \1/p' "$file"
done

echo 'firstpick::cpu::Kernel firstpick::cpu::FindKernel(std::string_view program, std::string_view name) {'
for file in "$@"; do
  program=$(basename "$file" .cl)
  sed -En "s/^(WAVE_SIZE )?KERNEL (\w+).*/  if (program == \"$program\" \&\& name == \"\2\") return Erased<$program::\2>;/p" "$file"
done
printf '  return nullptr;\n}\n'
