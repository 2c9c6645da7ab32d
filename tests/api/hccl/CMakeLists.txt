# What the simulator promises of HCCL beyond the vendor's API.
add_compile_definitions(_GNU_SOURCE)
set(libraries hccl_fixture npushim)

test_program(hccl_failures SOURCES findings.c mismatches.c lost_peers.c failed_ranks.c deadlocks.c LIBRARIES ${libraries})
test_program(hccl_mc2 SOURCES findings.c mc2_rounds.cpp mc2_products.cpp ../acl/kernel_fixture.c
             LIBRARIES ${libraries} tiling_api)
foreach(ranks processes threads)
  run_test(hccl.failures.${ranks} COMMAND hccl_failures FINDINGS ENVIRONMENT TEST_RANKS=${ranks})
  run_test(hccl.mc2.${ranks} COMMAND hccl_mc2 FINDINGS ENVIRONMENT TEST_RANKS=${ranks} NPUSHIM_CHECK=all)
endforeach()

foreach(schedule eager random:7)
  run_test(hccl.failures.${schedule} FINDINGS SCHEDULE ${schedule} COMMAND hccl_failures
           a_lost_peer_fails_the_sums_that_build_on_it a_failed_task_fails_the_collectives_that_follow_it
           a_collective_that_a_fault_fails_keeps_its_turn a_dropped_collective_does_not_shift_the_later_ones)
endforeach()

test_program(hccl_setup SOURCES setup.c bad_tables.c groups.c resources.c LIBRARIES ${libraries})
run_test(hccl.setup COMMAND hccl_setup)

add_executable(hccl_rank rank.c)
target_link_libraries(hccl_rank PRIVATE ascendcl hccl)
run_test(hccl.launcher FINDINGS COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/launcher.sh"
         ENVIRONMENT "SDK=${SDK}" "RANK_PROGRAM=$<TARGET_FILE:hccl_rank>")

test_program(hccl_hosts SOURCES findings.c hosts.c host_admission.c LIBRARIES ${libraries})
run_test(hccl.hosts COMMAND ${ON_HOSTS} 3 $<TARGET_FILE:hccl_hosts> FINDINGS)
run_test(hccl.hosts.failures COMMAND ${ON_HOSTS} 2 $<TARGET_FILE:hccl_failures> FINDINGS
         ENVIRONMENT TEST_STARTS_LIBFABRIC=1)
run_test(hccl.hosts.groups COMMAND ${ON_HOSTS} 2 $<TARGET_FILE:hccl_setup> a_refused_call_fails_its_whole_group
         ranks_made_in_one_group_fail_together_when_descriptors_run_out no_rank_waits_for_a_root_that_is_out_of_descriptors
         FINDINGS ENVIRONMENT TEST_STARTS_LIBFABRIC=1)
run_test(hccl.hosts.mc2 COMMAND ${ON_HOSTS} 2 $<TARGET_FILE:hccl_mc2> FINDINGS
         ENVIRONMENT TEST_STARTS_LIBFABRIC=1 NPUSHIM_CHECK=all)
run_test(hccl.hosts.tables COMMAND ${ON_HOSTS} 2 bash "${CMAKE_CURRENT_SOURCE_DIR}/host_tables.sh"
         ENVIRONMENT "SDK=${SDK}" "RANK_PROGRAM=$<TARGET_FILE:hccl_rank>")
