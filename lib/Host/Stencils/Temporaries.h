//===- Temporaries.h - Buffers that only a chain sees -----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_HOST_STENCILS_TEMPORARIES_H
#define OFFLOAD_HOST_STENCILS_TEMPORARIES_H

#include "Host/Stencils/Chain.h"

namespace mlir::offload {

/// Marks the fields that nothing reads after these ops, which it replaces.
void markTemporaries(Chain &chain, ArrayRef<Operation *> ops);

/// Moves the buffers that each iteration allocates and frees out of a loop, so
/// that a trace sees them as it does any other. That lengthens their lives, so
/// they move back unless they are kept.
class HoistedBuffers {
public:
  explicit HoistedBuffers(Operation *loop);
  ~HoistedBuffers();

  void markTemporaries(Chain &chain) const;
  void keep();

private:
  /// Each op, and the one that it came before.
  SmallVector<std::pair<Operation *, Operation *>> moved;
};

} // namespace mlir::offload

#endif // OFFLOAD_HOST_STENCILS_TEMPORARIES_H
