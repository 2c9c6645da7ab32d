#!/usr/bin/env bash
# Runs soak.c's program, and looks for what it left: soak.sh PROGRAM SECONDS
# Under hosts.sh, every second rank is on another host.
program=$(realpath "$1")
seconds=$2
# shellcheck source=tests/support/harness.sh
source "$(dirname "$0")/../../support/harness.sh"

test_jobs_with_killed_ranks_leave_nothing_behind() {
    mkdir -p place/home place/tmp
    echo 'peer-lost:*' >expected.supp
    exits 0 env -C place HOME="$PWD/place/home" TMPDIR="$PWD/place/tmp" SOAK_SECONDS="$seconds" SOAK_MARK="$PWD" \
        "$NPUSHIM" run ${TEST_HOSTS:+--network eth0} --check all --strict --suppressions "$PWD/expected.supp" "$program"
    cat out
    exits 0 find place /dev/shm -type f \( -path 'place/*' -o -iname '*npushim*' \)
    is out ""
    grep -lsz "^SOAK_MARK=$PWD" /proc/[0-9]*/environ >out || true
    is out ""
}

run_tests
