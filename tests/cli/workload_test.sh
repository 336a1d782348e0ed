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
has out 'firstpick exec -- PROGRAM'
has out 'Give it this log'
has out '3x3, 64 to 64 channels, 56x56, batch 8, FP16, forward'
run 0 report run.log --csv
has out "^$key,\"3x3, [^\"]*\",3,"

# A warning costs the winner or is harmless, as the measurements have it.
echo "$key=$(gemm 0.5);$(naive 2.5)" >slow.txt
run 0 report run.log --db slow.txt --no-model --json
has out "\"verdict\":\"costs-winner\",\"solver\":\"GemmFwdRest\",[^}]*\"problem\":\"$key\""
has out "\"problem\":\"$key\",[^[]*\"total_ms\":1.5,[^[]*\"record\":\"user-db\",\"searches\":false"
echo "$key=$(gemm 2.5);$(naive 0.5)" >fast.txt
run 0 report run.log --db fast.txt --no-model
has out 'harmless: line 5, 1 time: GemmFwdRest needs'
has out 'workspace: harmless'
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
has out 'channels padded to 8: 7.8 times as fast'  # 8, but for the copies
lacks out BF16

# A depthwise 3D layer on gfx1151 has only the naive kernel.
echo 'convbfp16 -n 1 -c 512 --in_d 65 -H 88 -W 160 -k 512 --fil_d 5 -y 5 -x 5 -p 2 -q 2 --spatial_dim 3 -g 512 -F 1' >naive.log
run 0 report naive.log --device gfx1151 --miopen-version 3.5
has out 'no choice of solver will help'
has out 'firstpick explain --device'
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
cp slow.txt before
run 2 report run.log --db slow.txt --html slow.txt
run 2 report run.log --html slow.txt
same slow.txt before
run 0 report run.log --html page.html
printf 'MIOpen Error: \e]0;title\a \xc2\x9b2J\n' | cat - run.log >$'\e[2J.log'
run 0 report $'\e[2J.log' --html $'\e[2J.html'
has out '\\u001b\[2J.log'
! LC_ALL=C grep -qP '[\x1b\x07\x9b]' out err || fail "a control character reached the terminal"

# The answer comes first. An image decoder on a Radeon APU spends its search on the naive solver, up to MIOpen 3.5.1.
printf 'convfp16 -n 1 -c %d -k %d -H %d -W %d -y 3 -x 3 -p 1 -q 1 -F 1\n' 512 512 640 800 256 256 1280 1600 >decoder.log
run 0 report decoder.log --device gfx1150 --miopen-version 3.5.1
head -n 7 out | paste -sd ' ' >opening
has opening 'stalls this program for about [0-9]+ minutes.* [89][0-9]% of the stall goes to timing the naive solver'
has out 'ROCm 7.14'
has out '^ *MIOPEN_FIND_MODE=FAST PROGRAM$'
has out '^ *MIOPEN_DEBUG_CONV_DIRECT_NAIVE_CONV_FWD=0 PROGRAM$'
run 0 report decoder.log --device gfx1150 --miopen-version 3.5.2
lacks out 'ROCm 7.14|NAIVE'
sed 's/^/MIOpenDriver.exe /' decoder.log >windows.log
echo 'MIOpen version 3.5.1.abc' >>windows.log
run 0 report windows.log --device gfx1150
lacks out 'firstpick exec'
has out 'firstpick export windows.log'

# A dilated layer that fell to a slow solver.
cat >dilated.log <<EOF
MIOpen(HIP): Command [LogCmdFindConvolution] MIOpenDriver conv -n 1 -c 128 -k 128 -H 1 -W 48000 -y 1 -x 3 -q 5 -j 5 -F 1 -t 1
MIOpen(HIP): Info [FillFindReturnParameters] FW Chosen Algorithm: ConvDirectNaiveConvFwd , 0, 85
EOF
run 0 report dilated.log --device gfx1100
has out 'MIOpen chose ConvDirectNaiveConvFwd at 85.0 ms'
has out 'It falls to ConvDirectNaiveConvFwd'
has out 'With dilation folded into the batch: [A-Za-z]*Wino'

# Errors lead, even in a log with nothing else. Time that convolutions do not explain is said to be elsewhere.
run 0 report - <<<'MIOpen Error: a.cpp:1: Code object build failed. Source: a.cl'
has out '^The run crashed. MIOpen failed to compile the kernel a.cl'
echo 'MIOpen(HIP) 900000.0: Info [ConvolutionForward] algo = 1' | cat run.log - >idle.log
run 0 report idle.log --json
has out 'The log spans 15 minutes.*elsewhere'

# Logs as they come.
sed 's/</\\u003c/; s/>/\\u003e/; s/.*/{"log":"&\\n","stream":"stderr"}/' run.log | gzip >docker.gz
run 0 report docker.gz --json
has out '"calls":5,.*"solver":"GemmFwdRest","required_bytes"'
iconv -t UTF-16 run.log >wide.log
cat run.log wide.log >mixed.log
run 0 report mixed.log
has err 'lines 13, .*as UTF-16 has'
cat wide.log run.log >mixed.log
run 2 report mixed.log
has err 'mixed.log:13: '
printf 'convfp16 -n 8 -c 64 -H 56 -W\n56 -k 64 -p 1\n-q 1 -F 1 --gpubuffer_check 2\n' >wrapped.txt
run 0 rank --batch wrapped.txt --device mi300x
has out "^$key on"
has err 'passed over the driver flag .--gpubuffer_check'

# A product keeps its name.
for product in r9700 mi350x mi325x h200; do
  run 0 report decoder.log --device $product
  has out "\($product\)"
done
run 0 export decoder.log --device r9700 --build 3.5.1.a --out product --all --json
has out '"product":"r9700"'

# Bad input.
run 2 report - <<<'nothing of use'
has err MIOPEN_ENABLE_LOGGING_CMD
run 2 report - --device mi300x <<<'conv -n x'
has err '^[^0-9]*-:1: -n'

# Unsure picks become commands to tune, the most time first.
run 1 export run.log --out unsure --no-model
has out 'No record was written.* --all'
has out 'cudnn.benchmark'
has out "export MIOPEN_USER_DB_PATH=.*/unsure$"
[[ ! -e unsure/$name ]] || fail "an unsure pick was exported"
run 0 report run.log --no-model --json
grep -oE '"problem":"[^"]*","calls"' out | cut -d '"' -f 4 >by_time
run 0 rank --batch unsure/firstpick-tune.txt --device mi300x --json
cut -d '"' -f 4 out >by_tuning
same by_time by_tuning
# A second export adds to the list, and takes out only what it has settled.
run 1 export decoder.log --out unsure --no-model --device mi300x --build 3.5.1.0a1b2c3d4e5
[[ $(grep -c ^MIOpenDriver unsure/firstpick-tune.txt) == 5 ]] || fail "the lists were not merged"
run 0 export run.log --out unsure --all
[[ $(grep -c ^MIOpenDriver unsure/firstpick-tune.txt) == 2 ]] || fail "exported problems are still to be tuned"
run 2 export unsure/firstpick-tune.txt --out unsure --device mi300x --all
mkdir foreign
cp slow.txt foreign/firstpick-tune.txt
run 2 export run.log --out foreign --no-model
same slow.txt foreign/firstpick-tune.txt
run 0 export run.log --out sizes --all --size 112x56 --batch-size 2
has "sizes/$name" '^64-112-56-3x3-64-112-56-2-'

# The naive solver is written only from a measurement, and no record hides a solver that the log shows running.
run 1 export naive.log --out sure --device gfx1151 --build 3.5.0.abc --all
has out '1 problem left to measure'
lacks "sizes/$name" Naive
chosen() { printf 'MIOpen(HIP): Info [%s\n' 'TryLoad] Find-db regenerating.' "Find] FW Chosen Algorithm: $1 , 0, 4.5"; }
run 0 export <(cat naive.log && chosen ConvDirectNaiveConvFwd) --out sure --device gfx1151 --build 3.5.0.abc
has sure/gfx1151_20.HIP.3_5_0_abc.ufdb.txt '=ConvDirectNaiveConvFwd:4.5,0,miopenConvolutionFwdAlgoDirect,predicted$'
run 1 export <(echo "$key" && chosen ConvFromTheFuture) --out unknown --device mi300x --build 3.5.1.abc --all --json
has out '"outcome":"to-measure"'
# A vetoed solver is never written, even where MIOpen has chosen it.
vetoed=ConvHipImplicitGemmGroupBwdXdlops
run 0 export <(echo 255-64-64-3x3-256-64-64-16-1x1-1x1-1x1-0-NCHW-BF16-B && chosen $vetoed) --out vetoed --device mi300x \
  --build 3.6.0.abc --all
lacks vetoed/*.ufdb.txt $vetoed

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
# A Find that did not search had one too, though its database is not at hand.
run 1 export <(echo "$key" && chosen GemmFwdRest | tail -n 1) --out found --device mi300x --build 3.5.1.abc --all --json
has out '"outcome":"has-record"'
# A sure pick is written only if that database is known to lack the problem.
sure=(export - --device mi300x --build 3.5.1.abc --out sure-or-not --max-workspace 0
  --exclude 'ConvWinoRageRxS<2-3>' --exclude ConvBinWinogradRxSf3x2)
run 1 "${sure[@]}" <<<"$key"
has err 'no system find-db was read'
echo "$strided=$(naive 1)" >system/gfx942130.HIP.fdb.txt
run 0 "${sure[@]}" <<<"$key"
rm system/*
# MIOpen will not read another user database, so its winner goes into this one.
echo "$key=$(naive 0.004)" >elsewhere.txt
run 0 export - --db elsewhere.txt --out carried --device mi300x --build 3.5.1.abc <<<"$key"
has carried/*.ufdb.txt '=ConvDirectNaiveConvFwd:0.004,'
# MIOpen sorts a record by time, so the times must be in the order of the picks.
run 0 export <(echo "$key" && chosen GemmFwdRest | sed 's/4\.5/0.028/') --out ordered --device mi300x --build 3.5.1.abc
has ordered/*.ufdb.txt ';'
grep -oE ':[0-9.e+-]+,' ordered/*.ufdb.txt | tr -d ':,' | sort -guc || fail "MIOpen would reorder the record"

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

# A side file of another version stops whatever would trust the database.
echo 'firstpick-predictions 99' >"db/$name.predicted"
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
