#!/usr/bin/env bash
# shellcheck source=tests/tools/cli/harness.sh
source "$(dirname "$0")/../cli/harness.sh"
ulimit -c 0

test_rules_come_from_flags_files_and_the_environment() {
    exits 3 "$NPUSHIM" run --fault fail:aclrtMalloc -- "$CLIENT"
    has err 'the fault "fail:aclrtMalloc" fires at aclrtMalloc, called from main '
    printf '# no memory\noom:0\n' >rules
    exits 3 "$NPUSHIM" run --fault delay:aclInit,for=1ms --fault rules -- "$CLIENT"
    has err '"delay:aclInit,for=1ms" fires'
    NPUSHIM_FAULT=rules LD_LIBRARY_PATH=$SDK/lib64 exits 3 "$CLIENT"
}

test_bad_rules_are_refused() {
    exits 2 "$NPUSHIM" run --fault fail:aclrtMaloc -- true
    has err "did you mean aclrtMalloc?"
    NPUSHIM_FAULT=fail:aclrtMaloc LD_LIBRARY_PATH=$SDK/lib64 exits 1 "$CLIENT"
    has err "did you mean aclrtMalloc?"
    exits 2 "$NPUSHIM" run --fault absent -- true
    has err "no file of rules"
    touch empty
    exits 0 "$NPUSHIM" run --fault empty -- true
    has err "has no rules"
}

test_a_fault_that_never_fired_is_reported() {
    local message='npushim: the fault "fail:aclrtMalloc,nth=2" never fired: it had 1 occasion'
    exits 0 "$NPUSHIM" run --fault fail:aclrtMalloc,nth=2 -- "$CLIENT"
    is err "$message"
    exits 66 "$NPUSHIM" run --strict --fault fail:aclrtMalloc,nth=2 -- "$CLIENT"
    NPUSHIM_FAULT=fail:aclrtMalloc,nth=2 LD_LIBRARY_PATH=$SDK/lib64 exits 0 "$CLIENT"
    is err "$message"
}

test_one_rank_is_killed() {
    # shellcheck disable=SC2016
    exits 0 "$NPUSHIM" run --fault kill:aclrtFree,rank=1 -- bash -c 'for rank in 0 1; do RANK=$rank "$0"; echo $?; done' "$CLIENT"
    is out $'0\n137'
    lacks err "never fired"
}

test_the_vendor_backend_takes_call_faults() {
    local vendor=(run --backend vendor --vendor-path "$VENDOR")
    exits 3 "$NPUSHIM" "${vendor[@]}" --fault fail:aclrtMalloc -- "$CLIENT"
    exits 1 "$NPUSHIM" "${vendor[@]}" --fault fail:aclrtSetDevice,nth=2 -- "$CLIENT"
    has err "never fired: it had 1 occasion"
    exits 2 "$NPUSHIM" "${vendor[@]}" --fault oom:1GiB -- "$CLIENT"
    has err "needs the simulator"
}

test_a_fault_that_fires_in_an_inner_run_has_fired() {
    exits 3 "$NPUSHIM" run --fault fail:aclrtMalloc -- "$NPUSHIM" run -- "$CLIENT"
    lacks err "never fired"
}

test_a_device_that_the_machine_lacks_is_named() {
    exits 2 "$NPUSHIM" run --machine m50 --fault lose:aclrtMalloc,device=4 true
    has err "the machine has only 4 devices"
    for rule in lose:aclrtMalloc task:aclrtMemsetAsync stall:aclrtMemsetAsync oom:1GiB; do
        exits 1 env LD_LIBRARY_PATH="$SDK/lib64" NPUSHIM_FAULT=$rule,device=12 "$CLIENT"
        has err "the machine has only 12 devices"
    done
}

run_tests
