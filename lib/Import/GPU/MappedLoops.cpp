//===- MappedLoops.cpp - Loops that name their blocks and threads ---------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Blocks and threads are numbered along x alone, in the order of the mapping,
// so that no extent is too large. Barriers part a block's loops from each
// other.

#include "Import/GPU/MappedLoops.h"

#include "ABI/ABI.h"
#include "Analysis/Accesses.h"
#include "Analysis/Kernels.h"
#include "Dialect/Flow.h"
#include "Dialect/Threads.h"
#include "Dialect/Values.h"
#include "Import/Loops/PlainLoops.h"
#include "Safety/AllowList.h"
#include "Safety/SubgroupMatrices.h"
#include "Target/Capabilities.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Interfaces/ValueBoundsOpInterface.h"
#include "mlir/Transforms/RegionUtils.h"
#include "llvm/Support/Threading.h"

using namespace mlir;
using namespace mlir::offload;

template <typename Level>
static bool isMappedTo(Operation *op) {
  auto loop = dyn_cast<scf::ForallOp>(op);
  return loop && loop.getOutputs().empty() && loop.getMapping() &&
         !loop.getMapping()->empty() &&
         llvm::all_of(*loop.getMapping(), llvm::IsaPred<Level>);
}

static bool isForThreads(Operation *op) {
  return isMappedTo<gpu::GPUThreadMappingAttr>(op);
}

/// All the lanes of a subgroup run its iteration, as its matrices need.
static bool isForSubgroups(Operation *op) {
  return isMappedTo<gpu::GPUWarpMappingAttr>(op) &&
         contains<gpu::SubgroupMmaComputeOp>(op);
}

static bool writesMemory(Operation *op) {
  auto effects = getEffectsRecursively(op);
  return !effects ||
         !llvm::all_of(*effects,
                       [](const MemoryEffects::EffectInstance &effect) {
                         return isa<MemoryEffects::Read>(effect.getEffect());
                       });
}

static Values emitTripCounts(Emitter &emit, LoopLikeOpInterface loop) {
  auto get = [&](OpFoldResult bound) {
    return getValueOrCreateConstantIndexOp(emit, emit.getLoc(), bound);
  };
  Values counts;
  for (auto [first, end, step] :
       llvm::zip(*loop.getLoopLowerBounds(), *loop.getLoopUpperBounds(),
                 *loop.getLoopSteps()))
    counts.push_back(emit.countTrips(get(first), get(end), get(step)));
  return counts;
}

static Value multiply(Emitter &emit, ValueRange counts) {
  Value total = emit.index(1);
  for (Value count : counts)
    total = emit.mul(total, count);
  return total;
}

/// Moves the loop's body to the emitter, as the iteration with this number.
static void emitIteration(Emitter &emit, LoopLikeOpInterface loop,
                          ValueRange counts, Value number) {
  auto order = llvm::to_vector(llvm::reverse(llvm::seq(counts.size())));
  if (auto mapped = dyn_cast<scf::ForallOp>(*loop))
    llvm::sort(order, [mapping = *mapped.getMapping()](size_t a, size_t b) {
      return cast<DeviceMappingAttrInterface>(mapping[a]).getMappingId() <
             cast<DeviceMappingAttrInterface>(mapping[b]).getMappingId();
    });
  auto get = [&](OpFoldResult bound) {
    return getValueOrCreateConstantIndexOp(emit, emit.getLoc(), bound);
  };
  Values counters(counts.size());
  for (size_t dim : order) {
    Value count = emit.max(counts[dim], 1),
          trip = dim == order.back() ? number : emit.rem(number, count);
    counters[dim] = emit.add(emit.mul(trip, get((*loop.getLoopSteps())[dim])),
                             get((*loop.getLoopLowerBounds())[dim]));
    number = emit.div(number, count);
  }
  Block *body = &loop->getRegion(0).front();
  body->getTerminator()->erase();
  IRRewriter(emit).inlineBlockBefore(body, emit.getBlock(),
                                     emit.getInsertionPoint(), counters);
}

/// The threads that the largest of the block's loops asks for.
static int64_t countThreads(Operation *root) {
  int64_t most = 0;
  root->walk([&](scf::ForallOp loop) {
    if (!isForThreads(loop) && !isForSubgroups(loop))
      return;
    int64_t threads = isForThreads(loop) ? 1 : shuffleLanes;
    for (auto [end, step] :
         llvm::zip(loop.getMixedUpperBound(), loop.getMixedStep())) {
      int64_t bound =
          ValueBoundsConstraintSet::computeConstantBound(
              presburger::BoundType::UB, end, nullptr, /*closedUB=*/true)
              .value_or(shuffleLanes);
      int64_t trips =
          llvm::divideCeilSigned(bound, getConstantIntValue(step).value_or(1));
      threads = std::min<int64_t>(
          threads *
              std::clamp<int64_t>(trips, 1, offloadrt::abi::maxBlockThreads),
          offloadrt::abi::maxBlockThreads);
    }
    most = std::max(most, threads);
  });
  return contains<gpu::SubgroupMmaComputeOp>(root)
             ? int64_t(llvm::alignTo(most, shuffleLanes))
             : most;
}

namespace {

/// Lays out what a block runs among its threads.
class BlockBuilder {
public:
  BlockBuilder(gpu::LaunchOp launch, int64_t threads)
      : launch(launch), threads(threads) {}
  LogicalResult visit(Block &block);

private:
  LogicalResult visit(Operation *op);
  LogicalResult share(Operation *allocation);
  void distribute(LoopLikeOpInterface loop);

  gpu::LaunchOp launch;
  int64_t threads, bytes = 0;
};

} // namespace

void BlockBuilder::distribute(LoopLikeOpInterface loop) {
  Emitter emit(loop);
  int64_t lanes = isForSubgroups(loop) ? shuffleLanes : 1;
  Values counts = emitTripCounts(emit, loop);
  emit.loop(emit.div(launch.getThreadIds().x, lanes), multiply(emit, counts),
            threads / lanes,
            [&](Value number) { emitIteration(emit, loop, counts, number); });
  loop->erase();
}

LogicalResult BlockBuilder::share(Operation *allocation) {
  Value old = allocation->getResult(0);
  auto type = cast<MemRefType>(old.getType());
  if (!type.hasStaticShape() || !type.getLayout().isIdentity() ||
      !isTransferable(type) ||
      (bytes += int64_t(llvm::alignTo(getBufferBytes(type), 16))) >
          maxWorkgroupBytes)
    return emitError(allocation->getLoc())
           << "a block's buffers need static sizes, and may take "
           << maxWorkgroupBytes << " bytes";
  // Views of it move to workgroup memory with it.
  MemRefType shared = getWorkgroupType(type.getShape(), type.getElementType());
  SmallVector<Operation *> frees;
  Values views;
  bool isHandedOn = false;
  forEachUseOfViews(old, [&](OpOperand &use) {
    isHandedOn |=
        use.getOwner()->hasTrait<OpTrait::IsTerminator>() ||
        isa<scf::ForOp, scf::WhileOp, arith::SelectOp>(use.getOwner());
    views.push_back(use.get());
    if (isa<ViewLikeOpInterface>(use.getOwner()))
      views.push_back(use.getOwner()->getResult(0));
    if (isa<memref::DeallocOp>(use.getOwner()))
      frees.push_back(use.getOwner());
  });
  // Two rounds of a loop would then need a buffer each.
  if (isHandedOn)
    return emitError(allocation->getLoc(),
                     "a block's buffer goes through a loop or a branch");
  if (!llvm::all_of(ValueRange(views).getTypes(), llvm::IsaPred<MemRefType>))
    return emitError(allocation->getLoc(), "a block's buffer loses its rank");
  for (Value view : views)
    view.setType(
        MemRefType(MemRefType::Builder(cast<MemRefType>(view.getType()))
                       .setMemorySpace(shared.getMemorySpace())));
  for (Operation *free : frees)
    free->erase();
  IRRewriter(allocation)
      .replaceOp(allocation,
                 launch.addWorkgroupAttribution(shared, old.getLoc()));
  return success();
}

/// Whether an iteration may read what another writes, through a second view.
static bool readsOtherElements(linalg::LinalgOp op) {
  return llvm::any_of(op.getDpsInputOperands(), [&](OpOperand *input) {
    return isa<MemRefType>(input->get().getType()) &&
           llvm::any_of(op.getDpsInitsMutable(), [&](OpOperand &output) {
             return getUnderlyingBuffer(input->get()) ==
                        getUnderlyingBuffer(output.get()) &&
                    (input->get() != output.get() ||
                     op.getMatchingIndexingMap(input) !=
                         op.getMatchingIndexingMap(&output));
           });
  });
}

LogicalResult BlockBuilder::visit(Operation *op) {
  if (!writesMemory(op) && !contains<scf::ForallOp>(op))
    return success();
  if (isa<scf::ForOp, scf::IfOp>(op))
    return failure(llvm::any_of(op->getRegions(), [&](Region &region) {
      return !region.empty() && failed(visit(region.front()));
    }));
  if (op->getNumResults() ||
      (isa<scf::ForallOp>(op) && !isForThreads(op) && !isForSubgroups(op)))
    return emitError(op->getLoc())
           << "a block's threads cannot share '" << op->getName() << "'";
  Emitter emit(op);
  if (!isa_and_nonnull<gpu::BarrierOp>(op->getPrevNode()))
    gpu::BarrierOp::create(emit);
  emit.setInsertionPointAfter(op);
  emit.setInsertionPoint(gpu::BarrierOp::create(emit));

  IRRewriter rewriter(op);
  if (auto copy = dyn_cast<memref::CopyOp>(op)) {
    op = linalg::makeMemRefCopyOp(rewriter, op->getLoc(), copy.getSource(),
                                  copy.getTarget());
    copy.erase();
    rewriter.setInsertionPoint(op);
  }
  if (auto structured = dyn_cast<linalg::LinalgOp>(op);
      structured && structured.getNumLoops() &&
      !readsOtherElements(structured) &&
      linalg::isParallelIterator(structured.getIteratorTypesArray()[0]))
    if (auto loops = linalg::linalgOpToParallelLoops(rewriter, structured);
        succeeded(loops)) {
      Operation *outer = op->getPrevNode();
      op->erase();
      op = outer;
    }
  if (isa<scf::ForallOp, scf::ParallelOp>(op))
    distribute(cast<LoopLikeOpInterface>(op));
  else
    emit.ifThen(emit.eq(launch.getThreadIds().x, 0),
                [&] { op->moveBefore(&emit.getBlock()->back()); });
  return success();
}

LogicalResult BlockBuilder::visit(Block &block) {
  for (Operation *op :
       llvm::filter_to_vector(llvm::make_pointer_range(block),
                              llvm::IsaPred<memref::AllocOp, memref::AllocaOp>))
    if (failed(share(op)))
      return failure();
  for (Operation *op :
       llvm::to_vector(llvm::make_pointer_range(block.without_terminator())))
    if (!isa<gpu::BarrierOp>(op) && failed(visit(op)))
      return failure();
  return success();
}

/// Reports, as an error, what the launch could not be imported with.
static LogicalResult checkLaunch(gpu::LaunchOp launch, SymbolTable &symbols) {
  SetVector<Value> used;
  getUsedValuesDefinedAbove(launch.getBody(), used);
  for (Value value : used)
    if (auto type = dyn_cast<MemRefType>(value.getType());
        type ? failed(verifyBuffer(type,
                                   [&] { return emitError(launch.getLoc()); }))
             : !getPackedBits(value.getType()))
      return type ? failure()
                  : emitError(launch.getLoc())
                        << "a kernel cannot take a " << value.getType();
  return failure(launch.getBody()
                     .walk([&](Operation *op) -> WalkResult {
                       return failure(!isa<gpu::TerminatorOp>(op) &&
                                      (failed(checkAllowed(op, symbols)) ||
                                       failed(checkArithmetic(
                                           op, *Target::find("sm_70")))));
                     })
                     .wasInterrupted());
}

/// Builds the launch from a copy of the loop, at the emitter.
static LogicalResult buildLaunch(Emitter &emit, scf::ForallOp source,
                                 int64_t threads, Inliner &inliner,
                                 SymbolTable &symbols) {
  auto loop = cast<scf::ForallOp>(emit.clone(*source));
  Values counts = emitTripCounts(emit, loop);
  Value one = emit.index(1);
  auto launch = gpu::LaunchOp::create(emit, multiply(emit, counts), one, one,
                                      emit.index(threads), one, one);
  emit.setInsertionPointToEnd(&launch.getBody().front());
  emit.setInsertionPoint(gpu::TerminatorOp::create(emit));
  emitIteration(emit, loop, counts, launch.getBlockIds().x);
  loop.erase();
  // A constant matrix may have been moved out of the loop, but only a kernel
  // can have one.
  launch.walk([](Operation *op) {
    for (OpOperand &use : op->getOpOperands())
      if (auto constant =
              use.get().getDefiningOp<gpu::SubgroupMmaConstantMatrixOp>())
        use.set(OpBuilder(op).clone(*constant)->getResult(0));
  });
  return failure(
      failed(inliner.run(launch)) ||
      failed(BlockBuilder(launch, threads).visit(launch.getBody().front())) ||
      failed(lowerStructuredOps(launch, inliner)) ||
      failed(expandSubgroupMatrices(launch)) ||
      failed(checkLaunch(launch, symbols)));
}

static bool isShared(Value value) {
  auto type = dyn_cast<MemRefType>(value.getType());
  return type && gpu::GPUDialect::hasWorkgroupMemoryAddressSpace(type);
}

/// Upstream's promotion allocates workgroup memory at the start of the
/// function. Returns whether the loop needs its mapping, for such memory or for
/// a barrier.
static bool sinkSharedBuffers(scf::ForallOp loop) {
  SetVector<Value> used;
  getUsedValuesDefinedAbove(loop.getRegion(), used);
  for (Value buffer : llvm::make_filter_range(used, isShared)) {
    auto alloc = buffer.getDefiningOp<memref::AllocOp>();
    if (!alloc || alloc->getNumOperands())
      continue;
    replaceAllUsesInRegionWith(
        buffer,
        OpBuilder::atBlockBegin(loop.getBody()).clone(*alloc)->getResult(0),
        loop.getRegion());
    if (!llvm::all_of(alloc->getUsers(), llvm::IsaPred<memref::DeallocOp>))
      continue;
    for (Operation *free : llvm::to_vector(alloc->getUsers()))
      free->erase();
    alloc.erase();
  }
  return loop
      .walk([](Operation *op) -> WalkResult {
        return failure(isa<gpu::BarrierOp>(op) ||
                       llvm::any_of(op->getOperands(), isShared));
      })
      .wasInterrupted();
}

static FailureOr<bool> launch(scf::ForallOp source, Inliner &inliner,
                              SymbolTable &symbols) {
  int64_t threads = countThreads(source);
  bool needsBlocks = sinkSharedBuffers(source);
  std::string obstacle = "no loop in it is mapped to threads, or to warps with "
                         "gpu.subgroup_mma ops";
  Emitter emit(source);
  auto scratch = scf::ExecuteRegionOp::create(emit, TypeRange());
  Block *block = emit.createBlock(&scratch.getRegion());
  bool isBuilt = false;
  if (threads) {
    // What would be an error in a kernel is only a reason here.
    ScopedDiagnosticHandler handler(
        source.getContext(),
        [&, thread = llvm::get_threadid()](Diagnostic &diagnostic) {
          if (thread == llvm::get_threadid())
            obstacle = StringRef(diagnostic.str()).rsplit(" [").first;
          return success(thread == llvm::get_threadid());
        });
    isBuilt = succeeded(buildLaunch(emit, source, threads, inliner, symbols));
  }
  if (isBuilt) {
    remarkDone(source.getLoc(), "auto",
               "launched as it is mapped, in blocks of " + Twine(threads) +
                   " threads");
    IRRewriter(source).inlineBlockBefore(block, source);
    source.erase();
  } else if (!needsBlocks) {
    remarkMissed(source.getLoc(), "auto",
                 "its mapping is set aside: " + obstacle);
  }
  scratch.erase();
  if (!isBuilt && needsBlocks)
    return emitError(source.getLoc())
           << "this loop needs blocks, but cannot be launched as it is mapped: "
           << obstacle;
  return isBuilt;
}

FailureOr<bool> offload::launchMappedLoops(ModuleOp module) {
  SmallVector<scf::ForallOp> loops;
  module.walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (isMappedTo<gpu::GPUBlockMappingAttr>(op))
      loops.push_back(cast<scf::ForallOp>(op));
    bool isParallel = isa<scf::ForallOp, scf::ParallelOp, KernelOp>(op) ||
                      llvm::is_contained({"omp", "async"},
                                         op->getName().getDialectNamespace());
    return isParallel ? WalkResult::skip() : WalkResult::advance();
  });
  if (loops.empty())
    return false;
  OwningOpRef<ModuleOp> original = module.clone();
  Inliner inliner(*original);
  SymbolTable symbols(module);
  bool hasLaunched = false;
  for (scf::ForallOp loop : loops) {
    FailureOr<bool> isLaunched = launch(loop, inliner, symbols);
    if (failed(isLaunched))
      return failure();
    hasLaunched |= *isLaunched;
  }
  module.walk([](gpu::SubgroupMmaConstantMatrixOp op) {
    if (op.use_empty())
      op.erase();
  });
  return hasLaunched;
}
