//===- Hip.h - Finding AMD's HIP library, and its GPUs ----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The compiler and the runtime must see the same GPUs.

#ifndef OFFLOAD_LIB_ABI_HIP_H
#define OFFLOAD_LIB_ABI_HIP_H

#include <cstdlib>
#include <dlfcn.h>
#include <string>

namespace offloadrt::hip {

/// The library gives one of these if the machine has no GPU for it.
constexpr int noDevice = 100, invalidDevice = 101;

/// What `hipGetDeviceProperties` fills in. Since version 6, HIP's header has
/// that name stand for another function, but the library keeps this one.
struct alignas(8) Properties {
  char before[396];
  char arch[256];
  char after[140];

  /// The target that suits the GPU, without features such as ":xnack-".
  std::string getTarget() const {
    std::string name(arch);
    return name.substr(0, name.find(':'));
  }
};

/// Null if there is none. One that the process has loaded comes first, since
/// the caller's streams and memory mean nothing to another.
inline void *openLibrary() {
  constexpr const char *names[] = {"libamdhip64.so.7", "libamdhip64.so.6"};
  for (const char *name : {names[0], names[1], "libamdhip64.so"})
    if (void *library = dlopen(name, RTLD_NOW | RTLD_NOLOAD))
      return library;
  const char *root = std::getenv("ROCM_PATH");
  std::string installed = std::string(root && *root ? root : "/opt/rocm");
  for (const std::string &folder : {std::string(), installed + "/lib/"})
    for (const char *name : names)
      if (void *library = dlopen((folder + name).c_str(), RTLD_NOW))
        return library;
  return nullptr;
}

} // namespace offloadrt::hip

#endif // OFFLOAD_LIB_ABI_HIP_H
