//===- Signature.h - What a caller must know of a function ------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_DRIVER_SIGNATURE_H
#define OFFLOAD_LIB_DRIVER_SIGNATURE_H

#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/JSON.h"

namespace mlir::offload {

/// A parameter or a result. `MlirOffloadValue` explains the fields.
struct SignatureValue {
  std::string name, elementType;
  int64_t elementBytes = 0, rank = -1, offset = 0;
  std::vector<int64_t> sizes, strides;
  bool isDense = false, isWritten = false, isUsedByHost = false;
  /// Whether the host's only use of it is to return it, or a view of it.
  bool isOnlyReturned = false;
};

struct Signature {
  std::string name, location;
  std::vector<SignatureValue> parameters, results;

  bool isCallable() const;
};

/// Those of the public functions. The module's launches are not lowered yet.
std::vector<Signature> getSignatures(ModuleOp module);

llvm::json::Value toJSON(const Signature &signature);
bool fromJSON(const llvm::json::Value &json, Signature &signature,
              llvm::json::Path path);

} // namespace mlir::offload

#endif // OFFLOAD_LIB_DRIVER_SIGNATURE_H
