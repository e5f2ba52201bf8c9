//===- Copies.cpp - Bringing a product's factors to workgroup memory ------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// An element belongs to one thread however it is copied, so each thread may
// choose its way by itself.

#include "Schedule/Products/Copies.h"

using namespace mlir;
using namespace mlir::offload;

FactorCopier::FactorCopier(OldBody &body, const ProductPlan &plan,
                           const TilePlace &place, Value buffer)
    : body(body), emit(body.getEmitter()), plan(plan), place(place),
      buffer(buffer) {
  IRMapping mapping = body.bind(place.first);
  terms = emit.index(1);
  for (scf::ForOp loop : plan.product.loops) {
    auto get = [&](Value bound) {
      return emit.toIndex(emitAgain(emit, bound, mapping));
    };
    starts.push_back(get(loop.getLowerBound()));
    trips.push_back(emit.countTrips(starts.back(), get(loop.getUpperBound()),
                                    get(loop.getStep())));
    terms = emit.mul(terms, trips.back());
  }
}

int64_t FactorCopier::countRounds(unsigned axis) const {
  return llvm::divideCeilSigned(
      plan.spans[axis] * plan.depth / plan.factors[axis].width, plan.threads);
}

FactorCopier::Piece FactorCopier::getPiece(unsigned axis, Value round) {
  const ProductPlan::Factor &factor = plan.factors[axis];
  // Eight terms of four rows fall into different banks.
  int64_t span = plan.spans[axis],
          across = factor.turns ? 8
                                : (factor.isTransposed ? span : plan.depth) /
                                      factor.width;
  Value minor = emit.rem(place.thread, across),
        major = emit.add(emit.div(place.thread, across),
                         emit.mul(round, plan.threads / across));
  if (across > plan.threads) {
    minor =
        emit.add(place.thread, emit.mul(emit.rem(round, across / plan.threads),
                                        plan.threads));
    major = emit.div(round, across / plan.threads);
  }
  if (factor.turns)
    return {emit.rem(major, span),
            emit.add(minor, emit.mul(emit.div(major, span), across))};
  minor = emit.mul(minor, factor.width);
  return factor.isTransposed ? Piece{minor, major} : Piece{major, minor};
}

FactorCopier::Piece FactorCopier::advance(unsigned axis, Piece piece,
                                          int64_t index) {
  Value &moving = plan.factors[axis].isTransposed ? piece.offset : piece.term;
  moving = emit.add(moving, index);
  return piece;
}

Value FactorCopier::clampId(unsigned axis, Value offset) {
  return emit.min(emit.add(place.first[axis], offset),
                  emit.sub(place.counts[axis], 1));
}

Value FactorCopier::getId(unsigned axis, Value offset) {
  return plan.movesBack() ? emit.add(place.first[axis], offset)
                          : clampId(axis, offset);
}

IRMapping FactorCopier::bind(unsigned axis, Value id, Value term) {
  Values ids = place.first;
  ids[axis] = id;
  IRMapping mapping = body.bind(ids);
  // Divisions of 64 bits are slow.
  Type type = plan.product.loops.size() > 1 &&
                      plan.product.countTerms().value_or(INT32_MAX) < INT32_MAX
                  ? Type(emit.getI32Type())
                  : emit.getIndexType();
  term = emit.convert(term, type);
  for (size_t i = trips.size(); i-- > 0;) {
    scf::ForOp loop = plan.product.loops[i];
    Value count = emit.max(emit.convert(trips[i], type), 1),
          trip = emit.convert(i ? emit.rem(term, count) : term,
                              emit.getIndexType(), false);
    mapping.map(loop.getInductionVar(),
                emit.convert(emit.add(emit.mul(trip, *getConstantIntValue(
                                                         loop.getStep())),
                                      starts[i]),
                             loop.getStep().getType()));
    if (i)
      term = emit.div(term, count);
  }
  return mapping;
}

Value FactorCopier::copyWide(unsigned axis, Value stage, Value first) {
  const ProductPlan::Factor &factor = plan.factors[axis];
  Value fits = emit.boolean(true);
  SmallVector<std::pair<Piece, Value>> sources;
  for (int64_t round = 0; round < countRounds(axis); ++round) {
    Piece piece = getPiece(axis, emit.index(round));
    Value id = getId(axis, piece.offset);
    if (factor.isTransposed && !plan.movesBack()) {
      id = emit.add(place.first[axis], piece.offset);
      id = emit.select(emit.lt(id, place.counts[axis]), id, place.first[axis]);
      fits = emit.both(fits,
                       emit.le(emit.add(id, factor.width), place.counts[axis]));
    }
    IRMapping mapping = bind(axis, id, emit.add(first, piece.term));
    auto get = [&](Value value) { return emitAgain(emit, value, mapping); };
    Values origin = llvm::map_to_vector(factor.load.getIndices(), get);
    Value source = SliceOp::create(
        emit, MemRefType::get(factor.width, plan.element),
        get(factor.load.getMemref()), origin, emit.index(factor.width),
        ArrayRef<int32_t>(int32_t(origin.size() - 1)));
    fits = emit.both(
        fits, Value(HasLayoutOp::create(emit, BufferLayout::Aligned, source)));
    sources.emplace_back(piece, source);
  }
  emit.ifThen(fits, [&] {
    for (auto [piece, source] : sources)
      CopyAheadOp::create(
          emit,
          vector::LoadOp::create(
              emit, VectorType::get(factor.width, plan.element), source,
              emit.index(0), /*nontemporal=*/false, llvm::Align(16)),
          buffer, plan.locate(emit, axis, stage, piece.offset, piece.term));
  });
  return fits;
}

void FactorCopier::copyNarrow(unsigned axis, Value stage, Value first) {
  const ProductPlan::Factor &factor = plan.factors[axis];
  auto copy = [&](Value round) {
    for (int64_t index = 0; index < factor.width; ++index) {
      auto [offset, term] = advance(axis, getPiece(axis, round), index);
      IRMapping mapping =
          bind(axis, getId(axis, offset), emit.add(first, term));
      CopyAheadOp::create(emit, emitAgain(emit, factor.value, mapping), buffer,
                          plan.locate(emit, axis, stage, offset, term));
    }
  };
  // Beside wide copies, its addresses would take registers that are seldom
  // used.
  int64_t rounds = countRounds(axis);
  setUnrolling(emit.loop(emit.index(0), rounds, 1, copy),
               factor.isContiguous ? 1
                                   : int32_t(std::min<int64_t>(rounds, 16)));
}

void FactorCopier::compute(unsigned axis, Value stage, Value first) {
  const ProductPlan::Factor &factor = plan.factors[axis];
  // Their product is -0, which changes no sum.
  TypedAttr zero = isa<FloatType>(plan.element)
                       ? emit.getFloatAttr(plan.element, axis ? -0.0 : 0.0)
                       : emit.getZeroAttr(plan.element);
  auto copy = [&](Value round) {
    Piece piece = getPiece(axis, round);
    Values values;
    for (int64_t index = 0; index < factor.width; ++index) {
      auto [offset, term] = advance(axis, piece, index);
      term = emit.add(first, term);
      Value exists =
          hasWholeStages() ? emit.boolean(true) : emit.lt(term, terms);
      IRMapping mapping =
          bind(axis, clampId(axis, offset), emit.select(exists, term, 0));
      values.push_back(
          emit.select(exists, emitAgain(emit, factor.value, mapping),
                      Value(arith::ConstantOp::create(emit, zero))));
    }
    vector::StoreOp::create(
        emit,
        vector::FromElementsOp::create(
            emit, VectorType::get(factor.width, plan.element), values),
        buffer, plan.locate(emit, axis, stage, piece.offset, piece.term),
        /*nontemporal=*/false, llvm::Align(factor.width * 16 / plan.width));
  };
  bool isRare = factor.load && plan.element.getIntOrFloatBitWidth() > 16;
  setUnrolling(emit.loop(emit.index(0), countRounds(axis), 1, copy),
               isRare             ? 1
               : factor.width > 1 ? 2
                                  : 8);
}

void FactorCopier::fill(Value stage, Value first) {
  Value isWhole = hasWholeStages()
                      ? emit.boolean(true)
                      : emit.le(emit.add(first, plan.depth), terms);
  for (unsigned axis : {0, 1}) {
    const ProductPlan::Factor &factor = plan.factors[axis];
    auto copyAhead = [&]() -> Values {
      Value isDone = factor.isContiguous ? copyWide(axis, stage, first)
                                         : emit.boolean(false);
      if (!factor.load || plan.element.getIntOrFloatBitWidth() == 16)
        return {isDone};
      emit.ifThen(emit.negate(isDone), [&] { copyNarrow(axis, stage, first); });
      return {emit.boolean(true)};
    };
    int64_t pieces = plan.spans[axis] * plan.depth / factor.width;
    emit.ifThen(pieces < plan.threads ? emit.lt(place.thread, pieces)
                                      : emit.boolean(true),
                [&] {
                  Value isPlain =
                      plan.movesBack()
                          ? emit.both(isWhole, emit.ge(place.counts[axis],
                                                       plan.spans[axis]))
                          : isWhole;
                  Value isDone = emitChoice(emit, isPlain, copyAhead,
                                            emit.boolean(false))[0];
                  emit.ifThen(emit.negate(isDone),
                              [&] { compute(axis, stage, first); });
                });
  }
}
