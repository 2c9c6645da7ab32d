#!/usr/bin/env bash
# shellcheck source=tests/tools/cli/harness.sh
source "$(dirname "$0")/harness.sh"

test_a_sound_tree_passes() {
    NPUSHIM_REPORT=report exits 0 "$NPUSHIM" doctor --machine atlas-a3
    has out "16 devices (Ascend910_9391); 1 MiB went to device 0 and back"
    exits 1 test -e report
    for machine in "" m50 m30; do
        NPUSHIM_MACHINE=$machine exits 0 "$NPUSHIM" doctor
    done
}

test_a_damaged_tree_fails() {
    cp -a "$SDK" sdk
    rm sdk/include/acl/acl.h
    : >sdk/lib64/libacl_rt.so
    exits 1 sdk/bin/npushim doctor
    has out "lacks include/acl/acl.h"
    has out "libacl_rt.so: file too short"
    has out "2 checks failed."
}

test_bad_options_fail() {
    NPUSHIM_SCHEDULE=never exits 1 "$NPUSHIM" doctor
    has out 'NPUSHIM_SCHEDULE: "never" is not one of'
    exits 1 "$NPUSHIM" doctor --machine atlas-a9
    has out "atlas-a2, atlas-a3"
}

test_low_limits_fail() {
    ulimit -v $((8 << 20)) -f $((1 << 20))
    exits 1 "$NPUSHIM" doctor
    has out "\`ulimit -v\` allows 8 GiB and \`ulimit -f\` allows 1 GiB"
    printf '[ascend]\nproduct = "a2"\ndevices = 1\nmemory = "256MiB"\n' >small.toml
    exits 0 "$NPUSHIM" doctor --machine small.toml
}

test_no_visible_device_fails() {
    ASCEND_RT_VISIBLE_DEVICES=99 exits 1 "$NPUSHIM" doctor
    has out "aclrtGetDeviceCount returned 207004"
}

test_a_tcim_backend_with_no_devices_fails() {
    exits 0 "$NPUSHIM" doctor --machine m30
    has out "the default backend has 4 devices"
    TCIM_FORCE_BACKEND=Xh2HalBackend exits 1 "$NPUSHIM" doctor --machine m30
    has out "FAIL  tcim"
}

test_a_missing_vendor_sdk_fails() {
    exits 1 "$NPUSHIM" doctor --backend vendor --vendor-path nowhere --machine m50
    has out "FAIL  tcim"
    exits 1 "$NPUSHIM" doctor --backend vendor --vendor-path nowhere
    has out "$PWD/nowhere"
}

test_a_vendor_that_loses_data_or_crashes_fails() {
    "$CC" -shared -fPIC "$HERE/lossy_vendor.c" -o libascendcl.so
    exits 1 "$NPUSHIM" doctor --backend vendor --vendor-path .
    has out "came back changed"
    LOSSY_VENDOR_DIES=1 exits 1 "$NPUSHIM" doctor --backend vendor --vendor-path .
    has out "the check crashed"
}

run_tests
