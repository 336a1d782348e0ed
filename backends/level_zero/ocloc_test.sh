#!/usr/bin/env bash
# Usage: ocloc_test.sh MODULE.spv...
# Intel's compiler must turn each module into code for PVC. That of a module for matrix units must have the DPAS
# instruction, and no register spilled to memory. Nor may the pipelined kernel spill in FP32.
set -euo pipefail
for module in "$@"; do
  name=$(basename "$module" .spv)
  folder=$TEST_TMPDIR/$name
  flags=-ze-opt-greater-than-4GB-buffer-required
  [[ $name != pipelined_* ]] || flags+=" -ze-opt-large-register-file"
  IGC_ShaderDumpEnable=1 IGC_DumpToCustomDir=$folder ocloc compile -q -file "$module" -spirv_input -device pvc \
    -options "$flags" -out_dir "$folder"
  test -s "$(find "$folder" -maxdepth 1 -name "$name*.bin")"
  [[ $name == dpas_* || $name == pipelined_* ]] || continue
  [[ $name == *_fp32 ]] || grep -q 'dpas\.8x8' "$folder"/*.asm || { echo "$name has no DPAS instruction" && exit 1; }
  for listing in "$folder"/*.asm; do
    # After a spill the compiler tries again, and keeps the second attempt.
    [[ ! -e ${listing/_simd/_1_simd} ]] || continue
    if grep 'spill size' "$listing"; then echo "$name keeps values in memory" && exit 1; fi
  done
done
