# The timeline, made from the programs of the findings and faults suites.
run_test(trace_timeline FINDINGS COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/timeline.sh"
         ENVIRONMENT "SDK=${SDK}" "MISTAKES=$<TARGET_FILE:findings_mistakes>" "CARELESS=$<TARGET_FILE:faults_careless>"
                     "VENDOR=$<TARGET_FILE_DIR:faults_vendor>")
