//===- Strategies.cpp - The built-in partition strategies -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "offload/Dialect/Offload.h"

#include "mlir/IR/DialectImplementation.h"

using namespace mlir;
using namespace mlir::offload;

using EmitError = function_ref<InFlightDiagnostic()>;

/// Keeps products of an id and a stride far from overflow.
static constexpr int64_t maxExtent = int64_t(1) << 31;

bool Partition::seesBlock() const {
  return origin && llvm::any_of(llvm::seq<unsigned>(GlobalId), [&](unsigned d) {
           return origin.isFunctionOfDim(d);
         });
}

static LogicalResult verifyExtents(ArrayRef<int64_t> extents,
                                   EmitError emitError) {
  for (int64_t extent : extents)
    if (extent < 1 || extent > maxExtent)
      return emitError() << "expected an extent from 1 to 2^31, but got "
                         << extent;
  return success();
}

static LogicalResult verifyRank(size_t rank, ArrayRef<int64_t> shape,
                                EmitError emitError) {
  if (rank == shape.size())
    return success();
  return emitError() << "the strategy is for rank " << rank
                     << ", but the region has rank " << shape.size();
}

static Partition ofKind(Partition::Kind kind) {
  Partition partition;
  partition.kind = kind;
  return partition;
}

/// Places the views of consecutive global ids `pitch` apart.
static FailureOr<Partition> spaceEvenly(ArrayRef<int64_t> pitch,
                                        MLIRContext *context,
                                        EmitError emitError) {
  unsigned axis = pitch.size() - llvm::count(pitch, Partition::whole);
  if (axis > 3)
    return emitError() << "at most three dimensions can be partitioned, not "
                       << axis << "; 'tile' with '*' leaves some whole";
  SmallVector<AffineExpr> origin;
  for (int64_t step : pitch)
    origin.push_back(
        step == Partition::whole
            ? getAffineConstantExpr(0, context)
            : getAffineDimExpr(Partition::GlobalId + --axis, context) * step);
  Partition partition;
  partition.origin = AffineMap::get(Partition::NumIds, 0, origin, context);
  return partition;
}

FailureOr<Partition> LinearAttr::getPartition(ArrayRef<int64_t> shape,
                                              EmitError emitError) const {
  return spaceEvenly(SmallVector<int64_t>(shape.size(), 1), getContext(),
                     emitError);
}

//===----------------------------------------------------------------------===//
// stride and tile
//===----------------------------------------------------------------------===//

/// Parses `4`, `2x2` or `1x*`. The lexer makes one token of "x2", so the
/// parser's own helpers for dimension lists do the splitting.
static ParseResult parseExtents(AsmParser &parser,
                                SmallVectorImpl<int64_t> &extents) {
  while (true) {
    if (succeeded(parser.parseOptionalStar())) {
      extents.push_back(Partition::whole);
    } else {
      OptionalParseResult parsed =
          parser.parseOptionalDecimalInteger(extents.emplace_back());
      if (!parsed.has_value())
        return parser.emitError(parser.getCurrentLocation(),
                                "expected an extent or '*'");
      if (failed(*parsed))
        return failure();
    }
    if (*parser.getCurrentLocation().getPointer() != 'x')
      return success();
    if (parser.parseXInDimensionList())
      return failure();
  }
}

static void printExtents(AsmPrinter &printer, ArrayRef<int64_t> extents) {
  llvm::interleave(
      extents, printer,
      [&](int64_t extent) {
        if (extent == Partition::whole)
          printer << '*';
        else
          printer << extent;
      },
      "x");
}

Attribute StrideAttr::parse(AsmParser &parser, Type) {
  SMLoc loc = parser.getCurrentLocation();
  SmallVector<int64_t> strides;
  if (parser.parseCommaSeparatedList(AsmParser::Delimiter::LessGreater, [&] {
        return parseExtents(parser, strides);
      }))
    return {};
  return parser.getChecked<StrideAttr>(loc, parser.getContext(),
                                       ArrayRef<int64_t>(strides));
}

void StrideAttr::print(AsmPrinter &printer) const {
  printer << '<' << getStrides() << '>';
}

LogicalResult StrideAttr::verify(EmitError emitError,
                                 ArrayRef<int64_t> strides) {
  if (strides.empty() || strides.size() > 3)
    return emitError() << "expected one to three strides";
  return verifyExtents(strides, emitError);
}

FailureOr<Partition> StrideAttr::getPartition(ArrayRef<int64_t> shape,
                                              EmitError emitError) const {
  if (failed(verifyRank(getStrides().size(), shape, emitError)))
    return failure();
  MLIRContext *context = getContext();
  SmallVector<AffineExpr> origin;
  unsigned axis = shape.size();
  for (int64_t stride : getStrides()) {
    --axis;
    origin.push_back(getAffineDimExpr(Partition::BlockId + axis, context) *
                         stride +
                     getAffineDimExpr(Partition::ThreadId + axis, context));
  }
  Partition partition;
  partition.origin = AffineMap::get(Partition::NumIds, 0, origin, context);
  partition.block = llvm::to_vector(llvm::reverse(getStrides()));
  return partition;
}

Attribute TileAttr::parse(AsmParser &parser, Type) {
  SMLoc loc = parser.getCurrentLocation();
  SmallVector<int64_t> extents, pitch;
  if (parser.parseLess() || parseExtents(parser, extents))
    return {};
  if (failed(parser.parseOptionalComma()))
    pitch = extents;
  else if (parser.parseKeyword("pitch") || parser.parseEqual() ||
           parseExtents(parser, pitch))
    return {};
  if (parser.parseGreater())
    return {};
  return parser.getChecked<TileAttr>(loc, parser.getContext(),
                                     ArrayRef<int64_t>(extents),
                                     ArrayRef<int64_t>(pitch));
}

void TileAttr::print(AsmPrinter &printer) const {
  printer << '<';
  printExtents(printer, getExtents());
  if (getPitch() != getExtents()) {
    printer << ", pitch = ";
    printExtents(printer, getPitch());
  }
  printer << '>';
}

LogicalResult TileAttr::verify(EmitError emitError, ArrayRef<int64_t> extents,
                               ArrayRef<int64_t> pitch) {
  if (extents.empty() || extents.size() != pitch.size())
    return emitError() << "expected one pitch for each extent";
  for (auto [extent, step] : llvm::zip(extents, pitch)) {
    if ((extent == Partition::whole) != (step == Partition::whole))
      return emitError() << "expected '*' in the same places of the extents "
                            "and the pitch";
    if (extent != Partition::whole &&
        failed(verifyExtents({extent, step}, emitError)))
      return failure();
  }
  return success();
}

FailureOr<Partition> TileAttr::getPartition(ArrayRef<int64_t> shape,
                                            EmitError emitError) const {
  if (failed(verifyRank(getExtents().size(), shape, emitError)))
    return failure();
  FailureOr<Partition> partition =
      spaceEvenly(getPitch(), getContext(), emitError);
  if (succeeded(partition))
    partition->tile = llvm::to_vector(getExtents());
  return partition;
}

//===----------------------------------------------------------------------===//
// affine
//===----------------------------------------------------------------------===//

Attribute AffineAttr::parse(AsmParser &parser, Type) {
  SMLoc loc = parser.getCurrentLocation();
  if (parser.parseLess())
    return {};
  AffineMap map;
  if (*parser.getCurrentLocation().getPointer() == '(') {
    if (parser.parseAffineMap(map))
      return {};
  } else {
    AffineMapAttr attr;
    if (parser.parseAttribute(attr))
      return {};
    map = attr.getValue();
  }
  if (parser.parseGreater())
    return {};
  return parser.getChecked<AffineAttr>(loc, parser.getContext(), map);
}

void AffineAttr::print(AsmPrinter &printer) const {
  printer << '<' << getMap() << '>';
}

LogicalResult AffineAttr::verify(EmitError emitError, AffineMap map) {
  if (!llvm::is_contained({2u, 4u, 6u}, map.getNumDims()) ||
      map.getNumSymbols())
    return emitError() << "expected a map of the thread ids and then the block "
                          "ids of one to three axes, with no symbols";
  return success();
}

FailureOr<Partition> AffineAttr::getPartition(ArrayRef<int64_t>,
                                              EmitError) const {
  SmallVector<AffineExpr> ids;
  for (unsigned first : {Partition::ThreadId, Partition::BlockId})
    for (unsigned axis = 0; axis < getMap().getNumDims() / 2; ++axis)
      ids.push_back(getAffineDimExpr(first + axis, getContext()));
  Partition partition;
  partition.origin =
      getMap().replaceDimsAndSymbols(ids, {}, Partition::NumIds, 0);
  return partition;
}

//===----------------------------------------------------------------------===//
// indexed, disjoint, reduce, atomic and unsafe
//===----------------------------------------------------------------------===//

FailureOr<Partition> IndexedAttr::getPartition(ArrayRef<int64_t> shape,
                                               EmitError emitError) const {
  if (failed(verifyRank(1, shape, emitError)))
    return failure();
  Partition partition = ofKind(Partition::Kind::Indexed);
  partition.list = getList();
  return partition;
}

FailureOr<Partition> DisjointAttr::getPartition(ArrayRef<int64_t>,
                                                EmitError) const {
  return ofKind(Partition::Kind::Disjoint);
}

Attribute ReduceAttr::parse(AsmParser &parser, Type) {
  StringRef name;
  if (parser.parseLess())
    return {};
  SMLoc loc = parser.getCurrentLocation();
  if (parser.parseKeyword(&name) || parser.parseGreater())
    return {};
  if (auto kind = arith::symbolizeAtomicRMWKind(name))
    return get(parser.getContext(), *kind);
  parser.emitError(loc, "expected an arith atomic kind, such as 'addf'");
  return {};
}

void ReduceAttr::print(AsmPrinter &printer) const {
  printer << '<' << arith::stringifyAtomicRMWKind(getKind()) << '>';
}

FailureOr<Partition> ReduceAttr::getPartition(ArrayRef<int64_t>,
                                              EmitError) const {
  Partition partition = ofKind(Partition::Kind::Reduce);
  partition.combiner = getKind();
  return partition;
}

Attribute CombineAttr::parse(AsmParser &parser, Type) {
  FlatSymbolRefAttr function;
  Attribute identity;
  if (parser.parseLess() || parser.parseAttribute(function) ||
      parser.parseComma() || parser.parseKeyword("identity") ||
      parser.parseEqual() || parser.parseAttribute(identity))
    return {};
  bool commutative = succeeded(parser.parseOptionalComma());
  if ((commutative && parser.parseKeyword("commutative")) ||
      parser.parseGreater())
    return {};
  return get(parser.getContext(), function, identity, commutative);
}

void CombineAttr::print(AsmPrinter &printer) const {
  printer << '<' << getFunction() << ", identity = " << getIdentity()
          << (getCommutative() ? ", commutative>" : ">");
}

FailureOr<Partition> CombineAttr::getPartition(ArrayRef<int64_t>,
                                               EmitError) const {
  Partition partition = ofKind(Partition::Kind::Reduce);
  partition.customCombiner = *this;
  return partition;
}

FailureOr<Partition> AtomicAttr::getPartition(ArrayRef<int64_t>,
                                              EmitError) const {
  return ofKind(Partition::Kind::Atomic);
}

FailureOr<Partition> UnsafeAttr::getPartition(ArrayRef<int64_t>,
                                              EmitError) const {
  return ofKind(Partition::Kind::Unsafe);
}
