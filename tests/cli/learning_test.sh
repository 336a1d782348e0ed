#!/usr/bin/env bash
# Usage: learning_test.sh FIRSTPICK
# Adapting a model, and the ways of scoring one, on a made-up GPU.
program=$(readlink -f "$1")
# shellcheck source=tests/testing.sh
source tests/testing.sh

# record CHANNELS BATCH NAIVE-FACTOR GEMM-FACTOR: each solver takes its factor times the work.
record() {
  echo "$1-32-32-3x3-64-30-30-$2-0x0-1x1-1x1-0-NCHW-BF16-F=ConvDirectNaiveConvFwd:$(($1 * $2 * $3))e-5,0,\
miopenConvolutionFwdAlgoDirect;GemmFwdRest:$(($1 * $2 * $4))e-5,$(($1 * 16200)),miopenConvolutionFwdAlgoGEMM"
}
# The first value of a JSON field in `output`, after the given text if there is one.
first() { grep -o "\"$1\":[^,}]*" <<<"${output#*"${2-}"}" | sed -n '1s/.*://p'; }
holds() { awk "BEGIN { exit !($1) }" || fail "not true: $1"; }

mkdir may june
old=may/gfx942130.HIP.3_5_1_a.ufdb.txt
new=june/gfx942130.HIP.3_5_2_b.ufdb.txt
for channels in {8..207}; do record "$channels" 8 10 40; done >"$old"
for channels in {108..257}; do record "$channels" 8 10 40; done >"$new"

# The built-in model takes the naive solver for the slower one, so adapting helps.
expect 0 '"worse":false' "$program" train "$old" --base builtin --out adapted.fpm --json
holds "$(first records '"before"') == 200 && $(first regret '"before"') > 3 && $(first regret '"after"') < 1.05"
expect 0 "on unseen layers" "$program" train "$old" --base builtin --out again.fpm
cmp adapted.fpm again.fpm || fail "adapting is not reproducible"

# Two of these layers are off in opposite ways, and were measured so often that each would mislead about the other.
expect 0 Wrote "$program" train "$old" --out base.fpm
noisy=gfx942130.HIP.3_5_1_noisy.ufdb.txt
{
  for batch in {1..100}; do record 99 "$batch" 5 20 && record 100 "$batch" 20 80; done
  for channels in {101..130}; do record "$channels" 8 10 40; done
} >"$noisy"
cp base.fpm kept.fpm
expect 1 "worse than its base: regret goes from" "$program" train "$noisy" --base base.fpm --out kept.fpm
cmp base.fpm kept.fpm || fail "a refused model was written"
expect 0 "warning" "$program" train "$noisy" --base base.fpm --out kept.fpm --force
expect 0 model "$program" rank --device mi300x --no-db --model kept.fpm 'convbfp16 -F 1'

for batch in 1 2 3; do record 8 "$batch" 10 40; done >one-layer.txt
expect 0 "too few layers to check" "$program" train one-layer.txt --device mi300x --base builtin --out small.fpm

# The weight gradient takes no workspace up to 3.4. Of the versions that fit, gfx942 has published measurements of 3.3.
echo 40-10-10-3x3-24-10-10-7-1x1-1x1-1x1-0-NHWC-NHWC-NHWC-FP16-W=ConvHipImplicitGemmGroupWrwXdlops:0.04,0,\
miopenConvolutionBwdWeightsAlgoImplicitGEMM >unnamed.txt
expect 0 "taking it for MIOpen 3.3" "$program" eval unnamed.txt --device mi300x
expect 0 "taking it for MIOpen 3.4" "$program" eval unnamed.txt --device gfx908
expect 0 "taking it for MIOpen 3.6" "$program" eval one-layer.txt --device mi300x

# Leaving the device out passes over what was learned on it.
expect 0 '"regret":1,' "$program" eval "$old" --model adapted.fpm --json
expect 0 "borrows that of gfx90a" "$program" eval "$old" --model adapted.fpm --leave-device-out --json
holds "$(first regret) > 1.5"

# The first file only teaches. A model that has seen the future is not used.
expect 0 '"group":"new layers","records":50' "$program" eval "$old" "$new" --train-on-past --json
holds "$(first records) == 150 && $(first regret) < 1.05"
mkdir july
turned=july/gfx942130.HIP.3_5_2_c.ufdb.txt
for channels in {8..207}; do record "$channels" 8 40 10; done >"$turned"
expect 0 Wrote "$program" train "$turned" --out future.fpm
expect 0 regret "$program" eval "$old" "$turned" --train-on-past --model future.fpm --json
holds "$(first regret) > 1.5"
expect 2 "two or more files" "$program" eval "$old" --train-on-past
expect 2 "only one of" "$program" eval "$old" --train-on-past --leave-device-out

expect 0 '"group":"3x3","records":200' "$program" eval "$old" --by-shape --json --plot plot.svg
grep -q '^<svg .*400 entries.*</svg>$' plot.svg || fail "the plot does not count the entries"
expect 2 "it is the input" "$program" eval "$old" --plot "$old"

# A calibration serves eval too. It finds what tune has measured, and can measure for itself.
expect 0 '"kept":true' "$program" calibrate "$old" --json
expect 0 "this machine's calibration" "$program" eval "$old" --json
holds "$(first regret) < 1.05"
expect 0 regret "$program" eval "$old" --model builtin --json
holds "$(first regret) > 1.5"
printf '%s\n' gemm-{8,16,24,40}x{8,16,24,40}x16-1-NN-FP32 >small.txt
expect 0 "" "$program" tune --backend cpu --batch small.txt --out tuned.txt --budget-ms 0
expect 0 "Learned from $(pwd -P)/tuned.txt" bash -c "'$program' calibrate --device cpu; (( \$? < 2 ))"
expect 0 "/measured/cpu_" bash -c "'$program' calibrate --measure 0.5 --backend cpu; (( \$? < 2 ))"
expect 2 "not a number of seconds" "$program" calibrate --measure soon
expect 3 "hip" "$program" calibrate --measure 1
expect 0 "does not fit in the 8 GiB" "$program" rank --device rx7600 "conv -n 64 -c 512 -k 512 -H 512 -W 512 -F 1"
