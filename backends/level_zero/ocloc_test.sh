#!/usr/bin/env bash
# Usage: ocloc_test.sh MODULE.spv...
# Intel's compiler must turn each module into code for PVC.
set -euo pipefail
for module in "$@"; do
  name=$(basename "$module" .spv)
  ocloc compile -q -file "$module" -spirv_input -device pvc -options -ze-opt-greater-than-4GB-buffer-required \
    -out_dir "$TEST_TMPDIR/$name"
  test -s "$(find "$TEST_TMPDIR/$name" -name '*.bin')"
done
