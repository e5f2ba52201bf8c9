# Where lit.cfg.py finds LLVM's tools.
get_filename_component(prefix "${LLVM_TOOLS_BINARY_DIR}" DIRECTORY)
file(WRITE "${PROJECT_BINARY_DIR}/llvm-prefix.txt" "${prefix}\n")

find_package(GTest)
if(GTest_FOUND)
  file(GLOB sources CONFIGURE_DEPENDS unit/*.cpp)
  add_executable(offload-unit-tests ${sources} ../lib/Runtime/Core/ByteSet.cpp)
  target_include_directories(offload-unit-tests PRIVATE ../lib)
  target_compile_options(offload-unit-tests PRIVATE -O1)
  target_link_libraries(offload-unit-tests PRIVATE MLIROffload offload_runtime
    GTest::gtest_main)
endif()

# test/Install builds it too, as the separate project that it is.
if(NOT OFFLOAD_STANDALONE)
  add_subdirectory(../examples/arraylang arraylang)
endif()
