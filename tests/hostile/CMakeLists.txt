# Calls every function of ACL and of npushim.h in random order, with hostile arguments, from several threads.
set(headers acl/acl_base_rt.h acl/acl_rt.h acl/acl_rt_allocator.h acl/acl_rt_memory_soma.h npushim.h)
list(TRANSFORM headers PREPEND "${SDK}/include/")
add_custom_command(OUTPUT calls.h DEPENDS calls.awk ${headers}
                   COMMAND awk -f "${CMAKE_CURRENT_SOURCE_DIR}/calls.awk" ${headers} > calls.h)
add_executable(hostile hostile.c calls.h)
target_include_directories(hostile PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_compile_options(hostile PRIVATE -Wno-deprecated-declarations)
target_link_libraries(hostile ascendcl npushim Threads::Threads)

function(hostile_test seed machine schedule check)
  run_test(hostile.${machine}.${schedule} COMMAND hostile ${seed} 20000 MACHINE ${machine} SCHEDULE ${schedule}
           ENVIRONMENT NPUSHIM_CHECK=${check} FINDINGS)
  set_tests_properties(hostile.${machine}.${schedule} PROPERTIES FAIL_REGULAR_EXPRESSION "panicked|bug in npushim")
endfunction()
hostile_test(1 atlas-a2 lazy api)
hostile_test(2 atlas-350 eager all)
hostile_test(3 atlas-a3 random:3 all)
hostile_test(4 atlas-a3 lazy off)
