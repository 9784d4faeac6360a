# shellcheck shell=sh
# Fetches arm64 packages into $folder/apt, with package lists of its own, so that the system's stay
# as they are. ARM64_SOURCES may name a sources.list to use instead of the system's.
# Source data/setup.sh first.

# apt_arm64 get|cache ARGUMENT...: apt-get or apt-cache for arm64, as if nothing were installed.
apt_arm64() (
    program=apt-$1
    shift
    if [ -n "${ARM64_SOURCES-}" ]; then
        set -- -o Dir::Etc::SourceList="$ARM64_SOURCES" -o Dir::Etc::SourceParts=- "$@"
    fi
    cd "${folder:?}/apt" || return
    "$program" -o APT::Architecture=arm64 -o APT::Architectures=arm64 \
        -o Dir::State="$folder/apt" -o Dir::State::status=/dev/null -o Dir::Cache="$folder/apt" \
        -o Acquire::Languages=none -o APT::Sandbox::User="$(id -un)" "$@"
)

apt_arm64_update() {
    rm -rf "${folder:?}/apt"
    mkdir -p "$folder/apt/lists/partial" "$folder/apt/archives/partial"
    apt_arm64 get -qq update || say "apt-get update failed; trying the package lists that came"
}
