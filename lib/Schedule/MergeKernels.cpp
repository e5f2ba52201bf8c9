//===- MergeKernels.cpp - Compile identical kernels once ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Dialect/Divisions.h"
#include "Schedule/Step.h"

#include <map>

namespace mlir::offload {
#define GEN_PASS_DEF_MERGEKERNELSPASS
#include "offload/Transforms/Passes.h.inc"
} // namespace mlir::offload

using namespace mlir;
using namespace mlir::offload;

/// Whether the op's code may name its place in the source.
static bool reports(Operation *op) {
  return isa<InBoundsOp, RequireOp>(op) || mayTrap(op);
}

/// All that the kernel's code depends on, with a number in place of each value.
/// Attributes, types and names are unique, so their addresses stand for them.
static std::vector<const void *> describe(KernelOp kernel) {
  std::vector<const void *> key;
  DenseMap<Value, uintptr_t> numbers;
  auto addNumber = [&](uintptr_t number) {
    key.push_back(
        reinterpret_cast<const void *>(number)); // NOLINT(*-int-to-ptr)
  };
  auto define = [&](ValueRange values) {
    addNumber(values.size());
    for (Value value : values) {
      numbers.try_emplace(value, numbers.size());
      key.push_back(value.getType().getAsOpaquePointer());
    }
  };
  kernel->walk<WalkOrder::PreOrder>([&](Operation *op) {
    NamedAttrList attributes(op->getAttrDictionary());
    if (op == kernel)
      for (StringRef name : {StringRef("sym_name"), StringRef("sym_visibility"),
                             StringRef(SourceAttr::name)})
        attributes.erase(name);
    key.push_back(op->getName().getAsOpaquePointer());
    key.push_back(
        attributes.getDictionary(op->getContext()).getAsOpaquePointer());
    if (reports(op))
      key.push_back(op->getLoc().getAsOpaquePointer());
    addNumber(op->getNumOperands());
    for (Value operand : op->getOperands())
      addNumber(numbers.lookup(operand));
    define(op->getResults());
    for (Region &region : op->getRegions()) {
      addNumber(region.getBlocks().size());
      for (Block &block : region) {
        addNumber(block.getOperations().size());
        define(block.getArguments());
      }
    }
  });
  return key;
}

namespace {
struct MergeKernels : offload::impl::MergeKernelsPassBase<MergeKernels> {
  void runOnOperation() override {
    std::map<std::vector<const void *>, KernelOp> firsts;
    for (auto &[kernel, launches] : collectKernels(getOperation())) {
      if (launches.empty() || getMark<TwinAttr>(kernel) ||
          getMark<MappingsAttr>(kernel))
        continue;
      if (failed(requireStage(kernel, Stage::Lowered)))
        return signalPassFailure();
      auto [first, isNew] = firsts.try_emplace(describe(kernel), kernel);
      if (isNew)
        continue;
      setMark(kernel,
              TwinAttr::get(&getContext(), SymbolRefAttr::get(first->second)));
      ++numMerged;
    }
  }
};
} // namespace
