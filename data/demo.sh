#!/bin/sh
# Usage: sh data/demo.sh [COMMAND] [OPTION...] [FILE...]
# Installs what is missing, builds ncflame and runs it. Without a file or a pipe to read, it
# opens the sample profile.
set -eu

top=$(CDPATH='' cd -- "$(dirname -- "$0")/.." && pwd)
# shellcheck source=data/setup.sh
. "$top/data/setup.sh"

# The commands, and the options that take a value, are read from the program's own help.
help_has() {
    "$top/ncflame" --help | grep -Eq -- "$1" 2>/dev/null
}

# Succeeds if the arguments say what to read.
names_input() {
    case ${1-} in
    record) return 0 ;;
    '' | *[!a-z]*) ;;
    *) if help_has "^  ncflame $1 "; then shift; fi ;;
    esac
    while [ $# -gt 0 ]; do
        case $1 in
        --) [ $# -gt 1 ] && return 0 ;;
        -*=*) ;;
        -?*) if [ $# -gt 1 ] && help_has "^  (-., )?$1(, --[a-z-]+)? [^ ]"; then shift; fi ;;
        *) return 0 ;;
        esac
        shift
    done
    return 1
}

# shellcheck disable=SC2119 # Nothing is needed beyond the build's packages.
setup_packages
setup_build "$top"

if [ -p /dev/stdin ] || { [ -f /dev/stdin ] && [ -s /dev/stdin ]; } || names_input "$@"; then
    exec "$top/ncflame" "$@"
fi
exec "$top/ncflame" "$@" "$top/data/robot.perf.gz"
