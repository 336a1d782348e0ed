#!/usr/bin/env bash
# Each program times its kernels once, runs the one that its store has as the fastest, and obeys the rules.
# shellcheck source=tests/testing.sh
source tests/testing.sh
here=$source_root/examples/rmsnorm

# The package, laid out as in the wheel.
cp -rL "$source_root/integrations/python/firstpick" .
mkdir -p firstpick/prefix/lib
ln -s "$source_root/firstpick/libfirstpick.so.1" firstpick/prefix/lib
export PYTHONPATH=$PWD
programs=(rmsnorm)
# Python cannot load a sanitized library.
[[ -n ${FIRSTPICK_SANITIZED-} ]] || programs+=(rmsnorm.py)

# Each kernel's median, the least first.
medians_in() {
  cat "$1"/* | awk -F'\t' '$3 == "timed" { print $8, $9 }' | sort -k1,1 -k2,2g |
    awk '{ times[$1, ++n[$1]] = $2 } END { for (name in n) print times[name, int((n[name] + 1) / 2)], name }' | sort -g
}

for program in "${programs[@]}"; do
  run=("$here/$program" "$here/rmsnorm.yaml" "store-$program")
  capture 0 "${run[@]}" 512
  for kernel in plain unrolled naive; do has out "^timing $kernel$"; done
  last=$(tail -n 1 out)
  medians=$(medians_in "store-$program")
  grep -qx "${medians%% *} ${last% gives 1.000}" <<<"$medians" || fail "$last, where the times are: $medians"
  [[ $last != naive* ]] || fail "the naive kernel won"
  capture 0 "${run[@]}" 512
  [[ $(<out) == "$last" ]] || fail "the second run differs"
  capture 0 "${run[@]}" 510
  lacks out unrolled
  has out "^plain gives 1.000$"
done
