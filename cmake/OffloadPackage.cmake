# `cpack` makes a tarball, and a .deb if the build uses Debian's LLVM.

set(CPACK_GENERATOR TGZ)
if(LLVM_LIBRARY_DIR STREQUAL "/usr/lib/llvm-22/lib")
  list(APPEND CPACK_GENERATOR DEB)
endif()
set(CPACK_PACKAGE_FILE_NAME
  "offload-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_PACKAGE_CONTACT "The offload developers" CACHE STRING
  "The maintainer of the packages")
set(CPACK_PACKAGE_DESCRIPTION
  "Compiles kernels on plain memrefs for NVIDIA GPUs, AMD GPUs and the CPU.
It places the transfers, and checks that no thread races with another or
indexes out of bounds.")
set(CPACK_RESOURCE_FILE_LICENSE "${PROJECT_SOURCE_DIR}/LICENSE")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
# dpkg-shlibdeps misses libLLVM, which it finds through a link. Nor can it see
# that the compiler runs a C++ driver to link, and that CPU kernels use libomp.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "clang-22 | g++, libllvm22, libomp-22-dev")
# For AMD targets, and for the omptarget runtime.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "lld-22, liboffload-22")
# For the C and C++ APIs, and for the plugin.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libmlir-22-dev, llvm-22-dev, mlir-22-tools")

include(CPack)
