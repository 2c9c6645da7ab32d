# A user's names and paths stay text, wherever they are shown.
add_executable(user_text_names names.c)
target_link_libraries(user_text_names PRIVATE ascendcl hccl npushim)
run_test(user_text FINDINGS COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/shown.sh"
         ENVIRONMENT "SDK=${SDK}" "CLIENT=$<TARGET_FILE:user_text_names>")
