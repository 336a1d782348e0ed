#!/usr/bin/env bash
# Usage: observe.sh FIRSTPICK FIXTURE
# Prints what a program makes of a fixture, less all that later releases are free to change. A fixture's expected.txt
# is this output, from the release that made it.
set -euo pipefail
program=$1
fixture=$(dirname "$0")/$2

# solutions PATTERN FIELDS RANK-ARGUMENT...: those fields of each solution that matches.
solutions() {
  echo "# ${*:3}" | sed "s|$fixture/||g"
  env -i MIOPEN_SYSTEM_DB_PATH=/nonexistent "${variables[@]}" "$program" rank --json "${@:3}" |
    grep -oE '\{"solver":[^}]*' | { grep -E "$1" || true; } | while read -r solution; do
    grep -oE "\"(solver|$2)\":[^,]*" <<<"$solution" | paste -sd ' '
  done | LC_ALL=C sort
}
variables=()

case $2 in
  model-*)
    # Within the data, beyond it, and of a type that it lacks; by the base and by the model adapted from it.
    for problem in "conv -n 4 -c 24 -k 96 -H 28 -W 28" "convfp16 -n 16 -c 128 -k 32 -H 112 -W 112" \
      "convfp16 -n 256 -c 1024 -k 1024 -H 200 -W 200" "convbfp16 -n 1 -c 8 -k 8 -H 14 -W 14"; do
      for device in gfx90a:104/3.3 gfx942:304/3.5; do
        solutions '"(GemmFwdRest|ConvDirectNaiveConvFwd)"' 'time_ms|source' --model "$fixture/adapted.fpm" \
          --device "${device%/*}" --miopen-version "${device#*/}" "$problem -p 1 -q 1 -F 1"
      done
    done
    ;;
  rules-1)
    frozen() { solutions Frozen 'id|algorithm|time_ms|workspace_bytes|needs_compile' --no-model --rules "$fixture/." "$@"; }
    for version in 2.20 3.2 3.5 3.6; do frozen --device gfx942 --miopen-version $version "convfp16 -n 7 -c 8 -k 9 -F 1"; done
    frozen --device gfx908 --miopen-version 3.5 "convfp16 -n 2 -c 8 -k 9 -F 1"
    frozen --device gfx90a --miopen-version 3.4 "conv -n 16 -c 8 -k 8 -F 1"
    frozen --device gfx90a --miopen-version 3.5 "conv -n 16 -c 8 -k 8 -I NHWC -f NHWC -O NHWC -F 4"
    frozen --device gfx90a --miopen-version 3.5 --deterministic "conv -n 16 -c 8 -k 8 -F 4"
    frozen --device gfx942 --catalog miopen gemm-64x32x16-2-NN-FP16
    variables=(MIOPEN_DEBUG_FROZEN=0 MIOPEN_DEBUG_FROZEN_OPT_IN=1)
    frozen --device gfx942 --miopen-version 3.5 "convfp16 -n 7 -c 8 -k 9 -F 1"
    ;;
  side-file-*)
    # The first record was measured, and the others are predictions.
    for batch in 2 4 8; do
      solutions user-db time_ms --db "$fixture/gfx942130.HIP.3_5_1_frozen.ufdb.txt" \
        "64-56-56-3x3-64-56-56-$batch-1x1-1x1-1x1-0-NCHW-FP16-F"
    done
    ;;
esac
