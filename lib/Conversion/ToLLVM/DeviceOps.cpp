//===- DeviceOps.cpp - Our own ops in device functions --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Conversion/ToLLVM/DeviceOps.h"

#include "Analysis/Formats.h"
#include "Conversion/Common/Constants.h"
#include "Conversion/Common/DeviceModule.h"
#include "Conversion/Common/Words.h"
#include "Dialect/Values.h"

#include <numeric>

using namespace mlir;
using namespace mlir::offload;

static void lowerSlice(SliceOp op) {
  Emitter emit(op);
  SmallVector<Value> strides;
  for (int32_t dim : op.getDims())
    strides.push_back(emit.stride(op.getSource(), dim));
  op.replaceAllUsesWith(makeMemRef(
      emit, op.getType(), getAddress(emit, op.getSource(), op.getOrigin()),
      op.getSizes(), strides));
  op.erase();
}

static void lowerRecycle(RecycleOp op) {
  Emitter emit(op);
  IRRewriter(op).replaceOp(op, makeMemRef(emit, op.getType(),
                                          getAddress(emit, op.getSource()),
                                          emit.dims(op)));
}

/// LLVM's atomics take whole bytes, and its bit is the lowest of one.
static Type getAtomicType(Type element) {
  return IntegerType::get(element.getContext(), 8 * getElementBytes(element));
}

static void lowerAtomicLoad(AtomicLoadOp op) {
  Emitter emit(op);
  Type type = op.getType();
  auto load = LLVM::LoadOp::create(
      emit, getAtomicType(type),
      getAddress(emit, op.getMemref(), op.getIndices()), getElementBytes(type));
  load.setOrdering(LLVM::AtomicOrdering::monotonic);
  IRRewriter(op).replaceOp(
      op,
      fromBits(emit, type,
               emit.convert(load, emit.getIntegerType(*getPackedBits(type)))));
}

static void lowerAtomicStore(AtomicStoreOp op) {
  Emitter emit(op);
  Type type = op.getValue().getType();
  Value bits = emit.convert(toBits(emit, op.getValue()), getAtomicType(type),
                            /*isSigned=*/false);
  LLVM::StoreOp::create(emit, bits,
                        getAddress(emit, op.getMemref(), op.getIndices()),
                        getElementBytes(type))
      .setOrdering(LLVM::AtomicOrdering::monotonic);
  op.erase();
}

constexpr int64_t alignedBytes = 16;

/// The bits that the layout leaves clear in each stride but the last.
static int64_t getClearBits(BufferLayout layout, MemRefType type) {
  if (layout != BufferLayout::Aligned)
    return layout == BufferLayout::Narrow ? ~int64_t(INT32_MAX) : 0;
  return alignedBytes /
             std::gcd(alignedBytes, getElementBytes(type.getElementType())) -
         1;
}

static void lowerHasLayout(HasLayoutOp op) {
  Emitter emit(op);
  Value buffer = op.getSource(), bits = emit.index(0);
  MemRefType type = op.getSource().getType();
  int64_t last = type.getRank() - 1;
  for (int64_t dim = 0; dim < last; ++dim)
    bits = emit.either(bits, emit.stride(buffer, dim));
  Value holds = emit.eq(emit.both(bits, getClearBits(op.getLayout(), type)), 0);
  if (op.getLayout() == BufferLayout::Aligned) {
    Value address = LLVM::PtrToIntOp::create(emit, emit.getI64Type(),
                                             getAddress(emit, buffer));
    holds = emit.both(holds, emit.eq(emit.both(address, alignedBytes - 1), 0));
  } else if (op.getLayout() == BufferLayout::UnitStride && last >= 0) {
    holds = emit.eq(emit.stride(buffer, last), 1);
  }
  IRRewriter(op).replaceOp(op, holds);
}

static void lowerAssumeLayout(AssumeLayoutOp op) {
  Emitter emit(op);
  Value buffer = op.getSource(), address = getAddress(emit, buffer);
  MemRefType type = op.getSource().getType();
  int64_t clear = getClearBits(op.getLayout(), type);
  SmallVector<Value> strides;
  for (int64_t dim = 0; dim < type.getRank(); ++dim) {
    Value stride = emit.stride(buffer, dim);
    if (dim + 1 < type.getRank())
      stride = emit.both(stride, ~clear);
    else if (op.getLayout() == BufferLayout::UnitStride)
      stride = emit.index(1);
    strides.push_back(stride);
  }
  if (op.getLayout() == BufferLayout::Aligned)
    LLVM::AssumeOp::create(emit, emit.boolean(true), LLVM::AssumeAlignTag(),
                           address,
                           emit.constant(emit.getI64Type(), alignedBytes));
  IRRewriter(op).replaceOp(
      op, makeMemRef(emit, type, address, emit.dims(buffer), strides));
}

/// Gives each value the type that the format reads, which upstream does not.
static void lowerPrintf(gpu::PrintfOp op, Constants &constants, bool onCpu) {
  Emitter emit(op);
  SmallVector<Value> values;
  SmallVector<Type> types = getFormatTypes(op).value_or(SmallVector<Type>());
  for (auto [type, value] : llvm::zip(types, op.getArgs())) {
    Type from = value.getType();
    if (from == type)
      values.push_back(value);
    else if (!isa<FloatType>(type))
      values.push_back(
          emit.convert(toBits(emit, value), type,
                       !from.isInteger(1) && !from.isUnsignedInteger()));
    else if (from.getIntOrFloatBitWidth() < 64)
      values.push_back(arith::ExtFOp::create(emit, type, value));
    else
      values.push_back(arith::TruncFOp::create(emit, type, value));
  }
  if (!onCpu)
    return op.getArgsMutable().assign(values);
  values.insert(values.begin(), constants.getString(emit, op.getFormat()));
  LLVM::CallOp::create(emit,
                       constants.declare("printf", emit.getI32Type(),
                                         getPointerType(emit), true),
                       values);
  op.erase();
}

LogicalResult offload::lowerHostPrintf(Operation *print, Constants &constants) {
  if (failed(getFormatTypes(cast<gpu::PrintfOp>(print))))
    return failure();
  Emitter emit(print);
  emit.setInsertionPointAfter(print);
  Type pointer = getPointerType(emit);
  LLVM::CallOp::create(emit,
                       constants.declare("fflush", emit.getI32Type(), pointer),
                       LLVM::ZeroOp::create(emit, pointer).getResult());
  lowerPrintf(cast<gpu::PrintfOp>(print), constants, /*onCpu=*/true);
  return success();
}

void offload::lowerDeviceOps(Operation *deviceModule) {
  Constants constants(deviceModule);
  bool isGpu = getTarget(deviceModule)->getHardware().isGpu;
  deviceModule->walk([&](Operation *op) {
    if (auto slice = dyn_cast<SliceOp>(op))
      return lowerSlice(slice);
    if (auto test = dyn_cast<HasLayoutOp>(op))
      return lowerHasLayout(test);
    if (auto assumption = dyn_cast<AssumeLayoutOp>(op))
      return lowerAssumeLayout(assumption);
    if (auto recycled = dyn_cast<RecycleOp>(op))
      return lowerRecycle(recycled);
    if (auto load = dyn_cast<AtomicLoadOp>(op))
      return lowerAtomicLoad(load);
    if (auto store = dyn_cast<AtomicStoreOp>(op))
      return lowerAtomicStore(store);
    if (auto print = dyn_cast<gpu::PrintfOp>(op))
      lowerPrintf(print, constants, !isGpu);
  });
}
