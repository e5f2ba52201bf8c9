//===- ParallelToOffload.cpp - Choosing the loops to offload --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Analysis/AllowList.h"
#include "Conversion/Bufferize.h"
#include "Conversion/DeviceModule.h"
#include "Conversion/NestLaunch.h"
#include "Conversion/PlainLoops.h"
#include "Dialect/Values.h"
#include "Runtime/ABI.h"

#include "mlir/Dialect/Affine/Utils.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "llvm/Support/Threading.h"

namespace mlir::offload {
#define GEN_PASS_DEF_CONVERTPARALLELTOOFFLOADPASS
#include "offload/Conversion/Passes.h.inc"
} // namespace mlir::offload

using namespace mlir;
using namespace mlir::offload;

/// Fewer threads than a warp lose to the host, however long each runs.
constexpr uint64_t minThreads = 32;
/// On a loop that this pass has left beside its launch.
constexpr StringLiteral fallback = "offload.fallback";

namespace {

/// A copy of a loop that is on its way to becoming launches. Until `commit`,
/// erasing it leaves the program as it was.
class Attempt {
public:
  explicit Attempt(Operation *source);
  Attempt(const Attempt &) = delete;
  ~Attempt() {
    if (outer)
      outer.erase();
  }

  /// Returns why the loop cannot be offloaded; empty if it can.
  std::string plan(Inliner &inliner, SymbolTable &symbols, uint64_t threshold);
  void commit(func::FuncOp function, SymbolTable &symbols);

  Operation *source;
  /// Whether the work pays for a launch, and whether it has enough threads.
  Value isLarge, isWide;
  /// The buffers that exist before the loop.
  SetVector<Value> written, read;

private:
  LogicalResult checkKernel(scf::ForOp root, SymbolTable &symbols);
  void distribute(scf::ForOp root);
  void emitFallback(Emitter &emit, LocateOp locate);

  /// The first holds what the host computes in any case, and then the second.
  scf::ExecuteRegionOp outer, scratch;
  std::vector<std::unique_ptr<NestLaunch>> launches;
};

} // namespace

Attempt::Attempt(Operation *source) : source(source) {
  Emitter emit(source);
  outer = scf::ExecuteRegionOp::create(emit, TypeRange());
  emit.createBlock(&outer.getRegion());
  scratch = scf::ExecuteRegionOp::create(emit, source->getResultTypes());
  scf::YieldOp::create(emit);
  emit.createBlock(&scratch.getRegion());
  scf::YieldOp::create(emit, emit.clone(*source)->getResults());
}

LogicalResult Attempt::checkKernel(scf::ForOp root, SymbolTable &symbols) {
  WalkResult result = root.walk([&](Operation *op) -> WalkResult {
    if (isa_and_nonnull<gpu::GPUDialect, OffloadDialect>(op->getDialect()))
      return emitError(op->getLoc()) << "it contains '" << op->getName() << "'";
    // Every GPU lacks the same arithmetic, or less.
    return failure(failed(checkAllowed(op, symbols)) ||
                   failed(checkArithmetic(op, "sm_70")));
  });
  if (result.wasInterrupted() || failed(checkMemoryUse(root)))
    return failure();
  int64_t words = offloadrt::abi::geometryWords;
  LoopNest &nest = launches.front()->nest;
  for (Value memref : llvm::make_first_range(nest.buffers)) {
    auto type = cast<MemRefType>(memref.getType());
    words += 1 + 2 * type.getRank();
    if (failed(verifyBuffer(type, [&] { return emitError(root.getLoc()); })))
      return failure();
  }
  for (Value scalar : nest.scalars) {
    std::optional<int64_t> bits = getPackedBits(scalar.getType());
    if (!bits)
      return emitError(root.getLoc())
             << "a kernel cannot take a " << scalar.getType();
    words += matchPattern(scalar, m_Constant()) ? 0 : (*bits + 63) / 64;
  }
  if (words + 3 * int64_t(nest.band.size()) > offloadrt::abi::maxWords)
    return emitError(root.getLoc(),
                     "it uses more values than a kernel can take");
  return success();
}

/// Parallel loops around several inner ones run as one nest for each, if that
/// gives more of them to threads.
void Attempt::distribute(scf::ForOp root) {
  bool isWhole = isa<linalg::LinalgOp, memref::CopyOp>(source);
  auto whole = std::make_unique<NestLaunch>(root, scratch, isWhole);
  const LoopNest &nest = whole->nest;
  SmallVector<Operation *> parts;
  if (!nest.band.empty() && whole->axes.size() == nest.band.size() &&
      nest.band.size() < 3)
    for (Operation &op :
         scf::ForOp(nest.band.back()).getBody()->without_terminator())
      if (!isMemoryEffectFree(&op))
        parts.push_back(&op);
  // Each part would repeat a load between the loops, after the others' stores.
  bool reloads = false;
  for (const auto &[memref, buffer] : nest.buffers)
    for (const Access &access : buffer.accesses)
      reloads |= buffer.use != LoopNest::Buffer::Read &&
                 llvm::is_contained(nest.band, access.op->getParentOp());
  if (reloads || parts.size() < 2 || !llvm::all_of(parts, [](Operation *op) {
        return isa<scf::ForOp>(op) && !op->getNumResults();
      }))
    return launches.push_back(std::move(whole));

  size_t before = launches.size();
  for (Operation *part : parts) {
    IRMapping mapping;
    auto copy = cast<scf::ForOp>(OpBuilder(root).clone(*root, mapping));
    for (Operation *other : parts)
      if (other != part)
        mapping.lookup(other)->erase();
    distribute(copy);
  }
  auto pieces = ArrayRef(launches).drop_front(before);
  auto countAxes = [](const auto &piece) { return piece->axes.size(); };
  auto counts = llvm::map_to_vector(pieces, countAxes);
  if (*llvm::max_element(counts) > countAxes(whole) &&
      *llvm::min_element(counts) > 0 &&
      llvm::all_of(pieces,
                   [](const auto &piece) { return piece->writesAny(); }))
    return root.erase();
  for (const auto &piece : pieces)
    piece->nest.root.erase();
  launches.resize(before);
  launches.push_back(std::move(whole));
}

std::string Attempt::plan(Inliner &inliner, SymbolTable &symbols,
                          uint64_t threshold) {
  std::string obstacle;
  // What would be an error in a kernel is only a reason here.
  ScopedDiagnosticHandler handler(
      source->getContext(),
      [&, thread = llvm::get_threadid()](Diagnostic &diagnostic) {
        if (thread != llvm::get_threadid())
          return failure();
        obstacle = StringRef(diagnostic.str()).rsplit(" [").first;
        return success();
      });
  FailureOr<scf::ForOp> root = lowerToPlainLoops(scratch, inliner);
  if (failed(root))
    return obstacle;
  if (!*root)
    return "it has no loop";
  launches.push_back(std::make_unique<NestLaunch>(*root, scratch, false));
  if (failed(checkKernel(*root, symbols)))
    return obstacle;
  std::unique_ptr<NestLaunch> whole = std::move(launches.front());
  if (whole->axes.empty())
    return whole->nest.obstacle.empty()
               ? "its bounds are not known before it starts"
               : whole->nest.obstacle;
  if (!whole->writesAny())
    return "it writes nothing";
  for (const auto &[memref, buffer] : whole->nest.buffers)
    if (!scratch->isAncestor(Value(memref).getParentRegion()->getParentOp()))
      (buffer.use == LoopNest::Buffer::Read ? read : written).insert(memref);

  launches.clear();
  distribute(*root);
  Emitter emit(scratch);
  Value work = emit.index(0), threads = work;
  for (const auto &launch : launches) {
    work = emit.add(work, launch->work);
    threads = emit.max(threads, launch->threads);
  }
  isLarge = emit.ge(work, int64_t(std::min<uint64_t>(threshold, INT64_MAX)));
  isWide = emit.ge(threads, int64_t(std::min(threshold, minThreads)));
  if (!threshold)
    isLarge = isWide = emit.boolean(true);
  // A copy alone is never worth two transfers.
  if (isa<memref::CopyOp>(source))
    isLarge = emit.boolean(false);
  return "";
}

/// What the buffer is a part of, if that is certain to be an object of its own.
static const void *findObject(Value memref) {
  Value whole = getUnderlyingBuffer(memref);
  if (auto global = whole.getDefiningOp<memref::GetGlobalOp>())
    return global.getNameAttr().getAsOpaquePointer();
  return isa_and_nonnull<memref::AllocOp, memref::AllocaOp>(
             whole.getDefiningOp())
             ? whole.getAsOpaquePointer()
             : nullptr;
}

static bool areApart(Value a, Value b) {
  auto isOlder = [](Value argument, Value allocated) {
    auto parameter = dyn_cast<BlockArgument>(getUnderlyingBuffer(argument));
    return parameter && parameter.getOwner()->isEntryBlock() &&
           isa<func::FuncOp>(parameter.getOwner()->getParentOp()) &&
           isa_and_nonnull<memref::AllocOp, memref::AllocaOp>(
               getUnderlyingBuffer(allocated).getDefiningOp());
  };
  return (findObject(a) && findObject(b) && findObject(a) != findObject(b)) ||
         isOlder(a, b) || isOlder(b, a);
}

/// Whether its strides are positive, and give each index its own element.
static bool isPlain(Value memref) {
  while (!cast<MemRefType>(memref.getType()).getLayout().isIdentity()) {
    auto subview = memref.getDefiningOp<memref::SubViewOp>();
    if (!subview || llvm::any_of(subview.getStaticStrides(),
                                 [](int64_t stride) { return stride < 1; }))
      return false;
    memref = subview.getSource();
  }
  return true;
}

static bool mayOverlap(ArrayRef<Value> written, ArrayRef<Value> read) {
  for (Value other : llvm::concat<const Value>(written, read))
    if (!isPlain(other) || llvm::any_of(written, [&](Value memref) {
          return memref != other && !areApart(memref, other);
        }))
      return true;
  return false;
}

/// Runs the source as it was written, also on buffers that are resident.
void Attempt::emitFallback(Emitter &emit, LocateOp locate) {
  auto refresh = [&](Direction direction, ValueRange buffers) {
    if (!buffers.empty())
      emit.ifThen(locate.getOnDevice(),
                  [&] { UpdateOp::create(emit, direction, buffers, Value()); });
  };
  RequireOp::create(
      emit, emit.negate(locate.getLent()),
      "this loop must run on the host, since its buffers overlap or "
      "do not fit it, but one is in device memory",
      ValueRange());
  auto branch = scf::IfOp::create(emit, source->getResultTypes(),
                                  locate.getLent(), /*withElseRegion=*/true);
  branch->setAttr(mark::sparesLent, emit.getUnitAttr());
  scf::YieldOp::create(emit, branch.getResults());
  branch.thenBlock()->clear();
  emit.setInsertionPointToEnd(branch.thenBlock());
  scf::YieldOp::create(
      emit,
      llvm::map_to_vector(source->getResultTypes(), [&](Type type) -> Value {
        return ub::PoisonOp::create(emit, type);
      }));
  branch.elseBlock()->clear();
  emit.setInsertionPointToEnd(branch.elseBlock());
  refresh(Direction::From, locate.getBuffers());
  source->moveBefore(branch.elseBlock(), branch.elseBlock()->end());
  source->setAttr(fallback, emit.getUnitAttr());
  refresh(Direction::To, written.getArrayRef());
  scf::YieldOp::create(emit, source->getResults());
}

void Attempt::commit(func::FuncOp function, SymbolTable &symbols) {
  Emitter emit(scratch);
  Value empty = emit.boolean(true), safe = empty,
        pays = emit.both(isLarge, isWide);
  for (const auto &launch : launches) {
    Value idle = emit.eq(launch->threads, 0);
    empty = emit.both(empty, idle);
    safe = emit.both(safe, emit.either(idle, launch->fits));
  }
  if (mayOverlap(written.getArrayRef(), read.getArrayRef()))
    safe = emit.both(safe, Value(DisjointOp::create(emit, emit.getI1Type(),
                                                    written.getArrayRef(),
                                                    read.getArrayRef())));
  for (const auto &launch : launches) {
    std::string how = launch->describe();
    KernelOp kernel = launch->outline(function, symbols);
    remarkDone(
        source->getLoc(), "auto",
        "offloaded as kernel '" + kernel.getName() + "'" +
            (isTrue(pays) ? ""
             : isFalse(pays)
                 ? " when its data is on a device"
                 : " when it is large enough, or its data is on a device") +
            ", with " + how);
  }

  IRRewriter rewriter(emit);
  Block &launching = scratch.getRegion().front();
  Operation *yield = launching.getTerminator();
  if (isTrue(empty) || (isTrue(pays) && isTrue(safe))) {
    rewriter.inlineBlockBefore(&launching, scratch);
    rewriter.replaceOp(source, yield->getOperands());
    yield->erase();
  } else {
    // Data that is on a device already makes any launch the cheaper choice.
    auto locate = LocateOp::create(
        emit, emit.getI1Type(), emit.getI1Type(),
        llvm::to_vector(llvm::concat<const Value>(written, read)));
    auto branch = scf::IfOp::create(
        emit, source->getResultTypes(),
        emit.either(empty,
                    emit.both(safe, emit.either(pays, locate.getOnDevice()))),
        /*addThenBlock=*/false, /*addElseBlock=*/true);
    branch.getThenRegion().takeBody(scratch.getRegion());
    source->replaceAllUsesWith(branch);
    emit.setInsertionPointToEnd(branch.elseBlock());
    emitFallback(emit, locate);
  }
  scratch.erase();
  Block &prelude = outer.getRegion().front();
  prelude.getTerminator()->erase();
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(prelude)))
    if (!op.getNumRegions() && isOpTriviallyDead(&op))
      op.erase();
  rewriter.inlineBlockBefore(&prelude, outer);
}

/// What the verifier checks of static sizes, for dynamic ones.
static void checkSizes(linalg::LinalgOp op) {
  if (!op.hasDynamicShape() || !op.hasPureBufferSemantics() ||
      op->hasAttr(mark::checked))
    return;
  Emitter emit(op);
  op->setAttr(mark::checked, emit.getUnitAttr());
  SmallVector<Value> counts, firsts, lasts;
  Value empty = emit.boolean(false), valid = emit.boolean(true);
  for (Range range : op.createLoopRanges(emit, op.getLoc())) {
    counts.push_back(
        getValueOrCreateConstantIndexOp(emit, op.getLoc(), range.size));
    firsts.push_back(emit.index(0));
    lasts.push_back(emit.sub(counts.back(), 1));
    empty = emit.either(empty, emit.eq(counts.back(), 0));
  }
  for (OpOperand &operand : op->getOpOperands()) {
    for (auto [dim, expr] :
         llvm::enumerate(op.getMatchingIndexingMap(&operand).getResults())) {
      auto at = [&, expr = expr](ValueRange point) {
        return affine::expandAffineExpr(emit, op.getLoc(), expr, point, {});
      };
      if (!expr.isPureAffine() || !isa<MemRefType>(operand.get().getType()))
        continue;
      bool isExact = isa<AffineDimExpr>(expr);
      Value size = emit.dim(operand.get(), int64_t(dim));
      Value needed =
          isExact ? at(counts) : emit.add(emit.max(at(firsts), at(lasts)), 1);
      Value fits = isExact ? emit.eq(size, needed)
                           : emit.either(empty, emit.ge(size, needed));
      if (isTrue(fits))
        continue;
      RequireOp::create(emit, fits,
                        ("operand " + Twine(operand.getOperandNumber()) +
                         " of '" + op->getName().getStringRef() +
                         "' has size {} in dimension " + Twine(dim) +
                         ", but needs {} [in-bounds]")
                            .str(),
                        ValueRange{size, needed});
      valid = emit.both(valid, fits);
    }
  }
  // After a handler returns, the host would still run the op.
  if (!isTrue(valid))
    cf::AssertOp::create(emit, valid, "the sizes of the operands agree");
}

static bool isCandidate(Operation *op) {
  return isa<linalg::LinalgOp, scf::ParallelOp, scf::ForallOp,
             affine::AffineParallelOp, affine::AffineForOp, memref::CopyOp>(op);
}

static bool isConcurrent(Operation *op) {
  return llvm::is_contained({"omp", "async"},
                            op->getName().getDialectNamespace());
}

/// The ops that `isRoot` picks, and the functions that they call.
static SetVector<Operation *>
findReached(ModuleOp module, SymbolTable &symbols,
            function_ref<bool(Operation *)> isRoot) {
  SetVector<Operation *> reached;
  module.walk([&](Operation *op) {
    if (isRoot(op))
      reached.insert(op);
  });
  for (size_t i = 0; i < reached.size(); ++i)
    reached[i]->walk([&](func::CallOp call) {
      if (Operation *callee = symbols.lookup(call.getCallee()))
        reached.insert(callee);
    });
  return reached;
}

namespace {

struct ConvertParallelToOffload
    : offload::impl::ConvertParallelToOffloadPassBase<
          ConvertParallelToOffload> {
  using ConvertParallelToOffloadPassBase::ConvertParallelToOffloadPassBase;

  void getDependentDialects(DialectRegistry &registry) const override {
    ConvertParallelToOffloadPassBase::getDependentDialects(registry);
    getBufferizeDialects(registry);
  }

  void runOnOperation() override {
    ModuleOp module = getOperation();
    if (failed(bufferize(module, [&](OpPassManager &pm) {
          return runPipeline(pm, module);
        })))
      return signalPassFailure();
    // A loop takes its callees as they were before any of them had launches.
    OwningOpRef<ModuleOp> original = module.clone();
    Inliner inliner(*original);
    SymbolTable symbols(module);
    SetVector<Operation *> onDevice =
        findReached(module, symbols, llvm::IsaPred<KernelOp>);
    concurrent = findReached(module, symbols, isConcurrent);
    for (auto function : llvm::to_vector(module.getOps<func::FuncOp>()))
      if (!onDevice.contains(function))
        convert(function, inliner, symbols);
  }

  void leave(Operation *op, const Twine &why) {
    if (isa<memref::CopyOp>(op))
      return;
    ++numLeft;
    remarkMissed(op->getLoc(), "auto", "stays on the host: " + why);
  }

  void convert(func::FuncOp function, Inliner &inliner, SymbolTable &symbols);

  /// A launch moves whole buffers, and other threads may own parts of them.
  bool maySharePart(Operation *op) const {
    for (Operation *at = op; at && !isa<linalg::LinalgOp, memref::CopyOp>(op);
         at = at->getParentOp())
      if (concurrent.contains(at))
        return true;
    return false;
  }

  SetVector<Operation *> concurrent;
};

} // namespace

void ConvertParallelToOffload::convert(func::FuncOp function, Inliner &inliner,
                                       SymbolTable &symbols) {
  std::vector<std::unique_ptr<Attempt>> attempts;
  function.walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (op->hasAttr(fallback) || isa<gpu::LaunchOp>(op))
      return WalkResult::skip();
    if (!isCandidate(op))
      return WalkResult::advance();
    if (maySharePart(op)) {
      leave(op, "other threads of the host may use parts of its buffers");
      return WalkResult::advance();
    }
    if (auto structured = dyn_cast<linalg::LinalgOp>(op))
      checkSizes(structured);
    auto attempt = std::make_unique<Attempt>(op);
    std::string obstacle = attempt->plan(inliner, symbols, threshold);
    if (obstacle.empty() && isFalse(attempt->isWide) &&
        !isFalse(attempt->isLarge) && !isa<linalg::LinalgOp>(op))
      obstacle = "it has too few parallel iterations";
    if (!obstacle.empty()) {
      leave(op, obstacle);
      return WalkResult::advance();
    }
    attempts.push_back(std::move(attempt));
    return WalkResult::skip();
  });

  // A small loop follows its data, if anything here may put that on a device.
  DenseSet<Value> moved;
  function.walk([&](Operation *op) {
    if (isa<LaunchOp, ToOp>(op))
      moved.insert_range(
          llvm::map_range(op->getOperands(), getUnderlyingBuffer));
  });
  auto getBuffers = [](Attempt &attempt) {
    return llvm::map_to_vector(
        llvm::concat<const Value>(attempt.written, attempt.read),
        getUnderlyingBuffer);
  };
  auto isSmall = [](Attempt &attempt) {
    return isFalse(attempt.isLarge) || isFalse(attempt.isWide);
  };
  for (const auto &attempt : attempts)
    if (!isSmall(*attempt))
      moved.insert_range(getBuffers(*attempt));
  auto follows = llvm::map_to_vector(attempts, [&](const auto &attempt) {
    return llvm::any_of(getBuffers(*attempt),
                        [&](Value buffer) { return moved.contains(buffer); });
  });
  // A plan refers to values that committing a loop with results replaces.
  bool stale = false;
  for (auto [attempt, followsData] : llvm::zip(attempts, follows)) {
    Operation *source = attempt->source;
    std::string obstacle;
    if (isSmall(*attempt) && !followsData) {
      obstacle = "it does too little work to pay for a launch";
    } else if (stale) {
      attempt = std::make_unique<Attempt>(source);
      obstacle = attempt->plan(inliner, symbols, threshold);
    }
    if (obstacle.empty()) {
      stale |= source->getNumResults() != 0;
      attempt->commit(function, symbols);
      ++numOffloaded;
    } else {
      leave(source, obstacle);
    }
    attempt.reset();
  }
}
