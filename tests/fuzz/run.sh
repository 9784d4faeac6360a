#!/bin/sh
# Usage: tests/fuzz/run.sh [SECONDS] [FORMAT...]
# Fuzzes each reader, or those named, for 300 seconds or as long as given, under ASan and UBSan.
# Needs clang with its runtime (Debian: clang, libclang-rt-dev), zstd and GNU make.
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
# JOBS is the number of readers that are fuzzed at once (default: 1).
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
        zstd -q <"$seed" >"$copy.zst"
    done
}

make -s -C "$top" -f tests/fuzz/fuzz.mk -j "${JOBS:-1}" OUT="$out"
mkdir -p "$out/findings"
for format; do
    mkdir -p "$out/corpus/$format"
    rm -f "$out/$format.passed"
    [ "$format" != detect ] || wrap_seeds "$out/corpus/$format"
done

# The limit allows for the largest zstd window, 2 GiB, which is reserved but hardly touched.
export out seeds seconds UBSAN_OPTIONS=print_stacktrace=1
# shellcheck disable=SC2016 # The inner shell expands them.
printf '%s\0' "$@" | xargs -0 -n 1 -P "${JOBS:-1}" sh -c '
    if FUZZ_FORMAT=$0 "$out/fuzz" -seed="${FUZZ_SEED:-0}" -max_total_time="$seconds" \
        -max_len=8192 -timeout=20 -malloc_limit_mb=2100 -artifact_prefix="$out/findings/$0-" \
        "$out/corpus/$0" "$seeds/$0" >"$out/$0.log" 2>&1; then
        touch "$out/$0.passed"
        echo "$0: $(tail -n 1 "$out/$0.log")"
    fi'

passed=0 failed=0
for format; do
    if [ -f "$out/$format.passed" ]; then
        passed=$((passed + 1))
    else
        echo "$format: FAILED"
        grep -av '^#[0-9]' "$out/$format.log" | tail -n 80
        failed=$((failed + 1))
    fi
done
echo "$passed passed, $failed failed"
[ "$failed" -eq 0 ]
