//===- Unroll.cpp - Short loops as straight code --------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Schedule/Unroll.h"
#include "Analysis/Accesses.h"
#include "Analysis/Kernels.h"
#include "Analysis/Linear.h"
#include "Analysis/Loops.h"

#include "Safety/AllowList.h"
#include "Safety/Simplify.h"
#include "Schedule/Step.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/SCF/Utils/Utils.h"

using namespace mlir;
using namespace mlir::offload;

/// The least or greatest value of a sum of constants and of such loops'
/// counters.
static std::optional<int64_t> findExtreme(Value value, bool greatest) {
  constexpr int64_t most = 1 << 20;
  Linear sum = Linear::of(value);
  int64_t extreme = sum.constant;
  for (auto [atom, factor] : sum.terms) {
    scf::ForOp loop = getCountedLoop(atom);
    bool high = greatest == (factor > 0);
    std::optional<int64_t> bound =
        loop ? findExtreme(high ? loop.getUpperBound() : loop.getLowerBound(),
                           high)
             : std::nullopt;
    if (!bound || std::abs(extreme) > most)
      return std::nullopt;
    extreme += (*bound - high) * factor;
  }
  return extreme >= -most && extreme <= most ? std::optional(extreme)
                                             : std::nullopt;
}

/// A bound on its trips, once the loops round it are unrolled.
static std::optional<int64_t> boundTrips(scf::ForOp loop) {
  std::optional<int64_t> first = findExtreme(loop.getLowerBound(), false),
                         end = findExtreme(loop.getUpperBound(), true),
                         step = getConstantIntValue(loop.getStep());
  if (!first || !end || step <= 0)
    return std::nullopt;
  return llvm::divideCeilSigned(std::max<int64_t>(*end - *first, 0), *step);
}

SmallVector<scf::ForOp> offload::findLoopsOverAllocas(KernelOp kernel) {
  constexpr int64_t maxBytes = 4096;
  constexpr double maxOps = 60'000;
  if (countPrivateBytes(kernel) > maxBytes)
    return {};
  SetVector<scf::ForOp> loops;
  SmallVector<Value> pending;
  DenseSet<Value> seen;
  kernel.walk([&](Operation *op) {
    if (std::optional<Access> access = getAccess(op);
        access &&
        getUnderlyingBuffer(access->memref).getDefiningOp<memref::AllocaOp>())
      llvm::append_range(pending, access->indices);
  });
  while (!pending.empty()) {
    Value value = pending.pop_back_val();
    Operation *op = value.getDefiningOp();
    scf::ForOp loop = getCountedLoop(value);
    if (!seen.insert(value).second)
      continue;
    if (loop && boundTrips(loop)) {
      loops.insert(loop);
      pending.append({loop.getLowerBound(), loop.getUpperBound()});
    } else if (op && isa<arith::ArithDialect>(op->getDialect())) {
      llvm::append_range(pending, op->getOperands());
    } else {
      // One index that varies keeps its array in memory anyway.
      return {};
    }
  }
  double ops = 0;
  kernel.walk([&](Operation *op) {
    double copies = 1;
    for (auto loop = op->getParentOfType<scf::ForOp>(); loop;
         loop = loop->getParentOfType<scf::ForOp>())
      copies *= loops.contains(loop) ? double(*boundTrips(loop)) : 1;
    ops += copies;
  });
  return ops <= maxOps ? SmallVector<scf::ForOp>(loops.getArrayRef())
                       : SmallVector<scf::ForOp>();
}

SmallVector<scf::ForOp> offload::findShortUpdates(KernelOp kernel) {
  constexpr uint64_t maxTrips = 16;
  constexpr int64_t maxOps = 24;
  SmallVector<scf::ForOp> found;
  kernel.walk([&](scf::ForOp loop) {
    // Upstream's unroller overflows on other counters.
    bool isSmall = loop.getStep().getType().isIndex() &&
                   !loop.getUnsignedCmp() && boundTrips(loop) &&
                   findExtreme(loop.getStep(), true);
    std::optional<APInt> trips = loop.getStaticTripCount();
    if (!isSmall || !trips || trips->ugt(maxTrips) || trips->ult(2) ||
        countOps(loop) > (trips->ule(4) ? 3 : 1) * maxOps ||
        llvm::any_of(*loop.getBody(), [](Operation &op) {
          return contains<LoopLikeOpInterface>(&op);
        }))
      return;
    for (auto store : loop.getOps<memref::StoreOp>())
      for (auto load : loop.getOps<memref::LoadOp>())
        if (load.getMemref() == store.getMemref() &&
            !load.getIndices().empty() &&
            isa<RegionType>(getUnderlyingBuffer(load.getMemref()).getType()))
          return found.push_back(loop);
  });
  return found;
}

SmallVector<scf::ForOp> offload::findLongUpdates(KernelOp kernel) {
  constexpr int64_t maxOps = 48;
  constexpr size_t maxLoops = 4;
  SmallVector<scf::ForOp> found;
  kernel.walk([&](scf::ForOp loop) {
    auto sweeps = [&](auto op) {
      return llvm::any_of(op.getIndices(), [&](Value index) {
        return splitIndex(loop, index).first != 0;
      });
    };
    auto sweepsRegion = [&](auto op) {
      return isa<RegionType>(getUnderlyingBuffer(op.getMemref()).getType()) &&
             sweeps(op);
    };
    if (loop.getStep().getType().isIndex() && !loop.getUnsignedCmp() &&
        isOneInteger(loop.getStep()) &&
        boundTrips(loop).value_or(maxOps) > 16 && countOps(loop) <= maxOps &&
        llvm::none_of(*loop.getBody(),
                      std::mem_fn(&Operation::getNumRegions)) &&
        llvm::any_of(loop.getOps<memref::StoreOp>(), sweepsRegion) &&
        llvm::any_of(loop.getOps<memref::LoadOp>(), sweeps))
      found.push_back(loop);
  });
  return found.size() <= maxLoops ? found : SmallVector<scf::ForOp>();
}

scf::ForOp offload::unrollBefore(scf::ForOp loop, int64_t count) {
  Emitter emit(loop);
  Value first = loop.getLowerBound(),
        trips = emit.countTrips(first, loop.getUpperBound(), loop.getStep()),
        end = emit.add(first, emit.sub(trips, emit.rem(trips, count)));
  auto wide = scf::ForOp::create(emit, first, end, emit.index(count),
                                 loop.getInitArgs());
  wide.getBody()->clear();
  emit.setInsertionPointToEnd(wide.getBody());
  SmallVector<Value> carried(wide.getRegionIterArgs());
  for (int64_t k = 0; k < count; ++k) {
    IRMapping mapping;
    mapping.map(loop.getInductionVar(), emit.add(wide.getInductionVar(), k));
    mapping.map(loop.getRegionIterArgs(), carried);
    for (Operation &op : loop.getBody()->without_terminator())
      emit.clone(op, mapping);
    carried = llvm::map_to_vector(loop.getYieldedValues(), [&](Value value) {
      return mapping.lookupOrDefault(value);
    });
  }
  scf::YieldOp::create(emit, carried);
  loop.setLowerBound(end);
  loop.getInitArgsMutable().assign(wide.getResults());
  return wide;
}

void offload::unrollLater(scf::ForOp loop) {
  MLIRContext *context = loop.getContext();
  auto unroll = LLVM::LoopUnrollAttr::get(
      context, {}, {}, {}, BoolAttr::get(context, true), {}, {}, {});
  loop->setAttr("loop_annotation", LLVM::LoopAnnotationAttr::get(
                                       context, {}, {}, {}, unroll, {}, {}, {},
                                       {}, {}, {}, {}, {}, {}, {}, {}));
}

/// The table of integers that the load reads, if it is a constant.
static DenseIntElementsAttr findTable(memref::LoadOp load,
                                      const SymbolTable &symbols) {
  auto get = load.getMemref().getDefiningOp<memref::GetGlobalOp>();
  auto global = get ? symbols.lookup<memref::GlobalOp>(get.getName()) : nullptr;
  return global && load.getMemRefType().getLayout().isIdentity()
             ? dyn_cast_or_null<DenseIntElementsAttr>(
                   global.getConstantInitValue())
             : nullptr;
}

void offload::unrollShortLoops(KernelOp kernel) {
  constexpr uint64_t maxTrips = 32, maxOps = 800;
  kernel.walk([&](scf::ForOp loop) {
    std::optional<APInt> trips = loop.getStaticTripCount();
    if (trips && trips->ule(std::min(maxTrips, maxOps / countOps(loop))) &&
        !loop->hasAttr("loop_annotation") &&
        llvm::none_of(*loop.getBody(), [](Operation &op) {
          return op.getNumRegions() || isa<gpu::BarrierOp>(op);
        }))
      unrollLater(loop);
  });
}

void offload::unrollTableLoops(KernelOp kernel, const SymbolTable &symbols) {
  constexpr int64_t maxTrips = 32, maxOps = 2400;
  int64_t room = maxOps - countOps(kernel);
  SmallVector<scf::ForOp> loops;
  kernel.walk([&](scf::ForOp loop) {
    auto readsTable = [&](memref::LoadOp load) {
      return findTable(load, symbols) &&
             llvm::is_contained(load.getIndices(), loop.getInductionVar());
    };
    int64_t trips = boundTrips(loop).value_or(0), ops = trips * countOps(loop);
    // Upstream's unroller overflows on other counters.
    if (trips < 2 || trips > maxTrips || ops > room ||
        !loop.getStaticTripCount() || !loop.getStep().getType().isIndex() ||
        loop.getUnsignedCmp() || !findExtreme(loop.getStep(), true) ||
        llvm::any_of(
            *loop.getBody(),
            [](Operation &op) { return contains<LoopLikeOpInterface>(&op); }) ||
        llvm::none_of(loop.getOps<memref::LoadOp>(), readsTable))
      return;
    room -= ops;
    loops.push_back(loop);
  });
  if (loops.empty())
    return;
  for (scf::ForOp loop : loops)
    (void)loopUnrollFull(loop);
  simplify(kernel);
  kernel.walk([&](memref::LoadOp load) {
    DenseIntElementsAttr table = findTable(load, symbols);
    SmallVector<uint64_t> at =
        llvm::map_to_vector(load.getIndices(), [](Value index) -> uint64_t {
          return getConstantIntValue(index).value_or(-1);
        });
    if (table && ElementsAttr::isValidIndex(table.getType(), at) &&
        load.getType().isSignlessIntOrIndex())
      IRRewriter(load).replaceOp(
          load,
          Emitter(load).constant(load.getType(), table.getValues<APInt>()[at]));
  });
  simplify(kernel);
}
