#!/bin/sh
# Runs one file of Python tests and reports in TAP. NCFLAME names the binary to test:
#     NCFLAME=build/ncflame sh tests/harness/run-python.sh tests/cli/test_usage.py [PATTERN...]
if ! command -v python3 >/dev/null; then
    if [ -n "${NCFLAME_REQUIRE_TOOLS-}" ]; then
        echo 'Bail out! python3 is not installed, and NCFLAME_REQUIRE_TOOLS is set'
        exit 1
    fi
    echo '1..0 # SKIP python3 is not installed'
    exit 0
fi
PYTHONPATH=$(dirname "$0")/.. exec python3 -B -X utf8 -m harness.tap "$@"
