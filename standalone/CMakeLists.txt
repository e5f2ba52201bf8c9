# What a standalone build has in place of LLVM's shared libraries and programs.
# The tools and the linker are launchers of functions in libOffloadCAPI.

# offload_add_launcher(TARGET SOURCE): SOURCE's `main` goes into the library.
function(offload_add_launcher target source)
  string(MAKE_C_IDENTIFIER "mlirOffloadMain_${target}" entry)
  add_library(${target}-main OBJECT "${source}")
  target_include_directories(${target}-main PRIVATE ../lib)
  target_compile_definitions(${target}-main PRIVATE main=${entry})
  target_link_libraries(${target}-main PRIVATE MLIROffload)
  target_link_libraries(OffloadCAPI PRIVATE ${target}-main)
  add_executable(${target} Launcher.cpp)
  target_compile_definitions(${target} PRIVATE OFFLOAD_ENTRY=${entry})
  target_link_libraries(${target} PRIVATE OffloadCAPI)
  offload_seal(${target})
endfunction()

set(shipped "${PROJECT_BINARY_DIR}/lib/offload")
offload_add_launcher(offload-lld Linker.cpp)
set_target_properties(offload-lld PROPERTIES OUTPUT_NAME ld.lld
  RUNTIME_OUTPUT_DIRECTORY "${shipped}" INSTALL_RPATH "$ORIGIN/..")
target_link_libraries(OffloadCAPI PRIVATE offload_driver
  "${LLVM_LIBRARY_DIR}/liblldELF.a" "${LLVM_LIBRARY_DIR}/liblldCommon.a")

add_library(offload_runner_utils SHARED RunnerUtils.cpp
  ../lib/Runtime/Core/Print.c ../lib/Runtime/Core/MemrefCopy.c)
add_library(offload::runner_utils ALIAS offload_runner_utils)
set_target_properties(offload_runner_utils PROPERTIES EXPORT_NAME runner_utils)
target_include_directories(offload_runner_utils SYSTEM PRIVATE ${MLIR_INCLUDE_DIRS})
offload_seal(offload_runner_utils print* _mlir_ciface_* memrefCopy rtclock)

foreach(tool IN LISTS tools)
  offload_add_launcher(offload-${tool} ../tools/offload-${tool}.cpp)
  add_dependencies(offload-${tool} offload-lld offload_runner_utils)
endforeach()

# Initialising every target would link all twenty of LLVM's code generators.
set(unused ${LLVM_TARGETS_TO_BUILD})
list(REMOVE_ITEM unused AArch64 AMDGPU NVPTX X86)
set(text "")
foreach(target IN LISTS unused)
  foreach(part TargetInfo Target TargetMC AsmPrinter AsmParser)
    string(APPEND text "void LLVMInitialize${target}${part}(void) {}\n")
  endforeach()
endforeach()
file(GENERATE OUTPUT UnusedTargets.c CONTENT "${text}")
add_library(offload_unused_targets OBJECT "${CMAKE_CURRENT_BINARY_DIR}/UnusedTargets.c")
target_link_libraries(OffloadCAPI PRIVATE offload_unused_targets)

# The process may hold another MLIR, so we export its C API under names of our
# own. The copies of its headers that clients get do the renaming.
execute_process(COMMAND "${LLVM_TOOLS_BINARY_DIR}/llvm-nm" --extern-only
  --defined-only --just-symbol-name "${LLVM_LIBRARY_DIR}/libMLIRCAPIIR.a"
  OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
string(REPLACE "\n" ";" symbols "${symbols}")
list(FILTER symbols INCLUDE REGEX "^mlir[A-Z]")
set(renames "")
set(aliases "")
foreach(symbol IN LISTS symbols)
  string(APPEND renames "#define ${symbol} mlirOffload_${symbol}\n")
  string(APPEND aliases "mlirOffload_${symbol} = ${symbol};\n")
endforeach()
set(headers "${CMAKE_CURRENT_BINARY_DIR}/include")
file(GENERATE OUTPUT "${headers}/mlir-c/Names.h" CONTENT "${renames}")
foreach(name AffineExpr AffineMap BuiltinAttributes BuiltinTypes Diagnostics IR
    IntegerSet Pass Support)
  file(READ "${MLIR_INCLUDE_DIRS}/mlir-c/${name}.h" text)
  file(CONFIGURE OUTPUT "${headers}/mlir-c/${name}.h"
    CONTENT "#include \"mlir-c/Names.h\"\n@text@" @ONLY)
endforeach()
target_include_directories(OffloadCAPI INTERFACE "$<BUILD_INTERFACE:${headers}>")
file(GENERATE OUTPUT aliases.ld CONTENT "${aliases}")
target_link_options(OffloadCAPI PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/aliases.ld"
  "LINKER:--icf=safe,--no-undefined,-z,nodelete")
offload_seal(OffloadCAPI mlir*Offload* mlirGetDialectHandle__offload__ _Z*mlirOffloadMain_*)

# Compiled code calls helpers, such as those for f16, that an old libgcc lacks.
execute_process(COMMAND "${CMAKE_C_COMPILER}" --print-libgcc-file-name
  OUTPUT_VARIABLE libgcc OUTPUT_STRIP_TRAILING_WHITESPACE)
file(MAKE_DIRECTORY "${shipped}")
execute_process(COMMAND "${LLVM_TOOLS_BINARY_DIR}/llvm-objcopy" --strip-debug
  "${libgcc}" "${shipped}/libgcc.a" COMMAND_ERROR_IS_FATAL ANY)
# The math libraries are optional: without them, a toolkit's are used.
foreach(file nvvm/libdevice/libdevice.10.bc lib/amdgcn/bitcode/ocml.bc)
  if(EXISTS "${LLVM_INSTALL_PREFIX}/${file}")
    file(COPY "${LLVM_INSTALL_PREFIX}/${file}" DESTINATION "${shipped}")
  endif()
endforeach()
# For host code that uses the `omp` dialect, and programs of release 0.1.
configure_file("${LLVM_LIBRARY_DIR}/libomp.so" "${PROJECT_BINARY_DIR}/lib" COPYONLY)

if(NOT OFFLOAD_INSTALL)
  return()
endif()
include(GNUInstallDirs)
install(TARGETS offload-lld DESTINATION "${CMAKE_INSTALL_LIBDIR}/offload"
  COMPONENT offload-compiler)
install(DIRECTORY "${shipped}" DESTINATION "${CMAKE_INSTALL_LIBDIR}"
  COMPONENT offload-compiler PATTERN ld.lld EXCLUDE)
install(TARGETS offload_runner_utils EXPORT offloadTargets COMPONENT offload-runtime)
install(FILES "${PROJECT_BINARY_DIR}/lib/libomp.so" TYPE LIB COMPONENT offload-runtime)
install(DIRECTORY "${headers}/" TYPE INCLUDE COMPONENT offload-dev)
set(licences "${CMAKE_INSTALL_DATAROOTDIR}/doc/offload")
install(FILES NOTICE DESTINATION "${licences}" COMPONENT offload-runtime)
# utils/conda.sh gathers these.
install(DIRECTORY "${LLVM_INSTALL_PREFIX}/share/offload-licences/"
  DESTINATION "${licences}" COMPONENT offload-runtime OPTIONAL)
