//===- RuntimeCalls.h - Calls that follow the runtime's ABI -----*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_CONVERSION_TOLLVM_RUNTIMECALLS_H
#define OFFLOAD_LIB_CONVERSION_TOLLVM_RUNTIMECALLS_H

#include "ABI/ABI.h"
#include "Conversion/Common/Constants.h"

namespace mlir::offload {

/// A call in the making: its constant description, and its words.
struct RuntimeCall {
  explicit RuntimeCall(Operation *op, Value device = {})
      : op(op), emit(op), device(device) {}

  void addScalar(Value value);
  /// `flags` are those of `abi::Buffer`.
  void addBuffer(Value memref, const Twine &name, uint32_t flags);

  /// After the call, reads back a word.
  Value getResult(unsigned word, Type type);

  struct Buffer {
    std::string name;
    unsigned word;
    MemRefType type;
    uint32_t flags;
  };

  Operation *op;
  Emitter emit;
  Value device;
  std::string text;
  uint32_t kernel = 0, flags = 0;
  SmallVector<Buffer, 4> buffers;
  SmallVector<Value> words;
  Value storage;
};

/// Describes a module to the runtime, and emits calls on its behalf.
class RuntimeCalls {
public:
  /// Embeds the images, and adds the constructor and the destructor.
  RuntimeCalls(ModuleOp module, ArrayRef<ImageOp> images,
               ArrayRef<std::string> kernelSymbols);

  void emit(StringRef function, RuntimeCall &call);

private:
  void addRegistration(StringRef function, bool atStart);
  Value getStorage(Operation *op, size_t numWords);

  ModuleOp module;
  Constants constants;
  LLVM::GlobalOp descriptor;
  /// By a text of their contents.
  llvm::StringMap<LLVM::GlobalOp> bufferTables;
  /// One array of words serves all the calls in a function.
  DenseMap<Operation *, LLVM::AllocaOp> storage;
};

} // namespace mlir::offload

#endif // OFFLOAD_LIB_CONVERSION_TOLLVM_RUNTIMECALLS_H
