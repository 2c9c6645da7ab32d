#!/usr/bin/env bash
# npu-smi, against the vendor's layout and the ways in which public build scripts read it.
# shellcheck source=tests/tools/smi/common.sh
source "$(dirname "$0")/common.sh"

# shellcheck disable=SC2016 # PID is the holder's
same "$(while_holding two_cards.toml acl 'npu-smi info | sed "s/| $PID *|/| 4242          |/"')" "$(cat two_cards.txt)"
same "$(while_holding '' tcim 'npu-smi info' | grep -c 'No running processes')" 8

# Idle cards, as their owners have published them.
idle() {
    NPUSHIM_MACHINE=$1 npu-smi info | sed -nE '8s/.* ([0-9]+) *\/ ([0-9]+) *\|$/\1 of \2/p'
}
same "$(idle Ascend310P3), $(idle Ascend950PR_9599)" '1610 of 21527, 5242 of 131072'

# As ggml's CMake does.
soc_on_line_7() {
    echo "Ascend$(NPUSHIM_MACHINE=$1 npu-smi info | awk 'NR == 7 { print $3 }')"
}
same "$(soc_on_line_7 '') $(soc_on_line_7 Ascend910B4) $(soc_on_line_7 ascend-310p)" 'Ascend910B3 Ascend910B4 Ascend310P3'

# As vllm-ascend's setup does.
soc_of_board() {
    local card board
    card=$(npu-smi info -l | field 'NPU ID' | sed -n 1p)
    board=$(npu-smi info -t board -i "$card")
    [[ $board == *'Chip Name'* ]] || board=$(npu-smi info -i "$card" -c 0 -t board)
    echo "$(field 'Chip Type' <<<"$board")$(field 'Chip Name' <<<"$board")$(field 'NPU Name' <<<"$board" | sed 's/^/_/')"
}
for soc in Ascend910B3 Ascend910B4-1 Ascend910_9391 Ascend950PR_957b Ascend310P3 Ascend310B1 Ascend910A; do
    export NPUSHIM_MACHINE=$soc
    same "$(soc_of_board)" "$soc"
    same "$(npu-smi info | awk '{ print length }' | sort -u | wc -l)" 1
done

export NPUSHIM_MACHINE=atlas-a3
same "$(npu-smi info -l | field 'Total Count')" 8
same "$(npu-smi info -m | sed -n '1p;5,7p' | sed -E 's/ {2,}/,/g')" \
    $'\tNPU ID,Chip ID,Chip Logic ID,Chip Phy-ID,Chip Name\n\t1,0,2,2,Ascend910\n\t1,1,3,3,Ascend910\n\t1,2,-,-,Mcu'
same "$(npu-smi info -t board -i 7 | grep 'PCI Device')" $'\tPCI Device ID                  : 0xD803'

refused 'Error parameter of -t' npu-smi info -t topo
refused 'is not simulated' npu-smi set -t reset
refused 'Usage: npu-smi' npu-smi
refused "'-m'" npu-smi info -l -m
refused '-t <board>' npu-smi info -i 0
refused 'needs a card' npu-smi info -t board
refused '-i takes an id from 0 to 7, not 8' npu-smi info -t board -i 8
refused '-c takes an id from 0 to 1' npu-smi info -t board -i 0 -c 2
refused 'no Ascend device' env NPUSHIM_MACHINE=m50 npu-smi info
refused "run the vendor's tool" env NPUSHIM_BACKEND=vendor npu-smi info

# A run's faults and trace are the program's.
same "$(npushim run --fault fail:aclrtMalloc -- npu-smi info -l | field 'Total Count')" "$(npu-smi info -l | field 'Total Count')"
trace=$(mktemp)
trap 'rm -f "$trace"' EXIT
echo kept >"$trace"
NPUSHIM_TRACE=$trace npu-smi info >/dev/null
same "$(cat "$trace")" kept
