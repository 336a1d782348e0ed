# shellcheck shell=bash
# Sourced by the other scripts: installs missing Debian packages, and runs Bazel in the checkout.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# What building the libraries takes, and the program. Bazel is added below if there is none.
library_packages=(g++ pkg-config libabsl-dev libarchive-dev libbz2-dev liblzma-dev libyaml-cpp-dev libzstd-dev
  libmd-dev nlohmann-json3-dev zlib1g-dev)
build_packages=("${library_packages[@]}" libcli11-dev libcsv-dev libeigen3-dev libonnx-dev libprotobuf-dev
  libsqlite3-dev libxgboost-dev)
command -v bazel >/dev/null || build_packages+=(bazel-bootstrap)

# The Level Zero plugin's. The other plugins need none.
level_zero_packages=(libze-dev clang-15 llvm-spirv-15)
# Beyond those: the test frameworks, PoCL for the Level Zero test driver, Intel's and AMD's compilers, and CMake.
# The tests of faults pack files, compile a locale and break system calls.
# shellcheck disable=SC2034 # the scripts that source this use it
test_packages=("${build_packages[@]}" "${level_zero_packages[@]}" libgmock-dev libbenchmark-dev
  ocl-icd-opencl-dev pocl-opencl-icd intel-opencl-icd clang-19 libamdhip64-dev bzip2 xz-utils zstd locales strace cmake make
  chromium python3)

# step TITLE COMMAND...: prints the title, and the command's output only if it fails.
step() {
  local log
  echo "$1..." >&2
  # Standard input may hold a batch for the program.
  log=$("${@:2}" 2>&1 </dev/null) || {
    echo "$log" >&2
    return 1
  }
}

# Installs those of its arguments that are missing, and says so first. Prints to standard error only.
need_packages() {
  # Elsewhere than on Debian and its kin, the build names whatever it lacks.
  command -v dpkg-query >/dev/null || return 0
  local installed package missing=() as_root=()
  installed=$(dpkg-query --show --showformat='${Package} ${db:Status-Status}\n' "$@" 2>/dev/null) || true
  for package in "$@"; do
    [[ $'\n'$installed$'\n' == *$'\n'"$package installed"$'\n'* ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0

  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      echo "firstpick needs these packages. As root, run: apt-get install ${missing[*]}" >&2
      return 1
    fi
    as_root=(sudo)
  fi
  # Several checks may run at once, and apt does not wait for another's update.
  local apt=(flock "$root/tools/setup.sh" "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=300)
  step "Refreshing the list of Debian packages" "${apt[@]}" update || echo "Going on with the old list." >&2
  step "Installing ${missing[*]}" "${apt[@]}" install -y --no-install-recommends "${missing[@]}"
}

# conda_environment NAME PACKAGE...
# Prints the folder that has these packages from conda-forge, after installing them there if need be.
conda_environment() {
  local folder=${XDG_CACHE_HOME:-$HOME/.cache}/firstpick-$1
  if ! grep -qsxF "${*:2}" "$folder/packages"; then
    rm -rf "$folder"
    step "Installing ${*:2}" flock "$root/tools/test" \
      micromamba create -y --no-pyc -p "$folder" --override-channels -c conda-forge "${@:2}" || return 1
    echo "${*:2}" >"$folder/packages"
  fi
  echo "$folder"
}

# run_bazel build|test ARGUMENT...
run_bazel() (
  cd "$root" || exit
  # Spares the build's own tools a second compilation. Bazel 7 refuses the flag; Debian's 4 does not tell its version.
  [[ $(bazel --version 2>/dev/null) != "bazel "@(no_version|[45].*) ]] || set -- "$1" --distinct_host_configuration=false "${@:2}"
  bazel "$@" </dev/null
)

# Builds its arguments. Bazel's output shows only if the build fails.
build_quietly() {
  # With the compiler that the tests use, one build serves them too. Another's warnings must not stop a user.
  [[ $("${CC:-gcc}" --version 2>/dev/null) == *"(Debian 12."* ]] || set -- --config=other_compiler "$@"
  [[ -e $root/bazel-bin/cli/firstpick ]] || echo "Building firstpick, which takes a few minutes the first time..." >&2
  local log
  log=$(run_bazel build "$@" 2>&1) || {
    echo "$log" >&2
    return 1
  }
}
