set(OFFLOAD_BENCHMARK_GPU sm_90 CACHE STRING "The GPU that benchmarks are for")
find_program(OFFLOAD_NVCC nvcc PATHS /usr/local/cuda/bin)
if(OFFLOAD_NVCC)
  find_package(CUDAToolkit QUIET)
endif()
set(targets ${OFFLOAD_BENCHMARK_GPU},cpu)

# The flags of each variant of our kernels. The first three are always built;
# the target `benchmark-variants` builds the rest.
set(variants offload omptarget emulated unchecked no-fusion no-items no-staging
  no-early-start no-graphs no-zigzag plain)
set(flags_omptarget --runtime=omptarget)
set(flags_emulated --emulate-gpu)
set(flags_unchecked --no-bounds-checks)
foreach(name fusion items staging early-start graphs zigzag)
  set(flags_no-${name} --disable=${name})
endforeach()
set(flags_plain -O1)
add_custom_target(benchmark-variants)

function(add_variants suite source)
  set(folder "${PROJECT_BINARY_DIR}/lib/benchmarks")
  file(MAKE_DIRECTORY "${folder}")
  set(always)
  set(others)
  foreach(variant ${variants})
    set(library "${folder}/${suite}-${variant}.so")
    set(for ${targets})
    if(variant STREQUAL "emulated" OR
       (variant STREQUAL "omptarget" AND NOT OFFLOAD_NVCC))
      set(for cpu)
    endif()
    add_custom_command(OUTPUT "${library}"
      COMMAND offload-compile "${source}" --target=${for} ${flags_${variant}}
        -o "${library}"
      DEPENDS "${source}" offload-compile MLIROffload VERBATIM)
    if(variant MATCHES "^(offload|omptarget|emulated)$")
      list(APPEND always "${library}")
    else()
      list(APPEND others "${library}")
    endif()
  endforeach()
  add_custom_target(${suite}-kernels ALL DEPENDS ${always})
  add_custom_target(${suite}-variants DEPENDS ${others})
  add_dependencies(${suite}-variants ${suite}-kernels)
  add_dependencies(benchmark-variants ${suite}-variants)
endfunction()

# Compiles a baseline with the compiler and the flags that it stands for.
function(add_baseline suite kind source)
  get_filename_component(name "${source}" NAME_WE)
  set(object "${CMAKE_CURRENT_BINARY_DIR}/${suite}-${kind}-${name}.o")
  if(kind STREQUAL "cuda")
    set(command "${OFFLOAD_NVCC}" -x cu -arch=${OFFLOAD_BENCHMARK_GPU}
      --extended-lambda -Xcompiler=-fPIC)
  else()
    set(command "${OFFLOAD_CLANGXX}" -march=native -fopenmp -ffp-contract=fast -fPIC)
  endif()
  file(GLOB headers common/*.h ${suite}/*.cuh)
  add_custom_command(OUTPUT "${object}"
    COMMAND ${command} -std=c++17 -O3 "-I${CMAKE_CURRENT_SOURCE_DIR}" -c
      "${CMAKE_CURRENT_SOURCE_DIR}/${source}" -o "${object}"
    DEPENDS ${source} ${headers} VERBATIM)
  target_sources(${suite} PRIVATE "${object}")
endfunction()

add_library(benchmark_harness OBJECT common/Harness.cpp common/Runner.cpp)
target_include_directories(benchmark_harness PUBLIC .)
# Never built: it tells editors and linters how to read the baselines.
add_library(benchmark_baselines OBJECT EXCLUDE_FROM_ALL
  rajaperf/Baselines.cpp general/Baselines.cpp)
target_include_directories(benchmark_baselines PRIVATE .)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS general/stream.mlir.in)
foreach(T f32 f64)
  file(READ general/stream.mlir.in text)
  string(REPLACE [[${T}]] ${T} text "${text}")
  file(GENERATE OUTPUT stream_${T}.mlir CONTENT "${text}")
  list(APPEND generated_general "${CMAKE_CURRENT_BINARY_DIR}/stream_${T}.mlir")
endforeach()

foreach(suite rajaperf general)
  file(GLOB parts CONFIGURE_DEPENDS common/*.mlir ${suite}/*.mlir)
  set(source "${CMAKE_CURRENT_BINARY_DIR}/${suite}.mlir")
  add_custom_command(OUTPUT "${source}"
    COMMAND "${CMAKE_COMMAND}" -E cat ${parts} ${generated_${suite}} > "${source}"
    DEPENDS ${parts} ${generated_${suite}} VERBATIM)
  add_variants(${suite} "${source}")

  add_executable(${suite} ${suite}/Main.cpp)
  add_dependencies(${suite} ${suite}-kernels)
  target_link_libraries(${suite} PRIVATE benchmark_harness ${CMAKE_DL_LIBS}
    "${LLVM_LIBRARY_DIR}/libomp.so")
  add_baseline(${suite} openmp ${suite}/Baselines.cpp)
  if(CUDAToolkit_FOUND)
    target_compile_definitions(benchmark_harness PRIVATE BENCH_HAS_CUDA)
    add_baseline(${suite} cuda ${suite}/Baselines.cpp)
    add_baseline(${suite} cuda common/CudaRunner.cu)
    target_link_libraries(${suite} PRIVATE CUDA::cudart_static)
  endif()
endforeach()
set_target_properties(general PROPERTIES OUTPUT_NAME general-benchmarks)
