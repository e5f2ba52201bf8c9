cmake_minimum_required(VERSION 3.20)
project(variants LANGUAGES C)
find_package(offload REQUIRED)

if(DEFINED mistake)
  add_executable(program ../saxpy/main.c)
  add_library(objects OBJECT ../saxpy/main.c)
  offload_add_mlir(program ../saxpy/saxpy.mlir)
  string(REPLACE "," ";" mistake "${mistake}")
  offload_add_mlir(${mistake})
endif()

# A generated source, under another name.
add_custom_command(OUTPUT made.mlir
  COMMAND "${CMAKE_COMMAND}" -E copy "${source}" made.mlir DEPENDS "${source}")
add_executable(static ../saxpy/main.c)
target_link_libraries(static m) # The signature without a keyword.
offload_add_mlir(static "${CMAKE_BINARY_DIR}/made.mlir" NAME saxpy STATIC)

add_executable(omptarget ../saxpy/main.c)
offload_add_mlir(omptarget ../saxpy/saxpy.mlir RUNTIME omptarget OPTIONS -O1 -g)

# Libraries with no other source. Their users need the header too.
foreach(kind STATIC SHARED)
  add_library(${kind})
  target_include_directories(${kind} INTERFACE
    "$<TARGET_PROPERTY:${kind},INCLUDE_DIRECTORIES>")
  add_executable(uses-${kind} ../saxpy/main.c)
  target_link_libraries(uses-${kind} PRIVATE ${kind})
endforeach()
offload_add_mlir(STATIC ../saxpy/saxpy.mlir)
offload_add_mlir(SHARED ../saxpy/saxpy.mlir)

add_executable(prints)
add_subdirectory(kernels)
