#!/usr/bin/env bash
# shellcheck source=tests/tools/cli/harness.sh
source "$(dirname "$0")/../cli/harness.sh"
ulimit -c 0

# events COUNT PATTERN...: so many of the trace's events match all the patterns.
events() {
    local pattern
    cp trace.json matching
    for pattern in "${@:2}"; do
        { grep -E -- "$pattern" matching || true; } >narrower
        mv narrower matching
    done
    (($(wc -l <matching) == $1)) || fail "$(wc -l <matching) events, not $1, match: ${*:2}"
}

is_whole() {
    [[ $(tail -n 1 trace.json) == "]}" ]] || fail "the trace is not closed"
    events 3 '[^,]$'
}

test_calls_tasks_waits_memory_and_findings_are_there() {
    exits 0 "$NPUSHIM" run --trace trace.json -- "$MISTAKES"
    exits 66 "$NPUSHIM" run --check all --trace trace.json -- "$MISTAKES" race
    events 1 '"name":"aclrtMalloc"' '"ph":"B"' '"policy":"ACL_MEM_MALLOC_HUGE_FIRST","size":4096'
    events 1 '"name":"aclrtMalloc"' '"ph":"E"' '"\*devPtr":"0x[0-9a-f]+","result":0'
    events 7 '"name":"aclrtMemsetAsync"' '"cat":"task"'
    events 1 '"name":"device 0 stream 2"'
    events 7 '"cat":"wait"' '"ph":"f"'
    events 1 '"name":"device 0 memory"' '"bytes":0'
    events 2 '"cat":"finding"' '"name":"race"'
    is_whole
}

test_a_killed_process_leaves_its_last_call() {
    NPUSHIM_TRACE=trace.json NPUSHIM_FAULT=kill:aclrtFree LD_LIBRARY_PATH=$SDK/lib64 exits 137 "$MISTAKES"
    events 1 '"name":"aclrtFree"'
    events 1 '"cat":"fault"'
    is_whole
}

test_ranks_share_one_file() {
    # shellcheck disable=SC2016
    exits 0 "$NPUSHIM" run --trace trace.json -- bash -c 'for rank in 0 1 2; do RANK=$rank "$0" & done; wait; "$0"' "$MISTAKES"
    events 3 '"name":"rank [012] '
    events 8 '"name":"aclFinalize"'
    is_whole
}

test_calls_are_traced_on_the_vendor_backend() {
    exits 1 "$NPUSHIM" run --backend vendor --vendor-path "$VENDOR" --trace trace.json -- "$CARELESS"
    events 1 '"\*devPtr":"0xabc000"'
    events 1 '"name":"aclrtMemset"' '"result":42'
    events 2 '"name":"aclrtSetDevice"'
}

test_a_file_that_cannot_be_a_trace_is_refused() {
    cp "$MISTAKES" program
    for file in absent/trace.json /dev/null program; do
        exits 2 "$NPUSHIM" run --trace $file -- true
    done
    exits 0 cmp program "$MISTAKES"
}

run_tests
