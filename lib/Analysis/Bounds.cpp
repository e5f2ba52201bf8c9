//===- Bounds.cpp - Bounds of a kernel's indices, for the host ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Analysis/Bounds.h"

#include "Analysis/Kernels.h"
#include "Analysis/Loops.h"
#include "Dialect/Divisions.h"

#include "Analysis/Residues.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::offload;

/// The steps that one check may take; past them it stays in the kernel.
constexpr int maxSteps = 400;

static IntegerAttr getListOf(Value value) {
  auto entry = value.getDefiningOp<ListEntryOp>();
  return entry ? entry.getParameterAttr() : IntegerAttr();
}

LaunchBounds::LaunchBounds(KernelOp kernel)
    : kernel(kernel), emit(kernel.getLoc(), kernel.getContext()),
      wide(emit.getIntegerType(128)), magnitudes([](Value atom) {
        return getListOf(atom) ? std::optional(maxExtent) : std::nullopt;
      }) {
  Block &block = conditions.emplaceBlock();
  for (BlockArgument parameter : kernel.getParameters()) {
    Type buffer = getBufferType(parameter.getType());
    onHost.map(parameter,
               block.addArgument(buffer ? buffer : parameter.getType(),
                                 kernel.getLoc()));
  }
  for (size_t i = 0; i < 6 + 2 * kernel.getParameters().size(); ++i)
    block.addArgument(emit.getIndexType(), kernel.getLoc());
  emit.setInsertionPointToEnd(&block);

  // A fact about a value speaks only of values before it in this order.
  std::function<void(Region &)> number = [&](Region &region) {
    for (Block &block : region) {
      for (Value argument : block.getArguments())
        order.try_emplace(argument, order.size());
      for (Operation &op : block) {
        llvm::for_each(op.getRegions(), number);
        for (Value result : op.getResults())
          order.try_emplace(result, order.size());
      }
    }
  };
  number(kernel.getBody());
}

/// Integer arithmetic that gives the same on every device.
static bool isPortable(Operation *op) {
  auto flags = dyn_cast<arith::ArithFastMathInterface>(op);
  return isa<arith::ArithDialect>(op->getDialect()) &&
         op->getResult(0).getType().isIntOrIndex() &&
         (!flags || flags.getFastMathFlagsAttr().getValue() ==
                        arith::FastMathFlags::none);
}

/// Whether the host can compute the value.
bool LaunchBounds::isUniform(Value value) {
  if (!order.contains(value) || onHost.contains(value))
    return true;
  if (auto known = uniform.find(value); known != uniform.end())
    return known->second;
  Operation *op = value.getDefiningOp();
  bool result =
      op &&
      (isa<ThreadCountOp, gpu::BlockDimOp, gpu::GridDimOp, BufferOp>(op) ||
       (isa<memref::DimOp>(op) && getConstantIntValue(op->getOperand(1))) ||
       isPortable(op)) &&
      llvm::all_of(op->getOperands(), [&](Value v) { return isUniform(v); });
  return uniform[value] = result;
}

/// Numbered as in `Partition::Id`.
Linear LaunchBounds::getExtent(unsigned id) {
  auto geometry =
      conditions.getArguments().drop_front(kernel.getParameters().size());
  unsigned axis = id % 3;
  SmallVector<int64_t> stated = getStatedBlock(kernel);
  if (axis >= getNumAxes(kernel))
    return 1;
  if (id >= Partition::GlobalId && !seesBlock(kernel))
    return Linear::atom(geometry[axis]);
  if (id < Partition::BlockId && !stated.empty())
    return stated[axis];
  Value block = emit.max(geometry[3 + axis], 1);
  if (id < Partition::BlockId)
    return Linear::atom(block);
  Value grid = emit.ceilDiv(geometry[axis], block);
  return Linear::atom(id < Partition::GlobalId ? grid : emit.mul(grid, block));
}

Value LaunchBounds::toHost(Value value) {
  if (!order.contains(value))
    return value;
  if (Value known = onHost.lookupOrNull(value))
    return known;
  Operation *op = value.getDefiningOp();
  auto extent = [&](unsigned first, gpu::Dimension axis) {
    return emit.toIndex(materialize(getExtent(first + unsigned(axis))));
  };
  if (auto count = dyn_cast<ThreadCountOp>(op)) {
    onHost.map(value, conditions.getArgument(kernel.getParameters().size() +
                                             count.getAxis()));
  } else if (auto size = dyn_cast<gpu::BlockDimOp>(op)) {
    onHost.map(value, extent(Partition::ThreadId, size.getDimension()));
  } else if (auto size = dyn_cast<gpu::GridDimOp>(op)) {
    onHost.map(value, extent(Partition::BlockId, size.getDimension()));
  } else if (isa<BufferOp>(op)) {
    onHost.map(value, toHost(op->getOperand(0)));
  } else {
    for (Value operand : op->getOperands())
      toHost(operand);
    // The kernel may never reach this, so it must not trap.
    guardDivisor(emit.clone(*op, onHost));
  }
  return onHost.lookup(value);
}

Value LaunchBounds::materialize(const Linear &sum) {
  Value total =
      emit.convert(emit.constant(emit.getI64Type(), sum.constant), wide);
  for (auto [atom, factor] : sum.terms) {
    Value scale = emit.convert(emit.constant(emit.getI64Type(), factor), wide);
    total = emit.add(total, emit.mul(emit.convert(toHost(atom), wide), scale));
  }
  return total;
}

/// The last atom that the host cannot compute.
Value LaunchBounds::findPivot(const Linear &sum) {
  Value pivot;
  for (auto [atom, factor] : sum.terms)
    if (!isUniform(atom) && (!pivot || order[atom] > order[pivot]))
      pivot = atom;
  return pivot;
}

static std::optional<unsigned> getId(Value value) {
  if (auto id = value.getDefiningOp<gpu::ThreadIdOp>())
    return Partition::ThreadId + unsigned(id.getDimension());
  if (auto id = value.getDefiningOp<gpu::BlockIdOp>())
    return Partition::BlockId + unsigned(id.getDimension());
  if (auto id = value.getDefiningOp<gpu::GlobalIdOp>())
    return Partition::GlobalId + unsigned(id.getDimension());
  return std::nullopt;
}

/// For an id, a list's entry or a loop's variable: a lower, then an upper
/// bound.
AtomFacts LaunchBounds::getFacts(Value atom) {
  Linear self = Linear::atom(atom);
  if (std::optional<unsigned> id = getId(atom))
    return {{{self}, {getExtent(*id) - self - 1}}, {}};
  if (atom.getDefiningOp<gpu::LaneIdOp>())
    return {{{self}, {Linear(63) - self}}, {}};
  size_t numParameters = kernel.getParameters().size();
  if (IntegerAttr list = getListOf(atom);
      list && list.getValue().ult(numParameters)) {
    auto range = conditions.getArguments().drop_front(
        numParameters + 6 + 2 * list.getValue().getZExtValue());
    return {{{self - Linear::atom(range[0])}, {Linear::atom(range[1]) - self}},
            {}};
  }
  return describeAtom(atom);
}

/// What the host has made is in its final form.
Linear LaunchBounds::expand(const Linear &sum) {
  Linear expanded = sum;
  expanded.terms.clear();
  for (auto [value, factor] : sum.terms)
    expanded = expanded + (order.contains(value) ? Linear::of(value)
                                                 : Linear::atom(value)) *
                              factor;
  return expanded;
}

void LaunchBounds::addPremises(SmallVectorImpl<Premise> &premises,
                               ArrayRef<Fact> facts) {
  for (const Fact &fact : facts)
    premises.push_back({fact, expand(fact.sum)});
}

/// Whether a sum of uniform atoms is so in every launch.
bool LaunchBounds::isNonNegative(const Linear &sum) {
  return !sum.overflowed && sum.constant >= 0 &&
         llvm::all_of(sum.terms, [&](const auto &term) {
           return term.second > 0 && isExtent(term.first);
         });
}

Value LaunchBounds::proveNonNegative(const Linear &sum) {
  Bound lower = findLower(sum);
  if (!lower || isNonNegative(*lower))
    return emit.boolean(lower.has_value());
  return emit.ge(materialize(*lower), 0);
}

/// A condition under which no value of the type wraps on its way to `sum`.
Value LaunchBounds::proveFits(const Linear &sum, Type type) {
  unsigned width = getIntegerWidth(type);
  if (magnitudes.fits(sum, width))
    return emit.boolean(true);
  int64_t limit = (int64_t(1) << std::min(width - 1, 62u)) - 1;
  // The path's facts may be the very ones that await this proof.
  llvm::SaveAndRestore noPath(path, SmallVector<Premise, 0>());
  return emit.both(proveNonNegative(Linear(limit) - sum),
                   proveNonNegative(sum + limit));
}

/// A condition under which `sum` equals its expansion.
Value LaunchBounds::proveUnwrapped(const Linear &sum) {
  Value holds = emit.boolean(true);
  for (Value value : llvm::make_first_range(sum.terms))
    if (order.contains(value))
      holds = emit.both(holds, proveFits(Linear::of(value), value.getType()));
  return holds;
}

/// A bound that fails its condition becomes one too low to prove anything.
LaunchBounds::Bound LaunchBounds::when(Value condition, Bound bound) {
  if (!bound || isFalse(condition))
    return std::nullopt;
  if (isTrue(condition))
    return bound;
  Value useless = arith::ConstantOp::create(
      emit, emit.getIntegerAttr(wide, -APInt::getOneBitSet(128, 120)));
  return Linear::atom(emit.select(condition, materialize(*bound), useless));
}

LaunchBounds::Bound LaunchBounds::eliminate(const Linear &goal, Value pivot,
                                            const Premise &premise) {
  const auto &[fact, sum] = premise;
  int64_t inGoal = goal.getFactor(pivot), inFact = sum.getFactor(pivot);
  if (sum.overflowed || (inGoal > 0) != (inFact > 0) || findPivot(sum) != pivot)
    return std::nullopt;
  int64_t common = std::gcd(inGoal, inFact);
  int64_t scale = std::abs(inFact) / common;
  Bound bound = findLower(goal * scale - sum * (std::abs(inGoal) / common));
  if (!bound)
    return std::nullopt;
  if (scale > 1 && isNonNegative(*bound + (scale - 1)) && !bound->isConstant())
    bound = 0;
  else if (scale > 1 && bound->isConstant())
    bound = llvm::divideCeilSigned(bound->constant, scale);
  else if (scale > 1)
    bound = Linear::atom(
        emit.floorDiv(emit.add(materialize(*bound), scale - 1), scale));

  Value holds = proveUnwrapped(fact.sum);
  llvm::SaveAndRestore fewer(path);
  llvm::erase_if(
      path, [](const Premise &other) { return !other.fact.given.empty(); });
  for (const Linear &condition : fact.given)
    holds = emit.both(emit.both(holds, proveUnwrapped(condition)),
                      proveNonNegative(expand(condition)));
  return when(holds, bound);
}

/// Whether the path rules it out, in every launch.
bool LaunchBounds::isRefuted(const Fact &fact) {
  return fact.given.empty() && isTrue(proveUnwrapped(fact.sum)) &&
         isTrue(proveNonNegative(expand(fact.sum) * -1 - 1));
}

LaunchBounds::Bound LaunchBounds::eliminateByCases(const Linear &goal,
                                                   Value pivot,
                                                   ArrayRef<Value> cases) {
  Bound worst;
  for (Value value : cases) {
    Linear sum = Linear::of(value);
    // A value that is chosen by a condition has that condition's facts.
    SmallVector<Fact> facts = describeChoice(pivot, value);
    if (value != cases.back() || worst)
      if (llvm::any_of(facts,
                       [&](const Fact &fact) { return isRefuted(fact); }))
        continue;
    llvm::SaveAndRestore longer(path);
    addPremises(path, facts);
    Bound bound =
        findLower(goal + (sum - Linear::atom(pivot)) * goal.getFactor(pivot));
    bound = when(proveFits(sum, pivot.getType()), bound);
    if (!bound)
      return std::nullopt;
    if (!worst || isNonNegative(*worst - *bound))
      worst = bound;
    else if (isNonNegative(*worst) && isNonNegative(*bound))
      worst = 0;
    else if (!isNonNegative(*bound - *worst))
      worst = Linear::atom(emit.min(materialize(*worst), materialize(*bound)));
  }
  return worst;
}

/// Bounds a product of factors that are not negative, as in `row * width`.
LaunchBounds::Bound LaunchBounds::eliminateProduct(const Linear &goal,
                                                   arith::MulIOp product) {
  Value holds = emit.boolean(true);
  Value least = emit.constant(wide, 1), greatest = least;
  for (Value operand : product->getOperands()) {
    Linear sum = Linear::of(operand);
    Bound lower = findLower(sum), negatedUpper = findLower(sum * -1);
    if (!lower || !negatedUpper)
      return std::nullopt;
    Value low = materialize(*lower), high = materialize(*negatedUpper * -1);
    holds = emit.both(holds, emit.both(emit.ge(low, 0), emit.le(low, high)));
    holds = emit.both(holds, emit.le(high, int64_t(1) << 60));
    least = emit.mul(least, low);
    greatest = emit.mul(greatest, high);
  }
  Type type = product.getType();
  unsigned width = getIntegerWidth(type);
  holds = emit.both(holds,
                    emit.lt(greatest, int64_t(1) << std::min(width - 1, 62u)));
  int64_t factor = goal.getFactor(product);
  Value extreme = emit.select(holds, factor > 0 ? least : greatest, 0);
  return when(holds,
              findLower(goal + (Linear::atom(extreme) - Linear::atom(product)) *
                                   factor));
}

/// Returns a sum of uniform atoms that is at most `goal`.
LaunchBounds::Bound LaunchBounds::findLower(const Linear &goal) {
  if (goal.overflowed || --budget < 0)
    return std::nullopt;
  Value pivot = findPivot(goal);
  if (!pivot)
    return goal;

  Bound best;
  auto consider = [&](Bound bound) {
    if (!bound || (best && isNonNegative(*best - *bound)))
      return false;
    if (!best || isNonNegative(*bound) || isNonNegative(*bound - *best))
      best = bound;
    else
      best = Linear::atom(emit.max(materialize(*best), materialize(*bound)));
    return isNonNegative(*best);
  };
  AtomFacts known = getFacts(pivot);
  SmallVector<Premise, 0> premises;
  addPremises(premises, known.facts);
  llvm::append_range(premises, path);
  for (const Premise &premise : premises)
    if (premise.sum.getFactor(pivot) &&
        consider(eliminate(goal, pivot, premise)))
      return best;
  if (!known.cases.empty())
    consider(eliminateByCases(goal, pivot, known.cases));
  if (auto product = pivot.getDefiningOp<arith::MulIOp>())
    consider(eliminateProduct(goal, product));
  // In `2 * (i / 7)`, the quotient is rounded before it is doubled.
  int64_t factor = goal.getFactor(pivot);
  Linear rest = goal - Linear::atom(pivot) * factor;
  if (std::abs(factor) > 1 && matchQuotient(pivot) && !findPivot(rest))
    if (Bound own = findLower(Linear::atom(pivot) * (factor > 0 ? 1 : -1)))
      consider(rest +
               (own->isConstant()
                    ? *own
                    // The product must not wrap.
                    : Linear::atom(emit.max(materialize(*own), INT64_MIN))) *
                   std::abs(factor));
  return best;
}

Value LaunchBounds::prove(InBoundsOp check) {
  emit.setLoc(check.getLoc());
  SmallVector<Fact> facts = describePathTo(check);
  // A test of the index itself holds even if the index has wrapped.
  auto isTested = [&](const Linear &sum) {
    return llvm::any_of(facts, [&](const Fact &fact) {
      Linear slack = sum - fact.sum;
      return fact.given.empty() && slack.isConstant() && slack.constant >= 0;
    });
  };
  if (Linear tested = Linear::atom(check.getIndex());
      isTested(tested) && isTested(Linear::atom(check.getSize()) - tested - 1))
    return emit.boolean(true);
  path.clear();
  addPremises(path, facts);
  budget = maxSteps;
  // A sum that lies within [0, size) has not wrapped.
  Linear index = Linear::of(check.getIndex()),
         size = Linear::of(check.getSize());
  Value passes =
      emit.both(proveNonNegative(index), proveNonNegative(size - index - 1));
  passes = emit.both(passes, proveFits(size, emit.getIndexType()));
  if (isTrue(passes) || isFalse(passes))
    return passes;
  // It passes too if the host can tell that no thread gets there.
  for (Operation *op = check; op != kernel; op = op->getParentOp()) {
    auto branch = dyn_cast<scf::IfOp>(op->getParentOp());
    if (!branch || !isUniform(branch.getCondition()))
      continue;
    Value taken = toHost(branch.getCondition());
    passes = emit.either(passes, op->getBlock() == branch.thenBlock()
                                     ? emit.negate(taken)
                                     : taken);
  }
  return passes;
}

std::optional<LaunchBounds::Extremes>
LaunchBounds::findExtremes(InBoundsOp check, bool listsAreWhole) {
  if (!isUniform(check.getSize()))
    return std::nullopt;
  for (Operation *op = check->getParentOp(); op != kernel;
       op = op->getParentOp()) {
    auto loop = dyn_cast<scf::ForOp>(op);
    if (!loop || loop.getUnsignedCmp() ||
        getConstantIntValue(loop.getStep()) != 1 ||
        !isUniform(loop.getLowerBound()) || !isUniform(loop.getUpperBound()))
      return std::nullopt;
  }
  // The atoms must range independently, which ids and a list's entry do not.
  Linear index = Linear::of(check.getIndex()), least = index, greatest = index;
  unsigned numIds = 0, numLists = 0, numGlobal = 0;
  for (auto [atom, factor] : index.terms) {
    if (isUniform(atom))
      continue;
    Linear self = Linear::atom(atom), low, high;
    if (scf::ForOp loop = getCountedLoop(atom)) {
      low = Linear::atom(toHost(loop.getLowerBound()));
      high = Linear::atom(toHost(loop.getUpperBound())) - 1;
    } else if (getId(atom) || (getListOf(atom) && listsAreWhole)) {
      AtomFacts known = getFacts(atom);
      if (known.facts.size() != 2)
        return std::nullopt;
      low = self - known.facts[0].sum;
      high = known.facts[1].sum + self;
      ++(getId(atom) ? numIds : numLists);
      numGlobal += getId(atom) >= Partition::GlobalId;
    } else {
      return std::nullopt;
    }
    least = least + ((factor > 0 ? low : high) - self) * factor;
    greatest = greatest + ((factor > 0 ? high : low) - self) * factor;
  }
  if (least.overflowed || greatest.overflowed || numLists + (numIds != 0) > 1 ||
      (numGlobal && numGlobal != numIds))
    return std::nullopt;

  emit.setLoc(check.getLoc());
  // The index wraps as a whole, so the range starts where its least lands.
  Value unwrapped = materialize(least);
  Value low = emit.convert(emit.convert(unwrapped, emit.getI64Type()), wide);
  Value high = emit.add(emit.sub(low, unwrapped), materialize(greatest));
  Value size = toHost(check.getSize());
  Value passes =
      emit.both(emit.ge(low, 0), emit.lt(high, emit.convert(size, wide)));
  for (Operation *op = check->getParentOp(); op != kernel;
       op = op->getParentOp())
    passes = emit.either(
        passes, emit.ge(toHost(op->getOperand(0)), toHost(op->getOperand(1))));
  for (unsigned axis = 0; axis < getNumAxes(kernel); ++axis)
    passes = emit.either(
        passes,
        emit.eq(conditions.getArgument(kernel.getParameters().size() + axis),
                0));
  return Extremes{passes, emit.toIndex(emit.select(emit.lt(low, 0), low, high)),
                  size};
}

/// The check of the list in argument `index`, which planning put before.
static ScanListOp findScan(LaunchOp launch, unsigned index) {
  // A choice of versions may have put the launch in a branch.
  for (Operation *from = launch; isa<LaunchOp, scf::IfOp>(from);
       from = from->getParentOp())
    for (Operation *op = from->getPrevNode(); op; op = op->getPrevNode()) {
      if (auto scan = dyn_cast<ScanListOp>(op);
          scan && scan.getParameter() == index)
        return scan;
      if (isa<LaunchOp>(op) || (op->getNumRegions() && contains<LaunchOp>(op)))
        return {};
    }
  return {};
}

SmallVector<Value> LaunchBounds::instantiate(ValueRange values, LaunchOp launch,
                                             Emitter &here) {
  SmallVector<Value> arguments = launch.getArgs();
  llvm::append_range(arguments, launch.getThreads());
  llvm::append_range(arguments, launch.getBlock());
  arguments.resize(launch.getArgs().size() + 6, here.index(1));
  for (unsigned i = 0; i < launch.getArgs().size(); ++i) {
    ScanListOp scan = isa<MemRefType>(arguments[i].getType())
                          ? findScan(launch, i)
                          : ScanListOp();
    arguments.push_back(scan ? scan.getLeast() : here.index(INT64_MIN));
    arguments.push_back(scan ? scan.getGreatest() : here.index(INT64_MAX));
  }
  IRMapping mapping;
  mapping.map(conditions.getArguments(), arguments);

  // Most of the block is dead ends of the search.
  DenseSet<Value> needed(values.begin(), values.end());
  SmallVector<Operation *> live;
  for (Operation &op : llvm::reverse(conditions.front())) {
    if (llvm::none_of(op.getResults(),
                      [&](Value v) { return needed.contains(v); }))
      continue;
    needed.insert_range(op.getOperands());
    live.push_back(&op);
  }
  for (Operation *op : llvm::reverse(live)) {
    Operation *copy = here.clone(*op, mapping);
    SmallVector<Value> folded;
    if (succeeded(here.tryFold(copy, folded)) && !folded.empty()) {
      mapping.map(op->getResults(), folded);
      copy->erase();
    }
  }
  return llvm::map_to_vector(values,
                             [&](Value v) { return mapping.lookup(v); });
}
