# The headers and libraries against tables of the vendor's ABI (CANN 9.1.0, LP64).
foreach(check declarations placement headers exports sonames)
  run_test(abi.${check} COMMAND sh "${CMAKE_CURRENT_SOURCE_DIR}/check.sh" ${check}
           ENVIRONMENT "SDK=${SDK}" "CC=${CMAKE_C_COMPILER}" "CXX=${CMAKE_CXX_COMPILER}")
endforeach()
