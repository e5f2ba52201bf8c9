//===- Deallocate.cpp - Freeing what bufferization allocated --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A block frees what it owns, unless its terminator hands that on. A flag goes
// with each buffer through loops and branches, and says who owns it then.

#include "Import/Linalg/Deallocate.h"

#include "Analysis/Accesses.h"
#include "Analysis/Kernels.h"
#include "Dialect/Flow.h"
#include "Dialect/Values.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

using namespace mlir;
using namespace mlir::offload;

namespace {

/// A buffer that a block frees if `flag` is true.
struct Owned {
  Value buffer, flag;
  /// It may be the same as any of these, itself among them.
  Values kin;
};
using OwnedList = SmallVector<Owned, 4>;

class Deallocator {
public:
  explicit Deallocator(ModuleOp module) : symbols(module) {}

  /// Finds which results of functions are their callers' to free. Call it
  /// first.
  void study(func::FuncOp function);
  /// Gives a flag for each buffer that the terminator takes.
  Values visit(Block &block, OwnedList owned = {});

private:
  enum class Origin : uint8_t { Fresh, FreshOrArgument, Other };
  Origin findOrigin(Value value, DenseSet<Value> &seen);
  Origin findOrigin(func::CallOp call, unsigned result);

  /// Whether the use may free the buffer, or keep its address.
  bool takesOver(OpOperand &use);
  bool mayEscape(Value buffer);

  void addResults(Operation *op, OwnedList &owned);
  Operation *addFlags(Operation *op);
  void release(Block &block, const Owned &each, MutableArrayRef<Value> flags);

  SymbolTable symbols;
  DenseMap<Operation *, SmallVector<Origin, 1>> origins;
  DenseMap<Value, bool> takenOver;
  /// The frees that it has made, which leave other owners be.
  DenseSet<Operation *> frees;
};

} // namespace

static Values getBuffers(ValueRange values) {
  return llvm::filter_to_vector<6>(
      values, [](Value value) { return isa<MemRefType>(value.getType()); });
}

/// Whether its result is all of its operand.
static bool isReshape(Operation *op) {
  return isa_and_nonnull<memref::CastOp, memref::ExpandShapeOp,
                         memref::CollapseShapeOp, memref::ReshapeOp>(op);
}

static Value stripReshapes(Value buffer) {
  while (isReshape(buffer.getDefiningOp()))
    buffer = buffer.getDefiningOp()->getOperand(0);
  return buffer;
}

static bool isTemporary(Operation *op) {
  return isa_and_nonnull<memref::AllocOp>(op) && !hasRole(op, Role::Original);
}

static bool isStructured(Operation *op) {
  return isa<scf::IfOp, scf::ForOp, scf::WhileOp, scf::IndexSwitchOp>(op) ||
         (isa<scf::ExecuteRegionOp>(op) && op->getRegion(0).hasOneBlock());
}

bool Deallocator::takesOver(OpOperand &use) {
  Operation *user = use.getOwner();
  if (frees.contains(user))
    return false;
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
  forEachUseOfViews(parameter,
                    [&](OpOperand &inner) { takes |= takesOver(inner); });
  return takenOver[parameter] = takes;
}

bool Deallocator::mayEscape(Value buffer) {
  bool escapes = false;
  forEachUseOfViews(buffer, [&](OpOperand &use) {
    escapes |= takesOver(use);
    for (Operation *op = use.getOwner();
         op && !op->isAncestor(buffer.getParentBlock()->getParentOp());
         op = op->getParentOp())
      escapes |= op->getName().getDialectNamespace() == "async";
  });
  return escapes;
}

Deallocator::Origin Deallocator::findOrigin(func::CallOp call,
                                            unsigned result) {
  auto callee = symbols.lookup<func::FuncOp>(call.getCallee());
  if (!callee)
    return Origin::Other;
  study(callee);
  return origins[callee][result];
}

Deallocator::Origin Deallocator::findOrigin(Value value,
                                            DenseSet<Value> &seen) {
  value = stripReshapes(value);
  Operation *op = value.getDefiningOp(),
            *owner = op ? op : value.getParentBlock()->getParentOp();
  if (!seen.insert(value).second)
    return Origin::Fresh;
  // Only a buffer with a rank can be compared with a result.
  if (isa<func::FuncOp>(owner))
    return isa<MemRefType>(value.getType()) ? Origin::FreshOrArgument
                                            : Origin::Other;
  Values sources;
  Origin origin =
      isTemporary(op) || isStructured(owner) ? Origin::Fresh : Origin::Other;
  if (auto call = dyn_cast<func::CallOp>(owner)) {
    origin = findOrigin(call, cast<OpResult>(value).getResultNumber());
    if (origin == Origin::FreshOrArgument) {
      origin = Origin::Fresh;
      sources = getBuffers(call.getOperands());
    }
  } else if (isStructured(owner) && !isa<LoopLikeOpInterface>(owner)) {
    for (Region &region : owner->getRegions())
      sources.push_back(region.front().getTerminator()->getOperand(
          cast<OpResult>(value).getResultNumber()));
  } else if (isStructured(owner)) {
    sources = getBuffers(owner->getOperands());
    for (Region &region : owner->getRegions())
      sources.append(getBuffers(region.front().getTerminator()->getOperands()));
  }
  for (Value source : sources)
    origin = std::max(origin, findOrigin(source, seen));
  return origin != Origin::Other && mayEscape(value) ? Origin::Other : origin;
}

void Deallocator::study(func::FuncOp function) {
  // A recursive call finds the pessimistic answer.
  if (!origins.try_emplace(function, function.getNumResults(), Origin::Other)
           .second ||
      !function.getBody().hasOneBlock())
    return;
  for (auto [index, result] :
       llvm::enumerate(function.front().getTerminator()->getOperands())) {
    DenseSet<Value> seen;
    Origin origin = isa<MemRefType>(result.getType()) ? findOrigin(result, seen)
                                                      : Origin::Other;
    origins[function][index] = origin;
  }
}

/// Whether the two share memory. Their addresses would count as a use by the
/// host.
static Value emitIsSame(Emitter &emit, Value a, Value b) {
  auto strip = [](Value buffer) {
    Value whole = stripReshapes(buffer);
    return isa<MemRefType>(whole.getType()) ? whole : buffer;
  };
  a = strip(a);
  b = strip(b);
  if (cast<MemRefType>(a.getType()).getMemorySpace() !=
      cast<MemRefType>(b.getType()).getMemorySpace())
    return emit.boolean(false);
  if (a == b ||
      (isTemporary(a.getDefiningOp()) && isTemporary(b.getDefiningOp())))
    return emit.boolean(a == b);
  return emit.negate(DisjointOp::create(emit, emit.getI1Type(), a, b));
}

/// Only then can `emitIsSame` tell it from others.
static Value emitIsComparable(Emitter &emit, Value buffer) {
  auto type = cast<MemRefType>(buffer.getType());
  Value isSo = emit.boolean(isTransferable(type) && !type.getMemorySpace());
  for (Value size : emit.dims(buffer))
    isSo = emit.both(isSo, emit.gt(size, 0));
  return isSo;
}

Operation *Deallocator::addFlags(Operation *op) {
  Emitter emit(op);
  OperationState state(op->getLoc(), op->getName(), op->getOperands(),
                       op->getResultTypes(), op->getAttrs());
  state.operands.append(getBuffers(op->getOperands()).size(),
                        emit.boolean(false));
  state.types.append(getBuffers(op->getResults()).size(), emit.getI1Type());
  for (Region &region : op->getRegions()) {
    Block &block = region.front();
    OwnedList owned;
    Values given = getBuffers(block.getArguments());
    for (Value buffer : given)
      owned.push_back(
          {buffer, block.addArgument(emit.getI1Type(), op->getLoc()), given});
    Values flags = visit(block, owned);
    block.getTerminator()->insertOperands(
        block.getTerminator()->getNumOperands(), flags);
  }
  for (Region &region : op->getRegions())
    state.addRegion()->takeBody(region);
  Operation *flagged = emit.OpBuilder::create(state);
  IRRewriter(op).replaceOp(
      op, flagged->getResults().take_front(op->getNumResults()));
  return flagged;
}

void Deallocator::addResults(Operation *op, OwnedList &owned) {
  Emitter emit(op);
  if (isStructured(op) && !getBuffers(op->getResults()).empty() &&
      contains<memref::AllocOp, func::CallOp>(op)) {
    op = addFlags(op);
    Values buffers = getBuffers(op->getResults());
    for (auto [buffer, flag] :
         llvm::zip(buffers, op->getResults().take_back(buffers.size())))
      owned.push_back({buffer, flag, buffers});
    return;
  }
  for (Region &region : op->getRegions())
    for (Block &block : region)
      visit(block);
  emit.setInsertionPointAfter(op);
  Values buffers = getBuffers(op->getResults());
  if (isTemporary(op))
    owned.push_back({buffers[0], emit.boolean(true), buffers});
  auto call = dyn_cast<func::CallOp>(op);
  for (auto [index, buffer] : llvm::enumerate(call ? buffers : Values())) {
    Origin origin = findOrigin(call, cast<OpResult>(buffer).getResultNumber());
    if (origin == Origin::Other)
      continue;
    Values others(ArrayRef(buffers).take_front(index));
    if (origin == Origin::FreshOrArgument)
      others.append(getBuffers(call.getOperands()));
    Value isOwn =
        others.empty() ? emit.boolean(true) : emitIsComparable(emit, buffer);
    for (Value other : others)
      isOwn = emit.both(isOwn, emit.negate(emitIsSame(emit, buffer, other)));
    owned.push_back({buffer, isOwn, buffers});
  }
}

void Deallocator::release(Block &block, const Owned &each,
                          MutableArrayRef<Value> flags) {
  Operation *end = block.getTerminator(), *last = each.flag.getDefiningOp();
  SetVector<Value> handedOn;
  bool isLost = false, isWhole = true;
  auto isElsewhere = [&](Value next) {
    Operation *op = next.getDefiningOp();
    auto call = dyn_cast_or_null<func::CallOp>(op);
    if (call && findOrigin(call, cast<OpResult>(next).getResultNumber()) ==
                    Origin::Fresh)
      return true;
    return !block.findAncestorOpInBlock(
        op ? *op : *next.getParentBlock()->getParentOp());
  };
  for (Value buffer : each.kin) {
    isLost |= mayEscape(buffer);
    forEachUseOfViews(
        buffer,
        [&](OpOperand &use) {
          Operation *user = block.findAncestorOpInBlock(*use.getOwner());
          isLost |= !user || user->getNumSuccessors();
          if (user == end)
            handedOn.insert(use.get());
          else if (user && (!last || last->isBeforeInBlock(user)))
            last = user;
          // Whoever gets a part of it cannot free it.
          if (use.getOwner()->hasTrait<OpTrait::IsTerminator>()) {
            Operation *source = stripReshapes(use.get()).getDefiningOp();
            isWhole &= !source || isStructured(source) ||
                       isa<memref::AllocOp, func::CallOp>(source);
          }
        },
        isElsewhere);
  }
  if (isLost || isFalse(each.flag) || (!handedOn.empty() && !isWhole))
    return;
  Emitter emit(each.buffer.getLoc(), !handedOn.empty() ? end
                                     : last            ? last->getNextNode()
                                                       : &block.front());
  Value isLeft = each.flag;
  for (auto [next, flag] : llvm::zip(getBuffers(end->getOperands()), flags)) {
    if (!handedOn.contains(next) || isFalse(isLeft))
      continue;
    Value isSame = emitIsSame(emit, each.buffer, next);
    if (!isTrue(isSame) && !isFalse(isSame))
      isLeft = emit.both(isLeft, emitIsComparable(emit, each.buffer));
    flag = emit.either(flag, emit.both(isLeft, isSame));
    isLeft = emit.both(isLeft, emit.negate(isSame));
  }
  if (getBuffers(handedOn.getArrayRef()).size() < handedOn.size() ||
      isFalse(isLeft))
    return;
  auto free = [&] {
    frees.insert(memref::DeallocOp::create(emit, each.buffer));
  };
  if (isTrue(isLeft))
    free();
  else
    emit.ifThen(isLeft, free);
}

Values Deallocator::visit(Block &block, OwnedList owned) {
  for (Operation *op : llvm::to_vector(llvm::make_pointer_range(block)))
    addResults(op, owned);
  if (!block.mightHaveTerminator())
    return {};
  Emitter emit(block.getTerminator());
  Values flags = getBuffers(block.getTerminator()->getOperands());
  for (Value &flag : flags)
    flag = emit.boolean(false);
  for (const Owned &each : owned)
    release(block, each, flags);
  return flags;
}

void offload::freeTemporaries(ModuleOp module) {
  Deallocator deallocator(module);
  for (auto function : module.getOps<func::FuncOp>())
    deallocator.study(function);
  deallocator.visit(*module.getBody());
}
