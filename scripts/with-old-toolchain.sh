#!/usr/bin/env bash
# Runs COMMAND with compilers whose output needs only glibc 2.28 and the libstdc++ of GCC 8. They are kept in DIR.
# Zig would do for the Rust code, but the C++ facades must be built against an old libstdc++ too.
set -euo pipefail

if [[ $# -lt 2 || -z $1 || $1 == -* ]]; then
    echo "usage: $0 DIR COMMAND..." >&2
    exit 2
fi
dir=$(realpath -m "$1")
cpu=$(uname -m)
prefix=$dir/bin/$cpu-conda-linux-gnu

if [[ ! -x $prefix-g++ ]]; then
    if ! tool=$(command -v micromamba || command -v mamba || command -v conda); then
        echo "warning: the old compilers come from conda-forge, and there is no micromamba, mamba or conda on PATH." >&2
        echo "This machine's compilers are used, so the result needs a system as new as this one." >&2
        exec "${@:2}"
    fi
    echo "Installing GCC 8 and glibc 2.28 into $dir" >&2
    platform=linux-${cpu#x86_}
    "$tool" create --yes --quiet --prefix "$dir" --override-channels --channel conda-forge \
        "gxx_impl_$platform=8.5" "sysroot_$platform=2.28"
fi

# These compilers put their own directory on the run path of all that they link.
sed -i "s|-rpath $dir/lib||" "$("$prefix-gcc" -print-file-name=specs)"
exec env CC="$prefix-gcc" CXX="$prefix-g++" AR="$prefix-ar" \
    "CARGO_TARGET_${cpu^^}_UNKNOWN_LINUX_GNU_LINKER=$prefix-gcc" "${@:2}"
