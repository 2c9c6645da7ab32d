#!/usr/bin/env bash
# Runs a command on the first of several hosts: hosts.sh COUNT COMMAND... The status is 77 where none can be made.
#
# Each host is a network namespace whose eth0, at 192.0.2.1 and up, leads to a bridge in one more namespace, so nothing
# reaches the machine's own network. TEST_HOST_0 and up are paths for `nsenter --net=`. Only this script's descriptors
# keep the namespaces, so they end with it. TEST_CONGESTION names the hosts' TCP congestion control.
set -euo pipefail
PATH=$PATH:/usr/sbin:/sbin

skip() {
    echo "skipped: $1"
    exit 77
}

if [[ $1 != --made ]]; then
    command -v ip >/dev/null || skip "ip is missing; install iproute2"
    [[ $(ldconfig -p) == *libfabric.so.1* ]] || skip "libfabric is missing; install libfabric1"
    apart=(unshare --user --map-root-user --net)
    "${apart[@]}" sh -c 'ip link add name one type veth peer name two && ip link add name hub type bridge' ||
        skip "network namespaces are not allowed here"
    exec "${apart[@]}" bash "$0" --made 0 "$@"
fi

made=$2
exec {namespace}</proc/self/ns/net
if ((made == 0)); then
    export TEST_SWITCH=/proc/$$/fd/$namespace
    ip link add name hub up type bridge
else
    export "TEST_HOST_$((made - 1))=/proc/$$/fd/$namespace"
    ip link add name eth0 type veth peer name "port$made" netns "$TEST_SWITCH"
    nsenter --net="$TEST_SWITCH" ip link set "port$made" master hub up
    ip address add "192.0.2.$made/24" dev eth0
    ip link set eth0 up
    ip link set lo up
    [[ -z ${TEST_CONGESTION:-} ]] || echo "$TEST_CONGESTION" >/proc/sys/net/ipv4/tcp_congestion_control
fi
((made == $3)) || exec unshare --net bash "$0" --made $((made + 1)) "${@:3}"

# The kernel takes up to a second to put a link to use.
for _ in {1..200}; do
    (($(nsenter --net="$TEST_SWITCH" bridge link | grep -c forwarding) < made)) || break
    sleep 0.02
done
export TEST_HOSTS=$made NPUSHIM_NETWORK=eth0
nsenter --net="${TEST_HOST_0:?}" "${@:4}"
