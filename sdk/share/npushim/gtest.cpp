// The source of the CMake target npushim::gtest, which each test program compiles against its own GoogleTest.
#include "npushim/gtest.h"
