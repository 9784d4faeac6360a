#!/bin/sh
# Usage: sh tests/board/run.sh BINARY [PATTERN...]
# Boots Debian 11's arm64 Linux 5.10 in qemu, without a network, and tests a static aarch64 ncflame
# there: all cases, or those whose names hold a pattern. The last line is the count.
#
# To give the guest a Debian package, add it to `packages`. Each C file in programs/ becomes
# /bin/NAME, built with default flags, and /bin/NAME-O2; scripts are copied.
# The cases are in test_*.py.
#
# The packages come from the archive that the system's own come from, or from the sources.list that
# ARM64_SOURCES names, and are kept in ~/.cache/ncflame-ci/board.
set -eu

release=bullseye
packages='busybox-static libc6 python3-minimal'

top=$(CDPATH='' cd -- "$(dirname -- "$0")/../.." && pwd)
# shellcheck source=data/setup.sh
. "$top/data/setup.sh"
# shellcheck source=data/apt-arm64.sh
. "$top/data/apt-arm64.sh"

binary=${1:?usage: sh tests/board/run.sh BINARY [PATTERN...]}
shift
board=$top/tests/board
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cache=${XDG_CACHE_HOME:-$HOME/.cache}/ncflame-ci/board
system=$cache/$release-$(echo "$packages" | cksum | cut -d ' ' -f 1)

choose_sources() {
    if [ -n "${ARM64_SOURCES-}" ]; then
        ARM64_SOURCES=$(realpath -e -- "$ARM64_SOURCES")
        return
    fi
    ARM64_SOURCES=$folder/sources.list
    # shellcheck disable=SC2016 # apt expands it.
    apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' | sort -u |
        sed "s/.*/deb & $release main/" >"$ARM64_SOURCES"
    if [ ! -s "$ARM64_SOURCES" ]; then
        say "apt knows no Debian archive; run apt-get update, or set ARM64_SOURCES"
        return 1
    fi
}

# unpack FOLDER PACKAGE...: with all that they depend on.
unpack() (
    into=$1
    shift
    apt_arm64 get -qq install --download-only --no-install-recommends "$@"
    for package in "$folder"/apt/archives/*.deb; do
        dpkg -x "$package" "$into"
        rm "$package"
    done
)

unpack_kernel() {
    apt_arm64 get -qq download "$(apt_arm64 cache depends linux-image-arm64 |
        sed -n 's/^ *Depends: //p')"
    dpkg --fsys-tarfile "$folder"/apt/linux-image-*.deb |
        tar -xO --wildcards './boot/vmlinuz-*' >"$1"
}

# Leaves the kernel, the guest's files in root/, and what programs are built against in sysroot/.
fetch_system() {
    say "downloading Debian $release for arm64"
    choose_sources
    apt_arm64_update
    mkdir -p "$cache"
    new=$(mktemp -d "$system.XXXXXX")
    unpack_kernel "$new/kernel"
    # shellcheck disable=SC2086 # The list is split into words on purpose.
    unpack "$new/root" $packages
    rm -rf "$new/root/usr/share" "$new"/root/usr/lib/*/gconv
    unpack "$new/sysroot" libc6-dev
    find "$new/sysroot" -lname '/*' -printf '%l %p\n' | while read -r target link; do
        ln -sfr "$new/sysroot$target" "$link"
    done
    mv -T "$new" "$system" || rm -rf "$new" # another run was quicker
}

# Debian's cross compiler looks at its own C library first, even with --sysroot.
compile() {
    usr=$system/sysroot/usr
    aarch64-linux-gnu-gcc --sysroot="$system/sysroot" -isystem "$usr/include/aarch64-linux-gnu" \
        -isystem "$usr/include" -B "$usr/lib/aarch64-linux-gnu" -pthread -D_GNU_SOURCE "$@"
}

make_initramfs() {
    root=$folder/root
    cp -a "$system/root" "$root"
    install "$board/init" "$root"
    install "$binary" "$root/bin/ncflame"
    install "$board"/programs/*.py "$root/bin"
    for source in "$board"/programs/*.c; do
        program=$root/bin/$(basename "$source" .c)
        compile -o "$program" "$source"
        compile -O2 -o "$program-O2" "$source"
    done
    chmod -R a+rX "$root"
    (cd "$root" && find . | cpio --quiet -o -H newc -R 0:0) >"$folder/initramfs"
}

setup_packages python3 cpio qemu-system-arm gcc-aarch64-linux-gnu
[ -d "$system" ] || fetch_system
make_initramfs
PYTHONPATH=$top/tests python3 -B -X utf8 -m board "$system/kernel" "$folder/initramfs" "$@"
