#!/usr/bin/env bash
# shellcheck source=tests/tools/cli/harness.sh
source "$(dirname "$0")/harness.sh"

# importer FUNCTION...: C source that calls each function.
importer() {
    for name; do
        echo "void $name(void); void call_$name(void) { $name(); }"
    done
}

test_every_exported_function_has_a_status() {
    exits 0 "$NPUSHIM" coverage
    tr -s ' ' <out >table
    has table "ascendcl simulated aclrtMalloc"
    has table "ascendcl not simulated aclrtSnapShotProcessLock"
    nm -D --defined-only "$SDK/lib64/libascendcl.so" | awk '$3 ~ /^acl/ {print $3}' | sort >exported
    awk '$NF ~ /^acl/ {print $NF}' table | sort >listed
    exits 0 comm -23 exported listed
    is out ""
}

test_a_missing_or_foreign_table_is_named() {
    mkdir -p tree/bin tree/lib64 tree/share/npushim
    cp "$NPUSHIM" tree/bin
    ln -s "$SDK/lib64/libnpushim.so" tree/lib64
    exits 2 tree/bin/npushim coverage
    has err 'api.tsv": No such file'
    sed 's/^format.*/format\t2/' "$SDK/share/npushim/api.tsv" >tree/share/npushim/api.tsv
    exits 2 tree/bin/npushim coverage
    has err "it is not the API table of this version"
}

test_a_fully_simulated_program_passes() {
    exits 0 "$NPUSHIM" coverage "$CLIENT"
    is out "Simulated: 9 of the 9 vendor functions that it imports."
}

test_gaps_are_listed() {
    importer aclrtMalloc aclrtSnapShotProcessLock aclrtNoSuchCall _ZN4tcim6NoSuchEi acl_get_file | "$CC" -c -fPIC -xc - -o user.o
    "$CC" -shared user.o -o libuser.so
    for binary in user.o libuser.so; do
        exits 1 "$NPUSHIM" coverage $binary
        is out "missing        aclrtNoSuchCall
missing        tcim::NoSuch(int)
not simulated  aclrtSnapShotProcessLock
Simulated: 1 of the 4 vendor functions that it imports."
    done
}

test_a_weak_import_is_optional() {
    { echo "#pragma weak aclrtNoSuchCall"; importer aclrtNoSuchCall; } | "$CC" -shared -fPIC -xc - -o libuser.so
    exits 0 "$NPUSHIM" coverage libuser.so
    has out "aclrtNoSuchCall (optional)"
}

test_a_vendor_library_that_the_tree_lacks_is_listed() {
    "$CC" -shared -xc /dev/null -o libacl_nosuch.so
    link_client client -L. -Wl,--no-as-needed -lacl_nosuch
    exits 1 "$NPUSHIM" coverage client
    has out "missing        libacl_nosuch.so"
}

test_what_is_not_a_binary_is_refused() {
    mkfifo fifo
    head -c 2000 "$CLIENT" >short
    for file in fifo . short absent "$HERE/client.c"; do
        exits 2 "$NPUSHIM" coverage "$file"
        has err "cannot read \"$file\": "
    done
}

run_tests
