//===- WorkgroupRaces.cpp - Conflicts in workgroup memory -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Safety/WorkgroupRaces.h"
#include "Safety/BlockRun.h"

#include "Analysis/Accesses.h"
#include "Analysis/Divergence.h"
#include "Analysis/Kernels.h"
#include "Analysis/RunPair.h"
#include "Dialect/Values.h"

#include "Safety/ThreadPlaces.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::offload;
using Expr = IntegerSystem::Expr;

/// The work limit, in pairs of accesses.
constexpr unsigned maxPairs = 20000;

namespace {

/// A touch since the last barrier.
struct Open {
  const Touch *touch;
  /// The outermost loop that has begun another iteration since.
  Operation *crossed = nullptr;

  bool operator==(const Open &other) const {
    return touch == other.touch && crossed == other.crossed;
  }
};
using OpenSet = SmallVector<Open>;

/// The constraints on two threads of a block, each at its own access.
class ThreadPair : public RunPair {
public:
  ThreadPair(KernelOp kernel, ArrayRef<int64_t> block,
             function_ref<bool(Value)> isShared)
      : RunPair(isShared) {
    bool stated = kernel.getBlock().has_value();
    for (unsigned axis = 0; axis < 3; ++axis) {
      blockDim[axis] = stated ? block[axis] : system.addVariable();
      system.requireLE(blockDim[axis], block[axis]);
      blockStart[axis] = system.addVariable();
      system.requireLE(0, blockStart[axis]);
      for (auto &thread : ids) {
        thread[axis] = system.addVariable();
        system.requireIndex(thread[axis], blockDim[axis]);
      }
    }
  }

  Expr locate(const Linear &first, unsigned thread) {
    if (first.overflowed)
      return system.addVariable();
    Expr expr = first.constant;
    for (auto [index, stride] : first.terms)
      expr = expr + evaluateIndex(index, thread) * stride;
    return expr;
  }

  /// Finds the ids of two different threads that meet the constraints.
  std::optional<std::array<int64_t, 6>> findThreads() {
    if (!numbers)
      return findThreads(system);
    for (unsigned lesser : {0, 1}) {
      IntegerSystem differ = system;
      differ.requireLT((*numbers)[lesser], (*numbers)[1 - lesser]);
      if (differ.build().isIntegerEmpty())
        continue;
      if (auto found = findThreads(differ))
        return found;
    }
    return std::nullopt;
  }

private:
  std::optional<std::array<int64_t, 6>>
  findThreads(const IntegerSystem &known) {
    for (unsigned axis = 0; axis < 3; ++axis) {
      for (unsigned lesser : {0, 1}) {
        IntegerSystem differ = known;
        differ.requireLT(ids[lesser][axis], ids[1 - lesser][axis]);
        auto point = differ.isEmpty() ? std::nullopt
                                      : differ.build().findIntegerSample();
        if (!point)
          continue;
        std::array<int64_t, 6> found;
        for (unsigned i = 0; i < 6; ++i)
          found[i] = ids[i / 3][i % 3].at(*point);
        return found;
      }
    }
    return std::nullopt;
  }

  std::optional<Expr> lookup(Value atom, unsigned thread) override {
    // It is no linear function of the ids, so it is only known to differ.
    if (auto number = atom.getDefiningOp<ThreadNumberOp>()) {
      if (!numbers)
        numbers = {system.addVariable(), system.addVariable()};
      system.requireIndex((*numbers)[thread], int64_t(number.getLimit()));
      return (*numbers)[thread];
    }
    if (auto id = atom.getDefiningOp<gpu::ThreadIdOp>())
      return ids[thread][unsigned(id.getDimension())];
    if (auto id = atom.getDefiningOp<gpu::GlobalIdOp>())
      return blockStart[unsigned(id.getDimension())] +
             ids[thread][unsigned(id.getDimension())];
    if (auto size = atom.getDefiningOp<gpu::BlockDimOp>())
      return blockDim[unsigned(size.getDimension())];
    return std::nullopt;
  }

  Expr ids[2][3], blockDim[3], blockStart[3];
  std::optional<std::array<Expr, 2>> numbers;
};

class RaceChecker {
public:
  RaceChecker(KernelOp kernel, ArrayRef<int64_t> block,
              function_ref<bool(Value)> isProved)
      : kernel(kernel), block(block), touches(kernel, isProved),
        divergence(Divergence::withinBlock(kernel)) {}

  LogicalResult visit(Region &region, OpenSet &open);

private:
  LogicalResult visitLoop(Operation *loop, OpenSet &open);
  LogicalResult check(const Open &earlier, const Touch &later);
  /// Null unless the kernel states its block, and the run is short enough.
  const Meetings *runBlock();

  KernelOp kernel;
  ArrayRef<int64_t> block;
  Touches touches;
  Divergence divergence;
  ThreadPlaces places{block};
  std::optional<Meetings> meetings;
  bool hasRun = false;
  DenseSet<std::tuple<const Touch *, Operation *, const Touch *>> checked;
  unsigned work = 0;
};

} // namespace

const Meetings *RaceChecker::runBlock() {
  if (!std::exchange(hasRun, true) && kernel.getBlock())
    meetings = findMeetings(kernel, touches);
  return meetings ? &*meetings : nullptr;
}

LogicalResult RaceChecker::check(const Open &earlier, const Touch &later) {
  const Touch *pair[] = {earlier.touch, &later};
  const Access &a = pair[0]->access, &b = later.access;
  auto mayMeet = [&] {
    return !meetings || meetings->contains({pair[0], &later}) ||
           meetings->contains({&later, pair[0]});
  };
  if (!mayConflict(*pair[0], later) || !mayMeet() ||
      !checked.insert({pair[0], earlier.crossed, &later}).second ||
      (kernel.getBlock() && places.areApart(a, b)))
    return success();

  // Both threads see one value only if they are in the same iteration of each
  // loop around it, which takes a barrier in that loop.
  auto isShared = [&](Value value) {
    if (divergence.varies(value))
      return false;
    for (Operation *op = value.getParentRegion()->getParentOp(); op != kernel;
         op = op->getParentOp())
      if (op == earlier.crossed ||
          (isa<LoopLikeOpInterface>(op) && !contains<gpu::BarrierOp>(op)))
        return false;
    return true;
  };
  size_t rank = std::min(pair[0]->first.size(), later.first.size());
  auto requireOverlap = [&](ThreadPair &threads, size_t dim) {
    Expr x = threads.locate(pair[0]->first[dim], 0),
         y = threads.locate(later.first[dim], 1);
    threads.system.requireLT(x, y + later.extents[dim]);
    threads.system.requireLT(y, x + pair[0]->extents[dim]);
  };
  // One index often parts the threads, and the paths make the system large.
  // Those that could be tried have not, so they come last.
  size_t untried =
      kernel.getBlock() ? std::min(places.findFirstKnown(b), rank) : rank;
  for (size_t turn = rank; turn--;) {
    size_t dim = (turn + untried) % rank;
    ThreadPair threads(kernel, block, isShared);
    requireOverlap(threads, dim);
    threads.system = threads.system.relax();
    if (!threads.findThreads())
      return success();
  }
  ThreadPair threads(kernel, block, isShared);
  for (unsigned thread : {0, 1})
    for (const Fact &fact : describePathTo(pair[thread]->access.op))
      threads.assume(fact, thread);
  for (size_t dim = 0; dim < rank; ++dim)
    requireOverlap(threads, dim);
  std::optional<std::array<int64_t, 6>> ids = threads.findThreads();
  if (!ids || (runBlock() && !mayMeet()))
    return success();
  // The integer system knows too little to be sure that its threads do meet.
  Meeting met = meetings ? meetings->lookup({pair[0], &later}) : Meeting();
  if (meetings && !met.isExact) {
    met = meetings->lookup({&later, pair[0]});
    std::swap(met.earlier, met.later);
  }
  if (met.isExact)
    for (unsigned i = 0; i < 6; ++i)
      (*ids)[i] = (i < 3 ? met.earlier : met.later) /
                  llvm::product_of(block.take_front(i % 3)) % block[i % 3];

  auto verb = [](const Access &access) {
    return access.writes ? "write" : "read";
  };
  auto describe = [&](unsigned at) {
    return llvm::formatv("thread ({0}, {1}, {2})", (*ids)[at], (*ids)[at + 1],
                         (*ids)[at + 2])
        .str();
  };
  InFlightDiagnostic error = emitError(b.op->getLoc())
                             << "two threads may touch the same element of "
                             << describeBuffer(b.memref)
                             << " with no barrier between them [workgroup]";
  error.attachNote(a.op->getLoc())
      << describe(0) << " may " << verb(a) << " it here"
      << (earlier.crossed ? ", in an earlier iteration," : "") << " while "
      << describe(3) << " " << verb(b) << "s it";
  error.attachNote(kernel.getLoc())
      << "add a gpu.barrier; or, if the indices do differ, mark the kernel "
         "'unsafe' and test it with --sanitize";
  return error;
}

static void unite(OpenSet &into, const OpenSet &other) {
  for (const Open &open : other)
    if (!llvm::is_contained(into, open))
      into.push_back(open);
}

static bool alwaysRuns(Operation *op) {
  auto loop = dyn_cast<scf::ForOp>(op);
  APInt first, end;
  return loop && matchPattern(loop.getLowerBound(), m_ConstantInt(&first)) &&
         matchPattern(loop.getUpperBound(), m_ConstantInt(&end)) &&
         (loop.getUnsignedCmp() ? first.ult(end) : first.slt(end));
}

LogicalResult RaceChecker::visitLoop(Operation *loop, OpenSet &open) {
  OpenSet after;
  if (!isa<scf::WhileOp>(loop) && !alwaysRuns(loop))
    after = open;
  for (int iteration = 0; iteration < 2; ++iteration) {
    for (Region &region : loop->getRegions()) {
      if (failed(visit(region, open)))
        return failure();
      if (region.getRegionNumber() == 0)
        unite(after, open);
    }
    for (Open &entry : open)
      if (loop->isAncestor(entry.touch->access.op) &&
          !(entry.crossed && entry.crossed->isAncestor(loop)))
        entry.crossed = loop;
  }
  open = after;
  return success();
}

LogicalResult RaceChecker::visit(Region &region, OpenSet &open) {
  for (Operation &op : region.getOps()) {
    work += 1 + (touches.get(&op) ? open.size() : 0);
    if ((checked.size() > maxPairs || work > 100 * maxPairs) && runBlock() &&
        meetings->empty())
      return success();
    if (checked.size() > maxPairs || work > 100 * maxPairs)
      return emitError(kernel.getLoc())
             << "the kernel has too many workgroup accesses to prove them free "
                "of races; mark it 'unsafe' and test it with --sanitize "
                "[workgroup]";
    if (isa<gpu::BarrierOp>(op)) {
      open.clear();
    } else if (const Touch *touch = touches.get(&op)) {
      unite(open, {{touch}});
      for (const Open &earlier : open)
        if (failed(check(earlier, *touch)))
          return failure();
    } else if (!contains<gpu::BarrierOp>(&op)) {
      // Threads may be in different branches, or iterations, at once.
      for (Region &inner : op.getRegions())
        if (failed(visit(inner, open)))
          return failure();
    } else if (isa<LoopLikeOpInterface>(op)) {
      if (failed(visitLoop(&op, open)))
        return failure();
    } else {
      OpenSet after;
      for (Region &inner : op.getRegions()) {
        OpenSet branch = open;
        if (failed(visit(inner, branch)))
          return failure();
        unite(after, branch);
      }
      open = after;
    }
  }
  return success();
}

LogicalResult offload::checkWorkgroupRaces(KernelOp kernel,
                                           ArrayRef<int64_t> block,
                                           function_ref<bool(Value)> isProved) {
  OpenSet open;
  return RaceChecker(kernel, block, isProved).visit(kernel.getBody(), open);
}

bool offload::staysInside(const Access &access, KernelOp kernel,
                          ArrayRef<int64_t> block) {
  ThreadPlaces places(block);
  size_t untried = kernel.getBlock() && places.staysInside(access)
                       ? places.findFirstKnown(access)
                       : access.indices.size();
  auto isShared = [](Value) { return true; };
  auto holds = [&](ArrayRef<Fact> facts) {
    ThreadPair thread(kernel, block, isShared);
    for (const Fact &fact : facts)
      thread.assume(fact, 0);
    for (auto [index, extent, size] :
         llvm::zip(ArrayRef(access.indices).take_front(untried), access.extents,
                   access.memref.getType().getShape())) {
      Expr first = thread.evaluate(index, 0);
      if (!thread.isAtLeast(first, 0) ||
          !thread.isAtLeast(size - extent, first))
        return false;
    }
    return true;
  };
  // Facts that it does not need can make a system too large to decide.
  return holds({}) || holds(describePathTo(access.op));
}
