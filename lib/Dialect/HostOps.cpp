//===- HostOps.cpp - Launches and transfers -------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Dialect/Values.h"
#include "offload/Dialect/Offload.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMTypes.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/PatternMatch.h"

using namespace mlir;
using namespace mlir::offload;

/// Looks through casts that only forget something about a buffer.
static LogicalResult foldCasts(Operation *op, PatternRewriter &rewriter) {
  bool changed = false;
  for (OpOperand &operand : op->getOpOperands()) {
    auto castOp = operand.get().getDefiningOp<memref::CastOp>();
    if (!castOp)
      continue;
    auto from = dyn_cast<MemRefType>(castOp.getSource().getType());
    auto to = dyn_cast<MemRefType>(castOp.getType());
    if (!from || !to || !isAtLeastAsStatic(from, to) ||
        llvm::any_of(from.getStridesAndOffset().first, [](int64_t stride) {
          return stride < 0 && ShapedType::isStatic(stride);
        }))
      continue;
    rewriter.modifyOpInPlace(op, [&] { operand.set(castOp.getSource()); });
    changed = true;
  }
  return success(changed);
}

//===----------------------------------------------------------------------===//
// Launches
//===----------------------------------------------------------------------===//

void LaunchOp::build(OpBuilder &builder, OperationState &state, KernelOp kernel,
                     ValueRange args, ValueRange threads) {
  build(builder, state, kernel.getName(), args, threads, /*grid=*/{},
        /*block=*/{}, /*sharedBytes=*/{}, /*device=*/{});
}

LogicalResult LaunchOp::verify() {
  if (!getThreads().empty() && !getGrid().empty())
    return emitOpError("takes 'threads' or 'grid', not both");
  if (getThreads().size() > 3 || getGrid().size() > 3 || getBlock().size() > 3)
    return emitOpError("has at most three axes");
  for (auto [index, type] : llvm::enumerate(getArgs().getTypes())) {
    auto emitError = [&, index = index]() -> InFlightDiagnostic {
      return emitOpError("argument ") << index << ": ";
    };
    if (isa<UnrankedMemRefType>(type))
      return emitError() << "a memref must be ranked; cast it first";
    if (auto memref = dyn_cast<MemRefType>(type))
      if (failed(verifyBuffer(memref, emitError)))
        return failure();
  }
  return success();
}

LogicalResult LaunchOp::verifySymbolUses(SymbolTableCollection &symbols) {
  auto kernel =
      symbols.lookupNearestSymbolFrom<KernelOp>(*this, getKernelAttr());
  if (!kernel)
    return emitOpError() << getKernelAttr() << " is not an offload.kernel";
  ArrayRef<Type> parameters = kernel.getArgumentTypes();
  if (parameters.size() != getArgs().size())
    return emitOpError("passes ")
           << getArgs().size() << " arguments, but " << getKernelAttr()
           << " takes " << parameters.size();
  for (auto [index, actual, parameter] :
       llvm::enumerate(getArgs().getTypes(), parameters)) {
    auto region = dyn_cast<RegionType>(parameter);
    auto formal = region ? region.getBuffer() : dyn_cast<MemRefType>(parameter);
    auto buffer = dyn_cast<MemRefType>(actual);
    if (formal ? buffer && isAtLeastAsStatic(buffer, formal)
               : actual == parameter)
      continue;
    InFlightDiagnostic error = emitOpError("argument ")
                               << index << " has type " << actual
                               << ", which does not fit " << parameter;
    error.attachNote(kernel.getLoc()) << "the kernel is here";
    return error;
  }
  return success();
}

LogicalResult LaunchOp::canonicalize(LaunchOp op, PatternRewriter &rewriter) {
  if (llvm::any_of(op.getThreads(), isZeroInteger) ||
      llvm::any_of(op.getGrid(), isZeroInteger)) {
    rewriter.eraseOp(op);
    return success();
  }
  return foldCasts(op, rewriter);
}

LogicalResult
LaunchExternalOp::verifySymbolUses(SymbolTableCollection &symbols) {
  auto callee =
      symbols.lookupNearestSymbolFrom<func::FuncOp>(*this, getCalleeAttr());
  if (!callee)
    return emitOpError() << getCalleeAttr() << " is not a func.func";
  SmallVector<Type> passed = llvm::to_vector(getInputs().getTypes());
  llvm::append_range(passed, getOutputs().getTypes());
  ArrayRef<Type> taken = callee.getArgumentTypes();
  if (callee.getNumResults() || taken.size() != passed.size() + 1 ||
      !isa<LLVM::LLVMPointerType>(taken.front()))
    return emitOpError() << getCalleeAttr()
                         << " must take a stream as !llvm.ptr, then "
                         << passed.size() << " arguments, and have no results";
  for (auto [actual, formal] : llvm::zip(passed, taken.drop_front())) {
    auto buffer = dyn_cast<MemRefType>(actual);
    if (buffer && failed(verifyBuffer(buffer, [&] { return emitOpError(); })))
      return failure();
    if (buffer ? !isa<LLVM::LLVMPointerType>(formal)
               : actual != formal || isa<BaseMemRefType>(actual))
      return emitOpError("cannot pass ")
             << actual << " as " << formal
             << "; a ranked memref arrives as !llvm.ptr, and a scalar as it is";
  }
  return success();
}

//===----------------------------------------------------------------------===//
// Transfers
//===----------------------------------------------------------------------===//

static LogicalResult verifyTransfer(Operation *op, ValueRange buffers) {
  if (buffers.empty())
    return op->emitOpError("needs a buffer");
  for (Type type : buffers.getTypes())
    if (failed(verifyBuffer(cast<MemRefType>(type),
                            [&] { return op->emitOpError(); })))
      return failure();
  return success();
}

LogicalResult ToOp::verify() { return verifyTransfer(*this, getBuffers()); }
LogicalResult FromOp::verify() { return verifyTransfer(*this, getBuffers()); }
LogicalResult UpdateOp::verify() { return verifyTransfer(*this, getBuffers()); }

LogicalResult ToOp::canonicalize(ToOp op, PatternRewriter &rewriter) {
  return foldCasts(op, rewriter);
}

LogicalResult FromOp::canonicalize(FromOp op, PatternRewriter &rewriter) {
  return foldCasts(op, rewriter);
}

LogicalResult UpdateOp::canonicalize(UpdateOp op, PatternRewriter &rewriter) {
  return foldCasts(op, rewriter);
}

/// A second wait for the same device has nothing to wait for.
LogicalResult SyncOp::canonicalize(SyncOp op, PatternRewriter &rewriter) {
  auto previous = dyn_cast_or_null<SyncOp>(op->getPrevNode());
  if (!previous || previous.getDevice() != op.getDevice())
    return failure();
  rewriter.eraseOp(op);
  return success();
}
