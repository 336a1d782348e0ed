# shellcheck shell=bash
# Sourced by a shell test: gives it `fail` and `expect`, and moves it to an empty folder.
set -euo pipefail
# shellcheck disable=SC2034 # the tests use it
source_root=$PWD
cd "$(mktemp -d -p "$TEST_TMPDIR")"
export HOME=$PWD MIOPEN_SYSTEM_DB_PATH=/nonexistent

fail() {
  echo "FAILED at line ${BASH_LINENO[-2]}: $*" >&2
  exit 1
}

# expect STATUS TEXT COMMAND...
# The command must end with that status and print that text. All that it printed stays in `output`.
expect() {
  local status=0
  output=$("${@:3}" 2>&1) || status=$?
  [[ $status == "$1" && $output == *"$2"* ]] || fail "${*:3} gave status $status and: $output"
}
