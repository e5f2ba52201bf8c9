cmake_minimum_required(VERSION 3.20)
project(offload VERSION 0.1.0 LANGUAGES C CXX
  DESCRIPTION "MLIR dialect and pipeline for safe GPU offload")

list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/cmake")
string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" top_level)

option(OFFLOAD_BUILD_TESTS "Build the tests" ${top_level})
option(OFFLOAD_BUILD_BENCHMARKS "Build the benchmarks" ${top_level})
option(OFFLOAD_INSTALL "Add the install rules" ${top_level})
option(OFFLOAD_BUILD_PYTHON "Build the Python package" OFF)
set(OFFLOAD_SANITIZER "" CACHE STRING "Build with -fsanitize=<this>")

if(top_level AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

include(OffloadToolchain)
include(OffloadAddMLIR)
_offload_add_runner_utils("${LLVM_LIBRARY_DIR}"
  ${LLVM_VERSION_MAJOR}.${LLVM_VERSION_MINOR})
set(OFFLOAD_INCLUDE_DIRS "${PROJECT_SOURCE_DIR}/include"
  "${PROJECT_BINARY_DIR}/include" CACHE INTERNAL "For a client's TableGen")

add_subdirectory(include/offload)
add_subdirectory(lib)
add_subdirectory(tools)
if(OFFLOAD_INSTALL)
  include(OffloadInstall)
  if(top_level)
    include(OffloadPackage)
  endif()
endif()
if(OFFLOAD_BUILD_PYTHON)
  add_subdirectory(python)
endif()
if(OFFLOAD_BUILD_BENCHMARKS)
  add_subdirectory(benchmarks)
endif()
if(OFFLOAD_BUILD_TESTS)
  add_subdirectory(test)
endif()
