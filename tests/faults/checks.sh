# shellcheck shell=bash
# Sourced by the tests of this folder, whose first argument is the program. Leaves them in an empty home folder.
source tests/testing.sh
firstpick=$source_root/$1
# shellcheck disable=SC2034 # the tests use it
testdata=$source_root/testdata
export TMPDIR=$HOME

# run STATUS ARGUMENT...
run() { capture "$1" "$firstpick" "${@:2}"; }

key() { echo "64-56-56-3x3-64-56-56-$1-1x1-1x1-1x1-0-NCHW-FP16-F"; }
record() { echo "$(key "$1")=GemmFwdRest:1.25,3612672,miopenConvolutionFwdAlgoGEMM"; }
# shellcheck disable=SC2034 # the tests use it
user_db=gfx942130.HIP.3_5_1_abc.ufdb.txt
