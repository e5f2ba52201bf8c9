//===- Ownership.cpp - Which launches give an element two owners ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Analysis/Ownership.h"

#include "Analysis/IntegerSystem.h"

#include "mlir/Analysis/Presburger/Simplex.h"

#include <set>

using namespace mlir;
using namespace mlir::offload;
using Expr = IntegerSystem::Expr;

/// The work limits. Integer programming is exponential in the divisions and in
/// the bits of their constants, so a map with divisions gets fewer searches.
constexpr unsigned maxDivisions = 6, maxTangle = 26, maxSearches = 400;

bool offload::isDivision(AffineExpr expr) {
  return isa<AffineBinaryOpExpr>(expr) &&
         expr.getKind() != AffineExprKind::Add &&
         expr.getKind() != AffineExprKind::Mul;
}

unsigned offload::countDivisions(AffineMap map) {
  unsigned count = 0;
  map.walkExprs([&](AffineExpr expr) { count += isDivision(expr); });
  return count;
}

bool offload::isTooTangled(AffineMap map) {
  unsigned bits = 1, divisions = countDivisions(map);
  map.walkExprs([&](AffineExpr expr) {
    if (auto constant = dyn_cast<AffineConstantExpr>(expr))
      bits =
          std::max(bits, llvm::Log2_64_Ceil(std::abs(constant.getValue()) + 1));
  });
  return divisions > maxDivisions ||
         (divisions > 1 && divisions * bits > maxTangle);
}

/// Whether ids of this kind tell the partition's threads apart.
static bool identifies(const Partition &partition, unsigned id) {
  return partition.seesBlock() == (id < Partition::GlobalId);
}

/// Finds the lexicographically least conflict in which each unknown entry of
/// `shape` is at most that of `limit`.
static std::optional<Conflict> findLeastConflict(const Partition &partition,
                                                 ArrayRef<int64_t> shape,
                                                 ArrayRef<int64_t> limit) {
  IntegerSystem system;
  SmallVector<Expr> extents;
  for (auto [known, most] : llvm::zip(shape, limit)) {
    extents.push_back(ShapedType::isDynamic(known) ? system.addVariable()
                                                   : known);
    system.requireLE(1, extents.back());
    if (most != INT64_MAX)
      system.requireLE(extents.back(), most);
  }
  SmallVector<Expr> element, ids[2];
  for (unsigned d = 0; d < partition.origin.getNumResults(); ++d) {
    element.push_back(system.addVariable());
    system.requireIndex(element[d], extents[Partition::NumIds + d]);
  }
  for (SmallVector<Expr> &thread : ids) {
    for (unsigned id = 0; id < Partition::NumIds; ++id) {
      thread.push_back(identifies(partition, id) && shape[id] != 1
                           ? system.addVariable()
                           : 0);
      system.requireIndex(thread[id], extents[id]);
    }
    for (auto [d, first] : llvm::enumerate(partition.origin.getResults())) {
      if (partition.getExtent(d) == Partition::whole)
        continue;
      Expr origin = system.evaluate(first, thread);
      system.requireLE(0, origin);
      system.requireIndex(element[d] - origin, partition.getExtent(d));
    }
  }

  // The threads differ: try each id as the first in which they do.
  std::optional<Conflict> least;
  for (unsigned id = 0; id < Partition::NumIds; ++id) {
    if (ids[0][id].terms.empty())
      continue;
    IntegerSystem differ = system;
    differ.requireLT(ids[0][id], ids[1][id]);
    system.requireEQ(ids[0][id], ids[1][id]);
    presburger::IntegerPolyhedron set = differ.build();
    // Unlike the search for a minimum, this ends quickly on an unbounded set.
    if (set.isEmpty() || set.isIntegerEmpty())
      continue;
    auto point = set.findIntegerLexMin();
    if (!point.isBounded())
      point = *set.findIntegerSample();
    auto read = [&](ArrayRef<Expr> exprs, SmallVectorImpl<int64_t> &values) {
      for (const Expr &expr : exprs)
        values.push_back(expr.at(*point));
    };
    Conflict conflict;
    read(extents, conflict.shape);
    read(ids[0], conflict.first);
    read(ids[1], conflict.second);
    read(element, conflict.element);
    if (!least || conflict.shape < least->shape)
      least = conflict;
  }
  return least;
}

/// Conflicts only grow with the launch and the region. So each one found rules
/// out everything above it, and the rest splits into one box for each entry.
FailureOr<std::vector<Conflict>>
offload::findConflicts(const Partition &partition, ArrayRef<int64_t> shape) {
  if (isTooTangled(partition.origin))
    return failure();
  unsigned searches = maxSearches / (1 + 3 * countDivisions(partition.origin));
  LaunchShape all(shape.size(), INT64_MAX);
  std::fill_n(all.begin(), 3, 1024);
  std::vector<Conflict> conflicts;
  SmallVector<LaunchShape> pending = {all}, empty;
  std::set<LaunchShape> visited;
  while (!pending.empty()) {
    LaunchShape box = pending.pop_back_val();
    if (!visited.insert(box).second)
      continue;
    if (visited.size() > 100 * maxSearches)
      return failure();
    auto inside = llvm::find_if(conflicts, [&](const Conflict &conflict) {
      return llvm::all_of_zip(conflict.shape, box, std::less_equal<>());
    });
    if (inside == conflicts.end()) {
      // Nothing is in a box within one that was empty.
      if (llvm::any_of(empty, [&](const LaunchShape &other) {
            return llvm::all_of_zip(box, other, std::less_equal<>());
          }))
        continue;
      if (searches-- == 0)
        return failure();
      std::optional<Conflict> found = findLeastConflict(partition, shape, box);
      if (!found) {
        empty.push_back(box);
        continue;
      }
      inside = conflicts.insert(conflicts.end(), *found);
    }
    for (auto [i, extent] : llvm::enumerate(inside->shape))
      if (ShapedType::isDynamic(shape[i]) && extent > 1)
        pending.emplace_back(box)[i] = extent - 1;
  }
  return conflicts;
}

std::optional<SmallVector<AxisPitch, 3>>
offload::matchLattice(const Partition &partition) {
  if (partition.kind != Partition::Kind::Affine)
    return std::nullopt;
  SmallVector<AxisPitch, 3> axes;
  for (int dim = int(partition.origin.getNumResults()) - 1; dim >= 0; --dim) {
    if (partition.getExtent(dim) == Partition::whole)
      continue;
    AffineExpr expr = partition.origin.getResult(dim);
    int64_t pitch = 1;
    if (expr.getKind() == AffineExprKind::Mul) {
      auto product = cast<AffineBinaryOpExpr>(expr);
      pitch = cast<AffineConstantExpr>(product.getRHS()).getValue();
      expr = product.getLHS();
    }
    auto id = dyn_cast<AffineDimExpr>(expr);
    if (pitch < 1 || !id ||
        id.getPosition() != Partition::GlobalId + axes.size())
      return std::nullopt;
    axes.push_back({unsigned(dim), pitch});
  }
  return axes;
}
