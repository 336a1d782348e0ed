#!/usr/bin/env bash
# Usage: regret_test.sh FIRSTPICK MEASUREMENTS
# The built-in model fits the measurements, and one trained without a fifth of the layers picks well on that fifth.
set -euo pipefail
firstpick=$1
data=("$2" --device h200)

expect_regret_within() {
  local most=$1 regret
  shift
  regret=$("$firstpick" eval "${data[@]}" --json "$@" | grep -o '"regret":[0-9.]*' | sed -n '1s/.*://p')
  echo "regret $regret, at most $most"
  awk -v regret="$regret" -v most="$most" 'BEGIN { exit !(regret >= 1 && regret <= most) }'
}

expect_regret_within 1.01
"$firstpick" train "${data[@]}" --holdout 1/5 --out "$TEST_TMPDIR/model.fpm"
expect_regret_within 1.04 --holdout 1/5 --model "$TEST_TMPDIR/model.fpm"

# A GEMM has many close rivals, which must not push its pick's estimate below what was measured.
bzcat "$2" | grep ^gemm >"$TEST_TMPDIR/gemms.txt"
"$firstpick" rank --device h200 --model "$TEST_TMPDIR/model.fpm" --max 1 --json --batch "$TEST_TMPDIR/gemms.txt" |
  sed 's/.*"time_high_ms":\([^,]*\),.*/\1/' | paste -d, - <(cut -d: -f2 "$TEST_TMPDIR/gemms.txt") |
  awk -F, '{ above += $2 > $1 } END { print above " of " NR " best times are above the interval"; exit !(NR > 1000 && above < NR / 10) }'
