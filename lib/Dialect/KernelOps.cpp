//===- KernelOps.cpp - Kernels and the ops inside them --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Dialect/Tiles.h"
#include "Dialect/Values.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/PatternMatch.h"

using namespace mlir;
using namespace mlir::offload;

//===----------------------------------------------------------------------===//
// KernelOp
//===----------------------------------------------------------------------===//

/// Every driver accepts 4 KiB of parameters; this leaves room for several.
static constexpr int64_t maxScalarBits = 8192;

void KernelOp::build(OpBuilder &builder, OperationState &state, StringRef name,
                     TypeRange parameters) {
  Properties &properties = state.getOrAddProperties<Properties>();
  properties.sym_name = builder.getStringAttr(name);
  properties.function_type =
      TypeAttr::get(builder.getFunctionType(parameters, {}));
  Block &entry = state.addRegion()->emplaceBlock();
  for (Type type : parameters)
    entry.addArgument(type, state.location);
}

std::string KernelOp::getParameterName(unsigned index) {
  if (auto name = dyn_cast<NameLoc>(getBody().getArgument(index).getLoc()))
    return name.getName().str();
  return "arg" + std::to_string(index);
}

LogicalResult KernelOp::verifyBody() {
  if (getBody().empty() ||
      getBody().getNumArguments() < getArgumentTypes().size() ||
      ValueRange(getParameters()).getTypes() != TypeRange(getArgumentTypes()))
    return emitOpError("body must take the kernel's parameters");
  return success();
}

static LogicalResult verifyParameter(KernelOp kernel, BlockArgument parameter) {
  auto emitError = [&]() -> InFlightDiagnostic {
    return kernel.emitOpError("parameter ") << parameter.getArgNumber() << ": ";
  };
  Type type = parameter.getType();
  if (auto memref = dyn_cast<MemRefType>(type))
    return verifyBuffer(memref, emitError);
  if (isa<UnrankedMemRefType>(type))
    return emitError() << "a memref must be ranked";
  auto region = dyn_cast<RegionType>(type);
  if (!region) {
    std::optional<int64_t> bits = getPackedBits(type);
    if (!bits || *bits > maxScalarBits)
      return emitError() << type << " cannot be passed to a kernel";
    return success();
  }
  Partition partition = region.getPartition();
  if (partition.kind != Partition::Kind::Indexed)
    return success();
  ArrayRef<Type> types = kernel.getArgumentTypes();
  auto list = partition.list < types.size()
                  ? dyn_cast<MemRefType>(types[partition.list])
                  : MemRefType();
  Type entry = list ? list.getElementType() : Type();
  if (!list || list.getRank() != 1 ||
      !(entry.isIndex() || entry.isSignlessInteger(32) ||
        entry.isSignlessInteger(64)))
    return emitError() << "its list, parameter " << partition.list
                       << ", must be a memref of rank 1 of index, i32 or i64";
  return success();
}

LogicalResult KernelOp::verify() {
  if (getFunctionType().getNumResults())
    return emitOpError("cannot have results");
  for (BlockArgument parameter : getParameters())
    if (failed(verifyParameter(*this, parameter)))
      return failure();
  for (BlockArgument buffer : getWorkgroupBuffers()) {
    auto type = dyn_cast<MemRefType>(buffer.getType());
    if (!type || !type.hasStaticShape() || !type.getLayout().isIdentity() ||
        !getPackedBits(type.getElementType()) ||
        !gpu::GPUDialect::hasWorkgroupMemoryAddressSpace(type))
      return emitOpError("workgroup buffers must have a static shape, no "
                         "layout and #gpu.address_space<workgroup>, unlike ")
             << buffer.getType();
  }
  if (std::optional<ArrayRef<int64_t>> block = getBlock())
    if (block->empty() || block->size() > 3 ||
        llvm::any_of(*block, [](int64_t n) { return n < 1 || n > 1024; }))
      return emitOpError("block must have one to three extents from 1 to 1024");
  return success();
}

//===----------------------------------------------------------------------===//
// ViewOp
//===----------------------------------------------------------------------===//

void YieldOp::build(OpBuilder &, OperationState &) {}

SmallVector<ViewOp::Binding> ViewOp::getBindings() {
  SmallVector<Binding> bindings;
  ArrayRef<BlockArgument> rest = getThenRegion().getArguments();
  for (Value source : getSources()) {
    ArrayRef<BlockArgument> indices = rest.drop_front().take_while(
        [](BlockArgument arg) { return arg.getType().isIndex(); });
    bindings.push_back({cast<TypedValue<RegionType>>(source),
                        cast<TypedValue<MemRefType>>(rest.front()), indices});
    rest = rest.drop_front(1 + indices.size());
  }
  return bindings;
}

void ViewOp::getSuccessorRegions(RegionBranchPoint point,
                                 SmallVectorImpl<RegionSuccessor> &regions) {
  RegionSuccessor after(getOperation(), getResults());
  if (!point.isParent())
    return regions.push_back(after);
  // The strategy gives the body its arguments, so none is a successor input.
  regions.emplace_back(&getThenRegion());
  regions.push_back(
      getElseRegion().empty() ? after : RegionSuccessor(&getElseRegion()));
}

void ViewOp::getRegionInvocationBounds(
    ArrayRef<Attribute>, SmallVectorImpl<InvocationBounds> &bounds) {
  bounds.assign(2, {0, 1});
}

static LogicalResult verifyBinding(ViewOp op, const ViewOp::Binding &binding) {
  RegionType region = binding.region.getType();
  MemRefType type = binding.view.getType(), expected = getViewType(region);
  Partition partition = region.getPartition();
  if (partition.isExclusive() ? failed(matchTile(region, type))
                              : !isAtLeastAsStatic(expected, type))
    return op.emitOpError("cannot view ")
           << region << " as " << type << "; expected a type such as "
           << expected;
  size_t limit = partition.kind == Partition::Kind::Affine    ? region.getRank()
                 : partition.kind == Partition::Kind::Indexed ? 2
                                                              : 3;
  if (binding.indices.size() > limit)
    return op.emitOpError("binds ") << binding.indices.size() << " indices of "
                                    << region << ", which has " << limit;
  return success();
}

/// The parts of a partition that decide which threads own something.
static SmallVector<AffineExpr> getOwnerKey(RegionType region) {
  Partition partition = region.getPartition();
  if (partition.kind == Partition::Kind::Indexed)
    return {getAffineSymbolExpr(partition.list, region.getContext())};
  SmallVector<AffineExpr> key;
  for (auto [dim, first] : llvm::enumerate(partition.origin.getResults()))
    if (partition.getExtent(dim) != Partition::whole)
      key.push_back(first);
  return key;
}

LogicalResult ViewOp::verify() {
  auto types = getThenRegion().getArgumentTypes();
  size_t views = llvm::count_if(types, llvm::IsaPred<MemRefType>);
  if (getSources().empty() || views != getSources().size() ||
      !isa<MemRefType>(types.front()) ||
      !llvm::all_of(types, llvm::IsaPred<MemRefType, IndexType>))
    return emitOpError("must bind a memref, and then indices, for each region");
  if (getElseRegion().getNumArguments())
    return emitOpError("cannot bind anything in 'else'");

  RegionType first;
  for (const Binding &binding : getBindings()) {
    if (failed(verifyBinding(*this, binding)))
      return failure();
    RegionType region = binding.region.getType();
    if (!region.getPartition().isExclusive())
      continue;
    if (first && getOwnerKey(first) != getOwnerKey(region))
      return emitOpError("views regions with different owners: ")
             << first << " and " << region;
    first = region;
  }

  if (llvm::any_of(getResultTypes(), llvm::IsaPred<BaseMemRefType, RegionType>))
    return emitOpError("cannot yield a memref or a region [no-escape]");
  if (getNumResults() && getElseRegion().empty())
    return emitOpError("needs an 'else' to give its results in threads that "
                       "own nothing");
  for (Region *region : getRegions())
    if (!region->empty() &&
        region->front().back().getOperandTypes() != getResultTypes())
      return region->front().back().emitOpError(
          "must yield the view's result types");
  return success();
}

/// Drops results that nothing uses.
LogicalResult ViewOp::canonicalize(ViewOp op, PatternRewriter &rewriter) {
  BitVector unused(op.getNumResults());
  SmallVector<Type> types;
  for (OpResult result : op.getResults()) {
    if (result.use_empty())
      unused.set(result.getResultNumber());
    else
      types.push_back(result.getType());
  }
  if (unused.none())
    return failure();
  auto smaller = ViewOp::create(rewriter, op.getLoc(), types, op.getSources());
  smaller->setDiscardableAttrs(op->getDiscardableAttrDictionary());
  for (auto [from, to] : llvm::zip(op.getRegions(), smaller.getRegions())) {
    rewriter.inlineRegionBefore(*from, *to, to->end());
    Operation *yield = to->front().getTerminator();
    rewriter.modifyOpInPlace(yield, [&] { yield->eraseOperands(unused); });
  }
  unsigned next = 0;
  for (OpResult result : op.getResults())
    if (!unused[result.getResultNumber()])
      rewriter.replaceAllUsesWith(result, smaller.getResult(next++));
  rewriter.eraseOp(op);
  return success();
}

//===----------------------------------------------------------------------===//
// DimOp, CoverOp and NeighborOp
//===----------------------------------------------------------------------===//

std::optional<int64_t> DimOp::getConstantIndex() {
  if (IntegerAttr index = getStaticIndexAttr())
    return index.getInt();
  return getConstantIntValue(getDynamicIndex());
}

LogicalResult DimOp::verify() {
  if (bool(getDynamicIndex()) == bool(getStaticIndexAttr()))
    return emitOpError("needs exactly one dimension");
  IntegerAttr index = getStaticIndexAttr();
  int64_t rank = getSource().getType().getRank();
  if (index && (index.getInt() < 0 || index.getInt() >= rank))
    return emitOpError("asks for dimension ")
           << index.getInt() << " of a region of rank " << rank;
  return success();
}

OpFoldResult DimOp::fold(FoldAdaptor) {
  MemRefType buffer = getSource().getType().getBuffer();
  std::optional<int64_t> index = getConstantIndex();
  if (!index || *index < 0 || *index >= buffer.getRank() ||
      buffer.isDynamicDim(*index))
    return {};
  return IntegerAttr::get(getType(), buffer.getDimSize(*index));
}

LogicalResult CoverOp::verify() {
  if (getExtents().size() > 3)
    return emitOpError("takes at most three extents");
  return success();
}

LogicalResult NeighborOp::verify() {
  size_t rank = getSource().getType().getRank();
  if (getIndices().size() != rank || getStaticOffsets().size() != rank ||
      getOffsets().size() !=
          size_t(llvm::count(getStaticOffsets(), ShapedType::kDynamic)))
    return emitOpError("needs one index and one offset for each of the ")
           << rank << " dimensions";
  if (bool(getPadding()) != (getBoundary() == Boundary::Constant))
    return emitOpError("takes a value with 'constant', and only then");
  return success();
}

OpFoldResult NeighborOp::fold(FoldAdaptor) {
  SmallVector<OpFoldResult> offsets =
      getMixedValues(getStaticOffsets(), getOffsets(), getContext());
  if (failed(foldDynamicIndexList(offsets)))
    return {};
  auto [staticOffsets, dynamicOffsets] = decomposeMixedValues(offsets);
  if (dynamicOffsets.size() == getOffsets().size())
    return {};
  setStaticOffsets(staticOffsets);
  getOffsetsMutable().assign(dynamicOffsets);
  return getResult();
}

//===----------------------------------------------------------------------===//
// Internal ops
//===----------------------------------------------------------------------===//

LogicalResult RequireOp::verify() {
  if (getValues().size() > 4)
    return emitOpError("reports at most four values");
  return success();
}

LogicalResult RequireOp::canonicalize(RequireOp op, PatternRewriter &rewriter) {
  if (!matchPattern(op.getCondition(), m_One()))
    return failure();
  rewriter.eraseOp(op);
  return success();
}

LogicalResult SliceOp::verify() {
  int64_t from = getSource().getType().getRank(), to = getType().getRank();
  if (int64_t(getOrigin().size()) != from || int64_t(getSizes().size()) != to ||
      int64_t(getDims().size()) != to ||
      llvm::any_of(getDims(), [&](int32_t d) { return d < 0 || d >= from; }))
    return emitOpError("needs an origin in the source, and a size and a "
                       "dimension for each dimension of the result");
  return success();
}

/// Answers `memref.dim` of the slice.
LogicalResult SliceOp::canonicalize(SliceOp op, PatternRewriter &rewriter) {
  bool changed = false;
  for (Operation *user : llvm::make_early_inc_range(op->getUsers())) {
    auto dim = dyn_cast<memref::DimOp>(user);
    int64_t index = dim ? dim.getConstantIndex().value_or(-1) : -1;
    if (index < 0 || index >= op.getType().getRank())
      continue;
    rewriter.replaceOp(dim, op.getSizes()[index]);
    changed = true;
  }
  return success(changed);
}

LogicalResult RecycleOp::verify() {
  for (MemRefType type : {getSource().getType(), getType()})
    if (!type.getLayout().isIdentity() ||
        !getPackedBits(type.getElementType()) ||
        type.getMemorySpace() != getType().getMemorySpace())
      return emitOpError("takes and gives plain buffers of one memory space");
  if (getBufferBytes(getType()) > getBufferBytes(getSource().getType()))
    return emitOpError("gives more than it takes");
  return success();
}

LogicalResult ContributeOp::verify() {
  for (auto [accumulator, target] :
       llvm::zip(getAccumulators(), getTargets())) {
    auto region = cast<RegionType>(target.getType());
    if (region.getPartition().kind != Partition::Kind::Reduce ||
        accumulator.getType() != getViewType(region))
      return emitOpError("needs 'reduce' regions and their accumulators");
  }
  return success();
}

LogicalResult AccumulateOp::verify() {
  auto fits = [&](Type value, Type target) {
    auto region = cast<RegionType>(target);
    return value == region.getBuffer().getElementType() &&
           region.getRank() == int64_t(getIndices().size()) &&
           (getKind() || region.getPartition().kind == Partition::Kind::Reduce);
  };
  if (getTargets().empty() ||
      !llvm::all_of_zip(getValues().getTypes(), getTargets().getTypes(), fits))
    return emitOpError(
        "needs a key and a value for each region, and a combiner");
  return success();
}

LogicalResult CombineOp::verifyRegions() {
  Block &body = getRegion().front();
  if (body.getArgumentTypes() != getOperandTypes() ||
      body.getTerminator()->getOperandTypes() !=
          getOperation()->getResultTypes())
    return emitOpError(
        "needs a region from its operands' types to its result's");
  return success();
}
