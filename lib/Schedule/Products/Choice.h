//===- Choice.h - Choosing the tiles of a product ---------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_SCHEDULE_PRODUCTS_CHOICE_H
#define OFFLOAD_SCHEDULE_PRODUCTS_CHOICE_H

#include "Schedule/CostModel.h"

namespace mlir::offload {

struct ProductChoice {
  /// None if the kernel has no product, or other steps suit it better.
  std::vector<Choice::Variant> variants;
  /// What the user could change to have matrix units run it.
  std::string missed;
};

ProductChoice chooseProducts(KernelOp kernel, const Hardware &hardware,
                             const TuneKernelsPassOptions &allowed);

/// Whether the kernel has a product for a unit that only `better` has.
bool needsUnitOf(KernelOp kernel, const Hardware &better,
                 const Hardware &other);

} // namespace mlir::offload

#endif // OFFLOAD_SCHEDULE_PRODUCTS_CHOICE_H
