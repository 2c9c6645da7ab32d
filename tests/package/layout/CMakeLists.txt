# The vendor's installed layout, and the ways in which real builds find the SDK in it.
run_test(layout FINDINGS COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/layout.sh" ENVIRONMENT "SDK=${SDK}" "CC=${CMAKE_C_COMPILER}")
