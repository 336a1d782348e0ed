#!/usr/bin/env bash
# The Level Zero plugin through the real loader, with its validation layer on, over the test driver.
set -euo pipefail
export ZE_ENABLE_ALT_DRIVERS=$PWD/backends/level_zero/libtest_driver.so
export ZE_ENABLE_VALIDATION_LAYER=1 ZE_ENABLE_PARAMETER_VALIDATION=1
export OCL_ICD_VENDORS=pocl.icd POCL_CACHE_DIR=$TEST_TMPDIR/pocl
# PoCL and its LLVM keep what they allocate.
export ASAN_OPTIONS=detect_leaks=0

backends/testing/level_zero_cases
FIRSTPICK_TEST_BACKEND=level-zero FIRSTPICK_TEST_CASES=2 FIRSTPICK_TEST_ONE_TYPE=1 backends/testing/solver_test
