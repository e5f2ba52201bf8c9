add_subdirectory(Runtime)

# The compiler is one library, so that it also serves as a plugin. Each folder
# depends only on those before it.
if(OFFLOAD_STANDALONE)
  add_library(MLIROffload STATIC)
  # With the flags of the shared library, the two share objects through ccache.
  target_compile_definitions(MLIROffload PRIVATE MLIROffload_EXPORTS)
else()
  add_library(MLIROffload SHARED)
endif()
add_library(offload::MLIROffload ALIAS MLIROffload)
foreach(folder Dialect Analysis Safety Target Import Arrays Host Schedule
    Conversion Driver)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  target_sources(MLIROffload PRIVATE ${sources})
endforeach()

# The marks that passes leave for each other are not installed.
set(generated)
offload_tablegen(Dialect/Marks.h.inc Dialect/Marks.td
  -gen-attrdef-decls -attrdefs-dialect=offload)
offload_tablegen(Dialect/Attributes.cpp.inc Dialect/Attributes.td
  -gen-attrdef-defs -attrdefs-dialect=offload)
offload_tablegen(Dialect/MarkEnums.h.inc Dialect/MarkEnums.td -gen-enum-decls)
offload_tablegen(Dialect/MarkEnums.cpp.inc Dialect/MarkEnums.td -gen-enum-defs)
add_custom_target(offload-marks DEPENDS ${generated})
add_dependencies(MLIROffload offload-headers offload-marks)
target_include_directories(MLIROffload
  PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>"
  PRIVATE .)
target_include_directories(MLIROffload SYSTEM
  PUBLIC "$<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>"
    "$<BUILD_INTERFACE:${CMAKE_CURRENT_BINARY_DIR}>")
target_link_libraries(MLIROffload PUBLIC offload_mlir)
target_precompile_headers(MLIROffload PRIVATE PCH.h)
# Nearly all of a compilation is spent in LLVM, so ours may as well build fast.
target_compile_options(MLIROffload PRIVATE $<$<CONFIG:Release>:-O1>
  -fno-exceptions -fvisibility-inlines-hidden
  "$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>")
set(folders)
if(NOT OFFLOAD_STANDALONE)
  set(folders "OFFLOAD_LLVM_TOOLS=\"${LLVM_TOOLS_BINARY_DIR}\""
    "OFFLOAD_LLVM_LIBRARIES=\"${LLVM_LIBRARY_DIR}\"")
endif()
set_source_files_properties(Target/Toolchain.cpp PROPERTIES
  SKIP_PRECOMPILE_HEADERS ON COMPILE_DEFINITIONS
  "OFFLOAD_LLVM_VERSION=\"${LLVM_VERSION_MAJOR}.${LLVM_VERSION_MINOR}\";${folders}")

# The kernels of the array ops are text that the compiler fills in and parses.
set(kernels "${CMAKE_CURRENT_BINARY_DIR}/ArrayKernels")
file(GLOB kernel_sources CONFIGURE_DEPENDS Arrays/Kernels/*.mlir)
add_custom_command(OUTPUT "${kernels}.inc"
  COMMAND "${CMAKE_COMMAND}" -E cat ${kernel_sources} > "${kernels}.txt"
  COMMAND "${CMAKE_COMMAND}" "-DINPUT=${kernels}.txt" "-DOUTPUT=${kernels}.inc"
    -P "${PROJECT_SOURCE_DIR}/cmake/Embed.cmake"
  DEPENDS ${kernel_sources} VERBATIM)
target_sources(MLIROffload PRIVATE "${kernels}.inc")

# The omptarget runtime is bitcode that the compiler links into each module.
set(shim "${CMAKE_CURRENT_BINARY_DIR}/OmpTargetShim")
file(GLOB shim_sources ABI/*.h Runtime/Core/*.h Runtime/OmpTarget/*)
add_custom_command(OUTPUT "${shim}.inc"
  COMMAND "${OFFLOAD_CLANGXX}" -std=c++17 -Os -Wall -fPIC -fno-exceptions
    -fno-strict-aliasing -U_FORTIFY_SOURCE -emit-llvm -c -o "${shim}.bc"
    "-I${CMAKE_CURRENT_SOURCE_DIR}"
    "${CMAKE_CURRENT_SOURCE_DIR}/Runtime/OmpTarget/Shim.cpp"
  COMMAND "${CMAKE_COMMAND}" "-DINPUT=${shim}.bc" "-DOUTPUT=${shim}.inc"
    -P "${PROJECT_SOURCE_DIR}/cmake/Embed.cmake"
  DEPENDS ${shim_sources} VERBATIM)
target_sources(MLIROffload PRIVATE "${shim}.inc")
# Never built: it tells editors and linters how to read the shim.
add_library(offload_shim OBJECT EXCLUDE_FROM_ALL Runtime/OmpTarget/Shim.cpp)
target_include_directories(offload_shim PRIVATE .)

add_library(offload_omptarget INTERFACE)
add_library(offload::omptarget ALIAS offload_omptarget)
set_target_properties(offload_omptarget PROPERTIES EXPORT_NAME omptarget)
target_link_libraries(offload_omptarget INTERFACE
  "${LLVM_LIBRARY_DIR}/libomptarget.so" "${LLVM_LIBRARY_DIR}/libomp.so")

# Distributions ship MLIR's C API as archives alone, so this exports its core too.
file(GLOB sources CONFIGURE_DEPENDS CAPI/*.cpp)
add_library(OffloadCAPI SHARED ${sources})
add_library(offload::CAPI ALIAS OffloadCAPI)
set_target_properties(OffloadCAPI PROPERTIES EXPORT_NAME CAPI
  CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
target_include_directories(OffloadCAPI
  PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>" PRIVATE .)
if(NOT OFFLOAD_STANDALONE)
  target_include_directories(OffloadCAPI SYSTEM
    INTERFACE "$<BUILD_INTERFACE:${MLIR_INCLUDE_DIRS}>")
endif()
target_compile_options(OffloadCAPI PRIVATE -fno-exceptions)
target_link_libraries(OffloadCAPI PUBLIC offload_runtime PRIVATE MLIROffload
  "-Wl,--whole-archive,${LLVM_LIBRARY_DIR}/libMLIRCAPIIR.a,--no-whole-archive")
