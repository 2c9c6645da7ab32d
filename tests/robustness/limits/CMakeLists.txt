# Machines that are short of something. Each program works or says why not, and none dies of a signal.
run_test(limits FINDINGS COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/limits.sh" ENVIRONMENT "SDK=${SDK}")
run_test(limits.mounts FINDINGS COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/mounts.sh" ENVIRONMENT "SDK=${SDK}")
