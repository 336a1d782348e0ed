#!/usr/bin/env bash
# Usage: interface.sh FIRSTPICK TESTDATA
# Prints each command's flags, and the fields of its JSON. interface.txt has those that commit 590fad6 released.
set -euo pipefail
program=$1 data=$2
system=$data/find_dbs/gfx942130.HIP.fdb.txt user=$data/find_dbs/gfx942130.HIP.3_5_1_0a1b2c3d.ufdb.txt
problem=40-30-30-3x3-72-30-30-6-1x1-1x1-1x1-0-NCHW-FP16-F
echo "MIOpenDriver convfp16 -n 2 -F 1" >log.txt
echo gemm-8x8x8-1-NN-FP32 >gemm.txt
for batch in {1..9}; do
  echo "8-8-8-3x3-8-6-6-$batch-0x0-1x1-1x1-0-NCHW-FP32-F=GemmFwdRest:$batch,10368,miopenConvolutionFwdAlgoGEMM"
done >measured.txt

# show COMMAND ARGUMENT...
show() {
  local command
  read -ra command <<<"$1"
  "$program" "${command[@]}" --help | grep -oE '^  (-.,)?--[a-z-]+' | sed "s/.*--/$1 --/"
  { "$program" "${command[@]}" --json "${@:2}" 2>/dev/null || true; } | grep -oE '[{,]"[a-z_0-9]+":' | sed "s/^./$1 /"
}

{
  show rank --db "$system" $problem
  show explain --db "$system" --max-workspace 0 $problem
  show report log.txt --device mi300x
  show export log.txt --device mi300x --all --build 3.5.1.0a1b2c3d --out exported
  show eval "$system" --miopen-version 3.3
  show train measured.txt --device mi300x --out model.fpm
  show "db audit" "$user"
  show "db diff" "$system" "$user"
  show "db merge" "$system" "$user" --out merged.txt
  show "db repair" "$user" --out repaired.txt
  show run --backend cpu --verify gemm-8x8x8-1-NN-FP32
  show tune --backend cpu --batch gemm.txt --out tuned.txt
  show devices
  show solvers --device mi300x
} | LC_ALL=C sort -u
