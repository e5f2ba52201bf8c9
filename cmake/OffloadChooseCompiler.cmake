# Chooses the compiler of a `pip install`, before project(): the one that the
# user names, else the distribution's LLVM 22, else conda-forge's.

find_program(OFFLOAD_SYSTEM_CLANGXX clang++-22)
if(NOT "$ENV{OFFLOAD_TOOLCHAIN}" STREQUAL "" OR NOT (CMAKE_CXX_COMPILER
    OR MLIR_DIR OR DEFINED ENV{MLIR_DIR} OR OFFLOAD_SYSTEM_CLANGXX))
  execute_process(COMMAND "${CMAKE_CURRENT_LIST_DIR}/../utils/conda.sh"
    OUTPUT_VARIABLE prefix OUTPUT_STRIP_TRAILING_WHITESPACE
    RESULT_VARIABLE status)
  if(status)
    message(FATAL_ERROR "Building offload needs LLVM 22, or else micromamba or "
      "conda to install it. See docs/install.md.")
  endif()
  set(CMAKE_C_COMPILER "${prefix}/bin/clang" CACHE FILEPATH "" FORCE)
  set(CMAKE_CXX_COMPILER "${prefix}/bin/clang++" CACHE FILEPATH "" FORCE)
  set(LLVM_DIR "${prefix}/lib/cmake/llvm" CACHE PATH "" FORCE)
  set(OFFLOAD_STANDALONE ON CACHE BOOL "" FORCE)
endif()
set(CMAKE_C_COMPILER clang-22 CACHE STRING "")
set(CMAKE_CXX_COMPILER clang++-22 CACHE STRING "")
