#!/bin/sh
# Usage: run.sh ROUNDS
# Mixed work to record: compiles ncflame's sources, and runs java and node. It writes in the
# current folder, and the JITs write their symbol maps in /tmp.
set -eu
here=$(dirname "$0")
sources=$here/../../../src

for _ in $(seq "$1"); do
    for file in "$sources"/base/*.c "$sources"/query/*.c "$sources"/layout/*.c; do
        cc -O2 -D_GNU_SOURCE -I"$sources" -c "$file" -o /dev/null
    done
    java -XX:+PreserveFramePointer -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit \
        "$here/Shop.java" 8
    node --perf-basic-prof --interpreted-frames-native-stack "$here/index.js" 8 "$sources"
done
