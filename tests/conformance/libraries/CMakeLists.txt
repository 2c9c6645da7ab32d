# The libraries beside the runtime's.
if(NOT EXISTS "${SDK}/include/acl/acl.h")
  return()
endif()
add_compile_options(-Wno-deprecated-declarations)
add_compile_definitions(_GNU_SOURCE)

test_program(libraries_conformance SOURCES descriptions.c blas.c channels.c queues.c status.c securec.c
             LIBRARIES acl_fixture acl_cblas acl_op_compiler acl_tdt_channel acl_tdt_queue platform c_sec opapi nnopbase)
run_test(conformance.libraries COMMAND libraries_conformance)
if(SIMULATED)
  run_test(conformance.libraries.eager COMMAND libraries_conformance SCHEDULE eager)
endif()
