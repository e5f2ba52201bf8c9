//===- Emitter.h - One kernel for each operation ----------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ARRAYLANG_EMITTER_H
#define ARRAYLANG_EMITTER_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"

namespace arraylang {

/// A memref of i64. It has rank 0 for a number, and else rank 1.
using Array = mlir::TypedValue<mlir::MemRefType>;

/// Builds `func.func @run`, which has one parameter for each `print`. It emits
/// no transfers, fuses nothing and checks no index: the pipeline does all that.
class Emitter {
public:
  explicit Emitter(mlir::Location loc);

  // These report a wrong operand at `loc`, and then return null.
  Array constant(mlir::Location loc, llvm::ArrayRef<int64_t> shape,
                 llvm::ArrayRef<int64_t> elements);
  Array iota(mlir::Location loc, int64_t length);
  Array binary(mlir::Location loc, char op, Array left, Array right);
  Array pick(mlir::Location loc, Array source, Array positions);
  Array reverse(mlir::Location loc, Array source);
  Array sum(mlir::Location loc, Array source);
  void print(mlir::Location loc, Array source);

  mlir::OwningOpRef<mlir::ModuleOp> finish();

private:
  /// Computes the element at `indices` from the kernel's `inputs`.
  using Body = llvm::function_ref<mlir::Value(mlir::ImplicitLocOpBuilder &b,
                                              mlir::ValueRange inputs,
                                              mlir::ValueRange indices)>;

  Array allocate(mlir::Location loc, llvm::ArrayRef<int64_t> shape);
  Array launch(mlir::Location loc, mlir::ValueRange inputs, Array output,
               Body body, mlir::Attribute strategy = {},
               mlir::ValueRange threads = {});

  mlir::OpBuilder host;
  mlir::OwningOpRef<mlir::ModuleOp> module;
  mlir::SymbolTable symbols;
  mlir::func::FuncOp run;
  llvm::SmallVector<Array> allocated;
};

} // namespace arraylang

#endif // ARRAYLANG_EMITTER_H
