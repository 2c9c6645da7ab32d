# Programs that make mistakes seen in public bug reports. Each is the corrected program with the argument `fixed`,
# and its `expect:` line gives the vendor's return code, or the finding that is due under `--check all`.

# A program exits with 1 for wrong data or the code that it expects, and with 2 for any other failed call. One that
# notices nothing exits with 0, which `npushim run` turns into 66.
set(status_of_fork_after_device_query 1)
set(status_of_tiling_init_not_first 1)
set(status_of_allgather_uneven_counts 2)
set(status_of_both_ranks_send_first 2)
set(status_of_rank_exits_mid_job 2)
set(status_of_staging_buffer_overwritten 1)
set(status_of_workspace_freed_while_queued 2)

set(expect bash "${PROJECT_SOURCE_DIR}/support/expect.sh")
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

  set(machine "")
  if(text MATCHES "machine: ([a-z0-9-]+)")
    set(machine ${CMAKE_MATCH_1})
  endif()

  set(libraries ascendcl)
  if(text MATCHES "#include \"aclnnop/")
    list(APPEND libraries nnopbase opapi)
  endif()
  if(text MATCHES "#include \"hccl/")
    list(APPEND libraries hccl)
  elseif(text MATCHES "#include \"aclnnop/")
    list(APPEND libraries nnopbase opapi)
  elseif(text MATCHES "#include \"tiling/")
    list(APPEND libraries tiling_api)
  endif()
  add_executable(case_${name} "${source}")
  target_link_libraries(case_${name} PRIVATE ${libraries} Threads::Threads)

  set(program $<TARGET_FILE:case_${name}>)
  foreach(schedule IN LISTS SCHEDULES)
    run_test(cases.${name}.fixed.${schedule} COMMAND ${checked} ${program} fixed SCHEDULE ${schedule}
             MACHINE ${machine})
  endforeach()
  if(outcome STREQUAL "returns")
    run_test(cases.${name} COMMAND ${expect} 1 "^rc=${expected}$" ${program} MACHINE ${machine})
  else()
    set(status 66)
    if(DEFINED status_of_${name})
      set(status ${status_of_${name}})
    endif()
    run_test(cases.${name} FINDINGS
             COMMAND ${expect} ${status} "npushim: (error|warning): ${expected} in " ${checked} ${program})
  endif()
endforeach()

run_test(cases.staging_buffer_overwritten.wrong_every_time SCHEDULE lazy FINDINGS
         COMMAND sh -c [[seq 20 | xargs -I run sh -c '"$0" && exit 1 || test $? = 1' "$0"]]
                 $<TARGET_FILE:case_staging_buffer_overwritten>)
