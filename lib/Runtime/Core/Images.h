//===- Images.h - Reading a module's device images --------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_RUNTIME_CORE_IMAGES_H
#define OFFLOAD_LIB_RUNTIME_CORE_IMAGES_H

#include "ABI/ABI.h"

#include <string>
#include <string_view>
#include <vector>

namespace offloadrt {

struct Image {
  /// A value of LLVM's `ImageKind`.
  unsigned kind;
  std::string_view triple, arch, bytes;
  /// Its place in the module.
  uint32_t index;
};

std::vector<Image> readImages(const abi::Module &module);

/// Names the module's architectures, for a message.
std::string listArchitectures(const abi::Module &module);

} // namespace offloadrt

#endif // OFFLOAD_LIB_RUNTIME_CORE_IMAGES_H
