add_compile_definitions(HERE="${CMAKE_CURRENT_SOURCE_DIR}")

# The other half of this program has the older string ABI.
test_program(tcim_runtime SOURCES topology.cpp logging.cpp old_abi.cpp LIBRARIES tcim_runtime_lite)
set_source_files_properties(old_abi.cpp PROPERTIES COMPILE_DEFINITIONS _GLIBCXX_USE_CXX11_ABI=0)
run_test(tcim.runtime COMMAND tcim_runtime)

test_program(tcim_c_abi SOURCES c_abi.c LIBRARIES npushim)
run_test(tcim.c_abi COMMAND tcim_c_abi)
