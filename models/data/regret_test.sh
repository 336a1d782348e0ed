#!/usr/bin/env bash
# Usage: regret_test.sh FIRSTPICK MEASUREMENTS
# The built-in model fits the measurements, and one trained without a fifth of the layers picks well on that fifth.
set -euo pipefail
firstpick=$1
data=("$2" --device h100)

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
