#!/usr/bin/env bash
# shellcheck source=tests/support/harness.sh
source "$(dirname "$0")/../../support/harness.sh"
unset MAKEFLAGS MAKELEVEL

# Runs a target of the project's Makefile on the tree under test, without rebuilding that.
package() { make -s -C "$HERE/../../.." -o sdk SDK="$SDK" "$@"; }

# Leaves an installed tree, moved, in $tree.
install_and_move() {
    package install DESTDIR="$PWD/stage" PREFIX=/opt/npushim
    tree="$PWD/with space"
    mv stage/opt/npushim "$tree"
}

test_find_package_gives_targets_and_tests() {
    install_and_move
    exits 0 cmake -S "$HERE/project" -B build -DCMAKE_PREFIX_PATH="$tree"
    exits 0 cmake --build build
    exits 0 env -C build ctest -E finding
    exits 8 env -C build ctest -R finding --output-on-failure
    has out "out-of-bounds"
}

test_a_tree_in_an_odd_folder_works_or_says_why_not() {
    install_and_move
    printf 'cmake_minimum_required(VERSION 3.16)\nproject(odd C)\nfind_package(npushim REQUIRED)\n' >CMakeLists.txt
    printf 'add_executable(probe "%s")\ntarget_link_libraries(probe npushim::ascendcl)\n' "$HERE/project/probe.c" >>CMakeLists.txt
    mv "$tree" "a[1]"
    tree="$PWD/a[1]"
    exits 0 cmake -S . -B build -DCMAKE_PREFIX_PATH="$tree"
    exits 0 cmake --build build
    exits 0 "$tree/bin/npushim" run build/probe Ascend910B3
    # shellcheck disable=SC2016
    for name in 'a;b' 'a:b' '$LIB' '${ORIGIN}s'; do
        mv "$tree" "$name"
        tree=$PWD/$name
        exits 1 "$tree/bin/npushim" doctor
        has out "move the SDK tree"
        exits 2 "$tree/bin/npushim" run true
        exits 1 bash -c 'source "$1"' - "$tree/set_env.sh"
        has err "move the SDK tree"
    done
}

test_googletest_cases_run_under_the_launcher() {
    [[ -n $GTEST_DIR ]] || return 0
    install_and_move
    exits 0 cmake -S "$HERE/googletest" -B build -DCMAKE_PREFIX_PATH="$tree" -DGTest_DIR="$GTEST_DIR"
    exits 0 cmake --build build
    exits 0 env -C build ctest
    has out "Memory.KeepsWhatWasCopied"
    has out "0 tests failed out of 2"
}

test_the_demo_needs_no_compiler_and_ignores_the_users_settings() {
    install_and_move
    exits 0 env PATH=/nowhere NPUSHIM_MACHINE=m30 ASCEND_RT_VISIBLE_DEVICES=9 "$tree/bin/npushim" demo
    has out "$(find "$HERE/../../../examples-c" -maxdepth 1 -name '*.*' -type f | wc -l) examples ran as expected."
    has err "missing_wait.c:"
    lacks out $'\e'
    sed -n 's/^== //p' out >order
    [[ $(head -4 order | xargs) == "mc2_tiling acl_memory_attributes tcim_topology acl_pipeline" ]] || fail "the order is wrong"
    [[ $(tail -1 order) == missing_wait ]] || fail "the bug is not last"
    exits 0 "$tree/bin/npushim" doctor

    cp /bin/true "$tree/share/npushim/demo/missing_wait"
    cp /bin/false "$tree/share/npushim/demo/mc2_tiling"
    exits 1 "$tree/bin/npushim" demo missing_wait mc2_tiling tiling_rules
    has out "2 examples went wrong: mc2_tiling, missing_wait"
    exits 2 "$tree/bin/npushim" demo nonesuch
    has err "there are acl_memory_attributes, acl_pipeline,"
}

test_an_example_runs_on_each_of_its_machines() {
    install_and_move
    "$CC" "$HERE/project/probe.c" -I"$tree/include" -L"$tree/lib64" -lascendcl -o probe
    example=$tree/share/npushim/demo/probe
    # It passes on one SoC alone.
    printf '#!/bin/sh\necho ran\nexec "%s" Ascend910B3\n' "$PWD/probe" >"$example"
    chmod +x "$example"
    echo "/* Machines: atlas-a2 atlas-a2 */" >"$example.c"
    exits 0 "$tree/bin/npushim" demo probe
    has out $'== probe\nran'
    [[ $(grep -cx ran out) == 2 ]] || fail "it did not run twice"
    echo "/* Machines: atlas-a3 atlas-a2 */" >"$example.c"
    exits 1 "$tree/bin/npushim" demo probe
}

test_a_project_that_reads_the_vendors_variable_builds_unedited() {
    install_and_move
    # shellcheck source=/dev/null
    source "$tree/bin/setenv.bash"
    exits 0 cmake -S "$HERE/project" -B build -DBY_VARIABLE=ON
    exits 0 cmake --build build
    exits 0 env -C build ctest
}

test_pkg_config_gives_flags_that_link() {
    command -v pkg-config >/dev/null || return 0
    install_and_move
    eval "flags=($(PKG_CONFIG_PATH="$tree/lib64/pkgconfig" pkg-config --cflags --libs ascendcl))"
    # shellcheck disable=SC2154
    exits 0 "$CC" "$HERE/project/probe.c" "${flags[@]}" -o probe
    exits 0 "$tree/bin/npushim" run ./probe Ascend910B3
}

test_set_env_is_safe_to_source_twice_in_a_strict_shell() {
    install_and_move
    for shell in bash zsh; do
        command -v "$shell" >/dev/null || continue
        # shellcheck disable=SC2016
        exits 0 "$shell" -euc 'source "$1"; source "$1"; printenv ASCEND_HOME_PATH LD_LIBRARY_PATH' - "$tree/set_env.sh"
        is out "$tree"$'\n'"$tree/lib64:$tree/hal/lib"
    done
}

test_the_tarball_has_one_folder_that_works_anywhere() {
    package pack DIST_DIR="$PWD"
    mkdir "un packed"
    tar -xzf npushim-*.tar.gz -C "un packed"
    exits 0 ls -A "un packed"
    is out "$(basename npushim-*.tar.gz .tar.gz)"
    exits 0 "un packed"/*/bin/npushim doctor
}

test_a_shared_prefix_is_refused_untouched() {
    mkdir -p usr/lib
    exits 2 package install PREFIX="$PWD/usr"
    has err "choose a PREFIX"
    exits 0 ls usr
    is out lib
}

run_tests
