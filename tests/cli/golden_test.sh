#!/usr/bin/env bash
# Usage: golden_test.sh FIRSTPICK [--update]
# Each file of testdata/golden is a transcript. This runs its "$ " lines again, in testdata, and compares what they
# print and their exit status. To add a case, add such a line and run `tools/test --update-golden`.
set -euo pipefail
program=$(readlink -f "$1")
update=${2-}
cd testdata

# No variable, installed ROCm or Level Zero driver may change the output.
# shellcheck disable=SC2317  # the transcripts call it
firstpick() { env -i MIOPEN_SYSTEM_DB_PATH=/nonexistent ZE_ENABLE_ALT_DRIVERS=/nonexistent "$program" "$@"; }

replay() {
  local command status
  while IFS= read -r command; do
    echo "\$ $command"
    status=0
    eval "$command" 2>&1 </dev/null || status=$?
    printf '[exit %d]\n\n' "$status"
  done < <(sed -n 's/^\$ //p' "$1")
}

failed=0
for transcript in golden/*.txt; do
  actual=$(replay "$transcript")
  if [[ -z $actual ]]; then
    echo "$transcript has no command" >&2
    failed=1
  elif [[ $update == --update ]]; then
    echo "$actual" >"$transcript"
  elif ! diff -u "$transcript" - <<<"$actual"; then
    failed=1
  fi
done
((failed == 0)) || echo "If the change is intended, run tools/test --update-golden." >&2
exit "$failed"
