//===- Copies.h - Bringing a product's factors to workgroup memory -*- C++
//-*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_SCHEDULE_PRODUCTS_COPIES_H
#define OFFLOAD_SCHEDULE_PRODUCTS_COPIES_H

#include "Schedule/Products/Plan.h"
#include "Schedule/Step.h"

namespace mlir::offload {

/// A block's tile within its launch.
struct TilePlace {
  /// Its first ids, and the launch's extents, along x, y and z.
  Values first, counts;
  /// The first ids that are not also those of the tile before it.
  Values own;
  Value thread;
};

class FactorCopier {
public:
  FactorCopier(OldBody &body, const ProductPlan &plan, const TilePlace &place,
               Value buffer);

  /// Starts to fill a stage with the terms from `first` on. Past the last term
  /// it gets zeros, and past the launch's edge whatever is at hand.
  void fill(Value stage, Value first);

  /// How many terms each sum has.
  Value terms;

private:
  /// What a thread copies in one round: where that starts, within the tile.
  struct Piece {
    Value offset, term;
  };
  bool hasWholeStages() const {
    return plan.product.countTerms().value_or(1) % plan.depth == 0;
  }
  int64_t countRounds(unsigned axis) const;
  Piece getPiece(unsigned axis, Value round);
  /// The piece's element `index`.
  Piece advance(unsigned axis, Piece piece, int64_t index);
  /// Has the ids and counters of one factor.
  IRMapping bind(unsigned axis, Value id, Value term);
  Value clampId(unsigned axis, Value offset);
  /// The same, for a copy that goes ahead.
  Value getId(unsigned axis, Value offset);

  /// Gives whether it could.
  Value copyWide(unsigned axis, Value stage, Value first);
  void copyNarrow(unsigned axis, Value stage, Value first);
  void compute(unsigned axis, Value stage, Value first);

  OldBody &body;
  Emitter &emit;
  const ProductPlan &plan;
  const TilePlace &place;
  Value buffer;
  /// For each loop.
  Values starts, trips;
};

} // namespace mlir::offload

#endif // OFFLOAD_SCHEDULE_PRODUCTS_COPIES_H
