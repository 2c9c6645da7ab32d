set(package "${CMAKE_CURRENT_BINARY_DIR}/vendors/customize")
add_custom_target(custom_operator_package BYPRODUCTS "${package}/op_api/lib/libcust_opapi.so" VERBATIM
  COMMAND "${SDK}/bin/npushim" build-op "${CMAKE_CURRENT_SOURCE_DIR}" --out "${CMAKE_CURRENT_BINARY_DIR}"
          --host-flag=-Wall --host-flag=-Wextra --host-flag=-Werror --kernel-flag=-Wall --kernel-flag=-Wextra --kernel-flag=-Werror)
foreach(name calls mistakes)
  test_program(custom_operator_${name} SOURCES ${name}.c OPTIONS "-I${package}/op_api/include"
    LIBRARIES acl_fixture "${package}/op_api/lib/libcust_opapi.so" nnopbase npushim)
  add_dependencies(custom_operator_${name} custom_operator_package)
endforeach()

set(found "ASCEND_CUSTOM_OPP_PATH=/nowhere:${package}")
foreach(check all off)
  run_test(custom_operators.calls.${check} COMMAND custom_operator_calls MACHINE atlas-a2
    ENVIRONMENT "${found}" NPUSHIM_CHECK=${check} "NPUSHIM_SUPPRESSIONS=${CMAKE_CURRENT_SOURCE_DIR}/leaks.supp")
endforeach()
run_test(custom_operators.mistakes COMMAND custom_operator_mistakes MACHINE atlas-a2 ENVIRONMENT "${found}" FINDINGS)
foreach(name build packages)
  run_test(custom_operators.${name} COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/${name}.sh" ENVIRONMENT "SDK=${SDK}" FINDINGS)
endforeach()
