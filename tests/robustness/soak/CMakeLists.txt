# A moment of what `make soak` does for ten minutes.
test_program(soak SOURCES soak.c LIBRARIES ascendcl hccl)
run_test(soak COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/soak.sh" $<TARGET_FILE:soak> 0 ENVIRONMENT "SDK=${SDK}")
run_test(soak.hosts COMMAND ${ON_HOSTS} 2 bash "${CMAKE_CURRENT_SOURCE_DIR}/soak.sh" $<TARGET_FILE:soak> 0
         ENVIRONMENT "SDK=${SDK}")
