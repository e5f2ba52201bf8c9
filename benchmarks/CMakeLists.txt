set(OFFLOAD_BENCHMARK_GPU sm_90 CACHE STRING "The GPU that benchmarks are for")
find_program(OFFLOAD_NVCC nvcc PATHS /usr/local/cuda/bin)
# nvcc compiles for the system's C library, which a standalone build may not use.
if(OFFLOAD_NVCC AND NOT OFFLOAD_STANDALONE)
  find_package(CUDAToolkit QUIET)
endif()

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS general/stream.mlir.in)
file(GLOB parts CONFIGURE_DEPENDS common/*.mlir general/*.mlir)
foreach(T f32 f64)
  file(READ general/stream.mlir.in text)
  string(REPLACE [[${T}]] ${T} text "${text}")
  file(GENERATE OUTPUT stream_${T}.mlir CONTENT "${text}")
  list(APPEND parts "${CMAKE_CURRENT_BINARY_DIR}/stream_${T}.mlir")
endforeach()
set(source "${CMAKE_CURRENT_BINARY_DIR}/general.mlir")
add_custom_command(OUTPUT "${source}"
  COMMAND "${CMAKE_COMMAND}" -E cat ${parts} > "${source}"
  DEPENDS ${parts} VERBATIM)

set(flags_offload --target=${OFFLOAD_BENCHMARK_GPU},cpu)
set(flags_emulated --target=cpu --emulate-gpu)
set(folder "${PROJECT_BINARY_DIR}/lib/benchmarks")
file(MAKE_DIRECTORY "${folder}")
foreach(variant offload emulated)
  set(library "${folder}/general-${variant}.so")
  add_custom_command(OUTPUT "${library}"
    COMMAND offload-compile "${source}" ${flags_${variant}} -o "${library}"
    DEPENDS "${source}" offload-compile MLIROffload VERBATIM)
  list(APPEND libraries "${library}")
endforeach()
add_custom_target(general-kernels ALL DEPENDS ${libraries})

add_executable(general general/Main.cpp common/Harness.cpp common/Runner.cpp)
set_target_properties(general PROPERTIES OUTPUT_NAME general-benchmarks)
add_dependencies(general general-kernels)
target_include_directories(general PRIVATE .)
target_link_libraries(general PRIVATE ${CMAKE_DL_LIBS} "${LLVM_LIBRARY_DIR}/libomp.so")

# Compiles a baseline with the compiler and the flags that it stands for.
function(add_baseline kind source)
  get_filename_component(name "${source}" NAME_WE)
  set(object "${CMAKE_CURRENT_BINARY_DIR}/general-${kind}-${name}.o")
  if(kind STREQUAL "cuda")
    set(command "${OFFLOAD_NVCC}" -x cu -arch=${OFFLOAD_BENCHMARK_GPU}
      --extended-lambda -Xcompiler=-fPIC)
  else()
    set(command "${OFFLOAD_CLANGXX}" -march=native -fopenmp -ffp-contract=fast -fPIC)
  endif()
  file(GLOB headers common/*.h general/*.cuh)
  add_custom_command(OUTPUT "${object}"
    COMMAND ${command} -std=c++17 -O3 "-I${CMAKE_CURRENT_SOURCE_DIR}" -c
      "${CMAKE_CURRENT_SOURCE_DIR}/${source}" -o "${object}"
    DEPENDS ${source} ${headers} VERBATIM)
  target_sources(general PRIVATE "${object}")
endfunction()

add_baseline(openmp general/Baselines.cpp)
if(CUDAToolkit_FOUND)
  target_compile_definitions(general PRIVATE BENCH_HAS_CUDA)
  add_baseline(cuda general/Baselines.cpp)
  add_baseline(cuda common/CudaRunner.cu)
  target_link_libraries(general PRIVATE CUDA::cudart_static)
endif()

# Never built: it tells editors and linters how to read the baselines and the twins.
file(GLOB twins CONFIGURE_DEPENDS suite/twins/*.cpp)
add_library(benchmark_baselines OBJECT EXCLUDE_FROM_ALL general/Baselines.cpp ${twins})
target_include_directories(benchmark_baselines PRIVATE .)
target_compile_options(benchmark_baselines PRIVATE -Wno-deprecated-declarations)
