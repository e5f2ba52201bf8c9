//===- Threads.h - A thread's place in its block and grid -------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_DIALECT_THREADS_H
#define OFFLOAD_LIB_DIALECT_THREADS_H

#include "Dialect/Emitter.h"

namespace mlir::offload {

/// A shuffle stays among this many threads, however wide the hardware is.
constexpr int64_t shuffleLanes = 32;

/// The three ids as one number, x fastest.
template <typename Id, typename Extent>
Value emitFlatId(Emitter &emit) {
  Value number = emit.id<Id>(2);
  for (unsigned axis : {1, 0})
    number =
        emit.add(emit.mul(number, emit.id<Extent>(axis)), emit.id<Id>(axis));
  return number;
}

template <typename Extent>
Value emitVolume(Emitter &emit) {
  return emit.mul(emit.mul(emit.id<Extent>(0), emit.id<Extent>(1)),
                  emit.id<Extent>(2));
}

/// The thread's number within its block.
inline Value emitThreadNumber(Emitter &emit) {
  return emitFlatId<gpu::ThreadIdOp, gpu::BlockDimOp>(emit);
}

/// How many threads the block has.
inline Value emitBlockSize(Emitter &emit) {
  return emitVolume<gpu::BlockDimOp>(emit);
}

inline MemRefType getWorkgroupType(ArrayRef<int64_t> shape, Type element) {
  return MemRefType::get(
      shape, element, MemRefLayoutAttrInterface(),
      gpu::AddressSpaceAttr::get(element.getContext(),
                                 gpu::AddressSpace::Workgroup));
}

} // namespace mlir::offload

#endif // OFFLOAD_LIB_DIALECT_THREADS_H
