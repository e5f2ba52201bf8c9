# offload_add_mlir(TARGET FILE [NAME name] [RUNTIME stream|omptarget] [STATIC]
#                  [OPTIONS flags...])
#
# Compiles FILE with offload-compile and links it into TARGET, whose sources
# can include "<name>.h" to call its public functions. NAME defaults to FILE's
# name without the extension. STATIC links the stream runtime's archive.
function(offload_add_mlir target file)
  cmake_parse_arguments(PARSE_ARGV 2 arg "STATIC" "NAME;RUNTIME" "OPTIONS")
  get_filename_component(source "${file}" ABSOLUTE)
  if(NOT DEFINED arg_NAME)
    get_filename_component(arg_NAME "${file}" NAME_WLE)
  endif()
  if(NOT DEFINED arg_RUNTIME)
    set(arg_RUNTIME stream)
  endif()
  _offload_check_arguments()
  set_property(TARGET ${target} APPEND PROPERTY OFFLOAD_NAMES "${arg_NAME}")

  get_target_property(folder ${target} BINARY_DIR)
  string(APPEND folder "/${target}.offload")
  set(object "${folder}/${arg_NAME}.o")
  set(outputs "${object}" "${folder}/${arg_NAME}.h")
  foreach(output IN LISTS outputs)
    add_custom_command(OUTPUT "${output}"
      COMMAND "${CMAKE_COMMAND}" -E make_directory "${folder}"
      COMMAND offload::compile "${source}" --runtime=${arg_RUNTIME}
        ${arg_OPTIONS} -o "${output}"
      DEPENDS "${source}" offload::compile VERBATIM COMMAND_EXPAND_LISTS)
  endforeach()
  # A target runs only the custom commands of its own directory.
  get_target_property(home ${target} SOURCE_DIR)
  if(NOT home STREQUAL CMAKE_CURRENT_SOURCE_DIR)
    string(MAKE_C_IDENTIFIER "${target}_${arg_NAME}_mlir" step)
    add_custom_target(${step} DEPENDS ${outputs})
    add_dependencies(${target} ${step})
  endif()
  target_sources(${target} PRIVATE ${outputs})
  target_include_directories(${target} PRIVATE "${folder}")
  set_source_files_properties(${outputs} TARGET_DIRECTORY ${target}
    PROPERTIES GENERATED ON)
  # The object's language picks the linker of a target with no other source.
  set(language CXX)
  if(CMAKE_C_COMPILER_LOADED)
    set(language C)
  endif()
  set_source_files_properties("${object}" TARGET_DIRECTORY ${target}
    PROPERTIES EXTERNAL_OBJECT ON LANGUAGE ${language})

  set(runtime offload::runtime)
  if(arg_RUNTIME STREQUAL "omptarget")
    set(runtime offload::omptarget)
  elseif(arg_STATIC)
    set(runtime offload::runtime_static)
  endif()
  # Unlike target_link_libraries, this suits a caller who uses either signature.
  get_target_property(type ${target} TYPE)
  foreach(library ${runtime} offload::runner_utils)
    set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES ${library})
    if(type STREQUAL "STATIC_LIBRARY")
      set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES
        "$<LINK_ONLY:${library}>")
    endif()
  endforeach()
endfunction()

# Reads the variables of offload_add_mlir.
function(_offload_check_arguments)
  if(TARGET ${target})
    get_target_property(type ${target} TYPE)
    get_property(names TARGET ${target} PROPERTY OFFLOAD_NAMES)
  endif()
  list(REMOVE_ITEM arg_KEYWORDS_MISSING_VALUES OPTIONS)
  if(NOT TARGET ${target})
    set(problem "there is no target '${target}'")
  elseif(NOT type MATCHES "^(EXECUTABLE|(STATIC|SHARED|MODULE)_LIBRARY)$")
    set(problem "'${target}' is an ${type}, which cannot hold an object file")
  elseif(DEFINED arg_UNPARSED_ARGUMENTS)
    set(problem "unknown argument '${arg_UNPARSED_ARGUMENTS}'")
  elseif(arg_KEYWORDS_MISSING_VALUES)
    set(problem "${arg_KEYWORDS_MISSING_VALUES} needs a value")
  elseif(NOT arg_RUNTIME MATCHES "^(stream|omptarget)$")
    set(problem "unknown runtime '${arg_RUNTIME}'; expected stream or omptarget")
  elseif(arg_STATIC AND arg_RUNTIME STREQUAL "omptarget")
    set(problem "only the stream runtime can be STATIC")
  elseif(arg_RUNTIME STREQUAL "omptarget" AND NOT TARGET offload::omptarget)
    set(problem "LLVM's libomptarget is not installed")
  elseif(arg_OPTIONS MATCHES "(^|;)--?runtime")
    set(problem "choose the runtime with RUNTIME, not in OPTIONS")
  elseif(arg_NAME IN_LIST names)
    set(problem "'${target}' already has a '${arg_NAME}'; give another NAME")
  else()
    return()
  endif()
  message(FATAL_ERROR "offload_add_mlir: ${problem}")
endfunction()

# Defines offload::runner_utils. MLIR lowers ops such as vector.print and a
# strided memref.copy to calls into these libraries. They load all of LLVM, so
# a program keeps them only if it calls them.
function(_offload_add_runner_utils folder version)
  if(TARGET offload::runner_utils)
    return()
  endif()
  set(libraries)
  foreach(name mlir_runner_utils mlir_c_runner_utils mlir_float16_utils)
    if(EXISTS "${folder}/lib${name}.so.${version}")
      list(APPEND libraries "${folder}/lib${name}.so.${version}")
    endif()
  endforeach()
  add_library(offload::runner_utils INTERFACE IMPORTED GLOBAL)
  target_link_libraries(offload::runner_utils INTERFACE
    -Wl,--push-state,--as-needed ${libraries} -Wl,--pop-state)
endfunction()
