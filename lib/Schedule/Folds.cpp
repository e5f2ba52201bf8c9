//===- Folds.cpp - Combining many partial results in order ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Schedule/Folds.h"

#include "Dialect/Bits.h"
#include "Schedule/Step.h"

using namespace mlir;
using namespace mlir::offload;

Values offload::combineEach(Emitter &emit, ArrayRef<Reduction> reductions,
                            ValueRange a, ValueRange b) {
  Values all;
  for (const Reduction &reduction : reductions) {
    size_t first = all.size(), count = reduction.getRegions().size();
    llvm::append_range(all, reduction.emitCombine(emit, a.slice(first, count),
                                                  b.slice(first, count)));
  }
  return all;
}

Values offload::emitFold(Emitter &emit, ArrayRef<Reduction> reductions,
                         Value count, Value part, Value parts, int64_t batch,
                         function_ref<Values(Value)> load) {
  Value run = emit.ceilDiv(count, parts), first = emit.mul(part, run),
        end = emit.min(emit.add(first, run), count);
  Values identity;
  for (const Reduction &reduction : reductions)
    llvm::append_range(identity, reduction.emitIdentity(emit));
  auto loop = scf::ForOp::create(emit, first, end, emit.index(batch), identity);
  OpBuilder::InsertionGuard guard(emit);
  emit.setInsertionPointToEnd(loop.getBody());
  std::vector<Values> terms;
  for (int64_t k = 0; k < batch; ++k) {
    Value i = emit.add(loop.getInductionVar(), k);
    Value exists = k ? emit.lt(i, end) : emit.boolean(true);
    terms.push_back(load(emit.select(exists, i, first)));
    for (auto [term, neutral] : llvm::zip(terms.back(), identity))
      term = emit.select(exists, term, neutral);
  }
  Values total(loop.getRegionIterArgs());
  for (const Values &term : terms)
    total = combineEach(emit, reductions, total, term);
  scf::YieldOp::create(emit, total);
  setUnrolling(loop, 1);
  return loop.getResults();
}

std::pair<Value, Value> offload::emitSwap(Emitter &emit, Value value,
                                          Value offset) {
  Type i32 = emit.getI32Type();
  auto read = gpu::ShuffleOp::create(
      emit, toBits(emit, value), emit.convert(offset, i32),
      emit.constant(i32, shuffleLanes), gpu::ShuffleMode::XOR);
  return {fromBits(emit, value.getType(), read.getShuffleResult()),
          read.getValid()};
}

Values offload::foldSubgroup(Emitter &emit, ArrayRef<Reduction> reductions,
                             Values values, bool isWhole) {
  for (int32_t offset = 1; offset < shuffleLanes; offset *= 2) {
    Values others;
    Value exists = emit.boolean(true);
    for (Value value : values) {
      auto [other, valid] = emitSwap(emit, value, emit.index(offset));
      others.push_back(other);
      exists = isWhole ? exists : emit.both(exists, valid);
    }
    for (auto [value, combined] :
         llvm::zip(values, combineEach(emit, reductions, values, others)))
      value = emit.select(exists, combined, value);
  }
  return values;
}

Values offload::emitIf(Emitter &emit, Value condition,
                       function_ref<Values()> yes, ValueRange otherwise) {
  if (isTrue(condition))
    return yes();
  if (isFalse(condition))
    return otherwise;
  auto branch = scf::IfOp::create(emit, otherwise.getTypes(), condition,
                                  /*addThenBlock=*/true, /*addElseBlock=*/true);
  OpBuilder::InsertionGuard guard(emit);
  emit.setInsertionPointToEnd(branch.thenBlock());
  scf::YieldOp::create(emit, yes());
  emit.setInsertionPointToEnd(branch.elseBlock());
  scf::YieldOp::create(emit, otherwise);
  return branch.getResults();
}
