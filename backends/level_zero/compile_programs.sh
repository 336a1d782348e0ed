#!/usr/bin/env bash
# Usage: compile_programs.sh FOLDER PROGRAM.cl...
# Writes each program's SPIR-V to FOLDER/PROGRAM.spv, and all of them to FOLDER/modules.pack, each after a line with
# its name and size.
set -euo pipefail
folder=$1
shift

for tool in clang-15 llvm-spirv-15; do
  command -v "$tool" >/dev/null || { echo "$tool was not found. On Debian: apt-get install $tool" >&2; exit 1; }
done
for file in "$@"; do
  name=$(basename "$file" .cl)
  # The driver optimises: LLVM's own passes make instructions that SPIR-V lacks.
  clang-15 -cl-std=CL1.2 -target spir64 -O2 -Xclang -disable-llvm-passes -emit-llvm -c "$file" -o - |
    llvm-spirv-15 --spirv-max-version=1.2 --spirv-ext=+SPV_INTEL_subgroups -o "$folder/$name.spv"
  echo "$name $(wc -c <"$folder/$name.spv")"
  cat "$folder/$name.spv"
done >"$folder/modules.pack"
