find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
nanobind_add_module(offload_python NOMINSIZE NB_SUPPRESS_WARNINGS ${sources})
target_link_libraries(offload_python PRIVATE offload::CAPI)
add_dependencies(offload_python offload_runtime)
if(OFFLOAD_STANDALONE)
  offload_seal(offload_python PyInit__native)
  add_dependencies(offload_python offload-lld offload_runner_utils)
endif()

# With build/python on PYTHONPATH, the package runs from its sources.
set(package "${CMAKE_CURRENT_BINARY_DIR}/mlir_offload")
set_target_properties(offload_python PROPERTIES
  OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY "${package}")
file(MAKE_DIRECTORY "${package}")
file(GLOB entries CONFIGURE_DEPENDS mlir_offload/*)
list(FILTER entries EXCLUDE REGEX "__pycache__$")
foreach(entry IN LISTS entries)
  get_filename_component(name "${entry}" NAME)
  file(CREATE_LINK "${entry}" "${package}/${name}" SYMBOLIC)
endforeach()

# An installed package is also a prefix, with bin/, include/ and lib/.
if(SKBUILD)
  set_target_properties(offload_python PROPERTIES INSTALL_RPATH "$ORIGIN/lib")
  install(TARGETS offload_python LIBRARY DESTINATION .)
  foreach(tool offload-compile offload-run offload-opt offload-lsp-server)
    configure_file(tool.in scripts/${tool} @ONLY)
    install(PROGRAMS "${CMAKE_CURRENT_BINARY_DIR}/scripts/${tool}"
      DESTINATION "${SKBUILD_SCRIPTS_DIR}")
  endforeach()
  file(GLOB licences "${NB_DIR}/../nanobind-*.dist-info/licenses/*")
  install(FILES ${licences} "${NB_DIR}/ext/robin_map/include/tsl/robin_map.h"
    DESTINATION share/doc/offload/nanobind)
endif()
