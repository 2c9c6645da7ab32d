#!/usr/bin/env bash
# shellcheck source=tests/tools/reports/common.sh
source "$(dirname "$0")/common.sh"

test_a_full_device_lists_its_largest_holders() {
    printf '[ascend]\nproduct = "a2"\nmemory = "64MiB"\n' >small.toml
    for options in --machine=small.toml --fault=oom:64MiB; do
        exits 0 "$NPUSHIM" run $options -- "$CLIENT" full
        for file in out err; do
            grep -F 'held by' $file | sed 's, in [a-z_]* /.*/, ,; s/^.*  //' >held
            is held "60 MiB in 3 blocks, held by aclrtMallocAlign32 $(line weights)
2 MiB in 1 block, held by aclrtMallocAlign32 $(line cache)"
        done
    done
}

test_a_test_can_ask_for_the_live_and_peak_bytes() {
    exits 0 alone usage
    is out "68/68 4/68 4/4 0/4 "
}

test_the_summary_has_each_devices_peak() {
    STEPS=2 exits 0 "$NPUSHIM" run -n 3 --summary -- "$CLIENT" train
    is err "npushim: found nothing
npushim: peak memory: 78 MiB on device 2; 77 MiB on devices 0-1"
    exits 66 "$NPUSHIM" run -- "$CLIENT" overrun
    has err "peak memory: 4 KiB on device 0"
}

test_all_that_has_a_destroy_function_can_leak() {
    exits 66 "$NPUSHIM" run -n 1 --check all --strict -- "$CLIENT" objects
    for kind in stream event "notify object" "physical allocation" graph communicator context; do
        has err "1 $kind was never destroyed"
    done
    has err "4194304 bytes of reserved addresses in 1 block"
    has err "$(line stream)"
    has err "found 8 warnings"
}

test_npu_smi_lists_a_process_that_holds_nothing() {
    exits 0 "$NPUSHIM" run -- "$CLIENT" smi
    is out 1
}

run_tests
