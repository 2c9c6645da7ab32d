# What the simulator promises beyond the vendor's API.
add_compile_options(-Wno-deprecated-declarations)
add_compile_definitions(_GNU_SOURCE)
set(libraries acl_fixture npushim)

test_program(simulator_memory SOURCES malloc_attr.c accounting.c LIBRARIES ${libraries})
foreach(machine IN LISTS ASCEND_MACHINES)
  run_test(simulator.memory.${machine} COMMAND simulator_memory MACHINE ${machine})
endforeach()

test_program(simulator_new_memory SOURCES new_memory.c kernel_fixture.c LIBRARIES ${libraries})
run_test(simulator.new_memory COMMAND simulator_new_memory)

test_program(simulator_stale_pointers SOURCES stale_pointers.c LIBRARIES ${libraries})
run_test(simulator.stale_pointers COMMAND simulator_stale_pointers FINDINGS)

test_program(simulator_input SOURCES bad_input.c null_arguments.c setup.c LIBRARIES ${libraries} every_call)
run_test(simulator.input COMMAND simulator_input)

test_program(simulator_mistakes SOURCES mistakes.c kernel_fixture.c LIBRARIES ${libraries})
run_test(simulator.mistakes COMMAND simulator_mistakes FINDINGS)

add_library(simulator_kernel_library MODULE kernel_library.c)
target_link_libraries(simulator_kernel_library PRIVATE npushim)
test_program(simulator_streams
             SOURCES kernel_fixture.c kernels.c kernel_arguments.c kernel_failures.c hold.c endings.c random_programs.c
             LIBRARIES ${libraries} OPTIONS -DKERNEL_LIBRARY="$<TARGET_FILE:simulator_kernel_library>")
add_dependencies(simulator_streams simulator_kernel_library)
foreach(schedule IN LISTS SCHEDULES)
  run_test(simulator.streams.${schedule} COMMAND simulator_streams SCHEDULE ${schedule})
endforeach()

test_program(simulator_schedules SOURCES schedules.c pauses.c kernel_fixture.c LIBRARIES ${libraries})
run_test(simulator.schedules COMMAND simulator_schedules)

add_library(simulator_warm_up_library MODULE warm_up_library.c)
target_link_libraries(simulator_warm_up_library PRIVATE ascendcl nnopbase opapi)
test_program(simulator_threads SOURCES threads.c kernel_fixture.c LIBRARIES ${libraries}
             OPTIONS -DWARM_UP_LIBRARY="$<TARGET_FILE:simulator_warm_up_library>")
add_dependencies(simulator_threads simulator_warm_up_library)
run_test(simulator.threads COMMAND simulator_threads FINDINGS)
