#!/usr/bin/env bash
# shellcheck source=tests/tools/reports/common.sh
source "$(dirname "$0")/common.sh"

# The case and the kind of each bug.
bugs() { awk '/^TEST_F.*Bug/ { gsub(/[(,)]/, " "); print $2 "." $3, kind } { kind = $2 }' "$HERE/service/service_test.cpp"; }
failed_cases() { sed -nE 's/^\[  FAILED  \] ([A-Za-z.]+)$/\1/p' out | sort -u >failed; }

test_each_finding_fails_its_own_case_and_no_other() {
    # A compiler cache would name the sources through the folder of an earlier run.
    export CCACHE_DISABLE=1
    exits 0 cmake -S "$HERE/service" -B build -DCMAKE_BUILD_TYPE=Debug -DCMAKE_PREFIX_PATH="$SDK" -DGTest_DIR="$GTEST_DIR"
    exits 0 cmake --build build
    local expected
    expected=$(bugs | cut -d ' ' -f 1 | sort)

    exits 8 "$NPUSHIM" run --check all --report report --report junit.xml -- env -C build ctest --output-on-failure
    failed_cases
    is failed "$expected"
    has junit.xml 'tests="17" failures="13"'
    while read -r name kind; do
        grep -F "\"test\":\"$name\"" report >own
        has own "{\"kind\":\"$kind\""
        has err "in $name"
    done < <(bugs)
    lacks report DeathTest
    lacks report testing::

    NPUSHIM_CHECK=all exits 1 build/service_test
    failed_cases
    is failed "$expected"
    has out "service.h:$(grep -n 'ACL_MEMCPY_DEVICE_TO_DEVICE' "$HERE/service/service.h" | cut -d: -f1): Failure"

    exits 1 build/service_test
    failed_cases
    is failed "$(grep -vE 'MissingWait|StagingOverwritten|ReplyNeverComputed' <<<"$expected")"
    exits 0 "$NPUSHIM" run --check all --strict -- build/service_test --gtest_filter=-*Bug*
}

run_tests
