# shellcheck shell=bash
# Sourced with the SDK's root and the program that holds memory as arguments.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")"
PATH=$1/bin:$PATH
holder=$2

# same ACTUAL EXPECTED
same() {
    diff <(echo "$1") <(echo "$2") || { echo "at line ${BASH_LINENO[0]}"; exit 1; }
}

# refused REASON COMMAND...
refused() {
    local reason=$1 said status=0
    shift
    said=$("$@" 2>&1) || status=$?
    if [[ $status != 1 || $said != *"$reason"* ]]; then
        echo "$* should exit with 1 and '$reason', and exited with $status and said: $said"
        exit 1
    fi
}

# The values of the field named $1.
field() {
    sed -n "s/^[[:space:]]*$1 *: //p"
}

# while_holding MACHINE acl|tcim COMMAND
while_holding() {
    NPUSHIM_MACHINE=$1 npushim run -- "$holder" "$2" "$3"
}
