#!/usr/bin/env bash
# A kernel with 200 configurations is learned from a table that times a tenth of them on each problem.
# shellcheck source=tests/testing.sh
source tests/testing.sh
firstpick=$source_root/cli/firstpick

mkdir -p rules/mine
cat >rules/mine/gemm.yaml <<'EOF'
format: 1
solvers:
  - name: Tiled
    id: 1
    algorithm: GEMM
    operation: gemm
    needs_compile: false
    parameters: {stages: [2, 3], rows: [16, 32, 64, 128, 256], parts: [1, 2, 4, 8], columns: [16, 32, 64, 128, 256]}
    require: [is_fp16]
    workspace: if parts > 1 then 4 * parts * gemm_m * gemm_n else 0
    estimate: 1.0
EOF
# Made-up times, of a kind that the model's cost terms do not share: small tiles run several blocks on a unit at a lower
# rate, a third stage hides latency but takes room, and each time is off by up to 3%.
timings() {
  awk -v seed="$1" -v problems="$2" -v share="$3" 'function up(x) { return x == int(x) ? x : int(x) + 1 }
    function draw() { seed = seed * 16807 % 2147483647; return seed / 2147483647 }
    BEGIN {
      print "problem,rows,columns,parts,stages,time_us"
      for (p = 0; p < problems; p++) {
        m = 8 * int(2 ^ (1 + 9 * draw())); n = 8 * int(2 ^ (1 + 9 * draw())); k = 8 * int(2 ^ (3 + 8 * draw()))
        for (r = 16; r <= 256; r *= 2) for (c = 16; c <= 256; c *= 2) for (s = 1; s <= 8; s *= 2) for (g = 2; g <= 3; g++) {
          if (draw() >= share) continue
          resident = int(1100 / (g * (r + c))); resident = resident < 1 ? 1 : resident > 4 ? 4 : resident
          blocks = up(up(m / r) * up(n / c) * s / 132)
          step = r * c / 70000 + (r + c) / 2500
          latency = (g == 2 ? 0.3 : 0.12) * up(blocks / resident)
          us = 6 + (up(k / s / 32) + g) * (step * blocks + latency) + (s > 1 ? 3 + m * n * s / 400000 : 0)
          printf "gemm-%dx%dx%d-1-NN-FP16,%d,%d,%d,%d,%.3f\n", m, n, k, r, c, s, g, us * (0.97 + 0.06 * draw())
        }
      }
    }'
}
mine=(--device h100 --catalog mine --rules rules)
timings 12345 "${PROBLEMS:-400}" 0.1 >some.csv
timings 67890 100 1 >all.csv
expect 0 "" "$firstpick" train some.csv "${mine[@]}" --out some.fpm
expect 0 '"file":"all.csv"' "$firstpick" eval all.csv "${mine[@]}" --model some.fpm --json
regret=$(grep -o '"regret":[0-9.]*' <<<"$output" | sed -n '1s/.*://p')
echo "regret $regret"
awk -v regret="$regret" 'BEGIN { exit !(regret >= 1 && regret <= 1.06) }' || fail "the regret is $regret"
expect 0 "tile_" "$firstpick" explain gemm-4096x4096x4096-1-NN-FP16 "${mine[@]}" --model some.fpm --json

# As a spreadsheet saves it, in another order, with a column of its own and a run that failed.
score() { "$firstpick" eval "$1" "${mine[@]}" --model some.fpm --json | sed "s/$1//"; }
head -n 401 all.csv >plain.csv
{
  printf '\xef\xbb\xbf'
  awk -F, '{ t = $6; sub(/\./, ",", t); printf "%s;%s;\"%s\";%s;\"a;b\";%s;%s\r\n", t, $5, $1, $3, $2, $4 }' plain.csv
  printf ';2;gemm-8x8x8-1-NN-FP16;16;;16;1\r\n'
} >saved.csv
[[ $(score saved.csv) == "$(score plain.csv)" ]] || fail "a spreadsheet's file scores differently"
# As pandas saves it with tabs: its index comes first, and has no name.
awk -F, -v OFS='\t' '{ $1 = (NR > 1 ? NR : "") OFS $1; print }' plain.csv >indexed.tsv
[[ $(score indexed.tsv) == "$(score plain.csv)" ]] || fail "a file with an index scores differently"

refused() {
  printf '%s\n' "${@:2}" >bad.csv
  expect 2 "$1" "$firstpick" eval bad.csv "${mine[@]}"
}
header=problem,rows,columns,parts,stages,time_ms
refused "bad.csv:1: the header needs" problem,rows,time
refused "no solver for this problem with any name, rows '48'" $header gemm-8x8x8-1-NN-FP16,48,16,1,2,0.1
refused "bad.csv:2: the time '-1'" $header gemm-8x8x8-1-NN-FP16,16,16,1,2,-1
refused "bad.csv:2: 7 cells" $header gemm-8x8x8-1-NN-FP16,16,16,1,2,0,1
