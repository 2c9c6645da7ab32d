#!/usr/bin/env bash
# shellcheck source=tests/support/harness.sh
source "$(dirname "$0")/../../support/harness.sh"

if ! unshare -rm true; then
    echo "skipped: this system gives us no mount namespace" >&2
    exit 77
fi

test_shared_memory_that_is_full_or_missing_and_a_read_only_home() {
    mkdir home
    # shellcheck disable=SC2016
    local rest='mount -t tmpfs -o ro none "$HOME" && cd && exec "$NPUSHIM" demo'
    exits 0 env HOME="$PWD/home" unshare -rm sh -c "mount -t tmpfs -o size=4k none /dev/shm &&
        head -c 4096 /dev/zero >/dev/shm/full && $rest"
    exits 0 env HOME="$PWD/home" unshare -rm sh -c "mkdir dev && mount --rbind /dev dev && mount -t tmpfs none /dev &&
        ln -s \$PWD/dev/null \$PWD/dev/urandom /dev && $rest"
}

run_tests
