#!/usr/bin/env bash
# shellcheck source=tests/support/harness.sh
source "$(dirname "$0")/../../support/harness.sh"
unset MAKEFLAGS MAKELEVEL SOC_VERSION

listing() { find "$1" -printf '%P %y %l\n' | sort; }

test_each_way_of_finding_the_sdk_builds_a_program_that_runs_by_itself() {
    exits 0 "$NPUSHIM" link "with space"
    # shellcheck source=/dev/null
    source "with space/ascend-toolkit/set_env.sh"
    exits 0 cmake -S "$HERE/project" -B build -DROOT="$PWD/with space"
    exits 0 cmake --build build
    for program in build/ways/*; do
        exits 0 env -u LD_LIBRARY_PATH "$program"
        is out "Ascend910B3 8"
    done
}

test_every_script_of_the_layout_and_the_launcher_keep_the_driver_in_reach() {
    exits 0 "$NPUSHIM" link root
    for script in ascend-toolkit/set_env.sh ascend-toolkit/latest/bin/setenv.bash cann/set_env.sh; do
        # shellcheck disable=SC2016
        exits 0 bash -euc 'source "$1"; npushim run printenv ASCEND_HOME ASCEND_CUSTOM_PATH' - "root/$script"
        is out "$PWD/root/ascend-toolkit/latest"$'\n'"$PWD/root"
    done
    has root/cann/../../driver/version.info Version=
    has root/cann/toolkit/version.info Version=9.1.0
    has "root/cann/$(uname -m)-linux/ascend_toolkit_install.info" version=9.1.0
    has root/cann/version.cfg 9.1.0
}

test_the_soc_is_the_machines_unless_the_user_chose_one() {
    # shellcheck disable=SC2016
    local script='source "$1"; printenv SOC_VERSION; npushim run --machine ascend-310p printenv SOC_VERSION'
    exits 0 bash -euc "$script" - "$SDK/set_env.sh"
    is out $'Ascend910B3\nAscend310P3'
    exits 0 env SOC_VERSION=mine bash -euc "$script" - "$SDK/set_env.sh"
    is out $'mine\nmine'
}

test_linking_twice_and_undoing_leaves_what_was_there() {
    mkdir -p root/ascend-toolkit/8.0 root/nnal
    listing root >before
    exits 0 "$NPUSHIM" link root
    listing root >once
    exits 0 "$NPUSHIM" link root
    is once "$(listing root)"
    exits 0 "$NPUSHIM" link --undo root
    is before "$(listing root)"
    exits 2 "$NPUSHIM" link --undo root
    has err "has made nothing"
    exits 0 "$NPUSHIM" link new
    exits 0 "$NPUSHIM" link --undo new
    [[ ! -e new ]] || fail "the directory stays"
}

test_nothing_of_anothers_is_replaced_or_removed() {
    for theirs in driver/lib64 ascend-toolkit/latest/own cann; do
        mkdir -p "root/$theirs"
        listing root >before
        exits 2 "$NPUSHIM" link root
        has err "which npushim did not make"
        is before "$(listing root)"
        rm -r root
    done
    exits 2 "$NPUSHIM" link "$SDK/below"
    has err "inside the SDK tree"

    exits 0 "$NPUSHIM" link root
    ln -sfT elsewhere root/driver
    echo mine >root/ascend-toolkit/latest/notes
    exits 2 "$NPUSHIM" link root
    exits 0 "$NPUSHIM" link --undo root
    is <(listing root | xargs) "d ascend-toolkit d ascend-toolkit/latest d ascend-toolkit/latest/notes f driver l elsewhere"
}

test_a_damaged_record_removes_nothing() {
    mkdir root
    ln -s target outside
    for record in '{"format": 1, "directories": [], "links": {"../outside": "target"}}' '{"format": 2, "directories": [], "links": {}}' '{"for'; do
        echo "$record" >root/.npushim-links
        exits 2 "$NPUSHIM" link --undo root
        has err .npushim-links
    done
    [[ -L outside ]] || fail "a link outside is gone"
}

# A function's address is enough to need its library.
test_each_link_flag_alone_gives_its_functions() {
    local library function
    while read -r library function; do
        echo "char $function(void); int main(void) { char (*volatile f)(void) = $function; return !f; }" >main.c
        exits 0 "$CC" -fno-builtin main.c -L"$SDK/lib64" -Wl,-rpath,"$SDK/lib64" "-l$library" -o main
        exits 0 ./main
    done <<'END'
opapi_math aclnnAdd
opapi_nn aclnnMatmul
opapi_cv aclnnAdd
opapi_transformer aclnnMatmulAllReduce
acl_mdl aclGetTensorDescSize
acl_op_executor aclopSetAttrListString
acl_cblas aclblasGemmEx
acl_tdt_channel acltdtSendTensor
acl_tdt_queue acltdtCreateQueue
ascend_dump acldumpRegCallback
msprofiler aclprofStart
profapi MsprofReportApi
ms_tools_ext mstxMarkA
platform aclplatformGetDeviceInfo
runtime rtGetC2cCtrlAddr
ascend_hal halHostRegister
dcmi dcmi_init
unified_dlog DlogRecord
ascendalog AlogRecord
c_sec vsnprintf_s
END
    printf '#include "aclnnop/aclnn_ops_nn.h"\nint main(void) { return !sizeof &aclnnMatmul; }\n' >main.c
    for library in acl_rt_impl ge_common_base ge_compiler graph_base llm_datadist metadef mmpa opp_registry register; do
        set -- "$@" "$SDK/lib64/lib$library.so"
    done
    exits 0 "$CC" main.c -I"$SDK/include" -L"$SDK/lib64" "$@" -lascendc_runtime -o main
}

run_tests
