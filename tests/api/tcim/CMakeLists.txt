add_compile_definitions(HERE="${CMAKE_CURRENT_SOURCE_DIR}" SDK="${SDK}")
link_directories("${SDK}/hal/lib")

# The other half of this program has the older string ABI.
test_program(tcim_runtime SOURCES topology.cpp logging.cpp old_abi.cpp LIBRARIES tcim_runtime_lite)
set_source_files_properties(old_abi.cpp PROPERTIES COMPILE_DEFINITIONS _GLIBCXX_USE_CXX11_ABI=0)
run_test(tcim.runtime COMMAND tcim_runtime)

add_library(tcim_stand_in MODULE stand_in.c)
test_program(tcim_models SOURCES bad_input.cpp devices.cpp failed_runs.cpp loading.cpp overlaps.cpp recordings.cpp
             resizer.cpp running.cpp views.cpp
             LIBRARIES tcim_runtime_lite tcim_dev_ctrl hal_xh2a npushim OPTIONS -DSTAND_IN="$<TARGET_FILE:tcim_stand_in>")
add_dependencies(tcim_models tcim_stand_in)
run_test(tcim.models.lazy COMMAND tcim_models ENVIRONMENT NPUSHIM_CHECK=all)
run_test(tcim.models.eager COMMAND tcim_models SCHEDULE eager)
run_test(tcim.models.random COMMAND tcim_models SCHEDULE random:7)
find_program(VALGRIND valgrind)
if(VALGRIND)
  run_test(tcim.models.valgrind COMMAND "${VALGRIND}" -q --leak-check=full --error-exitcode=1 $<TARGET_FILE:tcim_models>
           a_function_serves_what_was_not_recorded modules_on_one_stream_form_a_pipeline)
endif()

test_program(tcim_findings SOURCES faults.cpp findings.cpp LIBRARIES tcim_runtime_lite npushim)
run_test(tcim.findings COMMAND tcim_findings FINDINGS)

test_program(tcim_tight_memory SOURCES tight_memory.cpp LIBRARIES tcim_runtime_lite npushim)
run_test(tcim.tight_memory COMMAND tcim_tight_memory)

test_program(tcim_c_abi SOURCES c_abi.c LIBRARIES npushim)
run_test(tcim.c_abi COMMAND tcim_c_abi)

test_program(tcim_hostile SOURCES hostile.cpp LIBRARIES tcim_runtime_lite npushim)
run_test(tcim.hostile COMMAND tcim_hostile FINDINGS)

# A project that knows only the vendor's two variables.
run_test(tcim.project COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/project/build.sh" "${SDK}" "${CMAKE_CURRENT_BINARY_DIR}/project"
         $<TARGET_FILE:tcim_stand_in>)
