//===- Subgroups.h - Subgroup ops as shuffles -------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_CONVERSION_COMMON_SUBGROUPS_H
#define OFFLOAD_LIB_CONVERSION_COMMON_SUBGROUPS_H

#include "Target/Target.h"

namespace mlir::offload {

/// Leaves `gpu.shuffle` and `gpu.lane_id` as the only ops about subgroups.
/// `areWhole` says that each subgroup has all its threads.
void expandSubgroupOps(Block &body, const Target &target, bool areWhole);

} // namespace mlir::offload

#endif // OFFLOAD_LIB_CONVERSION_COMMON_SUBGROUPS_H
