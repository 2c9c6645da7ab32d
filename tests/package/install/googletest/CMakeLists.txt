# A user's GoogleTest suite: each case by itself with no launcher, and all of them under every check.
cmake_minimum_required(VERSION 3.16)
project(outside CXX)
enable_testing()
find_package(GTest CONFIG REQUIRED)
find_package(npushim REQUIRED)
include(GoogleTest)

add_executable(memory_test memory_test.cpp)
target_compile_options(memory_test PRIVATE -Wall -Wextra -Werror)
target_link_libraries(memory_test npushim::ascendcl GTest::gtest_main)
gtest_discover_tests(memory_test DISCOVERY_TIMEOUT 60)
npushim_add_test(NAME checked COMMAND memory_test MACHINE atlas-350 CHECK all STRICT)
