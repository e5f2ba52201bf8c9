//===- WorkgroupRaces.cpp - Conflicts in workgroup memory -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Safety/WorkgroupRaces.h"

#include "Analysis/Accesses.h"
#include "Analysis/BlockValues.h"
#include "Analysis/Divergence.h"
#include "Analysis/Kernels.h"
#include "Analysis/RunPair.h"
#include "Dialect/Values.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"
#include "llvm/Support/FormatVariadic.h"

#include <map>

using namespace mlir;
using namespace mlir::offload;
using Expr = IntegerSystem::Expr;

/// The work limit, in pairs of accesses.
constexpr unsigned maxPairs = 20000;

namespace {

/// An access in terms of the buffer underneath its subviews.
struct Touch {
  Access access;
  /// Null if it may be any workgroup memory. All dynamic memory is the kernel.
  const void *root = nullptr;
  /// Sums of the indices and offsets that lead to it, each of which is checked
  /// on its own. Empty if it may be anywhere in the root.
  SmallVector<Linear> first;
  SmallVector<int64_t> extents;
};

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
        presburger::IntegerPolyhedron set = differ.build();
        auto point = set.isEmpty() ? std::nullopt : set.findIntegerSample();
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
      : kernel(kernel), block(block), isProved(isProved),
        divergence(Divergence::withinBlock(kernel)) {}

  LogicalResult visit(Region &region, OpenSet &open);

private:
  LogicalResult visitLoop(Operation *loop, OpenSet &open);
  LogicalResult check(const Open &earlier, const Touch &later);
  const Touch *getTouch(Operation *op);
  bool areApart(const Access &a, const Access &b);

  KernelOp kernel;
  ArrayRef<int64_t> block;
  function_ref<bool(Value)> isProved;
  Divergence divergence;
  BlockValues values{block};
  DenseMap<Operation *, std::unique_ptr<Touch>> touches;
  DenseSet<std::tuple<const Touch *, Operation *, const Touch *>> checked;
  unsigned work = 0;
};

} // namespace

/// Rewrites the touch in terms of the source of a view-like op, if it can.
static bool lookThrough(Operation *op, Touch &touch) {
  if (isa<memref::CastOp>(op))
    return true;
  if (auto subview = dyn_cast<memref::SubViewOp>(op)) {
    llvm::SmallBitVector dropped = subview.getDroppedDims();
    SmallVector<Linear> first;
    SmallVector<int64_t> extents;
    unsigned next = 0;
    for (auto [dim, offset] : llvm::enumerate(subview.getMixedOffsets())) {
      int64_t stride = subview.getStaticStride(dim);
      if (stride < 1 || stride > INT32_MAX)
        return false;
      first.push_back(isa<Value>(offset)
                          ? Linear::atom(cast<Value>(offset))
                          : Linear(*getConstantIntValue(offset)));
      extents.push_back(dropped[dim] ? 1
                                     : (touch.extents[next] - 1) * stride + 1);
      if (!dropped[dim])
        first.back() = first.back() + touch.first[next++] * stride;
    }
    touch.first = first;
    touch.extents = extents;
    return true;
  }
  auto view = dyn_cast<memref::ViewOp>(op);
  if (!view)
    return false;
  SmallVector<int64_t> strides = view.getType().getStridesAndOffset().first;
  if (!ShapedType::isStaticShape(strides))
    return false;
  int64_t bytes = getElementBytes(view.getType().getElementType());
  Linear first = Linear::atom(view.getByteShift());
  int64_t extent = bytes;
  for (auto [index, count, stride] :
       llvm::zip(touch.first, touch.extents, strides)) {
    first = first + index * stride * bytes;
    extent += (count - 1) * stride * bytes;
  }
  touch.first = {first};
  touch.extents = {extent};
  return true;
}

const Touch *RaceChecker::getTouch(Operation *op) {
  std::optional<Access> access = getAccess(op);
  if (!access ||
      !gpu::GPUDialect::hasWorkgroupMemoryAddressSpace(
          access->memref.getType()) ||
      (isProved && isProved(access->memref)))
    return nullptr;
  std::unique_ptr<Touch> &touch = touches[op];
  if (touch)
    return touch.get();
  touch.reset(new Touch{*access, nullptr,
                        llvm::map_to_vector(access->indices, Linear::atom),
                        access->extents});
  Value root = getUnderlyingBuffer(access->memref);
  bool exact = !access->offsets;
  for (Value at = access->memref; exact && at != root;
       at = at.getDefiningOp()->getOperand(0))
    exact = lookThrough(at.getDefiningOp(), *touch);
  if (root.getDefiningOp<gpu::DynamicSharedMemoryOp>())
    touch->root = kernel;
  else if (llvm::is_contained(kernel.getWorkgroupBuffers(), root) ||
           root.getDefiningOp<RecycleOp>())
    touch->root = root.getImpl();
  if (!exact || !touch->root)
    touch->first.clear();
  return touch.get();
}

/// Whether trying every thread shows that no two meet, whatever paths they
/// take.
bool RaceChecker::areApart(const Access &a, const Access &b) {
  auto isElement = [](const Access &access) {
    return isa<memref::LoadOp, memref::StoreOp>(access.op);
  };
  // Through a view, two indices may name one element.
  if (!kernel.getBlock() || !isElement(a) || !isElement(b) ||
      a.memref != b.memref ||
      !llvm::is_contained(kernel.getWorkgroupBuffers(), a.memref) ||
      llvm::any_of(llvm::concat<const Value>(a.indices, b.indices),
                   [&](Value index) { return values.get(index).empty(); }))
    return false;
  // An index that is out of bounds touches nothing, as its check comes first.
  auto locate = [&](const Access &access, int64_t thread) {
    return llvm::map_to_vector(access.indices, [&](Value index) {
      return values.get(index)[thread].getSExtValue();
    });
  };
  constexpr int64_t several = -1;
  std::map<SmallVector<int64_t>, int64_t> threadAt;
  int64_t size = llvm::product_of(block);
  for (int64_t thread = 0; thread < size; ++thread)
    if (auto [entry, isNew] = threadAt.try_emplace(locate(a, thread), thread);
        !isNew)
      entry->second = several;
  return llvm::all_of(llvm::seq(size), [&](int64_t thread) {
    auto entry = threadAt.find(locate(b, thread));
    return entry == threadAt.end() || entry->second == thread;
  });
}

LogicalResult RaceChecker::check(const Open &earlier, const Touch &later) {
  const Touch *pair[] = {earlier.touch, &later};
  const Access &a = pair[0]->access, &b = later.access;
  if ((!a.writes && !b.writes) || (a.isAtomic() && b.isAtomic()) ||
      (pair[0]->root && later.root && pair[0]->root != later.root) ||
      !checked.insert({pair[0], earlier.crossed, &later}).second ||
      areApart(a, b))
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
  ThreadPair threads(kernel, block, isShared);
  for (unsigned thread : {0, 1})
    for (const Fact &fact : describePathTo(pair[thread]->access.op))
      threads.assume(fact, thread);
  for (auto [first, second, firstExtent, secondExtent] : llvm::zip(
           pair[0]->first, later.first, pair[0]->extents, later.extents)) {
    Expr x = threads.locate(first, 0), y = threads.locate(second, 1);
    threads.system.requireLT(x, y + secondExtent);
    threads.system.requireLT(y, x + firstExtent);
  }
  std::optional<std::array<int64_t, 6>> ids = threads.findThreads();
  if (!ids)
    return success();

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
    work += 1 + (getTouch(&op) ? open.size() : 0);
    if (checked.size() > maxPairs || work > 100 * maxPairs)
      return emitError(kernel.getLoc())
             << "the kernel has too many workgroup accesses to prove them free "
                "of races; mark it 'unsafe' and test it with --sanitize "
                "[workgroup]";
    if (isa<gpu::BarrierOp>(op)) {
      open.clear();
    } else if (const Touch *touch = getTouch(&op)) {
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

LogicalResult offload::checkUniformity(KernelOp kernel) {
  Divergence divergence = Divergence::withinBlock(kernel);
  WalkResult result = kernel.walk([&](Operation *op) -> WalkResult {
    Operation *split = isa<gpu::BarrierOp, gpu::ShuffleOp>(op)
                           ? divergence.findSplitAround(op)
                           : nullptr;
    if (!split)
      return WalkResult::advance();
    InFlightDiagnostic error =
        emitError(op->getLoc())
        << "'" << op->getName()
        << "' must be reached by every thread of a block [workgroup]";
    error.attachNote(split->getLoc())
        << (isa<ViewOp>(split) ? "threads that own nothing skip this view"
                               : "threads may take different paths here");
    return error;
  });
  return failure(result.wasInterrupted());
}

bool offload::staysInside(const Access &access, KernelOp kernel,
                          ArrayRef<int64_t> block) {
  auto isShared = [](Value) { return true; };
  ThreadPair thread(kernel, block, isShared);
  for (const Fact &fact : describePathTo(access.op))
    thread.assume(fact, 0);
  for (auto [index, extent, size] :
       llvm::zip(access.indices, access.extents,
                 access.memref.getType().getShape())) {
    Expr first = thread.evaluate(index, 0);
    if (!thread.isAtLeast(first, 0) || !thread.isAtLeast(size - extent, first))
      return false;
  }
  return true;
}
