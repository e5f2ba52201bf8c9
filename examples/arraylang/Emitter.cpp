//===- Emitter.cpp - One kernel for each operation ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Emitter.h"

#include "Dialect.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace arraylang;

Emitter::Emitter(Location loc)
    : host(loc.getContext()), module(ModuleOp::create(loc)), symbols(*module) {
  loc.getContext()
      ->loadDialect<ArraylangDialect, offload::OffloadDialect,
                    func::FuncDialect, gpu::GPUDialect,
                    memref::MemRefDialect>();
  run = func::FuncOp::create(loc, "run", host.getFunctionType({}, {}));
  symbols.insert(run);
  host.setInsertionPointToEnd(run.addEntryBlock());
}

OwningOpRef<ModuleOp> Emitter::finish() {
  for (Array array : allocated)
    memref::DeallocOp::create(host, array.getLoc(), array);
  func::ReturnOp::create(host, run.getLoc());
  run.setType(host.getFunctionType(run.front().getArgumentTypes(), {}));
  return std::move(module);
}

Array Emitter::allocate(Location loc, ArrayRef<int64_t> shape) {
  auto type = MemRefType::get(shape, host.getI64Type());
  return allocated.emplace_back(
      memref::AllocOp::create(host, loc, type).getMemref());
}

Array Emitter::launch(Location loc, ValueRange inputs, Array output, Body body,
                      Attribute strategy, ValueRange threads) {
  ImplicitLocOpBuilder b(loc, loc.getContext());
  if (!strategy)
    strategy = b.getAttr<offload::LinearAttr>();
  SmallVector<Type> parameters(inputs.getTypes());
  parameters.push_back(offload::RegionType::get(
      output.getType(), cast<offload::StrategyAttrInterface>(strategy)));
  auto kernel = offload::KernelOp::create(b, "kernel", parameters);
  kernel.setPrivate();
  symbols.insert(kernel); // This makes its name unique.

  b.setInsertionPointToEnd(&kernel.front());
  auto view = offload::ViewOp::create(b, TypeRange(),
                                      ValueRange(kernel.getArguments().back()));
  offload::ReturnOp::create(b);

  // The view's block takes the thread's element, and then its index.
  Block *block = b.createBlock(&view.getThenRegion());
  Value mine = block->addArgument(MemRefType::get({}, b.getI64Type()), loc);
  if (output.getType().getRank() == 1 || !threads.empty())
    block->addArgument(b.getIndexType(), loc);
  Value element =
      body(b, kernel.getArguments(), block->getArguments().drop_front());
  memref::StoreOp::create(b, element, mine);
  offload::YieldOp::create(b);

  SmallVector<Value> arguments(inputs);
  arguments.push_back(output);
  offload::LaunchOp::create(host, loc, kernel, arguments, threads);
  return output;
}

/// A number stands for itself at every index.
static Value load(ImplicitLocOpBuilder &b, Value array, ValueRange indices) {
  int64_t rank = cast<MemRefType>(array.getType()).getRank();
  return memref::LoadOp::create(b, array, indices.take_front(rank));
}

static Value loadFirst(ImplicitLocOpBuilder &b, ValueRange inputs,
                       ValueRange indices) {
  return load(b, inputs[0], indices);
}

static bool expectArray(Location loc, Array array) {
  if (array.getType().getRank() == 0)
    emitError(loc, "expected an array, not a number");
  return array.getType().getRank() != 0;
}

Array Emitter::constant(Location loc, ArrayRef<int64_t> shape,
                        ArrayRef<int64_t> elements) {
  OpBuilder b(loc.getContext());
  auto type = MemRefType::get(shape, b.getI64Type());
  auto value = DenseElementsAttr::get(
      RankedTensorType::get(shape, b.getI64Type()), elements);
  StringAttr name = symbols.insert(memref::GlobalOp::create(
      b, loc, "constant", b.getStringAttr("private"), type, value,
      /*constant=*/true, /*alignment=*/nullptr));
  return memref::GetGlobalOp::create(host, loc, type, name).getResult();
}

Array Emitter::iota(Location loc, int64_t length) {
  return launch(loc, {}, allocate(loc, length),
                [](ImplicitLocOpBuilder &b, ValueRange, ValueRange indices) {
                  return arith::IndexCastOp::create(b, b.getI64Type(),
                                                    indices[0]);
                });
}

Array Emitter::binary(Location loc, char op, Array left, Array right) {
  ArrayRef<int64_t> shape = left.getType().getShape(),
                    other = right.getType().getShape();
  if (!shape.empty() && !other.empty() && shape != other) {
    emitError(loc) << "the lengths differ: " << shape << " and " << other;
    return {};
  }
  auto body = [&](ImplicitLocOpBuilder &b, ValueRange inputs,
                  ValueRange indices) -> Value {
    Value x = load(b, inputs[0], indices), y = load(b, inputs[1], indices);
    if (op == '+')
      return arith::AddIOp::create(b, x, y);
    if (op == '-')
      return arith::SubIOp::create(b, x, y);
    return arith::MulIOp::create(b, x, y);
  };
  return launch(loc, {left, right},
                allocate(loc, shape.empty() ? other : shape), body);
}

Array Emitter::pick(Location loc, Array source, Array positions) {
  if (!expectArray(loc, source))
    return {};
  auto body = [](ImplicitLocOpBuilder &b, ValueRange inputs,
                 ValueRange indices) {
    Value position = arith::IndexCastOp::create(b, b.getIndexType(),
                                                load(b, inputs[1], indices));
    return load(b, inputs[0], position);
  };
  return launch(loc, {source, positions},
                allocate(loc, positions.getType().getShape()), body);
}

Array Emitter::reverse(Location loc, Array source) {
  if (!expectArray(loc, source))
    return {};
  // The strategy decides where a thread writes. It reads at its own id.
  auto body = [](ImplicitLocOpBuilder &b, ValueRange inputs, ValueRange) {
    Value thread = gpu::GlobalIdOp::create(b, gpu::Dimension::x);
    return load(b, inputs[0], thread);
  };
  return launch(loc, source, allocate(loc, source.getType().getShape()), body,
                host.getAttr<MirrorAttr>());
}

Array Emitter::sum(Location loc, Array source) {
  if (!expectArray(loc, source))
    return {};
  Array total = launch(loc, constant(loc, {}, 0), allocate(loc, {}), loadFirst);
  // A reduction has no size of its own, so the launch gives it one.
  Value threads =
      arith::ConstantIndexOp::create(host, loc, source.getType().getDimSize(0));
  return launch(loc, source, total, loadFirst,
                host.getAttr<offload::ReduceAttr>(arith::AtomicRMWKind::addi),
                threads);
}

void Emitter::print(Location loc, Array source) {
  Value output = run.front().addArgument(source.getType(), loc);
  launch(loc, source, cast<Array>(output), loadFirst);
}
