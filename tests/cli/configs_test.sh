#!/usr/bin/env bash
# Configurations from the outside: `rank --configs`, `export` and the `db` commands.
# shellcheck source=tests/testing.sh
source tests/testing.sh
firstpick=$source_root/cli/firstpick
export TMPDIR=$PWD

assembly=ConvAsmImplicitGemmGTCDynamicFwdXdlopsNHWC
key=64-56-56-3x3-64-56-56-8-1x1-1x1-1x1-0-NCHW-FP16-F
perf_key() { echo "2x$1x56x56x1x3x3x1x64x8x1x1x0x1x1x0x1x1x0x0x1xNCHWxFP16xF"; }
tuned=fwd,nhwc,fp16,0,1,32,64,32,16,64,4,1,1,1,1,0,0,0,0,0,1,8,1,1,1,4,1,32,1,8,2,1,1,4,1,32,0
user=db/gfx942130.HIP.3_5_1_abc.udb.txt

capture 0 "$firstpick" rank --device mi300x --json $key
lacks out '"config'
capture 0 "$firstpick" rank --device mi300x --json --configs $key
has out "\"$assembly\"[^}]*\"config\":\"fwd,nhwc,fp16,[^}]*\"config_source\":\"model\""

# An export writes no configuration, and takes out those that release cdae1a6 predicted.
mkdir db
printf '%s\n' "$(perf_key 64)=$assembly:$tuned" "$(perf_key 32)=$assembly:$tuned" | tee before >$user
echo "MIOpenDriver convfp16 -n 8 -c 64 -H 56 -W 56 -k 64 -y 3 -x 3 -p 1 -q 1 -F 1" >run.log
capture 0 "$firstpick" export run.log --all --out db
cmp before $user || fail "an export changed the perf-db"
capture 0 "$firstpick" rank --db db --json --configs $key
has out "\"config\":\"$tuned\",\"config_source\":\"user-db\""
for command in 'export run.log --all' 'export --undo'; do
  sed -i '1s/$/;ConvHipImplicitGemmGroupFwdXdlops:guess/' $user
  printf '%s\n' 'firstpick-predictions 1' "$(perf_key 64)=ConvHipImplicitGemmGroupFwdXdlops:guess" >$user.predicted
  capture 0 "$firstpick" db merge $user --out merged.udb.txt
  cmp before merged.udb.txt || fail "a merge took a prediction for a tuned entry"
  # shellcheck disable=SC2086 # several words
  capture 0 "$firstpick" $command --out db
  cmp before $user || fail "$command left a prediction"
done

# The gate: what is lost or invalid is worse, and a repair or the removal of what is invalid is not.
verdict() {
  capture "$1" "$firstpick" db diff "${@:3}" --device mi300x
  has out "^Verdict: $2"
}
head -n 1 before >fewer
verdict 1 'worse: 1 configuration is lost' before fewer
verdict 0 'better: 1 configuration is added' fewer before
{ cat before && echo "$(perf_key 16)=$assembly:${tuned/fp16/fp32}"; } >invalid
verdict 1 'worse: 1 new configuration is invalid' before invalid --markdown gate.md --html gate.html
has gate.md 'the perf-db is \*\*worse'
verdict 0 same invalid before
{ cat before && echo "$(perf_key 64)=A:1" && echo "$(perf_key 8)=B:1;C:$(perf_key 4)=D:1;E:1"; } >torn
capture 0 "$firstpick" db repair torn --out mended
verdict 0 same torn mended

# This key may be that of a single pixel, whose stride MIOpen ignores.
plain=bwd,nhwc,fp32,0,0,64,32,16,16,16,4,1,1,2,1,0,0,0,0,0,1,4,1,1,1,4,1,64,1,2,1,1,1,8,1,32,0
echo "2x128x1x1x1x1x1x1x128x2x0x0x0x2x2x0x1x1x0x0x1xNCHWxFP32xB=${assembly/Fwd/Bwd}:$plain" >"${user#db/}"
capture 0 "$firstpick" db audit "${user#db/}"
sed -i s/^2x128x1x1x/2x128x2x2x/ "${user#db/}"
capture 1 "$firstpick" db audit "${user#db/}"

capture 0 "$firstpick" db audit $user
printf '%s\n' "$(perf_key 48)=$assembly:$tuned" "$(perf_key 96)=$assembly:fwd,nhwc" "torn" "$(perf_key 16)=Unheard:1" >>$user
capture 1 "$firstpick" db audit $user --json
has out '"kind":"invalid-config","line":3,[^}]*channels_fill_steps.*"unknown-config","line":4,.*"malformed","line":5,.*"unknown-solver","line":6'
echo "${key/#64/48}=$assembly:0.03,0,miopenConvolutionFwdAlgoImplicitGEMM" >"${user/udb/ufdb}"
capture 1 "$firstpick" db audit "${user/udb/ufdb}" --json
has out "\"kind\":\"invalid-config\",\"line\":1,\"problem\":\"48-56[^}]*$assembly"
