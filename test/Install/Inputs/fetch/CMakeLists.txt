cmake_minimum_required(VERSION 3.20)
project(saxpy LANGUAGES C CXX)

if(url)
  include(FetchContent)
  FetchContent_Declare(offload GIT_REPOSITORY ${url} GIT_TAG main)
  FetchContent_MakeAvailable(offload)
else()
  # These are FetchContent's folders, so that nothing is compiled twice.
  add_subdirectory("${CMAKE_BINARY_DIR}/_deps/offload-src" _deps/offload-build)
endif()

add_executable(saxpy ../saxpy/main.c)
offload_add_mlir(saxpy ../saxpy/saxpy.mlir)
install(TARGETS saxpy)

add_subdirectory(../capi capi)
