//===- Weigh.cpp - Where a function's nests run ---------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Import/Loops/Weigh.h"

#include "Analysis/Accesses.h"
#include "Analysis/Kernels.h"
#include "Dialect/Copier.h"
#include "Dialect/Values.h"

using namespace mlir;
using namespace mlir::offload;

void offload::launchFeeders(Attempts attempts) {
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
  DenseSet<Value> wanted;
  for (const auto &attempt : llvm::reverse(attempts)) {
    auto written = llvm::map_to_vector(attempt->written, getUnderlyingBuffer);
    bool pays = isTrue(attempt->isLarge) && isTrue(attempt->isWide);
    attempt->feeds = !pays && llvm::any_of(written, [&](Value buffer) {
      return wanted.contains(buffer);
    }) && llvm::all_of(written, isTemporary);
    if (!pays && !attempt->feeds)
      continue;
    wanted.insert_range(written);
    wanted.insert_range(llvm::map_range(attempt->read, getUnderlyingBuffer));
  }
}

/// Whether its data may stay on the device from one run to the next.
static bool mayRepeat(Operation *op) {
  return op->getParentOfType<LoopLikeOpInterface>();
}

void offload::weigh(func::FuncOp function, Attempts attempts) {
  auto uses = SymbolTable::getSymbolUses(function, function->getParentOp());
  if (attempts.empty() || !function.getBody().hasOneBlock() ||
      contains<LaunchOp, ToOp>(function) || !uses ||
      llvm::any_of(*uses, [](SymbolTable::SymbolUse use) {
        return mayRepeat(use.getUser());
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
    if (!own || !threads || mayRepeat(attempt->source))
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
