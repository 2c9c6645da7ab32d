file(GLOB kernel_headers "${SDK}/tikcpp/tikcfw/npushim/*.h")
foreach(name vector cube findings)
  add_custom_command(OUTPUT ${name}.o DEPENDS ${name}.asc fixture.h "${SDK}/bin/bisheng" ${kernel_headers} VERBATIM
    COMMAND "${SDK}/bin/bisheng" -Wall -Wextra -Werror "-I${PROJECT_SOURCE_DIR}/support" -c
            "${CMAKE_CURRENT_SOURCE_DIR}/${name}.asc" -o ${name}.o)
  test_program(kernels_${name} SOURCES ${name}.o LIBRARIES ascendcl npushim tiling_api)
  set_target_properties(kernels_${name} PROPERTIES LINKER_LANGUAGE CXX)
endforeach()
foreach(name vector cube)
  run_test(kernels.${name} COMMAND kernels_${name} MACHINE atlas-a2 ENVIRONMENT NPUSHIM_CHECK=all)
  run_test(kernels.${name}.unchecked COMMAND kernels_${name} MACHINE atlas-a3 ENVIRONMENT NPUSHIM_CHECK=off)
endforeach()
run_test(kernels.findings COMMAND kernels_findings MACHINE atlas-a2 ENVIRONMENT NPUSHIM_CHECK=all FINDINGS)

test_program(kernels_tiler SOURCES tiler.cpp LIBRARIES tiling_api OPTIONS "-DTILINGS=\"${CMAKE_CURRENT_SOURCE_DIR}/tilings.txt\"")
run_test(kernels.tiler COMMAND kernels_tiler MACHINE atlas-a2)
run_test(kernels.build COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/build.sh" "${SDK}" MACHINE atlas-a2 FINDINGS)
