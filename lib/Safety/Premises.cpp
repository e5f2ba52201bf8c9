//===- Premises.cpp - What a proof leaves for the launch to test ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Safety/Premises.h"

#include "Analysis/Kernels.h"
#include "Analysis/Loops.h"
#include "Analysis/Residues.h"
#include "Dialect/Divisions.h"

using namespace mlir;
using namespace mlir::offload;

constexpr unsigned wideBits = 192;

Premises::Premises(KernelOp kernel, Polynomials &algebra)
    : emit(kernel.getLoc(), kernel.getContext()), kernel(kernel),
      algebra(algebra), wide(emit.getIntegerType(wideBits)) {
  for (Value parameter : kernel.getParameters()) {
    Type type = getBufferType(parameter.getType());
    onHost.map(parameter, ops.addArgument(type ? type : parameter.getType(),
                                          emit.getLoc()));
  }
  for (unsigned i = 0; i < 6; ++i)
    ops.addArgument(emit.getIndexType(), emit.getLoc());
  emit.setInsertionPointToEnd(&ops);
}

Value Premises::getPowerOfTwo(unsigned exponent) {
  return emit.constant(wide, APInt::getOneBitSet(wideBits, exponent));
}

Value Premises::getExtent(unsigned id) {
  auto extents = ops.getArguments().take_back(6);
  SmallVector<int64_t> stated = getStatedBlock(kernel);
  Value block = stated.empty() ? Value(extents[id % 3])
                               : emit.index(stated[id % 3]),
        threads = extents[3 + id % 3];
  return id < Partition::BlockId    ? block
         : id < Partition::GlobalId ? emit.ceilDiv(threads, emit.max(block, 1))
                                    : threads;
}

Value Premises::toHost(Value value) {
  value = algebra.unify(value);
  if (Value known = onHost.lookupOrNull(value))
    return known;
  Operation *op = value.getDefiningOp();
  Value made;
  if (auto size = dyn_cast<gpu::BlockDimOp>(op)) {
    made = getExtent(Partition::ThreadId + unsigned(size.getDimension()));
  } else if (auto size = dyn_cast<gpu::GridDimOp>(op)) {
    made = getExtent(Partition::BlockId + unsigned(size.getDimension()));
  } else if (auto dim = dyn_cast<DimOp>(op)) {
    made = emit.dim(toHost(dim.getSource()), *dim.getConstantIndex());
  } else {
    for (Value operand : op->getOperands())
      onHost.map(operand, toHost(operand));
    Operation *copy = emit.clone(*op, onHost);
    guardDivisor(copy);
    SmallVector<Value> folded;
    made = succeeded(emit.tryFold(copy, folded)) && !folded.empty()
               ? folded[0]
               : copy->getResult(0);
  }
  onHost.map(value, made);
  return made;
}

Value Premises::getWide(const ModularSum &x) {
  Type narrow = emit.getIntegerType(x.bits);
  Value sum = emit.constant(narrow, 0);
  for (const auto &[product, coefficient] : x.terms) {
    Value term = emit.constant(narrow, int64_t(coefficient));
    for (unsigned atom : product)
      term =
          emit.mul(term, emit.convert(toHost(algebra.getAtom(atom)), narrow));
    sum = emit.add(sum, term);
  }
  return emit.convert(sum, wide);
}

/// Of a sum of multiples of ids, read as signed. Null for anything else.
Value Premises::findLeast(Value value, Operation *op) {
  ModularSum sum = algebra.get(value), rest{{}, sum.bits};
  Value low = getWide(0), high = low;
  for (const auto &[product, coefficient] : sum.terms) {
    ModularSum::Product fixed, free;
    for (unsigned number : product)
      (algebra.isUniform(algebra.getAtom(number)) ? fixed : free)
          .push_back(number);
    ModularSum factor{{{fixed, coefficient}}, sum.bits};
    if (free.empty()) {
      rest = rest + factor;
      continue;
    }
    Value atom = algebra.getAtom(free[0]);
    if (free.size() > 1 || !algebra.findId(atom))
      return {};
    Value reach = emit.mul(getWide(factor),
                           emit.max(emit.sub(findLimit(atom, op), 1), 0));
    low = emit.add(low, emit.min(reach, 0));
    high = emit.add(high, emit.max(reach, 0));
  }
  low = emit.add(low, getWide(rest));
  high = emit.add(high, getWide(rest));
  Value half = getPowerOfTwo(std::min(sum.bits, getIntegerWidth(value)) - 1);
  // If it may wrap, or its sign is lost in a cast, it may be anything.
  return emit.select(emit.both(emit.ge(low, 0), emit.lt(high, half)), low,
                     emit.sub(getWide(0), getPowerOfTwo(63)));
}

Value Premises::countTrips(scf::ForOp loop) {
  auto read = [&](Value value) {
    return emit.convert(toHost(value), wide, !loop.getUnsignedCmp());
  };
  Value first = loop.getLowerBound(), end = loop.getUpperBound(), span;
  if (algebra.isUniform(first) && algebra.isUniform(end)) {
    span = emit.max(emit.sub(read(end), read(first)), 0);
  } else if (std::optional<ModularSum> length = algebra.findSpan(loop)) {
    // If the loop runs, its length is positive and fits without a sign.
    span = emit.both(getWide(*length),
                     emit.sub(getPowerOfTwo(getIntegerWidth(end)), 1));
  } else if (Value least =
                 algebra.isUniform(end) ? findLeast(first, loop) : nullptr) {
    span = emit.min(emit.max(emit.sub(read(end), least), 0),
                    emit.sub(getPowerOfTwo(64), 1));
  } else {
    return {};
  }
  Value step = emit.max(read(loop.getStep()), 1);
  // A CPU would call a library to divide numbers of more than 64 bits.
  Value trips = emit.countTrips(emit.constant(emit.getI64Type(), 0),
                                emit.convert(span, emit.getI64Type()),
                                emit.convert(step, emit.getI64Type()),
                                /*isUnsigned=*/true);
  return emit.convert(trips, wide, /*isSigned=*/false);
}

std::optional<Premises::Share> Premises::findShare(Value value, Operation *op) {
  ModularSum sum = algebra.get(value);
  if (sum.terms.size() != 1 || sum.terms.begin()->first.size() != 1 ||
      sum.terms.begin()->second != 1)
    return std::nullopt;
  Value atom = algebra.getAtom(sum.terms.begin()->first[0]);
  std::optional<Share> share;
  if (algebra.findId(atom)) {
    share = {atom, ModularSum::of(1), getWide(1), findLimit(atom, op),
             emit.boolean(true)};
  } else if (std::optional<Quotient> quotient = matchQuotient(atom);
             quotient && algebra.isUniform(quotient->divisor) &&
             (share = findShare(quotient->dividend, op))) {
    Value divisor = getWide(quotient->divisor),
          product = emit.mul(share->wideDivisor, divisor);
    share->isExact = emit.both(
        share->isExact,
        emit.both(emit.gt(divisor, 0), emit.lt(product, getPowerOfTwo(64))));
    share->divisor = share->divisor * algebra.get(quotient->divisor);
    share->wideDivisor = emit.select(share->isExact, product, 1);
    Value limit = emit.countTrips(
        emit.constant(emit.getI64Type(), 0),
        emit.convert(emit.max(share->limit, 0), emit.getI64Type()),
        emit.convert(emit.max(divisor, 1), emit.getI64Type()),
        /*isUnsigned=*/true);
    share->limit = emit.convert(limit, wide, /*isSigned=*/false);
  } else {
    return std::nullopt;
  }
  unsigned bits = std::min(sum.bits, getIntegerWidth(value));
  share->isExact =
      emit.both(share->isExact, emit.le(share->limit, getPowerOfTwo(bits - 1)));
  return share;
}

Value Premises::findLimit(Value atom, Operation *op) {
  if (scf::ForOp loop = algebra.getLoopOfTrip(atom))
    return countTrips(loop);
  if (scf::ForOp loop = getCountedLoop(atom))
    return algebra.findId(loop.getLowerBound()) && !loop.getUnsignedCmp() &&
                   algebra.isUniform(loop.getUpperBound())
               ? getWide(loop.getUpperBound())
               : Value();
  if (std::optional<Residue> residue = matchResidue(atom)) {
    if (!algebra.isUniform(residue->modulus))
      return {};
    Value limit =
        emit.add(getWide(residue->modulus), residue->kind == Residue::Masked);
    // With any other modulus, or sign, it may be anything.
    Value holds = emit.gt(limit, 0);
    if (residue->kind == Residue::Truncated) {
      std::optional<Share> share = findShare(residue->dividend, op);
      if (!share)
        return {};
      holds = emit.both(holds, share->isExact);
    }
    return emit.select(holds, limit, getPowerOfTwo(64));
  }
  if (auto least = atom.getDefiningOp<arith::MinUIOp>();
      least && algebra.isUniform(least.getRhs()) &&
      getIntegerWidth(atom) <= 64) {
    Value most = getWide(least.getRhs());
    return emit.select(emit.ge(most, 0), emit.add(most, 1), getPowerOfTwo(64));
  }
  if (std::optional<unsigned> id = algebra.findId(atom))
    return findIdLimit(atom, *id, op);
  std::optional<Share> share =
      matchQuotient(atom) ? findShare(atom, op) : std::nullopt;
  return share ? emit.select(share->isExact, share->limit, getPowerOfTwo(64))
               : Value();
}

Value Premises::findIdLimit(Value atom, unsigned id, Operation *op) {
  Value limit = emit.convert(getExtent(id), wide);
  // The last block may have more threads than were asked for.
  if (id >= Partition::GlobalId && seesBlock(kernel))
    limit = emit.convert(emit.mul(getExtent(Partition::BlockId + id % 3),
                                  getExtent(Partition::ThreadId + id % 3)),
                         wide);
  for (const Fact &fact : algebra.describePath(op)) {
    auto isAtom = [&](const auto &term) {
      return algebra.unify(term.first) == atom && term.second == -1;
    };
    if (!fact.given.empty() || fact.sum.overflowed ||
        llvm::count_if(fact.sum.terms, isAtom) != 1 ||
        !llvm::all_of(fact.sum.terms, [&](const auto &term) {
          return isAtom(term) || algebra.isUniform(term.first);
        }))
      continue;
    Value bound = emit.add(getWide(fact.sum.constant), 1);
    for (const auto &term : fact.sum.terms)
      if (!isAtom(term))
        bound = emit.add(bound, emit.mul(getWide(term.first), term.second));
    limit = emit.min(limit, bound);
  }
  for (auto view = op->getParentOfType<ViewOp>(); view;
       view = view->getParentOfType<ViewOp>())
    for (const ViewOp::Binding &binding : view.getBindings()) {
      Partition partition = binding.region.getType().getPartition();
      if (partition.kind != Partition::Kind::Affine ||
          !view.getThenRegion().isAncestor(op->getParentRegion()))
        continue;
      for (auto [dim, first] : llvm::enumerate(partition.origin.getResults()))
        if (first == emit.getAffineDimExpr(id))
          limit = emit.min(
              limit, emit.convert(
                         emit.dim(toHost(binding.region), int64_t(dim)), wide));
    }
  return limit;
}

Value Premises::findIdle(Operation *op) {
  Value idle = emit.boolean(false);
  for (unsigned id = Partition::GlobalId; id < Partition::NumIds; ++id)
    idle = emit.either(idle, emit.le(findLimit(algebra.getId(id), op), 0));
  for (; op != kernel; op = op->getParentOp()) {
    auto loop = dyn_cast<scf::ForOp>(op->getParentOp());
    if (loop && getIntegerWidth(loop.getStep()) <= 64 &&
        algebra.isUniform(loop.getStep()))
      if (Value trips = countTrips(loop))
        idle = emit.either(idle, emit.eq(trips, 0));
    auto branch = dyn_cast<scf::IfOp>(op->getParentOp());
    if (branch && algebra.isUniform(branch.getCondition()))
      idle = emit.either(idle,
                         emit.eq(toHost(branch.getCondition()),
                                 op->getBlock() == branch.thenBlock() ? 0 : 1));
  }
  return idle;
}

void Premises::require(Location loc, Value condition, const Twine &message,
                       ValueRange numbers) {
  if (!isTrue(condition))
    RequireOp::create(emit, loc, condition, message.str(),
                      llvm::map_to_vector(numbers, [&](Value number) {
                        return emit.toIndex(number);
                      }));
}

void Premises::instantiate(LaunchOp launch) {
  Emitter here(launch);
  SmallVector<Value> given = launch.getArgs();
  llvm::append_range(given, launch.getBlock());
  given.resize(launch.getArgs().size() + 3, here.index(1));
  llvm::append_range(given, launch.getThreads());
  IRMapping mapping;
  mapping.map(ops.getArguments(), given);
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(ops)))
    if (!isa<RequireOp>(op) && op.use_empty())
      op.erase();
  for (Operation &op : ops)
    here.clone(op, mapping)
        ->setLoc(CallSiteLoc::get(op.getLoc(), launch.getLoc()));
}
