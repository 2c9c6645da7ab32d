add_subdirectory(kit)

test_program(tiling_rules SOURCES rules.cpp LIBRARIES tiling_api ascendcl npushim
             OPTIONS "-DVECTORS=\"${PROJECT_SOURCE_DIR}/conformance/tiling/vectors.tsv\"")
run_test(tiling_rules COMMAND tiling_rules FINDINGS)
test_program(tiling_c_abi SOURCES c_abi.c LIBRARIES npushim)
run_test(tiling_c_abi COMMAND tiling_c_abi FINDINGS)

# expect_output(NAME PROGRAM PATTERN [name=value...])
function(expect_output name program pattern)
  run_test(${name} COMMAND ${program} ENVIRONMENT ${ARGN} FINDINGS)
  set_tests_properties(${name} PROPERTIES PASS_REGULAR_EXPRESSION "${pattern}")
endfunction()

set(by_flag -ltiling_api)
set(by_path "${SDK}/lib64/libtiling_api.a")
foreach(link by_flag by_path)
  add_library(tiling_operator_${link} SHARED operator.cpp)
  target_compile_options(tiling_operator_${link} PRIVATE -fvisibility=hidden -D_GLIBCXX_USE_CXX11_ABI=0)
  target_link_libraries(tiling_operator_${link} PRIVATE ${${link}} -Wl,-z,defs)
  add_executable(tiling_from_library_${link} operator_main.c)
  target_link_libraries(tiling_from_library_${link} tiling_operator_${link})
  expect_output(tiling_from_library_${link} tiling_from_library_${link} "^devType 1\n$")
endforeach()

add_executable(tiling_static operator_main.c operator.cpp)
target_link_libraries(tiling_static ${by_path})
set_target_properties(tiling_static PROPERTIES SKIP_BUILD_RPATH ON)
expect_output(tiling_static_by_home tiling_static "^devType 1\n$" LD_LIBRARY_PATH=)
expect_output(tiling_static_by_library_path tiling_static "^devType 1\n$" ASCEND_HOME_PATH=)
expect_output(tiling_static_without_core tiling_static "set_env.sh.*devType -1" LD_LIBRARY_PATH= ASCEND_HOME_PATH=)

# A sanitizer's dlopen does not look at the program's run path.
add_executable(tiling_sanitized operator_main.c operator.cpp)
target_link_libraries(tiling_sanitized tiling_api -fsanitize=address "-Wl,-rpath,${SDK}/lib64")
expect_output(tiling_by_run_path tiling_sanitized "^devType 1\n$" LD_LIBRARY_PATH= ASCEND_HOME_PATH=)

add_library(tiling_vendor_runtime SHARED vendor_runtime.c)
set(vendor "${CMAKE_CURRENT_BINARY_DIR}/vendor")
set_target_properties(tiling_vendor_runtime PROPERTIES OUTPUT_NAME ascendcl LIBRARY_OUTPUT_DIRECTORY "${vendor}")
set(on_vendor NPUSHIM_BACKEND=vendor "NPUSHIM_VENDOR_PATH=${vendor}")
expect_output(tiling_vendor_a3 tiling_static "^devType 255\n$" ${on_vendor} VENDOR_SOC=Ascend910_9382)
expect_output(tiling_vendor_unknown_soc tiling_static "MC2 tiling on Ascend910B9.*devType 1" ${on_vendor}
              VENDOR_SOC=Ascend910B9)
expect_output(tiling_vendor_without_soc tiling_static "returned null.*devType -1" ${on_vendor})
