cmake_minimum_required(VERSION 3.20)
project(arraylang LANGUAGES C CXX)

find_package(MLIR REQUIRED CONFIG HINTS /usr/lib/llvm-22/lib/cmake/mlir)
# The target exists already where offload is part of the same build.
if(NOT TARGET offload::MLIROffload)
  find_package(offload 0.1 REQUIRED COMPONENTS MLIROffload CAPI)
endif()

list(APPEND CMAKE_MODULE_PATH "${MLIR_CMAKE_DIR}" "${LLVM_CMAKE_DIR}")
include(TableGen)
include(AddLLVM)
include(AddMLIR)
include_directories(SYSTEM ${MLIR_INCLUDE_DIRS} ${OFFLOAD_INCLUDE_DIRS}
  "${CMAKE_CURRENT_BINARY_DIR}")
set(LLVM_TARGET_DEFINITIONS Dialect.td)
mlir_tablegen(Dialect.h.inc -gen-dialect-decls)
mlir_tablegen(Dialect.cpp.inc -gen-dialect-defs)
mlir_tablegen(Attributes.h.inc -gen-attrdef-decls)
mlir_tablegen(Attributes.cpp.inc -gen-attrdef-defs)
add_public_tablegen_target(arraylang-headers)

add_executable(arraylang Dialect.cpp Emitter.cpp Parser.cpp arraylang.cpp)
add_dependencies(arraylang arraylang-headers)
target_link_libraries(arraylang PRIVATE offload::MLIROffload offload::CAPI)
