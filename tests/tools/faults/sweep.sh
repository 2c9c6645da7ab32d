#!/usr/bin/env bash
# shellcheck source=tests/tools/cli/harness.sh
source "$(dirname "$0")/../cli/harness.sh"
ulimit -c 0

# sweeps STATUS ARGUMENT...: with a timeout that no load reaches.
sweeps() { exits "$1" "$NPUSHIM" sweep --timeout 600 "${@:2}"; }

test_the_runs_that_went_wrong_are_listed() {
    sweeps 1 --function 'aclrtM*' -- "$CARELESS"
    has out "leaked memory of aclrtMalloc, after aclrtMemset failed in main "
    has out "crashed with SIGSEGV, after aclrtMallocHost failed"
    has out "    to repeat: --check all --fault 'fail:aclrtM*,nth=3'"
    has out "3 calls failed in turn: 2 runs went wrong, at 2 of 3 sites"
    sweeps 0 --function aclrtMalloc --code 207001 -- "$CARELESS"
    is out "1 call failed in turn: 0 runs went wrong"
    sweeps 2 -- true
}

test_a_run_that_hung_shows_its_stack() {
    exits 1 "$NPUSHIM" sweep --timeout 5 -j 2 -n 2 --function aclrtSynchronizeDevice -- "$CARELESS"
    has out "hung, after aclrtSynchronizeDevice failed"
    grep -qE '^ +#[0-9] main .*careless.c:14$' out || fail "main is in no stack"
    exits 1 "$NPUSHIM" sweep --timeout 5 --function aclrtSetDevice -- "$SWEPT" held
    grep -A 1 -E '^ +#[0-9] aclrtSynchronizeStream$' out | grep -qF swept.c || fail "the call is in no stack"
}

test_the_ends_of_a_loop_are_tried_and_the_rest_is_named() {
    sweeps 1 --function aclrtMemset -- "$SWEPT" loop 10 0
    has out "left out: 6 calls of 1 site"
    has out "4 calls failed in turn: 1 run went wrong"
    sweeps 0 --function aclrtMemset -- "$SWEPT" loop 5 0
    sweeps 1 --function aclrtMemset --every-call -j 3 -- "$SWEPT" loop 5 0
    has out "--fault 'fail:aclrtMemset,nth=5'"
    has out "10 calls failed in turn: 1 run went wrong"
    lacks out "left out"
}

test_each_caller_of_a_wrapper_is_a_site() {
    sweeps 1 --function aclrtMalloc -j 2 -- "$SWEPT" wrapper
    has out "crashed with SIGABRT, after aclrtMalloc failed in allocate "
    has out "    called from wrapper "
    has out "at 1 of 3 sites"
}

test_a_leak_of_the_first_run_hides_no_other() {
    sweeps 1 --function aclrtMemset -- "$SWEPT" cache
    has out "1 run went wrong"
    has err "left out: 1 finding of the run with no fault"
    # One more block from the very same stack.
    sweeps 1 --function aclrtMemset -- "$SWEPT" loop 2 1
    has out "1 run went wrong"
}

test_a_sweep_that_cannot_try_every_chosen_call_fails() {
    sweeps 1 --function aclrtSetDevice -- "$SWEPT" flaky
    has out "crashed with SIGABRT, before aclrtSetDevice in main "
    has out "1 call failed in turn"
    rm runs
    sweeps 1 --function aclrtSetDevice -- "$SWEPT" once
    has out "not tried: aclrtSetDevice in main "
}

test_ranks_fail_one_at_a_time() {
    sweeps 1 -n 2 --function aclrtSynchronizeDevice -- "$SWEPT" ranks
    has out "crashed with SIGABRT"
    has out "to repeat: --check all -n 2 --fault 'fail:aclrtSynchronizeDevice,nth=1,rank=1'"
    has out "2 calls failed in turn: 1 run went wrong"
    sweeps 1 -j 2 --function aclrtMemset -- "$NPUSHIM" run --check api -n 2 -- "$SWEPT" ranks
    has out "leaked memory of aclrtMalloc"
    has out "8 calls failed in turn: 1 run went wrong"
}

test_a_crash_behind_a_shell_is_told_from_a_status() {
    # shellcheck disable=SC2016
    local shell=(sh -c '"$@"; exit $?' -)
    sweeps 1 --function aclrtMallocHost -- "${shell[@]}" "$CARELESS"
    has out "crashed with SIGSEGV"
    # As a status, 507015 is 128 + SIGBUS.
    sweeps 0 --function aclrtSynchronizeDevice --code 507015 -- "${shell[@]}" "$SWEPT" code
}

test_the_options_to_repeat_a_run_do() {
    printf '[ascend]\nsoc = "Ascend910B4"\n' >"it's mine.toml"
    sweeps 1 --machine "it's mine.toml" --function aclrtSynchronizeDevice -- "$SWEPT" machine
    eval "options=($(sed -n 's/^    to repeat: //p' out))"
    # shellcheck disable=SC2154
    exits 134 "$NPUSHIM" run "${options[@]}" -- "$SWEPT" machine
}

test_the_report_has_each_trouble_with_its_fault() {
    for _ in 1 2; do
        sweeps 1 --function 'aclrtM*' --report report -- "$CARELESS"
    done
    [[ $(wc -l <report) == 2 ]] || fail "the report does not have 2 lines"
    has report '"kind":"leak"'
    has report '"kind":"crash"'
    has report '"fault":{"call":"aclrtMemset"'
    sweeps 1 --function 'aclrtM*' --report a.sarif --report a.xml --report a.html -- "$CARELESS"
    has a.sarif '"ruleId":"crash"'
    has a.xml '<failure type='
    has a.html 'aclrtMallocHost('
    echo mine >notes
    sweeps 2 --report notes -- "$CARELESS"
    is notes mine
}

test_options_that_a_sweep_cannot_obey_are_refused_and_not_offered() {
    exits 0 "$NPUSHIM" sweep --help
    mv out help
    for option in --fault=fail:aclInit --trace=trace.json --check=off; do
        sweeps 2 $option -- "$CARELESS"
        lacks help "${option%=*} <"
    done
}

test_it_works_whatever_its_parent_did_to_sigchld() {
    for setting in --ignore-signal=CHLD --block-signal=CHLD; do
        exits 0 env "$setting" "$NPUSHIM" sweep --function aclrtMalloc -- "$CARELESS"
        is out "1 call failed in turn: 0 runs went wrong"
    done
}

test_progress_shows_in_a_log_and_on_a_terminal() {
    sweeps 0 --function aclrtMalloc -- "$CARELESS"
    is err $'npushim: 1 run to make, for 1 call site\nnpushim: 1 of 1 run done'
    command -v script >/dev/null || return 0
    TERM=xterm SHELL=/bin/sh exits 0 env -u NO_COLOR script -qec "'$NPUSHIM' sweep --function aclrtMalloc -- '$CARELESS'" /dev/null </dev/null
    has out "] 0/1"
    lacks out "to make"
}

run_tests
