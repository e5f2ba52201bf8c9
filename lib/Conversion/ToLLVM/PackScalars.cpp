//===- PackScalars.cpp - Device parameters as 64-bit words ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "ABI/OmpTarget.h"
#include "Analysis/Kernels.h"
#include "Conversion/Common/DeviceModule.h"
#include "Conversion/Common/Words.h"
#include "Dialect/ConversionPass.h"

namespace mlir::offload {
#define GEN_PASS_DEF_PACKSCALARSPASS
#include "offload/Conversion/Passes.h.inc"
} // namespace mlir::offload

using namespace mlir;
using namespace mlir::offload;

/// How a function receives its words.
enum class Convention : uint8_t {
  Parameters,
  /// As parameters, and the pointer that libomptarget adds.
  WithDynPtr,
  /// Through a pointer to them, since C cannot call with any number.
  Array,
};

static void packFunction(FunctionOpInterface function, Convention convention) {
  Emitter emit(function.getLoc(), function.getContext());
  Block &entry = function.front();
  emit.setInsertionPointToStart(&entry);
  unsigned numOld = entry.getNumArguments();
  SmallVector<DictionaryAttr> attributes;
  auto addParameter = [&](Type type, DictionaryAttr attrs = {}) -> Value {
    attributes.push_back(attrs ? attrs : emit.getDictionaryAttr({}));
    return entry.addArgument(type, function.getLoc());
  };
  bool hasDynPtr = convention == Convention::WithDynPtr;
  Value array;
  if (convention == Convention::Array ||
      (hasDynPtr && offloadrt::omptarget::dynPtrIsFirst))
    array = addParameter(getPointerType(emit));

  int64_t offset = 0;
  for (unsigned index = 0; index < numOld; ++index) {
    Value old = entry.getArgument(index);
    NamedAttrList attrs(function.getArgAttrs(index));
    SmallVector<Value> words;
    for (Type type : getWordTypes(old.getType())) {
      if (convention == Convention::Array)
        words.push_back(LLVM::LoadOp::create(
            emit, type, advance(emit, array, 8 * offset++)));
      else
        words.push_back(addParameter(
            type,
            words.empty() ? attrs.getDictionary(emit.getContext()) : nullptr));
    }
    old.replaceAllUsesWith(unpack(emit, old.getType(), words));
  }
  if (hasDynPtr && !offloadrt::omptarget::dynPtrIsFirst)
    addParameter(getPointerType(emit));
  entry.eraseArguments(0, numOld);
  function.setType(emit.getFunctionType(entry.getArgumentTypes(), {}));
  function.setAllArgAttrs(attributes);
  removeRole(function, Role::Unpacked);
}

namespace {
struct PackScalars : offload::impl::PackScalarsPassBase<PackScalars> {
  using PackScalarsPassBase::PackScalarsPassBase;

  void runOnOperation() override {
    if (failed(checkRuntime(getOperation(), runtime)))
      return signalPassFailure();
    for (Operation *module : getDeviceModules(getOperation())) {
      auto device = getMark<DeviceAttr>(module);
      if (!module->getRegion(0).getOps<KernelOp>().empty()) {
        (void)requirePass(module, getTarget(module)->getHardware().isGpu
                                      ? "convert-offload-to-gpu"
                                      : "convert-offload-to-cpu");
        return signalPassFailure();
      }
      if (device.getRuntime())
        continue;
      setMark(module, DeviceAttr::get(&getContext(), device.getArch(),
                                      StringAttr::get(&getContext(), runtime)));
      SymbolTable symbols(module);
      module->walk([&](func::CallOp call) {
        if (!hasRole(symbols.lookup(call.getCallee()), Role::Unpacked))
          return;
        Emitter emit(call);
        SmallVector<Value> words;
        for (Value operand : call.getOperands())
          pack(emit, operand, words);
        call.getOperandsMutable().assign(words);
      });
      Convention ofEntries = runtime == "omptarget"  ? Convention::WithDynPtr
                             : isa<ModuleOp>(module) ? Convention::Array
                                                     : Convention::Parameters;
      for (auto function : module->getRegion(0).getOps<FunctionOpInterface>())
        if (hasRole(function, Role::Unpacked))
          packFunction(function, hasRole(function, Role::Entry)
                                     ? ofEntries
                                     : Convention::Parameters);
    }
  }
};
} // namespace
