//===- Deallocate.cpp - Freeing what bufferization allocated --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Import/Linalg/Deallocate.h"

#include "Analysis/Accesses.h"
#include "Analysis/Kernels.h"
#include "Dialect/Emitter.h"

#include "Dialect/Flow.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

using namespace mlir;
using namespace mlir::offload;

namespace {

class Deallocator {
public:
  explicit Deallocator(ModuleOp module) : symbols(module) {}

  void visit(Operation *op) {
    for (Value result : op->getResults()) {
      if (!isFresh(result) || countEscapes(result))
        continue;
      Emitter emit(op->getLoc(), findLastUse(result)->getNextNode());
      memref::DeallocOp::create(emit, result);
    }
  }

  /// If each round makes a new buffer for the next, that one frees it.
  void visitCarried(scf::ForOp loop) {
    SmallVector<unsigned> renewed;
    // Whether the loop frees each first buffer too, which nothing else uses.
    Values owned;
    Emitter emit(loop);
    for (auto [index, first, carried, next] :
         llvm::enumerate(loop.getInitArgs(), loop.getRegionIterArgs(),
                         loop.getYieldedValues())) {
      Value made = stripCasts(next), start = stripCasts(first);
      if (made.getParentBlock() != loop.getBody() || !isFresh(made) ||
          countEscapes(made, loop) != 1 || countEscapes(carried))
        continue;
      renewed.push_back(index);
      owned.push_back(emit.boolean(
          start.getParentBlock() == loop->getBlock() && isFresh(start) &&
          llvm::count(llvm::map_range(loop.getInitArgs(), stripCasts), start) ==
              1 &&
          isSpentBy(start, loop)));
    }
    if (renewed.empty())
      return;
    IRRewriter rewriter(loop);
    loop = cast<scf::ForOp>(*loop.replaceWithAdditionalYields(
        rewriter, owned, /*replaceInitOperandUsesInLoop=*/false,
        [&](OpBuilder &builder, Location loc, ArrayRef<BlockArgument>) {
          return Values(owned.size(), Emitter(loc, builder).boolean(true));
        }));
    auto release = [&](Value buffer, Value isOwned, Operation *after) {
      emit.setInsertionPointAfter(after);
      emit.ifThen(isOwned, [&] { memref::DeallocOp::create(emit, buffer); });
    };
    for (auto [index, flag] :
         llvm::zip(renewed, llvm::seq(loop.getNumResults() - owned.size(),
                                      size_t(loop.getNumResults())))) {
      if (Value last = loop.getResult(index); !countEscapes(last))
        release(last, loop.getResult(flag), findLastUse(last));
      release(loop.getRegionIterArg(index), loop.getRegionIterArg(flag),
              loop.getBody()->getTerminator()->getPrevNode());
    }
  }

private:
  /// A call's result is no view of its arguments if the callee has just made
  /// it.
  void forEachUse(Value buffer, function_ref<void(OpOperand &)> visit) {
    forEachUseOfViews(buffer, visit, [&](Value next) {
      return next.getDefiningOp<func::CallOp>() && isFresh(next);
    });
  }

  /// Whether the buffer is only set up, and then handed to the loop.
  bool isSpentBy(Value buffer, scf::ForOp loop) {
    bool isSpent = true;
    forEachUseOfViews(
        buffer,
        [&](OpOperand &use) {
          Operation *user =
              loop->getBlock()->findAncestorOpInBlock(*use.getOwner());
          isSpent &=
              use.getOwner() == loop
                  ? stripCasts(use.get()) == buffer
                  : user && user->isBeforeInBlock(loop) && !takesOver(use);
        },
        [&](Value next) {
          return next.getDefiningOp() == loop ||
                 next.getParentBlock() == loop.getBody();
        });
    return isSpent;
  }

  /// The last op of its block that may touch the buffer, so that the next
  /// temporary can have its memory.
  Operation *findLastUse(Value buffer) {
    Operation *last = buffer.getDefiningOp();
    forEachUse(buffer, [&](OpOperand &use) {
      Operation *user =
          last->getBlock()->findAncestorOpInBlock(*use.getOwner());
      if (last->isBeforeInBlock(user))
        last = user;
    });
    return last;
  }

  /// Whether the use may free the buffer, or keep its address.
  bool takesOver(OpOperand &use) {
    Operation *user = use.getOwner();
    auto call = dyn_cast<CallOpInterface>(user);
    if (!call)
      return isa<memref::DeallocOp, memref::ReallocOp,
                 memref::ExtractAlignedPointerAsIndexOp,
                 UnrealizedConversionCastOp>(user) ||
             (isa<memref::StoreOp>(user) && use.getOperandNumber() == 0);
    auto callee =
        isa<func::CallOp>(user)
            ? symbols.lookup<func::FuncOp>(cast<func::CallOp>(user).getCallee())
            : nullptr;
    // By upstream's convention, an external function only borrows.
    if (!callee || callee.isExternal())
      return !callee;
    Value parameter = callee.getArgument(use.getOperandNumber());
    auto [known, isNew] = takenOver.try_emplace(parameter, true);
    if (!isNew)
      return known->second;
    bool takes = false;
    forEachUse(parameter, [&](OpOperand &inner) { takes |= takesOver(inner); });
    return takenOver[parameter] = takes;
  }

  /// Counts the uses through which the buffer may be freed, or leave its block.
  /// It leaves out the uses of what `loop` gives.
  unsigned countEscapes(Value buffer, scf::ForOp loop = {}) {
    unsigned count = 0;
    DenseSet<OpOperand *> later;
    for (Value result : loop ? loop.getResults() : ValueRange())
      forEachUse(result, [&](OpOperand &use) { later.insert(&use); });
    forEachUse(buffer, [&](OpOperand &use) {
      if (later.contains(&use))
        return;
      Operation *local =
          buffer.getParentBlock()->findAncestorOpInBlock(*use.getOwner());
      count += !local || local->hasTrait<OpTrait::IsTerminator>() ||
               local->getName().getDialectNamespace() == "async" ||
               takesOver(use);
    });
    return count;
  }

  /// Whether it is a new buffer that nothing else owns.
  bool isFresh(Value value) {
    Operation *op = value.getDefiningOp();
    if (isa_and_nonnull<memref::AllocOp>(op))
      return !hasRole(op, Role::Original);
    auto call = dyn_cast_or_null<func::CallOp>(op);
    auto callee =
        call ? symbols.lookup<func::FuncOp>(call.getCallee()) : nullptr;
    if (!callee || !callee.getBody().hasOneBlock() ||
        !isa<MemRefType>(value.getType()) || !active.insert(callee).second)
      return false;
    Value returned = stripCasts(callee.front().getTerminator()->getOperand(
        cast<OpResult>(value).getResultNumber()));
    bool fresh = isFresh(returned) && countEscapes(returned) == 1;
    active.erase(callee);
    return fresh;
  }

  SymbolTable symbols;
  DenseSet<Operation *> active;
  DenseMap<Value, bool> takenOver;
};

} // namespace

void offload::freeTemporaries(ModuleOp module) {
  Deallocator deallocator(module);
  module.walk([&](Operation *op) { deallocator.visit(op); });
  module.walk([&](scf::ForOp loop) { deallocator.visitCarried(loop); });
}
