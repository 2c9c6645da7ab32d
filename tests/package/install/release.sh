#!/usr/bin/env bash
# Tries the release tarball on the oldest system that it is meant for: release.sh TARBALL TOOLCHAIN
tarball=$(realpath "$1")
toolchain=$(realpath "$2")
# shellcheck source=tests/support/harness.sh
source "$(dirname "$0")/../../support/harness.sh"
compilers=$toolchain/bin/$(uname -m)-conda-linux-gnu
sysroot=$("$compilers-gcc" -print-sysroot)

unpack() {
    mkdir "un packed"
    tar -xzf "$tarball" -C "un packed" --strip-components 1
    tree="$PWD/un packed"
}

# The loader and the C library of that system start the program.
loader=$(echo "$sysroot"/lib64/ld-linux-*.so.?)
on_old_glibc() { "$loader" --library-path "$tree/lib64:$sysroot/lib64:$toolchain/lib" "$@"; }

at_most() { [[ $(printf '%s\n' "$1" "$2" | sort -V | tail -1) == "$2" ]] || fail "$1 is newer than $2"; }

test_no_binary_needs_a_newer_system_or_the_build_directory() {
    unpack
    exits 0 "$HERE/../../../scripts/system-needs.sh" "$tree"
    read -r glibc _ libstdcxx <out
    at_most "${glibc:?}" GLIBC_2.28
    at_most "${libstdcxx:?}" GLIBCXX_3.4.25
    exits 0 readelf --dynamic "$tree"/lib64/lib{npushim,ascendcl,tcim_runtime_lite}.so "$tree/bin/npushim" "$tree/share/npushim/demo/mc2_tiling"
    lacks out "$toolchain"
}

test_the_doctor_and_the_demo_pass() {
    unpack
    exits 0 "$tree/bin/npushim" doctor
    exits 0 "$tree/bin/npushim" demo
}

test_programs_run_on_the_old_glibc() {
    unpack
    for example in acl_pipeline aclnn_matmul mc2_tiling tcim_classifier; do
        exits 0 on_old_glibc "$tree/share/npushim/demo/$example"
    done
}

test_cmake_projects_build_with_the_old_compilers() {
    unpack
    exits 0 env CC="$compilers-gcc" CXX="$compilers-g++" cmake -S "$HERE/project" -B build -DCMAKE_PREFIX_PATH="$tree"
    exits 0 cmake --build build
    exits 0 env -C build ctest -E finding
}

test_a_newer_compiler_links_the_facades() {
    unpack
    exits 0 make -C "$HERE/../../../examples-c" SDK="$tree" OUT="$PWD" "$PWD/mc2_tiling" "$PWD/tcim_topology"
    exits 0 "$tree/bin/npushim" run ./mc2_tiling
    exits 0 "$tree/bin/npushim" run ./tcim_topology
}

run_tests
