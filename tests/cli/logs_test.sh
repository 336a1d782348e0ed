#!/usr/bin/env bash
# What `report` makes of runs that failed, of the times that a log has, and of changes that cost more than they save.
# shellcheck source=tests/testing.sh
source tests/testing.sh
firstpick=$source_root/cli/firstpick

# report FLAG..., with the log on standard input. `out` has the text on one line, and `first` its first paragraph.
report() {
  cat >run.log
  capture 0 "$firstpick" report run.log "$@"
  awk -v RS= 'NR == 2' out | paste -sd ' ' >first
  paste -sd ' ' out | tr -s ' ' >joined
  mv joined out
}
setting() {
  echo "MIOpen(HIP): Info [get_device_name] Raw device name: $1"
  echo "MIOpen(HIP): Info [AmdRocmMetadataVersionDetect] MIOpen version 3.5.1.abc"
}
found() { echo "MIOpen(HIP): Command [LogCmdFindConvolution] ./bin/MIOpenDriver $* -t 1"; }
chosen() { echo "MIOpen(HIP): Info [FillFindReturnParameters] FW Chosen Algorithm: $1 , 0, $2"; }
layer='convfp16 -n 1 -c 64 -H 320 -W 320 -k 64 -y 3 -x 3 -p 1 -q 1 -F 1'
key=64-320-320-3x3-64-320-320-1-1x1-1x1-1x1-0-NCHW-FP16-F
start() { setting gfx1100 && found conv -F 1 && found "$layer" && chosen GemmFwdRest 40; }

for death in 'RuntimeError: HIP error: unspecified launch failure' \
  'Memory access fault by GPU node-1 (Agent handle: 0x1) on address 0x2. Reason: Page not present.' \
  'HW Exception by GPU node-1 (Agent handle: 0x1) reason :GPU Hang' \
  ':0:rocdevice.cpp :1: Callback: Queue 0x1 aborting with error : HSA_STATUS_ERROR_MEMORY_APERTURE_VIOLATION'; do
  report < <(start && echo "$death" && echo 'Aborted (core dumped)')
  has first "^The run crashed. The GPU failed \(line 6\).*on GemmFwdRest: .*$key"
  has out 'MIOPEN_DEBUG_CONV_GEMM=0 PROGRAM'
  lacks out 'Nothing|The program failed'
done
report < <(start && echo 'Segmentation fault')
has first "^The run crashed. The program failed.*$key"
report < <(start && echo 'MIOpenDriver bnorm -n 1' && echo 'torch.OutOfMemoryError: HIP out of memory.')
has first '^The run crashed. Memory ran out'
lacks first 'died in'
report < <(start && echo 'torch.OutOfMemoryError: HIP out of memory.' && found conv -n 2 -F 1)
has first '^Memory ran out'

report <<'END'
MIOpen(HIP): Warning [IsEnoughWorkspace] [EvaluateInvokers] Solver <GemmFwdRest>, workspace required: 1048576, provided ptr: 0 size: 0
MIOpen Error: convolutionocl.cpp:1: No suitable algorithm was found to execute the required convolution
RuntimeError: miopenStatusUnknownError
END
has first '^The run crashed.*skipped GemmFwdRest for lack of workspace, and no other solver was left.* 1.00 MiB'
lacks out 'matter only|does not know'
report <<'END'
MIOpen(HIP): Error [GenericSearch] Error: Exception encountered : handlehip.cpp:1: an illegal memory access was encountered
MIOpen(HIP): Error [GenericSearch] #1 (4)  Failed rc=1
END
has first '^The run crashed. The GPU failed while MIOpen was tuning'
lacks out 'dropped|does not know'
report <<<'MIOpen(HIP): Error [EvaluateInvokers] a.cpp:1: Invalid elapsed time detected in EvaluateInvokers'
has first "^A solver failed in MIOpen's search and was dropped"
report <<'END'
MIOpen: Error [BuildHip] HIPRTC status = HIPRTC_ERROR_COMPILATION (6), source file: naive_conv.cpp
/tmp/comgr/include/limits.hpp:3:10: fatal error: 'limits' file not found
MIOpen Error: hipoc_program.cpp:1: Code object build failed. Source: naive_conv.cpp
END
has first "^The run crashed. MIOpen failed to compile the kernel naive_conv.cpp .*the header 'limits'"

# Measured times come ahead of estimates, on the device that took them.
tuned() {
  echo Validator,GCN_ARCH_NAME,gfx950
  echo GemmTunableOp_Half_TN,tn_8192_8192_8192,Gemm_Hipblaslt_1,0.75
  echo GemmTunableOp_Half_TN,tn_4096_64_4096,Default,5
}
report --json < <(tuned)
has out '^\{[^[]*"total_ms":5.75,.*"problems":\[\{"problem":"gemm-4096x64x4096-[^[]*"total_ms":5,'
has out 'Tune gemm-4096x64x4096-1-TN-FP16_col again'
report --device mi300x < <(tuned)
has err 'its times count only for gfx950'
lacks out 'measured'
capture 0 "$firstpick" compare run.log --device mi355x --device mi300x --json
has out '"device":"mi355x",[^}]*"total_ms":5.75,'
report --json < <(setting gfx1100 && found "$layer" && chosen GemmFwdRest 0.001)
has out '"total_ms":0.001,.*"solutions":\[\{"solver":"GemmFwdRest",[^}]*"time_ms":0.001,'

# f8_r is the format that the device has.
for program in hipblaslt-bench 'rocblas-bench -f gemm_ex3'; do
  report --device gfx950 --csv <<<"$program --a_type f8_r --b_type f8_r"
  has out 'NN-FP8_col'
  report --device gfx942 --csv <<<"$program --a_type f8_r --b_type f8_r"
  has out 'NN-FP8FNUZ_col'
done

# Advice is given where the intervals part, and tiles are offered for a trial.
report --device rx6900xt <<<'convfp16 -n 8 -c 32 -H 1 -W 12800 -k 32 -y 1 -x 11 -q 15 -j 3'
lacks out 'Try dilation|folded into the batch: [0-9.]+ times'
report --device rx7900xtx <<<'conv -n 1 -c 24 -H 1505 -W 2255 -k 24 -y 3 -x 3 -p 1 -q 1 -F 4'
has out 'cut into tiles \(2 of 755x2255, which overlap\): ConvBinWinograd[^ ]* takes those'
# No version is logged, so the report keeps to the one in its heading.
has out 'assumed: the log names no version'
lacks out 'move to ROCm|TWEAK'

# MIOpen logs no output padding, but the key that it looks up has it.
transposed() { setting gfx1100 && found conv -n 1 -c 8 -H 128 -W 128 -k 8 -y 3 -x 3 -p 1 -q 1 -u 2 -v 2 -m trans -F 1; }
padded=8-128-128-3x3-8-256-256-1-1x1-2x2-1x1-0-NCHW-FP32-B
report --csv < <(transposed && echo "MIOpen(HIP): Info2 [FindRecordUnsafe] Looking for key $padded in cache")
has out "$padded"
lacks out 255-255
capture 0 "$firstpick" export - --out db --all < <(transposed)
has db/*.ufdb.txt "^$padded="
has db/*.ufdb.txt "^${padded//256/255}="
