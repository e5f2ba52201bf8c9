//===- Weigh.cpp - Where a function's nests run ---------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Import/Loops/Weigh.h"

#include "Analysis/Accesses.h"
#include "Analysis/Kernels.h"
#include "Dialect/Copier.h"
#include "Dialect/Values.h"

using namespace mlir;
using namespace mlir::offload;

/// At the function's start: whether a nest will launch for its size, as far as
/// that is known there, or an argument is on a device.
static Value emitIsBusy(func::FuncOp function, Attempts attempts) {
  Emitter emit(function.getLoc(), function.getContext());
  emit.setInsertionPointToStart(&function.front());
  if (llvm::any_of(attempts, [](const auto &attempt) {
        return isTrue(attempt->isLarge) && isTrue(attempt->isWide);
      }))
    return emit.boolean(true);
  Copier copier(emit,
                [&](Operation *op) { return function->isProperAncestor(op); });
  Value isBusy = emit.boolean(false);
  for (const auto &attempt : attempts)
    if (Value isLarge = copier.copy(attempt->isLarge),
        isWide = copier.copy(attempt->isWide);
        isLarge && isWide)
      isBusy = emit.either(isBusy, emit.both(isLarge, isWide));
  auto buffers = llvm::filter_to_vector(
      ValueRange(function.getArguments()), [](Value argument) {
        auto type = dyn_cast<MemRefType>(argument.getType());
        return type && isTransferable(type) && !type.getMemorySpace();
      });
  if (buffers.empty())
    return isBusy;
  return emit.either(isBusy, Value(LocateOp::create(emit, emit.getI1Type(),
                                                    emit.getI1Type(), buffers)
                                       .getOnDevice()));
}

void offload::launchFeeders(func::FuncOp function, Attempts attempts) {
  // The ops of a nest, and of its copy, that use each buffer are its own.
  DenseSet<Operation *> nests;
  for (const auto &attempt : attempts)
    nests.insert_range(
        std::array{attempt->source, attempt->source->getPrevNode()});
  auto isTemporary = [&](Value buffer) {
    bool isSeen = !buffer.getDefiningOp<memref::AllocOp>();
    if (!isSeen)
      forEachUseOfViews(buffer, [&](OpOperand &use) {
        Operation *user = use.getOwner(), *at = user;
        while (at && !nests.contains(at))
          at = at->getParentOp();
        isSeen |=
            !at && !isMemoryEffectFree(user) && !isa<memref::DeallocOp>(user);
      });
    return !isSeen;
  };
  Value isBusy;
  for (const auto &attempt : attempts) {
    if ((isTrue(attempt->isLarge) && isTrue(attempt->isWide)) ||
        !llvm::all_of(llvm::map_range(attempt->written, getUnderlyingBuffer),
                      isTemporary))
      continue;
    isBusy = isBusy ? isBusy : emitIsBusy(function, attempts);
    if (!isFalse(isBusy))
      attempt->feeds = isBusy;
  }
}

/// Whether the block always calls a function of another module, which may touch
/// any buffer, and so brings all back to the host.
static bool callsOut(Block &block, DenseSet<Operation *> &seen) {
  return llvm::any_of(block.getOps<CallOpInterface>(), [&](auto call) {
    auto callee = dyn_cast_or_null<FunctionOpInterface>(call.resolveCallable());
    return callee && seen.insert(callee).second &&
           (callee.isExternal() || callsOut(callee.front(), seen));
  });
}

/// Whether the data of a call may stay on the device until it is made again.
static bool mayStay(Operation *call) {
  DenseSet<Operation *> seen;
  return call->getParentOfType<LoopLikeOpInterface>() &&
         !callsOut(*call->getBlock(), seen);
}

void offload::weigh(func::FuncOp function, Attempts attempts) {
  auto uses = SymbolTable::getSymbolUses(function, function->getParentOp());
  if (attempts.empty() || !function.getBody().hasOneBlock() ||
      contains<LaunchOp, ToOp>(function) || !uses ||
      llvm::any_of(*uses, [](SymbolTable::SymbolUse use) {
        return mayStay(use.getUser());
      }))
    return;
  Block entry;
  Emitter emit(function.getLoc(), function.getContext());
  emit.setInsertionPointToEnd(&entry);
  Copier copier(emit,
                [&](Operation *op) { return function->isProperAncestor(op); });
  Value work = emit.index(0), longest = work, bytes = work;
  // What is written may have to cross both ways.
  llvm::MapVector<Value, int64_t> crossings;
  for (const auto &attempt : attempts) {
    Value own = copier.copy(attempt->work),
          threads = copier.copy(attempt->threads);
    if (!own || !threads ||
        attempt->source->getParentOfType<LoopLikeOpInterface>())
      return;
    work = emit.add(work, own);
    longest = emit.add(longest, emit.div(own, emit.max(threads, 1)));
    for (Value buffer : attempt->read)
      crossings.try_emplace(getUnderlyingBuffer(buffer), 1);
    for (Value buffer : attempt->written)
      crossings[getUnderlyingBuffer(buffer)] = 2;
  }
  SmallVector<Value> buffers;
  for (auto [buffer, count] : crossings) {
    auto type = dyn_cast<MemRefType>(buffer.getType());
    if (!llvm::is_contained(function.getArguments(), buffer) || !type ||
        !isTransferable(type))
      continue;
    Value size = emit.index(count * getElementBytes(type.getElementType()));
    for (Value extent : emit.dims(buffer))
      size = emit.mul(size, extent);
    bytes = emit.add(bytes, size);
    buffers.push_back(buffer);
  }
  Value device =
      WeighOp::create(emit, emit.getIndexType(), work, longest, bytes, buffers);
  function.front().getOperations().splice(function.front().begin(),
                                          entry.getOperations());
  for (const auto &attempt : attempts)
    attempt->device = device;
}
