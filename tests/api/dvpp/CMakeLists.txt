# DVPP's pictures, byte for byte, and its rules. tests/models compares it with Pillow and OpenCV too.
add_compile_definitions(_GNU_SOURCE ENABLE_DVPP_INTERFACE)
add_library(dvpp_fixture STATIC fixture.c ../../support/image_files.c)
target_link_libraries(dvpp_fixture PUBLIC acl_fixture acl_dvpp npushim m)

test_program(dvpp SOURCES files.c vpc.c refusals.c LIBRARIES dvpp_fixture)
run_test(dvpp.atlas-a2 COMMAND dvpp MACHINE atlas-a2 SCHEDULE lazy ENVIRONMENT NPUSHIM_CHECK=all)
run_test(dvpp.ascend-310p COMMAND dvpp MACHINE ascend-310p SCHEDULE eager)
run_test(dvpp.ascend-910 COMMAND dvpp MACHINE ascend-910 SCHEDULE random:7)

test_program(dvpp_findings SOURCES findings.c LIBRARIES dvpp_fixture)
foreach(schedule lazy eager)
  run_test(dvpp.findings.${schedule} COMMAND dvpp_findings MACHINE ascend-310p SCHEDULE ${schedule}
           ENVIRONMENT NPUSHIM_CHECK=all FINDINGS)
endforeach()
