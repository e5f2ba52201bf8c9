# The install rules, in three components:
#   offload-runtime   what a compiled program needs
#   offload-compiler  the tools, and the libraries that compile
#   offload-dev       headers and the CMake package

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/offload")

set(tools offload-compile offload-run offload-opt offload-lsp-server)
file(RELATIVE_PATH bin_to_lib
  "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
set_target_properties(${tools} PROPERTIES INSTALL_RPATH "$ORIGIN/${bin_to_lib}")
set_target_properties(OffloadCAPI PROPERTIES INSTALL_RPATH "$ORIGIN")

if(OFFLOAD_STANDALONE)
  set(config standalone/offloadConfig.cmake.in)
  set(exports offloadTargets)
  set(compiler ${tools} OffloadCAPI)
  install(DIRECTORY include/offload-c TYPE INCLUDE COMPONENT offload-dev)
  install(DIRECTORY include/offload/Runtime COMPONENT offload-dev
    DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/offload")
else()
  set(config cmake/offloadConfig.cmake.in)
  set(exports offloadTargets offloadMLIRTargets)
  set(compiler ${tools} OffloadPlugin)
  set_target_properties(MLIROffload OffloadPlugin PROPERTIES INSTALL_RPATH "$ORIGIN")
  set_property(TARGET ${compiler} MLIROffload OffloadCAPI APPEND PROPERTY
    INSTALL_RPATH "${LLVM_LIBRARY_DIR}")
  set_target_properties(offload_mlir PROPERTIES EXPORT_NAME mlir)
  # A project in C links with a driver that leaves out the C++ library.
  set(cxx_library ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
  list(FILTER cxx_library INCLUDE REGEX "^(std)?c\\+\\+")
  target_link_libraries(offload_runtime_static
    INTERFACE "$<INSTALL_INTERFACE:${cxx_library}>")
  # These are apart because they are of no use without MLIR's headers.
  install(TARGETS MLIROffload OffloadCAPI offload_mlir
    EXPORT offloadMLIRTargets COMPONENT offload-compiler
    INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
  install(DIRECTORY "${PROJECT_SOURCE_DIR}/include/" "${PROJECT_BINARY_DIR}/include/"
    DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}" COMPONENT offload-dev
    FILES_MATCHING PATTERN *.h PATTERN *.h.inc PATTERN Strategy.td PATTERN Step.td
    PATTERN CMakeFiles EXCLUDE)
endif()

install(TARGETS offload_runtime EXPORT offloadTargets COMPONENT offload-runtime
  INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
# offload-compile links programs with the archive.
install(TARGETS ${compiler} offload_runtime_static
  EXPORT offloadTargets COMPONENT offload-compiler
  LIBRARY DESTINATION "${CMAKE_INSTALL_LIBDIR}" COMPONENT offload-compiler
  INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(FILES "${PROJECT_SOURCE_DIR}/LICENSE" COMPONENT offload-runtime
  DESTINATION "${CMAKE_INSTALL_DATAROOTDIR}/doc/offload" RENAME copyright)

configure_package_config_file(${config}
  cmake/offloadConfig.cmake INSTALL_DESTINATION "${package_dir}"
  PATH_VARS CMAKE_INSTALL_INCLUDEDIR)
# A later release serves every client of an earlier one.
write_basic_package_version_file(
  "${PROJECT_BINARY_DIR}/cmake/offloadConfigVersion.cmake"
  COMPATIBILITY AnyNewerVersion)
install(FILES cmake/OffloadAddMLIR.cmake
  "${PROJECT_BINARY_DIR}/cmake/offloadConfig.cmake"
  "${PROJECT_BINARY_DIR}/cmake/offloadConfigVersion.cmake"
  DESTINATION "${package_dir}" COMPONENT offload-dev)
foreach(set IN LISTS exports)
  install(EXPORT ${set} NAMESPACE offload:: DESTINATION "${package_dir}"
    COMPONENT offload-dev)
endforeach()
