#!/usr/bin/env bash
# The walkthrough, on the unpacked archive. Which kernel wins depends on the machine, and is not checked.
# shellcheck source=tests/testing.sh
source tests/testing.sh
example=$source_root/examples/own_solvers
tar -xzf "$source_root/tools/package/firstpick-without-level-zero.tar.gz"
tiny() { firstpick/bin/firstpick "$1" --catalog tiny --rules "$example/rules" --device cpu:1 "${@:2}"; }

# TinyDots takes all 80 problems, and each of the others three in four.
expect 0 "200 verified and timed, 0 too slow to try, 0 refused, 0 wrong" "$example/walkthrough.sh" firstpick
[[ $(grep -cE '^ +[1-3] +Tiny.* rule$' <<<"$output") == 3 ]] || fail "the rules do not list three solvers: $output"
[[ $(grep -cE '^ +[1-3] +Tiny.* model$' <<<"$output") == 3 ]] || fail "the model does not time three solvers: $output"

expect 0 '"workspace_bytes":11520' tiny run --backend tiny --plugin-path . --no-cache --solver TinyPacked --verify --json \
  gemm-100x40x72-1-NN-FP32
expect 0 "whole_vectors" tiny explain --all gemm-100x41x72-1-NN-FP32
# No built-in solver is in the catalogue, and a slip in a name makes no new one.
expect 1 '"solutions":[]' tiny rank --json gemm-100x40x72-1-NN-FP16
expect 2 "unknown catalogue 'natve'; did you mean 'native'?" tiny rank --catalog natve gemm-8x8x8-1-NN-FP32
expect 2 "unknown catalogue" tiny rank --catalog ../rules/tiny gemm-8x8x8-1-NN-FP32
