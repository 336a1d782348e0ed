#!/usr/bin/env bash
# Clicks through the pages of `report`, `compare` and `db diff` in headless Chromium, 390 and 1200 px wide.
# shellcheck source=tests/testing.sh
source tests/testing.sh
firstpick=$source_root/cli/firstpick
browser=$(command -v chromium || command -v chromium-browser) || fail "Chromium is not installed"

sed 's/<GemmFwdRest>/<<img src=x>>/' "$source_root/testdata/workloads/training.log" >run.log
capture 0 "$firstpick" report run.log --no-db --html small.html
printf 'conv -n 8 -c %d -H 28 -W 28 -k 128 -y 3 -x 3 -p 1 -q 1 -F 1\n' {64..700..4} >many.txt
capture 0 "$firstpick" report many.txt --device rx7900xtx --html many.html
capture 0 "$firstpick" compare run.log --device mi250x --device mi300x --html compare.html
record() { echo "64-56-56-3x3-64-56-56-8-1x1-1x1-1x1-0-NHWC-NHWC-NHWC-FP16-F=ConvAsmImplicitGemmGTCDynamicFwdXdlopsNHWC:$1,0,miopenConvolutionFwdAlgoImplicitGEMM"; }
record 1.25 >old.txt
record 7.5 >new.txt
capture 1 "$firstpick" db diff old.txt new.txt --device mi300x --html diff.html

# A window cannot be as narrow as a telephone, but a frame can.
cp "$source_root/tests/cli/page_checks.js" .
{
  for width in 390 1200; do
    printf '<iframe src="%s" width='$width' height=800></iframe>\n' small.html many.html#problem-3 compare.html diff.html
  done
  echo '<script src="page_checks.js"></script>'
} >frames.html

flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update
  --disable-sync --allow-file-access-from-files --user-data-dir="$PWD/profile")
((EUID != 0)) || flags+=(--no-sandbox)
result=$(TMPDIR=/tmp "$browser" "${flags[@]}" --dump-dom "file://$PWD/frames.html" 2>/dev/null | grep -o '<title>[^<]*')
[[ $result == '<title>8 pages, faults: []' ]] || fail "$result"
