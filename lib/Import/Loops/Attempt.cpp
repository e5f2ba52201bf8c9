//===- Attempt.cpp - One loop on its way to launches ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Import/Loops/Attempt.h"

#include "ABI/ABI.h"
#include "Analysis/Kernels.h"
#include "Dialect/Values.h"
#include "Import/Loops/PlainLoops.h"
#include "Safety/AllowList.h"
#include "Target/Capabilities.h"

#include "Analysis/Accesses.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Affine/Utils.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "llvm/Support/Threading.h"

using namespace mlir;
using namespace mlir::offload;

/// Fewer threads than a warp lose to the host, however long each runs.
constexpr uint64_t minThreads = 32;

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
                   failed(checkArithmetic(op, *Target::find("sm_70"))));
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
    if (llvm::is_contained(type.getShape(), 0))
      return emitError(root.getLoc(), "it uses a buffer with no elements");
    if (auto get =
            getUnderlyingBuffer(memref).getDefiningOp<memref::GetGlobalOp>();
        get &&
        llvm::any_of(nest.buffers[memref].accesses,
                     std::mem_fn(&Access::writes)) &&
        symbols.lookup<memref::GlobalOp>(get.getName()).getConstant())
      return emitError(root.getLoc(), "it may write a constant");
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
  threads = work = emit.index(0);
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

/// A loop that never touches a subview may hold one that lies outside its
/// source, but a transfer would touch it.
static Value emitLiesInside(Emitter &emit, Value memref) {
  Value inside = emit.boolean(true);
  while (auto subview = stripCasts(memref).getDefiningOp<memref::SubViewOp>()) {
    memref = subview.getSource();
    Value fits = emit.boolean(true), isEmpty = emit.boolean(false);
    for (auto [dim, range] :
         llvm::enumerate(subview.getOrCreateRanges(emit, emit.getLoc()))) {
      auto get = [&](OpFoldResult value) {
        return getValueOrCreateConstantIndexOp(emit, emit.getLoc(), value);
      };
      Value first = get(range.offset), size = get(range.size),
            last =
                emit.add(first, emit.mul(emit.sub(size, 1), get(range.stride)));
      isEmpty = emit.either(isEmpty, emit.eq(size, 0));
      fits =
          emit.both(fits, emit.both(emit.ge(emit.min(first, last), 0),
                                    emit.lt(emit.max(first, last),
                                            emit.dim(memref, int64_t(dim)))));
    }
    inside = emit.both(inside, emit.either(fits, isEmpty));
  }
  return inside;
}

static bool mayOverlap(ArrayRef<Value> written, ArrayRef<Value> read) {
  for (Value other : llvm::concat<const Value>(written, read))
    if (!isPlain(other) || llvm::any_of(written, [&](Value memref) {
          return memref != other && !areApart(memref, other);
        }))
      return true;
  return false;
}

/// The buffer and the indices of a load or a store, which may be affine.
static std::pair<Value, SmallVector<Value>>
emitPlace(Emitter &emit, Operation *op, const SetVector<Value> &buffers) {
  auto expand = [&](auto access) -> std::pair<Value, SmallVector<Value>> {
    if (!buffers.contains(access.getMemRef()))
      return {};
    return {access.getMemRef(), llvm::to_vector(*affine::expandAffineMap(
                                    emit, op->getLoc(), access.getAffineMap(),
                                    access.getMapOperands()))};
  };
  if (auto load = dyn_cast<affine::AffineLoadOp>(op))
    return expand(load);
  if (auto store = dyn_cast<affine::AffineStoreOp>(op))
    return expand(store);
  if (!isa<memref::LoadOp, memref::StoreOp>(op))
    return {};
  Access access = *getAccess(op);
  if (!buffers.contains(access.memref))
    return {};
  return {access.memref, access.indices};
}

/// A nest that reaches past an output is not launched, yet it may never touch
/// those elements. So the host checks each access, as the kernel would have.
static void checkOutputs(Operation *source, const SetVector<Value> &written,
                         Value fits) {
  source->walk([&](Operation *op) {
    Emitter emit(op);
    auto [memref, indices] = emitPlace(emit, op, written);
    for (auto [dim, index] : llvm::enumerate(indices)) {
      Value size = emit.dim(memref, int64_t(dim)),
            inside = emit.either(
                fits, emit.both(emit.ge(index, 0), emit.lt(index, size)));
      std::string subject = describeBuffer(memref);
      if (indices.size() > 1)
        subject = ("dimension " + Twine(dim) + " of " + subject).str();
      RequireOp::create(emit, inside,
                        "index {} is out of bounds for " + subject +
                            ", which has size {} [in-bounds]",
                        ValueRange{index, size});
      // After a handler returns, the host would still run the op.
      cf::AssertOp::create(emit, inside, "an index is in bounds");
    }
  });
}

/// Runs the source as it was written, also on buffers that are resident.
void Attempt::emitFallback(Emitter &emit, LocateOp locate) {
  auto refresh = [&](Direction direction, ValueRange buffers) {
    if (!buffers.empty())
      emit.ifThen(locate.getOnDevice(),
                  [&] { UpdateOp::create(emit, direction, buffers, device); });
  };
  RequireOp::create(
      emit, emit.negate(locate.getLent()),
      "this loop must run on the host, since its buffers overlap or "
      "do not fit it, but one is in device memory",
      ValueRange());
  auto branch = scf::IfOp::create(emit, source->getResultTypes(),
                                  locate.getLent(), /*withElseRegion=*/true);
  addRole(branch, Role::SparesLent);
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
  addRole(source, Role::Fallback);
  refresh(Direction::To, written.getArrayRef());
  scf::YieldOp::create(emit, source->getResults());
}

void Attempt::commit(func::FuncOp function, SymbolTable &symbols) {
  Emitter emit(scratch);
  Value empty = emit.boolean(true), safe = empty, fits = empty,
        pays = emit.either(emit.both(isLarge, isWide),
                           feeds ? feeds : emit.boolean(false));
  for (const auto &launch : launches) {
    Value idle = emit.eq(launch->threads, 0);
    empty = emit.both(emit.both(empty, idle), launch->isSmall);
    safe = emit.both(safe, launch->isSmall);
    fits = emit.both(fits, emit.either(idle, launch->fits));
  }
  safe = emit.both(safe, fits);
  for (Value memref :
       llvm::concat<const Value>(written.getArrayRef(), read.getArrayRef()))
    safe = emit.both(safe, emitLiesInside(emit, memref));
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

  if (device)
    scratch.walk(
        [&](LaunchOp launch) { launch.getDeviceMutable().assign(device); });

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
    if (!isTrue(fits))
      checkOutputs(source, written, fits);
  }
  scratch.erase();
  Block &prelude = outer.getRegion().front();
  prelude.getTerminator()->erase();
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(prelude)))
    if (!op.getNumRegions() && isOpTriviallyDead(&op))
      op.erase();
  rewriter.inlineBlockBefore(&prelude, outer);
}
