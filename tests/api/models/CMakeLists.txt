# Offline models, with no engine: files in the vendor's form, and functions that stand in for them.
set(libraries om_fixture acl_fixture npushim)
add_library(om_fixture STATIC om_blob.c om_fixture.c)

test_program(offline_models SOURCES loading.c running.c shapes.c LIBRARIES ${libraries})
test_program(offline_mistakes SOURCES mistakes.c LIBRARIES ${libraries})
foreach(schedule IN LISTS SCHEDULES)
  run_test(offline.models.${schedule} COMMAND offline_models SCHEDULE ${schedule} ENVIRONMENT NPUSHIM_CHECK=api)
  run_test(offline.mistakes.${schedule} COMMAND offline_mistakes SCHEDULE ${schedule}
           ENVIRONMENT NPUSHIM_CHECK=all FINDINGS)
endforeach()

add_executable(write_onnx write_onnx.c)
run_test(offline.atc COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/atc.sh"
         ENVIRONMENT "SDK=${SDK}" "WRITE_ONNX=$<TARGET_FILE:write_onnx>")
