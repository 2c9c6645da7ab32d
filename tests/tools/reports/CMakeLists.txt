# Reports, summaries, memory, pools and test cases. tests/reports checks the documents with tools that `make test` lacks.
add_executable(reports_scenes scenes.c)
target_link_libraries(reports_scenes PRIVATE ascendcl hccl nnopbase opapi npushim)
add_executable(reports_facades facades.cpp)
target_link_libraries(reports_facades PRIVATE ascendcl tcim_runtime_lite npushim)
set(variables "SDK=${SDK}" "CLIENT=$<TARGET_FILE:reports_scenes>" "FACADES=$<TARGET_FILE:reports_facades>")
foreach(script formats endings memory)
  run_test(reports.${script} FINDINGS COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/${script}.sh" ENVIRONMENT ${variables})
endforeach()

test_program(reports_pools SOURCES pools.c LIBRARIES ascendcl npushim)
test_program(reports_mapped SOURCES mapped.c LIBRARIES ascendcl npushim)
foreach(schedule IN LISTS SCHEDULES)
  foreach(level api all)
    run_test(reports.pools.${level}.${schedule} FINDINGS COMMAND reports_pools SCHEDULE ${schedule}
             ENVIRONMENT NPUSHIM_CHECK=${level})
  endforeach()
endforeach()
run_test(reports.mapped FINDINGS COMMAND reports_mapped ENVIRONMENT NPUSHIM_CHECK=all)

if(GTest_FOUND)
  run_test(reports.googletest FINDINGS COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/googletest.sh"
           ENVIRONMENT "SDK=${SDK}" "GTEST_DIR=${GTest_DIR}")
endif()
