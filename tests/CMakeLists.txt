# The ctest suites. SDK is an npushim tree, or a vendor's SDK: there only conformance/ is built, which uses
# nothing but the vendors' API.
cmake_minimum_required(VERSION 3.16)
project(npushim_tests C CXX)
enable_testing()

set(SDK "$ENV{ASCEND_HOME_PATH}" CACHE PATH "The SDK to test")
if(NOT IS_DIRECTORY "${SDK}/include")
  message(FATAL_ERROR "Set -DSDK= to an SDK's root; '${SDK}' has no include directory")
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 17)
add_compile_options(-g -Wall -Wextra -Werror)
include_directories("${SDK}/include" support)
link_directories("${SDK}/lib64")
include(support/suite.cmake)

if(EXISTS "${SDK}/lib64/libnpushim.so")
  set(SIMULATED ON)
  include(support/googletest.cmake)
  file(GLOB suites CONFIGURE_DEPENDS */*/CMakeLists.txt)
else()
  file(GLOB suites CONFIGURE_DEPENDS conformance/*/CMakeLists.txt)
endif()
list(TRANSFORM suites REPLACE "/CMakeLists.txt$" "")
foreach(suite IN LISTS suites)
  add_subdirectory("${suite}")
endforeach()
