//===- ArrayOps.cpp - Host ops on whole arrays ----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Dialect/Values.h"
#include "offload/Dialect/Offload.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::offload;

/// A block keeps at least one element for each thread in workgroup memory.
constexpr int64_t maxScannedBits = 1024;
/// A thread holds an element of each input in its registers.
constexpr int64_t maxMovedBits = 4096;

static MemRefType getType(Value buffer) {
  return cast<MemRefType>(buffer.getType());
}

static SmallVector<Type> getElementTypes(ValueRange buffers) {
  return llvm::map_to_vector(
      buffers, [](Value buffer) { return getElementTypeOrSelf(buffer); });
}

static bool isNumber(Type type) { return type.isSignlessIntOrIndexOrFloat(); }

namespace {

/// Reports the first constraint that an op breaks, and ignores the rest.
class Constraints {
public:
  explicit Constraints(Operation *op) : op(op) {
    for (Type type : op->getOperandTypes())
      if (auto buffer = dyn_cast<MemRefType>(type))
        holds =
            holds &&
            succeeded(verifyBuffer(buffer, [&] { return op->emitOpError(); }));
  }
  operator LogicalResult() const { return success(holds); }

  template <typename... Parts>
  void require(bool condition, const Parts &...message) {
    if (holds && !condition)
      (op->emitOpError() << ... << message);
    holds &= condition;
  }

  // These accept a buffer that is left out.
  void rank(StringRef name, Value buffer, int64_t rank) {
    if (buffer)
      require(getType(buffer).getRank() == rank, "needs '", name,
              "' to have rank ", rank, ", but it is ", buffer.getType());
  }
  void numbers(StringRef name, Value buffer, StringRef hint = "") {
    if (buffer)
      require(isNumber(getElementTypeOrSelf(buffer)), "needs '", name,
              "' to hold signless integers, indices or floats, but it is ",
              buffer.getType(), hint);
  }
  void integers(StringRef name, Value buffer) {
    if (!buffer)
      return;
    Type element = getElementTypeOrSelf(buffer);
    require(element.isSignlessIntOrIndex() && getPackedBits(element) <= 64,
            "needs '", name,
            "' to hold indices or signless integers of up to 64 bits, but it "
            "is ",
            buffer.getType());
  }
  void converts(Value input, Value output) {
    Type from = getElementTypeOrSelf(input), to = getElementTypeOrSelf(output);
    require(from == to || (isNumber(from) && isNumber(to) &&
                           (!isa<FloatType>(from) || isa<FloatType>(to))),
            "cannot convert elements of type ", from, " to ", to);
  }

  void moves(ValueRange inputs);
  void copies(ValueRange inputs, ValueRange outputs);
  void sameSizes(ValueRange buffers, std::optional<int64_t> axis = {});
  void segments(Value offsets, bool hasAxis);

private:
  Operation *op;
  bool holds = true;
};

} // namespace

void Constraints::moves(ValueRange inputs) {
  int64_t bits = 0;
  for (Type element : getElementTypes(inputs))
    bits += getPackedBits(element).value_or(0);
  require(bits <= maxMovedBits, "moves ", bits,
          " bits at once, but the limit is ", maxMovedBits,
          "; ask for 'positions', and gather in a kernel");
}

void Constraints::copies(ValueRange inputs, ValueRange outputs) {
  require(inputs.size() == outputs.size(), "has ", inputs.size(),
          " inputs but ", outputs.size(), " outputs");
  for (auto [from, to] :
       llvm::zip(getElementTypes(inputs), getElementTypes(outputs)))
    require(from == to, "cannot copy elements of type ", from,
            " to an output of ", to);
}

void Constraints::sameSizes(ValueRange buffers, std::optional<int64_t> axis) {
  MemRefType first = getType(buffers[0]);
  if (axis)
    require(*axis >= 0 && *axis < first.getRank(), "has the axis ", *axis,
            ", but ", first, " has rank ", first.getRank());
  for (Value buffer : buffers) {
    MemRefType other = getType(buffer);
    if (axis)
      require(succeeded(verifyCompatibleShape(first, other)),
              "needs buffers of one shape, but has ", first, " and ", other);
    else if (first.hasStaticShape() && other.hasStaticShape())
      require(first.getNumElements() == other.getNumElements(),
              "needs buffers with equally many elements, but has ", first,
              " and ", other);
  }
}

void Constraints::segments(Value offsets, bool hasAxis) {
  require(!offsets || !hasAxis, "takes 'segments' or 'axis', not both");
  rank("segments", offsets, 1);
  integers("segments", offsets);
}

static LogicalResult verifyFunction(Operation *op, StringRef role,
                                    FlatSymbolRefAttr name, FunctionType type,
                                    SymbolTableCollection &symbols) {
  auto function = symbols.lookupNearestSymbolFrom<func::FuncOp>(op, name);
  if (!function || function.isExternal())
    return op->emitOpError("needs its ")
           << role << " " << name << " to be a func.func with a body";
  if (function.getFunctionType() == type)
    return success();
  InFlightDiagnostic error = op->emitOpError("needs a ")
                             << role << " of type " << type << ", but " << name
                             << " has the type " << function.getFunctionType();
  error.attachNote(function.getLoc()) << "the " << role << " is here";
  return error;
}

/// Null for a combiner that is built in.
static FlatSymbolRefAttr getFunction(Attribute combiner) {
  auto combine = dyn_cast<CombineAttr>(combiner);
  return combine ? combine.getFunction() : nullptr;
}

LogicalResult ScanOp::verify() {
  Constraints check(*this);
  size_t count = getInputs().size();
  check.require(count && getOutputs().size() == count &&
                    getCombiners().size() == count,
                "needs a combiner and an output for each input, but has ",
                getCombiners().size(), " combiners, ", count, " inputs and ",
                getOutputs().size(), " outputs");
  int64_t bits = 0;
  for (auto [combiner, input, output] :
       llvm::zip(getCombiners(), getInputs(), getOutputs())) {
    check.require(isa<ReduceAttr, CombineAttr>(combiner),
                  "needs #offload.reduce or #offload.combine, but has ",
                  combiner);
    check.require(getFunction(combiner) == getFunction(getCombiners()[0]),
                  "needs every combiner to name the same function");
    check.converts(input, output);
    Type element = getElementTypeOrSelf(output);
    if (failed(check) ||
        failed(RegionType::verify([&] { return emitOpError(); },
                                  MemRefType::get({}, element),
                                  cast<StrategyAttrInterface>(combiner))))
      return failure();
    bits += *getPackedBits(element);
  }
  if (failed(check))
    return failure();
  check.require(bits <= maxScannedBits, "combines ", bits,
                " bits at once, but the limit is ", maxScannedBits);
  check.sameSizes(getOperands().take_front(2 * count), getAxis());
  check.segments(getSegments(), getAxis().has_value());
  return check;
}

LogicalResult ScanOp::verifySymbolUses(SymbolTableCollection &symbols) {
  FlatSymbolRefAttr name = getFunction(getCombiners()[0]);
  if (!name)
    return success();
  SmallVector<Type> results = getElementTypes(getOutputs()), inputs = results;
  llvm::append_range(inputs, results);
  return verifyFunction(*this, "combiner", name,
                        FunctionType::get(getContext(), inputs, results),
                        symbols);
}

LogicalResult SortOp::verify() {
  if (getInputs().empty())
    return emitOpError("needs an input that holds the keys");
  Constraints check(*this);
  check.require(!getOutputs().empty() || getPositions(),
                "needs 'outs' or 'positions'");
  if (!getOutputs().empty() || getInputs().size() > 1)
    check.copies(getInputs(), getOutputs());
  check.moves(getInputs());
  if (!getComparator())
    check.numbers("ins", getInputs()[0], "; give a comparator with by(@less)");
  check.require(!getComparator() || !getIsUnsigned(),
                "takes 'unsigned' or a comparator, not both");
  check.integers("positions", getPositions());
  check.sameSizes(
      getOperands().drop_back(bool(getSegments()) + bool(getDevice())),
      getAxis());
  check.segments(getSegments(), getAxis().has_value());
  return check;
}

LogicalResult SortOp::verifySymbolUses(SymbolTableCollection &symbols) {
  if (!getComparator())
    return success();
  Builder builder(getContext());
  Type key = getElementTypeOrSelf(getInputs()[0]);
  return verifyFunction(
      *this, "comparator", getComparatorAttr(),
      builder.getFunctionType({key, key}, builder.getI1Type()), symbols);
}

LogicalResult CompactOp::verify() {
  Constraints check(*this);
  check.numbers("mask", getMask());
  check.rank("count", getCount(), 0);
  check.integers("count", getCount());
  check.moves(getInputs());
  check.copies(getInputs(), getOutputs());
  for (Value output : getOutputs())
    check.rank("outs", output, 1);
  check.rank("positions", getPositions(), 1);
  check.integers("positions", getPositions());
  for (Value input : getInputs())
    check.sameSizes({getMask(), input});
  return check;
}

LogicalResult BincountOp::verify() {
  Constraints check(*this);
  check.integers("keys", getKeys());
  check.rank("outs", getOutput(), 1);
  check.numbers("outs", getOutput());
  if (failed(check))
    return failure();
  Type total = getElementTypeOrSelf(getOutput());
  int64_t bits = *getPackedBits(total);
  check.require(llvm::is_contained({16, 32, 64}, bits) || total.isInteger(8),
                "cannot add up in elements of type ", total,
                "; use 16, 32 or 64 bits");
  if (getWeights()) {
    check.converts(getWeights(), getOutput());
    check.sameSizes({getKeys(), getWeights()});
  }
  return check;
}

LogicalResult SearchSortedOp::verify() {
  Constraints check(*this);
  check.rank("sorted", getSorted(), 1);
  check.numbers("sorted", getSorted());
  Type key = getElementTypeOrSelf(getSorted()),
       value = getElementTypeOrSelf(getInput());
  check.require(key == value, "cannot look for values of type ", value,
                " among keys of type ", key);
  check.integers("outs", getOutput());
  check.sameSizes({getInput(), getOutput()});
  return check;
}
