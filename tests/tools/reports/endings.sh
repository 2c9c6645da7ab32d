#!/usr/bin/env bash
# shellcheck disable=SC2016  # the quoted scripts are for the shell that npushim starts
# shellcheck source=tests/tools/reports/common.sh
source "$(dirname "$0")/common.sh"

test_halt_stops_at_the_first_error() {
    NPUSHIM_HALT=1 exits 66 alone print overrun print
    is out "printed "
    exits 0 "$NPUSHIM" run --halt --check all -- "$CLIENT" leak
    exits 66 "$NPUSHIM" run --halt -n 2 sh -c '[ "$RANK" = 0 ] && exec "$CLIENT" overrun; exec sleep 250'
}

test_a_debugger_breaks_where_it_halts() {
    command -v gdb >/dev/null || return 0
    exits 66 "$NPUSHIM" run --halt -- gdb -nx -batch -ex "set breakpoint pending on" -ex "break npushim_halt" -ex run -ex bt \
        --args "$CLIENT" overrun
    has out "in npushim_halt"
    has out "$(line overrun)"
}

# stop SIGNAL STATUS COMMAND...: signals the command once it has had time to fall asleep.
stop() {
    rm -f ready
    # A shell has its background jobs ignore SIGQUIT.
    env --default-signal=QUIT "${@:3}" >log 2>&1 &
    eventually test -e ready
    sleep "$PAUSE"
    kill -s "$1" $!
    exits "$2" wait $!
}

# stops_with TEXT SIGNAL STATUS COMMAND...: a loaded machine may need a longer pause.
stops_with() {
    for PAUSE in 0.5 2 8; do
        stop "${@:2}"
        if grep -qF -- "$1" log; then return; fi
    done
    has log "$1"
}

test_a_signal_tells_what_the_streams_waited_for() {
    export LD_LIBRARY_PATH=$SDK/lib64
    stops_with "$(line synchronize)" QUIT 131 "$CLIENT" signal
    has log "SIGQUIT ended the process while it was waiting"
    has log "stream 1 of device 0 waits in aclrtWaitAndResetNotify for a signal"
    has log "$(line blocked)"
}

test_a_signal_tells_what_the_ranks_waited_for() {
    stops_with "waits in HcclBarrier() for rank 1" TERM 143 "$NPUSHIM" run -n 2 -- "$CLIENT" rank
    has log "$(line barrier)"
}

test_a_signal_reaches_a_test_behind_its_runner() {
    stops_with "$(line synchronize)" TERM 143 "$NPUSHIM" run --report a.html sh -c '"$CLIENT" signal 2>/dev/null; true'
    has a.html "waits in aclrtWaitAndResetNotify"
}

test_a_signal_ends_a_busy_program_quietly_and_a_handler_stays_the_programs() {
    export LD_LIBRARY_PATH=$SDK/lib64 PAUSE=0
    for _ in {1..10}; do
        stop TERM 143 "$CLIENT" busy
        is log ""
    done
    stop TERM 9 "$CLIENT" handler signal
}

run_tests
