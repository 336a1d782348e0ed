#!/usr/bin/env bash
# A table of timings, as spreadsheets and scripts write it, is read rightly or refused with the cause.
# shellcheck source=tests/testing.sh
source tests/testing.sh
firstpick=$source_root/cli/firstpick

mkdir -p rules/mine
cat >rules/mine/gemm.yaml <<'END'
format: 1
solvers:
  - name: Tiled
    id: 1
    algorithm: GEMM
    operation: gemm
    needs_compile: false
    parameters: {rows: [16, 32]}
    require: [is_fp16]
    estimate: 1.0
END
mine=(--device h100 --catalog mine --rules rules)
key() { echo "gemm-${1}x256x256-1-NN-FP16"; }

# table HEADER FORMAT QUICK SLOW: on four problems 16 rows take QUICK, and 32 take SLOW. FORMAT gets the three cells.
table() {
  echo "$1"
  for m in 128 256 384 512; do
    # shellcheck disable=SC2059 # it is a format
    printf "$2\n" "$(key $m)" 16 "$3" "$(key $m)" 32 "$4"
  done
}
header=problem,rows,time_us

# Four problems are enough to learn which of two configurations is a hundred times as fast.
table $header %s,%s,%s 10 1000 >clean.csv
capture 0 "$firstpick" train clean.csv "${mine[@]}" --out clean.fpm
lacks err note
capture 0 "$firstpick" rank "$(key 256)" "${mine[@]}" --model clean.fpm
has out '1 +Tiled\[16\] +1 +(9\.[0-9]+|10\.[0-9]) us'
has out '2 +Tiled\[32\] +1 +(9[0-9][0-9] us|1\.0[0-9] ms)'

# The table on standard input gives the clean one's model, and a note like this.
reads() {
  mkdir -p saved
  cat >saved/clean.csv
  capture 0 "$firstpick" train saved/clean.csv "${mine[@]}" --out saved.fpm
  cmp -s clean.fpm saved.fpm || fail "it gives another model"
  [[ -z $1 ]] || has err "$1"
}
reads 'above the header: 1 row, from line 1' < <(printf 'Timings of "Tiled, 5 May\n\n' && cat clean.csv)
reads 'without a time: 2 rows, from line 10' < <(cat clean.csv && printf '%s\n' "$(key 64),16,NA" "$(key 64),32,#N/A")
reads '' < <(table '# Problem;Rows;Time (µs)' '%s;%s;%s' 10,0 1.000,0)
reads '' < <(table $header '%s,%s,"%s"' 10.0 1,000.0)
reads '' < <(table $header,note '%s,%s,%s,"cold,\nthen ""warm"""' 10 1000)
reads 'passed over the columns disk' < <(table $header,disk '%s,%s,%s,5" wide' 10 1000)
reads 'begins with #: 8 rows' < <(table id,$header '#7,%s,%s,%s' 10 1000)
reads 'commented out: 1 row' < <(cat clean.csv && echo "#$(key 128),32,1" && echo '# a "remark')
reads '' < <(table $header,run,tflops %s,%s,%s,1,0.5 10 1000 && table $header,run,tflops %s,%s,%s,2,0.4 11 1100)

refused() {
  cat >bad.csv
  expect 2 "$1" "$firstpick" train bad.csv "${mine[@]}" --out bad.fpm
}
refused "bad.csv:3: the time '2.554' here and '987,5' in line 2" < <(table 'problem;rows;time_us' '%s;%s;%s' 987,5 2.554)
refused "bad.csv:3: the time '2.554' may have decimals or grouped" < <(table 'problem;rows;time_us' '%s;%s;%s' 987 2.554)
refused "bad.csv:3: the time '2,554' may have" < <(table $header '%s,%s,"%s"' 987 2,554)
refused "bad.csv:2: a quotation mark is not closed" < <(table $header,note '%s,%s,%s,"open' 10 1000)
refused "line 2 time the same solver on the same problem, but differ in the column 'stages'" \
  < <(table $header,stages %s,%s,%s,2 10 1000 && table $header,stages %s,%s,%s,3 2000 20)
refused "bad.csv:10: a second header" < <(cat clean.csv && table rows,problem,time_us %s,%s,%s 1 1)
refused "bad.csv:2: 0.01 us is faster than the peak of h100 allows" < <(table $header %s,%s,%s 0.01 1)

# With the device's own rates, those times are possible.
own=(--device h100:tflops=100000:gb_per_s=1e6 "${mine[@]:2}")
capture 0 "$firstpick" train bad.csv "${own[@]}" --out own.fpm
capture 0 "$firstpick" rank "$(key 256)" "${own[@]}" --model own.fpm
has out '1 +Tiled\[16\] +1 +0.0(09|1)[0-9]* us'
expect 2 "the rates are tflops" "$firstpick" rank "$(key 256)" --device h100:flops=1

cp clean.csv more.csv
echo gemm-8x8x8-1-NN-FP32,16,5 >>more.csv
expect 0 "their rule rejects for the problem: 1 row, from line 10" "$firstpick" eval more.csv "${mine[@]}"
