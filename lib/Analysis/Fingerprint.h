//===- Fingerprint.h - Telling when two functions are the same --*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_ANALYSIS_FINGERPRINT_H
#define OFFLOAD_LIB_ANALYSIS_FINGERPRINT_H

#include "mlir/Interfaces/FunctionInterfaces.h"

namespace mlir::offload {

/// Equal for two functions of one block only if they differ in no more than
/// their names and locations. It is exact, unlike a hash.
using Fingerprint = std::vector<uintptr_t>;

/// The location of each op for which `isLocated` holds counts too.
Fingerprint getFingerprint(FunctionOpInterface function,
                           function_ref<bool(Operation *)> isLocated = {});

} // namespace mlir::offload

#endif // OFFLOAD_LIB_ANALYSIS_FINGERPRINT_H
