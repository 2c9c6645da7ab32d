# The npushim command, as a user runs it.
add_executable(cli_client client.c)
target_link_libraries(cli_client PRIVATE ascendcl)

foreach(command run doctor coverage explain help)
  run_test(cli_${command} FINDINGS COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/${command}.sh"
           ENVIRONMENT "SDK=${SDK}" "CC=${CMAKE_C_COMPILER}" "CLIENT=$<TARGET_FILE:cli_client>")
endforeach()
