cmake_minimum_required(VERSION 3.20)
project(offload VERSION 0.1.0 LANGUAGES C CXX)

list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/cmake")
string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" top_level)

option(OFFLOAD_BUILD_TESTS "Build the tests" ${top_level})
option(OFFLOAD_BUILD_BENCHMARKS "Build the benchmarks" ${top_level})
set(OFFLOAD_SANITIZER "" CACHE STRING "Build with -fsanitize=<this>")

if(top_level AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

include(OffloadToolchain)
include(OffloadAddMLIR)

add_subdirectory(include/offload)
add_subdirectory(lib)
add_subdirectory(tools)
if(OFFLOAD_BUILD_BENCHMARKS)
  add_subdirectory(benchmarks)
endif()
if(OFFLOAD_BUILD_TESTS)
  add_subdirectory(test)
endif()
