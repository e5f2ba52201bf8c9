//===- Interior.cpp - The threads away from every edge --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Host/Interior.h"

#include "Analysis/Invariants.h"
#include "Analysis/Loops.h"
#include "Safety/Simplify.h"

using namespace mlir;
using namespace mlir::offload;

using Predicate = arith::CmpIPredicate;

/// With ids below 2^48, sums of such terms stay far from overflow.
constexpr int64_t maxSize = int64_t(1) << 40, maxFactor = 1 << 10;
/// A test of an id against a larger constant is for the far edge.
constexpr int64_t maxMargin = 16;

/// A limit that makes the sum at least 0 in every iteration.
std::optional<Interior::Limit> Interior::findLimit(const Linear &sum) {
  Limit limit{0, 0, sum.constant};
  SmallVector<Value> used;
  for (auto [atom, factor] : sum.terms) {
    scf::ForOp loop = getCountedLoop(atom);
    if (std::abs(factor) > maxFactor)
      return std::nullopt;
    if (auto id = atom.getDefiningOp<gpu::GlobalIdOp>()) {
      if (limit.sign)
        return std::nullopt;
      limit.axis = unsigned(id.getDimension());
      limit.sign = factor;
    } else if (loop && !loop.getUnsignedCmp() &&
               isInvariant(loop.getLowerBound()) &&
               isInvariant(loop.getUpperBound())) {
      used.append({loop.getLowerBound(), loop.getUpperBound()});
      limit.rest =
          limit.rest + (factor > 0 ? Linear::atom(loop.getLowerBound())
                                   : Linear::atom(loop.getUpperBound()) - 1) *
                           factor;
    } else if (isInvariant(atom)) {
      used.push_back(atom);
      limit.rest = limit.rest + Linear::atom(atom) * factor;
    } else {
      return std::nullopt;
    }
  }
  if (sum.overflowed || limit.rest.overflowed || sum.constant > maxSize ||
      sum.constant < -maxSize)
    return std::nullopt;
  sizes.insert_range(used);
  return limit;
}

bool Interior::assumeAll(ArrayRef<Linear> sums) {
  SmallVector<Limit, 2> found;
  for (const Linear &sum : sums) {
    std::optional<Limit> limit = findLimit(sum);
    if (!limit)
      return false;
    found.push_back(*limit);
  }
  for (const Limit &limit : found) {
    hasTests |= limit.sign != 0;
    auto *like = llvm::find_if(limits, [&](const Limit &other) {
      return other.axis == limit.axis && other.sign == limit.sign &&
             (other.rest - limit.rest).isConstant();
    });
    if (like == limits.end())
      limits.push_back(limit);
    else
      like->rest.constant = std::min(like->rest.constant, limit.rest.constant);
  }
  return true;
}

/// Whether the sum, which has an id, is at least 0 in the middle of a launch:
/// that is far from 0, and far below any size.
std::optional<bool> Interior::guessSign(const Linear &sum) const {
  int64_t sign = 0, sizes = 0;
  for (auto [atom, factor] : sum.terms) {
    if (atom.getDefiningOp<gpu::GlobalIdOp>())
      sign = factor;
    else if (!getCountedLoop(atom) && !margins.contains(atom))
      sizes += factor;
  }
  if (!sign)
    return std::nullopt;
  sign = sign > 0 ? 1 : -1;
  bool isFarEdge = sizes ? sizes * sign < 0 : sum.constant * sign < -maxMargin;
  return isFarEdge == (sign < 0);
}

/// Whether the sum is at least 0 in the interior, which shrinks to make it so.
std::optional<bool> Interior::decide(const Linear &sum) {
  std::optional<bool> holds = guessSign(sum);
  return holds && assumeAll(*holds ? sum : sum * -1 - 1) ? holds : std::nullopt;
}

Value Interior::simplifyTest(Emitter &emit, arith::CmpIOp test) {
  Linear left = Linear::of(test.getLhs()), right = Linear::of(test.getRhs());
  Predicate predicate = test.getPredicate();
  // A floored remainder compares the signs of two values so.
  if (auto signs = test.getLhs().getDefiningOp<arith::XOrIOp>()) {
    Linear first = Linear::of(signs.getLhs());
    return predicate == Predicate::slt && isFalse(test.getRhs()) &&
                   guessSign(first) == true &&
                   assumeAll({first, Linear::of(signs.getRhs())})
               ? emit.boolean(false)
               : nullptr;
  }
  // Each side alone must not wrap either.
  if (!guessSign(left - right) || !findLimit(left) || !findLimit(right))
    return {};
  if (predicate == Predicate::eq || predicate == Predicate::ne) {
    bool isAbove = *guessSign(left - right);
    return assumeAll((isAbove ? left - right : right - left) - 1)
               ? emit.boolean(predicate == Predicate::ne)
               : nullptr;
  }
  if (predicate > Predicate::sge && !assumeAll({left, right}))
    return {};
  bool isLess = llvm::is_contained(
      {Predicate::slt, Predicate::sle, Predicate::ult, Predicate::ule},
      predicate);
  bool isStrict = llvm::is_contained(
      {Predicate::slt, Predicate::sgt, Predicate::ult, Predicate::ugt},
      predicate);
  std::optional<bool> holds =
      decide((isLess ? right - left : left - right) - isStrict);
  return holds ? emit.boolean(*holds) : nullptr;
}

Value Interior::simplify(Operation *op) {
  if (op->getNumOperands() != 2 || getIntegerWidth(op->getOperand(0)) != 64)
    return {};
  Emitter emit(op);
  if (auto test = dyn_cast<arith::CmpIOp>(op))
    return simplifyTest(emit, test);
  Linear left = Linear::of(op->getOperand(0)),
         right = Linear::of(op->getOperand(1));
  if (isa<arith::RemSIOp, arith::RemUIOp>(op)) {
    // A front end may have added the period, to keep the sum above 0.
    bool isShifted = !right.isConstant() && guessSign(left - right) == true &&
                     guessSign(left - right * 2) == false;
    Linear kept = isShifted ? left - right : left;
    // The remainder of a bare id takes a flat index apart, and is no rule.
    if (guessSign(kept) != true || guessSign(right - kept - 1) != true ||
        kept.isAtom() || !assumeAll({kept, right - kept - 1}))
      return {};
    return isShifted ? emit.sub(op->getOperand(0), op->getOperand(1))
                     : op->getOperand(0);
  }
  if (!isa<arith::MinSIOp, arith::MaxSIOp>(op) || !guessSign(left - right) ||
      !findLimit(left) || !findLimit(right))
    return {};
  std::optional<bool> isLeftMore = decide(left - right);
  return isLeftMore ? op->getOperand(*isLeftMore == isa<arith::MinSIOp>(op))
                    : nullptr;
}

/// Whether a value is chosen by this one, and not only work skipped.
static bool choosesValue(Value value, unsigned depth = 0) {
  return !value.getType().isInteger(1) ||
         llvm::any_of(value.getUsers(), [&](Operation *user) {
           return user->getNumResults() && depth < 8 &&
                  choosesValue(user->getResult(0), depth + 1);
         });
}

/// A parameter is no size but a radius in `max(i - r, 0)`, and in
/// `min(i + r, size)`.
void Interior::findMargins(Operation *op) {
  if (!isa<arith::MinSIOp, arith::MaxSIOp>(op))
    return;
  auto isId = [](auto term) {
    return term.first.template getDefiningOp<gpu::GlobalIdOp>() &&
           term.second > 0;
  };
  for (unsigned side : {0, 1}) {
    Linear own = Linear::of(op->getOperand(side));
    Value other = op->getOperand(1 - side);
    bool isLow = isa<arith::MaxSIOp>(op);
    if (llvm::none_of(own.terms, isId) ||
        (isLow ? !isZeroInteger(other) : !other.getDefiningOp<memref::DimOp>()))
      continue;
    for (auto [atom, factor] : own.terms)
      if ((factor < 0) == isLow && isa<BlockArgument>(atom) &&
          isInvariant(atom))
        margins.insert(atom);
  }
}

/// The length of a slice, such as `(i + 2) - (i - 1)`, once nothing clips it.
static Value foldDistance(Operation *op) {
  if (!isa<arith::SubIOp>(op) || getIntegerWidth(op->getResult(0)) != 64)
    return {};
  Linear distance = Linear::of(op->getResult(0));
  if (distance.overflowed || isInvariant(op->getResult(0)) ||
      !llvm::all_of(llvm::make_first_range(distance.terms), isInvariant))
    return {};
  Emitter emit(op);
  Type type = op->getResult(0).getType();
  Value sum = emit.constant(type, distance.constant);
  for (auto [atom, factor] : distance.terms)
    sum = emit.add(emit.mul(emit.convert(atom, type), factor), sum);
  return sum;
}

Interior::Interior(KernelOp kernel) {
  IRMapping mapping;
  inner = cast<KernelOp>(kernel->clone(mapping));
  DenseMap<Operation *, Operation *> sources;
  for (auto [source, copy] : mapping.getOperationMap())
    sources[copy] = source;
  gatherInvariants(*inner);
  SmallVector<Operation *> ops;
  inner->getBody().walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (isa<arith::ArithDialect>(op->getDialect()))
      ops.push_back(op);
  });
  for (Operation *op : ops)
    findMargins(op);
  // Ops stay, unused, since the limits may need them.
  for (Operation *op : ops) {
    if (op->use_empty() || op->getNumResults() != 1)
      continue;
    SmallVector<Value> folded;
    if (!isa<arith::ConstantOp>(op) && !isInvariant(op->getResult(0)) &&
        succeeded(OpBuilder(op).tryFold(op, folded)) && !folded.empty()) {
      op->replaceAllUsesWith(folded);
    } else if (Value distance = foldDistance(op)) {
      op->getResult(0).replaceAllUsesWith(distance);
    } else if (Value simpler = simplify(op)) {
      hasRules |= choosesValue(op->getResult(0));
      hasLoops |= bool(op->getParentOfType<scf::ForOp>());
      if (isa<arith::CmpIOp>(op))
        outcomes[sources.lookup(op)] = isTrue(simpler);
      op->getResult(0).replaceAllUsesWith(simpler);
    }
  }
}

Interior::Box Interior::emitBox(Emitter &emit, Copier &copier) {
  Box box{{}, {}, emit.boolean(true)};
  for (Value size : sizes) {
    Value own = copier.copy(size);
    box.exists = emit.both(
        box.exists, emit.both(emit.ge(own, -maxSize), emit.le(own, maxSize)));
  }
  for (const Limit &limit : limits) {
    Value rest = emit.index(limit.rest.constant);
    for (auto [atom, factor] : limit.rest.terms)
      rest = emit.add(emit.mul(emit.toIndex(copier.copy(atom)), factor), rest);
    Value &first = box.first[limit.axis], &end = box.end[limit.axis];
    if (std::abs(limit.sign) > 1)
      rest = emit.floorDiv(rest, std::abs(limit.sign));
    if (limit.sign > 0) {
      rest = emit.sub(emit.index(0), rest);
      first = first ? emit.max(first, rest) : rest;
    } else if (limit.sign < 0) {
      rest = emit.add(rest, 1);
      end = end ? emit.min(end, rest) : rest;
    } else {
      box.exists = emit.both(box.exists, emit.ge(rest, 0));
    }
  }
  return box;
}
