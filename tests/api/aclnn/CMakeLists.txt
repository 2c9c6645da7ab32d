# The aclnn API from C. tests/torch compares the operators with PyTorch.
file(GLOB headers RELATIVE "${SDK}/include" "${SDK}/include/aclnnop/aclnn_*.h")
list(TRANSFORM headers REPLACE ".+" "#include \"\\0\"\n")
string(CONCAT includes ${headers})
file(GENERATE OUTPUT operator_headers.h CONTENT "${includes}")
include_directories("${CMAKE_CURRENT_BINARY_DIR}")

test_program(aclnn_simulated SOURCES arithmetic.c array_libraries.c attention.c complex_numbers.c descriptors.c
             layers.c pointwise.c protocol.c sizes.c values.c
             LIBRARIES acl_fixture ascendcl nnopbase opapi m)
foreach(schedule lazy eager)
  run_test(aclnn.${schedule} COMMAND aclnn_simulated SCHEDULE ${schedule})
endforeach()

test_program(aclnn_findings SOURCES findings.c workspaces.c LIBRARIES acl_fixture ascendcl opapi npushim)
run_test(aclnn.findings FINDINGS COMMAND aclnn_findings ENVIRONMENT NPUSHIM_CHECK=all)

test_program(aclnn_card_rules SOURCES card_rules.c LIBRARIES acl_fixture ascendcl opapi npushim)
run_test(aclnn.card_rules FINDINGS COMMAND aclnn_card_rules ENVIRONMENT NPUSHIM_CARD_RULES=warn)

test_program(aclnn_packed SOURCES packed.c LIBRARIES acl_fixture ascendcl opapi npushim)
run_test(aclnn.packed FINDINGS COMMAND aclnn_packed MACHINE atlas-350 ENVIRONMENT NPUSHIM_CHECK=all)

test_program(aclnn_channels_last SOURCES channels_last.c LIBRARIES acl_fixture ascendcl opapi)
foreach(machine atlas-a2 atlas-350)
  run_test(aclnn.channels_last.${machine} COMMAND aclnn_channels_last MACHINE ${machine})
endforeach()

foreach(library nnopbase opapi)
  add_library(aclnn_stand_in_${library} SHARED stand_in_${library}.c)
  set_target_properties(aclnn_stand_in_${library} PROPERTIES OUTPUT_NAME ${library}
                        LIBRARY_OUTPUT_DIRECTORY vendor/lib64)
endforeach()
test_program(aclnn_vendor SOURCES vendor.c LIBRARIES nnopbase opapi)
add_dependencies(aclnn_vendor aclnn_stand_in_nnopbase aclnn_stand_in_opapi)
run_test(aclnn.vendor COMMAND aclnn_vendor
         ENVIRONMENT NPUSHIM_BACKEND=vendor "NPUSHIM_VENDOR_PATH=${CMAKE_CURRENT_BINARY_DIR}/vendor")
