//===- Combiners.cpp - How a reduction combines values --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Analysis/Combiners.h"

#include "Dialect/Divisions.h"

#include "Analysis/Linear.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::offload;

using Kind = arith::AtomicRMWKind;

bool offload::isLarge(RegionType region) {
  int64_t count = 1;
  for (int64_t size : region.getBuffer().getShape())
    if (size < 0 || size > maxOwnKeys || (count *= size) > maxOwnKeys)
      return true;
  return false;
}

Value offload::countKeys(Emitter &emit, Value buffer) {
  Value count = emit.index(1);
  for (Value size : emit.dims(buffer))
    count = emit.mul(count, size);
  return count;
}

Value offload::toKey(Emitter &emit, ValueRange indices, ValueRange sizes) {
  Value key = emit.index(0);
  for (auto [index, size] : llvm::zip(indices, sizes))
    key = emit.add(emit.mul(key, size), index);
  return key;
}

Values offload::fromKey(Emitter &emit, Value key, ValueRange sizes) {
  Values indices(sizes.size(), key);
  for (size_t dim = sizes.size(); dim-- > 1;) {
    indices[dim - 1] = emit.div(indices[dim], sizes[dim]);
    indices[dim] = emit.rem(indices[dim], sizes[dim]);
  }
  return indices;
}

Value offload::emitIdentity(Emitter &emit, Kind kind, Type type) {
  // Adding +0.0 would turn -0.0 into +0.0, so it could not be folded away.
  if (kind == Kind::addf)
    return arith::ConstantOp::create(emit, emit.getFloatAttr(type, -0.0));
  return emit.convert(
      arith::getIdentityValue(kind, type.isIndex() ? emit.getI64Type() : type,
                              emit, emit.getLoc()),
      type);
}

Value offload::emitIdentity(Emitter &emit, CombineAttr combine, Type type) {
  if (auto parts = dyn_cast<ArrayAttr>(combine.getIdentity()))
    return complex::ConstantOp::create(emit, type, parts);
  return arith::ConstantOp::create(emit,
                                   cast<TypedAttr>(combine.getIdentity()));
}

Value offload::emitCombine(Emitter &emit, Kind kind, Value a, Value b) {
  return arith::getReductionOp(kind, emit, emit.getLoc(), a, b);
}

std::optional<Kind> offload::getKind(Operation *op) {
  if (!op || op->getNumResults() != 1 ||
      !op->getResult(0).getType().isIntOrIndexOrFloat())
    return std::nullopt;
  return llvm::TypeSwitch<Operation *, std::optional<Kind>>(op)
      .Case([](arith::AddIOp) { return Kind::addi; })
      .Case([](arith::MulIOp) { return Kind::muli; })
      .Case([](arith::AndIOp) { return Kind::andi; })
      .Case([](arith::OrIOp) { return Kind::ori; })
      .Case([](arith::XOrIOp) { return Kind::xori; })
      .Case([](arith::MinSIOp) { return Kind::mins; })
      .Case([](arith::MaxSIOp) { return Kind::maxs; })
      .Case([](arith::MinUIOp) { return Kind::minu; })
      .Case([](arith::MaxUIOp) { return Kind::maxu; })
      .Case([](arith::AddFOp) { return Kind::addf; })
      .Case([](arith::MulFOp) { return Kind::mulf; })
      .Case([](arith::MinimumFOp) { return Kind::minimumf; })
      .Case([](arith::MaximumFOp) { return Kind::maximumf; })
      .Case([](arith::MinNumFOp) { return Kind::minnumf; })
      .Case([](arith::MaxNumFOp) { return Kind::maxnumf; })
      .Default(std::nullopt);
}

bool offload::rounds(Kind kind) {
  return kind == Kind::addf || kind == Kind::mulf;
}

void offload::allowReordering(Operation *combiner) {
  if (!rounds(*getKind(combiner)))
    return;
  auto flags = cast<arith::ArithFastMathInterface>(combiner);
  combiner->setAttr(
      flags.getFastMathAttrName(),
      arith::FastMathFlagsAttr::get(combiner->getContext(),
                                    flags.getFastMathFlagsAttr().getValue() |
                                        arith::FastMathFlags::reassoc));
}

std::optional<UpdateInPlace> UpdateInPlace::match(memref::StoreOp store) {
  Operation *combiner = store.getValue().getDefiningOp();
  if (!getKind(combiner) || !combiner->hasOneUse())
    return std::nullopt;
  for (Value operand : combiner->getOperands())
    if (auto load = operand.getDefiningOp<memref::LoadOp>();
        load && load->hasOneUse() && load->getBlock() == store->getBlock() &&
        load.getMemref() == store.getMemref() &&
        llvm::all_of_zip(
            load.getIndices(), store.getIndices(),
            [](Value a, Value b) { return Linear::of(a) == Linear::of(b); }))
      return UpdateInPlace{load, combiner};
  return std::nullopt;
}

bool offload::hasAtomics(Type type) {
  return type.isIndex() || (type.isIntOrFloat() &&
                            llvm::is_contained({8u, 16u, 32u, 64u},
                                               type.getIntOrFloatBitWidth()));
}

CombineAttr Reduction::getFunctionAttr() const {
  return dyn_cast<CombineAttr>(getType().getStrategy());
}

std::vector<Reduction> Reduction::findAll(KernelOp kernel) {
  std::vector<Reduction> all;
  DenseMap<Attribute, size_t> byFunction;
  for (Value parameter : kernel.getParameters()) {
    auto region = dyn_cast<RegionType>(parameter.getType());
    if (!region || region.getPartition().kind != Partition::Kind::Reduce)
      continue;
    size_t at = all.size();
    if (auto combine = dyn_cast<CombineAttr>(region.getStrategy()))
      at = byFunction.try_emplace(combine.getFunction(), at).first->second;
    if (at == all.size())
      all.emplace_back();
    all[at].regions.push_back(parameter);
    if (!region.getPartition().customCombiner)
      all[at].kind = region.getPartition().combiner;
  }
  return all;
}

Reduction Reduction::of(Value region, std::optional<Kind> kind) {
  for (Reduction &each :
       findAll(cast<KernelOp>(region.getParentRegion()->getParentOp())))
    if (llvm::is_contained(each.regions, region))
      return each;
  Reduction reduction;
  reduction.regions = {region};
  reduction.kind = kind;
  return reduction;
}

SmallVector<Type> Reduction::getElementTypes() const {
  return llvm::map_to_vector(regions, [](Value region) {
    return cast<RegionType>(region.getType()).getBuffer().getElementType();
  });
}

bool Reduction::commutes() const {
  return !getFunctionAttr() || getFunctionAttr().getCommutative();
}

bool Reduction::isAtomic() const {
  // Upstream's atomic updates take no `index`.
  Type element = getElementTypes()[0];
  return regions.size() == 1 && commutes() && hasAtomics(element) &&
         !element.isIndex();
}

Values Reduction::emitIdentity(Emitter &emit) const {
  Values values;
  for (auto [index, type] : llvm::enumerate(getElementTypes())) {
    Attribute custom = getType(index).getPartition().customCombiner;
    auto combine = dyn_cast_or_null<CombineAttr>(custom);
    if (kind)
      values.push_back(offload::emitIdentity(emit, *kind, type));
    else if (!combine)
      values.push_back(
          cast<CombinerAttrInterface>(custom).emitIdentity(emit, type));
    else
      values.push_back(offload::emitIdentity(emit, combine, type));
  }
  return values;
}

Values Reduction::emitCombine(Emitter &emit, ValueRange a, ValueRange b) const {
  if (kind)
    return {offload::emitCombine(emit, *kind, a[0], b[0])};
  CombineAttr combine = getFunctionAttr();
  if (!combine)
    return {cast<CombinerAttrInterface>(getType().getPartition().customCombiner)
                .emitCombine(emit, a[0], b[0])};
  auto function = SymbolTable::lookupNearestSymbolFrom<func::FuncOp>(
      Value(regions[0]).getParentRegion()->getParentOp(),
      combine.getFunction());
  Values arguments = a;
  llvm::append_range(arguments, b);
  return emitPureBlock(emit, function.front(), arguments);
}

void Reduction::emitAtomic(Emitter &emit, Value value, Value buffer,
                           ValueRange indices) const {
  assert(isAtomic() && "no atomic op fits");
  if (kind)
    return (void)memref::AtomicRMWOp::create(emit, *kind, value, buffer,
                                             indices);
  auto update = memref::GenericAtomicRMWOp::create(emit, buffer, indices);
  OpBuilder::InsertionGuard guard(emit);
  emit.setInsertionPointToEnd(update.getBody());
  memref::AtomicYieldOp::create(
      emit, emitCombine(emit, update.getCurrentValue(), value)[0]);
}

bool offload::hasOrderedReduction(KernelOp kernel) {
  return !llvm::all_of(Reduction::findAll(kernel),
                       std::mem_fn(&Reduction::commutes));
}

Values offload::emitPureBlock(Emitter &emit, Block &block, ValueRange arguments,
                              IRMapping mapping) {
  mapping.map(block.getArguments(), arguments);
  for (Operation &op : block.without_terminator())
    emit.clone(op, mapping)->walk(guardDivisor);
  return llvm::map_to_vector(
      block.getTerminator()->getOperands(),
      [&](Value value) { return mapping.lookupOrDefault(value); });
}
