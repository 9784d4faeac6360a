#!/bin/sh
# Usage: sh tests/run.sh [MAKE-ARGUMENT...]
# Installs what is missing, builds ncflame and runs every test. The last line is the count.
set -eu

top=$(CDPATH='' cd -- "$(dirname -- "$0")/.." && pwd)
# shellcheck source=data/setup.sh
. "$top/data/setup.sh"
cd "$top"

# Prints the sum of those totals at the head of test-suite.log whose names match the pattern.
count() {
    head -n 20 test-suite.log 2>/dev/null |
        awk -v names="$1" '$0 ~ "^# (" names "):" { sum += $3 } END { print sum + 0 }'
}

run_tests() {
    # shellcheck disable=SC2086 # The list is split into words on purpose.
    setup_test_packages $test_tools || return
    setup_perf
    setup_build "$top" || return
    make -s -j "$JOBS" check "$@" TESTS= </dev/null >/dev/null || return
    # The tests spend half of their time waiting for perf and for terminals.
    make -s -j $((2 * JOBS)) check "$@" </dev/null
}

rm -f test-suite.log
status=0
run_tests "$@" || status=$?

passed=$(count 'PASS|XFAIL')
failed=$(count 'FAIL|XPASS|ERROR')
skipped=$(count SKIP)

if [ "$failed" -gt 0 ]; then
    cat test-suite.log
elif [ "$status" -ne 0 ]; then
    echo "The set-up or the build failed; see above."
    failed=1
elif [ "$passed" -eq 0 ]; then
    echo "No test was run."
    failed=1
fi

summary="$passed passed, $failed failed"
[ "$skipped" -eq 0 ] || summary="$summary, $skipped skipped"
echo "$summary"
[ "$failed" -eq 0 ]
