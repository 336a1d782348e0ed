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

# An export adds to the user's line and changes no entry, is the same a second time, and can be undone.
mkdir db
printf '%s\n' "$(perf_key 64)=$assembly:$tuned" "$(perf_key 32)=$assembly:$tuned" | tee before >$user
echo "MIOpenDriver convfp16 -n 8 -c 64 -H 56 -W 56 -k 64 -y 3 -x 3 -p 1 -q 1 -F 1" >run.log
exported() { capture 0 "$firstpick" export run.log --all --out db "$@"; }
exported --no-configs
cmp before $user || fail "--no-configs changed the perf-db"
exported
has out '1 configuration predicted'
has $user "^$(perf_key 64)=$assembly:$tuned;ConvHipImplicitGemmGroupFwdXdlops:DeviceGrouped[^;]*$"
cp $user once
exported
cmp once $user || fail "a second export differs"
capture 0 "$firstpick" rank --db db --json --configs $key
has out "\"config\":\"$tuned\",\"config_source\":\"user-db\""
has out '"config":"DeviceGrouped[^"]*","config_source":"model"'
capture 0 "$firstpick" db merge $user --out merged.udb.txt
cmp before merged.udb.txt || fail "a merge took a prediction for a tuned entry"
capture 0 "$firstpick" export --undo --out db
cmp before $user || fail "the undo left a prediction"

# Where the system has tuned a solver, a prediction would hide that.
mkdir system
echo "$(perf_key 64)=ConvHipImplicitGemmGroupFwdXdlops:shipped" >system/gfx942130.db.txt
exported --db system
cmp before $user || fail "a prediction hides the system's entry"
capture 0 "$firstpick" export --undo --out db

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
