//===- Disjoint.cpp - The proof for 'disjoint' regions --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The proof supposes that two threads reach one element, and *pins* the atoms
// that must then be the same in both, until it has pinned the threads' ids. An
// index pins its only free atom. With the help of the launch, it also pins
// atoms that act as its digits, and a remainder pins its dividend, alone or
// with the quotient. An integer system, which knows the branches, tries to
// finish after each step.
//
//===----------------------------------------------------------------------===//

#include "Safety/Disjoint.h"

#include "Analysis/Accesses.h"
#include "Analysis/Kernels.h"
#include "Analysis/Residues.h"
#include "Safety/Digits.h"
#include "Safety/Inverses.h"
#include "Safety/TwoThreads.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::offload;
using Expr = IntegerSystem::Expr;

/// The work limit, in pairs of accesses to one region.
constexpr size_t maxPairs = 50000;
/// And in the tests of inequality around one access.
constexpr size_t maxCases = 8;

namespace {

/// What the proofs of one kernel share.
struct Context {
  Context(KernelOp kernel, ArrayRef<LaunchOp> launches);

  KernelOp kernel;
  ModuleOp module;
  Polynomials algebra;
  Premises premises;
  /// For each id, a number that it lies below in every launch.
  std::array<int64_t, Partition::NumIds> limits;
  /// The remainders whose dividends the kernel must test, with their regions.
  llvm::MapVector<Value, Value> tested;
};

class Pair {
public:
  Pair(Context &context, const Access &a, const Access &b)
      : context(context), algebra(context.algebra), premises(context.premises),
        emit(premises.emit), accesses{a, b} {}

  bool prove();
  bool isSame(Value value);

private:
  void pin(Value atom) {
    pinned.insert(atom);
    same.clear();
  }
  bool areIdsPinned();
  std::optional<Form> split(const ModularSum &x);
  bool pinOnlyAtom(const Form &x, const Form &y);
  bool pinDigits(const Form &x, const Form &y);
  bool pinDividend(Value atom);
  bool pinRecovered();
  /// It takes each of `even`, a remainder, to have an even modulus.
  bool mayMeet(ArrayRef<Value> even = {});
  bool partByColours(ArrayRef<std::pair<ModularSum, ModularSum>> indices);
  void require(Value condition, const Twine &message, ValueRange numbers = {});

  Context &context;
  Polynomials &algebra;
  Premises &premises;
  Emitter &emit;
  Access accesses[2];
  SetVector<Value> pinned;
  DenseMap<Value, bool> same;
};

} // namespace

Context::Context(KernelOp kernel, ArrayRef<LaunchOp> launches)
    : kernel(kernel), module(launches[0]->getParentOfType<ModuleOp>()),
      algebra(kernel), premises(kernel, algebra) {
  limits.fill(1);
  for (LaunchOp launch : launches) {
    for (unsigned axis = 0; axis < 3; ++axis) {
      int64_t threads = getConstantIntValue(launch.getThreads()[axis])
                            .value_or(int64_t(maxExtent)),
              block = 1, blocks = 1;
      if (seesBlock(kernel)) {
        std::optional<int64_t> known =
            getConstantIntValue(launch.getBlock()[axis]);
        block = std::clamp<int64_t>(known.value_or(1024), 1, 1024);
        blocks = std::min<int64_t>(
            llvm::divideCeilSigned(threads, known ? block : 1), INT32_MAX);
        threads = blocks * block;
      }
      for (auto [id, limit] : {std::pair(Partition::ThreadId, block),
                               {Partition::BlockId, blocks},
                               {Partition::GlobalId, threads}})
        limits[id + axis] = std::max(limits[id + axis], limit);
    }
  }
}

bool Pair::isSame(Value value) {
  value = algebra.unify(value);
  if (auto known = same.find(value); known != same.end())
    return known->second;
  auto areSame = [&](ValueRange values) {
    return llvm::all_of(values, [&](Value each) { return isSame(each); });
  };
  bool result = pinned.contains(value) || algebra.isUniform(value) ||
                llvm::is_contained(context.kernel.getParameters(), value);
  if (scf::ForOp loop = algebra.getLoopOfTrip(value))
    result = result && isSame(loop.getLowerBound());
  else if (Operation *op = algebra.getFunction(value))
    result = result || areSame(op->getOperands());
  return same[value] = result;
}

bool Pair::areIdsPinned() {
  return llvm::all_of(llvm::seq(3), [&](unsigned axis) {
    auto has = [&](unsigned kind) {
      return isSame(algebra.getId(kind + axis));
    };
    return has(Partition::GlobalId) ||
           (seesBlock(context.kernel) && has(Partition::ThreadId) &&
            has(Partition::BlockId));
  });
}

std::optional<Form> Pair::split(const ModularSum &x) {
  Form form{{}, {{}, x.bits}};
  for (const auto &[product, coefficient] : x.terms) {
    ModularSum::Product fixed, free;
    for (unsigned number : product) {
      Value atom = algebra.getAtom(number);
      (pinned.contains(atom) || isSame(atom) ? fixed : free).push_back(number);
    }
    if (free.size() > 1)
      return std::nullopt;
    ModularSum &sum = free.empty() ? form.rest : form.factors[free[0]];
    sum = sum + ModularSum{{{fixed, coefficient}}, x.bits};
  }
  return form;
}

bool Pair::pinOnlyAtom(const Form &x, const Form &y) {
  if (x.factors.size() != 1 || y.factors.size() != 1 ||
      x.rest.terms != y.rest.terms)
    return false;
  const auto &[number, factor] = *x.factors.begin();
  if (y.factors.begin()->first != number ||
      y.factors.begin()->second.terms != factor.terms ||
      factor.getConstant().value_or(0) == 0)
    return false;
  Value atom = algebra.getAtom(number);
  std::optional<unsigned> id = algebra.findId(atom);
  unsigned needed =
      id ? llvm::Log2_64_Ceil(context.limits[*id]) : getIntegerWidth(atom);
  // Each factor of 2 loses one of the atom's high bits.
  if (needed + llvm::countr_zero(uint64_t(*factor.getConstant())) >
      std::min(x.rest.bits, y.rest.bits))
    return false;
  pin(atom);
  return true;
}

void Pair::require(Value condition, const Twine &message, ValueRange numbers) {
  for (const Access &access : accesses)
    condition = emit.either(condition, premises.findIdle(access.op));
  premises.require(accesses[1].op->getLoc(), condition,
                   message + " [one-owner]", numbers);
}

bool Pair::pinDigits(const Form &x, const Form &y) {
  SmallVector<Value> pins;
  Value holds = compareDigits(x, y, {accesses[0].op, accesses[1].op}, algebra,
                              premises, pins);
  if (!holds)
    return false;
  require(holds, "two threads may reach one element of " +
                     describeBuffer(accesses[1].memref) +
                     ": a step of this index is no larger than what its "
                     "smaller steps span");
  for (Value atom : pins)
    pin(atom);
  return true;
}

/// The greatest size of an element of a constant table.
static std::optional<double> boundEntry(Value value, ModuleOp module) {
  auto load = value.getDefiningOp<memref::LoadOp>();
  auto get = load ? getUnderlyingBuffer(load.getMemref())
                        .getDefiningOp<memref::GetGlobalOp>()
                  : nullptr;
  auto global =
      get ? module.lookupSymbol<memref::GlobalOp>(get.getName()) : nullptr;
  auto entries = dyn_cast_or_null<DenseIntElementsAttr>(
      global ? global.getConstantInitValue() : nullptr);
  if (!entries || entries.getElementType() != value.getType())
    return std::nullopt;
  double most = 0;
  for (const APInt &entry : entries)
    most = std::max(most, std::abs(entry.signedRoundToDouble()));
  return most;
}

/// `(k + shift) % n` is one-to-one if there are at most `n` values of `k`.
bool Pair::pinDividend(Value atom) {
  std::optional<Residue> residue = matchResidue(atom);
  if (!residue || !algebra.isUniform(residue->modulus))
    return false;
  std::optional<Form> form = split(algebra.get(residue->dividend));
  if (!form || form->factors.size() != 1)
    return false;
  const auto &[number, factor] = *form->factors.begin();
  Value inner = algebra.getAtom(number), count = premises.getWide(0);
  if (factor.getConstant() != 1 && factor.getConstant() != -1)
    return false;
  for (const Access &access : accesses) {
    Value limit = premises.findLimit(inner, access.op);
    if (!limit)
      return false;
    count = emit.max(count, limit);
  }
  bool isMasked = residue->kind == Residue::Masked;
  unsigned bits = std::min(form->rest.bits, getIntegerWidth(atom));
  Value room = premises.getPowerOfTwo(bits - 2);
  Value modulus =
      emit.min(emit.add(premises.getWide(residue->modulus), isMasked), room);
  Value fits = emit.le(count, modulus);
  if (isFalse(fits) || bits < 32)
    return false;
  std::string name = describeBuffer(accesses[1].memref);
  require(fits, "{} threads would share {} elements of " + name,
          {count, modulus});
  pin(inner);

  // The dividend must not wrap between the two threads.
  Magnitudes magnitudes([&](Value value) {
    return algebra.findId(value) ? maxExtent
                                 : boundEntry(value, context.module);
  });
  bool isUnsigned = residue->kind == Residue::Unsigned;
  if (isMasked || (!isUnsigned && bits == 64 &&
                   magnitudes.of(Linear::of(residue->dividend)) < 0x1p62))
    return true;
  if (!algebra.isUniform(form->rest) || bits < getIntegerWidth(atom)) {
    context.tested.insert({atom, accesses[1].memref});
    return true;
  }
  form->rest.bits = bits;
  Value first = premises.getWide(form->rest),
        last = emit.add(first,
                        emit.mul(emit.sub(count, 1), *factor.getConstant())),
        half = premises.getPowerOfTwo(bits - 1);
  require(emit.both(emit.ge(emit.min(first, last),
                            isUnsigned ? premises.getWide(0)
                                       : emit.sub(premises.getWide(0), half)),
                    emit.lt(emit.max(first, last), half)),
          "a periodic index of " + name + " wraps between {} and {}",
          {first, last});
  return true;
}

bool Pair::pinRecovered() {
  for (auto [id, condition] :
       recoverIds(pinned.getArrayRef(), {accesses[0].op, accesses[1].op},
                  algebra, premises)) {
    if (isSame(id))
      continue;
    require(condition, "a thread's number is taken apart, for an index of " +
                           describeBuffer(accesses[1].memref) +
                           ", by a size that is not positive, or in a type "
                           "that is too narrow");
    pin(id);
    return true;
  }
  return false;
}

bool Pair::mayMeet(ArrayRef<Value> even) {
  // A pinned atom has a variable for each thread, so that both get its facts.
  auto isShared = [&](Value value) {
    return isSame(value) && !pinned.contains(algebra.unify(value));
  };
  TwoThreads threads(context.kernel, algebra, context.limits, isShared);
  for (Value atom : pinned)
    if (isSame(atom))
      threads.system.requireEQ(threads.evaluate(atom, 0),
                               threads.evaluate(atom, 1));
  for (auto [run, access] : llvm::enumerate(accesses))
    for (const Fact &fact : algebra.describePath(access.op))
      threads.assume(fact, run);
  for (auto [x, y] : llvm::zip(accesses[0].indices, accesses[1].indices))
    threads.system.requireEQ(threads.evaluateIndex(x, 0),
                             threads.evaluateIndex(y, 1));
  auto isMask = [&](Value value) { return isSame(value); };
  threads.assumeSwaps(accesses, isMask);
  threads.assumeCarries(accesses[0].op, isMask);
  for (Value atom : even)
    for (unsigned run : {0, 1})
      threads.system.requireEQ(
          threads.evaluate(atom, run),
          threads.evaluate(matchResidue(atom)->dividend, run) +
              threads.system.addVariable() * 2);
  // Each way in which two values may differ is a case of its own.
  for (auto [run, access] : llvm::enumerate(accesses)) {
    SmallVector<Linear> nonzero;
    describePathTo(access.op, &nonzero);
    for (const Linear &sum : ArrayRef(nonzero).take_front(maxCases)) {
      Expr difference = sum.constant;
      for (auto [atom, factor] : sum.terms)
        difference = difference + threads.evaluate(atom, run) * factor;
      if (!sum.overflowed && llvm::all_of(std::array{1, -1}, [&](int64_t sign) {
            IntegerSystem differ = threads.system;
            differ.requireLT(0, difference * sign);
            return differ.isEmpty();
          }))
        return false;
    }
  }
  bool hasBlocks = seesBlock(context.kernel);
  for (unsigned axis = 0; axis < 3; ++axis) {
    if (isSame(algebra.getId(Partition::GlobalId + axis)))
      continue;
    for (unsigned way = 0; way < (hasBlocks ? 4 : 2); ++way) {
      IntegerSystem differ = threads.system;
      const Expr *less = threads.ids[way % 2] + axis,
                 *more = threads.ids[1 - way % 2] + axis;
      differ.requireLT(less[Partition::GlobalId], more[Partition::GlobalId]);
      if (way >= 2) {
        differ.requireEQ(less[Partition::BlockId], more[Partition::BlockId]);
        differ.requireLT(less[Partition::ThreadId], more[Partition::ThreadId]);
      } else if (hasBlocks) {
        differ.requireLT(less[Partition::BlockId], more[Partition::BlockId]);
      }
      if (!differ.isEmpty() && !differ.build().isIntegerEmpty())
        return true;
    }
  }
  return false;
}

/// A red-black sweep may wrap round, if the colours then still alternate.
bool Pair::partByColours(ArrayRef<std::pair<ModularSum, ModularSum>> indices) {
  SetVector<Value> remainders;
  for (const auto &[x, y] : indices)
    for (const auto &term :
         llvm::concat<const decltype(x.terms)::value_type>(x.terms, y.terms))
      for (unsigned number : term.first)
        if (std::optional<Residue> residue =
                matchResidue(algebra.getAtom(number));
            residue && residue->kind != Residue::Masked &&
            algebra.isUniform(residue->modulus))
          remainders.insert(algebra.getAtom(number));
  if (remainders.empty() || mayMeet(remainders.getArrayRef()))
    return false;
  for (Value atom : remainders) {
    Value modulus = premises.getWide(matchResidue(atom)->modulus);
    require(emit.both(emit.gt(modulus, 0), emit.eq(emit.both(modulus, 1), 0)),
            "two threads of one colour may reach one element of " +
                describeBuffer(accesses[1].memref) +
                ", as its index wraps round at {}, which is odd",
            modulus);
  }
  return true;
}

bool Pair::prove() {
  for (auto [id, limit] : llvm::enumerate(context.limits))
    if (limit == 1 && (id >= Partition::GlobalId || seesBlock(context.kernel)))
      pin(algebra.getId(id));
  SmallVector<std::pair<ModularSum, ModularSum>> indices;
  for (auto [x, y] : llvm::zip(accesses[0].indices, accesses[1].indices))
    indices.emplace_back(algebra.get(x), algebra.get(y));
  DenseSet<Value> undone;
  while (!areIdsPinned()) {
    SmallVector<std::pair<Form, Form>> forms;
    for (const auto &[x, y] : indices) {
      std::optional<Form> first = split(x), second = split(y);
      if (!first || !second)
        continue;
      if (first->factors.empty() && second->factors.empty() &&
          uint32_t((first->rest - second->rest).getConstant().value_or(0)))
        return true;
      forms.emplace_back(*first, *second);
    }
    auto pinBy = [&](auto rule) {
      return llvm::any_of(forms, [&](const auto &each) {
        return (this->*rule)(each.first, each.second);
      });
    };
    if (pinBy(&Pair::pinOnlyAtom))
      continue;
    // What gave the same result under one mask is an index of its own.
    size_t count = indices.size();
    for (Value atom : pinned)
      if (Value x = undoXor(atom, [&](Value mask) { return isSame(mask); });
          x && undone.insert(atom).second)
        indices.emplace_back(algebra.get(x), algebra.get(x));
    if (indices.size() > count)
      continue;
    if (!mayMeet())
      return true;
    if (!pinRecovered() &&
        llvm::none_of(llvm::to_vector(pinned),
                      [&](Value atom) { return pinDividend(atom); }) &&
        !pinBy(&Pair::pinDigits))
      return partByColours(indices);
  }
  return true;
}

/// One for each way in which the kernel reaches the region's elements.
static FailureOr<SmallVector<Access>> findAccesses(Value region,
                                                   Context &context) {
  SmallVector<Access> accesses;
  Operation *stray = nullptr;
  auto add = [&](Operation *op) {
    std::optional<Access> access = getAccess(op);
    if (!access)
      return;
    auto view = dyn_cast<BlockArgument>(stripCasts(access->memref));
    if (!view || !isa<ViewOp>(view.getOwner()->getParentOp()) ||
        isa<vector::VectorDialect>(op->getDialect()))
      stray = op;
    for (Value &index : access->indices)
      index = context.algebra.unify(index);
    accesses.push_back(*access);
  };
  context.kernel.walk([&](ViewOp view) {
    for (const ViewOp::Binding &binding : view.getBindings())
      if (binding.region == region)
        forEachUseOfViews(binding.view,
                          [&](OpOperand &use) { add(use.getOwner()); });
  });
  if (stray)
    return emitError(stray->getLoc())
           << "the proof for the 'disjoint' region " << describeBuffer(region)
           << " follows only single elements of the view itself; use "
              "memref.load and memref.store on it [one-owner]";
  // A write stands for the other accesses that its block makes to its element.
  DenseMap<Operation *, unsigned> order;
  context.kernel.walk(
      [&](Operation *op) { order.try_emplace(op, order.size()); });
  llvm::sort(accesses, [&](const Access &a, const Access &b) {
    return std::pair(!a.writes, order[a.op]) <
           std::pair(!b.writes, order[b.op]);
  });
  SmallVector<Access> distinct;
  for (const Access &access : accesses)
    if (llvm::none_of(distinct, [&](const Access &other) {
          return other.op->getBlock() == access.op->getBlock() &&
                 other.indices == access.indices;
        }))
      distinct.push_back(access);
  return distinct;
}

static LogicalResult refuse(const Access &write, const Access &other) {
  InFlightDiagnostic error = emitError(other.op->getLoc())
                             << "another thread may own this element of "
                             << describeBuffer(other.memref) << "; ";
  if (other.writes)
    error << "give each thread its own index or, if threads may share "
             "elements, make the region 'atomic' or 'reduce'";
  else
    error << "read it from a copy, or in another kernel";
  error << " [one-owner]";
  if (write.op != other.op)
    error.attachNote(write.op->getLoc()) << "that thread may write it here";
  return error;
}

static LogicalResult proveRegion(Value region, Context &context) {
  FailureOr<SmallVector<Access>> accesses = findAccesses(region, context);
  if (failed(accesses))
    return failure();
  ArrayRef<Access> all = *accesses,
                   writes =
                       all.take_while([](const Access &x) { return x.writes; });
  if (writes.size() * all.size() > 2 * maxPairs)
    return emitError(context.kernel.getLoc())
           << "the kernel has too many accesses of " << describeBuffer(region)
           << " to prove them apart; make them in a loop [one-owner]";
  for (const Access &write : writes)
    if (!Pair(context, write, write).prove())
      return refuse(write, write);
  for (auto [at, write] : llvm::enumerate(writes))
    for (const Access &other : all.drop_front(at + 1))
      if (!Pair(context, write, other).prove())
        return refuse(write, other);
  return success();
}

/// Has each thread test that the dividend of a remainder is far from wrapping.
static void testDividends(KernelOp kernel, const IRMapping &copies,
                          Context &context) {
  kernel.walk([&](Operation *op) {
    if (!isa<arith::RemSIOp, arith::RemUIOp, arith::SubIOp, arith::SelectOp>(
            op))
      return;
    auto *found = context.tested.find(
        context.algebra.unify(copies.lookupOrDefault(op->getResult(0))));
    if (found == context.tested.end())
      return;
    // Its own operand, since an equal value may not dominate it.
    Operation *remainder =
        isa<arith::SelectOp>(op) ? op->getOperand(2).getDefiningOp() : op;
    Value dividend = remainder->getOperand(0);
    unsigned bits = std::min(context.algebra.get(copies.lookup(dividend)).bits,
                             getIntegerWidth(dividend));
    int64_t room = int64_t(1) << (bits - 2);
    Emitter emit(op);
    RequireOp::create(
        emit,
        emit.both(emit.ge(dividend, isa<arith::RemUIOp>(op) ? 0 : -room),
                  emit.lt(dividend, room)),
        "a periodic index of " + describeBuffer(found->second) +
            " is taken from {}, which may have wrapped [one-owner]",
        emit.toIndex(dividend));
  });
}

static bool isDisjoint(Type type) {
  auto region = dyn_cast<RegionType>(type);
  return region && region.getPartition().kind == Partition::Kind::Disjoint;
}

DisjointProof::DisjointProof(KernelOp kernel) : kernel(kernel) {
  if (llvm::any_of(kernel.getArgumentTypes(), isDisjoint))
    copy = cast<KernelOp>(kernel->clone(copies));
}

LogicalResult DisjointProof::run(ArrayRef<LaunchOp> launches) {
  if (!copy || launches.empty())
    return success();
  Progress::get(kernel).set(*copy);
  Context context(*copy, launches);
  for (Value parameter : copy->getParameters())
    if (isDisjoint(parameter.getType()) &&
        failed(proveRegion(parameter, context)))
      return failure();
  testDividends(kernel, copies, context);
  for (LaunchOp launch : launches)
    context.premises.instantiate(launch);
  return success();
}
