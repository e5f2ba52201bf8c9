//===- Choice.cpp - Choosing the tiles of a product -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Schedule/Products/Choice.h"

#include "Schedule/Products/Plan.h"
#include "Schedule/Step.h"

using namespace mlir;
using namespace mlir::offload;

/// Fewer do not pay for a pipeline's start and end.
constexpr int64_t minTerms = 16;

namespace {
struct Tile {
  int64_t rows, columns, warps, stages, occupancy;
};
struct Tiles {
  /// For launches that fill the device; for smaller ones; and for a few rows.
  Tile large, medium, flat;
};
} // namespace

static Tiles getTiles(ProductUnit unit, Type factor) {
  if (unit == ProductUnit::Lanes)
    return {{128, 128, 8, 4, 2}, {64, 64, 4, 4, 4}, {8, 128, 4, 5, 4}};
  Tiles tiles = {{128, 128, 4, 3, 2}, {64, 64, 4, 4, 3}, {16, 64, 4, 6, 3}};
  // Sums of 64 bits take twice the registers.
  if (factor.isF64())
    tiles.large = {128, 64, 4, 3, 2};
  return tiles;
}

/// The best unit that the source allows.
static ProductUnit chooseUnit(const Product &product, const Hardware &hardware,
                              const TuneKernelsPassOptions &allowed,
                              std::string &missed) {
  Type type = product.getFactorType();
  if (!allowed.matrixUnits || hardware.productUnit == ProductUnit::Lanes ||
      type.isInteger() || (type.isF64() && hardware.doubleCost > 2))
    return ProductUnit::Lanes;
  if (!product.isOpen)
    missed = "its sum must keep its order; use scf.parallel or "
             "fastmath<reassoc>, or sum() in Python";
  else if (type.isF32() && !allowed.tf32)
    missed = "its factors are f32, and tf32 is off";
  else
    return type.getIntOrFloatBitWidth() == 16 ? hardware.productUnit
                                              : ProductUnit::Mma;
  return ProductUnit::Lanes;
}

ProductChoice offload::chooseProducts(KernelOp kernel, const Hardware &hardware,
                                      const TuneKernelsPassOptions &allowed) {
  ProductChoice choice;
  if (!allowed.products || !hardware.copiesAhead || getNumAxes(kernel) < 2 ||
      !contains<scf::ForOp>(kernel) || hasChecks(kernel) ||
      countOps(kernel) * 3 > maxScheduledOps)
    return choice;
  OwningOpRef<KernelOp> copy = kernel.clone();
  std::optional<Product> product = exposeProduct(*copy);
  if (!product || product->countTerms().value_or(minTerms) < minTerms)
    return choice;
  // The other steps would do better by a second long loop.
  int64_t loops = 0;
  copy->walk([&](scf::ForOp loop) {
    loops +=
        !product->loops[0]->isAncestor(loop) &&
        loop.getStaticTripCount().value_or(APInt(64, minTerms)).uge(minTerms);
  });
  ProductUnit unit = chooseUnit(*product, hardware, allowed, choice.missed);
  if (loops || (unit == ProductUnit::Lanes && product->getSumType().isF64()))
    return choice;

  Tiles tiles = getTiles(unit, product->getFactorType());
  MLIRContext *context = kernel.getContext();
  auto add = [&](StringRef name, Tile tile, int64_t splits, auto suits) {
    ProductUnit own =
        tile.columns > 128 ? unit : std::min(unit, ProductUnit::Mma);
    choice.variants.push_back(
        {name,
         {ProductAttr::get(context, own, tile.rows, tile.columns, tile.warps,
                           tile.stages, product->isOpen ? splits : 1),
          OccupancyAttr::get(context, tile.occupancy)},
         [=](Emitter &emit, LaunchOp launch) {
           ValueRange size = launch.getThreads();
           return suits(emit, size,
                        emit.mul(emit.mul(size[0], size[1]), size[2]));
         }});
  };
  // Matrix units starve on small tiles, so large ones pay on half of a device.
  int64_t minBlocks = unit == ProductUnit::Lanes ? 100 : 64;
  auto addLarge = [&](StringRef name, Tile tile) {
    add(name, tile, 1, [=](Emitter &emit, ValueRange size, Value threads) {
      Value blocks = emit.mul(emit.mul(emit.ceilDiv(size[0], tile.columns),
                                       emit.ceilDiv(size[1], tile.rows)),
                              size[2]);
      Value fits = emit.both(emit.ge(size[0], tile.columns),
                             emit.ge(size[1], tile.rows));
      // At most a quarter of their sums lie past an edge.
      return emit.both(
          emit.both(fits, emit.ge(blocks, minBlocks)),
          emit.ge(threads, emit.mul(blocks, tile.rows * tile.columns * 3 / 4)));
    });
  };
  // Only so wide a tile is worth a group of subgroups.
  if (unit == ProductUnit::Wgmma)
    addLarge("wide", {128, 256, 8, 4, 1});
  addLarge("large", tiles.large);
  choice.variants.back().alsoFor = {"wide"};
  // Without splits, a small launch does better in teams.
  int64_t least = product->isOpen ? 1 << 10 : 1 << 16,
          narrowest = unit == ProductUnit::Lanes ? 24 : 8;
  add("medium", tiles.medium, 64,
      [=](Emitter &emit, ValueRange size, Value threads) {
        return emit.both(
            emit.both(emit.ge(size[0], narrowest), emit.gt(size[1], 16)),
            emit.ge(threads, least));
      });
  choice.variants.back().alsoFor = {"tiled", "slim"};
  add("flat", tiles.flat, 16,
      [=](Emitter &emit, ValueRange size, Value threads) {
        return emit.both(emit.both(emit.ge(size[0], 64), emit.gt(size[1], 1)),
                         emit.ge(threads, least));
      });
  return choice;
}

bool offload::needsUnitOf(KernelOp kernel, const Hardware &better,
                          const Hardware &other) {
  // Only factors of 16 bits have more than one unit.
  if (llvm::none_of(kernel.getArgumentTypes(), [](Type type) {
        MemRefType buffer = getBufferType(type);
        return buffer &&
               isa<Float16Type, BFloat16Type>(buffer.getElementType());
      }))
    return false;
  return llvm::any_of(chooseProducts(kernel, better, {}).variants,
                      [&](const Choice::Variant &variant) {
                        return cast<ProductAttr>(variant.steps[0]).getUnit() >
                               other.productUnit;
                      });
}
