find_package(Threads REQUIRED)

# test_program(NAME SOURCES file... LIBRARIES name... [OPTIONS flag...])
# Builds a program of TEST cases; see test.h.
function(test_program name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" "SOURCES;LIBRARIES;OPTIONS")
  add_executable(${name} ${ARG_SOURCES})
  target_compile_options(${name} PRIVATE ${ARG_OPTIONS})
  target_link_libraries(${name} PRIVATE test_main ${ARG_LIBRARIES} Threads::Threads ${CMAKE_DL_LIBS})
endfunction()

# run_test(NAME COMMAND word... [MACHINE name] [SCHEDULE order] [ENVIRONMENT name=value...] [FINDINGS])
# Any finding fails the test, unless FINDINGS says that it makes some on purpose.
function(run_test name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "FINDINGS" "MACHINE;SCHEDULE" "COMMAND;ENVIRONMENT")
  add_test(NAME ${name} COMMAND ${ARG_COMMAND})
  set(environment "LD_LIBRARY_PATH=${SDK}/lib64:${SDK}/hal/lib:$ENV{LD_LIBRARY_PATH}" "ASCEND_HOME_PATH=${SDK}"
      "NPUSHIM_MACHINE=${ARG_MACHINE}" "NPUSHIM_SCHEDULE=${ARG_SCHEDULE}" ${ARG_ENVIRONMENT})
  if(ARG_FINDINGS)
    list(APPEND environment TEST_MAKES_FINDINGS=1)
  endif()
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 300 SKIP_RETURN_CODE 77)
  if(NOT ARG_FINDINGS)
    # The exit status tells of errors too, but not that of a process which is killed or calls _exit. Bad frees and
    # destroyed handles are left to it, since tests of the vendor's codes make them, and say so with EXPECT_FOUND.
    set_tests_properties(${name} PROPERTIES FAIL_REGULAR_EXPRESSION "npushim: (warning: |error: ([^id]|dea))")
  endif()
endfunction()

add_library(test_main STATIC "${CMAKE_CURRENT_LIST_DIR}/test_main.c")
target_link_libraries(test_main PUBLIC ${CMAKE_DL_LIBS})

# As a target, so that programs are linked again when the archive changes.
add_library(tiling_api STATIC IMPORTED)
set_target_properties(tiling_api PROPERTIES IMPORTED_LOCATION "${SDK}/lib64/libtiling_api.a")

# The fixtures of acl_fixture.h. Linking them links ACL.
add_library(acl_fixture STATIC EXCLUDE_FROM_ALL "${CMAKE_CURRENT_LIST_DIR}/acl_fixture.c")
target_link_libraries(acl_fixture PUBLIC test_main ascendcl)

set(ASCEND_MACHINES atlas-a2 atlas-a3 atlas-350 ascend-310p ascend-310b ascend-910)
set(SCHEDULES lazy eager random:7)

# The fixtures of hccl_fixture.h.
add_library(hccl_fixture STATIC EXCLUDE_FROM_ALL "${CMAKE_CURRENT_LIST_DIR}/hccl_fixture.c")
target_link_libraries(hccl_fixture PUBLIC acl_fixture hccl)

# Followed by a number of hosts and a command; see hosts.sh.
set(ON_HOSTS bash "${CMAKE_CURRENT_LIST_DIR}/hosts.sh")
