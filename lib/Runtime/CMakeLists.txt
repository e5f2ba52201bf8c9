# The stream runtime. It has no LLVM in it.
file(GLOB sources CONFIGURE_DEPENDS */*.cpp)
list(FILTER sources EXCLUDE REGEX "/OmpTarget/[^/]*$")
add_library(offload_runtime_objects OBJECT ${sources})
set_target_properties(offload_runtime_objects PROPERTIES
  CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
target_include_directories(offload_runtime_objects
  PUBLIC "${PROJECT_SOURCE_DIR}/include" "${PROJECT_SOURCE_DIR}/lib")

add_library(offload_runtime SHARED $<TARGET_OBJECTS:offload_runtime_objects>)
set(objects $<TARGET_OBJECTS:offload_runtime_objects>)
if(OFFLOAD_STANDALONE)
  offload_seal(offload_runtime offload*)
  offload_seal_objects(objects offload*)
endif()
add_library(offload_runtime_static STATIC ${objects} Core/Print.c Core/MemrefCopy.c)
add_dependencies(offload_runtime_static offload_runtime_objects)
set_target_properties(offload_runtime_static PROPERTIES
  OUTPUT_NAME offload_runtime)
# Its threads and signal handlers outlive any library that uses it.
target_link_options(offload_runtime PRIVATE "LINKER:-z,nodelete")
foreach(name runtime runtime_static)
  add_library(offload::${name} ALIAS offload_${name})
  set_target_properties(offload_${name} PROPERTIES EXPORT_NAME ${name})
  target_include_directories(offload_${name}
    INTERFACE "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>")
  target_link_libraries(offload_${name} PUBLIC Threads::Threads ${CMAKE_DL_LIBS} m)
endforeach()
