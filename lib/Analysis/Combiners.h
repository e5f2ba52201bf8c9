//===- Combiners.h - How a reduction combines values ------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_ANALYSIS_COMBINERS_H
#define OFFLOAD_LIB_ANALYSIS_COMBINERS_H

#include "Dialect/Emitter.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::offload {

using Values = SmallVector<Value>;

/// The most elements of which each thread may have accumulators of its own, and
/// whose float sums repeat from run to run.
constexpr int64_t maxOwnKeys = 1024;

/// Whether a `reduce` region may have more.
bool isLarge(RegionType region);

/// The elements of a buffer, numbered in row-major order, are its *keys*.
Value countKeys(Emitter &emit, Value buffer);
Value toKey(Emitter &emit, ValueRange indices, ValueRange sizes);
Values fromKey(Emitter &emit, Value key, ValueRange sizes);

/// The value that leaves any other unchanged, and the op itself.
Value emitIdentity(Emitter &emit, arith::AtomicRMWKind kind, Type type);
Value emitIdentity(Emitter &emit, CombineAttr combine, Type type);
Value emitCombine(Emitter &emit, arith::AtomicRMWKind kind, Value a, Value b);

/// The kind of an associative op on two scalars, whatever its rounding.
std::optional<arith::AtomicRMWKind> getKind(Operation *op);

/// Whether the order of its operands can change its result.
bool rounds(arith::AtomicRMWKind kind);

/// Whether every target has atomics on the type.
bool hasAtomics(Type type);

/// Says that the order of a sum or product of floats is open.
void allowReordering(Operation *combiner);

/// A load, an associative op on its result alone, and a store to the same
/// place.
struct UpdateInPlace {
  static std::optional<UpdateInPlace> match(memref::StoreOp store);
  memref::LoadOp load;
  Operation *combiner;
};

/// Regions of a kernel that are combined together, and how.
class Reduction {
public:
  /// Those of the kernel's `reduce` and `combine` regions.
  static std::vector<Reduction> findAll(KernelOp kernel);
  /// The one that has this parameter. `kind` is for a region of another
  /// strategy.
  static Reduction of(Value region,
                      std::optional<arith::AtomicRMWKind> kind = {});

  ArrayRef<Value> getRegions() const { return regions; }
  RegionType getType(unsigned index = 0) const {
    return cast<RegionType>(regions[index].getType());
  }
  SmallVector<Type> getElementTypes() const;
  /// Null unless the strategy is `combine`.
  CombineAttr getFunctionAttr() const;

  std::optional<arith::AtomicRMWKind> getKind() const { return kind; }
  bool commutes() const;
  /// Whether an atomic op can update a key.
  bool isAtomic() const;

  Values emitIdentity(Emitter &emit) const;
  Values emitCombine(Emitter &emit, ValueRange a, ValueRange b) const;
  void emitAtomic(Emitter &emit, Value value, Value buffer,
                  ValueRange indices) const;

private:
  SmallVector<Value, 2> regions;
  std::optional<arith::AtomicRMWKind> kind;
};

/// Whether a reduction of the kernel depends on the order of its threads.
bool hasOrderedReduction(KernelOp kernel);

/// Copies a block without effects, and gives what it yields. It divides by 1
/// where it would trap.
Values emitPureBlock(Emitter &emit, Block &block, ValueRange arguments,
                     IRMapping mapping = {});

} // namespace mlir::offload

#endif // OFFLOAD_LIB_ANALYSIS_COMBINERS_H
