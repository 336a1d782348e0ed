#!/usr/bin/env bash
# Usage: writers_test.sh FIRSTPICK
# Many writers at once, writers that are killed or find the disk full, and a home folder that cannot be written.
# shellcheck source=tests/faults/checks.sh
source "$(dirname "$0")/checks.sh"
db=user/$user_db

# 32 processes add to one file, half by merge and half by export, each with a TMPDIR of its own as under Slurm.
mkdir user
record 1000 >$db
writers=()
for writer in {1..32}; do
  mkdir "node$writer"
  (
    export TMPDIR=$HOME/node$writer
    for n in $((2 * writer)) $((2 * writer + 1)); do
      if ((writer % 2)); then
        record $n | "$firstpick" db merge $db - --out $db
      else
        key $n | "$firstpick" export - --device mi300x --build 3.5.1.abc --all --out user
      fi
    done >"$TMPDIR/log" 2>&1
  ) &
  writers+=($!)
done
# A reader meanwhile sees a whole file, which only grows.
seen=0
while :; do
  running=$(jobs -rp)
  run 0 db audit $db --no-model --json --ignore slow-winner
  [[ $(<out) =~ \"records\":([0-9]+),\"predicted_records\":([0-9]+) ]] || fail "no counts"
  ((BASH_REMATCH[1] + BASH_REMATCH[2] >= seen)) || fail "records were lost"
  seen=$((BASH_REMATCH[1] + BASH_REMATCH[2]))
  [[ -n $running ]] || break
done
for writer in "${writers[@]}"; do wait "$writer" || fail "a writer failed: $(cat node*/log)"; done
has out '"records":33,"predicted_records":32,'
diff <(for n in 1000 {2..65}; do key "$n"; done | sort) <(cut -d= -f1 $db | sort)

# The kernel stops a write part of the way. ThreadSanitizer cannot start under this limit.
if [[ -z ${FIRSTPICK_SANITIZED-} ]]; then
  for n in {1..100}; do record "$n"; done >large
  cp $db before
  (trap '' XFSZ && ulimit -f 4 && run 2 db merge large --out $db)
  has err "$user_db(.predicted)?: cannot write: File too large"
  cmp before $db
fi

strace -o /dev/null true || skip "the checks that break system calls" "strace cannot run here"
# LeakSanitizer needs the tracing for itself.
export ASAN_OPTIONS=${ASAN_OPTIONS-}:detect_leaks=0

# Ranking opens nothing for writing and takes no lock, so a read-only home folder serves.
mkdir -p home/.config/miopen
cp $db home/.config/miopen
chmod -R a-w home
HOME=$HOME/home strace -f -o calls -e trace=%file,fcntl,flock "$firstpick" rank --device mi300x "$(key 1000)" >out 2>err
chmod -R u+w home
has out 'GemmFwdRest .* user-db'
has calls "$user_db"
sed -i '/tsan\.rodata/d' calls # ThreadSanitizer's own file
! grep -E 'O_WRONLY|O_RDWR|O_CREAT|SETLK| (flock|mkdir|rename|unlink)[a-z0-9]*\(' calls || fail "a reader writes or locks"

# What a reader finds: the problems in the file, and how many are predictions.
state() {
  cut -d= -f1 $db
  { "$firstpick" db audit $db --no-model --json 2>&1 || true; } |
    grep -oE '"records":[0-9]+,"predicted_records":[0-9]+|"(malformed|duplicate)":[1-9]|error: .*'
}
restore() { rm -rf user && cp -r original user; }
leftovers() { find user -name '*.tmp'; }

# Usage: break_each_step ARGUMENT...
# For each call that changes a file, from the first lock on: kills the command there, then fails that call for lack of
# space. Either way the old or the new state must be left, and the next writer must succeed and tidy up.
# Writes to pipes are passed over: a sanitizer probes memory with them, and not equally often in every run.
break_each_step() {
  local old new now call count fault status kept=0 replaced=0
  restore
  old=$(state)
  strace -y -o calls -e trace='/^(openat|write|fchmod|fsync|rename(at2?)?|unlink(at)?)$' "$firstpick" "$@" >out 2>err
  new=$(state)
  [[ $old != "$new" ]] || fail "$1 changes nothing"
  while read -r call count; do
    for fault in signal=KILL error=ENOSPC; do
      restore
      status=0
      { strace -y -o broken -e trace="$call" -e inject="$call:$fault:when=$count" "$firstpick" "$@" >out; } 2>err ||
        status=$?
      if grep -qE '^write\([0-9]+<pipe:.*\(INJECTED\)$' broken; then continue; fi
      now=$(state) || true
      case $status:$now in
        137:"$old" | 2:"$old") kept=$((kept + 1)) ;;
        137:"$new" | [02]:"$new") replaced=$((replaced + 1)) ;;
        *) fail "$1, $fault at $call number $count: status $status, and the file has $now" ;;
      esac
      [[ -n $(leftovers) ]] || continue
      ((status == 137)) || fail "$1, $fault at $call number $count: left $(leftovers)"
      run 0 db merge $db --out $db
      [[ -z $(leftovers) ]] || fail "the next writer left $(leftovers)"
    done
  done < <(awk -F'(' '{ count[$1]++ } /\.lock"/ { locked = 1 }
    locked && NF > 1 && !/O_RDONLY|^write\(([12]<|[0-9]+<pipe:)/ { print $1, count[$1] }' calls)
  echo "$1 $2: $kept faults left the old state, and $replaced the new"
  ((kept > 0 && replaced > 0)) || fail "the faults did not fall on both sides of the change"
}

rm -r user
mkdir original
{ record 1 && record 2; } >original/$user_db
{ echo 'firstpick-predictions 1' && record 2; } >original/$user_db.predicted
record 3 >added
echo gemm-8x8x8-1-NN-FP32 >small
break_each_step db merge $db added --out $db
break_each_step export added --device mi300x --build 3.5.1.abc --all --out user
break_each_step export --undo --out user
rm original/*
db=user/tuned.txt
echo gemm-4x4x4-1-NN-FP32 | run 0 tune --backend cpu --batch - --out original/tuned.txt
break_each_step tune --backend cpu --batch small --out $db
