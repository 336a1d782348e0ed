#!/usr/bin/env bash
# Files of earlier releases still mean what they did, and those of later ones are refused.
# shellcheck source=tests/testing.sh
source tests/testing.sh
formats=$source_root/testdata/formats
firstpick=$source_root/cli/firstpick

for fixture in model-1 model-2 model-3 model-4 rules-1 side-file-1 side-file-2; do
  "$formats/observe.sh" "$firstpick" $fixture | diff "$formats/$fixture/expected.txt" - || fail "$fixture has changed"
done
expect 0 '"verified":true' "$firstpick" run --backend tiny --plugin-path "$formats" --no-cache --catalog tiny \
  --rules "$source_root/examples/own_solvers/rules" --solver TinyPacked --verify --json gemm-5x24x16-1-NN-FP32

# It was learned from times of 0.2 ms and 0.8 ms for these two on this layer, among others.
mkdir -p cache/calibration
cp "$formats"/calibration-2/*.calibration cache/calibration
FIRSTPICK_CACHE=cache capture 0 "$firstpick" rank --device gfx1100 20-32-32-3x3-64-30-30-8-0x0-1x1-1x1-0-NCHW-BF16-F
has out "ConvDirectNaiveConvFwd +85 +(19|20). us"
has out "GemmFwdRest +91 +(7[5-9]|8[0-4]). us"

expect 0 "models: checksum " "$firstpick" --version
[[ $output =~ formats:\ model\ ([0-9]+),\ rules\ ([0-9]+),\ side\ file\ ([0-9]+),\ plugin\ interface\ ([0-9]+) ]] ||
  fail "--version names no formats: $output"
model=${BASH_REMATCH[1]} rules=${BASH_REMATCH[2]} side_file=${BASH_REMATCH[3]} plugin=${BASH_REMATCH[4]}

# The numbers that --version gives are the newest that are read and written.
cp -rL "$formats"/{rules-1,side-file-1} .
chmod -R u+w .
sed -i "s/^format: 1/format: $rules/" rules-1/*.yaml
expect 0 FrozenPlain "$firstpick" solvers --rules rules-1
sed -i "s/^format: $rules/format: $((rules + 1))/" rules-1/*.yaml
expect 2 "format" "$firstpick" solvers --rules rules-1

grep -h -e -2-1x1 side-file-1/*.ufdb.txt >record
for batch in {1..9}; do sed "s/-2-1x1/-$batch-1x1/" record; done >measured.txt
expect 0 "" "$firstpick" train measured.txt --device mi300x --miopen-version 3.5 --out new.fpm
(($(od -An -tu4 -j8 -N4 new.fpm) == model)) || fail "train does not write model format $model"

expect 0 "" "$firstpick" export - --device mi300x --all --out side-file-1 <<<"MIOpenDriver conv -F 1"
expect 0 "" "$firstpick" db merge side-file-1/*.ufdb.txt --out merged.txt
expect 0 "firstpick-predictions $side_file" head -n 1 merged.txt.predicted
expect 0 "" "$firstpick" rank --device mi300x --db side-file-1/*.ufdb.txt "conv -F 1"
sed -i "1s/ .*/ $((side_file + 1))/" side-file-1/*.predicted
expect 2 "newer firstpick" "$firstpick" rank --device mi300x --db side-file-1/*.ufdb.txt "conv -F 1"

cp "$source_root/backends/testing/libnewer.so" libfirstpick_newer.so
expect 3 "version $((plugin + 1)), not $plugin" "$firstpick" run --backend newer --plugin-path . "conv -F 1"
