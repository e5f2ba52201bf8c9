//===- ThreadBody.cpp - Copies of a kernel's body -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Conversion/ThreadBody.h"

#include "Analysis/Divergence.h"
#include "Conversion/Words.h"
#include "Dialect/Tiles.h"
#include "Runtime/ABI.h"

using namespace mlir;
using namespace mlir::offload;

static SmallVector<BlockArgument> getReductions(KernelOp kernel) {
  return llvm::filter_to_vector(kernel.getParameters(), [](Value parameter) {
    return llvm::any_of(parameter.getUsers(), llvm::IsaPred<ContributeOp>);
  });
}

int64_t offload::countReducedElements(KernelOp kernel) {
  int64_t count = 0;
  for (Value region : getReductions(kernel))
    count += getBufferType(region.getType()).getNumElements();
  return count;
}

Value offload::allocateWorkgroup(Emitter &emit, ArrayRef<int64_t> shape,
                                 Type element) {
  return memref::AllocaOp::create(
      emit, MemRefType::get(shape, element, MemRefLayoutAttrInterface(),
                            emit.getAttr<gpu::AddressSpaceAttr>(
                                gpu::AddressSpace::Workgroup)));
}

SmallVector<Value> offload::getPartials(Emitter &emit,
                                        const DeviceArguments &arguments,
                                        ArrayRef<ThreadBody::Total> totals,
                                        Value count) {
  SmallVector<Value> partials;
  Value at =
      advance(emit, arguments.state, int64_t(sizeof(offloadrt::abi::State)));
  for (const ThreadBody::Total &total : totals) {
    MemRefType type = total.type.getBuffer();
    SmallVector<int64_t> shape(type.getShape());
    shape.push_back(ShapedType::kDynamic);
    SmallVector<Value> sizes = emit.dims(total.sum);
    sizes.push_back(count);
    partials.push_back(makeMemRef(
        emit, MemRefType::get(shape, type.getElementType()), at, sizes));
    at = advance(emit, at, emit.mul(count, 8 * type.getNumElements()));
  }
  return partials;
}

ThreadBody::ThreadBody(Emitter &emit, KernelOp kernel,
                       const DeviceArguments &arguments)
    : emit(emit), kernel(kernel), arguments(arguments),
      parameters(arguments.parameters) {
  for (Value buffer : kernel.getWorkgroupBuffers()) {
    auto type = cast<MemRefType>(buffer.getType());
    workgroup.push_back(
        allocateWorkgroup(emit, type.getShape(), type.getElementType()));
    workgroup.back().setLoc(buffer.getLoc());
  }
  for (BlockArgument region : getReductions(kernel)) {
    auto type = cast<RegionType>(region.getType());
    Value sum = sums[region] =
        memref::AllocaOp::create(emit, getViewType(type));
    Value identity = emitIdentity(emit, type);
    emit.loopNest(emit.dims(sum),
                  [&](ValueRange at) { emit.store(identity, sum, at); });
    totals.push_back({type, parameters[region.getArgNumber()], sum});
  }
}

void ThreadBody::substitute(unsigned parameter, Value value) {
  parameters[parameter] = value;
}

IRMapping ThreadBody::bind(ValueRange ids) {
  IRMapping mapping;
  mapping.map(kernel.getParameters(), parameters);
  mapping.map(kernel.getWorkgroupBuffers(), workgroup);
  // Lowering the views gathered these in the entry block.
  for (Operation &op : kernel.getBody().front()) {
    if (auto buffer = dyn_cast<BufferOp>(op))
      mapping.map(buffer.getResult(), mapping.lookup(buffer.getSource()));
    else if (auto count = dyn_cast<ThreadCountOp>(op))
      mapping.map(count.getResult(), arguments.threads[count.getAxis()]);
    else if (auto id = dyn_cast<gpu::GlobalIdOp>(op); id && !ids.empty())
      mapping.map(id.getResult(), ids[unsigned(id.getDimension())]);
  }
  return mapping;
}

void ThreadBody::emitOp(Operation *op, IRMapping &mapping) {
  auto contribute = dyn_cast<ContributeOp>(op);
  if (!contribute) {
    if (op->getNumResults() == 0 || !mapping.contains(op->getResult(0)))
      emit.clone(*op, mapping);
    return;
  }
  Value own = mapping.lookup(contribute.getAccumulator());
  Value sum = sums.lookup(contribute.getTarget());
  emit.loopNest(emit.dims(sum), [&](ValueRange at) {
    Value combined = emitCombine(emit, contribute.getTarget().getType(),
                                 emit.load(sum, at), emit.load(own, at));
    // A reduction's order may vary, which lets LLVM vectorise it.
    if (auto flags = combined.getDefiningOp<arith::ArithFastMathInterface>())
      flags->setAttr(flags.getFastMathAttrName(),
                     emit.getAttr<arith::FastMathFlagsAttr>(
                         arith::FastMathFlags::reassoc));
    emit.store(combined, sum, at);
  });
}

void ThreadBody::emitOne(ValueRange ids) {
  IRMapping mapping = bind(ids);
  for (Operation &op : kernel.getBody().front().without_terminator())
    emitOp(&op, mapping);
}

namespace {

class Jammer {
public:
  using EmitOp = function_ref<void(Operation *, IRMapping &)>;
  Jammer(Emitter &emit, Divergence divergence,
         MutableArrayRef<IRMapping> threads, EmitOp emitOp)
      : emit(emit), divergence(std::move(divergence)), threads(threads),
        emitOp(emitOp) {}

  void jam(Block &block) {
    for (Operation &op : block.without_terminator()) {
      if (isa<scf::ForOp, scf::IfOp>(op) && !divergence.splits(&op))
        jamRegions(&op);
      else if (isShared(&op))
        share(&op);
      else
        for (IRMapping &thread : threads)
          emitOp(&op, thread);
    }
  }

private:
  bool isShared(Operation *op) {
    return op->getNumRegions() == 0 && op->getNumResults() != 0 &&
           !divergence.varies(op->getResult(0));
  }

  void share(Operation *op) {
    emitOp(op, threads[0]);
    for (IRMapping &thread : threads)
      for (Value result : op->getResults())
        thread.map(result, threads[0].lookup(result));
  }

  /// Every thread's version of each value.
  SmallVector<Value> gather(ValueRange values) {
    SmallVector<Value> all;
    for (IRMapping &thread : threads)
      for (Value value : values)
        all.push_back(thread.lookup(value));
    return all;
  }

  void scatter(ValueRange values, ValueRange all) {
    for (auto [index, thread] : llvm::enumerate(threads))
      thread.map(values, all.slice(index * values.size(), values.size()));
  }

  void jamBlock(Block &from, Block &to) {
    OpBuilder::InsertionGuard guard(emit);
    to.clear();
    emit.setInsertionPointToEnd(&to);
    jam(from);
    scf::YieldOp::create(emit, gather(from.getTerminator()->getOperands()));
  }

  /// The threads take one path, so one op can carry the values of all.
  void jamRegions(Operation *op) {
    auto first = [&](Value value) { return threads[0].lookup(value); };
    Operation *jammed = nullptr;
    if (auto loop = dyn_cast<scf::ForOp>(op)) {
      auto copy =
          scf::ForOp::create(emit, op->getLoc(), first(loop.getLowerBound()),
                             first(loop.getUpperBound()), first(loop.getStep()),
                             gather(loop.getInitArgs()));
      copy.setUnsignedCmp(loop.getUnsignedCmp());
      for (IRMapping &thread : threads)
        thread.map(loop.getInductionVar(), copy.getInductionVar());
      scatter(loop.getRegionIterArgs(), copy.getRegionIterArgs());
      jammed = copy;
    } else {
      SmallVector<Type> types;
      for (size_t i = 0; i < threads.size(); ++i)
        llvm::append_range(types, op->getResultTypes());
      jammed =
          scf::IfOp::create(emit, op->getLoc(), types, first(op->getOperand(0)),
                            !op->getRegion(1).empty());
    }
    for (auto [from, to] : llvm::zip(op->getRegions(), jammed->getRegions()))
      if (!from.empty())
        jamBlock(from.front(), to.front());
    scatter(op->getResults(), jammed->getResults());
  }

  Emitter &emit;
  Divergence divergence;
  MutableArrayRef<IRMapping> threads;
  EmitOp emitOp;
};

} // namespace

void ThreadBody::emitJammed(ValueRange ids, unsigned axis, unsigned count) {
  std::vector<IRMapping> threads;
  SmallVector<Value> own = ids;
  for (unsigned i = 0; i < count; ++i) {
    own[axis] = emit.add(ids[axis], int64_t(i));
    threads.push_back(bind(own));
  }
  auto emitOne = [&](Operation *op, IRMapping &mapping) {
    emitOp(op, mapping);
  };
  Jammer(emit, Divergence::alongAxis(kernel, axis), threads, emitOne)
      .jam(kernel.getBody().front());
}
