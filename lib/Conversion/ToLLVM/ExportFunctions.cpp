//===- ExportFunctions.cpp - What a module shows to C ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Analysis/Kernels.h"
#include "Dialect/ConversionPass.h"

namespace mlir::offload {
#define GEN_PASS_DEF_EXPORTFUNCTIONSPASS
#include "offload/Conversion/Passes.h.inc"
} // namespace mlir::offload

using namespace mlir;

namespace {
struct ExportFunctions
    : offload::impl::ExportFunctionsPassBase<ExportFunctions> {
  void runOnOperation() override {
    WalkResult tensors = getOperation().walk([](Operation *op) -> WalkResult {
      auto function = dyn_cast<func::FuncOp>(op);
      if (llvm::none_of(function ? TypeRange(function.getArgumentTypes())
                                 : TypeRange(op->getResultTypes()),
                        llvm::IsaPred<TensorType>))
        return WalkResult::advance();
      return emitError(
          op->getLoc(),
          "tensors need the 'auto' option, or to be bufferized first");
    });
    if (tensors.wasInterrupted())
      return signalPassFailure();
    Builder builder(&getContext());
    StringRef wrapper = LLVM::LLVMDialect::getEmitCWrapperAttrName();
    for (auto function : getOperation().getOps<func::FuncOp>()) {
      if (function.isExternal() || function.getName() == "main")
        continue;
      if (function.isPublic())
        function->setAttr(wrapper, builder.getUnitAttr());
      else if (!function->hasAttr(wrapper) &&
               !function->hasAttr("llvm.linkage"))
        function->setAttr("llvm.linkage", builder.getAttr<LLVM::LinkageAttr>(
                                              LLVM::Linkage::Internal));
      // C expects a whole `bool`.
      if (function.getNumResults() == 1 &&
          function.getResultTypes()[0].isInteger(1))
        function.setResultAttr(0, LLVM::LLVMDialect::getZExtAttrName(),
                               builder.getUnitAttr());
    }
  }
};
} // namespace
