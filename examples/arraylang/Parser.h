//===- Parser.h - From source text to a module ------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ARRAYLANG_PARSER_H
#define ARRAYLANG_PARSER_H

#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/SourceMgr.h"

namespace arraylang {

/// Parses the main file of `sources`. Returns null after a diagnostic.
mlir::OwningOpRef<mlir::ModuleOp> parse(llvm::SourceMgr &sources,
                                        mlir::MLIRContext &context);

} // namespace arraylang

#endif // ARRAYLANG_PARSER_H
