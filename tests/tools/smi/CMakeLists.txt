add_executable(smi_holder holder.cpp)
target_link_libraries(smi_holder PRIVATE ascendcl tcim_runtime_lite)
set_target_properties(smi_holder PROPERTIES OUTPUT_NAME trainer)

foreach(tool npu-smi hm_smi)
  run_test(smi.${tool} COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/${tool}.sh" "${SDK}" "$<TARGET_FILE:smi_holder>")
endforeach()
