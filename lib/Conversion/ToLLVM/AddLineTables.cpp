//===- AddLineTables.cpp - Source lines for debuggers and profilers -------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Analysis/Kernels.h"
#include "Conversion/ToLLVM/Upstream.h"
#include "Dialect/ConversionPass.h"

#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/Support/Path.h"

namespace mlir::offload {
#define GEN_PASS_DEF_ADDLINETABLESPASS
#include "offload/Conversion/Passes.h.inc"
} // namespace mlir::offload

using namespace mlir;

/// Upstream's pass runs only on a builtin module, and crashes on our globals.
void offload::addLineTables(Operation *module, bool asDirectives) {
  MLIRContext *context = module->getContext();
  auto getFile = [&](FileLineColRange place) {
    StringRef path = place.getFilename();
    return LLVM::DIFileAttr::get(context, llvm::sys::path::filename(path),
                                 llvm::sys::path::parent_path(path));
  };
  auto createId = [&] { return DistinctAttr::create(UnitAttr::get(context)); };
  LLVM::DICompileUnitAttr unit;
  for (auto function : module->getRegion(0).getOps<LLVM::LLVMFuncOp>()) {
    auto start = function.getLoc()->findInstanceOf<FileLineColRange>();
    if (!start || function.isExternal() ||
        function.getLoc()
            ->findInstanceOf<FusedLocWith<LLVM::DISubprogramAttr>>())
      continue;
    LLVM::DIFileAttr file = getFile(start);
    if (!unit)
      unit = LLVM::DICompileUnitAttr::get(
          createId(), llvm::dwarf::DW_LANG_C, file,
          StringAttr::get(context, "offload"), /*isOptimized=*/true,
          asDirectives ? LLVM::DIEmissionKind::DebugDirectivesOnly
                       : LLVM::DIEmissionKind::LineTablesOnly);
    auto scope = LLVM::DISubprogramAttr::get(
        context, createId(), unit, file, function.getNameAttr(),
        function.getNameAttr(), file, start.getStartLine(),
        start.getStartLine(), LLVM::DISubprogramFlags::Definition,
        LLVM::DISubroutineTypeAttr::get(context, llvm::dwarf::DW_CC_normal, {}),
        {}, {});
    // An inlined op keeps the line that it was written on.
    function.walk([&](Operation *op) {
      auto place = op->getLoc()->findInstanceOf<FileLineColRange>();
      if (!place)
        place = start;
      Location line = FileLineColLoc::get(
          place.getFilename(), place.getStartLine(), place.getStartColumn());
      if (op == function)
        line = FusedLoc::get(context, line, scope);
      else if (place.getFilename() != start.getFilename())
        line = FusedLoc::get(context, line,
                             LLVM::DILexicalBlockFileAttr::get(
                                 context, scope, getFile(place), 0));
      op->setLoc(line);
    });
  }
}

namespace {
struct AddLineTables : offload::impl::AddLineTablesPassBase<AddLineTables> {
  void runOnOperation() override {
    offload::addLineTables(getOperation(), /*asDirectives=*/false);
  }
};
} // namespace
