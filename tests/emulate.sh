#!/bin/sh
# Usage: sh tests/emulate.sh BINARY [TEST-FILE...]
# Runs tests on an aarch64 binary under qemu: by default those that depend on the processor (the
# sign of char, alignment, floating point) or on its libraries. The last line is the count.
set -eu

tests=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

cp -- "${1:?usage: sh tests/emulate.sh BINARY [TEST-FILE...]}" "$folder/binary"
shift
if [ $# -eq 0 ]; then
    for name in compare bad_input perf_records arm64_recordings cprofile cpuprofile folded jfr \
        perf_text pprof print sources; do
        set -- "$@" "$tests/cli/test_$name.py"
    done
    for name in bare_system search terminals; do
        set -- "$@" "$tests/screen/test_$name.py"
    done
fi

# By its whole path, because some tests empty PATH.
qemu=$(command -v qemu-aarch64) || { echo "qemu-aarch64 is needed (Debian: qemu-user)" && exit 1; }
# qemu has neither perf events nor ptrace, but it can run this machine's perf.
cat >"$folder/ncflame" <<END
#!/bin/sh
[ "\$1" != record ] || { shift && set -- record --sampler perf "\$@"; }
exec "$qemu" "$folder/binary" "\$@"
END
chmod +x "$folder/ncflame"
export NCFLAME="$folder/ncflame" NCFLAME_EMULATED=yes

# shellcheck disable=SC2016 # The inner shell expands them.
printf '%s\0' "$@" | xargs -0 -n 1 -P $((2 * ${JOBS:-$(nproc)})) sh -c '
    { sh "$0/harness/run-python.sh" "$2" 2>&1 || echo "status $?"; } >"$1/${2##*/}.$$.log"
' "$tests" "$folder"

# A file that ends badly without a failed case counts as one.
awk '
    FNR == 1 { explained = 0 }
    /^ok .*# SKIP/ { skipped++; print; next }
    /^ok / { passed++; next }
    /^1\.\./ { next }
    /^not ok / { failed++; explained = 1 }
    /^status / && !explained { failed++ }
    { print }
    END {
        printf "%d passed, %d failed, %d skipped\n", passed, failed, skipped
        exit failed > 0 || passed == 0
    }' "$folder"/*.log
