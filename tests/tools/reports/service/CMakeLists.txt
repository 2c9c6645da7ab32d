# A user's service, with a bug for each case of the suite Bug.
cmake_minimum_required(VERSION 3.16)
project(service CXX)
enable_testing()
find_package(GTest CONFIG REQUIRED)
find_package(npushim REQUIRED)
include(GoogleTest)

add_executable(service_test service_test.cpp)
target_compile_options(service_test PRIVATE -Wall -Wextra -Werror)
target_link_libraries(service_test npushim::ascendcl npushim::npushim npushim::gtest GTest::gtest_main)
gtest_discover_tests(service_test DISCOVERY_TIMEOUT 60)
