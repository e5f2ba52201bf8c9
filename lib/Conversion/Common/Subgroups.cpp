//===- Subgroups.cpp - Subgroup ops as shuffles ---------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Conversion/Common/Subgroups.h"

#include "Dialect/Bits.h"
#include "Dialect/Threads.h"

#include "mlir/Dialect/GPU/Utils/GPUUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::offload;

static Value emitLane(Emitter &emit) {
  return emit.rem(emitThreadNumber(emit), shuffleLanes);
}

static Value broadcast(Emitter &emit, Value value, Value lane) {
  Type i32 = emit.getI32Type();
  auto read = gpu::ShuffleOp::create(
      emit, toBits(emit, value), emit.convert(lane, i32),
      emit.constant(i32, shuffleLanes), gpu::ShuffleMode::IDX);
  return fromBits(emit, value.getType(), read.getShuffleResult());
}

static Value reduce(Emitter &emit, vector::CombiningKind kind, Value value,
                    int32_t size, int32_t stride, bool isWhole) {
  for (int32_t offset = stride; offset < size * stride; offset *= 2) {
    auto other = gpu::ShuffleOp::create(emit, toBits(emit, value), offset,
                                        shuffleLanes, gpu::ShuffleMode::XOR);
    Value combined = vector::makeArithReduction(
        emit, emit.getLoc(), kind, value,
        fromBits(emit, value.getType(), other.getShuffleResult()));
    value = isWhole ? combined : emit.select(other.getValid(), combined, value);
  }
  // If lanes are missing, only a cluster's first has heard from all the others.
  return isWhole ? value
                 : broadcast(emit, value,
                             emit.both(emitLane(emit), ~((size - 1) * stride)));
}

static Value vote(Emitter &emit, Value predicate, const Target &target,
                  bool isWhole) {
  if (Value native = target.emitBallot(emit, predicate))
    return native;
  Type i32 = emit.getI32Type();
  Value bit = arith::ShLIOp::create(emit, emit.convert(predicate, i32, false),
                                    emit.convert(emitLane(emit), i32));
  return reduce(emit, vector::CombiningKind::OR, bit, shuffleLanes, 1, isWhole);
}

void offload::expandSubgroupOps(Block &body, const Target &target,
                                bool areWhole) {
  body.walk([&](Operation *op) {
    Emitter emit(op);
    Value value =
        llvm::TypeSwitch<Operation *, Value>(op)
            .Case([&](gpu::SubgroupIdOp) {
              return emit.div(emitThreadNumber(emit), shuffleLanes);
            })
            .Case([&](gpu::NumSubgroupsOp) {
              return emit.ceilDiv(emitBlockSize(emit), shuffleLanes);
            })
            .Case([&](gpu::SubgroupBroadcastOp op) {
              return broadcast(emit, op.getSrc(),
                               op.getLane() ? Value(op.getLane())
                                            : emit.index(0));
            })
            .Case([&](gpu::SubgroupReduceOp op) {
              return reduce(emit, gpu::convertReductionKind(op.getOp()),
                            op.getValue(),
                            int32_t(op.getClusterSize().value_or(shuffleLanes)),
                            int32_t(op.getClusterStride()), areWhole);
            })
            .Case([&](BallotOp op) {
              return vote(emit, op.getPredicate(), target, areWhole);
            })
            .Default(Value());
    if (value)
      IRRewriter(op).replaceOp(op, value);
  });
}
