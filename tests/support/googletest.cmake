# GoogleTest is the system's, or else Debian's package, unpacked in the build directory.
set(unpacked "${PROJECT_BINARY_DIR}/googletest")
list(APPEND CMAKE_PREFIX_PATH "${unpacked}/usr")
find_package(GTest CONFIG QUIET)
if(NOT GTest_FOUND)
  message(STATUS "Fetching GoogleTest into ${unpacked}")
  execute_process(COMMAND "${PROJECT_SOURCE_DIR}/../scripts/unpack-debs.sh" "${unpacked}" libgtest-dev
                  OUTPUT_FILE "${unpacked}.log" ERROR_FILE "${unpacked}.log")
  find_package(GTest CONFIG QUIET)
endif()
