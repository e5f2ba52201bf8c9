//===- NestOutline.cpp - Building the kernel of a parallel nest -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Analysis/Combiners.h"
#include "Analysis/Kernels.h"
#include "Dialect/Collapse.h"
#include "Dialect/Tiles.h"
#include "Import/Loops/NestLaunch.h"
#include "Import/Loops/PlainLoops.h"

using namespace mlir;
using namespace mlir::offload;

/// The part of the buffer that the launch passes as a region.
Value NestLaunch::emitRegion(Emitter &here, Value memref,
                             const Output &output) const {
  if (output.slices.size() > 3 && output.covers &&
      isa<LinearAttr>(output.strategy)) {
    int64_t rank = int64_t(output.slices.size());
    return emitCollapse(
        here, memref,
        {llvm::to_vector<2>(llvm::seq(rank - 2)), {rank - 2}, {rank - 1}});
  }
  if (output.slices.empty() || output.covers)
    return memref;
  bool drops = llvm::any_of(output.slices, [](const Slice &slice) {
    return slice.kind == Slice::Fixed;
  });
  SmallVector<OpFoldResult> offsets, sizes, strides;
  for (auto [dim, slice] : llvm::enumerate(output.slices)) {
    offsets.push_back(getAsOpFoldResult(slice.offset));
    sizes.push_back(getAsOpFoldResult(
        slice.size ? slice.size : here.dim(memref, int64_t(dim))));
    strides.push_back(getAsOpFoldResult(slice.stride));
    // Upstream cannot tell a size of 1 that stays from one that is dropped.
    if (drops && slice.kind != Slice::Fixed && isOneInteger(sizes.back()))
      sizes.back() = here.index(1);
  }
  MemRefType full = memref::SubViewOp::inferResultType(
      cast<MemRefType>(memref.getType()), offsets, sizes, strides);
  auto [allStrides, offset] = full.getStridesAndOffset();
  SmallVector<int64_t> shape, keptStrides;
  for (auto [slice, size, stride] :
       llvm::zip(output.slices, full.getShape(), allStrides)) {
    if (slice.kind == Slice::Fixed)
      continue;
    shape.push_back(size);
    keptStrides.push_back(stride);
  }
  auto type = MemRefType::get(
      shape, full.getElementType(),
      StridedLayoutAttr::get(here.getContext(), offset, keptStrides));
  return memref::SubViewOp::create(here, type, memref, offsets, sizes, strides);
}

/// Says in one op that a term is combined into an element of a keyed reduction.
static void makeUpdate(memref::StoreOp store) {
  auto [load, combiner] = *UpdateInPlace::match(store);
  Emitter emit(store);
  memref::AtomicRMWOp::create(
      emit, *getKind(combiner),
      combiner->getOperand(combiner->getOperand(0) == load.getResult()),
      store.getMemref(), store.getIndices());
  store.erase();
  combiner->erase();
  load.erase();
}

/// Marks the reductions of a loop that stays within a thread, if the source
/// leaves their order open, so that lanes may share it.
static void openReductions(scf::ForOp loop) {
  if (!hasRole(loop, Role::Unordered))
    return;
  removeRole(loop, Role::Unordered);
  for (auto store : loop.getOps<memref::StoreOp>())
    if (std::optional<UpdateInPlace> update = UpdateInPlace::match(store);
        update && llvm::all_of(store.getIndices(), [&](Value index) {
          return loop.isDefinedOutsideOfLoop(index);
        }))
      allowReordering(update->combiner);
  for (auto [carried, next] :
       llvm::zip(loop.getRegionIterArgs(), loop.getYieldedValues()))
    if (carried.hasOneUse() && *carried.user_begin() == next.getDefiningOp() &&
        getKind(next.getDefiningOp()))
      allowReordering(next.getDefiningOp());
}

/// Copies the nest, with each parallel loop cut down to one thread's iteration.
void NestLaunch::emitBody(Emitter &inner, IRMapping &mapping) {
  auto get = [&](Value value) { return mapping.lookup(value); };
  SmallVector<Value> positions(axes.size());
  Value rest;
  for (unsigned id = 0; id < axes.size(); ++id) {
    unsigned position = axes.size() - 1 - id;
    const Axis &axis = axes[position];
    Value number = id < 3 ? inner.id<gpu::GlobalIdOp>(id) : rest;
    if (id >= 2 && position > 0) {
      rest = inner.div(number, get(axis.count));
      number = inner.rem(number, get(axis.count));
    }
    positions[position] =
        inner.add(inner.mul(number, get(axis.step)),
                  axis.first ? get(axis.first) : inner.index(0));
  }
  Operation *copy = inner.clone(*nest.root, mapping);
  Value zero = inner.index(0);
  zero.getDefiningOp()->moveBefore(copy);

  for (const auto &[memref, output] : outputs) {
    for (const Access &access : nest.buffers[memref].accesses) {
      if (nest.buffers[memref].use == LoopNest::Buffer::Keyed && access.writes)
        makeUpdate(cast<memref::StoreOp>(mapping.lookup(access.op)));
      if (output.slices.empty())
        continue;
      SmallVector<Value> indices;
      for (auto [slice, index] : llvm::zip(output.slices, access.indices))
        if (isa<TileAttr>(output.strategy) && slice.kind != Slice::Fixed)
          indices.push_back(slice.kind == Slice::Whole ? get(index) : zero);
      mapping.lookup(access.op)->setOperands(1 + access.writes,
                                             access.indices.size(), indices);
    }
  }
  for (auto [axis, position] : llvm::zip(axes, positions)) {
    auto loop = cast<scf::ForOp>(mapping.lookup(axis.loop.getOperation()));
    Emitter at(loop);
    Operation *target = loop;
    if (!axis.first)
      position = at.add(position, loop.getLowerBound());
    if (axis.isRagged) {
      Value inside = at.both(at.ge(position, loop.getLowerBound()),
                             at.lt(position, loop.getUpperBound()));
      target =
          scf::IfOp::create(at, inside, /*withElseRegion=*/false).thenYield();
    }
    loop.getBody()->getTerminator()->erase();
    IRRewriter(at).inlineBlockBefore(loop.getBody(), target, position);
    loop.erase();
  }
}

KernelOp NestLaunch::outline(Operation *function, SymbolTable &symbols) {
  Emitter here(nest.root), inner(nest.root.getLoc(), nest.root.getContext());
  if (Value any = here.gt(threads, 0); !isTrue(any))
    here.setInsertionPoint(
        scf::IfOp::create(here, any, /*withElseRegion=*/false).thenYield());
  auto kernel = KernelOp::create(
      inner, (SymbolTable::getSymbolName(function).getValue() + "_loop").str(),
      TypeRange());
  kernel.setPrivate();
  addRole(kernel, Role::ProvedNest);
  symbols.insert(kernel, function->getIterator());
  inner.setInsertionPointToEnd(&kernel.front());
  auto view = ViewOp::create(inner, TypeRange(), ValueRange());
  ReturnOp::create(inner);
  Block *body = inner.createBlock(&view.getThenRegion());

  IRMapping mapping;
  SmallVector<Value> args;
  auto addParameter = [&](Value arg, Type type, Value original) {
    args.push_back(arg);
    auto named = dyn_cast<NameLoc>(getUnderlyingBuffer(original).getLoc());
    return kernel.getBody().addArgument(type, named ? named : kernel.getLoc());
  };
  SetVector<Value> scalars(llvm::from_range, nest.scalars);
  for (auto [position, axis] : llvm::enumerate(axes)) {
    scalars.insert(axis.step);
    if (axis.first)
      scalars.insert(axis.first);
    if (position > 0 && position + 2 < axes.size())
      scalars.insert(axis.count);
  }
  for (Value scalar : scalars)
    mapping.map(scalar,
                matchPattern(scalar, m_Constant())
                    ? Value(inner.clone(*scalar.getDefiningOp())->getResult(0))
                    : addParameter(scalar, scalar.getType(), scalar));
  bool derivesSize = false;
  for (const auto &[memref, buffer] : nest.buffers) {
    auto *output = outputs.find(memref);
    if (output == outputs.end()) {
      mapping.map(memref, addParameter(memref, memref.getType(), memref));
      continue;
    }
    Value part = emitRegion(here, memref, output->second);
    auto type = RegionType::get(cast<MemRefType>(part.getType()),
                                output->second.strategy);
    Value region = addParameter(part, type, memref);
    view.getSourcesMutable().append(region);
    mapping.map(memref, body->addArgument(getViewType(type), region.getLoc()));
    derivesSize |= type.getPartition().isExclusive();
  }
  emitBody(inner, mapping);
  kernel.walk(openReductions);
  YieldOp::create(inner);

  // Loops that became threads leave their bounds unused.
  eraseDeadOps(kernel.getBody());
  for (unsigned i = args.size(); i-- > 0;) {
    if (kernel.getArgument(i).use_empty()) {
      kernel.getBody().eraseArgument(i);
      args.erase(args.begin() + i);
    }
  }
  kernel.setFunctionType(
      inner.getFunctionType(kernel.front().getArgumentTypes(), {}));

  SmallVector<Value> size;
  for (const Axis &axis :
       llvm::reverse(derivesSize ? ArrayRef<Axis>() : axes)) {
    if (size.size() == 3)
      size.back() = here.mul(size.back(), axis.count);
    else
      size.push_back(axis.count);
  }
  LaunchOp::create(here, kernel, args, size);
  nest.root.erase();
  return kernel;
}
