#!/usr/bin/env bash
# firstpick-slurm and `tune --shard` on the CPU backend, with a stand-in for Slurm that runs each job at once.
set -euo pipefail
script=$PWD/integrations/slurm/firstpick-slurm
export FIRSTPICK=$PWD/cli/firstpick
cd "$TEST_TMPDIR"
export FIRSTPICK_CACHE=$PWD/cache PATH=$PWD/bin:$PATH
trap 'echo "line $LINENO failed"; tail said "$out".shards/*.log' ERR

mkdir bin
cat >bin/sbatch <<'EOF'
#!/usr/bin/env bash
tasks=none
while [[ $1 == --* ]]; do
  case $1 in
    --array=*) tasks=${1#*=} ;;
    --output=*) log=${1#*=} ;;
  esac
  shift
done
for task in ${tasks//,/ }; do
  # As under SBATCH_EXPORT=NONE.
  [[ $task == "${LOST_TASK-}" ]] || env -i PATH=/usr/bin:/bin SLURM_ARRAY_TASK_ID="$task" "$@" &>"${log/\%a/$task}"
done
echo '7;cluster'
EOF
cat >bin/squeue <<'EOF'
#!/bin/sh
printf %s "$QUEUED"
EOF
chmod +x bin/*

# Usage: submit STATUS PATTERN [FLAG...]
submit() {
  local wanted=$1 pattern=$2 status=0
  shift 2
  "$script" 3 list "$out" --backend cpu --budget-ms 0 "$@" &>said || status=$?
  ((status == wanted)) && grep -q -- "$pattern" said "$out.shards/merge.log"
}
keys() { cut -d= -f1 "$@" | sort; }

out="my \$(results).txt"
dear=gemm-256x256x128-1-NN-FP32
printf 'gemm-%dx4x4-1-NN-FP32\n' 1 2 3 4 5 6 7 8 1 2 >list
echo "$dear" >>list
echo 'gemm-9x9x9-1-NN-FP32=GemmGeneral:1,0,GEMM' | tee earlier >"$out"

# A slip in the flags measures nothing, so it does not bind the next try.
submit 0 'shards 1,2,3 did not finish' --no-such-flag
LOST_TASK=2 submit 0 'shards 2 did not finish'
cmp earlier "$out"
test "$(keys "$out.shards/1.txt")" = "$dear"

QUEUED=7 submit 1 'still queued or running'
submit 2 'another list or other flags' --thorough
submit 0 'tunes shards 2 of 3'
cmp <(keys "$out") <(keys list earlier | uniq)
cmp <(keys "$out".shards/?.txt) <(keys list | uniq)

# Neither what has been measured nor the node's number of units moves a problem.
split=$(grep -Eo '"split": ?"[0-9a-f]+"' "$out.shards/2.json")
cp "$out" of_no_device
"$FIRSTPICK" tune --backend cpu --budget-ms 0 --batch list --shard 2/3 --out of_no_device --db "$out" --device cpu:64 --json >said
grep -q "\"tuned\": \?0,.*$split" said

"$FIRSTPICK" tune --backend cpu --batch list --shard 40/40 --out none >said
grep -q 'Shard 40/40: 0 problems' said
test -e none -a ! -s none

sed -Ei 's/("split": ?")/\1x/' "$out.shards/3.json"
submit 0 'differ in device or split'
