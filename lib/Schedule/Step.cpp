//===- Step.cpp - What the steps of a schedule share ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Schedule/Step.h"
#include "Analysis/Combiners.h"

#include "Safety/Simplify.h"
#include "Schedule/Geometry.h"

using namespace mlir;
using namespace mlir::offload;

ArrayRef<Attribute> offload::getSteps(KernelOp kernel) {
  auto schedule = getMark<ScheduleAttr>(kernel);
  auto steps =
      schedule ? schedule.getTargets().getAs<ArrayAttr>("any") : nullptr;
  return steps ? steps.getValue() : ArrayRef<Attribute>();
}

void offload::setSteps(KernelOp kernel, ArrayRef<Attribute> steps) {
  Builder builder(kernel);
  setMark(kernel, builder.getAttr<ScheduleAttr>(builder.getDictionaryAttr(
                      NamedAttribute("any", builder.getArrayAttr(steps)))));
}

LogicalResult offload::refuse(KernelOp kernel, Attribute step,
                              const Twine &why) {
  return emitError(kernel.getLoc())
         << step << " does not fit kernel '" << getSourceName(kernel)
         << "': " << why << " [schedule]";
}

LogicalResult offload::requireBlind(KernelOp kernel, Attribute step) {
  if (!seesBlock(kernel))
    return success();
  return refuse(
      kernel, step,
      "the kernel can see its block, so its threads must stay as they are");
}

LogicalResult offload::requireNoBlocks(KernelOp kernel, Attribute step) {
  if (failed(requireBlind(kernel, step)))
    return failure();
  if (!hasBlocks(kernel))
    return success();
  return refuse(kernel, step,
                "an earlier step has grouped the threads into blocks; put this "
                "step before that one");
}

bool offload::needsFlatBlocks(KernelOp kernel) {
  return contains<AccumulateOp>(kernel) || hasOrderedReduction(kernel);
}

LogicalResult offload::requireOpenBlocks(KernelOp kernel, Attribute step) {
  if (failed(requireNoBlocks(kernel, step)))
    return failure();
  if (!needsFlatBlocks(kernel))
    return success();
  return refuse(
      kernel, step,
      "it has a reduction that must keep its order, which decides its "
      "blocks");
}

LogicalResult offload::requireRoom(KernelOp kernel, Attribute step,
                                   int64_t copies) {
  if (countOps(kernel) * copies <= maxScheduledOps)
    return success();
  return refuse(kernel, step,
                "it would have more than " + Twine(maxScheduledOps) + " ops");
}

OldBody::OldBody(KernelOp kernel)
    : kernel(kernel), old(kernel.cloneWithoutRegions()),
      emit(kernel.getLoc(), kernel.getContext()) {
  gatherInvariants(kernel);
  old->getBody().takeBody(kernel.getBody());
  Block &body = kernel.getBody().emplaceBlock();
  for (Value argument : old->front().getArguments())
    body.addArgument(argument.getType(), argument.getLoc());
  emit.setInsertionPointToEnd(&body);
  emit.setInsertionPoint(ReturnOp::create(emit));
}

IRMapping OldBody::bind(ValueRange ids) {
  IRMapping mapping;
  for (auto [from, to] :
       llvm::zip(old->front().getArguments(), kernel.front().getArguments()))
    mapping.map(from, to);
  for (auto id : old->getOps<gpu::GlobalIdOp>())
    if (!ids.empty())
      mapping.map(id.getResult(), ids[unsigned(id.getDimension())]);
  return mapping;
}

void OldBody::emitCopy(IRMapping mapping) {
  for (Operation &op : old->front().without_terminator())
    emitUnlessBound(emit, op, mapping);
}

void offload::emitUnlessBound(Emitter &emit, Operation &op,
                              IRMapping &mapping) {
  if (op.getNumResults() == 0 || !mapping.contains(op.getResult(0)))
    emit.clone(op, mapping);
}

SmallVector<Value> offload::emitGlobalIds(Emitter &emit, KernelOp kernel) {
  SmallVector<Value> ids;
  for (unsigned axis = 0; axis < 3; ++axis)
    ids.push_back(axis < getNumAxes(kernel) ? emit.id<gpu::GlobalIdOp>(axis)
                                            : emit.index(0));
  return ids;
}

SmallVector<Value> offload::emitThreadCounts(Emitter &emit, KernelOp kernel) {
  SmallVector<Value> launched;
  for (unsigned axis = 0; axis < 3; ++axis)
    launched.push_back(axis < getNumAxes(kernel)
                           ? ThreadCountOp::create(emit, axis)
                           : emit.index(1));
  return emitThreadCounts(emit, Mapping::get(kernel), launched);
}

void offload::remapThreads(KernelOp kernel, unsigned axis,
                           function_ref<AffineExpr(AffineExpr)> count) {
  Mapping mapping = Mapping::get(kernel);
  SmallVector<AffineExpr> counts(mapping.threads.getResults());
  counts[axis] = count(counts[axis]);
  mapping.threads = AffineMap::get(3, 0, counts, kernel.getContext());
  mapping.set(kernel);
}

Value offload::emitPlaceInBlock(Emitter &emit, KernelOp kernel) {
  DistributeAttr blocks = Mapping::get(kernel).blocks;
  DenseI64ArrayAttr block = blocks ? blocks.getBlock() : kernel.getBlockAttr();
  if (!block && getNumAxes(kernel) == 1 && !Mapping::get(kernel).teams)
    return emit.id<gpu::ThreadIdOp>(0);
  if (!block)
    return ThreadNumberOp::create(emit, getMaxBlockThreads(kernel));
  Value number = emit.index(0);
  for (unsigned axis = block.size(); axis-- > 0;)
    if (block[axis] > 1)
      number = emit.add(emit.mul(number, block[axis]),
                        emit.id<gpu::ThreadIdOp>(axis));
  return number;
}

void offload::emitStrided(Emitter &emit, KernelOp kernel, Value count,
                          function_ref<void(Value)> body) {
  Value thread = emitPlaceInBlock(emit, kernel);
  if (int64_t threads = getBlockThreads(kernel)) {
    emit.loop(thread, count, threads, body);
    return;
  }
  // The race proof follows only a constant stride.
  int64_t stride = hasWholeSubgroups(kernel) ? shuffleLanes : 1;
  emit.ifThen(emit.lt(thread, stride),
              [&] { emit.loop(thread, count, stride, body); });
}

Value offload::addWorkgroupBuffer(KernelOp kernel, ArrayRef<int64_t> shape,
                                  Type element, const Twine &name) {
  Mapping mapping = Mapping::get(kernel);
  ++mapping.addedBuffers;
  mapping.set(kernel);
  return kernel.front().addArgument(
      getWorkgroupType(shape, element),
      NameLoc::get(StringAttr::get(kernel.getContext(), name),
                   kernel.getLoc()));
}

void offload::moveBody(KernelOp kernel, Operation *first, Emitter &emit) {
  Block &body = kernel.front();
  emit.getBlock()->getOperations().splice(
      emit.getInsertionPoint(), body.getOperations(), first->getIterator(),
      body.getTerminator()->getIterator());
}

void offload::setUnrolling(Operation *loop, int32_t count) {
  Builder builder(loop);
  auto unroll = LLVM::LoopUnrollAttr::get(
      loop->getContext(), count == 1 ? builder.getBoolAttr(true) : nullptr,
      count == 1 ? nullptr : builder.getI32IntegerAttr(count), {}, {}, {}, {},
      {});
  loop->setAttr("loop_annotation",
                LLVM::LoopAnnotationAttr::get(loop->getContext(), {}, {}, {},
                                              unroll, {}, {}, {}, {}, {}, {},
                                              {}, {}, {}, {}, {}));
}
