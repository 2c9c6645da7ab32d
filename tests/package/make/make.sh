#!/usr/bin/env bash
# Runs `make` in a copy of the checkout, with spaces in every path that may have them. Cargo's part is done already: its
# results are those of the tree under test, and `make lint-sdk` checks that it writes nothing the second time.
# shellcheck source=tests/support/harness.sh
source "$(dirname "$0")/../../support/harness.sh"
unset MAKEFLAGS MFLAGS MAKELEVEL PROFILE
root=$HERE/../../..
tree="my tree"

# The tests share one copy, and so its compiled objects.
shared=$(mktemp -d)
checkout="$shared/check out"
artifacts="$shared/tar get/release"
mkdir -p "$checkout/build" "$artifacts"
cp -a "$root"/{Cargo.toml,LICENSE,Makefile,crates,examples-c,include,python,scripts,sdk} "$checkout"
[[ ! -d $SDK/../objects ]] || cp -a "$SDK/../objects" "$checkout/build"
cp "$SDK/lib64/libnpushim.so" "$SDK"/bin/{npushim,atc,bisheng,npu-smi,hm_smi} "$artifacts"

# build STATUS [ARGUMENT...]
build() {
    exits "$1" make -C "$checkout" CARGO="echo cargo" CARGO_TARGET_DIR="$shared/tar get" SDK="$PWD/$tree" "${@:2}"
}

# Every file's number, date and name.
snapshot() { find "$checkout" "$tree" ! -type d -printf '%i %C@ %p\n' | sort; }

# written_by COMMAND...: the file `written` gets the names of the files that it made or changed.
written_by() {
    snapshot >before
    "$@"
    snapshot | comm -13 before - | sed 's,.*/,,' | sort -u >written
}

test_the_tree_works_and_needs_none_of_the_developers_tools() {
    build 0
    grep '^cargo' out >calls
    is calls "cargo build --profile release --locked --package npushim --package cli"
    exits 0 "$tree/bin/npushim" demo acl_pipeline mc2_tiling tcim_topology
}

test_a_second_make_writes_nothing() {
    build 0
    touch "$tree/lib64/theirs"
    written_by build 0
    is written ""
}

test_a_changed_header_rebuilds_only_what_includes_it() {
    build 0
    echo "/* Changed. */" >>"$checkout/include/aclnnop/aclnn_matmul.h"
    written_by build 0
    has written aclnn_matmul.h
    has written aclnn_matmul.o
    grep -v '^aclnn_matmul' written >others
    is others .npushim-files
}

test_files_of_others_stay_and_unwanted_ones_of_its_own_go() {
    mkdir -p "$tree/include/kept" "$tree/lib64" "$checkout"/include/{kept,gone}
    theirs=(notes.txt .hidden include/kept/theirs.h lib64/libtheirs.so)
    for file in "${theirs[@]}"; do echo theirs >"$tree/$file"; done
    touch "$checkout/include/kept/old one.h" "$checkout/include/gone/old.h"
    build 0
    exits 0 ls "$tree/include/kept/old one.h" "$tree/include/gone/old.h"

    rm -r "$checkout"/include/{kept,gone}
    build 0
    for file in "${theirs[@]}"; do is "$tree/$file" theirs; done
    exits 0 ls "$tree/include/kept"
    is out theirs.h
    exits 2 ls "$tree/include/gone"

    # What went is forgotten, so its name is free.
    echo theirs >"$tree/include/kept/old one.h"
    build 0
    is "$tree/include/kept/old one.h" theirs
}

test_a_file_in_the_way_is_named_and_nothing_is_placed() {
    mkdir -p "$tree/bin" "$tree/lib"
    echo theirs >"$tree/bin/npu-smi"
    build 2
    has err "has files that npushim did not make"
    grep '^  ' err >named
    is named $'  bin/npu-smi\n  lib'
    exits 0 find "$tree" ! -type d
    is out "$tree/bin/npu-smi"
    is "$tree/bin/npu-smi" theirs
}

test_a_damaged_tree_is_mended() {
    build 0
    rm "$tree/lib64/libhccl.so"
    echo damaged >"$tree/set_env.sh"
    build 0
    exits 0 cmp "$tree/set_env.sh" "$checkout/sdk/set_env.sh"
    exits 0 cmp "$tree/lib64/libhccl.so" "$checkout/build/objects/lib64/libhccl.so"
}

test_an_installed_tree_is_brought_up_to_date() {
    exits 0 make -C "$checkout" -o sdk install SDK="$SDK" PREFIX="$PWD/$tree"
    echo older >"$tree/set_env.sh"
    echo theirs >"$tree/notes.txt"
    build 0
    exits 0 cmp "$tree/set_env.sh" "$checkout/sdk/set_env.sh"
    is "$tree/notes.txt" theirs
}

test_an_old_glibc_gets_a_linker_script_beside_the_archive() {
    build 0 LIBDL_IS_APART=yes
    has "$tree/lib64/libtiling_api.so" "INPUT(libtiling_api.a -ldl)"
    exits 0 make -C "$checkout/examples-c" SDK="$PWD/$tree" OUT="$PWD" "$PWD/mc2_tiling"
    exits 0 "$tree/bin/npushim" run ./mc2_tiling
    exits 0 "$tree/bin/npushim" coverage mc2_tiling
    build 0 LIBDL_IS_APART=
    exits 2 ls "$tree/lib64/libtiling_api.so"
}

test_a_stale_api_table_fails_the_link_and_says_so() {
    table=$checkout/sdk/share/npushim/api.tsv
    cp "$table" table
    sed -i 's/npushim__hccl__HcclAllReduce\b/gone/' "$table"
    build 2
    cp table "$table"
    has err "run \`make headers\`"
}

trap 'rm -rf "$shared"' EXIT
(run_tests)
