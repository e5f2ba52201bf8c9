find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
nanobind_add_module(offload_python NOMINSIZE NB_SUPPRESS_WARNINGS ${sources})
target_link_libraries(offload_python PRIVATE offload::CAPI)
add_dependencies(offload_python offload_runtime)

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

# The compiler looks for the runtime in its own folder.
if(SKBUILD)
  set(shipped offload_python OffloadCAPI MLIROffload offload_runtime)
  set_target_properties(${shipped} PROPERTIES
    INSTALL_RPATH "$ORIGIN;${LLVM_LIBRARY_DIR}")
  install(TARGETS ${shipped} LIBRARY DESTINATION mlir_offload COMPONENT python)
endif()
