#!/bin/sh
# Usage: tests/fuzz/run.sh [SECONDS] [FORMAT...]
# Fuzzes each reader, or those named, for 300 seconds or as long as given, under ASan and UBSan.
# Needs clang with its runtime (Debian: clang, libclang-rt-dev) and GNU make.
#
# A format is a folder in seeds/. The one called "detect" names no format, and also starts from
# the seeds of all the others, plain and compressed. "unwind" and "jit-map" are parts of the reader
# "perf-data". Whatever path an input names, it can open only what is in files/.
#
# Beyond crashes, three targets check results:
#     perf-data  editing a stream, as `record` does, keeps its samples, however its bytes arrive
#     unwind     any registers and stack, in a damaged program, give the sampled frame first
#     jit-map    a map that is read while it grows gives the names that a plain search does
#
# FUZZ_DIR keeps the build, the corpus and the findings (default: build-fuzz). FUZZ_SEED fixes the
# random seed. To replay a finding, from the top of the tree:
#     FUZZ_FORMAT=FORMAT build-fuzz/fuzz FILE
set -eu

top=$(CDPATH='' cd -- "$(dirname -- "$0")/../.." && pwd)
seeds=$top/tests/fuzz/seeds
export FUZZ_FILES="$top/tests/fuzz/files"
mkdir -p "${FUZZ_DIR:=$top/build-fuzz}"
out=$(CDPATH='' cd -- "$FUZZ_DIR" && pwd)

seconds=300
case ${1:-} in
'' | *[!0-9]*) ;;
*)
    seconds=$1
    shift
    ;;
esac
if [ $# -eq 0 ]; then
    for folder in "$seeds"/*/; do
        set -- "$@" "$(basename "$folder")"
    done
fi

# Copies every format's seeds into a folder, as they are and in each compression and encoding.
wrap_seeds() {
    for seed in "$seeds"/*/*; do
        copy=$1/$(basename "$(dirname "$seed")")-$(basename "$seed")
        cp "$seed" "$copy"
        gzip -n <"$seed" >"$copy.gz"
        iconv -f ISO-8859-1 -t UTF-16 <"$seed" >"$copy.utf16"
        if command -v zstd >/dev/null; then
            zstd -q <"$seed" >"$copy.zst"
        fi
    done
}

# The limit allows for the largest zstd window, 2 GiB, which is reserved but hardly touched.
fuzz() {
    mkdir -p "$out/corpus/$1" "$out/findings"
    [ "$1" != detect ] || wrap_seeds "$out/corpus/$1"
    FUZZ_FORMAT=$1 UBSAN_OPTIONS=print_stacktrace=1 "$out/fuzz" -seed="${FUZZ_SEED:-0}" \
        -max_total_time="$seconds" -max_len=8192 -timeout=20 -malloc_limit_mb=2100 \
        -artifact_prefix="$out/findings/$1-" "$out/corpus/$1" "$seeds/$1" >"$out/$1.log" 2>&1
}

make -s -C "$top" -f tests/fuzz/fuzz.mk -j "${JOBS:-1}" OUT="$out"
passed=0 failed=0
for format; do
    if fuzz "$format"; then
        echo "$format: $(tail -n 1 "$out/$format.log")"
        passed=$((passed + 1))
    else
        echo "$format: FAILED"
        grep -av '^#[0-9]' "$out/$format.log" | tail -n 80
        failed=$((failed + 1))
    fi
done
echo "$passed passed, $failed failed"
[ "$failed" -eq 0 ]
