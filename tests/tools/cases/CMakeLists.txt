# Programs that make mistakes seen in public bug reports. Each is the corrected program with the argument `fixed`,
# and its `expect:` line gives the vendor's return code, or the finding that is due under `--check all`.

set(checked "${SDK}/bin/npushim" run --check all --strict --)
file(GLOB cases CONFIGURE_DEPENDS *.c *.cpp)
foreach(source IN LISTS cases)
  get_filename_component(name "${source}" NAME_WE)
  file(READ "${source}" text)
  if(NOT text MATCHES "expect: (returns|finding) ([a-z0-9-]+)")
    message(FATAL_ERROR "${source} has no expect: line")
  endif()
  set(outcome ${CMAKE_MATCH_1})
  set(expected ${CMAKE_MATCH_2})

  set(libraries ascendcl)
  if(text MATCHES "#include \"hccl/")
    list(APPEND libraries hccl)
  elseif(text MATCHES "#include \"tiling/")
    list(APPEND libraries tiling_api)
  endif()
  add_executable(case_${name} "${source}")
  target_link_libraries(case_${name} PRIVATE ${libraries} Threads::Threads)

  set(program $<TARGET_FILE:case_${name}>)
  foreach(schedule IN LISTS SCHEDULES)
    run_test(cases.${name}.fixed.${schedule} COMMAND ${checked} ${program} fixed SCHEDULE ${schedule})
  endforeach()
  if(outcome STREQUAL "returns")
    run_test(cases.${name} COMMAND ${program})
    set_tests_properties(cases.${name} PROPERTIES PASS_REGULAR_EXPRESSION "rc=${expected}\n")
  else()
    run_test(cases.${name} COMMAND ${checked} ${program} FINDINGS)
    set_tests_properties(cases.${name} PROPERTIES PASS_REGULAR_EXPRESSION "npushim: (error|warning): ${expected} in ")
  endif()
endforeach()

# Status 1 is wrong data, and 2 a failed call.
run_test(cases.staging_buffer_overwritten.wrong_every_time SCHEDULE lazy FINDINGS
         COMMAND sh -c [[seq 20 | xargs -I run sh -c '"$0" && exit 1 || test $? = 1' "$0"]]
                 $<TARGET_FILE:case_staging_buffer_overwritten>)
