# The library as a guest in someone else's process: threads, exit, forks, limits, and the program's own tools.
include(CheckCSourceRuns)

foreach(topic footprint process)
  test_program(guest_${topic} SOURCES ${topic}.c LIBRARIES ascendcl)
endforeach()
run_test(guest.footprint COMMAND guest_footprint)
run_test(guest.process COMMAND guest_process FINDINGS)

test_program(guest_descriptors SOURCES descriptors.c LIBRARIES acl_fixture)
run_test(guest.descriptors COMMAND guest_descriptors)
run_test(guest.descriptors.launched COMMAND "${SDK}/bin/npushim" run -- $<TARGET_FILE:guest_descriptors>)

add_executable(guest_exit exit.cpp)
target_link_libraries(guest_exit ascendcl Threads::Threads)
run_test(guest.exit COMMAND guest_exit)

add_executable(guest_unload unload.c)
target_link_libraries(guest_unload Threads::Threads ${CMAKE_DL_LIBS})
run_test(guest.unload COMMAND guest_unload)

function(workload name)
  add_executable(${name} workload.c)
  target_compile_options(${name} PRIVATE ${ARGN})
  target_link_libraries(${name} ascendcl npushim Threads::Threads ${ARGN})
endfunction()

workload(guest_workload)
foreach(schedule lazy eager random:1)
  run_test(guest.threads.${schedule} COMMAND guest_workload 300 SCHEDULE ${schedule})
endforeach()

# A tool that does not work on this machine leaves a disabled test, which ctest lists.
function(tool_test name works)
  if(works)
    run_test(${name} ${ARGN})
  else()
    add_test(NAME ${name} COMMAND false)
    set_tests_properties(${name} PROPERTIES DISABLED ON)
  endif()
endfunction()

foreach(sanitizer address thread)
  set(CMAKE_REQUIRED_FLAGS -fsanitize=${sanitizer})
  check_c_source_runs("int main(void) { return 0; }" has_${sanitizer}_sanitizer)
  if(has_${sanitizer}_sanitizer)
    workload(guest_${sanitizer} -fsanitize=${sanitizer})
  endif()
  tool_test(guest.${sanitizer}-sanitizer "${has_${sanitizer}_sanitizer}" COMMAND guest_${sanitizer} 30)
endforeach()

find_program(VALGRIND valgrind)
tool_test(guest.valgrind "${VALGRIND}" COMMAND "${VALGRIND}" -q --leak-check=full --error-exitcode=9 $<TARGET_FILE:guest_workload> 3)

add_executable(guest_pinned pinned_bounds.c)
target_link_libraries(guest_pinned ascendcl)
if(has_address_sanitizer)
  add_executable(guest_pinned_address pinned_bounds.c)
  target_compile_options(guest_pinned_address PRIVATE -fsanitize=address)
  target_link_libraries(guest_pinned_address ascendcl -fsanitize=address)
endif()
set(expect bash "${PROJECT_SOURCE_DIR}/support/expect.sh")
set(valgrind "${VALGRIND}" -q --error-exitcode=9 $<TARGET_FILE:guest_pinned>)
# One block ends inside the vendor's rounding, one fills a power of two, and one has a mapping to itself.
foreach(size 1001 4096 33554432)
  tool_test(guest.pinned.address-sanitizer.none.${size} "${has_address_sanitizer}" COMMAND guest_pinned_address none ${size})
  foreach(mistake overrun freed)
    tool_test(guest.pinned.address-sanitizer.${mistake}.${size} "${has_address_sanitizer}"
              COMMAND ${expect} 1 "ERROR: AddressSanitizer" $<TARGET_FILE:guest_pinned_address> ${mistake} ${size})
  endforeach()
endforeach()
tool_test(guest.pinned.valgrind.none "${VALGRIND}" COMMAND ${valgrind} none 1001)
tool_test(guest.pinned.valgrind.overrun "${VALGRIND}" COMMAND ${expect} 9 "0 bytes after a block of size 1,001" ${valgrind} overrun 1001)
tool_test(guest.pinned.valgrind.freed "${VALGRIND}" COMMAND ${expect} 9 "block of size 1,001 free'd" ${valgrind} freed 1001)

find_program(GDB gdb)
tool_test(guest.gdb "${GDB}" COMMAND "${GDB}" -nx -batch -return-child-result -ex run --args $<TARGET_FILE:guest_workload> 10)
