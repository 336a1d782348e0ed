#!/usr/bin/env bash
# The released flags and JSON fields are all still there, and nobody has edited the released programs.
# shellcheck source=tests/testing.sh
source tests/testing.sh
released=$source_root/tests/consumers/released

(cd "$released" && sha256sum --check --quiet SHA256SUMS) || fail "a released program was edited"
"$released/interface.sh" "$source_root/cli/firstpick" "$source_root/testdata" >today.txt
gone=$(LC_ALL=C comm -23 "$released/interface.txt" today.txt)
[[ -z $gone ]] || fail "these are gone: $gone"
