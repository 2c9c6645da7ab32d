#!/usr/bin/env bash
# Makes DIR/bin/cmake and DIR/bin/ctest work, without root and without writing outside DIR.
set -euo pipefail

if [[ $# -ne 1 || -z $1 || $1 == -* ]]; then
    echo "usage: $0 DIR" >&2
    exit 2
fi
mkdir -p "$1/bin"
dir=$(cd "$1" && pwd -P)
log=$dir/provide-cmake.log
scratch=$dir/cmake-download
trap 'rm -rf "$scratch"' EXIT

works() {
    "$dir/bin/cmake" --version && "$dir/bin/ctest" --version
}

# Debian's binaries find their libraries through the loader's path; the first argument names those directories.
write_launchers() {
    local libraries=$1 tools=$2 tool
    for tool in cmake ctest; do
        rm -f "$dir/bin/$tool"
        {
            echo '#!/usr/bin/env bash'
            if [[ -n $libraries ]]; then
                # shellcheck disable=SC2016  # expanded when the launcher runs
                printf 'export LD_LIBRARY_PATH=${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}%q\n' "$libraries"
            fi
            printf 'exec %q "$@"\n' "$tools/$tool"
        } >"$dir/bin/$tool"
        chmod +x "$dir/bin/$tool"
    done
}

from_pip() {
    rm -rf "$dir/cmake-pip"
    python3 -m pip install --no-input --no-cache-dir --only-binary :all: --target "$dir/cmake-pip" 'cmake>=3.16,<4' || return
    chmod +x "$dir"/cmake-pip/cmake/data/bin/* || return
    write_launchers "" "$dir/cmake-pip/cmake/data/bin"
}

# apt resolves against the system's installed packages, so it fetches only cmake and what cmake lacks here.
from_apt() {
    local root=$dir/cmake-deb package
    rm -rf "$root" "$scratch"
    mkdir -p "$root" "$scratch/lists/partial" "$scratch/cache/archives/partial" || return
    # Read after the system's own settings, whose hooks would write to system directories.
    printf '#clear %s;\n' APT::Update::{Pre-Invoke,Post-Invoke,Post-Invoke-Success} >"$scratch/apt.conf"
    local apt=(apt-get -q -c "$scratch/apt.conf" -o "Dir::State::Lists=$scratch/lists" -o "Dir::Cache=$scratch/cache"
        -o "Dir::Log=$scratch" -o Debug::NoLocking=true -o "APT::Sandbox::User=$(id -un)")
    # One unreachable source fails the update, yet another may have cmake.
    "${apt[@]}" update || true
    "${apt[@]}" install -y --download-only --reinstall --no-install-recommends cmake cmake-data || return
    for package in "$scratch"/cache/archives/*.deb; do
        dpkg -x "$package" "$root" || return
    done
    write_launchers "$(find "$root" -type d -path '*/lib/*-linux-*' -prune | paste -sd:)" "$root/usr/bin"
}

works >/dev/null 2>&1 && exit
echo "Fetching CMake into $dir" >&2
{ from_pip && works; } >"$log" 2>&1 && exit
{ from_apt && works; } >>"$log" 2>&1 && exit

rm -f "$dir/bin/cmake" "$dir/bin/ctest"
cat >&2 <<END
Could not fetch CMake with pip or with apt; their output is in $log.
Install CMake 3.16 or later, put it on PATH, and run make again.
END
exit 1
