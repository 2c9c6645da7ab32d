# The commands and links of the README and the manual.
run_test(manual FINDINGS COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/manual.sh" ENVIRONMENT "SDK=${SDK}")
