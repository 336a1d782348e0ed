#!/usr/bin/env bash
# Usage: db_test.sh FIRSTPICK
# The `db` commands from the outside. With FIRSTPICK_DATA, also on AMD's databases.
set -euo pipefail
firstpick=$(readlink -f "$1")
# shellcheck source=tests/testing.sh
source tests/testing.sh
mkdir system
export TMPDIR=$PWD MIOPEN_SYSTEM_DB_PATH=$PWD/system

# db STATUS ARGUMENT...
db() { capture "$1" "$firstpick" db "${@:2}"; }
lines() { printf '%s\n' "$@"; }
holds() { lines "${@:2}" | diff - "$1" >&2 || fail "$1 differs"; }

# An entry of the older form that ends in a space does not leave one at the end of a mended line.
older=40-30-30-1x1-72-30-30-6-0x0-1x1-1x1-0-NCHW-FP16-F=miopenConvolutionFwdAlgoGEMM:GemmFwd1x1_0_1,0.0101,0,rocBlas,not
lines "$older ;torn" >spaced.txt
db 0 repair spaced.txt --out unspaced.txt
holds unspaced.txt "$older"
# The last audit's findings are exactly these, each as LINE:KIND.
found() {
  grep -oE '"kind":"[a-z-]+","line":[0-9]+' out | sed -E 's/"kind":"(.*)","line":(.*)/\2:\1/' | sort -n >findings
  holds findings "$@"
}

algo=miopenConvolutionFwdAlgo
key() { echo "64-56-56-3x3-64-56-56-$1-1x1-1x1-1x1-0-NCHW-FP16-F"; }
gemm() { echo "GemmFwdRest:$1,${2-3612672},${algo}GEMM"; }
naive() { echo "ConvDirectNaiveConvFwd:$1,0,${algo}Direct"; }
user=gfx942130.HIP.3_5_1_abc.ufdb.txt

# Each fault is found on its line, and repaired.
lines "$(key 1)=$(naive 9.000);$(gemm 1.0e0)" \
  "$(key 2)=$(gemm 1 3612544)" \
  "$(key 3)=$(gemm 0);$(naive 1)" \
  "$(key 4)=$(gemm 1);ConvDirectNaiveConvFwd:2,0,miopenConv" \
  "$(key 1)=$(gemm 2)" \
  $'\x01garbage' \
  "$(key 5)=GemmFwdRest:1,3612672,${algo}Direct" \
  "$(key 6)=Nonesuch:0.9,0,${algo}GEMM;$(gemm 1)" \
  "$(key 7)=$(gemm 1);GemmFwd1x1_0_1:2,0,${algo}GEMM" \
  "$(key 8)=$(gemm 1)"$'\r' \
  "$(key 9)=$(gemm 1);$(gemm 2)" \
  "$(key 10)=$(gemm 1);ConvDir$(key 11)=$(naive 1)" \
  "$(key 12)=$(gemm 1e-9);$(naive nan)" \
  "$(key 13)=$(gemm 1);ConvDirectNaiveConvFwd:2,0,miopenConvolutionBwdDataAlgoDirect" \
  "$(key 14)=$(gemm ' 1')" \
  "$(key 15)=$(gemm 1 3612673)" >$user
cp $user original
db 1 audit $user --json --no-model --commands retune
found 2:wrong-workspace 3:impossible-time 4:malformed 5:duplicate 6:malformed 7:wrong-algorithm 8:unknown-solver \
  9:rejected 10:malformed 11:duplicate 12:malformed 13:impossible-time 13:impossible-time 14:wrong-algorithm \
  15:malformed 16:wrong-workspace
has out '"records":14,'
has out '128 bytes short'
has out 'by the clause [a-z]'
grep -oE '"loss_ms":[^,]+' out | cut -d: -f2 | sort -grc || fail "not by loss"
has retune '^MIOpenDriver convfp16 -n 2 '
lacks retune ' -n 1 '
db 1 audit $user --no-model --max 99
lacks out $'\x01'
has out 'To retune'

db 1 audit $user --no-model --markdown audit.md
# shellcheck disable=SC2016 # the backquotes are Markdown's
has audit.md '^\| rejected \| 1 \| - \| `GemmFwd1x1_0_1` \| line 9 '
lacks audit.md $'\x01'

db 0 repair $user --out clean --json
has out '"records":13,"rewritten":12,"dropped_records":1,"dropped_lines":2'
holds clean "$(key 1)=$(naive 9.000);$(gemm 1.0e0)" "$(key 2)=$(gemm 1)" "$(key 3)=$(naive 1)" \
  "$(for n in 4 5 6 7 8 9 10; do echo "$(key $n)=$(gemm 1)"; done)" \
  "$(key 13)=$(gemm 1);$(naive 2)" "$(key 14)=$(gemm 1)" "$(key 15)=$(gemm 1)"
cmp $user original
db 0 audit clean --device mi300x --no-model
db 0 repair $user --out fewer --drop-flagged --no-model
holds fewer "$(key 1)=$(naive 9.000);$(gemm 1.0e0)" "$(key 9)=$(gemm 1)"
db 0 repair original --out without_device
has err 'rules are not applied'
has without_device ',3612544,'
lacks without_device garbage
db 0 repair $user --out $user
cmp $user clean
cmp $user.orig original
has out "original is kept as $user.orig"
has $user.time '^[0-9]+$'
printf '\xef\xbb\xbf' | cat - clean >marked
db 1 audit marked --device mi300x --no-model --json
found 1:malformed

# One fact is one finding.
for n in 1 2 3; do echo "$(key $n)=$(gemm 1 $n)"; done >repeated
db 1 audit repeated --device mi300x --no-model
has out '^1 finding, in 3 places'
has out '^  This occurs 3 times, and costs 3.00 ms in all'

# A slow winner among its neighbours; a tunable winner without parameters.
for n in 8 12 16 24 32; do echo "$(key $n)=$(gemm $((n == 16 ? 160 : n)))"; done >slow
db 1 audit slow --device mi300x --no-model --json
found 3:slow-winner
db 0 audit slow --device mi300x --no-model --ignore slow-winner
for n in 1 2; do echo "$(key $n)=ConvBinWinogradRxSf3x2:1,0,${algo}Winograd"; done >$user
db 0 audit $user --no-model
lines 2x64x56x56x1x3x3x1x64x1x1x1x0x1x1x0x1x1x0x0x1xNCHWxFP16xF=ConvBinWinogradRxSf3x2:304 >system/gfx942130.db.txt
db 1 audit $user --no-model --json
found 2:missing-tuning
rm system/*

# Records that omit a far faster solver.
ck=ConvHipImplicitGemmGroupFwdXdlops
depthwise=1542-14-14-3x3-1542-7-7-1-1x1-2x2-1x1-0-NCHW-FP16-F_g1542
naive_ms=$("$firstpick" rank --device gfx950:256 --no-db --json $depthwise | grep -oE 'NaiveConvFwd[^}]*' |
  grep -oE '"time_ms":[^,]+' | cut -d: -f2)
lines "508-2048-2048-3x3-256-2048-2048-1-1x1-1x1-1x1-0-NCHW-BF16-F=$ck:186,6411237376,${algo}ImplicitGEMM" \
  "$depthwise=$ck:$(awk "BEGIN { print 5.5 * $naive_ms }"),783872,${algo}ImplicitGEMM" >gfx950100.HIP.fdb.txt
db 1 audit gfx950100.HIP.fdb.txt --json
has out '"findings":\[\{"kind":"omitted-solver","line":1,'
has out '"kind":"omitted-solver","line":2,[^}]*"solver":"ConvDirectNaiveConvFwd"'
head -n 1 gfx950100.HIP.fdb.txt >gained
db 1 diff /dev/null gained --device mi355x --markdown gained.md
has out 'added record is over 2 times slower than what would have run'
has gained.md 'the added record stops the search'

# Merging, by each policy.
lines "$(key 1)=$(gemm 3);$(naive 8)" "$(key 2)=${algo}GEMM:GemmFwdRest,1.50,3612672,rocBlas,<unused>" >a
lines "$(key 1)=$(gemm 1);$(naive 0)" >b
lines "$(key 1)=$(naive 9);$(gemm 2)" >c
older=$(tail -n 1 a)
db 0 merge a b c --out merged
holds merged "$(key 1)=$(gemm 1);$(naive 8)" "$older"
has err 'b: .*1 impossible-time'
db 0 merge a b c --out merged --policy median
holds merged "$(key 1)=$(gemm 2);$(naive 8)" "$older"
db 0 merge a b c --out merged --policy first
cmp merged a
db 0 merge a b c --out merged --policy last
holds merged "$(<c)" "$older"

# Across versions.
wide=3-227-227-11x11-96-55-55-4-0x0-4x4-1x1-0-NCHW-FP32-F
lines "$wide=ConvOclDirectFwd11x11:1,0,${algo}Direct;ConvOclDirectFwdGen:2,0,${algo}Direct" >old
db 1 audit old --device gfx906 --miopen-version 3.6 --no-model --json
found 1:removed-solver 1:renamed-solver
db 0 merge old --out gfx906_60.HIP.3_6_0_abc.ufdb.txt
holds gfx906_60.HIP.3_6_0_abc.ufdb.txt "$wide=ConvHipDirectFwd11x11:1,0,${algo}Direct"
db 0 diff old gfx906_60.HIP.3_6_0_abc.ufdb.txt --json
has out '"compared":1,"winner_changed":0'
db 0 merge gfx906_60.HIP.3_6_0_abc.ufdb.txt --miopen-version 3.3 --out back
holds back "$wide=ConvOclDirectFwd11x11:1,0,${algo}Direct"
# The class of this solver has a new name in 3.6, but its name in a database has not.
echo "32-56-56-3x3-32-56-56-8-1x1-1x1-1x1-0-NCHW-FP32-W=ConvOclBwdWrW53:1,294912,miopenConvolutionBwdWeightsAlgoDirect" >wrw
db 0 repair wrw --device gfx906 --miopen-version 3.6 --out wrw_repaired
has wrw_repaired '=ConvOclBwdWrW53:'
db 2 merge $user gfx950100.HIP.fdb.txt --out mixed
has err 'is of gfx942:304 and .* of gfx950:256'

# Many ranks add to one file at once.
mkdir shared
ranks=()
for n in {1..12}; do
  lines "$(key "$n")=$(gemm 1)" >"rank$n"
  "$firstpick" db merge shared/$user "rank$n" --out shared/$user >/dev/null &
  ranks+=($!)
done
for rank in "${ranks[@]}"; do wait "$rank"; done
sort shared/$user >sorted
holds sorted "$(sort rank*)"

# Exported predictions stay in their file, and yield to a measurement.
mkdir exported
lines "$(key 1)=$(gemm 0.5)" "$(key 77)=$(gemm 0.5)" >exported/$user
cat <(lines 'firstpick-predictions 1') exported/$user >exported/$user.predicted
db 0 audit exported/$user --json
has out '"records":0,"predicted_records":2,'
db 0 merge exported/$user c --out merged
cmp merged c
has err 'left out the predictions of 2 records'
db 0 merge exported/$user c --out exported/$user
holds exported/$user "$(<c)" "$(key 77)=$(gemm 0.5)"

# Comparing.
lines "$(key 1)=$(gemm 1);$(naive 2)" "$(key 2)=$(gemm 0);$(naive 2)" "$(key 3)=$(gemm 4)" "$(key 4)=$(gemm 1)" >before
lines "$(key 1)=<b>:3,0,${algo}GEMM" "$(key 2)=$(naive 2.1)" "$(key 3)=$(gemm 2)" "$(key 5)=$(gemm 1)" >after
db 1 diff before after --json --html page.html --markdown summary.md
has out '"common":3,"added":1,"lost":1,"cleared":0,"compared":3,"winner_changed":1,"median_ratio":1\.0(5|49)[0-9]*,"slower":1,"faster":1'
has out '"old_winner_listed":false,"is_added":false,"command":"MIOpenDriver convfp16 -n 1 '
has page.html 'to &lt;b&gt;'
has out '"verdict":"worse","reasons":\["1 record is lost","1 record has lost its winner",'
# shellcheck disable=SC2016 # the backquotes are Markdown's
has summary.md '^\| 3\.00 \| `64-56.* \| `<b>` 3\.00 ms \|$'
db 0 diff before before --json --markdown summary.md
has out '"verdict":"same"'
key 3 >workload
db 0 diff before after --workload workload
has out '^Verdict: better'
db 0 diff before after --exit-zero
has out '^3x3, NCHW forward$'

# Bad input changes nothing.
lines 'not a database' >notes
cp merged kept
db 2 merge a notes --out merged
has err 'notes:1: not a find-db'
db 2 merge a absent --out merged
db 2 merge a --out merged --policy best
cmp merged kept
db 2 repair a --out no/such/folder
db 2 repair a --out a.bz2
db 2 diff before after --html before
db 2 diff before after --html merged
has err 'it is not a page that firstpick wrote'
db 2 merge a --out notes
db 2 audit clean --device mi300x --commands merged
cmp merged kept
for packer in bzip2 gzip xz zstd; do
  $packer <clean >packed
  db 0 repair packed --out unpacked
  cmp clean unpacked
  head -c -9 packed >short
  for command in repair merge; do
    db 2 $command short --out merged
    has err 'short: the packed file is cut short'
  done
done
cmp merged kept
db 2 audit clean --device mi300x --perf-db notes
db 2 audit clean --device mi300x --ignore slow-winer
has err slow-winner

[[ -n ${FIRSTPICK_DATA-} ]] || skip "the checks on AMD's databases" "FIRSTPICK_DATA does not name them"
db 1 diff "$FIRSTPICK_DATA"/{older,system}/gfx942130.HIP.fdb.txt.bz2 --json --max 1
has out '"common":8133,.*"compared":8133,"winner_changed":2658,'
system=$FIRSTPICK_DATA/system/gfx90a68.HIP.fdb.txt.bz2
db 0 repair "$system" --out gfx90a68.HIP.fdb.txt
lacks out 'Dropped 0 entries'
db 0 diff "$system" gfx90a68.HIP.fdb.txt
has out '^Verdict: same'
for file in "$FIRSTPICK_DATA"/user/2026-06-16/*.ufdb.txt; do
  "$firstpick" db audit "$file" --json >out || (($? == 1))
  flagged=$(grep -oE '"flagged_records":[0-9]+' out | cut -d: -f2)
  ((100 * flagged <= 15 * $(wc -l <"$file"))) || fail "$flagged records are flagged"
  db 0 repair "$file" --out copy
  cmp "$file" copy

  # A fault in the first entry of every line: one byte of workspace, a zero time, or a lost comma.
  awk -F, -v OFS=, 'NR % 3 == 0 { $2 = sprintf("%.0f", $2 ? $2 - 1 : 1) } NR % 3 == 1 { sub(/:.*/, ":0", $1) }
    NR % 3 == 2 { sub(/,/, "") } 1' "$file" >"${file##*/}"
  db 1 audit "${file##*/}" --json --ignore slow-winner --ignore omitted-solver
  found "$(awk 'BEGIN { split("wrong-workspace impossible-time malformed", k) } { print NR ":" k[NR % 3 + 1] }' "$file")"
done
