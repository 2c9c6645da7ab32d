#!/usr/bin/env bash
# npushim build-op, and the vendor's tools that cover it.
# shellcheck source=tests/api/custom_operators/example.sh
source "$(dirname "$0")/example.sh"

test_the_manuals_example_goes_from_two_folders_to_a_ctest() {
    cmake -S "$EXAMPLE" -B "my build" -DCMAKE_PREFIX_PATH="$SDK" >out
    exits 0 cmake --build "my build"
    cd "my build"
    exits 0 ctest --output-on-failure
    has out "0 tests failed out of 2"
}

test_only_what_has_changed_is_built_and_a_failure_keeps_the_package() {
    local op='my "op" #1' package=built/vendors/customize
    # shellcheck disable=SC2317  # exits calls it
    build() { "$NPUSHIM" build-op "$op" --out built --type x=fp32 "$@"; }
    cp -r "$EXAMPLE" "$op"
    exits 0 build
    is out "$PWD/$package"
    [[ $(grep -c "compiling the kernel" err) == 1 ]] || fail "the two SoCs do not share one binary"
    mkdir "$package/bin"
    echo mine | tee "$package/notes.txt" >"$package/bin/run"
    exits 0 build --installer scale.run
    lacks err compiling
    is "$package/notes.txt" mine
    is "$package/bin/run" mine
    exits 0 ./scale.run --install-path="$PWD/installed"
    [[ ! -e installed/vendors/customize/notes.txt ]] || fail "the installer has the user's file"
    touch "$op/op_kernel/scale.cpp"
    exits 0 build
    lacks err compiling

    cp -r "$package" before
    sed -i 's/GM_ADDR workspace, //' "$op/op_kernel/scale.cpp"
    exits 2 build
    has err "op_kernel/scale.cpp:7: error: scale has 3 parameters, and the operator gives it 4: x, y, workspace, tiling"
    lacks err "compiling scale.cpp"
    sed -i 's/GET_TILING_DATA(/if (TILING_KEY_IS(kTile)) &/' "$op/op_kernel/scale.cpp"
    exits 2 build
    has err "op_kernel/scale.cpp:10: TILING_KEY_IS(kTile) needs a number"
    rm "$op/op_kernel/scale.cpp"
    exits 2 build
    has err "op_host/scale.cpp:33: error: Scale has no kernel scale.cpp"
    exits 2 build --op Other
    has err 'does not define "Other"; it has Scale'
    cp "$op/op_host/scale.cpp" good.cpp
    sed -i -e 's/Attr("factor").Float();/& OpAICoreConfig own; own.Input("X").Follow("x");/' -e 's/"ascend910b"/&, own/' "$op/op_host/scale.cpp"
    exits 2 build
    has err 'op_host/scale.cpp:33: error: the config for ascend910b has "X", and Scale has not'
    cp good.cpp "$op/op_host/scale.cpp"
    sed -i '/Output("y")/s/, ge::DT_FLOAT16//' "$op/op_host/scale.cpp"
    exits 2 build
    has err "op_host/scale.cpp:27: error: "
    diff -r before "$package"

    mkdir -p theirs/vendors/customize/op_api
    exits 2 "$NPUSHIM" build-op "$op" --out theirs
    has err "npushim did not make it"
    exits 2 "$NPUSHIM" build-op "$op/op_host" --out built
    has err "has no folder op_host"
}

test_msopgens_project_builds_an_installer() {
    printf '\xef\xbb\xbf[{"op": "Scale",\r\n"input_desc": [{"name": "x", "format": ["ND"], "type": ["float"]}],
        "output_desc": [{"name": "y", "param_type": "required", "format": "ND", "type": ["fp32"]}],
        "attr": [{"name": "factor", "param_type": "optional", "type": "float", "default_value": 2.5}]}]' >scale.json
    exits 0 "$SDK/bin/msopgen" gen -i scale.json -c ai_core-Ascend910B1 -f aclnn -lan cpp -out project
    has project/op_host/scale.cpp 'Attr("factor").AttrType(OPTIONAL).Float(2.5)'
    rm project/op_host/scale_tiling.h
    cp "$EXAMPLE"/op_kernel/* project/op_kernel
    cp "$EXAMPLE"/op_host/* project/op_host
    exits 2 "$SDK/bin/msopgen" gen -i scale.json -c ai_core-Ascend910B1 -out project
    has err "exists"
    # The definition's types come from a header, which changes after the first build.
    echo '#define TYPES ge::DT_INT32, ge::DT_FLOAT16' >project/op_host/types.h
    sed -i -e '1i #include "types.h"' -e 's/ge::DT_FLOAT, ge::DT_FLOAT16/TYPES/' project/op_host/scale.cpp
    exits 0 bash project/build.sh
    sed -i s/DT_INT32/DT_FLOAT/ project/op_host/types.h
    exits 0 cmake --build project/build_out
    call_scale "$PWD/project/build_out"

    mkdir -p opp/vendors
    echo load_priority=other,customize >opp/vendors/config.ini
    exits 0 env ASCEND_OPP_PATH="$PWD/opp" project/build_out/custom_opp_*.run --quiet
    is opp/vendors/config.ini load_priority=customize,other
    exits 0 project/build_out/custom_opp_*.run --install-path="$PWD/own place"
    # shellcheck source=/dev/null
    source "own place/vendors/customize/bin/set_env.bash"
    exits 0 "$NPUSHIM" run -- ./scale_test

    # The variable now names the package, and a new one replaces that.
    rm -r "$ASCEND_CUSTOM_OPP_PATH/op_impl"
    exits 0 project/build_out/custom_opp_*.run
    exits 0 "$NPUSHIM" run -- ./scale_test
    exits 0 env ASCEND_CUSTOM_OPP_PATH="$PWD/beside/vendors/other/" project/build_out/custom_opp_*.run
    has out "source $PWD/beside/vendors/customize/bin/set_env.bash"

    # As a project with a cmake folder of its own does: its tiling is installed first, and its kernels after that.
    local kernels=$ASCEND_CUSTOM_OPP_PATH/op_impl/ai_core/tbe/kernel
    rm -r "$kernels"
    exits 0 "$SDK/toolkit/tools/opbuild/op_build" project/build_out/autogen/libascend_all_ops.so generated
    has generated/aic-ascend910b-ops-info.ini input0.dtype=float32,float16
    echo "    custom_compile_options = {'ascend910b': ['-DFROM_THE_SCRIPT']}," >project/op_kernel/Scale.py
    echo 'static_assert(FROM_THE_SCRIPT);' >>project/op_kernel/scale.cpp
    echo '{"op_type": "Scale", "op_list": [{"bin_filename": "Scale_1", "inputs": [{"dtype": "float32", "format": "ND"}],
        "outputs": [{"dtype": "float32", "format": "ND"}]}]}' >parameters.json
    exits 0 "$SDK/bin/opc" project/op_kernel/Scale.py --main_func=scale --input_param=parameters.json \
        --soc_version=Ascend910B1 --output="$kernels/ascend910b/scale" --op_mode=dynamic
    exits 0 "$NPUSHIM" run -- ./scale_test
}

run_tests
