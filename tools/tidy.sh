# shellcheck shell=bash
# Sourced by tools/lint: runs the clang-tidy that $tidy names, from the checkout's root.

# tidy_file FILE [FLAG...]
tidy_file() {
  # shellcheck disable=SC2154 # tools/lint exports it
  "$tidy" --quiet --config-file=.clang-tidy "$1" -- "${@:2}" \
    -std=c++20 -Wall -Wextra -Wconversion -iquote . -iquote bazel-bin -isystem /usr/include/eigen3 \
    -DONNX_ML=1 -DONNX_NAMESPACE=onnx -fno-caret-diagnostics
}

# precompile_usual_headers OUTPUT [FLAG...]
precompile_usual_headers() {
  "${tidy/-tidy/++}" -std=c++20 -x c++-header -fpch-instantiate-templates tools/bazel/usual_headers.h -o "$@"
}

# A file's time goes mostly to its headers, so the files are first checked as one. If that fails each is checked alone,
# which gives a finding its own file and line.
tidy_group() {
  local file status=0 joined=$tidy_folder/$$.cc headers=$tidy_folder/for_sources.pch
  [[ $1 != *_test.cc ]] || headers=$tidy_folder/for_tests.pch
  awk 1 "$@" >"$joined" && tidy_file "$joined" -include-pch "$headers" >/dev/null 2>&1 && return 0
  echo "lint: $1 and the files checked with it fail as one, so each is checked alone" >&2
  for file in "$@"; do tidy_file "$file" || status=1; done
  return "$status"
}

# Checks a folder's sources together, and its tests together. Each fuzz target defines the same function, as does each
# program.
tidy_by_folder() (
  local -A groups=()
  local file group
  for file in "$@"; do
    case $file in
      *_fuzz.cc) group=$file ;;
      *_test.cc) group="tests of ${file%/*}" ;;
      *) group=${file%/*} ;;
    esac
    ! grep -q '^int main(' "$file" || group=$file
    groups[$group]+=$file$'\n'
  done
  tidy_folder=$(mktemp -d)
  trap 'rm -rf "$tidy_folder"' EXIT
  precompile_usual_headers "$tidy_folder/for_sources.pch"
  precompile_usual_headers "$tidy_folder/for_tests.pch" -DFIRSTPICK_TEST
  export tidy_folder
  export -f tidy_file tidy_group
  # shellcheck disable=SC2016 # the inner shell expands it
  printf '%s\0' "${groups[@]}" |
    xargs -0 -n 1 -P "$(nproc)" bash -c 'mapfile -t files < <(printf %s "$1"); tidy_group "${files[@]}"' tidy
)

tidy_each() {
  export -f tidy_file
  # shellcheck disable=SC2016
  printf '%s\0' "$@" | xargs -0 -n 1 -P "$(nproc)" bash -c 'tidy_file "$1"' tidy
}
