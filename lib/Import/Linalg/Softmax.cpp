//===- Softmax.cpp - Softmax on buffers, as loops -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Import/Linalg/Softmax.h"

#include "Dialect/Emitter.h"

#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::offload;

using Kind = arith::AtomicRMWKind;

/// Gives the combination of `term` over a row, in any order.
static Value reduceRow(Emitter &emit, Value length, Kind kind, Type type,
                       function_ref<Value(Value)> term) {
  auto loop = scf::ParallelOp::create(
      emit, emit.index(0), length, emit.index(1),
      arith::getIdentityValue(kind, type, emit, emit.getLoc()));
  OpBuilder::InsertionGuard guard(emit);
  emit.setInsertionPointToEnd(loop.getBody());
  Block &combiner =
      scf::ReduceOp::create(emit, term(loop.getInductionVars()[0]))
          .getReductions()[0]
          .front();
  emit.setInsertionPointToEnd(&combiner);
  scf::ReduceReturnOp::create(emit,
                              arith::getReductionOp(kind, emit, emit.getLoc(),
                                                    combiner.getArgument(0),
                                                    combiner.getArgument(1)));
  return loop.getResult(0);
}

void offload::expandSoftmax(linalg::SoftmaxOp op) {
  Emitter emit(op);
  Value input = op.getInput(), output = op.getOutput();
  Type type = getElementTypeOrSelf(input);
  if (!isa<FloatType>(type) || type != getElementTypeOrSelf(output))
    return;
  SmallVector<Value> sizes = emit.dims(input), row;
  for (auto [size, other] : llvm::zip(sizes, emit.dims(output)))
    if (Value agree = emit.eq(size, other); !isTrue(agree))
      RequireOp::create(emit, agree,
                        "'linalg.softmax' has an input of size {} and an "
                        "output of size {} [in-bounds]",
                        ValueRange{size, other});
  auto along = ptrdiff_t(op.getDimension());
  Value length = sizes[along];
  sizes.erase(sizes.begin() + along);
  auto enter = [&](ValueRange ends) {
    auto loop = scf::ParallelOp::create(
        emit, SmallVector<Value>(ends.size(), emit.index(0)), ends,
        SmallVector<Value>(ends.size(), emit.index(1)));
    emit.setInsertionPointToStart(loop.getBody());
    return loop.getInductionVars();
  };
  if (!sizes.empty())
    row = enter(sizes);
  auto locate = [&](Value index) {
    SmallVector<Value> at = row;
    at.insert(at.begin() + along, index);
    return at;
  };
  auto load = [&](Value index) { return emit.load(input, locate(index)); };
  Value most = reduceRow(emit, length, Kind::maximumf, type, load);
  auto raise = [&](Value index) -> Value {
    return math::ExpOp::create(emit,
                               arith::SubFOp::create(emit, load(index), most));
  };
  Value sum = reduceRow(emit, length, Kind::addf, type, raise),
        index = enter(length)[0];
  emit.store(arith::DivFOp::create(emit, raise(index), sum), output,
             locate(index));
  op.erase();
}
