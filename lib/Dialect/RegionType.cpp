//===- RegionType.cpp - The type of a partitioned buffer ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Dialect/Values.h"
#include "offload/Dialect/Offload.h"

#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::offload;

#define GET_TYPEDEF_CLASSES
#include "offload/Dialect/Types.cpp.inc"

using EmitError = function_ref<InFlightDiagnostic()>;

void OffloadDialect::registerTypes() { addTypes<RegionType>(); }

Type RegionType::parse(AsmParser &parser) {
  SMLoc loc = parser.getCurrentLocation();
  SmallVector<int64_t> shape;
  Type element;
  Attribute attr;
  if (parser.parseLess() || parser.parseDimensionList(shape) ||
      parser.parseType(element) || parser.parseComma() ||
      parser.parseAttribute(attr))
    return {};
  auto layout = dyn_cast<MemRefLayoutAttrInterface>(attr);
  if (layout && (parser.parseComma() || parser.parseAttribute(attr)))
    return {};
  if (parser.parseGreater())
    return {};
  auto strategy = dyn_cast<StrategyAttrInterface>(attr);
  if (!strategy) {
    parser.emitError(loc, "expected a partition strategy, but got ") << attr;
    return {};
  }
  auto buffer =
      parser.getChecked<MemRefType>(loc, shape, element, layout, Attribute());
  if (!buffer)
    return {};
  return parser.getChecked<RegionType>(loc, buffer, strategy);
}

void RegionType::print(AsmPrinter &printer) const {
  printer << '<';
  if (getRank()) {
    printer.printDimensionList(getBuffer().getShape());
    printer << 'x';
  }
  printer << getBuffer().getElementType() << ", ";
  if (!getBuffer().getLayout().isIdentity())
    printer << getBuffer().getLayout() << ", ";
  printer << getStrategy() << '>';
}

static LogicalResult verifyCombiner(const Partition &partition,
                                    MemRefType buffer, EmitError emitError) {
  Type element = buffer.getElementType();
  if (auto combine = dyn_cast_or_null<CombineAttr>(partition.customCombiner)) {
    if (getElementBytes(element) > 16)
      return emitError()
             << "cannot combine elements of type " << element
             << ", which has more than 128 bits; use several regions";
    if (!isConstantOf(combine.getIdentity(), element))
      return emitError() << "the identity " << combine.getIdentity()
                         << " is not of type " << element;
    return success();
  }
  if (Attribute custom = partition.customCombiner) {
    auto combiner = dyn_cast<CombinerAttrInterface>(custom);
    if (combiner && combiner.canCombine(element) &&
        getPackedBits(element) <= 64)
      return success();
    return emitError() << "cannot reduce elements of type " << element
                       << " with " << custom;
  }
  arith::AtomicRMWKind kind = partition.combiner;
  using Kind = arith::AtomicRMWKind;
  bool onFloats =
      llvm::is_contained({Kind::addf, Kind::mulf, Kind::maximumf,
                          Kind::minimumf, Kind::maxnumf, Kind::minnumf},
                         kind);
  bool fits = onFloats ? isa<FloatType>(element) &&
                             element.getIntOrFloatBitWidth() >= 16
                       : element.isSignlessIntOrIndex();
  if (kind == Kind::assign || !fits || getPackedBits(element) > 64)
    return emitError() << "cannot reduce elements of type " << element
                       << " with '" << stringifyAtomicRMWKind(kind) << "'";
  return success();
}

/// A client's strategy is not trusted even to be well formed.
static LogicalResult verifyAffine(const Partition &partition, int64_t rank,
                                  EmitError emitError) {
  AffineMap origin = partition.origin;
  if (!origin || origin.getNumDims() != Partition::NumIds ||
      origin.getNumSymbols() || origin.getNumResults() != rank)
    return emitError() << "the strategy must give one index for each of the "
                       << rank << " dimensions of the region";
  bool wellFormed = true;
  origin.walkExprs([&](AffineExpr expr) {
    if (auto constant = dyn_cast<AffineConstantExpr>(expr))
      wellFormed &= llvm::isInt<33>(constant.getValue());
    auto binary = dyn_cast<AffineBinaryOpExpr>(expr);
    if (!binary || expr.getKind() == AffineExprKind::Add)
      return;
    auto rhs = dyn_cast<AffineConstantExpr>(binary.getRHS());
    wellFormed &=
        rhs && (expr.getKind() == AffineExprKind::Mul || rhs.getValue() > 0);
  });
  if (!wellFormed)
    return emitError() << "the strategy's map must be affine, with constants "
                          "below 2^32 and positive divisors";
  for (unsigned axis = 0; axis < 3; ++axis)
    if (partition.seesBlock() &&
        origin.isFunctionOfDim(Partition::GlobalId + axis))
      return emitError()
             << "the strategy mixes global ids with thread or block ids";
  if (!partition.tile.empty() && int64_t(partition.tile.size()) != rank)
    return emitError() << "the strategy's tile must have rank " << rank;
  for (auto [extent, first] : llvm::zip(partition.tile, origin.getResults()))
    if (extent == Partition::whole ? first != 0 : extent < 1)
      return emitError() << "each extent of the strategy's tile must be "
                            "positive, or whole from origin 0";
  if (partition.block.size() > 3 ||
      llvm::any_of(partition.block, [](int64_t size) { return size < 1; }))
    return emitError() << "the strategy's block must have up to three "
                          "positive extents";
  return success();
}

LogicalResult RegionType::verify(EmitError emitError, MemRefType buffer,
                                 StrategyAttrInterface strategy) {
  if (!buffer || !strategy)
    return emitError() << "a region needs a buffer type and a strategy";
  if (failed(verifyBuffer(buffer, emitError)))
    return failure();
  FailureOr<Partition> partition =
      strategy.getPartition(buffer.getShape(), emitError);
  if (failed(partition))
    return failure();
  if (partition->kind == Partition::Kind::Reduce)
    return verifyCombiner(*partition, buffer, emitError);
  if (partition->kind == Partition::Kind::Affine)
    return verifyAffine(*partition, buffer.getRank(), emitError);
  return success();
}

Partition RegionType::getPartition() const {
  return *getStrategy().getPartition(getBuffer().getShape(), [&] {
    return emitError(UnknownLoc::get(getContext()));
  });
}
