# Finds LLVM and MLIR.

if(OFFLOAD_STANDALONE)
  include(OffloadStandalone)
else()
  find_package(MLIR REQUIRED CONFIG HINTS /usr/lib/llvm-22/lib/cmake/mlir)
  set(llvm_libraries MLIR LLVM)
endif()
if(NOT LLVM_VERSION_MAJOR EQUAL 22)
  message(FATAL_ERROR "offload needs LLVM and MLIR 22, but ${LLVM_DIR} is "
    "${LLVM_PACKAGE_VERSION}. Set MLIR_DIR to <prefix>/lib/cmake/mlir.")
endif()
if(NOT OFFLOAD_STANDALONE AND (NOT TARGET MLIR OR NOT TARGET LLVM))
  message(FATAL_ERROR "offload needs the shared libMLIR and libLLVM. "
    "Configure LLVM with -DLLVM_LINK_LLVM_DYLIB=ON.")
endif()
find_program(OFFLOAD_TABLEGEN mlir-tblgen REQUIRED
  HINTS "${LLVM_TOOLS_BINARY_DIR}")
find_program(OFFLOAD_CLANGXX clang++ REQUIRED HINTS "${LLVM_TOOLS_BINARY_DIR}")

# What code that includes MLIR's headers needs. An installed package looks for
# the headers and libraries anew.
add_library(offload_mlir INTERFACE)
target_include_directories(offload_mlir SYSTEM INTERFACE
  "$<BUILD_INTERFACE:${LLVM_INCLUDE_DIRS};${MLIR_INCLUDE_DIRS}>")
target_link_libraries(offload_mlir INTERFACE "$<BUILD_INTERFACE:${llvm_libraries}>")
target_compile_features(offload_mlir INTERFACE cxx_std_17)
if(NOT LLVM_ENABLE_RTTI)
  target_compile_options(offload_mlir INTERFACE
    "$<$<COMPILE_LANGUAGE:CXX>:-fno-rtti>")
endif()
# Some of MLIR's classes have another layout with assertions on.
if(LLVM_ENABLE_ASSERTIONS)
  target_compile_options(offload_mlir INTERFACE -UNDEBUG)
else()
  target_compile_definitions(offload_mlir INTERFACE NDEBUG)
endif()

# offload_tablegen(OUTPUT INPUT ARGS...) runs mlir-tblgen, and adds OUTPUT to
# the caller's list `generated`.
function(offload_tablegen output input)
  set(path "${CMAKE_CURRENT_BINARY_DIR}/${output}")
  get_filename_component(folder "${path}" DIRECTORY)
  file(MAKE_DIRECTORY "${folder}")
  file(GLOB_RECURSE definitions "${PROJECT_SOURCE_DIR}/include/*.td"
    "${PROJECT_SOURCE_DIR}/lib/*.td")
  list(TRANSFORM MLIR_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE includes)
  add_custom_command(OUTPUT "${path}"
    COMMAND "${OFFLOAD_TABLEGEN}" ${ARGN} ${includes} --write-if-changed
      "-I${PROJECT_SOURCE_DIR}/include" "-I${PROJECT_SOURCE_DIR}/lib/Dialect"
      "${CMAKE_CURRENT_SOURCE_DIR}/${input}" -o "${path}"
    DEPENDS ${definitions} VERBATIM)
  set(generated ${generated} "${path}" PARENT_SCOPE)
endfunction()
