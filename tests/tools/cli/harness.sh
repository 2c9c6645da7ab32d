# shellcheck shell=bash
# shellcheck source=tests/support/harness.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../support/harness.sh"

# link_client OUTPUT FLAG...: builds client.c with flags of the test's own.
link_client() {
    "$CC" "$HERE/client.c" -I"$SDK/include" -L"$SDK/lib64" -lascendcl -o "$@"
}
