//===- SharedLoops.cpp - Loops whose iterations may run at once -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Analysis/SharedLoops.h"
#include "Analysis/Combiners.h"
#include "Analysis/Kernels.h"

#include "Analysis/Loops.h"
#include "Dialect/Divisions.h"
#include "Dialect/Values.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace mlir::offload;

using Kind = arith::AtomicRMWKind;

/// How the op combines something into this operand, if its order is open.
static std::optional<Kind> getOpenKind(OpOperand &use) {
  Operation *op = use.getOwner();
  std::optional<Kind> kind = getKind(op);
  if (isa<arith::SubIOp, arith::SubFOp>(op) && use.getOperandNumber() == 0 &&
      op->getResult(0).getType().isIntOrIndexOrFloat())
    kind = isa<arith::SubIOp>(op) ? Kind::addi : Kind::addf;
  if (kind && rounds(*kind) &&
      !arith::bitEnumContainsAll(cast<arith::ArithFastMathInterface>(op)
                                     .getFastMathFlagsAttr()
                                     .getValue(),
                                 arith::FastMathFlags::reassoc))
    return std::nullopt;
  return kind;
}

/// Follows a carried value to the loop's yield. Each value on the way must be
/// that value combined with terms that do not depend on it.
static std::optional<Kind> findKind(scf::ForOp loop, unsigned position) {
  std::optional<Kind> kind;
  SetVector<Value> partials;
  partials.insert(loop.getRegionIterArg(position));
  // What must turn out to be partial results, and what must not.
  SmallVector<Value> joined = {loop.getYieldedValues()[position]}, terms;
  for (size_t i = 0; i < partials.size(); ++i) {
    for (OpOperand &use : Value(partials[i]).getUses()) {
      Operation *op = use.getOwner(), *parent = op->getParentOp();
      unsigned at = use.getOperandNumber();
      bool yields = isa<scf::YieldOp>(op);
      auto inner = dyn_cast<scf::ForOp>(yields ? parent : op);
      if (inner == loop) {
        if (at != position)
          return std::nullopt;
      } else if (inner && (yields || at >= inner.getNumControlOperands())) {
        at -= yields ? 0 : inner.getNumControlOperands();
        partials.insert(inner.getRegionIterArg(at));
        partials.insert(inner.getResult(at));
        joined.append({inner.getInitArgs()[at], inner.getYieldedValues()[at]});
      } else if (auto branch = dyn_cast<scf::IfOp>(parent); branch && yields) {
        partials.insert(branch.getResult(at));
        joined.append({branch.thenYield().getOperand(at),
                       branch.elseYield().getOperand(at)});
      } else if (isa<arith::SelectOp>(op) && at > 0) {
        partials.insert(op->getResult(0));
        llvm::append_range(joined, op->getOperands().drop_front());
      } else if (std::optional<Kind> own = getOpenKind(use);
                 own && own == kind.value_or(*own)) {
        kind = own;
        partials.insert(op->getResult(0));
        terms.push_back(op->getOperand(1 - at));
      } else {
        return std::nullopt;
      }
    }
  }
  auto isPartial = [&](Value value) { return partials.contains(value); };
  if (!llvm::all_of(joined, isPartial) || llvm::any_of(terms, isPartial))
    return std::nullopt;
  return kind;
}

static std::optional<SharedLoop::Total> findTotal(scf::ForOp loop,
                                                  unsigned position) {
  Value carried = loop.getRegionIterArg(position);
  auto combine = loop.getYieldedValues()[position].getDefiningOp<CombineOp>();
  if (!combine) {
    std::optional<Kind> kind = findKind(loop, position);
    return kind ? std::optional(SharedLoop::Total{*kind}) : std::nullopt;
  }
  SetVector<Value> captured;
  getUsedValuesDefinedAbove(combine.getRegion(), captured);
  if (combine.getLhs() != carried || !carried.hasOneUse() ||
      !combine->hasOneUse() || !getPackedBits(carried.getType()) ||
      !llvm::all_of(captured, [&](Value value) {
        return loop.isDefinedOutsideOfLoop(value);
      }))
    return std::nullopt;
  return SharedLoop::Total{Kind::addi, combine};
}

/// Whether the value is the same throughout the loop.
static bool isFixed(scf::ForOp loop, Value value, unsigned depth = 0) {
  Operation *op = value.getDefiningOp();
  return loop.isDefinedOutsideOfLoop(value) ||
         (op && depth < 4 && isPure(op) && !op->getNumRegions() &&
          llvm::all_of(
              op->getOperands(),
              [&](Value operand) {
                return isFixed(loop, operand, depth + 1);
              }));
}

bool SharedLoop::sweeps(const Access &access, size_t dimension) const {
  if (getConstantIntValue(loop.getStep()) != 1 ||
      divergence.varies(access.memref))
    return false;
  for (auto [dim, index] : llvm::enumerate(access.indices)) {
    auto [factor, rest] = splitIndex(loop, index);
    if (factor != (dim == dimension) ||
        llvm::any_of(rest.terms,
                     [&](auto term) { return divergence.varies(term.first); }))
      return false;
  }
  return true;
}

std::optional<SharedLoop::Key> SharedLoop::findKey(Value buffer) const {
  // With a larger stride, an index could wrap round to an earlier one.
  constexpr int64_t most = 256;
  int64_t step = getConstantIntValue(loop.getStep()).value_or(most + 1);
  std::optional<SmallVector<Key, 1>> common;
  for (const Access &access : accesses) {
    if (getUnderlyingBuffer(access.memref) != buffer)
      continue;
    SmallVector<Key, 1> keys;
    for (auto [dim, index] : llvm::enumerate(access.indices)) {
      auto [factor, rest] = splitIndex(loop, index);
      Key key = {access.memref, dim, factor, rest};
      bool isOneToOne =
          factor % 2 || (factor && std::abs(factor) <= most && step <= most);
      if (isOneToOne && access.extents[dim] == 1 && !access.offsets &&
          isFixed(loop, access.memref) && !mayRepeatElements(access.memref) &&
          llvm::all_of(rest.terms,
                       [&](auto term) { return isFixed(loop, term.first); }) &&
          (!common || llvm::is_contained(*common, key)))
        keys.push_back(key);
    }
    common = keys;
  }
  return common && !common->empty() ? std::optional(common->front())
                                    : std::nullopt;
}

bool SharedLoop::findChain() {
  constexpr int64_t maxOps = 24, maxBytes = 40;
  totals.clear();
  Block *body = loop.getBody();
  SetVector<Operation *> found;
  auto addUsers = [&](ValueRange values) {
    for (Value value : values)
      for (Operation *user : value.getUsers())
        found.insert(body->findAncestorOpInBlock(*user));
  };
  addUsers(loop.getRegionIterArgs());
  for (size_t i = 0; i < found.size(); ++i)
    addUsers(found[i]->getResults());
  found.insert(body->getTerminator());
  // A product that may become part of a fused multiply-add must stay one.
  for (auto product : body->getOps<arith::MulFOp>())
    if (arith::bitEnumContainsAll(product.getFastmath(),
                                  arith::FastMathFlags::contract) &&
        llvm::any_of(product->getUsers(),
                     [&](Operation *user) {
                       return isa<arith::AddFOp, arith::SubFOp>(user) &&
                              found.contains(user);
                     }) &&
        product->hasOneUse())
      found.insert(product);
  int64_t ops = 0, bytes = 0;
  bool fits = true;
  for (Operation &op : *body) {
    if (!found.contains(&op))
      continue;
    chain.insert(&op);
    op.walk([&](Operation *inner) {
      ++ops;
      fits &= canSpeculate(inner) && !isa<LoopLikeOpInterface>(inner);
      for (Value operand : inner->getOperands()) {
        Operation *source = operand.getDefiningOp();
        bool isOwn = operand.getParentBlock() != body
                         ? !loop.isDefinedOutsideOfLoop(operand)
                     : source ? found.contains(source)
                              : operand != loop.getInductionVar();
        if (!isOwn && !(loop.isDefinedOutsideOfLoop(operand) &&
                        matchPattern(operand, m_Constant())))
          terms.insert(operand);
      }
    });
  }
  Values staged(loop.getResults());
  llvm::append_range(staged, terms);
  for (Value value : staged)
    fits = fits && value.getType().isIntOrIndexOrFloat();
  for (Value term : fits ? terms.getArrayRef() : ArrayRef<Value>())
    bytes += getElementBytes(term.getType());
  return fits && ops <= maxOps && bytes && bytes <= maxBytes;
}

std::optional<SharedLoop> SharedLoop::match(scf::ForOp loop) {
  if (getIntegerWidth(loop.getInductionVar()) > 64)
    return std::nullopt;
  SharedLoop shared(loop);
  for (unsigned position : llvm::seq(loop.getNumResults()))
    if (std::optional<Total> total = findTotal(loop, position))
      shared.totals.push_back(*total);
  if (shared.totals.size() < loop.getNumResults() && !shared.findChain())
    return std::nullopt;
  SetVector<Value> written;
  WalkResult walk = loop.walk([&](Operation *op) -> WalkResult {
    std::optional<Access> access = getAccess(op);
    if (!access)
      return success(isa<InBoundsOp, RequireOp, memref::AllocaOp>(op) ||
                     op->hasTrait<OpTrait::HasRecursiveMemoryEffects>() ||
                     isMemoryEffectFree(op));
    shared.accesses.push_back(*access);
    if (access->writes)
      written.insert(getUnderlyingBuffer(access->memref));
    return success(!access->isAtomic());
  });
  auto isApart = [&](Value buffer) {
    if (auto alloca = buffer.getDefiningOp<memref::AllocaOp>())
      return loop->isAncestor(alloca);
    auto region = dyn_cast<RegionType>(buffer.getType());
    return region && region.getPartition().isExclusive() &&
           shared.findKey(buffer);
  };
  // An iteration past the end skips what writes shared memory, and would go on
  // with stale variables.
  auto writesBoth = [&](const Access &access) {
    auto alloca =
        getUnderlyingBuffer(access.memref).getDefiningOp<memref::AllocaOp>();
    Operation *outer =
        alloca && access.writes
            ? alloca->getBlock()->findAncestorOpInBlock(*access.op)
            : nullptr;
    return outer && writesShared(outer);
  };
  if (walk.wasInterrupted() || !llvm::all_of(written, isApart) ||
      llvm::any_of(shared.accesses, writesBoth))
    return std::nullopt;
  return shared;
}

bool offload::writesShared(Operation *op) {
  return op
      ->walk([](Operation *inner) -> WalkResult {
        std::optional<Access> access = getAccess(inner);
        return failure(access ? access->writes &&
                                    !getUnderlyingBuffer(access->memref)
                                         .getDefiningOp<memref::AllocaOp>()
                              : isa<ContributeOp>(inner));
      })
      .wasInterrupted();
}
