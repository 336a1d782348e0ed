#!/usr/bin/env bash
# Usage: outputs_test.sh FIRSTPICK
# Aims every flag that takes a path, as the program's help lists them, at files that are not the command's to replace.
# shellcheck source=tests/faults/checks.sh
source "$(dirname "$0")/checks.sh"

cp "$testdata/workloads/training.log" run.log
for n in {1..40}; do
  echo "$(key "$n")=GemmFwdRest:$n,3612672,miopenConvolutionFwdAlgoGEMM;ConvDirectNaiveConvFwd:${n}0,0,miopenConvolutionFwdAlgoDirect"
done >$user_db
echo "$(key 41)=GemmFwdRest:41,0,miopenConvolutionFwdAlgoGEMM" >>$user_db
echo gemm-8x8x8-1-NN-FP32 >small

# With these a command does its work. Of two values of a flag, the last counts.
declare -A arguments=(
  [exec]='--print-env'
  [rank]="--device mi300x $(key 1)"
  [explain]="--device mi300x $(key 1)"
  [report]='run.log'
  [compare]='run.log --device mi300x --device mi210'
  [export]='run.log --all --out scratch'
  [calibrate]='--reset'
  [eval]="$user_db"
  [train]="$user_db --out scratch"
  [db audit]="$user_db"
  [db diff]="$user_db $user_db"
  [db merge]="$user_db --out scratch"
  [db repair]="$user_db --out scratch"
  [run]='--backend cpu gemm-8x8x8-1-NN-FP32'
  [tune]='--backend cpu --batch small --out scratch'
  [devices]=''
  [solvers]='--device mi300x'
)
commands() {
  local word
  for word in $("$firstpick" __complete "$@" ''); do
    if [[ -n $("$firstpick" __complete "$@" "$word" '') ]]; then commands "$@" "$word"; else echo "${*:+$* }$word"; fi
  done
}
# aim PATH: runs $command with $flag on that path, whatever comes of it.
aim() {
  rm -rf scratch*
  status=0
  # shellcheck disable=SC2086 # several words
  "$firstpick" $command ${arguments[$command]} "$flag" "$1" >out 2>err </dev/null || status=$?
}

mkdir strangers
printf '<!DOCTYPE html>\n<html><body>Mine</body></html>\n' >strangers/page
printf '<svg xmlns="http://www.w3.org/2000/svg"></svg>\n' >strangers/drawing
printf '# Mine\nMIOpenDriver conv -n 7\n' >strangers/list
printf '### firstpick, as I see it\n' >strangers/notes
printf '{"mine": 1}\n' >strangers/json
for n in {101..120}; do record "$n"; done >strangers/find-db
echo 2x64x56x56x1x3x3x1x64x1x1x1x0x1x1x0x1x1x0x0x1xNCHWxFP16xF=ConvBinWinogradRxSf3x2:304 >strangers/perf-db

outputs=()
while read -r command; do
  [[ -v arguments[$command] ]] || fail "this test does not know how to run '$command'"
  # shellcheck disable=SC2086 # several words
  for flag in $("$firstpick" $command --help | grep -oE '^ +--[a-z-]+ (FILE|FINDDB|DIR|PATH|MODEL)\b' | awk '{ print $1 }'); do
    rm -rf target*
    aim target
    # The page of a run is written when the run ends.
    [[ -e target || "$command $flag" == 'exec --report' ]] || continue
    outputs+=("$command $flag")
    if [[ -f target ]]; then
      aim target
      ((status <= 1)) || fail "$command $flag does not replace its own file"
      [[ ! -e target.orig ]] || fail "$command $flag keeps its own file aside"
      if tail -n 1 target | grep -aq 'firstpick wrote this file'; then
        echo 'My addition' >>target
        aim target
        has err 'has been edited'
        has target 'My addition'
      fi
    fi
    for stranger in strangers/*; do
      rm -rf target*
      cp "$stranger" target
      aim target
      if cmp -s "$stranger" target; then continue; fi
      [[ $stranger == *-db ]] || fail "$command $flag changed a user's ${stranger#*/}"
      cmp "$stranger" target.orig || fail "$command $flag lost the records of another ${stranger#*/}"
      has out 'had 20 records that the new one lacks, and is kept as target.orig'
    done
  done
done < <(commands)
printf '%s\n' "${outputs[@]}" >found
for known in 'report --html' 'compare --html' 'eval --plot' 'train --out' 'tune --out' 'export --out' 'db merge --out' \
  'db repair --out' 'db audit --commands' 'db audit --markdown' 'db diff --html' 'db diff --markdown'; do
  has found "^$known$"
done

# Files beside an output.
mkdir folder
cp strangers/list folder/firstpick-tune.txt
run 0 export --undo --out folder
run 2 export run.log --no-model --out folder
cmp strangers/list folder/firstpick-tune.txt
cp strangers/notes merged.time
run 0 db merge $user_db --out merged
cmp strangers/notes merged.time

# What release cdae1a6 wrote had no seal.
unsealed() { grep -v 'firstpick wrote this file' "$1" >unsealed && mv unsealed "$1"; }
run 0 eval $user_db --plot plot.svg
unsealed plot.svg
run 0 eval $user_db --plot plot.svg
printf '%s\n' '<!DOCTYPE html>' '<style>' ':root {' \
  '  --ink: #1c2430; --muted: #5b6675; --paper: #fff; --panel: #f3f5f8; --line: #d9dee6;' '</script>' '</body>' '</html>' >page.html
run 0 report run.log --html page.html
run 0 db diff $user_db $user_db --markdown summary.md
unsealed summary.md
run 0 db diff $user_db $user_db --markdown summary.md
key 1 >one
run 1 export one --device mi300x --build 3.5.1.abc --no-model --out unsure
unsealed unsure/firstpick-tune.txt
run 0 export --undo --out unsure
[[ ! -e unsure/firstpick-tune.txt ]] || fail "an earlier release's list stays"
run 1 db audit $user_db --commands retune.txt
unsealed retune.txt
cp retune.txt before
run 1 db audit $user_db --commands retune.txt
cmp before retune.txt.orig

# A side file is as private as its database, and a lock folder as the folder that it is in.
mode() { [[ $(stat -c %a "$1") == "$2" ]] || fail "$1 has the mode $(stat -c %a "$1"), not $2"; }
install -m 600 /dev/null private
run 0 db merge $user_db --out private
mode private.predicted 600
for modes in 700:700 770:770 777:1777; do
  mkdir -m "${modes%:*}" "shared$modes"
  run 0 db merge $user_db --out "shared$modes/$user_db"
  mode "shared$modes/miopen-lockfiles" "${modes#*:}"
done

# A named pipe among the databases is never opened.
mkdir pipes
cp $user_db pipes
mkfifo pipes/gfx942130.HIP.fdb.txt pipes/gfx942130.db.txt
capture 0 timeout 60 "$firstpick" rank --db pipes --configs "$(key 1)"
has out user-db
capture 1 timeout 60 "$firstpick" db audit pipes/$user_db
mkfifo pipes/$user_db.predicted
capture 2 timeout 60 "$firstpick" rank --db pipes/$user_db "$(key 1)"
has err 'predicted: not a regular file'
