//===- Ops.cpp - The recipe for each array op -----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Analysis/Kernels.h"
#include "Arrays/Keys.h"
#include "Arrays/Recipe.h"
#include "Dialect/Bits.h"
#include "Dialect/Values.h"

#include "mlir/IR/IRMapping.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::offload;

using Use = Recipe::Use;

static MemRefType getMemRefType(Value buffer) {
  return cast<MemRefType>(buffer.getType());
}

static void require(Emitter &emit, Value condition, const Twine &message,
                    ValueRange values = {}) {
  if (!isTrue(condition))
    RequireOp::create(emit, condition, (message + " [in-bounds]").str(),
                      values);
}

/// Gives the size of a buffer, leaving out one dimension.
static Value countElements(Emitter &emit, Value buffer,
                           std::optional<int64_t> without = {}) {
  Value count = emit.index(1);
  for (auto [dim, size] : llvm::enumerate(emit.dims(buffer)))
    if (int64_t(dim) != without)
      count = emit.mul(count, size);
  return count;
}

/// Gives the length of a row, which is the same in all the buffers.
static Value measureRows(Emitter &emit, ValueRange buffers,
                         std::optional<int64_t> axis = {}) {
  auto measure = [&](Value buffer) {
    return axis ? emit.dims(buffer) : Values{countElements(emit, buffer)};
  };
  Values sizes = measure(buffers[0]);
  for (Value buffer : buffers.drop_front())
    for (auto [dim, first, other] : llvm::enumerate(sizes, measure(buffer)))
      require(emit, emit.eq(first, other),
              "one buffer has {} elements" +
                  (axis ? " along dimension " + std::to_string(dim) : "") +
                  ", but another has {}",
              {first, other});
  return sizes[axis.value_or(0)];
}

/// The buffer, if there is one, must be able to hold numbers up to `most`.
static void requireRange(Emitter &emit, Value buffer, Value most) {
  Type element = buffer ? getElementTypeOrSelf(buffer) : emit.getIndexType();
  if (unsigned width = getLaneWidth(element); width < 64)
    require(emit, emit.le(most, llvm::maxIntN(width)),
            "a result may be {}, which does not fit in i" + Twine(width), most);
}

/// What scans and sorts share. Gives the length of a row.
template <typename Op>
static Value addRows(Recipe &recipe, Emitter &emit, Op op, ValueRange buffers) {
  if (op.getAxis() && getMemRefType(buffers[0]).getRank() > 1)
    recipe.axis = *op.getAxis();
  Value length = measureRows(emit, buffers, recipe.axis);
  recipe.addSize("rows", recipe.axis
                             ? countElements(emit, buffers[0], recipe.axis)
                             : emit.index(1));
  recipe.addSize("length", length);
  recipe.set("has_rows", recipe.axis.has_value());
  Value segments = op.getSegments();
  recipe.addBuffers(emit, "segments", segments);
  if (segments)
    require(emit, emit.gt(emit.dim(segments, 0), 0),
            "'segments' is empty, but needs one more offset than there are "
            "segments");
  return length;
}

static Type addJoined(Recipe &recipe, Emitter &emit, StringRef name,
                      ValueRange buffers) {
  Type joined = getJoinedType(emit.getContext(), getElementTypes(buffers));
  recipe.alias(name, joined);
  return joined;
}

static Value emitScanIdentity(Emitter &emit, ScanOp op, Attribute combiner,
                              Type type) {
  if (auto combine = dyn_cast<CombineAttr>(combiner))
    return emitIdentity(emit, combine, type);
  arith::AtomicRMWKind kind = cast<ReduceAttr>(combiner).getKind();
  // The identity is -0.0, which an exclusive sum would show.
  if (kind == arith::AtomicRMWKind::addf && op.getExclusive())
    return arith::ConstantOp::create(emit, emit.getZeroAttr(type));
  return emitIdentity(emit, kind, type);
}

/// Keeps as many of the lowest bits as fit.
static Value reinterpret(Emitter &emit, Value value, Type to) {
  return fromBits(emit, to,
                  emit.convert(toBits(emit, value),
                               emit.getIntegerType(*getPackedBits(to)),
                               /*isSigned=*/false));
}

/// Whether neighbours in memory are in different rows, as far as the type says.
static bool hasColumns(MemRefType type, int64_t axis) {
  SmallVector<int64_t> strides = type.getStridesAndOffset().first;
  return axis + 1 < type.getRank() && strides[axis] != 1;
}

/// The kernel that writes `out` reads `source`: each input, or the region if
/// that is the input itself. It takes the other inputs as `apart`.
static void addScanBuffers(Recipe &recipe, Emitter &emit, ScanOp op) {
  SmallVector<bool> inPlace;
  for (auto [input, output] : llvm::zip(op.getInputs(), op.getOutputs()))
    inPlace.push_back(stripCasts(input) == stripCasts(output));
  bool keepsOld = op.getSegments() || llvm::is_contained(inPlace, true);
  size_t first = recipe.arguments.size();
  recipe.addBuffers(emit, "in", op.getInputs());
  recipe.addBuffers(emit, "out", op.getOutputs(),
                    keepsOld ? Use::Write : Use::Overwrite);
  SmallVector<Recipe::Argument> apart, source;
  for (auto [index, isOutput] : llvm::enumerate(inPlace)) {
    source.push_back(
        recipe.arguments[first + index + (isOutput ? inPlace.size() : 0)]);
    if (!isOutput)
      apart.push_back(source.back());
  }
  recipe.addLists("apart", apart);
  recipe.addLists("source", source);
}

Recipe offload::makeRecipe(ScanOp op, func::FuncOp combiner) {
  Emitter emit(op);
  Recipe recipe;
  addRows(recipe, emit, op,
          op.getOperands().take_front(2 * op.getInputs().size()));
  addScanBuffers(recipe, emit, op);
  Type joined = addJoined(recipe, emit, "T", op.getOutputs());
  recipe.set("bytes", getElementBytes(joined));
  auto words = VectorType::get(llvm::divideCeil(*getPackedBits(joined), 32),
                               emit.getI32Type());
  recipe.set("words", words.getNumElements());
  recipe.functions["to_words"] = [=](Emitter &emit, ValueRange sum) {
    return reinterpret(emit, sum[0], words);
  };
  recipe.functions["from_words"] = [=](Emitter &emit, ValueRange parts) {
    return reinterpret(emit, parts[0], joined);
  };
  recipe.set("exclusive", op.getExclusive());
  bool columns =
      recipe.axis && hasColumns(getMemRefType(op.getInputs()[0]), *recipe.axis);
  recipe.set("columns", columns);
  recipe.file = "Scan";

  SmallVector<Type> types = getElementTypes(op.getOutputs());
  recipe.functions["load_input"] =
      [=, axis = recipe.axis](Emitter &emit, ValueRange args) mutable {
        Values parts;
        for (auto [buffer, type] : llvm::zip(args, types))
          parts.push_back(convertNumber(
              emit,
              loadElement(emit, buffer, {args.drop_front(types.size()), axis}),
              type, op.getIsUnsigned()));
        return joinParts(emit, parts);
      };
  recipe.functions["load_source"] = recipe.functions.lookup("load_input");
  recipe.functions["identity"] = [=](Emitter &emit, ValueRange) mutable {
    Values parts;
    for (auto [each, type] : llvm::zip(op.getCombiners(), types))
      parts.push_back(emitScanIdentity(emit, op, each, type));
    return joinParts(emit, parts);
  };
  recipe.functions["combine"] = [=](Emitter &emit, ValueRange args) mutable {
    Values a = splitParts(emit, args[0], types),
           b = splitParts(emit, args[1], types);
    if (combiner) {
      llvm::append_range(a, b);
      return joinParts(emit, emitPureBlock(emit, combiner.front(), a));
    }
    for (auto [each, left, right] : llvm::zip(op.getCombiners(), a, b))
      left = emitCombine(emit, cast<ReduceAttr>(each).getKind(), left, right);
    return joinParts(emit, a);
  };
  return recipe;
}

/// The keys keep their type, for a comparator.
static void addKeys(Recipe &recipe, Type key, KeyOrder order,
                    func::FuncOp comparator = {}) {
  recipe.alias("K", key);
  recipe.set("key_bits", *getPackedBits(key));
  recipe.set("key_bytes", getElementBytes(key));
  recipe.functions["less"] = [=](Emitter &emit, ValueRange keys) mutable {
    if (!comparator)
      return order.emitLess(emit, keys[0], keys[1]);
    return emitPureBlock(emit, comparator.front(),
                         {keys[order.descending], keys[!order.descending]})[0];
  };
  recipe.functions["digit"] = [=](Emitter &emit, ValueRange args) {
    Value rank = order.emitRank(emit, args[0]);
    Value rest = arith::ShRUIOp::create(emit, rank,
                                        emit.convert(args[1], rank.getType()));
    return emit.both(emit.convert(rest, emit.getI32Type()), 255);
  };
  recipe.functions["last_key"] = [=](Emitter &emit, ValueRange) {
    return order.emitLast(emit, key);
  };
}

/// Whether a radix sort can work on the buffer as it is.
static bool isDense(Value buffer) {
  MemRefType type = getMemRefType(buffer);
  return type.getRank() == 1 && type.isLastDimUnitStride() &&
         getElementBytes(type.getElementType()) <= 16;
}

/// Whether a vector of them has the bytes of as many elements of a buffer.
static bool fillsVectors(Type type) {
  return type.isSignlessIntOrIndexOrFloat() &&
         getPackedBits(type) == 8 * getElementBytes(type);
}

Recipe offload::makeRecipe(SortOp op, func::FuncOp comparator) {
  Emitter emit(op);
  Recipe recipe;
  recipe.file = "Sort";
  Value keys = op.getInputs()[0], positions = op.getPositions();
  ValueRange values = op.getInputs().drop_front(), outputs = op.getOutputs();
  ValueRange buffers = op.getOperands().take_front(
      op.getInputs().size() + outputs.size() + bool(positions));
  Value length = addRows(recipe, emit, op, buffers);
  requireRange(emit, positions, emit.sub(length, 1));
  Use use = op.getSegments() ? Use::Write : Use::Overwrite;
  recipe.addBuffers(emit, "keys", keys);
  recipe.addBuffers(emit, "values", values);
  recipe.addBuffers(emit, "new_keys", outputs.take_front(), use);
  recipe.addBuffers(emit, "new_values", outputs.take_back(values.size()), use);
  recipe.addBuffers(emit, "positions", positions, use);

  Type key = getElementTypeOrSelf(keys);
  addKeys(recipe, key, {op.getIsUnsigned(), op.getDescending()}, comparator);
  addJoined(recipe, emit, "P", values);
  bool radix = !comparator && !recipe.axis && !op.getSegments() &&
               KeyOrder::hasRanks(key);
  bool direct = radix && !positions && values.size() <= 1 &&
                llvm::all_of(buffers, isDense);
  bool isShort =
      llvm::isInt<32>(getConstantIntValue(length).value_or(INT64_MAX)) ||
      (positions && getLaneWidth(getElementTypeOrSelf(positions)) <= 32);
  Type carried = direct && !values.empty()
                     ? getElementTypeOrSelf(values[0])
                     : emit.getIntegerType(isShort ? 32 : 64);
  recipe.alias("V", carried);
  recipe.set("carried_bytes", getElementBytes(carried));
  recipe.set("key_vectors", fillsVectors(key));
  recipe.set("carried_vectors", fillsVectors(carried));
  recipe.set("carries", positions || !values.empty());
  recipe.set("radix", radix);
  recipe.set("direct", direct);
  return recipe;
}

Recipe offload::makeRecipe(CompactOp op) {
  Emitter emit(op);
  Recipe recipe;
  recipe.file = "Compact";
  Values sources = {op.getMask()}, targets = op.getOutputs();
  llvm::append_range(sources, op.getInputs());
  if (op.getPositions())
    targets.push_back(op.getPositions());
  Value n = measureRows(emit, sources), room = n;
  for (Value target : targets)
    room = emit.min(room, emit.dim(target, 0));
  requireRange(emit, op.getCount(), n);
  requireRange(emit, op.getPositions(), emit.sub(n, 1));
  recipe.addSize("n", n);
  recipe.addSize("room", room);
  recipe.addBuffers(emit, "mask", op.getMask());
  recipe.addBuffers(emit, "in", op.getInputs());
  recipe.addBuffers(emit, "count", op.getCount(), Use::Overwrite);
  recipe.addBuffers(emit, "out", op.getOutputs(), Use::Write);
  recipe.addBuffers(emit, "positions", Value(op.getPositions()), Use::Write);
  recipe.set("bytes",
             getElementBytes(addJoined(recipe, emit, "T", op.getInputs())));
  recipe.alias("M", getElementTypeOrSelf(op.getMask()));
  recipe.functions["is_set"] = [](Emitter &emit, ValueRange flag) -> Value {
    Type type = flag[0].getType();
    Value zero = arith::ConstantOp::create(emit, emit.getZeroAttr(type));
    if (!isa<FloatType>(type))
      return emit.negate(emit.eq(flag[0], zero));
    return arith::CmpFOp::create(emit, arith::CmpFPredicate::UNE, flag[0],
                                 zero);
  };
  return recipe;
}

Recipe offload::makeRecipe(BincountOp op) {
  Emitter emit(op);
  Recipe recipe;
  recipe.file = "Bincount";
  recipe.suitsAll = true;
  recipe.staysInBounds = false;
  Value weights = op.getWeights();
  recipe.addSize(
      "n", measureRows(emit, op.getOperands().take_front(weights ? 2 : 1)));
  recipe.addBuffers(emit, "keys", op.getKeys());
  recipe.addBuffers(emit, "weights", weights);
  recipe.addBuffers(emit, "counts", op.getOutput(), Use::Write);
  auto counts = getMemRefType(recipe.arguments.back().value);
  recipe.variables["layout"] =
      llvm::formatv("{0}", Attribute(counts.getLayout()));
  recipe.alias("T", counts.getElementType());
  recipe.set("is_float", isa<FloatType>(counts.getElementType()));
  recipe.functions["convert"] = [=](Emitter &emit, ValueRange args) {
    return convertNumber(emit, args[0], counts.getElementType(), false);
  };
  recipe.functions["load_key"] = [=](Emitter &emit, ValueRange args) mutable {
    return convertNumber(emit, loadElement(emit, args[0], {args[1], {}}),
                         emit.getIndexType(), op.getIsUnsigned());
  };
  return recipe;
}

Recipe offload::makeRecipe(SearchSortedOp op) {
  Emitter emit(op);
  Recipe recipe;
  recipe.file = "SearchSorted";
  recipe.suitsAll = true;
  recipe.addSize("n", measureRows(emit, {op.getInput(), op.getOutput()}));
  requireRange(emit, op.getOutput(), emit.dim(op.getSorted(), 0));
  recipe.addBuffers(emit, "sorted", op.getSorted());
  recipe.addBuffers(emit, "in", op.getInput());
  recipe.addBuffers(emit, "out", op.getOutput(), Use::Overwrite);
  recipe.set("right", op.getRight());
  addKeys(recipe, getElementTypeOrSelf(op.getSorted()), {op.getIsUnsigned()});
  return recipe;
}
