# shellcheck shell=bash
# What the tests that build the manual's operator share.
# shellcheck source=tests/support/harness.sh
source "$(dirname "$0")/../../support/harness.sh"
unset MAKEFLAGS MAKELEVEL
EXAMPLE=$HERE/../../../examples-c/custom_operator

# Builds the program $2 against the package in $1.
link_scale() {
    c++ "$2" -o scale_test -I"$SDK/include" -I"$1/op_api/include" -L"$SDK/lib64" -L"$1/op_api/lib" -lcust_opapi -lnnopbase -lascendcl
}

# Builds the example's program against the package in $1, and runs it.
call_scale() {
    link_scale "$1" "$EXAMPLE/scale_test.cpp"
    exits 0 env LD_LIBRARY_PATH="$1/op_api/lib" "$NPUSHIM" run -- ./scale_test
    is out "0 of 100003 elements are wrong"
}
