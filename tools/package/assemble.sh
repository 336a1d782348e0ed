#!/usr/bin/env bash
# Usage: assemble.sh ARCHIVE FILE...
# Lays out an installation in the archive's folder firstpick/. A file's name says where it goes.
set -euo pipefail
archive=$1
shift
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
prefix=$stage/firstpick
umask 022

put() { install -D -m "${3:-644}" -- "$1" "$prefix/$2"; }

# Adds the libraries that a binary loads, but for the C and C++ runtimes.
bundle_libraries_of() {
  local needed name path
  needed=$(ldd "$1")
  while read -r name _ path _; do
    case $name in
      linux-vdso* | */ld-linux* | lib[cm].so* | libdl.so* | librt.so* | libpthread.so* | libstdc++* | libgcc_s*) ;;
      libfirstpick-models.so) ;;
      *) put "$path" "lib/firstpick/$name" ;;
    esac
  done <<<"$needed"
}

for file in "$@"; do
  name=${file##*/}
  case $name in
    firstpick)
      put "$file" "bin/$name" 755
      bundle_libraries_of "$file"
      ;;
    needs_*.so) bundle_libraries_of "$file" ;;
    firstpick-slurm) put "$file" "bin/$name" 755 ;;
    libfirstpick.so.*)
      put "$file" "lib/$name"
      ln -s "$name" "$prefix/lib/libfirstpick.so"
      bundle_libraries_of "$file"
      ;;
    firstpick-ask-miopen | firstpick-read-onnx | libfirstpick_miopen_picker.so | libfirstpick_triton.so)
      put "$file" "lib/firstpick/$name" 755
      bundle_libraries_of "$file"
      ;;
    libfirstpick[_-]*.so) put "$file" "lib/firstpick/$name" ;;
    *.py) put "$file" "lib/firstpick/python/${file#*cli/python/}" ;;
    *.h) put "$file" "include/firstpick/$name" ;;
    *.pc.in) put "$file" "lib/pkgconfig/$name" ;;
    *.cmake*) put "$file" "lib/cmake/firstpick/$name" ;;
    firstpick.bash) put "$file" share/bash-completion/completions/firstpick ;;
    _firstpick) put "$file" "share/zsh/site-functions/$name" ;;
    *.fish) put "$file" "share/fish/vendor_completions.d/$name" ;;
    *) put "$file" "share/doc/firstpick/$file" ;;
  esac
done

version=$(sed -n 's/^#define FIRSTPICK_VERSION "\(.*\)"$/\1/p' "$prefix/include/firstpick/firstpick_c.h")
for template in "$prefix"/lib/{pkgconfig,cmake/firstpick}/*.in; do
  sed "s/@VERSION@/$version/" "$template" >"${template%.in}"
  rm "$template"
done

# The terms of what is linked in or bundled, where Debian keeps them.
for package in libabsl-dev libarchive-dev libbz2-dev libcli11-dev libcsv-dev libdmlc0 libeigen3-dev libgomp1 \
  liblzma-dev libmd-dev libonnx-dev libprotobuf-dev libsqlite3-dev libxgboost-dev libyaml-cpp-dev libzstd-dev \
  nlohmann-json3-dev zlib1g-dev; do
  terms=/usr/share/doc/$package/copyright
  [[ ! -f $terms ]] || put "$terms" "share/doc/firstpick/third_party/${package%-dev}"
done

# The same files give the same bytes.
tar -C "$stage" --sort=name --mtime=2000-01-01T00:00:00Z --owner=0 --group=0 --numeric-owner -c firstpick |
  gzip -1 --no-name >"$archive"
