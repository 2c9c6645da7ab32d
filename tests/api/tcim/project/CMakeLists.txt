cmake_minimum_required(VERSION 3.16)
project(client C CXX)
set(CMAKE_CXX_STANDARD 17)

add_executable(monitor monitor.c)
target_include_directories(monitor PRIVATE "$ENV{HOUMO_SDK_PATH}/hal/export/include")
target_link_directories(monitor PRIVATE "$ENV{HOUMO_SDK_PATH}/hal/lib")
target_link_libraries(monitor hal_xh2a)

add_executable(infer infer.cpp)
target_include_directories(infer PRIVATE "$ENV{TCIM_RUNTIME_PATH}/include")
target_link_directories(infer PRIVATE "$ENV{TCIM_RUNTIME_PATH}/lib")
target_link_libraries(infer tcim_runtime_lite)
