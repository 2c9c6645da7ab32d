file(GLOB kernel_headers "${SDK}/tikcpp/tikcfw/npushim/*.h")
foreach(name vector cube findings tasks windows)
  add_custom_command(OUTPUT ${name}.o VERBATIM
    DEPENDS ${name}.asc fixture.h ranks_fixture.h "${SDK}/bin/bisheng" ${kernel_headers}
    COMMAND "${SDK}/bin/bisheng" -Wall -Wextra -Werror "-I${PROJECT_SOURCE_DIR}/support" -c
            "-I${SDK}/opp/built-in/op_impl/ai_core/tbe/impl/ascendc/common"
            "${CMAKE_CURRENT_SOURCE_DIR}/${name}.asc" -o ${name}.o)
endforeach()
foreach(name vector cube findings)
  test_program(kernels_${name} SOURCES ${name}.o LIBRARIES ascendcl npushim tiling_api)
  set_target_properties(kernels_${name} PROPERTIES LINKER_LANGUAGE CXX)
endforeach()
foreach(name vector cube)
  run_test(kernels.${name} COMMAND kernels_${name} MACHINE atlas-a2 ENVIRONMENT NPUSHIM_CHECK=all)
  run_test(kernels.${name}.unchecked COMMAND kernels_${name} MACHINE atlas-a3 ENVIRONMENT NPUSHIM_CHECK=off)
endforeach()
run_test(kernels.findings COMMAND kernels_findings MACHINE atlas-a2 ENVIRONMENT NPUSHIM_CHECK=all FINDINGS)

test_program(kernels_mc2 SOURCES tasks.o windows.o ../hccl/findings.c LIBRARIES hccl_fixture npushim tiling_api)
set_target_properties(kernels_mc2 PROPERTIES LINKER_LANGUAGE CXX)
foreach(ranks processes threads)
  run_test(kernels.mc2.${ranks} COMMAND kernels_mc2 FINDINGS ENVIRONMENT TEST_RANKS=${ranks} NPUSHIM_CHECK=all)
endforeach()
run_test(kernels.mc2.hosts COMMAND ${ON_HOSTS} 2 $<TARGET_FILE:kernels_mc2> FINDINGS
         ENVIRONMENT TEST_STARTS_LIBFABRIC=1 NPUSHIM_CHECK=all)

set(package "${CMAKE_CURRENT_BINARY_DIR}/vendors/customize")
add_custom_target(mc2_operator_package BYPRODUCTS "${package}/op_api/lib/libcust_opapi.so" VERBATIM
  COMMAND "${SDK}/bin/npushim" build-op "${CMAKE_CURRENT_SOURCE_DIR}/operator" --out "${CMAKE_CURRENT_BINARY_DIR}")
test_program(kernels_mc2_operator SOURCES operator/calls.c ../hccl/findings.c OPTIONS "-I${package}/op_api/include"
  LIBRARIES hccl_fixture "${package}/op_api/lib/libcust_opapi.so" nnopbase npushim)
add_dependencies(kernels_mc2_operator mc2_operator_package)
run_test(kernels.mc2.operator COMMAND kernels_mc2_operator MACHINE atlas-a3 FINDINGS
         ENVIRONMENT "ASCEND_CUSTOM_OPP_PATH=${package}" NPUSHIM_CHECK=all)

test_program(kernels_tiler SOURCES tiler.cpp LIBRARIES tiling_api OPTIONS "-DTILINGS=\"${CMAKE_CURRENT_SOURCE_DIR}/tilings.txt\"")
run_test(kernels.tiler COMMAND kernels_tiler MACHINE atlas-a2)
run_test(kernels.build COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/build.sh" "${SDK}" MACHINE atlas-a2 FINDINGS)
