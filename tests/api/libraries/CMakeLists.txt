# The libraries beside the runtime's, where the simulator's answers are its own.
add_compile_definitions(_GNU_SOURCE)
test_program(libraries_simulated SOURCES dump.c profiler.c lower.c models.c single_operators.c
             LIBRARIES acl_fixture acl_op_compiler ascend_dump msprofiler runtime ascend_hal dcmi unified_dlog opapi nnopbase npushim)
foreach(schedule lazy eager)
  run_test(libraries.${schedule} COMMAND libraries_simulated SCHEDULE ${schedule})
endforeach()
