#!/usr/bin/env bash
# The archive, unpacked and then moved, as its users meet it.
# shellcheck source=tests/testing.sh
source tests/testing.sh
[[ -z ${FIRSTPICK_SANITIZED-} ]] || skip "all of it" "a sanitized library does not link into a plain program"
tar -xzf "$source_root/tools/package/firstpick.tar.gz"
prefix=$PWD/moved
mv firstpick "$prefix"
PATH=$prefix/bin:$PATH
version=$(firstpick --version | sed -n '1s/^firstpick //p')

example=$(sed -n 's|^\$ tools/run |firstpick |p' "$prefix/share/doc/firstpick/README.md" | head -n 1)
expect 0 "   1  Conv" eval "$example"
expect 0 '"verified":true' firstpick run --backend cpu --verify --json gemm-8x8x8-1-NN-FP32
[[ -x $prefix/bin/firstpick-slurm ]] || fail "the Slurm script is missing"
for plugin in hip level_zero; do
  [[ -f $prefix/lib/firstpick/libfirstpick_$plugin.so ]] || fail "the $plugin plugin is missing"
done

copies=$(grep -rlaF "AMD's MIOpen find-dbs (github.com/ROCm/MIOpen), MIT" "$prefix/bin" "$prefix/lib")
[[ $copies == "$prefix/lib/firstpick/libfirstpick-models.so" ]] || fail "the models are in: $copies"
for binary in bin/firstpick lib/libfirstpick.so lib/firstpick/libfirstpick_miopen_picker.so; do
  [[ $(ldd "$prefix/$binary") == *"libfirstpick-models.so => $prefix/"* ]] || fail "$binary does not find the models"
  [[ $(readelf -d "$prefix/$binary") != *_solib* ]] || fail "$binary searches a folder of the build"
done

# Nothing comes from the machine but the C and C++ runtimes.
for binary in bin/firstpick lib/libfirstpick.so; do
  outside=$(ldd "$prefix/$binary" | grep '=>' | grep -vF "=> $prefix/" | grep -vE 'lib(c|m|pthread|stdc\+\+|gcc_s)\.so' || true)
  [[ -z $outside ]] || fail "$binary loads $outside"
done
! grep -q libxgboost "$prefix/lib/libfirstpick.so" || fail "the shared library uses XGBoost"
for n in {1..30}; do
  echo "64-56-56-1x1-64-56-56-$n-0x0-1x1-1x1-0-NCHW-FP16-F=GemmFwd1x1_0_1:$n,0,miopenConvolutionFwdAlgoGEMM"
done >gfx942130.HIP.fdb.txt
LD_DEBUG=libs capture 0 firstpick train gfx942130.HIP.fdb.txt --out trained.fpm
for library in xgboost dmlc gomp; do has err "calling init: $prefix/.*lib/firstpick/lib$library"; done

# It exports the header's functions, and nothing else.
grep -v '^ *//' "$prefix/include/firstpick/firstpick_c.h" | grep -oP 'firstpick_\w+(?=\()' | sort >declared
nm -D --defined-only "$prefix/lib/libfirstpick.so" | awk '$2 != "A" {sub(/@.*/, "", $3); print $3}' | sort >exported
diff declared exported || fail "the exports are not the header's functions"

export PKG_CONFIG_PATH=$prefix/lib/pkgconfig
expect 0 "$version" pkg-config --modversion firstpick
read -ra flags < <(pkg-config --cflags --libs firstpick)
cc -std=c11 -Wall -Wextra -Wconversion -pedantic -Werror "$source_root/examples/c_example.c" "${flags[@]}" -o by_pkg_config
expect 0 "gives 45 54 81 90" env LD_LIBRARY_PATH="$prefix/lib" ./by_pkg_config
[[ $output == "firstpick $version"$'\n'* ]] || fail "the library's version is not the program's: $output"

cat >CMakeLists.txt <<EOF
cmake_minimum_required(VERSION 3.16)
project(user C)
find_package(firstpick \${WANTED} REQUIRED)
add_executable(by_cmake "$source_root/examples/c_example.c")
target_link_libraries(by_cmake firstpick::firstpick)
EOF
expect 0 "" cmake -B build -DCMAKE_PREFIX_PATH="$prefix" -DWANTED=1.0
expect 0 "" cmake --build build
expect 0 "gives 45 54 81 90" build/by_cmake
for wanted in 1.999 2; do expect 1 "compatible" cmake -B build -DWANTED=$wanted; done

# shellcheck source=tools/package/completion/firstpick.bash
source "$prefix/share/bash-completion/completions/firstpick"
# completes CANDIDATES WORD...
completes() {
  COMP_WORDS=(firstpick "${@:2}") COMP_CWORD=$(($# - 1))
  _firstpick firstpick "${COMP_WORDS[-1]}"
  [[ ${COMPREPLY[*]} == "$1" ]] || fail "'${*:2}' completes to '${COMPREPLY[*]}'"
}
completes "rank report run" r
completes "audit" db a
completes "--no-compile --no-db --no-model" rank --no-
completes "mi300x" rank --json --device mi300x
completes "level-zero" run --backend = l
completes 'ConvWinograd3x3MultipassWrW\<1-1-7-2\>' rank --exclude 'ConvWinograd3x3MultipassWrW\<1-1-7-2'
completes "" rank --db ""
