cmake_minimum_required(VERSION 3.20)
project(jit LANGUAGES C)

if(NOT TARGET offload::CAPI)
  find_package(offload REQUIRED COMPONENTS CAPI)
endif()
add_executable(jit jit.c)
target_link_libraries(jit PRIVATE offload::CAPI)
