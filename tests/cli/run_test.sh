#!/usr/bin/env bash
# `run` and `tune` as a user meets them: on the CPU, with no GPU, and on stand-ins for HIP and MIOpen.
# shellcheck source=tests/testing.sh
source tests/testing.sh
program=$source_root/cli/firstpick
stand_ins=$source_root/backends/testing
hip=$source_root/backends/hip
export FIRSTPICK_CACHE=$PWD/cache

# prints STATUS PATTERN ARGUMENT...
prints() {
  capture "$1" "$program" "${@:3}"
  grep -Eq -- "$2" out err || fail "no line matches: $2"
}
first_field() { grep -Eo "\"$1\": ?\"?[^\",]+" out | sed -E '1!d; s/.*: ?"?//'; }

layer='conv -n 2 -c 8 -H 12 -W 12 -k 16 -y 3 -x 3 -p 1 -q 1'
forward="$layer -F 1"

prints 0 'min .*, median .*, max .* over 3 repeats' run --backend cpu --repeats 3 "$forward"
prints 0 '"verified": ?true' run --backend cpu --verify --json --repeats 1 "$layer"
test "$(grep -Ec '"verified": ?true' out)" = 3
prints 0 '"solver": ?"ConvWinograd".*"verified": ?false' run --backend cpu --json --repeats 1 --solver ConvWinograd "$forward"
if [[ -z ${FIRSTPICK_SANITIZED-} ]]; then
  echo gemm-32768x32768x64-1-NN-FP32 >huge.txt
  (ulimit -v $((1 << 20)) && prints 4 'out of memory' run --backend cpu "$(<huge.txt)")
  (ulimit -v $((1 << 20)) && prints 4 'no room|memory' tune --backend cpu --batch huge.txt --out huge.fdb.txt)
fi
prints 0 'ranking for gfx942' run --backend cpu --device mi300x --repeats 1 "$forward"
prints 1 'Conv1x1 is not a solution' run --backend cpu --solver Conv1x1 "$forward"
prints 4 'the tensors need more than' run --backend cpu gemm-4000000x4000000x8-1-NN-FP32
prints 2 "did you mean 'ConvDirect'" run --backend cpu --solver ConvDirekt "$forward"
prints 2 "unknown backend 'cuda'" run --backend cuda "$forward"
prints 2 'not int8' run --backend cpu "convint8${forward#conv}"
prints 2 'not a positive integer' run --backend cpu --repeats 0 "$forward"
prints 3 'backend hip is unavailable' run --backend hip --gpu 999 "$forward"
prints 3 'backend level-zero is unavailable' run --backend level-zero --gpu 999 "$forward"
prints 0 '"backend": ?"cpu", ?"available": ?true' devices --json
prints 0 'ConvDirect .* cpu' solvers --catalog native

# A broken plugin stops `run`, and changes no list.
prints 0 solutions rank --device mi300x --miopen-version 3.5.1 --json "$forward"
mv out listed
mkdir broken
cp "$stand_ins/libolder.so" broken/libfirstpick_hip.so
FIRSTPICK_PLUGIN_PATH=broken prints 3 'is older than this program' run --backend hip "$forward"
FIRSTPICK_PLUGIN_PATH=broken prints 0 solutions rank --device mi300x --miopen-version 3.5.1 --json "$forward"
cmp out listed

# MIOpen's first solver runs; when MIOpen refuses it, another does.
first=$(first_field solver)
first_id=$(first_field id)
amd=(--backend hip --no-cache)
LD_LIBRARY_PATH=$hip:$stand_ins prints 0 "\"solver\": ?\"$first\".*\"verified\": ?true" run "${amd[@]}" --verify --json "$forward"
LD_LIBRARY_PATH=$hip:$stand_ins MIOPEN_STAND_IN_REFUSES=$first_id prints 0 "dropped $first" run "${amd[@]}" --json "$forward"
test "$(first_field solver)" != "$first"
LD_LIBRARY_PATH=$hip:$stand_ins prints 0 'installed library, which is 3.5.1, not 3.2' run "${amd[@]}" --rocm 6.2 "$forward"
LD_LIBRARY_PATH=$hip:$stand_ins prints 1 'ConvHipDirectFwd is not a solution' run "${amd[@]}" --solver ConvHipDirectFwd "$forward"
# pip puts ROCm into the Python environment, where the loader does not look.
packages=venv/lib/python3.12/site-packages
mkdir -p $packages/_rocm_sdk_{core,libraries_gfx94X_dcgpu}/lib
cp "$hip/libamdhip64.so.7" $packages/_rocm_sdk_core/lib
cp "$stand_ins/libMIOpen.so.1" $packages/_rocm_sdk_libraries_gfx94X_dcgpu/lib
PATH=$PWD/venv/bin:$PATH prints 0 "\"solver\": ?\"$first\"" run "${amd[@]}" --json "$forward"
if [[ ! -e /opt/rocm/lib/libMIOpen.so.1 ]]; then
  touch broken/libMIOpen.so.1
  LD_LIBRARY_PATH=$hip:broken prints 3 'cannot load .*libMIOpen' run "${amd[@]}" "$forward"
fi

# The stand-in runtime executes no kernel, so each native solver fails its first use, and `tune` records none.
LD_LIBRARY_PATH=$hip prints 1 'dropped GemmGeneral: it failed its first-use check' run "${amd[@]}" gemm-4x4x4-1-NN-FP32
LD_LIBRARY_PATH=$hip prints 1 ' 0 verified and timed' tune "${amd[@]}" --batch - --out none.txt <<<gemm-4x4x4-1-NN-FP32
test ! -s none.txt

# The loop: tune, stop, resume, rank by the measurements, train, rank by the model.
for c in 2 3 5 8 13 21; do
  for size in 4 7 10; do
    echo "conv -n 1 -c $c -H $size -W $size -k $((c + size)) -y 3 -x 3 -p 1 -q 1"
    echo "gemm-${c}x${size}x40-1-NN-FP32"
  done
done >layers
tune=(tune --backend cpu --batch layers --out measured.txt)
"$program" "${tune[@]}" --budget-ms 1000 >out 2>err &
until [[ -s measured.txt ]] || ! kill -0 $! 2>/dev/null; do sleep 0.05; done
kill -TERM $! 2>/dev/null || true
wait $! || grep -q Interrupted out
kept=$(wc -l <measured.txt)
prints 0 "$((72 - kept)) tuned, $kept already" "${tune[@]}" --budget-ms 0
test "$(wc -l <measured.txt)" = 72
device=$(grep -Eo 'cpu(:[0-9]+)?' out)
prints 0 '"source": ?"user-db"' rank --device "$device" --db measured.txt --json gemm-2x4x40-1-NN-FP32
prints 0 . train measured.txt --device "$device" --out model
prints 0 '"source": ?"model"' rank --device "$device" --model model --json "$forward"
prints 0 '"source": ?"model"' run --backend cpu --model model --json --repeats 1 "$forward"

# Only the shortlist is timed.
count_listed() { "$program" rank --device "$device" --json --batch layers "$@" | grep -o '"solver"' | wc -l; }
test "$(count_listed --shortlist)" -lt "$(count_listed)"
prints 0 " $(count_listed --shortlist) verified and timed" tune --backend cpu --batch layers --out short.txt --shortlist --budget-ms 0

mkdir 'my rules'
echo 'format: 1' >'my rules/none.yaml'
prints 0 "train 'my db' .* --rules 'my rules' " tune --backend cpu --rules 'my rules' --batch - --out 'my db' <<<gemm-4x4x4-1-NN-FP32

echo nonsense >>layers
prints 2 'layers:37' "${tune[@]}"
prints 2 'cannot write' tune --backend cpu --batch layers --out missing/measured.txt
