//===- ReshapeLaunches.cpp - Rows and columns for flat launches -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Analysis/Combiners.h"
#include "Analysis/Divergence.h"
#include "Analysis/Overwrites.h"
#include "Dialect/Copier.h"
#include "Host/FlatIndices.h"
#include "Safety/Simplify.h"

namespace mlir::offload {
#define GEN_PASS_DEF_RESHAPELAUNCHESPASS
#include "offload/Transforms/Passes.h.inc"
} // namespace mlir::offload

using namespace mlir;
using namespace mlir::offload;

using Term = Polynomial::Term;
/// The sizes of a buffer's dimensions but the first, the last one first.
using Extents = SmallVector<Term, 2>;

/// Shorter rows would leave most of a subgroup idle.
constexpr int64_t minColumns = 8;

static bool isFlat(Type type) {
  MemRefType buffer = getBufferType(type);
  return buffer && buffer.getRank() == 1 && buffer.isLastDimUnitStride();
}

static MemRefType getReshapedType(Type flat, const Extents &extents) {
  SmallVector<int64_t> shape, strides = {1};
  for (const Term &extent : extents) {
    shape.push_back(extent.atoms.empty() ? extent.factor
                                         : ShapedType::kDynamic);
    strides.push_back(ShapedType::isDynamic(shape.back()) ||
                              ShapedType::isDynamic(strides.back())
                          ? ShapedType::kDynamic
                          : shape.back() * strides.back());
  }
  shape.push_back(ShapedType::kDynamic);
  return MemRefType::get(
      llvm::to_vector(llvm::reverse(shape)),
      getBufferType(flat).getElementType(),
      StridedLayoutAttr::get(flat.getContext(), ShapedType::kDynamic,
                             llvm::to_vector(llvm::reverse(strides))));
}

namespace {

/// Makes a copy of a kernel for one launch.
class Reshaper {
public:
  Reshaper(KernelOp source, LaunchOp launch)
      : launch(launch), kernel(source.clone()), emit(launch),
        args(launch.getArgs()) {}

  /// Gives whether the launch now prefers the copy.
  bool run(SymbolTable &symbols);

private:
  void bindFlatId();
  Extents findExtents(BlockArgument input);
  bool isWorthwhile();
  Value emitView(Value buffer, const Extents &extents, Copier &copier,
                 bool isWhole);
  void reshapeRegions(KernelOp before);
  void reshapeInput(BlockArgument input, const Extents &extents);
  void passLengths();
  void addLaunch(SymbolTable &symbols);

  LaunchOp launch;
  OwningOpRef<KernelOp> kernel;
  Emitter emit;
  SmallVector<Value> args;
  Value holds;
  /// The `linear` regions of a launch along x, and what else must be as long.
  SmallVector<BlockArgument> regions;
  SmallVector<CoverOp> covers;
  Value id, count;
  std::optional<FlatIndices> indices;
  llvm::MapVector<BlockArgument, Extents> inputs;
};

} // namespace

/// Has the kernel know a thread by one value, if it runs along x alone.
void Reshaper::bindFlatId() {
  for (BlockArgument parameter : kernel->getParameters()) {
    auto region = dyn_cast<RegionType>(parameter.getType());
    // Its proof is yet to come, and needs the id as it was written.
    if (region && region.getPartition().kind == Partition::Kind::Disjoint)
      return;
    if (!region || !region.getPartition().isExclusive())
      continue;
    if (!isElementwise(region) || !isFlat(region) || parameter.use_empty())
      return;
    regions.push_back(parameter);
  }
  WalkResult result = kernel->walk([&](Operation *op) -> WalkResult {
    if (auto own = dyn_cast<gpu::GlobalIdOp>(op))
      return success(own.getDimension() == gpu::Dimension::x);
    if (auto cover = dyn_cast<CoverOp>(op)) {
      covers.push_back(cover);
      return success(cover.getExtents().size() == 1 && !cover.getWholeBlocks());
    }
    auto view = dyn_cast<ViewOp>(op);
    return success(!view || llvm::all_of(view.getBindings(), [](auto binding) {
      return binding.indices.size() <= 1;
    }));
  });
  if (regions.empty() || result.wasInterrupted() ||
      launch.getThreads().size() > 1)
    return;

  Emitter start(kernel->getLoc(), &kernel->front().front());
  count = DimOp::create(start, regions[0], 0);
  id = start.id<gpu::GlobalIdOp>(0);
  kernel->walk([&](Operation *op) {
    if (isa<gpu::GlobalIdOp>(op) && op != id.getDefiningOp()) {
      IRRewriter(op).replaceOp(op, id);
    } else if (isa<DimOp>(op) && op != count.getDefiningOp() &&
               llvm::is_contained(regions, op->getOperand(0))) {
      IRRewriter(op).replaceOp(op, count);
    } else if (auto view = dyn_cast<ViewOp>(op)) {
      for (const ViewOp::Binding &binding : view.getBindings())
        for (Value index : binding.indices)
          index.replaceAllUsesWith(id);
      view.getBody()->eraseArguments(
          [](BlockArgument argument) { return argument.getType().isIndex(); });
    }
  });
}

/// The weights that its indices give to what varies must each divide the next.
Extents Reshaper::findExtents(BlockArgument input) {
  if (!isa<MemRefType>(input.getType()) || !isFlat(input.getType()))
    return {};
  SmallVector<Term, 3> weights;
  for (Operation *user : input.getUsers()) {
    auto load = dyn_cast<memref::LoadOp>(user);
    if (!load && !isa<memref::DimOp>(user))
      return {};
    for (Term term :
         load ? indices->of(load.getIndices()[0]).terms : Polynomial().terms) {
      size_t degree = term.atoms.size();
      llvm::erase_if(term.atoms,
                     [&](Value atom) { return !indices->isInvariant(atom); });
      term.factor = std::abs(term.factor);
      if (term.atoms.size() < degree &&
          llvm::none_of(weights, [&](const Term &other) {
            return other.divide(term) && term.divide(other);
          }))
        weights.push_back(term);
    }
  }
  llvm::sort(weights, [](const Term &a, const Term &b) {
    return std::pair(a.atoms.size(), a.factor) <
           std::pair(b.atoms.size(), b.factor);
  });
  if (weights.size() < 2 || weights.size() > 3 || weights[0].factor != 1 ||
      !weights[0].atoms.empty())
    return {};
  Extents extents;
  for (auto [weight, next] : llvm::zip(weights, llvm::drop_begin(weights))) {
    std::optional<Term> extent = next.divide(weight);
    if (!extent)
      return {};
    extents.push_back(*extent);
  }
  return extents;
}

bool Reshaper::isWorthwhile() {
  if (!indices->extents.empty()) {
    // A division by a constant is cheap, but rows let loads be shared.
    const Term &columns = indices->extents[0];
    return !columns.atoms.empty() ||
           (columns.factor >= minColumns && !inputs.empty());
  }
  // A block can stage a matrix of which each thread along x sweeps a row.
  Divergence alongX = Divergence::alongAxis(*kernel, 0);
  return !id && llvm::any_of(inputs, [&](const auto &entry) {
    return entry.second.size() == 1 &&
           llvm::any_of(entry.first.getUsers(), [&](Operation *user) {
             return isa<memref::LoadOp>(user) &&
                    user->getParentOfType<scf::ForOp>() &&
                    llvm::any_of(indices->of(user->getOperand(1))
                                     .divide(entry.second[0])
                                     .first.terms,
                                 [&](const Term &term) {
                                   return llvm::any_of(
                                       term.atoms, [&](Value atom) {
                                         return alongX.varies(atom);
                                       });
                                 });
           });
  });
}

/// A last row that is not whole is left out, unless all must be.
Value Reshaper::emitView(Value buffer, const Extents &extents, Copier &copier,
                         bool isWhole) {
  MemRefType type = getReshapedType(buffer.getType(), extents);
  SmallVector<OpFoldResult> sizes, strides = {emit.getIndexAttr(1)};
  Value pitch = emit.index(1);
  for (const Term &term : extents) {
    Value extent = emit.index(term.factor);
    // A product of small numbers has not wrapped.
    for (Value atom : term.atoms) {
      Value own = emit.toIndex(copier.copy(atom));
      extent = emit.mul(own, extent);
      for (Value value : {own, extent})
        holds = emit.both(
            holds, emit.both(emit.gt(value, 0), emit.le(value, INT32_MAX)));
    }
    pitch = emit.mul(extent, pitch);
    sizes.push_back(term.atoms.empty() ? getAsOpFoldResult(extent) : extent);
    strides.push_back(
        ShapedType::isStatic(
            type.getStridesAndOffset().first[extents.size() - sizes.size()])
            ? getAsOpFoldResult(pitch)
            : pitch);
  }
  Value length = emit.dim(buffer, 0),
        rows = emit.div(length, emit.max(pitch, 1));
  if (isWhole)
    holds = emit.both(holds, emit.both(emit.gt(rows, 0),
                                       emit.eq(emit.mul(rows, pitch), length)));
  sizes.push_back(rows);
  return memref::ReinterpretCastOp::create(
      emit, type, buffer,
      memref::ExtractStridedMetadataOp::create(emit, buffer).getOffset(),
      llvm::to_vector(llvm::reverse(sizes)),
      llvm::to_vector(llvm::reverse(strides)));
}

void Reshaper::reshapeInput(BlockArgument input, const Extents &extents) {
  input.setType(getReshapedType(input.getType(), extents));
  for (Operation *user : input.getUsers()) {
    auto load = dyn_cast<memref::LoadOp>(user);
    if (!load)
      continue;
    Emitter here(load);
    Polynomial rest = indices->of(load.getIndices()[0]);
    SmallVector<Value> at;
    for (const Term &extent : extents) {
      auto [rows, column] = rest.divide(extent, /*toNearest=*/true);
      at.push_back(column.emit(here));
      rest = rows;
    }
    at.push_back(rest.emit(here));
    load.getIndicesMutable().assign(llvm::to_vector(llvm::reverse(at)));
  }
}

/// `before` is the kernel as it was before its axis was split, or null.
void Reshaper::reshapeRegions(KernelOp before) {
  const Extents &extents = indices->extents;
  Copier copier(emit, *kernel, args, {});
  Value length = copier.copy(count);
  SmallVector<Value> lengths = launch.getThreads();
  for (BlockArgument region : regions) {
    Value &arg = args[region.getArgNumber()];
    lengths.push_back(emit.dim(arg, 0));
    arg = emitView(arg, extents, copier, /*isWhole=*/true);
    region.setType(RegionType::get(cast<MemRefType>(arg.getType()),
                                   emit.getAttr<LinearAttr>()));
  }
  if (before) {
    Copier old(emit, before, launch.getArgs(), {});
    before.walk([&](CoverOp cover) {
      lengths.push_back(old.copy(cover.getExtents()[0]));
    });
  }
  for (Value other : lengths)
    holds =
        emit.both(holds, other ? emit.eq(other, length) : emit.boolean(false));
  for (CoverOp cover : covers)
    IRRewriter(cover).replaceOp(cover, Emitter(cover).boolean(true));
  holds = emit.both(holds, emit.ge(emit.dim(args[regions[0].getArgNumber()],
                                            int64_t(extents.size())),
                                   minColumns));
}

/// The kernel still sees the lengths of its inputs.
void Reshaper::passLengths() {
  for (BlockArgument input : inputs.keys()) {
    Value length;
    for (Operation *user : llvm::make_early_inc_range(input.getUsers())) {
      if (!isa<memref::DimOp>(user))
        continue;
      if (!length) {
        length =
            kernel->front().addArgument(emit.getIndexType(), user->getLoc());
        args.push_back(emit.dim(launch.getArgs()[input.getArgNumber()], 0));
      }
      IRRewriter(user).replaceOp(user, length);
    }
  }
}

void Reshaper::addLaunch(SymbolTable &symbols) {
  kernel->setType(emit.getFunctionType(kernel->front().getArgumentTypes(), {}));
  kernel->removeArgAttrsAttr();
  simplify(*kernel);
  setSourceName(*kernel, getSourceName(*kernel));
  kernel->setName((kernel->getName() + "_reshaped").str());
  kernel->setPrivate();
  addRole(*kernel, Role::Reshaped);
  KernelOp made = kernel.release();
  symbols.insert(made, symbols.lookup(launch.getKernel())->getIterator());

  auto branch = scf::IfOp::create(emit, holds, /*withElseRegion=*/true);
  emit.setInsertionPoint(branch.thenYield());
  auto reshaped = LaunchOp::create(
      emit, made, args,
      indices->extents.empty() ? launch.getThreads() : ValueRange());
  if (Value device = launch.getDevice())
    reshaped.getDeviceMutable().assign(device);
  launch->moveBefore(branch.elseYield());
  addRole(launch, Role::Unfused);
  addRole(branch, Role::Unfused);
}

bool Reshaper::run(SymbolTable &symbols) {
  gatherInvariants(*kernel);
  simplify(*kernel);
  bindFlatId();
  indices.emplace(*kernel, id, count);
  // The host needs the covers as they were.
  OwningOpRef<KernelOp> before =
      covers.empty() || !id ? nullptr : kernel->clone();
  while (id && indices->split())
    ;
  for (BlockArgument input : kernel->getParameters())
    if (Extents extents = findExtents(input); !extents.empty())
      inputs[input] = extents;
  if (!isWorthwhile())
    return false;

  holds = emit.boolean(true);
  if (!indices->extents.empty())
    reshapeRegions(before.get());
  Copier copier(emit, *kernel, SmallVector<Value>(args), {});
  holds = emit.both(holds, indices->emitHolds(emit, [&](Value atom) {
    return copier.copy(atom);
  }));
  for (auto &[input, own] : inputs) {
    Value &arg = args[input.getArgNumber()];
    arg = emitView(arg, own, copier, /*isWhole=*/false);
    reshapeInput(input, own);
  }
  passLengths();
  addLaunch(symbols);
  return true;
}

/// Whether the kernel leaves its layout open, and has arithmetic that may hide
/// a shape.
static bool isCandidate(KernelOp kernel) {
  return Progress::get(kernel).stage == Stage::Checked && !seesBlock(kernel) &&
         !getMark<ScheduleAttr>(kernel) && !hasOrderedReduction(kernel) &&
         llvm::any_of(kernel.getArgumentTypes(), isFlat) &&
         llvm::none_of(kernel.getArgumentTypes(),
                       [](Type type) {
                         auto region = dyn_cast<RegionType>(type);
                         return region && region.getPartition().kind ==
                                              Partition::Kind::Indexed;
                       }) &&
         (contains<arith::DivSIOp, arith::DivUIOp, arith::FloorDivSIOp,
                   arith::RemSIOp, arith::RemUIOp>(kernel) ||
          (contains<scf::ForOp>(kernel) &&
           contains<arith::MulIOp, arith::ShLIOp>(kernel)));
}

namespace {
struct ReshapeLaunches
    : offload::impl::ReshapeLaunchesPassBase<ReshapeLaunches> {
  void runOnOperation() override {
    SymbolTable symbols(getOperation());
    for (auto &[kernel, launches] : collectKernels(getOperation())) {
      if (!isCandidate(kernel))
        continue;
      for (LaunchOp launch : launches) {
        if (findFusionGuard(launch) || hasRole(launch, Role::Unfused) ||
            !launch.getGrid().empty() || !launch.getBlock().empty() ||
            launch.getPartial() || launch.getResident() ||
            launch.getSharedBytes())
          continue;
        if (!Reshaper(kernel, launch).run(symbols))
          break;
        ++numReshaped;
        remarkDone(launch.getLoc(), "reshaping",
                   "kernel '" + getSourceName(kernel) +
                       "' runs in the rows and columns that its flat indices "
                       "show, where the sizes allow");
      }
    }
  }
};
} // namespace
