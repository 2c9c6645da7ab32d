#!/bin/bash
# `npushim run -n`, and ranks that are started by hand.
# shellcheck disable=SC2016 source-path=SCRIPTDIR source=../../support/harness.sh
source "$(dirname "$0")/../../support/harness.sh"

lines() { (($(grep -c -- "$2" "$1") == $3)); }
has_lines() { lines "$@" || fail "$1 lacks $3 lines with: $2"; }
is_gone() { [[ ! -e /proc/$1 ]] || grep -q '^State:.Z' "/proc/$1/status"; }
pid_of() { sed -n "s/^\[rank $1\] pid //p" out; }

test_each_rank_has_its_variables_and_its_label() {
    exits 0 "$NPUSHIM" run -n 3 -- sh -c 'printf "$RANK $LOCAL_RANK "; echo $WORLD_SIZE; printf "no end" >&2'
    sort -o out out
    is out $'[rank 0] 0 0 3\n[rank 1] 1 1 3\n[rank 2] 2 2 3'
    has_lines err '^\[rank .\] no end$' 3
    exits 0 "$NPUSHIM" run -n 1 -- "$RANK_PROGRAM" 5
    is out "sum 5"
    exits 2 "$NPUSHIM" run -n 0 -- true
    exits 127 "$NPUSHIM" run -n 2 -- ./absent
}

test_only_rank_0_reads_the_input() {
    exits 0 "$NPUSHIM" run -n 2 -- cat <<<"hello"
    is out "[rank 0] hello"
}

test_64_ranks_get_eight_servers() {
    exits 0 "$NPUSHIM" run -n 64 -- "$RANK_PROGRAM" 0
    has_lines out 'sum 2016$' 64
    is err ""
}

test_the_table_follows_the_visible_devices() {
    ASCEND_RT_VISIBLE_DEVICES=2,5 exits 0 "$NPUSHIM" run -n 3 -- "$RANK_PROGRAM" 1
    has_lines out 'sum 6$' 3
}

test_twenty_jobs_never_meet() {
    for job in {1..20}; do
        "$NPUSHIM" run -n 2 -- "$RANK_PROGRAM" "$job" >"job$job" 2>&1 &
    done
    wait
    touch out err
    for job in {1..20}; do
        has_lines "job$job" "sum $((2 * job + 1))$" 2
    done
}

test_ranks_that_are_started_by_hand_meet() {
    exits 0 "$NPUSHIM" run -n 2 -- sh -c 'cp "$RANK_TABLE_FILE" table$RANK'
    by_hand() { RANK=$1 LOCAL_RANK=$1 RANK_TABLE_FILE=$2 LD_LIBRARY_PATH=$SDK/lib64 "${@:3}"; }
    # By the file, which keeps two jobs apart.
    by_hand 0 table0 "$RANK_PROGRAM" 10 >first &
    by_hand 0 table1 "$RANK_PROGRAM" 20 >second &
    exits 0 by_hand 1 table1 "$RANK_PROGRAM" 20
    exits 0 by_hand 1 table0 "$RANK_PROGRAM" 10
    wait
    is first "sum 21"
    is second "sum 41"
    # By the job's id, whatever the file.
    export NPUSHIM_JOB=$scratch
    by_hand 0 table0 "$RANK_PROGRAM" 1 >first &
    exits 0 by_hand 1 table1 "$NPUSHIM" run -- "$RANK_PROGRAM" 1
    wait
    is first "sum 3"
}

test_two_jobs_within_one_run_never_meet() {
    exits 0 "$NPUSHIM" run -n 2 -- sh -c 'cp "$RANK_TABLE_FILE" table$RANK'
    exits 0 "$NPUSHIM" run -- sh -c '
        start() { RANK=$1 LOCAL_RANK=$1 RANK_TABLE_FILE=$2 "$RANK_PROGRAM" "$3" & }
        start 0 table0 10; start 1 table1 20; start 0 table1 20; start 1 table0 10; wait'
    has_lines out '^sum 21$' 2
    has_lines out '^sum 41$' 2
}

# job ADDEND RANK...: one script starts these ranks with a shared table, each once the file ADDEND.RANK is there.
job() {
    local rank
    for rank in "${@:2}"; do
        eventually test -e "$1.$rank"
        RANK=$rank LOCAL_RANK=$rank RANK_TABLE_FILE=table0 LD_LIBRARY_PATH=$SDK/lib64 "$RANK_PROGRAM" "$1" >>"job$1" 2>&1 &
        echo $! >"$1.$rank"
    done
    wait
}

# A process starts this thread just before it meets its peers.
is_joining() { [[ -s $1 ]] && grep -qsx npushim-ranks "/proc/$(<"$1")"/task/*/comm; }

# let_join ADDEND.RANK...
let_join() {
    touch "$@"
    for file; do eventually is_joining "$file"; done
}

test_two_scripts_that_read_one_table_never_meet() {
    exits 0 "$NPUSHIM" run -n 2 -- sh -c 'cp "$RANK_TABLE_FILE" table$RANK'
    job 10 0 1 &
    job 20 0 1 &
    job 30 1 0 &
    let_join 10.0 20.0
    touch 30.1 30.0 20.1 10.1
    wait
    is job10 $'sum 21\nsum 21'
    is job20 $'sum 41\nsum 41'
    is job30 $'sum 61\nsum 61'
}

test_ranks_that_are_started_apart_meet_and_say_so() {
    exits 0 "$NPUSHIM" run -n 2 -- sh -c 'cp "$RANK_TABLE_FILE" table$RANK'
    touch 10.0 10.1
    job 10 0 &
    job 10 1
    wait
    has_lines job10 '^sum 21$' 2
    has_lines job10 'count as one job only because.*NPUSHIM_JOB' 2
}

test_ranks_that_cannot_be_paired_are_refused() {
    exits 0 "$NPUSHIM" run -n 2 -- sh -c 'cp "$RANK_TABLE_FILE" table$RANK'
    job 10 0 &
    job 20 0 &
    let_join 10.0 20.0
    touch 30.1
    job 30 1
    wait
    for file in job10 job20 job30; do has "$file" "several processes claim rank 0"; done
}

test_the_ranks_of_a_run_meet_with_copies_of_their_table() {
    HCCL_INTRA_ROCE_ENABLE=1 exits 0 "$NPUSHIM" run -n 2 -- sh -c \
        'cp "$RANK_TABLE_FILE" table$RANK; RANK_TABLE_FILE=table$RANK "$RANK_PROGRAM" 1'
    has_lines out 'sum 3$' 2
}

test_two_mpi_jobs_that_read_one_table_never_meet() {
    if [[ $(mpirun --version 2>&1) != *"Open MPI"* ]]; then
        echo "skipped: there is no Open MPI"
        return
    fi
    exits 0 "$NPUSHIM" run -n 2 -- sh -c 'cp "$RANK_TABLE_FILE" table$RANK'
    for job in 10 20; do
        # Two launchers that start at once race to make one directory.
        mkdir "$scratch/$job"
        TMPDIR=$scratch/$job RANK_TABLE_FILE=table0 mpirun --allow-run-as-root --oversubscribe -n 2 sh -c \
            'RANK=$OMPI_COMM_WORLD_RANK LOCAL_RANK=$OMPI_COMM_WORLD_RANK LD_LIBRARY_PATH=$SDK/lib64 "$@"' \
            rank "$RANK_PROGRAM" "$job" >"job$job" 2>&1 &
    done
    wait
    has_lines job10 'sum 21$' 2
    has_lines job20 'sum 41$' 2
}

test_the_first_failure_stops_the_others() {
    exits 7 "$NPUSHIM" run -n 3 -- sh -c 'test $RANK = 1 && exit 7; sleep 100 & echo pid $!; wait'
    has err "rank 1 exited with status 7"
    eventually is_gone "$(pid_of 2)"
}

test_signals_reach_every_rank() {
    "$NPUSHIM" run -n 2 -- sh -c 'trap "echo got it; exit 0" USR1; echo ready; sleep 100 & wait' >out 2>err &
    eventually lines out ready 2
    kill -USR1 $!
    wait $!
    has_lines out "got it" 2
}

test_a_killed_rank_is_reported_by_its_peers() {
    "$NPUSHIM" run -n 3 --report report -- "$RANK_PROGRAM" 0 1000000000 >out 2>err &
    eventually lines out pid 3
    kill -KILL "$(pid_of 1)"
    status=0
    wait $! || status=$?
    ((status == 137)) || fail "the status is $status"
    has err "rank 1 was ended by SIGKILL"
    has_lines report '"peer-lost"' 2
}

test_killing_everything_leaves_nothing() {
    mkdir tmp
    TMPDIR=$PWD/tmp HOME=$PWD/tmp "$NPUSHIM" run -n 2 -- "$RANK_PROGRAM" 0 1000000000 >out 2>err &
    eventually lines out pid 2
    # Whatever a rank has open or mapped to write to has no name.
    rank=$(pid_of 0)
    ! grep ' rw.s ' "/proc/$rank/maps" | grep -qv '(deleted)$' || fail "a rank maps a named file"
    kill -KILL $!
    eventually is_gone "$rank"
    [[ -z $(ls -A tmp) ]] || fail "files are left"
}

run_tests
