#!/usr/bin/env bash
# Usage: limits_test.sh FIRSTPICK
# Each limit of docs/reference.md gives status 2 and its own message, within 2 GiB of address space.
# shellcheck source=tests/faults/checks.sh
source "$(dirname "$0")/checks.sh"

# A sanitizer reserves terabytes, and aborts where an allocation would throw.
[[ -n ${FIRSTPICK_SANITIZED-} ]] || ulimit -v $((2 << 20))

refused() {
  run 2 "${@:2}"
  has err "$1"
}
repeat() { awk -v text="$1" -v count="$2" 'BEGIN { for (i = 1; i <= count; i++) printf text, i, i }'; }
rank=(rank --device mi300x "$(key 1)")
record 1 >good

# Lines. One that is too long costs only itself.
truncate -s 2M long
printf '\n%s\n' "$(record 1)" | cat long - >long_first
run 0 "${rank[@]}" --db long_first
has out user-db
has err 'line 1; first: the line is longer than 1 MiB'
run 1 db audit long_first --device mi300x
has out 'longer than 1 MiB'
refused 'long:1: .*longer than 1 MiB' "${rank[@]}" --db long
refused 'long:1: .*longer than 1 MiB' db audit long --device mi300x
refused 'long:1: .*longer than 1 MiB' rank --device mi300x --batch long
refused 'longer than 1 MiB' report long --device mi300x
refused '/dev/zero:1: the line has not ended after 2 GiB' rank --device mi300x --batch /dev/zero

# Every reader of databases: refused_as_database PATTERN FILE
refused_as_database() {
  refused "$2$1" "${rank[@]}" --db "$2"
  refused "$2$1" db repair "$2" --out copy
  [[ ! -e copy ]] || fail "a refusal wrote a file"
}
truncate -s 3G huge
refused_as_database ': larger than the limit of 2.00 GiB' huge
refused 'huge: larger than the limit of 2.00 GiB' db audit good --device mi300x --perf-db huge
ln good marked
ln huge marked.predicted
refused 'marked.predicted: larger than the limit of 2.00 GiB' "${rank[@]}" --db marked
refused 'huge: larger than the limit of 256 MiB' "${rank[@]}" --model huge
repeat 'x\n' 1000001 >keyless
refused_as_database ':1000001: not a find-db: more than the limit of 1,000,000 lines' keyless

# 100 GiB in under a megabyte.
head -c 8M /dev/zero | bzip2 >piece
for _ in {1..12800}; do echo piece; done | xargs cat >bomb.bz2
refused_as_database ': unpacks to more than the limit of 1,000 times its size' bomb.bz2
refused 'bomb.bz2: unpacks to more than the limit of 20,000 times' report bomb.bz2 --device mi300x

# A log of one line over and over packs very well, and is no bomb.
repeat 'MIOpen(HIP): Command [LogCmdConvolution] ./bin/MIOpenDriver conv -n 8 -c 64 -H 56 -W 56 -k 64 -F 1 -t 1\n' 8000 |
  bzip2 >piece
for _ in {1..200}; do echo piece; done | xargs cat >steps.bz2
run 0 report steps.bz2 --device mi300x --json
has out '"calls":1600000,'

# Within the limits, but beyond this process's memory.
if [[ -z ${FIRSTPICK_SANITIZED-} ]]; then
  (ulimit -v $((256 << 10)) && run 4 db repair - --out copy) < <(yes "$(<good)")
  has err '^firstpick: error: out of memory'
  repeat 'conv -n %d\n' 200000 >many
  (ulimit -v $((128 << 10)) && run 4 report many --device mi300x && has err 'out of memory')
  # An unpacker allocates for itself, and a hash table fails as it grows.
  xz -c --lzma2=dict=192MiB,mf=hc3 good >greedy.xz
  (ulimit -v $((128 << 10)) && run 4 "${rank[@]}" --db greedy.xz && lacks err damaged)
  repeat '2x64x56x56x1x3x3x1x64x%dx1x1x0x1x1x0x1x1x0x0x1xNCHWxFP16xF=ConvBinWinogradRxSf3x2:%d\n' 1000000 >perf
  for mib in 60 75 90 105; do (ulimit -v $((mib << 10)) && run 4 db audit good --device mi300x --perf-db perf); done
fi

# refused_rules PATTERN, with the rest of the file on standard input.
mkdir rules
refused_rules() {
  cat <(echo 'format: 1') - >rules/my.yaml
  refused "rules/my.yaml.*$1" "${rank[@]}" --rules rules
}
solver='solvers:
  - name: S
    id: 1001
    algorithm: Direct
    needs_compile: false
    estimate: 1'
clause() { printf '%s\n    require:\n      - it: %s\n' "$solver" "$1"; }

refused_rules 'larger than the limit of 4.00 MiB' < <(repeat '# a comment %d\n' 300000)
refused_rules 'nested more than 32 levels' < <(echo "define: $(repeat '[' 100000)")
refused_rules 'more than the limit of 1,000,000 values' < <(echo "define: [$(repeat '0,' 1000000)]")
refused_rules 'aliases expand past 64 MiB' < <(
  echo 'a0: &a0 lol'
  for i in {1..30}; do echo "a$i: &a$i [*a$((i - 1)), *a$((i - 1))]"; done
)
refused_rules 'nested more than 64 levels' < <(clause "$(repeat '(' 100000)")
refused_rules 'more than 500 operators' < <(clause "$(repeat 'n + ' 100000) 1 > 0")
refused_rules 'nest more than 600' < <(
  clause 'd0 > 0'
  echo 'define:'
  for i in {0..700}; do echo "  d$i: d$((i + 1)) + n"; done
)
refused_rules 'chain of more than 2,000 operations' < <(clause "n in [$(repeat '%d, ' 3000) 0]")
refused_rules 'expand past 2,000,000 operations' < <(
  clause 'f0(n) > 0'
  printf 'define:\n  f30(a): a\n'
  for i in {0..29}; do echo "  f$i(a): f$((i + 1))(2 * a) + f$((i + 1))(2 * a + 1)"; done
)
refused_rules '1,000 parameters' < <(printf 'define:\n  ? f(%s z)\n  : 1\n' "$(repeat 'p%d, ' 1000)")
refused_rules '1,000 clauses' < <(clause true && repeat '      - c%d: true\n' 1000)
refused_rules "1,000 names under 'with'" < <(clause true && echo '    with:' && repeat '      w%d: 1\n' 1001)
refused_rules '10,000 solvers' < <(clause true && echo '    variants:' && repeat '      - {name: S%d, id: 1000%d}\n' 10001)
