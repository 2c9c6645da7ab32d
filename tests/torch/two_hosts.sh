#!/usr/bin/env bash
# Runs torchrun on both hosts that hosts.sh has made, with one rank on each: two_hosts.sh PYTHON PROGRAM ARGUMENT...
set -euo pipefail

node() {
    local host=TEST_HOST_$1
    nsenter --net="${!host}" npushim run --check all --machine atlas-a2 --network eth0 -- "$2" -m torch.distributed.run \
        --nnodes 2 --node-rank "$1" --nproc-per-node 1 --master-addr 192.0.2.1 --local-addr "192.0.2.$(($1 + 1))" "${@:3}"
}

node 1 "$@" &
status=0
node 0 "$@" || status=$?
wait $! && exit $status
