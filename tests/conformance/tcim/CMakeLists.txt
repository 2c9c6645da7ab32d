if(NOT EXISTS "${SDK}/include/tcim/tcim_runtime.h")
  return()
endif()
link_directories("${SDK}/lib")

# A vendor's library has one string ABI, and ours has both.
set(abis 1)
if(SIMULATED)
  set(abis 0 1)
endif()
foreach(abi IN LISTS abis)
  test_program(tcim_conformance_abi${abi} SOURCES topology.cpp LIBRARIES tcim_runtime_lite
               OPTIONS -D_GLIBCXX_USE_CXX11_ABI=${abi})
  foreach(machine m50 m30)
    run_test(conformance.tcim.${machine}.abi${abi} COMMAND tcim_conformance_abi${abi} MACHINE ${machine})
  endforeach()
endforeach()
