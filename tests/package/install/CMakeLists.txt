# The tree as an outside project meets it: installed or unpacked, moved, and found in each of the usual ways.
run_test(install FINDINGS COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/install.sh"
         ENVIRONMENT "SDK=${SDK}" "CC=${CMAKE_C_COMPILER}" "GTEST_DIR=$<$<BOOL:${GTest_FOUND}>:${GTest_DIR}>")
