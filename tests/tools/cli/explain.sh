#!/usr/bin/env bash
# shellcheck source=tests/tools/cli/harness.sh
source "$(dirname "$0")/harness.sh"

test_a_code_is_explained() {
    exits 0 "$NPUSHIM" explain 107002
    has out "107002 ACL_ERROR_RT_CONTEXT_NULL"
    has out "  - A new thread did not call aclrtSetDevice"
    exits 0 "$NPUSHIM" explain hccl_e_timeout
    has out "9 HCCL_E_TIMEOUT"
    exits 0 "$NPUSHIM" explain 561003
    has out "npushim does not simulate the operator"
}

test_an_unknown_code_fails() {
    exits 1 "$NPUSHIM" explain -7
    is out ""
    has err '"-7" is not the number or the name'
}

run_tests
