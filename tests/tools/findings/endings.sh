#!/usr/bin/env bash
# shellcheck source=tests/tools/cli/harness.sh
source "$(dirname "$0")/../cli/harness.sh"

alone() { LD_LIBRARY_PATH=$SDK/lib64 "$CLIENT" "$@"; }
launched() { "$NPUSHIM" run -- "$CLIENT" "$@"; }

test_an_error_fails_a_process_that_would_succeed() {
    for start in alone launched; do
        exits 66 $start overrun
        is out "main handler destructor"
        exits 66 $start overrun 256
        exits 3 $start overrun 3
        exits 0 $start
    done
}

test_a_warning_fails_only_a_strict_process() {
    NPUSHIM_CHECK=all exits 0 alone leak
    NPUSHIM_CHECK=all NPUSHIM_STRICT=1 exits 66 alone leak
}

test_a_free_after_a_timeout_fails_only_under_all() {
    exits 0 alone give-up
    has err "warning: use-after-free in aclrtFree"
    NPUSHIM_CHECK=all exits 66 alone give-up
    has err "error: use-after-free in aclrtFree"
}

test_a_kernel_that_may_never_run_gets_one_verdict() {
    for schedule in lazy eager; do
        NPUSHIM_SCHEDULE=$schedule exits 66 alone free-under-kernel
        has err "error: use-after-free"
        NPUSHIM_SCHEDULE=$schedule exits 0 alone poll
    done
}

test_the_process_ends_with_the_programs_last_thread() {
    exits 0 alone thread-exit
    is out " handler destructor"
    exits 66 alone overrun thread-exit
}

test_what_the_program_has_counted_is_its_own_to_judge() {
    for start in alone launched; do
        exits 0 $start overrun count
        exits 66 $start overrun count-races
        exits 66 $start overrun count overrun
    done
    # shellcheck disable=SC2016
    exits 66 "$NPUSHIM" run -- bash -c '"$0" overrun count overrun 2>/dev/null; true' "$CLIENT"
    has err "out-of-bounds in aclrtMemset"
}

test_a_child_does_not_answer_for_its_parent() {
    exits 66 alone overrun fork
    has err "the child's status is 0"
}

test_a_finding_needs_no_free_descriptor() {
    NPUSHIM_REPORT=report exits 66 launched no-descriptors
    has report out-of-bounds
}

test_our_files_stay_apart_from_the_programs() {
    NPUSHIM_REPORT=report NPUSHIM_TRACE=trace exits 66 launched close-all
    has report out-of-bounds
    has trace out-of-bounds
    is own ""
}

test_the_variables_spare_other_files() {
    for text in "import torch" '["a", "b", "c"]' '{"displayTimeUnit":"ns","traceEvents":[]}'; do
        echo "$text" >theirs
        for variable in NPUSHIM_REPORT NPUSHIM_TRACE; do
            exits 2 env $variable=theirs LD_LIBRARY_PATH="$SDK/lib64" "$CLIENT" overrun
            has err "holds something other than"
            is theirs "$text"
        done
    done
}

test_exit_from_a_signal_handler_ends_the_process() {
    for _ in {1..10}; do
        exits 0 alone signal
        NPUSHIM_CHECK=all NPUSHIM_TRACE=trace exits 0 alone signal
    done
    exits 66 alone overrun signal
}

test_a_suppression_covers_only_the_stacks_that_it_names() {
    printf 'race:known_race\nleak:known_cache\n' >known
    for start in alone launched; do
        NPUSHIM_CHECK=all NPUSHIM_SUPPRESSIONS=known exits 66 $start wrappers
        has err new_race
        has err new_leak
        has err "128 bytes of device memory in 1 block"
        lacks err known_
        has err "suppressed 2 findings (1 leak, 1 race)"
    done
}

test_a_suppression_does_not_match_the_programs_folder() {
    mkdir .cache
    cp "$CLIENT" .cache/app
    echo '*:cache' >known
    exits 66 "$NPUSHIM" run --suppressions known -- .cache/app overrun
}

test_a_signature_is_the_same_in_every_run() {
    NPUSHIM_CHECK=all NPUSHIM_REPORT=report exits 66 alone wrappers
    NPUSHIM_CHECK=all NPUSHIM_REPORT=report exits 66 alone wrappers
    grep -o '"signature":"[0-9a-f]*"' report | sort | uniq -c | awk '{ print $1 }' | xargs >counts
    is counts "2 2 2 2"
}

run_tests
