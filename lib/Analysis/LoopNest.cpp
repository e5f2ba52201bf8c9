//===- LoopNest.cpp - Which loops of a nest are parallel ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Analysis/LoopNest.h"

#include "Analysis/Kernels.h"
#include "Analysis/RunPair.h"

#include "Analysis/Combiners.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Transforms/RegionUtils.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::offload;
using Expr = IntegerSystem::Expr;
using Kind = arith::AtomicRMWKind;

/// The work limit: pairs of accesses that need the solver, for one loop.
constexpr int maxPairs = 2000;

/// Whether `op` may be regrouped across the iterations of `root`.
static bool mayReorder(Operation *op, Kind kind, scf::ForOp root) {
  auto flags = dyn_cast<arith::ArithFastMathInterface>(op);
  return (kind != Kind::addf && kind != Kind::mulf) ||
         hasRole(root, Role::Unordered) ||
         (flags && bitEnumContainsAll(flags.getFastMathFlagsAttr().getValue(),
                                      arith::FastMathFlags::reassoc));
}

/// Whether the nest only ever combines a value into an element.
bool LoopNest::isReduction(Buffer &buffer) const {
  auto store = dyn_cast<memref::StoreOp>((buffer.accesses.front().writes
                                              ? buffer.accesses.front()
                                              : buffer.accesses.back())
                                             .op);
  std::optional<UpdateInPlace> update = store && buffer.accesses.size() == 2
                                            ? UpdateInPlace::match(store)
                                            : std::nullopt;
  if (!update)
    return false;
  buffer.combiner = *getKind(update->combiner);
  return mayReorder(update->combiner, buffer.combiner, root);
}

/// Returns whether the accesses to the buffer are all known, or only read.
bool LoopNest::classify(Value memref, Buffer &buffer) {
  bool written = false, indirect = false;
  forEachUseOfViews(memref, [&](OpOperand &use) {
    if (!root->isAncestor(use.getOwner()) ||
        (use.get() != memref && isInvariant(use.get())))
      return;
    std::optional<Access> access = getAccess(use.getOwner());
    written |= access && access->writes;
    if (access && access->memref == memref)
      buffer.accesses.push_back(*access);
    else
      indirect = true;
  });
  if (!written || indirect)
    return !written;
  auto first = dyn_cast<memref::AtomicRMWOp>(buffer.accesses[0].op);
  // The order of such atomics shows in nothing that the nest computes.
  bool commutes = first && first.getKind() != Kind::assign &&
                  mayReorder(first, first.getKind(), root) &&
                  llvm::all_of(buffer.accesses, [&](const Access &access) {
                    auto atomic = dyn_cast<memref::AtomicRMWOp>(access.op);
                    return atomic && atomic.getKind() == first.getKind() &&
                           atomic->use_empty();
                  });
  bool declared = hasRole(root, Role::Unordered) &&
                  llvm::all_of(buffer.accesses, std::mem_fn(&Access::isAtomic));
  buffer.showsOrder = declared && !commutes;
  bool isOneElement =
      llvm::all_of(buffer.accesses[0].indices,
                   [&](Value index) { return isInvariant(index); });
  buffer.use = commutes || declared                  ? Buffer::Atomic
               : isOneElement && isReduction(buffer) ? Buffer::Reduced
                                                     : Buffer::Written;
  return true;
}

namespace {
/// An index as `row * pitch + rest`, where the pitch is not a constant.
struct Flattened {
  Value row, pitch;
  Linear rest;
};
} // namespace

static Flattened unflatten(const Linear &index, const LoopNest &nest) {
  for (auto [atom, factor] : index.terms) {
    auto product = atom.getDefiningOp<arith::MulIOp>();
    if (!product || factor != 1 || nest.isInvariant(atom))
      continue;
    for (unsigned side : {0, 1})
      if (nest.isInvariant(product->getOperand(side)))
        return {product->getOperand(1 - side), product->getOperand(side),
                index - Linear::atom(atom)};
  }
  return {};
}

bool LoopNest::mayConflict(const Access &a, const Access &b, scf::ForOp loop) {
  auto isShared = [&](Value value) { return isInvariant(value); };
  RunPair runs(isShared, &small);
  for (auto [run, access] : llvm::enumerate(std::array{a.op, b.op})) {
    for (const Fact &fact : describePathTo(access))
      runs.assume(fact, run);
  }
  for (unsigned dim = 0; dim < a.indices.size() && !a.offsets && !b.offsets;
       ++dim) {
    Value indices[] = {a.indices[dim], b.indices[dim]};
    Flattened flat[] = {unflatten(Linear::of(indices[0]), *this),
                        unflatten(Linear::of(indices[1]), *this)};
    Expr rests[2];
    auto staysInRow = [&](unsigned run, int64_t extent) {
      rests[run] = runs.evaluate(flat[run].rest, 64, run);
      return runs.isAtLeast(rests[run], 0) &&
             runs.isAtLeast(runs.evaluate(flat[run].pitch, run) - rests[run],
                            extent) &&
             small.ensure([&](Magnitudes &sizes) {
               return sizes.fits(Linear::of(indices[run]), 64);
             });
    };
    bool byRows = flat[0].pitch && flat[0].pitch == flat[1].pitch &&
                  staysInRow(0, a.extents[dim]) &&
                  staysInRow(1, b.extents[dim]);
    if (byRows)
      runs.system.requireEQ(runs.evaluate(flat[0].row, 0),
                            runs.evaluate(flat[1].row, 1));
    Expr here = byRows ? rests[0] : runs.evaluateIndex(indices[0], 0);
    Expr there = byRows ? rests[1] : runs.evaluateIndex(indices[1], 1);
    runs.system.requireLT(here, there + b.extents[dim]);
    runs.system.requireLT(there, here + a.extents[dim]);
  }
  Value counter = loop.getInductionVar();
  Expr iterations[] = {runs.evaluate(counter, 0), runs.evaluate(counter, 1)};
  Expr step = runs.evaluate(loop.getStep(), 0);
  // With one start and one step, iterations are a step or more apart.
  bool spaced =
      isInvariant(loop.getLowerBound()) && isInvariant(loop.getStep());
  return llvm::any_of(std::array{0, 1}, [&](int earlier) {
    IntegerSystem differ = runs.system;
    differ.requireLT(iterations[earlier], iterations[1 - earlier]);
    if (spaced)
      differ.requireLE(iterations[earlier] + step, iterations[1 - earlier]);
    presburger::IntegerPolyhedron set = differ.build();
    return !set.isEmpty() && !set.isIntegerEmpty();
  });
}

/// A buffer through which the loop's iterations may depend on each other.
Value LoopNest::findCarrier(scf::ForOp loop) {
  auto isOwnIndex = [&](Value a, Value b) {
    Linear index = Linear::of(a);
    int64_t factor = index.getFactor(loop.getInductionVar());
    auto doesNotWrap = [&](Magnitudes &sizes) {
      return sizes.fits(Linear::atom(loop.getInductionVar()) * factor, 64);
    };
    // An odd factor keeps counters apart even if it wraps.
    return factor && index == Linear::of(b) &&
           llvm::count_if(
               index.terms,
               [&](auto term) { return !isInvariant(term.first); }) == 1 &&
           (factor % 2 != 0 || small.ensure(doesNotWrap));
  };
  int budget = maxPairs;
  for (const auto &[memref, buffer] : buffers) {
    if (buffer.use != Buffer::Written &&
        !(buffer.showsOrder && !hasRole(loop, Role::Unordered)))
      continue;
    for (auto [i, a] : llvm::enumerate(buffer.accesses)) {
      for (const Access &b : ArrayRef(buffer.accesses).drop_front(i)) {
        bool apart = !a.writes && !b.writes;
        for (unsigned dim = 0; dim < a.indices.size() && !apart; ++dim)
          apart = a.extents[dim] == 1 && b.extents[dim] == 1 && !a.offsets &&
                  !b.offsets && isOwnIndex(a.indices[dim], b.indices[dim]);
        if (!apart && (--budget < 0 || mayConflict(a, b, loop)))
          return memref;
      }
    }
  }
  return {};
}

/// The loop that is all the body of `loop` does, if there is one.
static scf::ForOp findOnlyLoop(scf::ForOp loop) {
  auto acting = llvm::filter_to_vector(
      llvm::make_pointer_range(loop.getBody()->without_terminator()),
      [](Operation *op) {
        return !isa<memref::LoadOp>(op) && !isMemoryEffectFree(op);
      });
  auto inner = acting.size() == 1 ? dyn_cast<scf::ForOp>(acting[0]) : nullptr;
  return inner && !inner.getNumResults() && !inner.getUnsignedCmp() &&
                 inner.getStep().getType().isIndex()
             ? inner
             : nullptr;
}

LoopNest::LoopNest(scf::ForOp root)
    : root(root), small([this](Value value) { return isInvariant(value); }) {
  SetVector<Value> used(root->operand_begin(), root->operand_end());
  getUsedValuesDefinedAbove(root.getRegion(), used);
  for (Value value : used) {
    if (!isa<MemRefType>(value.getType()))
      scalars.push_back(value);
    else if (!classify(value, buffers[value]))
      obstacle = "it writes " + describeBuffer(value) +
                 " through a view that cannot be followed";
  }
  if (!obstacle.empty())
    return;
  for (scf::ForOp loop = root; loop; loop = findOnlyLoop(loop))
    band.push_back(loop);
  findParallel();
  // Threads that own their elements are faster, so this is a last resort.
  while (parallel.empty()) {
    Buffer &carrier = buffers[findCarrier(root)];
    if (carrier.use != Buffer::Written || !isReduction(carrier))
      return;
    // Upstream's atomic op takes no `index`.
    if (Type element = carrier.accesses[0].memref.getType().getElementType();
        !hasAtomics(element) || element.isIndex())
      return;
    carrier.use = Buffer::Keyed;
    findParallel();
  }
}

void LoopNest::findParallel() {
  obstacle.clear();
  for (scf::ForOp loop : band) {
    if (Value carrier = findCarrier(loop); !carrier)
      parallel.push_back(loop);
    else if (loop == root)
      obstacle = "its iterations may depend on each other through " +
                 describeBuffer(carrier);
  }
}
