#!/bin/sh
# Usage: record.sh [robot|deadline]
# Records robot.c anew, replacing robot.perf.gz, before.perf.gz and after.perf.gz; or deadline.c,
# replacing deadline.perf.gz.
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
        -e 's|\(/.*/deadline\)$|(/opt/robot/bin/deadline)|' \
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

# With the events of `ncflame record --off-cpu`.
record_deadline() {
    "${CC:-cc}" -std=c11 -D_GNU_SOURCE -pthread -O1 -fno-inline -fno-optimize-sibling-calls \
        -o deadline "$data/deadline.c"
    perf record -N -o perf.data --call-graph dwarf,4096 --switch-events \
        -e cpu-clock/freq=997,name=cpu-clock/ \
        -e context-switches/period=1,name=switch-out/ -e sched:sched_waking ./deadline
    perf script -i perf.data --header --no-inline --show-switch-events --show-task-events \
        -F sw:comm,pid,tid,time,period,event,ip,sym,symoff,dso \
        -F trace:comm,pid,tid,time,event,trace,ip,sym,symoff,dso >script.txt
    # An interrupt may wake any other process, and names it.
    awk '/^[^#].*sched_waking/ && !/comm=(deadline|pilot|mapper) / { skip = 1 }
        !skip && !/PERF_RECORD_FORK|perf-exec/
        !NF { skip = 0 }' script.txt >own.txt
    {
        echo '# event : name = switch-out, '
        anonymize own.txt
    } | gzip -9n >"$data/deadline.perf.gz"
}

if [ "${1:-robot}" = deadline ]; then
    record_deadline
else
    record robot 0 robot.perf.gz
    record robot_old 0 before.perf.gz
    record robot_new 1 after.perf.gz
fi
