if(NOT EXISTS "${SDK}/include/acl/acl.h")
  return()
endif()

# The tests call deprecated functions too.
add_compile_options(-Wno-deprecated-declarations)
add_compile_definitions(_GNU_SOURCE)

# acl_conformance(NAME SOURCES file... [EACH_MACHINE] [EACH_SCHEDULE])
# A real SDK has one machine and one schedule, and runs each program once.
function(acl_conformance name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "EACH_MACHINE;EACH_SCHEDULE" "" "SOURCES")
  set(program acl_conformance_${name})
  test_program(${program} SOURCES ${ARG_SOURCES} LIBRARIES acl_fixture m)
  set(machines ${ASCEND_MACHINES})
  set(schedules ${SCHEDULES})
  # The first of each is the default.
  list(POP_FRONT machines)
  list(POP_FRONT schedules)
  run_test(conformance.acl.${name} COMMAND ${program})
  if(SIMULATED AND ARG_EACH_MACHINE)
    foreach(machine IN LISTS machines)
      run_test(conformance.acl.${name}.${machine} COMMAND ${program} MACHINE ${machine})
    endforeach()
  endif()
  if(SIMULATED AND ARG_EACH_SCHEDULE)
    foreach(schedule IN LISTS schedules)
      run_test(conformance.acl.${name}.${schedule} COMMAND ${program} SCHEDULE ${schedule})
    endforeach()
  endif()
endfunction()

acl_conformance(basics SOURCES errors.c init.c versions.c visible_devices.c utilities.c allocators.c overloads.cpp)
acl_conformance(devices EACH_MACHINE SOURCES devices.c contexts.c device_info.c limits.c peers.c)
acl_conformance(memory EACH_MACHINE
                SOURCES allocation.c memory_attributes.c virtual_memory.c host_memory.c copies.c)
acl_conformance(streams EACH_SCHEDULE
                SOURCES streams.c stream_tasks.c events.c notifies.c callbacks.c queued_copies.c batches.c pools.c
                        random_tasks.c)
acl_conformance(graphs EACH_SCHEDULE SOURCES capture.c capture_refusals.c built_models.c conditions.c)
acl_conformance(sharing EACH_SCHEDULE SOURCES sharing.c)

# The simulator warns of these.
test_program(acl_conformance_plain_fills SOURCES plain_fills.c LIBRARIES acl_fixture)
run_test(conformance.acl.plain_fills COMMAND acl_conformance_plain_fills FINDINGS)
