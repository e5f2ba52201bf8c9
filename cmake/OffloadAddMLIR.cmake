# offload_add_mlir(TARGET FILE [NAME name] [RUNTIME stream|omptarget]
#                  [OPTIONS flags...])
#
# Compiles FILE with offload-compile and links it into TARGET, whose sources
# can include "<name>.h" to call its public functions. NAME defaults to FILE's
# name without the extension.
function(offload_add_mlir target file)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "NAME;RUNTIME" "OPTIONS")
  get_filename_component(source "${file}" ABSOLUTE)
  if(NOT arg_NAME)
    get_filename_component(arg_NAME "${file}" NAME_WLE)
  endif()
  if(NOT arg_RUNTIME)
    set(arg_RUNTIME stream)
  endif()
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}.offload")
  file(MAKE_DIRECTORY "${folder}")
  foreach(output "${folder}/${arg_NAME}.o" "${folder}/${arg_NAME}.h")
    add_custom_command(OUTPUT "${output}"
      COMMAND offload::compile "${source}" --runtime=${arg_RUNTIME}
        ${arg_OPTIONS} -o "${output}"
      DEPENDS "${source}" offload::compile offload::MLIROffload VERBATIM)
    target_sources(${target} PRIVATE "${output}")
  endforeach()
  target_include_directories(${target} PRIVATE "${folder}")
  if(arg_RUNTIME STREQUAL "omptarget")
    target_link_libraries(${target} PRIVATE offload::omptarget)
  else()
    target_link_libraries(${target} PRIVATE offload::runtime)
  endif()
endfunction()
