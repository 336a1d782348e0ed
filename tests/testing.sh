# shellcheck shell=bash
# Sourced by a shell test: gives it the checks below, and moves it to an empty folder.
set -euo pipefail
# shellcheck disable=SC2034 # the tests use it
source_root=$PWD
cd "$(mktemp -d -p "$TEST_TMPDIR")"
export HOME=$PWD MIOPEN_SYSTEM_DB_PATH=/nonexistent

fail() {
  echo "FAILED at line ${BASH_LINENO[-2]}: $*" >&2
  if [[ -f out && -f err ]]; then head -c 4000 out err >&2; fi
  exit 1
}

# skip WHAT CAUSE: ends the test, in the form that tools/test lists.
skip() {
  echo "[  SKIPPED ] $1 ($2)"
  exit 0
}

# expect STATUS TEXT COMMAND...
# The command must end with that status and print that text. All that it printed stays in `output`.
expect() {
  local status=0
  output=$("${@:3}" 2>&1) || status=$?
  [[ $status == "$1" && $output == *"$2"* ]] || fail "${*:3} gave status $status and: $output"
}

# capture STATUS COMMAND...
# The command must end with that status. Its two streams stay in the files `out` and `err`.
capture() {
  local status=0
  "${@:2}" >out 2>err || status=$?
  ((status == $1)) || fail "${*:2} gave status $status, not $1"
}

# has FILE PATTERN, and its opposite.
has() { grep -qE -- "$2" "$1" || fail "$1 lacks: $2"; }
lacks() { [[ -f $1 && $(grep -cE -- "$2" "$1") == 0 ]] || fail "$1 is missing, or has: $2"; }
