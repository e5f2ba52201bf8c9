//===- Tuning.h - How a kernel is to be laid out on a GPU -------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_ANALYSIS_TUNING_H
#define OFFLOAD_LIB_ANALYSIS_TUNING_H

#include "offload/Dialect/Offload.h"

namespace mlir::offload {

/// The choices that tuning leaves on a kernel that cannot see its block. The
/// host and every GPU image follow them. The defaults are an untuned kernel's.
struct Tuning {
  /// Each GPU thread runs `items` consecutive threads along `axis`.
  int64_t items = 1;
  unsigned axis = 0;
  /// If more than 1, it runs that many such columns too, a warp apart along x.
  int64_t columns = 1;
  /// In a reduction a thread loops, and runs this many rounds at once.
  int64_t rounds = 1;
  /// How many threads along x a CPU interleaves.
  int64_t cpuItems = 1;
  /// Whether a CPU thread takes its share backwards in every other launch.
  bool zigzags = false;
  /// Whether a GPU's items are interleaved, rather than run in turn.
  bool jams = true;
  /// The parameters that they access side by side.
  SmallVector<unsigned> aligned;
  /// An input of rank 2 to copy to workgroup memory if it fits `stagedBytes`.
  std::optional<unsigned> staged;
  static constexpr int64_t stagedBytes = 24 << 10;
  /// Whether a small launch takes small blocks, to reach every multiprocessor.
  bool spreads = false;
  /// Whether the kernel may start before the previous one has ended.
  bool startsEarly = false;

  /// Whether to plan for 64 registers a thread, and no fewer.
  bool halfOccupancy = false;

  static bool isSet(KernelOp kernel);
  static Tuning get(KernelOp kernel);
  void set(KernelOp kernel) const;
};

} // namespace mlir::offload

#endif // OFFLOAD_LIB_ANALYSIS_TUNING_H
