//===- Link.h - Linking code for a host -------------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_TARGET_HOST_LINK_H
#define OFFLOAD_LIB_TARGET_HOST_LINK_H

#include "Target/Toolchain.h"

namespace mlir::offload {

enum class Linked {
  /// Kernels, in a shared object that needs nothing of the program's.
  Image,
  Shared,
  Executable
};

/// Links `object`, and those of `libraries` that it needs, by the names that
/// `findLibrary` takes. `flags` are for a compiler's driver.
llvm::Expected<std::string> linkForHost(StringRef object, StringRef triple,
                                        Linked kind,
                                        ArrayRef<StringRef> libraries,
                                        ArrayRef<std::string> flags = {});

} // namespace mlir::offload

#endif // OFFLOAD_LIB_TARGET_HOST_LINK_H
