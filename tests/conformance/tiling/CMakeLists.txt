foreach(abi 0 1)
  test_program(tiling_vectors_abi${abi} SOURCES vectors.cpp LIBRARIES tiling_api ascendcl
               OPTIONS -D_GLIBCXX_USE_CXX11_ABI=${abi} "-DVECTORS=\"${CMAKE_CURRENT_SOURCE_DIR}/vectors.tsv\"")
  if(SIMULATED)
    foreach(soc Ascend910B3 Ascend910_9391 Ascend950PR_9599 Ascend310P3 Ascend910B4-1 Ascend350_354f)
      run_test(tiling_vectors_abi${abi}_${soc} COMMAND tiling_vectors_abi${abi} MACHINE ${soc} FINDINGS)
    endforeach()
  elseif(abi EQUAL 0)
    run_test(tiling_vectors COMMAND tiling_vectors_abi0)
    # The vendor's archive has only the old string ABI.
    break()
  endif()
endforeach()
