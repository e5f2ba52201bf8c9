//===- Sanitizer.h - Finding what the proofs leave open ---------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_RUNTIME_CORE_SANITIZER_H
#define OFFLOAD_LIB_RUNTIME_CORE_SANITIZER_H

#include "Runtime/Core/Residency.h"

namespace offloadrt::sanitizer {

/// Sanitized launches run one at a time. This launches one, watches its
/// accesses, and throws the first fault in them.
void launch(Device &device, const abi::Call &call, const Footprint *footprints,
            uint64_t *words, uint64_t number);

/// These follow which bytes are undefined, or newer on the host.
void beforeTo(Residency &residency, const abi::Call &call,
              const Footprint *footprints);
void beforeFrom(Residency &residency, const abi::Call &call,
                const Footprint *footprints);
void afterUpdate(const abi::Call &call, const Footprint *footprints);

/// Checks the host's read, write or free against one device.
void checkHostAccess(Device &device, Residency &residency,
                     const abi::Call &call, const Footprint &footprint);

} // namespace offloadrt::sanitizer

#endif // OFFLOAD_LIB_RUNTIME_CORE_SANITIZER_H
