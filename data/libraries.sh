#!/bin/sh
# Usage: sh data/libraries.sh WHAT [NEED...]
# Prints, on one line, something about the libraries in libraries.m4 that have one of the NEEDs
# (by default: required and optional). WHAT is one of:
#
#   packages  their Debian packages
#   with      the options that make configure insist on them
#   found     the names of those that are installed
#   cflags    compiler flags, with HAVE_NAME defined for each
#   libs      linker flags
set -eu

what=${1:?usage: sh data/libraries.sh WHAT [NEED...]}
shift
needs=${*:-required optional}

is_installed() {
    if [ -n "$modules" ]; then
        pkg-config --exists "$modules"
    else
        echo "#include <$header>" | cc -E - >/dev/null
    fi 2>/dev/null
}

describe() {
    case $what in
    packages) echo "$packages" ;;
    with) echo "--with-$name" ;;
    found) if is_installed; then echo "$name"; fi ;;
    cflags)
        echo "-DHAVE_$name" | tr '[:lower:]' '[:upper:]'
        [ -z "$modules" ] || pkg-config --cflags "$modules"
        ;;
    libs) if [ -n "$modules" ]; then pkg-config --libs "$modules"; else echo "$libs"; fi ;;
    *) echo "libraries.sh: cannot print '$what'" >&2 && exit 2 ;;
    esac
}

words=
while IFS='[]' read -r macro name _ need _ _ _ packages _ modules _ header _ libs _; do
    [ "$macro" = 'NCFLAME_LIBRARY(' ] || continue
    case " $needs " in
    *" $need "*) words="$words $(describe)" ;;
    esac
done <"$(dirname -- "$0")/libraries.m4"
printf '%s\n' "$words" | xargs
