# What is found and what is not, under every schedule.
foreach(program correct api all downloads verdicts)
  test_program(findings_${program} SOURCES ${program}.c LIBRARIES ascendcl npushim)
endforeach()

foreach(schedule lazy eager random:1)
  string(REPLACE ":" "" suffix ${schedule})
  foreach(level api all)
    run_test(findings_correct_${level}_${suffix} COMMAND findings_correct SCHEDULE ${schedule}
             ENVIRONMENT NPUSHIM_CHECK=${level})
  endforeach()
  run_test(findings_api_${suffix} FINDINGS COMMAND findings_api SCHEDULE ${schedule} ENVIRONMENT NPUSHIM_CHECK=api)
  run_test(findings_all_${suffix} FINDINGS COMMAND findings_all SCHEDULE ${schedule} ENVIRONMENT NPUSHIM_CHECK=all)
  run_test(findings_downloads_${suffix} FINDINGS COMMAND findings_downloads SCHEDULE ${schedule}
           ENVIRONMENT NPUSHIM_CHECK=all)
endforeach()

add_executable(findings_mistakes mistakes.c)
target_link_libraries(findings_mistakes PRIVATE ascendcl)
run_test(findings_reports FINDINGS COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/reports.sh"
         ENVIRONMENT "SDK=${SDK}" "CLIENT=$<TARGET_FILE:findings_mistakes>")

run_test(findings_verdicts FINDINGS COMMAND findings_verdicts)

add_executable(findings_endings endings.c)
target_link_libraries(findings_endings PRIVATE ascendcl npushim Threads::Threads)
run_test(findings_endings FINDINGS COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/endings.sh"
         ENVIRONMENT "SDK=${SDK}" "CLIENT=$<TARGET_FILE:findings_endings>")
