//===- Product.cpp - A sum of products, as in a matrix product ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Analysis/Product.h"

#include "Analysis/Divergence.h"
#include "Analysis/Kernels.h"
#include "Analysis/Linear.h"

#include "Dialect/Divisions.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace mlir::offload;

/// A thread computes a factor in many places.
constexpr size_t maxSources = 160;

static SetVector<Value> getInputs(Operation *op) {
  SetVector<Value> inputs(op->operand_begin(), op->operand_end());
  getUsedValuesDefinedAbove(op->getRegions(), inputs);
  return inputs;
}

/// The value and those that it follows from, or some more than `maxSources`.
static SetVector<Value> findSources(Value value) {
  SetVector<Value> sources;
  sources.insert(value);
  for (size_t i = 0; i < sources.size() && sources.size() <= maxSources; ++i)
    if (Operation *op = sources[i].getDefiningOp())
      sources.insert_range(getInputs(op));
  return sources;
}

/// Only an input is the same whichever thread reads it, and whenever.
static bool readsOnlyInputs(Operation *root) {
  return !root->walk([](Operation *op) -> WalkResult {
                auto load = dyn_cast<memref::LoadOp>(op);
                if (!load)
                  return success(
                      op->hasTrait<OpTrait::HasRecursiveMemoryEffects>() ||
                      isMemoryEffectFree(op));
                Value buffer = getUnderlyingBuffer(load.getMemref());
                return success(
                    buffer.getDefiningOp<memref::GetGlobalOp>() ||
                    (isa<BlockArgument>(buffer) &&
                     isa<MemRefType>(buffer.getType()) &&
                     isa<KernelOp>(buffer.getParentBlock()->getParentOp())));
              })
              .wasInterrupted();
}

/// Whether any thread can compute it from ids, parameters and these counters.
static bool isRepeatable(Value value, ArrayRef<scf::ForOp> loops) {
  SetVector<Value> sources = findSources(value);
  return sources.size() <= maxSources &&
         llvm::all_of(sources, [&](Value source) {
           if (Operation *op = source.getDefiningOp())
             return !contains<LoopLikeOpInterface>(op) && readsOnlyInputs(op);
           return isa<KernelOp>(source.getParentBlock()->getParentOp()) ||
                  llvm::any_of(loops, [&](scf::ForOp loop) {
                    return loop.getInductionVar() == source;
                  });
         });
}

static bool findOps(Product &product, Value sum, Operation *add) {
  product.add = product.multiply = add;
  if (isa<arith::AddFOp, arith::AddIOp>(add))
    product.multiply =
        add->getOperand(add->getOperand(0) == sum).getDefiningOp();
  else if (!isa<math::FmaOp>(add) || add->getOperand(2) != sum)
    return false;
  if (product.multiply != add &&
      !isa_and_nonnull<arith::MulFOp, arith::MulIOp>(product.multiply))
    return false;
  llvm::copy(product.multiply->getOperands().take_front(2), product.factors);
  auto flags = dyn_cast<arith::ArithFastMathInterface>(add);
  product.isOpen =
      !flags || bitEnumContainsAll(flags.getFastMathFlagsAttr().getValue(),
                                   arith::FastMathFlags::reassoc);
  return true;
}

static std::optional<Product> match(scf::ForOp loop,
                                    ArrayRef<Divergence> axes) {
  auto isUniform = [&](Value value) {
    return !axes[0].varies(value) && !axes[1].varies(value) &&
           isRepeatable(value, {});
  };
  if (!readsOnlyInputs(loop))
    return std::nullopt;
  Product product;
  for (Operation *next = loop; (loop = dyn_cast<scf::ForOp>(next));) {
    if (loop.getNumResults() != 1 || loop.getUnsignedCmp() ||
        getIntegerWidth(loop.getStep()) > 64 ||
        getConstantIntValue(loop.getStep()) < 1 ||
        !isUniform(loop.getLowerBound()) || !isUniform(loop.getUpperBound()))
      return std::nullopt;
    product.loops.push_back(loop);
    // All bounds are computed first, also if an outer loop makes no trip.
    for (Value bound : {loop.getLowerBound(), loop.getUpperBound()})
      for (Value source : findSources(bound))
        if (Operation *op = source.getDefiningOp();
            op && product.loops[0]->isAncestor(op) && !canSpeculate(op))
          return std::nullopt;
    Value sum = loop.getRegionIterArg(0);
    next = loop.getYieldedValues()[0].getDefiningOp();
    if (!sum.hasOneUse() || *sum.user_begin() != next)
      return std::nullopt;
    if (!isa<scf::ForOp>(next) && !findOps(product, sum, next))
      return std::nullopt;
  }
  Type type = product.getSumType();
  if (axes[1].varies(product.factors[0]))
    std::swap(product.factors[0], product.factors[1]);
  for (unsigned axis : {0, 1})
    if (!axes[axis].varies(product.factors[axis]) ||
        axes[1 - axis].varies(product.factors[axis]) ||
        !isRepeatable(product.factors[axis], product.loops))
      return std::nullopt;
  // A sum that keeps its order must also start with its first value.
  if ((!product.isOpen && !isUniform(product.loops[0].getInitArgs()[0])) ||
      !(type.isF32() || type.isF64() || type.isSignlessInteger(32)))
    return std::nullopt;
  return product;
}

std::optional<Product> Product::find(KernelOp kernel) {
  if (getNumAxes(kernel) < 2 || kernel.getOps<scf::ForOp>().empty() ||
      contains<InBoundsOp, RequireOp, ContributeOp, AccumulateOp>(kernel))
    return std::nullopt;
  Divergence axes[] = {Divergence::alongAxis(kernel, 0),
                       Divergence::alongAxis(kernel, 1)};
  for (auto loop : kernel.getOps<scf::ForOp>())
    if (std::optional<Product> product = match(loop, axes))
      return product;
  return std::nullopt;
}

Type Product::getFactorType() const {
  auto getSource = [](Value factor) {
    auto extension = factor.getDefiningOp<arith::ExtFOp>();
    return extension ? extension.getIn().getType() : factor.getType();
  };
  Type type = getSource(factors[0]);
  return type == getSource(factors[1]) && (type.isF16() || type.isBF16()) &&
                 getSumType().isF32()
             ? type
             : getSumType();
}

static std::optional<int64_t> countTrips(scf::ForOp loop) {
  std::optional<APInt> trips = loop.getStaticTripCount();
  return trips && trips->ult(INT32_MAX)
             ? std::optional<int64_t>(trips->getZExtValue())
             : std::nullopt;
}

std::optional<int64_t> Product::countTerms() const {
  int64_t terms = 1;
  for (scf::ForOp loop : loops) {
    std::optional<int64_t> trips = countTrips(loop);
    if (!trips || llvm::MulOverflow(terms, *trips, terms))
      return std::nullopt;
  }
  return terms;
}

/// How many elements the load moves when `source` rises by 1, if that is fixed.
static std::optional<int64_t> findPace(memref::LoadOp load, Value source) {
  auto follows = [&](Value value) {
    return findSources(value).contains(source);
  };
  if (follows(load.getMemref()) || load.getIndices().empty())
    return std::nullopt;
  SmallVector<int64_t> strides =
      load.getMemRefType().getStridesAndOffset().first;
  auto parameter = dyn_cast<BlockArgument>(stripCasts(load.getMemref()));
  if (parameter &&
      llvm::is_contained(
          Progress::get(load->getParentOfType<KernelOp>()).unitStrides,
          int32_t(parameter.getArgNumber())))
    strides.back() = 1;
  Linear pace;
  for (auto [index, stride] : llvm::zip(load.getIndices(), strides)) {
    Linear sum = Linear::of(index);
    if (sum.overflowed || (ShapedType::isDynamic(stride) && follows(index)) ||
        llvm::any_of(sum.terms, [&](auto term) {
          return term.first != source && follows(term.first);
        }))
      return std::nullopt;
    if (ShapedType::isStatic(stride))
      pace = pace + Linear(sum.getFactor(source)) * stride;
  }
  return pace.overflowed ? std::nullopt : std::optional(pace.constant);
}

bool Product::runsAlongTerms(memref::LoadOp load, int64_t width) const {
  int64_t run = 1;
  for (scf::ForOp loop : llvm::reverse(loops)) {
    std::optional<int64_t> trips = countTrips(loop);
    if (!isOneInteger(loop.getStep()) ||
        findPace(load, loop.getInductionVar()) != run)
      return false;
    if (loop == loops.front())
      return true;
    if (!trips || llvm::MulOverflow(run, *trips, run))
      return false;
    if (run % width == 0)
      return true;
  }
  return false;
}

bool Product::runsAlongAxis(memref::LoadOp load, unsigned axis) const {
  auto ids = llvm::filter_to_vector(findSources(load), [&](Value source) {
    auto id = source.getDefiningOp<gpu::GlobalIdOp>();
    return id && unsigned(id.getDimension()) == axis;
  });
  return ids.size() == 1 && findPace(load, ids[0]) == 1;
}

Value offload::emitAgain(Emitter &emit, Value value, IRMapping &mapping) {
  if (!mapping.contains(value)) {
    Operation *op = value.getDefiningOp();
    for (Value input : getInputs(op))
      emitAgain(emit, input, mapping);
    emit.clone(*op, mapping);
  }
  return mapping.lookup(value);
}
