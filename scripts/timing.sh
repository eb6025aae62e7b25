# shellcheck shell=bash
# Shared by the benchmarks: building, timing, and the generated inputs. It enters build/benchmark.

# shellcheck source=scripts/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"
set_up
install_packages hyperfine time
for target in defsmith make_tree; do build "$target"; done

runs=${1:-10}
export LC_ALL=C
PATH=$root/build/bin:$root/build/tests:$(< build/llvm-tools.txt):$PATH
work=$root/build/benchmark
mkdir -p "$work"
cd "$work" || exit

# Fails unless the command succeeds. Only defsmith may exit with 1, for what it has found.
check_runs() {
  local code=0
  "$@" &> /dev/null || code=$?
  [[ $code == 0 || ($code == 1 && " $* " == *" defsmith "*) ]] ||
    { echo "This exited with $code: $*" >&2; exit 1; }
}

# race NAME OTHER_NAME COMMAND... against COMMAND...: prints the median time of each, and the ratio.
# The two take turns, because the speed of a shared machine drifts.
race() {
  local names=("$1" "$2") first=() commands=() turn side medians=()
  shift 2
  while [[ $1 != against ]]; do first+=("$1") && shift; done
  shift
  check_runs "${first[@]}"
  check_runs "$@"
  commands=("$(printf '%q ' "${first[@]}")" "$(printf '%q ' "$@")")
  for turn in $(seq 0 $((2 * runs - 1))); do
    side=$((turn % 2))
    # Each writes its answer to a file. With /dev/null, grep would stop at its first match.
    rm -f "$work/answer.txt"
    quietly hyperfine --shell none --ignore-failure --runs 1 --export-csv "$work/time.csv" \
      --output "$work/answer.txt" --command-name "$side" "${commands[side]}"
    tail -n 1 "$work/time.csv"
  done > "$work/times.csv"
  for side in 0 1; do
    medians+=("$(sed -n "s/^$side,\([^,]*\),.*/\1/p" "$work/times.csv" | sort -g | sed -n "$(((runs + 1) / 2))p")")
  done
  awk 'BEGIN { printf "%-28s %8.1f ms   %-30s %8.1f ms   %5.1fx\n", ARGV[1], 1000 * ARGV[3], ARGV[2],
    1000 * ARGV[4], ARGV[4] / ARGV[3] }' "${names[@]}" "${medians[@]}"
}

# make_log SOURCES: Ninja's log of that many sources, with a warning each, and 100 link errors.
make_log() {
  awk -v sources="$1" 'BEGIN { for (i = 1; i <= sources; i++) {
    printf "[%d/%d] Building CXX object src\\part%d\\CMakeFiles\\part%d.dir\\file%d.cpp.obj\r\n", i, sources, i % 97, i % 97, i
    printf "C:\\work\\src\\part%d\\file%d.cpp(%d): warning C4244: \047argument\047: conversion from \047double\047 to \047int\047, possible loss of data\r\n", i % 97, i, i % 911
    if (i % (sources / 100) == 0)
      printf "file%d.cpp.obj : error LNK2019: unresolved external symbol \"int __cdecl kit::open%d(int)\" (?open%d@kit@@YAHH@Z) referenced in function main\r\n", i, i, i
  } }'
}

# make_inputs OBJECTS: a tree of that many objects in Bazel's shape; and a C library, its header,
# list, DLL, user and log, with 10 names for each.
make_inputs() {
  [[ ! -d size$1 ]] || return 0
  mkdir -p partial
  make_tree partial "$1"
  (
    cd partial || exit
    seq -f 'int kit_function_%06.0f(void)' "$(($1 * 10))" > names.txt
    sed 's/$/ { return 1; }/' names.txt > kit.c
    { echo '#define API __declspec(dllimport)'; sed 's/.*/extern "C" &;/' names.txt; } > kit.h
    { echo EXPORTS; grep -o 'kit_[a-z0-9_]*' names.txt; } > kit.def
    sed '1d; s/^/app.obj : error LNK2001: unresolved external symbol /' kit.def > link.log
    sed '1s/.*/.globl start; start:/; 2,$s/^/call /' kit.def | assemble user.obj
    clang-cl --target=x86_64-pc-windows-msvc /c /Zl kit.c
    lld-link /dll /noentry /def:kit.def kit.obj
    lld-link /entry:start /subsystem:console user.obj kit.lib
  )
  mv partial "size$1"
}

assemble() { llvm-mc --triple x86_64-pc-windows-msvc --filetype obj -o "$1"; }
