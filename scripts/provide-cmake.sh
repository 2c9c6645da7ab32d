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

from_apt() {
    local root=$dir/cmake-deb
    rm -rf "$root"
    "$(dirname "$0")/unpack-debs.sh" "$root" cmake cmake-data || return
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
