# Calls every C function in random order, with hostile arguments, from several threads. hostile.c says how.
find_program(CARGO cargo)
set(root "${PROJECT_SOURCE_DIR}/..")
set(rules "${CMAKE_CURRENT_SOURCE_DIR}/arguments.rules")
set(tables "${SDK}/share/npushim/api.tsv" "${CMAKE_CURRENT_SOURCE_DIR}/written_in_c.tsv")
# Make's job slots do not reach this command, so Cargo is not told of them.
add_custom_command(OUTPUT calls.c DEPENDS "${rules}" ${tables} "${root}/crates/xtask/src/hostile.rs"
                   COMMAND ${CMAKE_COMMAND} -E env --unset=MAKEFLAGS --unset=MFLAGS
                           "${CARGO}" run --quiet --locked --package xtask -- hostile-calls --rules "${rules}"
                           --out "${CMAKE_CURRENT_BINARY_DIR}/calls.c" ${tables}
                   WORKING_DIRECTORY "${root}" VERBATIM)

link_directories("${SDK}/hal/lib")
add_executable(hostile calls.c hostile.c values.c handles.c acl.c libraries.c dvpp.c operators.c hccl.c mc2.c houmo.c
               ../../support/image_files.c)
target_sources(hostile PRIVATE offline.c ../../api/models/om_blob.c)
target_include_directories(hostile PRIVATE .)
target_compile_definitions(hostile PRIVATE _GNU_SOURCE ENABLE_DVPP_INTERFACE)
set_source_files_properties(calls.c PROPERTIES COMPILE_OPTIONS "-Wno-deprecated-declarations;-Wno-format-security")
target_link_libraries(hostile ascendcl acl_op_compiler opapi hccl hal_xh2a npushim Threads::Threads
                      acl_cblas acl_dvpp acl_tdt_channel acl_tdt_queue ascend_hal dcmi ms_tools_ext platform profapi runtime unified_dlog)

run_test(hostile.exports COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/exports.sh" "${SDK}" $<TARGET_FILE:hostile>)

# Each machine has Houmo chips too.
function(hostile_test scenario seed rounds product schedule check)
  set(name hostile.${scenario}.${product}.${schedule})
  set(machine "${CMAKE_CURRENT_BINARY_DIR}/${product}.toml")
  file(WRITE "${machine}" "[ascend]\nproduct = '${product}'\n[houmo]\nproduct = 'm50'\n")
  # Random calls make findings, some of them at exit, which turn a status of 0 into 66.
  run_test(${name} COMMAND sh -c [["$@" || test $? = 66]] sh $<TARGET_FILE:hostile> ${scenario} ${seed} ${rounds}
           MACHINE "${machine}" SCHEDULE ${schedule} ENVIRONMENT NPUSHIM_CHECK=${check} FINDINGS)
  set_tests_properties(${name} PROPERTIES FAIL_REGULAR_EXPRESSION "panicked|bug in npushim")
endfunction()
hostile_test(everything 1 5 atlas-a2 lazy api)
hostile_test(everything 2 5 atlas-350 random:2 all)
hostile_test(runtime 3 20 atlas-a3 lazy off)
hostile_test(runtime 4 20 atlas-350 eager all)
hostile_test(operators 5 6 atlas-a2 eager api)
hostile_test(operators 6 4 atlas-a3 lazy all)
hostile_test(communicators 7 100 atlas-a3 random:7 api)
hostile_test(libraries 12 40 atlas-a2 eager all)
hostile_test(images 13 60 ascend-310p lazy all)
hostile_test(images 14 60 atlas-a2 eager api)
hostile_test(houmo 8 100 atlas-a2 lazy all)
hostile_test(ranks 9 40 atlas-a2 lazy api)
hostile_test(ranks 10 40 atlas-a3 eager all)
hostile_test(ranks 11 40 atlas-350 lazy api)
