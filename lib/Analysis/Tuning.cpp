//===- Tuning.cpp - How a kernel is to be laid out on a GPU ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Analysis/Tuning.h"

#include "Analysis/Kernels.h"

using namespace mlir;
using namespace mlir::offload;

constexpr StringLiteral tuningName = "offload.tuning",
                        alignedName = "offload.aligned",
                        stagedName = "offload.staged";

bool Tuning::isSet(KernelOp kernel) { return kernel->hasAttr(tuningName); }

Tuning Tuning::get(KernelOp kernel) {
  Tuning tuning;
  auto choices = kernel->getAttrOfType<DictionaryAttr>(tuningName);
  if (!choices || seesBlock(kernel))
    return tuning;
  auto read = [&](StringRef name, uint64_t limit) -> int64_t {
    auto number = choices.getAs<IntegerAttr>(name);
    return number ? int64_t(number.getValue().getLimitedValue(limit)) : 0;
  };
  tuning.items = int64_t(llvm::bit_ceil(uint64_t(read("items", 16))));
  tuning.axis = read("axis", getNumAxes(kernel) - 1);
  if (tuning.axis == 1)
    tuning.columns = int64_t(llvm::bit_ceil(uint64_t(read("columns", 16))));
  if (getNumAxes(kernel) == 1)
    tuning.rounds = int64_t(llvm::bit_ceil(uint64_t(read("rounds", 8))));
  tuning.cpuItems = int64_t(llvm::bit_ceil(uint64_t(read("cpu_items", 64))));
  tuning.zigzags = read("zigzags", 1);
  tuning.spreads = read("spreads", 1);
  tuning.halfOccupancy = read("half_occupancy", 1);
  tuning.startsEarly = read("starts_early", 1);
  for (auto [index, type] : llvm::enumerate(kernel.getArgumentTypes())) {
    if (getBufferType(type) && kernel.getArgAttr(index, alignedName))
      tuning.aligned.push_back(index);
    auto input = dyn_cast<MemRefType>(type);
    if (input && input.getRank() == 2 && kernel.getArgAttr(index, stagedName))
      tuning.staged = index;
  }
  return tuning;
}

void Tuning::set(KernelOp kernel) const {
  Builder builder(kernel);
  kernel->setAttr(
      tuningName,
      builder.getDictionaryAttr(
          {{"items", builder.getI32IntegerAttr(int32_t(items))},
           {"axis", builder.getI32IntegerAttr(int32_t(axis))},
           {"columns", builder.getI32IntegerAttr(int32_t(columns))},
           {"rounds", builder.getI32IntegerAttr(int32_t(rounds))},
           {"cpu_items", builder.getI32IntegerAttr(int32_t(cpuItems))},
           {"zigzags", builder.getBoolAttr(zigzags)},
           {"spreads", builder.getBoolAttr(spreads)},
           {"half_occupancy", builder.getBoolAttr(halfOccupancy)},
           {"starts_early", builder.getBoolAttr(startsEarly)}}));
  for (unsigned index : aligned)
    kernel.setArgAttr(index, alignedName, builder.getUnitAttr());
  if (staged)
    kernel.setArgAttr(*staged, stagedName, builder.getUnitAttr());
}
