#!/bin/sh
# Usage: sh data/cross-arm64.sh [FOLDER]
# Installs what is missing and builds FOLDER/ncflame, a static binary for 64-bit ARM Linux.
# FOLDER is build-arm64 by default. It needs Debian or Ubuntu.
#
# The arm64 libraries are unpacked into FOLDER, from the system's package sources, which stay as
# they are. Where those hold no arm64 packages, ARM64_SOURCES names a sources.list that does.
set -eu

top=$(CDPATH='' cd -- "$(dirname -- "$0")/.." && pwd)
# shellcheck source=data/setup.sh
. "$top/data/setup.sh"
# shellcheck source=data/apt-arm64.sh
. "$top/data/apt-arm64.sh"

mkdir -p -- "${1:-$top/build-arm64}"
folder=$(CDPATH='' cd -- "${1:-$top/build-arm64}" && pwd)
sysroot=$folder/libraries
host=aarch64-linux-gnu

# unpack_libraries PACKAGE...
unpack_libraries() {
    say "downloading the libraries for arm64"
    rm -rf "$sysroot" "$folder/source"
    apt_arm64_update
    if ! apt_arm64 get -qq download "$@"; then
        say "found no arm64 packages; set ARM64_SOURCES as doc/boards.md tells"
        return 1
    fi
    for package in "$folder"/apt/*.deb; do
        dpkg -x "$package" "$folder/apt/unpacked"
    done
    # yajl's archive is not named as its pkg-config file says.
    ln -sf libyajl_s.a "$folder/apt/unpacked/usr/lib/$host/libyajl.a"
    mv "$folder/apt/unpacked" "$sysroot"
    echo "$*" >"$sysroot/packages"
    rm -rf "$folder/apt"
}

# A tree that has been built in cannot be configured a second way, so this builds in a copy.
copy_sources() {
    mkdir -p "$folder/source"
    (cd "$top" && find configure.ac Makefile.am src data doc tests -type f \
        ! -name '*.[oa]' ! -name .dirstamp ! -path '*/.deps/*' ! -name svg_assets.c ! -name shim_image.c \
        -exec cp -u --parents --target-directory="$folder/source" {} +)
}

# The paths are relative because pkg-config and make cannot take a space in one.
configure() {
    root=../libraries
    say "running autoreconf and configure"
    autoreconf -i 2>autoreconf.log || { cat autoreconf.log >&2 && return 1; }
    # Nothing unwinds a stripped C program, and the tables are large, the libraries' too.
    echo 'SECTIONS { /DISCARD/ : { *.a:*(.eh_frame) } } INSERT AFTER .text' >small.ld
    small='-ffunction-sections -fdata-sections -fno-unwind-tables -fno-asynchronous-unwind-tables'
    small="$small -fno-inline-functions -falign-functions=8"
    small="$small -fno-pie" # It is linked at a fixed address.
    # shellcheck disable=SC2046 # The options are split into words on purpose.
    ./configure -q --host=$host CC=$host-gcc CFLAGS="-O2 $small" \
        LDFLAGS='-static -s -Wl,--gc-sections,-T,small.ld' \
        $(libraries with optional) --without-cmocka \
        PKG_CONFIG="env PKG_CONFIG_SYSROOT_DIR=$root pkg-config --static" \
        PKG_CONFIG_PATH= PKG_CONFIG_LIBDIR="$root/usr/lib/$host/pkgconfig" \
        CPPFLAGS="-I$root/usr/include" LIBS="-L$root/usr/lib/$host"
}

if ! uses_apt; then
    say "this needs Debian or Ubuntu; doc/boards.md tells how to build on the board instead"
    exit 1
fi
[ -z "${ARM64_SOURCES-}" ] || ARM64_SOURCES=$(realpath -e -- "$ARM64_SOURCES")
setup_packages gcc-$host libc6-dev-arm64-cross
packages=$(libraries packages)
# shellcheck disable=SC2086 # The list is split into words on purpose.
[ "$packages" = "$(cat "$sysroot/packages" 2>/dev/null)" ] || unpack_libraries $packages
copy_sources
cd "$folder/source"
[ -f Makefile ] || configure
say "compiling"
make -s -j "$JOBS" ncflame
cp ncflame "$folder/ncflame"
echo "$folder/ncflame: $(wc -c <ncflame) bytes"
