#!/usr/bin/env bash
# Usage: regret_test.sh FIRSTPICK MEASUREMENTS MEASUREMENTS-OF-8-BITS
# The built-in model fits the measurements, and one trained without a fifth of the layers picks well on that fifth.
# The rules carry it over to 8 bits, which it never learns.
set -euo pipefail
firstpick=$1

# expect_regret_within MOST FILE FLAG...
expect_regret_within() {
  local regret
  regret=$("$firstpick" eval --device h200 --json "${@:2}" | grep -o '"regret":[0-9.]*' | sed -n '1s/.*://p')
  echo "regret $regret, at most $1"
  awk -v regret="$regret" -v most="$1" 'BEGIN { exit !(regret >= 1 && regret <= most) }'
}

# expect_estimates_high_enough FEWEST FILE FLAG...
# A GEMM has many close rivals, which must not push its pick's estimate below what was measured.
expect_estimates_high_enough() {
  bzcat "$2" | grep ^gemm >"$TEST_TMPDIR/gemms.txt"
  "$firstpick" rank --device h200 --max 1 --json --batch "$TEST_TMPDIR/gemms.txt" "${@:3}" |
    sed 's/.*"time_high_ms":\([^,]*\),.*/\1/' | paste -d, - <(cut -d: -f2 "$TEST_TMPDIR/gemms.txt") |
    awk -F, -v fewest="$1" '{ above += $2 > $1 }
      END { print above " of " NR " best times are above the interval"; exit !(NR > fewest && above < NR / 10) }'
}

expect_regret_within 1.01 "$2"
expect_regret_within 1.03 "$3"
expect_estimates_high_enough 800 "$3"

"$firstpick" train "$2" --device h200 --holdout 1/5 --out "$TEST_TMPDIR/model.fpm"
expect_regret_within 1.04 "$2" --holdout 1/5 --model "$TEST_TMPDIR/model.fpm"
expect_estimates_high_enough 1000 "$2" --model "$TEST_TMPDIR/model.fpm"
