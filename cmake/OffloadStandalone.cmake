# A standalone build links LLVM's archives into libOffloadCAPI, so that what it
# installs needs only glibc. standalone/ holds the parts that only it has.

# MLIR's own package insists on shared libraries that we have no use for.
find_package(LLVM REQUIRED CONFIG HINTS "${MLIR_DIR}/../llvm"
  /usr/lib/llvm-22/lib/cmake/llvm)
set(MLIR_INCLUDE_DIRS ${LLVM_INCLUDE_DIRS})
foreach(name MLIRIR lldELF)
  if(NOT EXISTS "${LLVM_LIBRARY_DIR}/lib${name}.a")
    message(FATAL_ERROR "OFFLOAD_STANDALONE needs the archives of MLIR and lld, "
      "but there is no ${LLVM_LIBRARY_DIR}/lib${name}.a")
  endif()
endforeach()

# lld takes archives in any order, and only the members that are used.
file(GLOB llvm_libraries "${LLVM_LIBRARY_DIR}/libMLIR*.a"
  "${LLVM_LIBRARY_DIR}/libLLVM*.a" "${LLVM_LIBRARY_DIR}/libPolly*.a")
foreach(name z zstd)
  find_library(OFFLOAD_ARCHIVE_${name} lib${name}.a REQUIRED
    HINTS "${LLVM_LIBRARY_DIR}")
  list(APPEND llvm_libraries "${OFFLOAD_ARCHIVE_${name}}")
endforeach()
list(APPEND llvm_libraries rt dl pthread)
add_link_options(-fuse-ld=lld)

set(OFFLOAD_LINK_FLAGS -fuse-ld=lld)
file(GLOB sysroot "${LLVM_INSTALL_PREFIX}/*-conda-linux-gnu/sysroot")
if(sysroot)
  # Its default configuration has programs look for libraries in the toolchain.
  list(APPEND OFFLOAD_LINK_FLAGS --no-default-config "--sysroot=${sysroot}")
endif()

# offload_seal(TARGET [SYMBOL...]) gives TARGET a private C++ library. It then
# exports only the SYMBOLs, which are patterns of a version script.
function(offload_seal target)
  target_link_options(${target} PRIVATE ${OFFLOAD_LINK_FLAGS} -static-libstdc++
    "LINKER:--as-needed,--gc-sections,--strip-all,-O2,-z,noexecstack")
  if(ARGN)
    set(script "${PROJECT_BINARY_DIR}/${target}.map")
    file(GENERATE OUTPUT "${script}" CONTENT "{ global: ${ARGN}; local: *; };\n")
    target_link_options(${target} PRIVATE "LINKER:--version-script=${script}")
    set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS "${script}")
  endif()
endfunction()

# Joins the objects in `list` and a private C++ library into one object, which any
# C compiler can link, and puts that in the list.
function(offload_seal_objects list pattern)
  set(object "${CMAKE_CURRENT_BINARY_DIR}/Sealed.o")
  add_custom_command(OUTPUT "${object}"
    COMMAND "${CMAKE_CXX_COMPILER}" ${OFFLOAD_LINK_FLAGS} -r -o "${object}"
      -Wl,--force-group-allocation ${${list}} -l:libstdc++.a
    COMMAND "${LLVM_TOOLS_BINARY_DIR}/llvm-objcopy" --strip-debug --wildcard
      "--keep-global-symbol=${pattern}" "${object}"
    DEPENDS ${${list}} VERBATIM COMMAND_EXPAND_LISTS)
  set(${list} "${object}" PARENT_SCOPE)
endfunction()
