#!/usr/bin/env bash
# Usage: saved_files_test.sh FIRSTPICK
# Each kind of text file gives the same output however an editor or a shell saved it.
# shellcheck source=tests/faults/checks.sh
source "$(dirname "$0")/checks.sh"

crlf() { sed 's/$/\r/'; }
cr() { tr '\n' '\r'; }
bom() { printf '\xef\xbb\xbf' && cat; }
powershell() { printf '\xff\xfe' && crlf | iconv -f UTF-8 -t UTF-16LE; }
big_endian() { printf '\xfe\xff' && iconv -f UTF-8 -t UTF-16BE; }
trailing_spaces() { sed 's/$/ \t /'; }
no_final_newline() { printf %s "$(cat)"; }
comments() { sed 's/^/# a remark, 5 µs = fast\n/'; }
blank_lines() { sed 's/^/\n/'; }
everything() { comments | trailing_spaces | no_final_newline | powershell; }
forms=(crlf cr bom powershell big_endian trailing_spaces no_final_newline comments blank_lines everything bzip2 gzip xz zstd)

# Only the numbers of lines may differ.
result() { "$@" 2>&1 | sed -E 's/"(first_)?line":[0-9]+//g'; }

# check FILE PATTERN COMMAND...: saves FILE in each form. PATTERN shows that its contents count.
check() {
  cp "$1" clean
  result "${@:3}" >expected || fail "the clean $1 fails: $(<expected)"
  has expected "$2"
  for form in "${forms[@]}"; do
    "$form" <clean >"$1"
    ! cmp -s clean "$1" || fail "$form changes nothing"
    result "${@:3}" >out || fail "$1 fails with $form: $(<out)"
    diff expected out || fail "$1 differs with $form"
  done
  cp clean "$1"
}
rank=("$firstpick" rank --device mi300x --json)

{ key 1 && echo 'MIOpenDriver convfp16 -n 3 -c 16 -k 32 -F 3' && echo 'gemm -m 24 -n 48'; } >problems
check problems gemm-24x48 "${rank[@]}" --batch problems
cp --no-preserve=mode "$testdata/workloads/training.log" run.log
check run.log '"calls":5,' "$firstpick" report run.log --json

{ record 1 && record 2; } >db
check db '"time_ms":1.25,' "${rank[@]}" --db db "$(key 2)"
repaired() { "$firstpick" db repair db --device mi300x --out copy >/dev/null && cat copy; }
check db "$(record 2)" repaired
{ echo 'firstpick-predictions 1' && record 2; } >db.predicted
check db.predicted '"records":1,"predicted_records":1' "$firstpick" db audit db --device mi300x --no-model --json

echo "$(key 1)=ConvBinWinogradRxSf3x2:1,0,miopenConvolutionFwdAlgoWinograd" >tunable
echo 2x64x56x56x1x3x3x1x64x1x1x1x0x1x1x0x1x1x0x0x1xNCHWxFP16xF=ConvBinWinogradRxSf3x2:304 >perf
check perf '"findings":\[\]' "$firstpick" db audit tunable --device mi300x --no-model --perf-db perf --json

mkdir rules
cp --no-preserve=mode "$testdata/my_rules/tiled.yaml" rules
check rules/tiled.yaml TiledForward "${rank[@]}" --rules rules "$(key 1)"

# A command continued as in sh, cmd and PowerShell: in a batch, in a log, and pasted as an argument.
command='MIOpenDriver convfp16 -n 3 -c 16 -k 32 -F 1'
# shellcheck disable=SC1003 # backslashes, not escapes
for mark in ' \' '\' ' ^' ' `'; do
  printf '%s\n' "MIOpenDriver$mark" "  convfp16 -n 3$mark" "  -c 16 -k 32$mark" '  -F 1' >continued
  for form in cat crlf powershell; do
    "$form" <continued >saved
    cmp <("${rank[@]}" "$command") <("${rank[@]}" --batch saved) || fail "a batch, continued by $mark with $form"
    run 0 report saved --device mi300x --json
    has out '"calls":1,.*"problem":"16-32-32-3x3-32-30-30-3-'
  done
  for form in cat crlf bom; do
    cmp <("${rank[@]}" "$command") <("${rank[@]}" "$("$form" <continued)") || fail "an argument, continued by $mark"
  done
done

# MIOpen cannot read an archive or UTF-16, so no command edits one, and it keeps its marks.
mkdir user
for form in bzip2 powershell; do
  "$form" <db >user/$user_db
  cp db.predicted user/$user_db.predicted
  for edit in 'export problems --device mi300x --build 3.5.1.abc --all --out user' 'export --undo --out user'; do
    # shellcheck disable=SC2086 # several words
    run 2 $edit
    has err "$user_db:1: not plain text"
    "$form" <db | cmp - user/$user_db
    cmp db.predicted user/$user_db.predicted
  done
  echo gemm-4x4x4-1-NN-FP32 | run 0 tune --backend cpu --batch - --out "$form.txt"
  "$form" <"$form.txt" >packed
  run 2 tune --backend cpu --batch problems --out packed
  has err "packed:1: not plain text"
done
