#!/usr/bin/env bash
# An operation that only a YAML file knows is ranked, explained, learned, scored and kept in databases.
# shellcheck source=tests/testing.sh
source tests/testing.sh
firstpick=$source_root/cli/firstpick

cat >softmax.yaml <<'YAML'
format: 1
operation:
  name: softmax
  sizes: [n, width]
  attributes: {mask: [none, causal, causal_window]}
  key: "n{n}-w{width}-{mask}-{type}"
  flops: 5 * n * width
  bytes: 2 * n * width * type_size
solvers:
  - name: Warp
    require:
      - fits_registers: width <= 4096
      - unmasked: mask == mask.none
    estimate: roofline(flops, vector_flops, tensor_bytes, 1)
  - name: Block
    parameters: {threads: [128, 1024]}
    workspace: 4 * n
YAML
mine=(--device h100 --rules softmax.yaml)
small=softmax:n1024-w512-none-FP16

expect 0 '"problem":"'$small'"' "$firstpick" rank "${mine[@]}" --json $small
[[ $output == *'"Warp"'* && $output == *'"workspace_bytes":4096'* ]] || fail "it lacks a solver: $output"
# 32 GiB at an H100's 3.35 TB/s.
expect 0 '"time_ms":10.2' "$firstpick" rank "${mine[@]}" --json softmax:n65536-w65536-none-FP32
expect 0 "fits_registers" "$firstpick" explain "${mine[@]}" --json softmax:n8-w8192-none-BF16
expect 0 "unmasked" "$firstpick" explain "${mine[@]}" --json softmax:n8-w64-causal_window-BF16
expect 0 "Block" "$firstpick" explain "${mine[@]}" $small

expect 2 "not 'softmax'; name a file that does with --rules" "$firstpick" rank --device h100 $small
expect 2 "the rules declare 'softmax', not 'sofmax'" "$firstpick" rank "${mine[@]}" sofmax:n1-w1-none-FP16
expect 2 "as in softmax:n1-w1-none-FP16" "$firstpick" rank "${mine[@]}" softmax:8x8-FP16
expect 2 "mask is one of none, causal, causal_window" "$firstpick" rank "${mine[@]}" softmax:n8-w8-full-FP16
expect 2 "a size of at least 1" "$firstpick" rank "${mine[@]}" softmax:n0-w8-none-FP16
expect 2 "overflow" "$firstpick" rank "${mine[@]}" softmax:n99999999999-w99999999999-none-FP16
expect 2 "only convolutions and GEMMs" "$firstpick" run --backend cpu "${mine[@]}" $small

refused() {
  sed "$2" softmax.yaml >bad.yaml
  expect 2 "$1" "$firstpick" rank --device h100 --rules bad.yaml $small
}
refused "bad.yaml:6:8: the key must have {width} once" 's/-w{width}//'
refused "a letter or '-' between two sizes" 's/-w{width}/{width}/'
refused "bad.yaml:7:14: unknown name 'in_h'" 's/5 \* n/5 * in_h/'
refused "'units' is built in" 's/\[n, /[units, /'
refused "an operation's name" 's/name: softmax/name: SoftMax/'

# Made-up times, in which the rules' favourite wins only on narrow rows, and the larger block only on wide ones.
timings() {
  awk -v seed="$1" 'function draw() { seed = seed * 16807 % 2147483647; return seed / 2147483647 }
    BEGIN {
      print "problem,solver,threads,time_us"
      for (p = 0; p < 300; p++) {
        n = int(2 ^ (8 + 8 * draw())); w = int(2 ^ (6 + 9 * draw())); key = "softmax:n" n "-w" w "-none-FP16"
        us = 4 + n * w / 500000
        if (w <= 4096) print key ",Warp,," us * (1 + w / 500)
        print key ",Block,128," us * (1.8 + w / 8000)
        print key ",Block,1024," us * (2 + 2000 / w)
      }
    }'
}
timings 12345 >seen.csv
timings 67890 >unseen.csv
regret() { "$firstpick" eval unseen.csv "${mine[@]}" --json "$@" | grep -o '"regret":[0-9.]*' | sed -n '1s/.*://p'; }
expect 0 "" "$firstpick" train seen.csv "${mine[@]}" --out softmax.fpm
by_rules=$(regret) by_model=$(regret --model softmax.fpm)
expect 0 "Kept in" "$firstpick" calibrate seen.csv "${mine[@]}"
calibrated=$(regret)
echo "regret: $by_rules by the rules, $by_model by the model, $calibrated calibrated"
awk "BEGIN { exit !($by_rules > 1.2 && $by_model < 1.03 && $calibrated < 1.05) }" || fail "it has not learned"
expect 0 '"width"' "$firstpick" explain "${mine[@]}" --model softmax.fpm --json softmax:n999-w3000-none-FP16

echo "$small=Warp:0.5,0,Direct;Block[128]:0.25,4096,Direct" >one.txt
echo "softmax:n64-w64-none-FP16=Warp:0.125,0,Direct" >other.txt
expect 0 "" "$firstpick" db merge one.txt other.txt --out both.txt "${mine[@]}"
[[ $(grep -c '^softmax:' both.txt) == 2 ]] || fail "the merge lost a record"
expect 0 '"time_ms":0.25' "$firstpick" rank "${mine[@]}" --db both.txt --json $small
expect 0 "$small" "$firstpick" explain "${mine[@]}" --db both.txt --json softmax:n1024-w1024-none-FP16
capture 0 "$firstpick" db diff one.txt both.txt "${mine[@]}"
has out "^softmax  "
capture 0 "$firstpick" solvers "${mine[@]}"
lacks out " cpu "
