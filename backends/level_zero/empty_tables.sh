#!/usr/bin/env bash
# Prints a weak, empty function for each table that the installed Level Zero loader asks a driver for.
set -euo pipefail
printf '#include <level_zero/%s_ddi.h>\n' ze zes zet | c++ -E -x c++ - | grep -oE '\bze[st]?Get\w+ProcAddrTable' | sort -u |
  sed 's/.*/extern "C" __attribute__((weak)) int &(int, void*) { return 0; }/'
