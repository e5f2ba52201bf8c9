//===- PlanLaunches.cpp - Give each launch its size -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Analysis/LaunchSize.h"
#include "Analysis/Overwrites.h"
#include "Safety/Covers.h"
#include "Safety/Disjoint.h"
#include "Safety/LaunchChecks.h"
#include "Safety/Simplify.h"

#include "llvm/ADT/EquivalenceClasses.h"

namespace mlir::offload {
#define GEN_PASS_DEF_PLANLAUNCHESPASS
#include "offload/Transforms/Passes.h.inc"
} // namespace mlir::offload

using namespace mlir;
using namespace mlir::offload;

/// Keeps products of ids far from overflow.
constexpr int64_t maxThreads = int64_t(1) << 48;

/// Whether a thread that owns nothing does nothing, and the owners fill a box.
/// Such threads need not be launched, and the others need no test.
static bool onlyOwnersAct(KernelOp kernel) {
  if (seesBlock(kernel))
    return false;
  llvm::EquivalenceClasses<unsigned> together;
  WalkResult result = kernel.getBody().walk([&](Operation *op) {
    bool inOwner = false;
    for (Operation *at = op; at != kernel; at = at->getParentOp()) {
      auto view = dyn_cast<ViewOp>(at->getParentOp());
      if (view && at->getParentRegion() == &view.getThenRegion())
        inOwner |= llvm::any_of(view.getSources().getTypes(), [](Type type) {
          return cast<RegionType>(type).getPartition().isExclusive();
        });
    }
    if (!inOwner && !op->getNumRegions() && !wouldOpBeTriviallyDead(op) &&
        !op->hasTrait<OpTrait::IsTerminator>())
      return WalkResult::interrupt();
    std::optional<unsigned> previous;
    for (Value region : isa<ViewOp>(op) ? op->getOperands() : ValueRange()) {
      Partition partition = cast<RegionType>(region.getType()).getPartition();
      if (!partition.isExclusive())
        continue;
      if (partition.kind == Partition::Kind::Affine && !matchLattice(partition))
        return WalkResult::interrupt();
      unsigned parameter = getParameterNumber(region);
      together.unionSets(previous.value_or(parameter), parameter);
      previous = parameter;
    }
    return WalkResult::advance();
  });
  return !result.wasInterrupted() && together.getNumClasses() == 1;
}

namespace {

class Planner {
public:
  Planner(LaunchOp launch, KernelOp kernel, Covers &covers,
          ConflictCache &cache)
      : launch(launch), kernel(kernel), covers(covers), cache(cache),
        emit(launch), checks(launch, kernel, emit), aware(seesBlock(kernel)),
        derived(launch.getThreads().empty() && launch.getGrid().empty()) {
    for (auto [index, type] : llvm::enumerate(kernel.getArgumentTypes()))
      if (auto region = dyn_cast<RegionType>(type))
        if (region.getPartition().isExclusive())
          regions.push_back({unsigned(index), region.getPartition()});
  }

  LogicalResult run(bool total);

private:
  struct Owned {
    unsigned parameter;
    Partition partition;
    /// The threads that reach every view; empty if they cannot be counted.
    SmallVector<Value, 3> needed = {};
    /// Whether `needed` is only what the first thread of each block shows.
    bool coarse = false;
  };

  SmallVector<Value, 3> pad(ValueRange extents) {
    SmallVector<Value, 3> padded = extents;
    padded.resize(3, emit.index(1));
    return padded;
  }
  SmallVector<Value, 3> pad(ArrayRef<int64_t> extents) {
    return pad(
        llvm::map_to_vector(extents, [&](int64_t n) { return emit.index(n); }));
  }

  void chooseBlock();
  void countNeeded(Owned &region);
  void chooseThreads();
  void checkCoverage(const Owned &region);
  void checkCoverage(const Covers::Box &box);
  void scanLists();

  LaunchOp launch;
  KernelOp kernel;
  Covers &covers;
  ConflictCache &cache;
  Emitter emit;
  LaunchChecks checks;
  bool aware, derived;
  SmallVector<Owned> regions;
  SmallVector<Covers::Box> boxes;
  Extents extents;
};

} // namespace

void Planner::chooseBlock() {
  SmallVector<int64_t> stated = getStatedBlock(kernel);
  if (!launch.getBlock().empty()) {
    extents.block = pad(launch.getBlock());
    for (auto [axis, extent, given] : llvm::enumerate(
             stated, ArrayRef(extents.block).take_front(stated.size())))
      checks.require(emit.eq(given, extent),
                     "the launch's block has {} threads along " +
                         Twine("xyz"[axis]) + ", but the kernel states " +
                         Twine(extent) + " [workgroup]",
                     given);
    return;
  }
  for (const Owned &region : regions) {
    if (kernel.getBlock() || region.partition.block.empty())
      continue;
    SmallVector<int64_t> natural = region.partition.block;
    natural.resize(3, 1);
    if (!stated.empty() && stated != natural)
      checks.refuse() << "the regions' strategies are for different blocks, so "
                         "the launch must give one";
    stated = natural;
  }
  if (stated.empty() && aware)
    checks.refuse() << "the kernel can see its block's shape, so it must state "
                       "one or be launched with one [workgroup]";
  if (stated.empty() && !launch.getGrid().empty())
    stated = launch.getGrid().size() == 1 ? SmallVector<int64_t>{256}
                                          : SmallVector<int64_t>{32, 8};
  if (!stated.empty())
    extents.block = pad(stated);
}

void Planner::countNeeded(Owned &region) {
  const Partition &partition = region.partition;
  if (partition.kind == Partition::Kind::Indexed) {
    region.needed = pad(emit.dim(launch.getArgs()[partition.list], 0));
    return;
  }
  // Nothing would use the count, and it can be slow to derive.
  if (launch.getPartial() && partition.isExclusive() &&
      !matchLattice(partition) && !derived)
    return;
  SmallVector<int64_t, 3> block(3, 1);
  if (partition.seesBlock()) {
    for (auto [known, extent] : llvm::zip(block, extents.block)) {
      known = getConstantIntValue(extent).value_or(0);
      region.coarse |= known < 1 || known > 1024;
    }
  }
  if (region.coarse)
    block.assign(3, 1);
  auto needed = emitThreadsNeeded(
      emit, partition, block, emit.dims(launch.getArgs()[region.parameter]));
  if (failed(needed))
    return;
  region.needed = *needed;
  if (region.coarse)
    for (auto [count, extent] : llvm::zip(region.needed, extents.block))
      count = emit.max(emit.add(emit.mul(emit.sub(count, 1), extent), 1), 0);
}

void Planner::chooseThreads() {
  SmallVector<Value, 3> &threads = extents.threads;
  if (!launch.getThreads().empty()) {
    threads = pad(launch.getThreads());
  } else if (!launch.getGrid().empty()) {
    extents.grid = pad(launch.getGrid());
    for (auto [blocks, size] : llvm::zip(extents.grid, extents.block))
      threads.push_back(emit.mul(blocks, size));
  } else {
    // A box of no threads only asks for whole blocks.
    extents.derived = llvm::all_of(boxes, [](const Covers::Box &box) {
      return llvm::all_of(box.extents, isZeroInteger);
    });
    auto reach = [&](ValueRange needed) {
      if (threads.empty())
        threads.assign(needed.begin(), needed.end());
      for (auto [most, count] : llvm::zip(threads, needed))
        most = emit.max(most, count);
    };
    for (const Covers::Box &box : boxes)
      reach(box.extents);
    if (regions.empty() && boxes.empty())
      checks.refuse() << "no region gives this launch its size; add "
                         "threads(...) or grid(...)";
    for (const Owned &region : regions) {
      if (region.needed.empty() ||
          (region.coarse && region.partition.block.empty())) {
        checks.refuse() << "cannot derive the launch's size from region "
                        << checks.name(region.parameter) << "; "
                        << (region.coarse ? "make the block constant, or " : "")
                        << "add grid(...)";
        return;
      }
      reach(region.needed);
    }
  }
  bool rounds = derived &&
                (aware || (covers.needWholeBlocks() && !extents.block.empty()));
  if ((!aware && !rounds) || !extents.grid.empty())
    return;
  for (auto [count, size] : llvm::zip(threads, extents.block)) {
    checks.require(emit.gt(size, 0), "a block cannot have an extent of {}",
                   size);
    extents.grid.push_back(emit.ceilDiv(count, emit.max(size, 1)));
    if (rounds)
      count = emit.mul(extents.grid.back(), size);
  }
}

void Planner::checkCoverage(const Owned &region) {
  Value empty = emit.boolean(false);
  for (Value count : region.needed)
    empty = emit.either(empty, emit.eq(count, 0));
  for (auto [axis, count] : llvm::enumerate(region.needed))
    checks.require(emit.either(empty, emit.ge(extents.threads[axis], count)),
                   "the launch has {} threads along " + Twine("xyz"[axis]) +
                       ", but region " + checks.name(region.parameter) +
                       " needs {}; launch more, or mark the launch 'partial'",
                   {extents.threads[axis], count});
}

/// The error is the cover's, so that it names a loop of the source.
void Planner::checkCoverage(const Covers::Box &box) {
  std::string subject = box.subject.str();
  for (size_t at; (at = subject.find("{}")) != std::string::npos;)
    subject.insert(at + 1, " ");
  Value empty = emit.boolean(false);
  for (Value count : box.extents)
    empty = emit.either(empty, emit.eq(count, 0));
  for (auto [axis, count] : llvm::enumerate(box.extents)) {
    Value reaches = emit.either(empty, emit.ge(extents.threads[axis], count));
    std::string message =
        (launch.getGrid().empty() ? "the launch" : "the grid") +
        (" has {} threads along " + std::string(1, "xyz"[axis])) + ", but " +
        subject + " needs {}";
    if (!isTrue(reaches))
      RequireOp::create(emit, box.loc, reaches, message,
                        ValueRange{extents.threads[axis], count});
  }
}

/// One scan serves all the regions that share a list.
void Planner::scanLists() {
  llvm::MapVector<unsigned, Value> limits;
  for (const Owned &region : regions) {
    if (region.partition.kind != Partition::Kind::Indexed)
      continue;
    Value size = emit.dim(launch.getArgs()[region.parameter], 0);
    Value &limit = limits[region.partition.list];
    limit = limit ? emit.min(limit, size) : size;
  }
  for (auto [parameter, limit] : limits) {
    Value list = launch.getArgs()[parameter];
    Value count = emit.min(emit.dim(list, 0), extents.threads[0]);
    count = emit.mul(
        count, emit.min(emit.min(extents.threads[1], extents.threads[2]), 1));
    ScanListOp::create(emit, list, count, limit, launch.getDevice(),
                       "list " + checks.name(parameter), parameter);
  }
}

LogicalResult Planner::run(bool total) {
  checks.checkAliases();
  chooseBlock();
  if (checks.hasFailed())
    return failure();
  for (Owned &region : regions)
    countNeeded(region);
  boxes = covers.emitBoxes(emit, launch);
  chooseThreads();
  if (checks.hasFailed())
    return failure();

  for (Value count :
       llvm::concat<Value>(SmallVector<Value>(launch.getThreads()),
                           SmallVector<Value>(launch.getGrid())))
    checks.require(emit.ge(count, 0), "a launch cannot have an extent of {}",
                   count);
  if (!derived && !launch.getPartial())
    for (const Covers::Box &box : boxes)
      checkCoverage(box);
  if (Value bytes = launch.getSharedBytes())
    checks.require(emit.both(emit.ge(bytes, 0), emit.le(bytes, 227 << 10)),
                   "{} bytes of dynamic shared memory is over the device's "
                   "limit of 232448",
                   bytes);
  checks.checkLimits(extents.grid, extents.block);
  if (!extents.derived) {
    Type wide = emit.getIntegerType(192);
    Value product = emit.constant(wide, 1);
    for (Value count : extents.threads)
      product = emit.mul(product, emit.convert(count, wide));
    checks.require(emit.le(product, maxThreads),
                   "a launch of ({}, {}, {}) threads is over the limit of 2^48",
                   extents.threads);
  }

  for (Value count : extents.threads)
    checks.exemptWhen(emit.eq(count, 0));
  for (const Owned &region : regions)
    checks.checkOneOwner(region.parameter, extents, cache);
  for (const Owned &region : regions)
    if (!derived && !launch.getPartial())
      checkCoverage(region);
  checks.checkViews(extents);
  if (checks.hasFailed())
    return failure();

  for (const Owned &region : regions)
    if (total && !kernel.getArgument(region.parameter).use_empty() &&
        llvm::any_of(kernel.getArgument(region.parameter).getUsers(),
                     llvm::IsaPred<ViewOp>))
      for (auto [count, needed] : llvm::zip(extents.threads, region.needed))
        count =
            getConstantIntValue(needed) == 1 && getConstantIntValue(count) > 0
                ? needed
                : emit.min(count, needed);
  scanLists();
  launch.getThreadsMutable().assign(extents.threads);
  launch.getGridMutable().clear();
  launch.getBlockMutable().assign(aware ? ValueRange(extents.block)
                                        : ValueRange());
  SmallVector<int32_t> overwritten;
  for (const Owned &region : regions)
    if (!launch.getPartial() &&
        overwrites(kernel, kernel.getArgument(region.parameter)))
      overwritten.push_back(int32_t(region.parameter));
  setMark(launch,
          emit.getAttr<PlanAttr>(emit.getDenseI32ArrayAttr(overwritten)));
  return success();
}

static LogicalResult plan(KernelOp kernel, ArrayRef<LaunchOp> launches,
                          ConflictCache &cache) {
  if (failed(requireStage(kernel, Stage::Checked)))
    return failure();
  if (hasReached(kernel, Stage::Planned)) {
    for (LaunchOp launch : launches)
      if (!getMark<PlanAttr>(launch))
        return emitError(launch.getLoc())
               << "this kernel has already been compiled for other launches";
    return success();
  }
  DisjointProof proof(kernel);
  Covers covers;
  if (failed(covers.takeFrom(kernel, launches)))
    return failure();
  bool total = onlyOwnersAct(kernel), valid = true;
  unsigned axes = launches.empty() ? 3 : 1;
  for (LaunchOp launch : launches) {
    if (failed(Planner(launch, kernel, covers, cache).run(total))) {
      valid = false;
      continue;
    }
    for (ValueRange extents : {launch.getThreads(), launch.getBlock()})
      for (auto [axis, extent] : llvm::enumerate(extents))
        if (getConstantIntValue(extent) != 1)
          axes = std::max<unsigned>(axes, axis + 1);
  }
  Progress{Stage::Planned, axes, seesBlock(kernel), total, {}}.set(kernel);
  return valid ? proof.run(launches) : failure();
}

namespace {
struct PlanLaunches : offload::impl::PlanLaunchesPassBase<PlanLaunches> {
  void runOnOperation() override {
    ConflictCache cache;
    for (auto &[kernel, launches] : collectKernels(getOperation()))
      if (failed(plan(kernel, launches, cache)))
        signalPassFailure();
  }
};
} // namespace
