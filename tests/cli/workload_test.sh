#!/usr/bin/env bash
# Usage: workload_test.sh FIRSTPICK SAMPLE_LOG
# `report` and `export` from the outside. Times come from databases written here, so no model's numbers matter.
set -euo pipefail
firstpick=$(readlink -f "$1")
sample=$(readlink -f "$2")
# shellcheck source=tests/testing.sh
source tests/testing.sh
cp "$sample" run.log
mkdir system
export TMPDIR=$PWD MIOPEN_SYSTEM_DB_PATH=$PWD/system

# run STATUS ARGUMENT...
run() { capture "$1" "$firstpick" "${@:2}"; }
same() { cmp -s "$1" "$2" || fail "$1 and $2 differ"; }

key=64-56-56-3x3-64-56-56-8-1x1-1x1-1x1-0-NCHW-FP16-F
strided=128-28-28-3x3-64-56-56-8-1x1-2x2-1x1-0-NCHW-FP16-B
name=gfx942130.HIP.3_5_1_0a1b2c3d4e5.ufdb.txt
gemm() { echo "GemmFwdRest:$1,3612672,miopenConvolutionFwdAlgoGEMM"; }
naive() { echo "ConvDirectNaiveConvFwd:$1,0,miopenConvolutionFwdAlgoDirect"; }

# The setting comes from the log, and a Find call is no run.
run 0 report run.log --json
has out '^\{"device":"gfx942:304","miopen_version":"3.5","calls":5,'
has out "\"problem\":\"$key\",\"calls\":3,\"find_calls\":1,[^[]*\"record\":\"missing\",\"searches\":true"
MIOPEN_FIND_MODE=FAST run 0 report run.log --json
lacks out '"searches":true'
run 0 report - <run.log
has out 'No record for 3 problems of 3; 3 will trigger a search'
has out 'firstpick export LOG'

# A warning costs the winner or is harmless, as the measurements have it.
echo "$key=$(gemm 0.5);$(naive 2.5)" >slow.txt
run 0 report run.log --db slow.txt --no-model --json
has out "\"verdict\":\"costs-winner\",\"solver\":\"GemmFwdRest\",[^}]*\"problem\":\"$key\""
has out "\"problem\":\"$key\",[^[]*\"total_ms\":1.5,[^[]*\"record\":\"user-db\",\"searches\":false"
echo "$key=$(gemm 2.5);$(naive 0.5)" >fast.txt
run 0 report run.log --db fast.txt --no-model
has out 'harmless: line 5, 1 time: GemmFwdRest needs'
lacks out 'Have the program give'
sed 's/<GemmFwdRest>/<Unheard>/' run.log >unknown.log
run 0 report unknown.log --json
has out '"verdict":"unknown"'

# Changes of layout, type and channels.
odd=61-56-56-3x3-64-56-56-8-1x1-1x1-1x1-0
cat >changes.txt <<EOF
$odd-NCHW-FP32-F=$(naive 8)
$odd-NHWC-NHWC-NHWC-FP32-F=$(naive 2)
$odd-NCHW-FP16-F=$(naive 4)
$odd-NCHW-BF16-F=$(naive 7)
${key/FP16/FP32}=$(naive 1)
EOF
run 0 report - --device mi300x --db changes.txt --no-model <<<"$odd-NCHW-FP32-F"
has out 'channels-last layout: 4.0 times as fast'
has out 'FP16: 2.0 times as fast'
has out 'channels padded to 8: 8.0 times as fast'
lacks out BF16

# A depthwise 3D layer on gfx1151 has only the naive kernel.
echo 'convbfp16 -n 1 -c 512 --in_d 65 -H 88 -W 160 -k 512 --fil_d 5 -y 5 -x 5 -p 2 -q 2 --spatial_dim 3 -g 512 -F 1' >naive.log
run 0 report naive.log --device gfx1151 --miopen-version 3.5
has out 'no choice of solver will help'
has out 'GemmFwdRest fails [a-z_]+'
run 0 report naive.log --device gfx1151 --miopen-version 3.5 --exclude ConvDirectNaiveConvFwd
has out 'See why some problems have no solver'
# In 3.0, one more channel takes GemmFwdRest past its cap on workspace.
printf '%s-128-128-128-3x3x3-32-128-128-128-1-1x1x1-1x1x1-1x1x1-0-NCDHW-FP32-F\n' 32 33 >cap.log
run 0 report cap.log --device gfx908:120 --miopen-version 3.0 --json
has out '"solver":"GemmFwdRest",[^}]*"workspace_bytes":7247757312'
has out '"solver":"GemmFwdRest","clause":"[a-z_]*(cap|workspace)'

# Text from the log stays text.
sed 's/<GemmFwdRest>/<<img src=x onerror=alert(1)>>/' run.log >'<b>.log'
run 0 report '<b>.log' --html page.html
has page.html '&lt;img src=x'
lacks page.html '<img|<b>\.log|https?:'
run 2 report run.log --html run.log
same run.log "$sample"

# Bad input.
run 2 report - <<<'nothing of use'
has err MIOPEN_ENABLE_LOGGING_CMD
run 2 report - --device mi300x <<<'conv -n x'
has err '^[^0-9]*-:1: -n'

# Unsure picks become commands to tune, the most time first.
run 0 export run.log --out unsure --no-model
has out "export MIOPEN_USER_DB_PATH=.*/unsure$"
[[ ! -e unsure/$name ]] || fail "an unsure pick was exported"
run 0 report run.log --no-model --json
grep -oE '"problem":"[^"]*","calls"' out | cut -d '"' -f 4 >by_time
run 0 rank --batch unsure/firstpick-tune.txt --device mi300x --json
cut -d '"' -f 4 out >by_tuning
same by_time by_tuning
run 0 export naive.log --out sure --device gfx1151 --build 3.5.0.abc
has sure/gfx1151_20.HIP.3_5_0_abc.ufdb.txt '=ConvDirectNaiveConvFwd:[0-9.e+]+,0,miopenConvolutionFwdAlgoDirect$'

# Neither a user's record nor the system's is replaced or hidden.
mkdir db
printf 'torn line\n%s\n' "$strided=ConvDirectNaiveConvBwd:1.50,0,miopenConvolutionBwdDataAlgoDirect" | tee before >"db/$name"
echo "$key=$(naive 3)" >system/gfx942130.HIP.fdb.txt
run 0 export run.log --out db --all --json
has out '"exported":1,'
lacks "db/$name" "^$key"
head -n 2 "db/$name" >kept
same kept before
rm system/*

# Several solvers, with their workspace. Exporting again changes nothing, and limits apply.
run 0 export run.log --out db --all
has "db/$name" "^$key=.*;"
has "db/$name" "^$key=.*GemmFwdRest:[0-9.e-]+,3612672,miopenConvolutionFwdAlgoGEMM"
cp "db/$name" first
run 0 export run.log --out db --all
same first "db/$name"
run 0 export run.log --out db --all --max-workspace 0
lacks "db/$name" ',[1-9][0-9]*,miopen'
sed 's/required: 3612672/required: 4000000/' run.log >more.log
run 0 export more.log --out db --all
has "db/$name" 'GemmFwdRest:[0-9.e-]+,4000000,'

# Predictions are not measurements, though MIOpen finds a record.
run 0 rank "$key" --db db --json
lacks out user-db
run 0 report run.log --db db --json
has out "\"problem\":\"$key\",[^[]*\"record\":\"predicted\",\"searches\":false"
run 0 eval "db/$name" --json
has out '"records":1,'

# What MIOpen measures later counts, and outlives --undo.
sed -i "s/^$key=.*/$key=$(naive 3)/" "db/$name"
run 0 rank "$key" --db db --json
has out user-db
run 0 export --undo --out db
has out 'Removed 1 predicted record'
echo "$key=$(naive 3)" >>before
same before "db/$name"
[[ ! -e db/$name.predicted ]] || fail "the side file is left"

# A side file of another version stops whatever would trust the database.
echo 'firstpick-predictions 2' >"db/$name.predicted"
run 2 rank "$key" --db "db/$name"
has err 'predicted:1: .*newer firstpick'
run 2 export run.log --out db --all
same before "db/$name"

# The build comes from a flag or an existing file; else the error says where to look.
grep -v 'MIOpen version' run.log >bare.log
run 2 export bare.log --out named
has err 'version\.h'
run 2 export bare.log --out named --build 3.5.1.a/b
mkdir named
touch named/gfx942e4.HIP.3_4_0_feed.udb.txt
run 0 export bare.log --out named --all
has named/gfx942e4.HIP.3_4_0_feed.ufdb.txt "^$key="
has out 'gfx942:228.*MIOpen 3.4'
sed 's/xnack-/xnack+/' run.log >xnack.log
run 0 export xnack.log --out xnack --all
has "xnack/${name/gfx942/gfx942_xnack}" "^$key="

# Exports at the same moment lose nothing.
writers=()
for batch in 1 2 3 4; do
  "$firstpick" export - --out shared --all --device mi300x --build 3.5.1.0a1b2c3d4e5 <<<"conv -n $batch -F 1" &>/dev/null &
  writers+=($!)
done
for writer in "${writers[@]}"; do wait "$writer"; done
run 0 export --undo --out shared --json
has out '"removed":4'
