//===- Constants.h - Constant data in the LLVM dialect ----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_CONVERSION_COMMON_CONSTANTS_H
#define OFFLOAD_LIB_CONVERSION_COMMON_CONSTANTS_H

#include "Dialect/Emitter.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "llvm/ADT/StringMap.h"

namespace mlir::offload {

/// Adds private globals and declarations to a module.
class Constants {
public:
  explicit Constants(Operation *module) : module(module), symbols(module) {}

  /// The address of the text, with a zero byte after it.
  Value getString(Emitter &emit, StringRef text);

  /// Adds a global with the value that `build` makes.
  LLVM::GlobalOp add(Location loc, StringRef name, bool isConstant,
                     function_ref<Value(Emitter &)> build);
  LLVM::GlobalOp addBytes(Location loc, StringRef name, StringRef bytes);
  /// Adds any symbol, renaming it if its name is taken.
  void insert(Operation *symbol);

  /// Declares an external function, unless the module has.
  LLVM::LLVMFuncOp declare(StringRef name, Type result,
                           ArrayRef<Type> parameters, bool isVariadic = false);

private:
  Operation *module;
  SymbolTable symbols;
  llvm::StringMap<LLVM::GlobalOp> strings;
  unsigned count = 0;
};

Value makeInteger(Emitter &emit, unsigned width, uint64_t value);
Value makeStruct(Emitter &emit, ValueRange fields);
Value makeArray(Emitter &emit, ValueRange elements);
/// The address of a global, or null if there is none.
Value addressOf(Emitter &emit, LLVM::GlobalOp global);

} // namespace mlir::offload

#endif // OFFLOAD_LIB_CONVERSION_COMMON_CONSTANTS_H
