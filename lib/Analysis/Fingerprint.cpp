//===- Fingerprint.cpp - Telling when two functions are the same ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Analysis/Fingerprint.h"

#include "Dialect/Marks.h"

using namespace mlir;
using namespace mlir::offload;

Fingerprint offload::getFingerprint(FunctionOpInterface function,
                                    function_ref<bool(Operation *)> isLocated) {
  Fingerprint words;
  // Attributes, types and names are unique, so their addresses stand for them.
  auto add = [&](auto unique) {
    words.push_back(reinterpret_cast<uintptr_t>(unique.getAsOpaquePointer()));
  };
  DenseMap<Value, uintptr_t> numbers;
  auto define = [&](ValueRange values) {
    words.push_back(values.size());
    for (Value value : values) {
      numbers.try_emplace(value, numbers.size());
      add(value.getType());
    }
  };
  function->walk<WalkOrder::PreOrder>([&](Operation *op) {
    assert(!op->getNumSuccessors() && "each value is defined before its uses");
    NamedAttrList attributes(op->getAttrDictionary());
    if (op == function)
      for (StringRef name :
           {SymbolTable::getSymbolAttrName(),
            SymbolTable::getVisibilityAttrName(), StringRef(SourceAttr::name)})
        attributes.erase(name);
    add(op->getName());
    add(attributes.getDictionary(op->getContext()));
    if (isLocated && isLocated(op))
      add(op->getLoc());
    words.push_back(op->getNumOperands());
    for (Value operand : op->getOperands())
      words.push_back(numbers.lookup(operand));
    define(op->getResults());
    for (Region &region : op->getRegions()) {
      words.push_back(region.getBlocks().size());
      for (Block &block : region) {
        words.push_back(block.getOperations().size());
        define(block.getArguments());
      }
    }
  });
  return words;
}
