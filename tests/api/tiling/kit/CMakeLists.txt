# The operators are built as the vendor's template builds them, and the tests with the other string ABI.
set(as_operator -fvisibility=hidden -D_GLIBCXX_USE_CXX11_ABI=0)
add_library(kit_plugin MODULE plugin.cpp)
target_compile_options(kit_plugin PRIVATE ${as_operator})
target_link_libraries(kit_plugin PRIVATE -Wl,-z,defs -Wl,--whole-archive rt2_registry tiling_api -Wl,--no-whole-archive
                      exe_graph register nnopbase mmpa graph graph_base platform error_manager c_sec ascendalog)

add_library(kit_scale_op MODULE scale_op.cpp)
set_target_properties(kit_scale_op PROPERTIES CXX_STANDARD 11)
target_compile_options(kit_scale_op PRIVATE ${as_operator})
target_link_libraries(kit_scale_op PRIVATE -Wl,-z,defs exe_graph register tiling_api)

test_program(kit_tests LIBRARIES tiling_api ascendcl
             SOURCES values.cpp contexts.cpp platform.cpp cases.cpp definitions.cpp operators.cpp tiling_data.cpp
                     library.cpp utilities.cpp
             OPTIONS "-DPLUGIN=\"$<TARGET_FILE:kit_plugin>\"" "-DSCALE_OP=\"$<TARGET_FILE:kit_scale_op>\""
                     "-DLIBRARY_SIZES=\"${CMAKE_CURRENT_SOURCE_DIR}/library_sizes.txt\""
                     "-DSMALL_MEMORY=\"${CMAKE_CURRENT_SOURCE_DIR}/small_memory.toml\"")
add_dependencies(kit_tests kit_plugin kit_scale_op)
run_test(tiling_kit COMMAND kit_tests FINDINGS)

set(example "${PROJECT_SOURCE_DIR}/../examples-c/all_gather_matmul")
add_library(all_gather_matmul OBJECT "${example}/tiling.cpp")
target_compile_options(all_gather_matmul PRIVATE ${as_operator})

add_executable(all_gather_matmul_run "${example}/run.cpp")
target_link_libraries(all_gather_matmul_run all_gather_matmul tiling_api ascendcl hccl npushim Threads::Threads)
foreach(product atlas-a2 atlas-a3 atlas-350)
  run_test(all_gather_matmul_run.${product} COMMAND all_gather_matmul_run MACHINE ${product} ENVIRONMENT NPUSHIM_CHECK=all)
endforeach()

if(GTest_FOUND)
  add_executable(all_gather_matmul_test "${example}/tiling_test.cpp")
  target_link_libraries(all_gather_matmul_test all_gather_matmul tiling_api GTest::gtest_main)
  run_test(all_gather_matmul_tiling COMMAND all_gather_matmul_test)
else()
  message(WARNING "The example operator's tests are skipped: install GoogleTest, or see ${unpacked}.log")
  run_test(all_gather_matmul_tiling COMMAND sh -c "exit 77")
endif()
