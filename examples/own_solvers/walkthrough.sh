#!/usr/bin/env bash
# Usage: walkthrough.sh PREFIX
# Takes the kernels of plugin.c from rules to a learned pick, with the firstpick that is installed under PREFIX.
# Writes into the current folder.
set -euo pipefail
prefix=${1:?Usage: walkthrough.sh PREFIX}
here=$(dirname "$0")
firstpick=$prefix/bin/firstpick
tiny=(--catalog tiny --rules "$here/rules" --device cpu:1)
backend=(--backend tiny --plugin-path . --no-cache)

cc -O2 -shared -fPIC -I "$prefix/include" "$here/plugin.c" -o libfirstpick_tiny.so

echo "== The rules alone"
"$firstpick" rank "${tiny[@]}" gemm-100x40x72-1-NN-FP32

echo "== Verify and time each kernel"
printf '%s\n' gemm-{1,4,16,64,256}x{4,16,64,256}x{8,30,64,256}-1-NN-FP32 >problems.txt
"$firstpick" tune "${tiny[@]}" "${backend[@]}" --batch problems.txt --out measured.txt

echo "== Learn"
"$firstpick" train "${tiny[@]}" measured.txt --out tiny.fpm

echo "== Rank and run a problem that was not measured"
"$firstpick" rank "${tiny[@]}" --model tiny.fpm gemm-100x40x72-1-NN-FP32
"$firstpick" run "${tiny[@]}" "${backend[@]}" --model tiny.fpm --verify gemm-100x40x72-1-NN-FP32
