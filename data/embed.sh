#!/bin/sh
# Writes C that defines each NAME as a string with the content of its FILE.
# Usage: embed.sh HEADER NAME FILE [NAME FILE]...
set -eu

echo "#include \"$1\""
shift
while [ $# -gt 0 ]; do
    bytes=$(od -An -v -to1 "$2")
    echo "const char $1[] = {"
    echo "$bytes" | sed "s/ *\\([0-7][0-7]*\\)/'\\\\\\1',/g"
    echo "0};"
    shift 2
done
