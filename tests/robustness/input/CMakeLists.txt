# A user's names and paths stay text, wherever they are shown.
add_executable(input_names names.c)
target_link_libraries(input_names PRIVATE ascendcl hccl npushim)
run_test(input FINDINGS COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/shown.sh"
         ENVIRONMENT "SDK=${SDK}" "CLIENT=$<TARGET_FILE:input_names>")
