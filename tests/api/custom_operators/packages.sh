#!/usr/bin/env bash
# Packages that change, and several at once.
# shellcheck source=tests/api/custom_operators/example.sh
source "$(dirname "$0")/example.sh"

test_a_changed_archive_is_linked_again() {
    export ASCEND_CUSTOM_OPP_PATH=$PWD/built/vendors/customize
    cp -r "$EXAMPLE" op
    sed -i 's/tiling->factor = /float Gain(); &Gain() * /' op/op_host/scale.cpp
    for gain in 3 1; do
        echo "float Gain() { return $gain; }" | c++ -x c++ -fPIC -c - -o gain.o
        ar rcs libgain.a gain.o
        exits 0 "$NPUSHIM" build-op op --out built --type x=fp32 --host-flag=-L --host-flag=. --host-flag=-lgain
    done
    call_scale "$ASCEND_CUSTOM_OPP_PATH"
}

test_a_placeholder_for_inference_fails_only_a_kernel_that_leaves_its_output() {
    export ASCEND_CUSTOM_OPP_PATH=$PWD/built/vendors/customize
    cp -r "$EXAMPLE" op
    sed -i 's/= \*context->GetInputShape(0);/= gert::Shape({200000});/' op/op_host/scale.cpp
    exits 0 "$NPUSHIM" build-op op --out built --type x=fp32
    call_scale "$ASCEND_CUSTOM_OPP_PATH"
    has err "warning: operator"
    has err "Scale infers [200000]"

    sed -i 's/&to, bytes/\&to, bytes \/ 2/' op/scale_test.cpp
    link_scale "$ASCEND_CUSTOM_OPP_PATH" op/scale_test.cpp
    exits 1 env LD_LIBRARY_PATH="$ASCEND_CUSTOM_OPP_PATH/op_api/lib" "$NPUSHIM" run -- ./scale_test
    has err "error: out-of-bounds"
}

# The first package has kernels only of Twice, but also a Scale with other tiling.
test_two_targets_link_into_one_program_and_each_tiles_its_own_kernels() {
    cp -r "$EXAMPLE" scale
    cp -r "$EXAMPLE" twice
    sed -i 's/tiling->factor = /&2 * /' twice/op_host/scale.cpp
    sed 's/\bScale\b/Twice/g' twice/op_host/scale.cpp >twice/op_host/twice.cpp
    sed 's/void scale/void twice/' twice/op_kernel/scale.cpp >twice/op_kernel/twice.cpp
    sed -e 's/aclnnScale/aclnnTwice/; s/aclnn_scale/aclnn_twice/; s/x, 0.5,/x, 0.25,/; s/int main/int Twice/' \
        -e 's/CHECK(aclInit(nullptr));//; s/CHECK(aclFinalize());//' scale/scale_test.cpp >twice.cpp
    sed -i 's/CHECK(aclFinalize());/int Twice(); CHECK(Twice()); &/' scale/scale_test.cpp
    cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.16)
project(two CXX)
find_package(npushim REQUIRED)
enable_testing()
npushim_add_operators(scale scale --type x=fp32)
npushim_add_operators(twice twice --type x=fp32 --op Twice --vendor mine)
add_executable(both scale/scale_test.cpp twice.cpp)
target_link_libraries(both PRIVATE scale twice)
npushim_add_test(NAME both COMMAND both OPERATORS twice scale)
END
    exits 0 cmake -S . -B build -DCMAKE_PREFIX_PATH="$SDK"
    exits 0 cmake --build build
    cd build
    exits 0 ctest --verbose
    [[ $(grep -c ": 0 of 100003 elements are wrong" out) == 2 ]] || fail "not both are right"
    exits 0 readelf -d both
    has out "[libcust_opapi.so]"
}

run_tests
