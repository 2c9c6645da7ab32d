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
  test_program(tcim_conformance_abi${abi} SOURCES topology.cpp tensors.cpp dev_ctrl.cpp
               LIBRARIES tcim_runtime_lite tcim_dev_ctrl OPTIONS -D_GLIBCXX_USE_CXX11_ABI=${abi})
  foreach(machine m50 m30)
    run_test(conformance.tcim.${machine}.abi${abi} COMMAND tcim_conformance_abi${abi} MACHINE ${machine})
  endforeach()
endforeach()

set(HOUMO_SDK "${SDK}" CACHE PATH "The root of Houmo's driver, if it is not the SDK's")
if(EXISTS "${HOUMO_SDK}/hal/export/include/hm_sys.h")
  link_directories("${HOUMO_SDK}/hal/lib")
  test_program(hm_sys_conformance SOURCES hm_sys.c LIBRARIES hal_xh2a OPTIONS "-I${HOUMO_SDK}/hal/export/include")
  run_test(conformance.hm_sys COMMAND hm_sys_conformance MACHINE m50)
endif()
