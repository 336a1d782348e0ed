#!/usr/bin/env bash
# Usage: embed.sh FUNCTION FILE HEADER SOURCE
# Writes C++ in which FUNCTION() returns the bytes of FILE, aligned to a cache line.
set -euo pipefail
function_name=$1 file=$2 header=$3 source=$4

cat >"$header" <<EOF
#pragma once
#include <string_view>
namespace firstpick {
std::string_view $function_name();
}
EOF

# The compiler does not report .incbin as a dependency; the checksum makes the source change with the file.
cat >"$source" <<EOF
// $(sha256sum <"$file")
#include <string_view>
asm(".pushsection .rodata\n.balign 64\nfirstpick_$function_name:\n.incbin \"$file\"\n.popsection");
extern "C" __attribute__((visibility("hidden"))) const char firstpick_${function_name}[];
namespace firstpick {
std::string_view $function_name() { return {firstpick_$function_name, $(wc -c <"$file")}; }
}
EOF
