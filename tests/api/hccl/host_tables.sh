#!/bin/bash
# Rank tables and the commands, on the two hosts that hosts.sh has made.
# shellcheck source-path=SCRIPTDIR source=../../support/harness.sh
source "$(dirname "$0")/../../support/harness.sh"

SECRET=a-secret-of-this-test

# table FIELDS: two servers with devices 0 and 1 each. The first has these fields too.
table() {
    cat >table.json <<END
{"status": "completed", "version": "1.0", "server_list": [
 {$1 "server_id": "a", "device": [{"device_id": "0", "rank_id": "0", "device_ip": "198.51.100.1"},
                                  {"device_id": "1", "rank_id": "1", "device_ip": "198.51.100.2"}]},
 {"server_id": "b", "device": [{"device_id": "0", "rank_id": "2", "device_ip": "198.51.100.3"},
                               {"device_id": "1", "rank_id": "3", "device_ip": "198.51.100.4"}]}]}
END
}

# rank RANK OPTION...: all have the same pid, as in containers.
rank() {
    local host=TEST_HOST_$(($1 / 2))
    RANK=$1 LOCAL_RANK=$(($1 % 2)) RANK_TABLE_FILE=table.json \
        nsenter --net="${!host}" unshare --pid --fork "$NPUSHIM" run --network eth0 "${@:2}" -- "$RANK_PROGRAM" 10
}

# The root comes last, so that the others have to wait for it.
whole_job() {
    local id pids=() status=0
    for id in 3 2 1 0; do
        rank "$id" --trace "trace$id.json" --report "report$id.jsonl" &
        pids+=($!)
    done
    for id in "${pids[@]}"; do wait "$id" || status=$?; done
    return $status
}

test_ranks_meet_at_the_tables_host_ip_and_never_show_the_secret() {
    table '"host_ip": "192.0.2.1",'
    NPUSHIM_SECRET=$SECRET exits 0 whole_job
    is out $'sum 46\nsum 46\nsum 46\nsum 46'
    for file in err trace?.json report?.jsonl; do lacks "$file" $SECRET; done
}

test_a_variable_says_where_rank_0_is() {
    table ''
    export NPUSHIM_SECRET=$SECRET
    exits 3 rank 2
    has err "set NPUSHIM_RENDEZVOUS"
    NPUSHIM_RENDEZVOUS=192.0.2.2 exits 3 rank 0
    has err "its address is 192.0.2.1"
    NPUSHIM_RENDEZVOUS=192.0.2.1:5000 exits 0 whole_job
    is out $'sum 46\nsum 46\nsum 46\nsum 46'
}

test_a_table_needs_the_secret() {
    table '"host_ip": "192.0.2.1",'
    exits 3 rank 0
    has err "needs NPUSHIM_SECRET"
    NPUSHIM_SECRET=short exits 3 rank 0
    has err "16 or more characters"

    local id pids=()
    export NPUSHIM_SECRET=$SECRET
    for id in 0 1 2; do
        rank $id >"out$id" &
        pids+=($!)
    done
    NPUSHIM_SECRET=another-secret-of-this-test exits 3 rank 3
    has err "192.0.2.1:60000 has another secret"
    exits 0 rank 3
    is out "sum 46"
    wait "${pids[@]}"
}

test_the_ranks_of_one_run_need_no_secret() {
    ASCEND_RT_VISIBLE_DEVICES=0 exits 0 "$NPUSHIM" run --network eth0 -n 2 -- "$RANK_PROGRAM" 1
    has out "sum 3"
}

test_the_doctor_checks_the_network() {
    exits 0 "$NPUSHIM" doctor --network eth0 --machine m50
    has out "192.0.2.1 on eth0, and libfabric's tcp provider"
    exits 1 "$NPUSHIM" doctor --network eth7 --machine m50
    has out "it has eth0 (192.0.2.1)"
    FI_PROVIDER=absent exits 1 "$NPUSHIM" doctor --network eth0 --machine m50
    has out "a provider in FI_PROVIDER"
}

test_a_libfabric_that_does_not_load_is_named() {
    table '"host_ip": "192.0.2.1",'
    touch libfabric.so.1
    LD_LIBRARY_PATH=$PWD NPUSHIM_SECRET=$SECRET exits 3 rank 0
    has err "install it (on Debian, libfabric1)"
}

run_tests
