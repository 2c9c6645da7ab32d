#!/usr/bin/env bash
# shellcheck source=tests/support/harness.sh
source "$(dirname "$0")/../../support/harness.sh"
ulimit -c 0
DEMO=$SDK/share/npushim/demo
# Between them they use streams, operators, ranks, models and findings.
RUNS=(acl_pipeline aclnn_matmul tcim_classifier missing_wait "hccl_all_reduce -n 4")

# under FLAG CAUSE RUN LIMIT...: at each limit, the run works or names CAUSE. It works at the last.
under() {
    local program options limit status works=0
    read -r program options <<<"$3"
    # For the program with a bug, working means that the bug is found.
    [[ $program != missing_wait ]] || works=66
    for limit in "${@:4}"; do
        status=0
        # shellcheck disable=SC2086
        (ulimit "$1" "$limit" && exec "$NPUSHIM" run --check all $options "$DEMO/$program") >out 2>err || status=$?
        ((status == works)) && continue
        ((status != 0 && status != 66 && status < 128 && limit != ${*: -1})) ||
            fail "$program under ulimit $1 $limit has status $status"
        grep -qE -- "$2" err || fail "$program under ulimit $1 $limit does not say why it failed"
    done
}

test_little_address_space() {
    for run in "${RUNS[@]}"; do
        # shellcheck disable=SC2046
        under -v 'ulimit -v|failed to map segment' "$run" $(seq 24000 3100 80000) 150000 440000 450000 460000 4000000
    done
}

test_few_descriptors() {
    for run in "${RUNS[@]}" mc2_all_gather_matmul; do
        under -n 'Too many open files' "$run" {8..24} 64
    done
}

test_small_files() {
    for run in "${RUNS[@]}"; do
        under -f 'ulimit -f' "$run" 4 100 3000 100000 4000000
    done
}

test_a_user_who_owns_nothing() {
    local as=()
    ((EUID != 0)) || as=(setpriv --reuid 65534 --regid 65534 --clear-groups)
    chmod a+rx .. .
    cp -RP "$SDK" tree
    chmod -R a+rX tree
    mkdir -m 555 home
    export HOME=$PWD/home
    exits 0 "${as[@]}" tree/bin/npushim demo

    for option in report trace; do
        exits 2 "${as[@]}" tree/bin/npushim run "--$option" home/file tree/share/npushim/demo/missing_wait
        has err "home/file\": Permission denied"
        # With no launcher, the library says so.
        "${as[@]}" env LD_LIBRARY_PATH=tree/lib64 NPUSHIM_CHECK=all "NPUSHIM_${option^^}=home/file" \
            tree/share/npushim/demo/missing_wait >out 2>err && fail "it passes with no way to write its $option"
        has err "home/file"
        has err "Permission denied"
    done
}

test_a_report_on_a_full_disk_still_fails_the_run() {
    exits 66 "$NPUSHIM" run --check all --report /dev/full "$DEMO/missing_wait"
    has err "error: race"
    has err "No space left on device"
}

run_tests
