//===- Wavefront.h - How far each sweep trails the last ---------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_HOST_STENCILS_WAVEFRONT_H
#define OFFLOAD_HOST_STENCILS_WAVEFRONT_H

#include "Host/Stencils/Chain.h"
#include "Target/Target.h"

namespace mlir::offload {

/// The plan of one kernel for some rounds of a chain. A block takes a tile of
/// each plane, with a margin that it computes but does not store, and walks
/// from plane to plane. Each sweep works on the newest plane for which its
/// inputs are ready, and the planes in between stay in registers.
struct Wavefront {
  struct Shape {
    int64_t rounds;
    /// A thread's part of a plane.
    int64_t columns, rows;
  };
  /// Offsets from a position, or from a range of them.
  struct Margin {
    void cover(int64_t from, int64_t to) {
      low = std::min(low, from);
      high = std::max(high, to);
    }
    int64_t getWidth() const { return high - low; }
    int64_t low = 0, high = 0;
  };

  /// A field, as it is at the start or after one sweep. The first versions are
  /// those at the start, in the order of the fields.
  struct Version {
    unsigned field;
    /// How many planes it is behind the walk, and how many earlier ones are
    /// kept.
    int64_t lag = 0, depth = 0;
    bool isNeeded = false, isLoaded = false, isStored = false;
    /// Where it must be right, round what the block stores.
    PerHeading<Margin> margins = {};
    /// The rows round a thread's own that it reads.
    Margin rows = {};
  };
  /// A sweep in one round.
  struct Stage {
    unsigned sweep, round;
    int64_t lag;
    /// The version of each field, before it and after it.
    SmallVector<unsigned> before, after;
  };

  /// With `hasShadows`, carried fields are stored to other buffers than they
  /// are loaded from. Nothing if the chain does not fit the shape.
  static std::optional<Wavefront> plan(const Chain &chain, Shape shape,
                                       bool hasShadows);
  /// The fastest plan, if any fits the registers.
  static std::optional<Wavefront> choose(const Chain &chain, bool hasShadows,
                                         const Hardware &hardware);

  /// The columns that one subgroup stores, and the rows that one block does.
  int64_t getTileColumns() const;
  int64_t getTileRows() const;
  /// The planes that a block walks through beyond those that it stores.
  int64_t getExtraPlanes() const { return steps.getWidth(); }

  Shape shape = {};
  bool hasShadows = false;
  /// A block's subgroups lie along the rows if there are any, else side by
  /// side.
  int64_t subgroups = 0;
  /// How many planes ahead a version is loaded.
  int64_t prefetch = 0;
  std::vector<Version> versions;
  std::vector<Stage> stages;
  PerHeading<Margin> margins = {};
  /// The walk's first and last step, from the first and last plane stored.
  Margin steps;
  /// Its time over that of the launches, as the cost model has it.
  double ratio = 1;

private:
  double estimate(const Chain &chain, const Hardware &hardware) const;
  int64_t countRegisters(const Chain &chain) const;

  bool hasRows = false;
};

} // namespace mlir::offload

#endif // OFFLOAD_HOST_STENCILS_WAVEFRONT_H
