#!/usr/bin/env bash
# Stands in for ssh when mpirun starts ranks on a host of tests/support/hosts.sh: collectives_hosts.sh ADDRESS COMMAND...
set -euo pipefail
host=TEST_HOST_$((${1##*.} - 1))
# Open MPI shares memory between ranks with one host name.
exec nsenter --net="${!host}" unshare --uts sh -c "hostname host${1##*.} && ${*:2}"
