#!/usr/bin/env bash
# Usage: cli_test.sh FIRSTPICK LIBRARY-USER
# What a transcript cannot show: streaming, files written, and what gets linked.
set -euo pipefail
program=$(readlink -f "$1")
library_user=$(readlink -f "$2")
# shellcheck source=tests/testing.sh
source tests/testing.sh
testdata=$source_root/testdata

for command in rank explain report export eval train run tune devices solvers; do
  expect 0 "Usage: firstpick $command" "$program" "$command" --help
  expect 0 "  firstpick $command " "$program" "$command" --help
done

# A batch answers each line before its input ends.
coproc ranker { "$program" rank --device mi300x --no-db --json --batch -; }
for batch in 3 5; do
  echo "conv -n $batch -F 1" >&"${ranker[1]}"
  read -r -t 120 answer <&"${ranker[0]}" || fail "the batch did not stream"
  [[ $answer == *"-30-30-$batch-0x0-"* ]] || fail "wrong answer: $answer"
done
input=${ranker[1]}
exec {input}>&-
wait

printf '\e[32m# coloured\e[0m\r\n\e[32mconv -n 7 -F 1\e[0m\r\n' >coloured.txt
expect 0 "-30-30-7-0x0-" "$program" rank --device mi300x --no-db --batch coloured.txt

rank_to_full_disk() { "$program" rank --device mi300x --no-db --batch "$testdata/networks.txt" >/dev/full; }
expect 2 "cannot write the output" rank_to_full_disk

# A made-up GPU on which the naive solver always wins, against the rules' estimates.
db=gfx942130.HIP.3_5_1_test.ufdb.txt
for channels in {8..207}; do
  echo "$channels-32-32-3x3-64-30-30-8-0x0-1x1-1x1-0-NCHW-BF16-F=ConvDirectNaiveConvFwd:${channels}e-3,0,\
miopenConvolutionFwdAlgoDirect;GemmFwdRest:$((4 * channels))e-3,$((channels * 16200)),miopenConvolutionFwdAlgoGEMM"
done >"$db"
expect 0 "100%" "$program" train "$db" --holdout 1/4 --out first.fpm
expect 0 '"records":200' "$program" train "$db" --holdout 1/4 --out second.fpm --json
cmp first.fpm second.fpm || fail "training is not reproducible"
expect 0 '"regret":1,' "$program" eval "$db" --holdout 1/4 --model first.fpm --json
expect 0 '"regret":3.' "$program" eval "$db" --holdout 1/4 --no-model --json
expect 0 "200 measurements on gfx942:304" bash -c "'$program' train $db --base builtin --out adapted.fpm &&
  '$program' explain --all --device mi300x --no-db --model adapted.fpm 'convbfp16 -F 1'"
expect 0 "model" "$program" rank --device gfx908 --no-db --model adapted.fpm "conv -F 1"

expect 2 "it is the input" "$program" train "$db" --out "./$db"
cp "$db" other.txt
expect 2 "it is not a model that firstpick wrote" "$program" train "$db" --out other.txt
expect 2 "it is not a plot that firstpick wrote" "$program" eval "$db" --plot other.txt
cmp "$db" other.txt || fail "a find-db was replaced"
head -c 5000 first.fpm >cut.fpm
expect 2 "cut.fpm: the model is damaged" "$program" rank --device mi300x --model cut.fpm conv

[[ $(ldd "$program") != *xgboost* ]] || fail "every command loads XGBoost"
grep -q libxgboost "$program" || fail "XGBoost's name does not show where it is used"
! grep -q libxgboost "$library_user" || fail "the library uses XGBoost"
expect 0 "GemmFwdRest" "$library_user"
