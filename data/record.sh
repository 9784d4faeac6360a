#!/bin/sh
# Records robot.c anew, replacing robot.perf.gz, before.perf.gz and after.perf.gz.
# Kernel frames need root, or kernel.perf_event_paranoid <= 1 and kernel.kptr_restrict = 0.
set -eu

data=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
trap 'exit 1' HUP INT TERM
cd "$scratch"

# Drops what describes the recording machine: most of the header, and where the files were.
anonymize() {
    sed -E -e '/^#/{/^# (cmdline|perf version) :/!d;}' \
        -e 's|^(# cmdline : )[^ ]*/|\1|' \
        -e 's|\(/.*/([^/]*\.so[.0-9]*)\)$|(/opt/robot/lib/\1)|' \
        -e 's|\(/.*/(robot[a-z_]*)\)$|(/opt/robot/bin/\1)|' \
        -e 's|\(/.*/vmlinux[^/]*\)$|([kernel.kallsyms])|' \
        -e 's|\(/.*/([^/.]*)\.ko[.a-z]*\)$|([\1])|' "$1"
}

# record PROGRAM AFTER OUTPUT
record() {
    # Every function keeps its name and its frame, so that the stacks are whole.
    "${CC:-cc}" -std=c11 -D_GNU_SOURCE -DAFTER="$2" -pthread -O1 -fno-inline \
        -fno-optimize-sibling-calls -fno-omit-frame-pointer -mno-omit-leaf-frame-pointer \
        -o "$1" "$data/robot.c"
    perf record -e cpu-clock -F 997 -g -N "./$1"
    perf script -i perf.data --header -F +pid >script.txt
    anonymize script.txt | gzip -9n >"$data/$3"
}

record robot 0 robot.perf.gz
record robot_old 0 before.perf.gz
record robot_new 1 after.perf.gz
