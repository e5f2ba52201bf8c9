//===- Neighbors.cpp - Values of the threads next door --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Host/Stencils/Neighbors.h"

#include "Dialect/Marks.h"
#include "Dialect/Threads.h"

using namespace mlir;
using namespace mlir::offload;

void Neighbors::exchange(const Plane &plane, Wavefront::Margin reach) {
  int64_t columns = front.shape.columns;
  // The subgroup after needs the last rows, and the one before the first.
  SmallVector<std::pair<Value, int64_t>> edges;
  for (Value value : ArrayRef(plane).take_back(-reach.low * columns))
    edges.emplace_back(value, -1);
  for (Value value : ArrayRef(plane).take_front(reach.high * columns))
    edges.emplace_back(value, 1);

  MemRefType type =
      getWorkgroupType({int64_t(edges.size()), front.subgroups, shuffleLanes},
                       plane[0].getType());
  Value &buffer = buffers[{type, numExchanges++ % 2}];
  if (!buffer) {
    buffer = kernel.front().addArgument(
        type, NameLoc::get(emit.getStringAttr("edges"), kernel.getLoc()));
    Mapping mapping = Mapping::get(kernel);
    ++mapping.addedBuffers;
    mapping.set(kernel);
  }
  Value lane = emit.id<gpu::ThreadIdOp>(0),
        subgroup = emit.id<gpu::ThreadIdOp>(1);
  for (auto [slot, edge] : llvm::enumerate(edges))
    emit.store(edge.first, buffer, {emit.index(int64_t(slot)), subgroup, lane});
  gpu::BarrierOp::create(emit);
  for (auto [slot, edge] : llvm::enumerate(edges)) {
    Value other = emit.rem(emit.add(subgroup, front.subgroups + edge.second),
                           front.subgroups);
    inSubgroup[edge] =
        emit.load(buffer, {emit.index(int64_t(slot)), other, lane});
  }
}

Value Neighbors::get(const Plane &plane, Wavefront::Margin reach, int64_t row,
                     int64_t column) {
  auto [rounds, columns, rows] = front.shape;
  Value value =
      plane[llvm::mod(row, rows) * columns + llvm::mod(column, columns)];
  if (int64_t subgroups = llvm::divideFloorSigned(row, rows)) {
    if (!inSubgroup.contains({value, subgroups}))
      exchange(plane, reach);
    value = inSubgroup.at({value, subgroups});
  }
  int64_t lanes = llvm::divideFloorSigned(column, columns);
  if (!lanes)
    return value;
  Value &shuffled = inLane[{value, lanes}];
  if (!shuffled)
    shuffled = gpu::ShuffleOp::create(
                   emit, value, int32_t(std::abs(lanes)), int32_t(shuffleLanes),
                   lanes < 0 ? gpu::ShuffleMode::UP : gpu::ShuffleMode::DOWN)
                   .getShuffleResult();
  return shuffled;
}

void Neighbors::finish() {
  if (numExchanges % 2)
    gpu::BarrierOp::create(emit);
}
