# shellcheck shell=sh
# The set-up shared by data/demo.sh, tests/run.sh and .ci/run, which set `top` to the top of the
# tree and source this file.
# The setup_ functions write only to standard error, and leave standard input unread.
# JOBS is the number of parallel make jobs; the default is one for each processor.
# CONFIGURE_FLAGS are options for configure, where a tree has not been configured yet.

: "${JOBS:=$(getconf _NPROCESSORS_ONLN 2>/dev/null || echo 1)}"

libraries() {
    sh "${top:?}/data/libraries.sh" "$@"
}

build_packages='gcc libc6-dev make autoconf automake pkg-config'
build_packages="$build_packages $(libraries packages)"
# shellcheck disable=SC2034 # For the scripts that source this one.
test_tools='tmux python3 zstd xz-utils libxml2-utils ncurses-term zsh groff-base strace dwz'

say() {
    printf 'setup: %s\n' "$*" >&2
}

have() {
    command -v "$1" >/dev/null 2>&1
}

uses_apt() {
    have apt-get && have dpkg-query
}

# Prints those of the given packages that no installed package is or provides.
missing_packages() (
    installed=$(dpkg-query -W -f '${db:Status-Status} ${Package} ${Provides} \n' |
        sed -n 's/^installed / /p' | tr ',\n' '  ')
    missing=
    for package; do
        case $installed in
        *" $package "*) ;;
        *) missing="$missing $package" ;;
        esac
    done
    printf '%s' "${missing# }"
)

apt_as_root() {
    set -- env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=120 "$@"
    if [ "$(id -u)" -eq 0 ]; then
        "$@"
    else
        sudo "$@"
    fi
}

apt_install() {
    if [ "$(id -u)" -ne 0 ] && ! have sudo; then
        say "there is no sudo; as root, run: apt-get update && apt-get install $*"
        return 1
    fi
    say "installing $*"
    # One unreachable source fails the update, though the packages may come from another.
    apt_as_root update || say "apt-get update failed; trying the package lists at hand"
    apt_as_root install -y --no-install-recommends "$@" || {
        say "could not install $*"
        return 1
    }
}

# setup_packages [PACKAGE...]: installs what is missing of these and of what the build needs.
# shellcheck disable=SC2086 # The lists are split into words on purpose.
setup_packages() (
    if ! uses_apt; then
        say "not Debian or Ubuntu, so nothing is installed for you. You need your system's"
        say "equivalents of: $build_packages $*"
        return 0
    fi
    missing=$(missing_packages $build_packages "$@")
    [ -z "$missing" ] || apt_install $missing
) </dev/null >&2

# The same, with the libraries that only the tests link.
setup_test_packages() (
    build_packages="$build_packages $(libraries packages tests)"
    setup_packages "$@"
)

# Installs perf if it can be had, and never fails. Ubuntu has a package for each kernel.
setup_perf() (
    perf version >/dev/null 2>&1 && return 0
    if uses_apt; then
        for package in $(missing_packages linux-perf "linux-tools-$(uname -r)"); do
            if apt-cache show "$package" 2>/dev/null | grep -qxF "Package: $package"; then
                apt_install "$package" && return 0
            fi
        done
    fi
    say "going on without perf"
) </dev/null >&2

# setup_build TOP: brings TOP/ncflame up to date, building in the source tree.
setup_build() (
    cd "$1" || return
    if [ ! -f configure ] || [ ! -f Makefile.in ]; then
        say "running autoreconf"
        autoreconf -i || return
    fi
    found=$(libraries found optional tests)
    if [ ! -f Makefile ] || [ ! -f config.status ]; then
        say "running configure"
        # shellcheck disable=SC2086 # The options are split into words on purpose.
        ./configure -q ${CONFIGURE_FLAGS-} || return
    elif [ "$found" != "$(cat config.libraries 2>/dev/null)" ]; then
        say "running configure again, with the same options, to look for new libraries"
        ./config.status -q --recheck && ./config.status -q && make -s clean >/dev/null || return
    fi
    echo "$found" >config.libraries
    make -s -j "$JOBS"
) </dev/null >&2
