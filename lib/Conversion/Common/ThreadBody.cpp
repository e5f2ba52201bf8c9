//===- ThreadBody.cpp - Copies of a kernel's body -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Conversion/Common/ThreadBody.h"

#include "ABI/ABI.h"
#include "Conversion/Common/Words.h"
#include "Dialect/Tiles.h"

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

MemRefType offload::getWorkgroupType(ArrayRef<int64_t> shape, Type element) {
  return MemRefType::get(
      shape, element, MemRefLayoutAttrInterface(),
      gpu::AddressSpaceAttr::get(element.getContext(),
                                 gpu::AddressSpace::Workgroup));
}

Value offload::allocateWorkgroup(Emitter &emit, ArrayRef<int64_t> shape,
                                 Type element) {
  return memref::AllocaOp::create(emit, getWorkgroupType(shape, element));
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
    : kernel(kernel), emit(emit), arguments(arguments),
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
