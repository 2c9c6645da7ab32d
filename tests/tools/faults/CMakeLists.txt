# Injected faults, through npushim.h and through the command.
test_program(faults_armed SOURCES armed.c LIBRARIES ascendcl npushim)
foreach(schedule lazy eager)
  run_test(faults_armed_${schedule} COMMAND faults_armed SCHEDULE ${schedule} ENVIRONMENT NPUSHIM_CHECK=all)
endforeach()

add_library(faults_vendor SHARED vendor.c)
set_target_properties(faults_vendor PROPERTIES OUTPUT_NAME ascendcl LIBRARY_OUTPUT_DIRECTORY vendor)
add_executable(faults_careless careless.c)
target_link_libraries(faults_careless PRIVATE ascendcl)
run_test(faults_options FINDINGS COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/options.sh"
         ENVIRONMENT "SDK=${SDK}" "CLIENT=$<TARGET_FILE:faults_careless>" "VENDOR=$<TARGET_FILE_DIR:faults_vendor>")

add_executable(faults_swept swept.c)
target_link_libraries(faults_swept PRIVATE ascendcl npushim)
# The test counts call sites and names their lines.
target_compile_options(faults_swept PRIVATE -O0 -g)
target_compile_options(faults_careless PRIVATE -O0 -g)
run_test(faults_sweep FINDINGS COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/sweep.sh"
         ENVIRONMENT "SDK=${SDK}" "CARELESS=$<TARGET_FILE:faults_careless>" "SWEPT=$<TARGET_FILE:faults_swept>")
