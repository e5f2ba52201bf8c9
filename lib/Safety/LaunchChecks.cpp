//===- LaunchChecks.cpp - Checks of one launch's shape --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Safety/LaunchChecks.h"

#include "ABI/ABI.h"
#include "Analysis/Kernels.h"
#include "Dialect/Tiles.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::offload;
namespace abi = offloadrt::abi;

InFlightDiagnostic LaunchChecks::refuse() {
  refused = true;
  return emitError(launch.getLoc());
}

std::string LaunchChecks::name(unsigned parameter) {
  return "'" + kernel.getParameterName(parameter) + "'";
}

void LaunchChecks::require(Value condition, const Twine &message,
                           ValueRange values) {
  if (refused || isTrue(condition) || isTrue(idle))
    return;
  std::string text = message.str();
  if (!isFalse(condition) || !llvm::all_of(values, [](Value value) {
        return getConstantIntValue(value).has_value();
      })) {
    RequireOp::create(emit, emit.either(condition, idle), text, values);
    return;
  }
  for (Value value : values)
    text.replace(text.find("{}"), 2,
                 std::to_string(*getConstantIntValue(value)));
  refuse() << text;
}

void LaunchChecks::checkLimits(ValueRange grid, ValueRange block) {
  Value count = emit.index(1), inRange = emit.boolean(true);
  for (Value extent : block) {
    inRange =
        emit.both(inRange, emit.both(emit.ge(extent, 0),
                                     emit.le(extent, abi::maxBlockThreads)));
    count = emit.mul(count, extent);
  }
  if (!block.empty())
    require(emit.both(emit.both(inRange, emit.le(count, abi::maxBlockThreads)),
                      emit.le(block[2], abi::maxBlockZ)),
            "a block of ({}, {}, {}) threads is over the device's limit: 1024 "
            "in all, and 64 along z",
            block);
  if (grid.empty())
    return;
  inRange = emit.boolean(true);
  for (auto [axis, extent] : llvm::enumerate(grid))
    inRange = emit.both(inRange,
                        emit.le(extent, axis ? abi::maxGridYZ : abi::maxGridX));
  require(inRange,
          "a grid of ({}, {}, {}) blocks is over the device's limit: "
          "(2147483647, 65535, 65535)",
          grid);
}

/// The runtime finds every overlap. These are the ones that are plain now.
void LaunchChecks::checkAliases() {
  auto args = launch.getArgs();
  for (auto [i, type] : llvm::enumerate(kernel.getArgumentTypes())) {
    if (refused || !isa<RegionType>(type) ||
        llvm::is_contained(cast<MemRefType>(args[i].getType()).getShape(), 0))
      continue;
    for (auto [j, other] : llvm::enumerate(args))
      if (!refused && i != j && !hasRole(kernel, Role::MayAlias) &&
          stripCasts(other) == stripCasts(args[i]))
        refuse() << "launch passes one buffer as both region " << name(i)
                 << " and " << name(j) << " [no-alias]";
    auto get =
        getUnderlyingBuffer(args[i]).getDefiningOp<memref::GetGlobalOp>();
    auto global = get ? SymbolTable::lookupNearestSymbolFrom<memref::GlobalOp>(
                            launch, get.getNameAttr())
                      : nullptr;
    if (global && global.getConstant())
      refuse() << "launch passes the constant " << get.getNameAttr()
               << " as region " << name(i) << " [no-escape]";
  }
}

static std::string join(ArrayRef<int64_t> values) {
  return llvm::join(
      llvm::map_range(values, [](int64_t v) { return std::to_string(v); }),
      ", ");
}

static std::string describeWitness(const Conflict &conflict, bool seesBlock) {
  auto describe = [&](ArrayRef<int64_t> ids) {
    if (!seesBlock)
      return "(" + join(ids.slice(Partition::GlobalId, 3)) + ")";
    return "(" + join(ids.take_front(3)) + ") of block (" +
           join(ids.slice(Partition::BlockId, 3)) + ")";
  };
  return "threads " + describe(conflict.first) + " and " +
         describe(conflict.second) + " both own element [" +
         join(conflict.element) + "]";
}

void LaunchChecks::explain(unsigned parameter, const Partition &partition,
                           const Conflict &conflict, ArrayRef<int64_t> shape) {
  InFlightDiagnostic error =
      refuse() << "launch gives two threads the same element of region "
               << name(parameter) << " [one-owner]";
  error.attachNote() << describeWitness(conflict, partition.seesBlock());
  for (unsigned id = 0; id < Partition::NumIds; ++id) {
    char axis = "xyz"[id % 3];
    if (conflict.first[id] != conflict.second[id] &&
        !partition.origin.isFunctionOfDim(id)) {
      error.attachNote() << "the region's strategy ignores the " << axis
                         << " axis, so the launch's " << axis
                         << " extent must be 1";
      return;
    }
    if (id < partition.block.size() && shape[id] > partition.block[id]) {
      error.attachNote() << "the strategy leaves room for "
                         << partition.block[id] << " threads along " << axis
                         << ", but the block has " << shape[id];
      return;
    }
  }
}

/// A bound on the absolute value of the expression and of each of its parts, as
/// a factor for each id and then a constant.
static std::array<double, Partition::NumIds + 1> boundOrigin(AffineExpr expr) {
  std::array<double, Partition::NumIds + 1> bound = {};
  if (auto id = dyn_cast<AffineDimExpr>(expr)) {
    bound[id.getPosition()] = 1;
  } else if (auto constant = dyn_cast<AffineConstantExpr>(expr)) {
    bound.back() = std::abs(double(constant.getValue()));
  } else {
    auto binary = cast<AffineBinaryOpExpr>(expr);
    auto left = boundOrigin(binary.getLHS()),
         right = boundOrigin(binary.getRHS());
    for (auto [total, a, b] : llvm::zip(bound, left, right))
      total = expr.getKind() == AffineExprKind::Mul
                  ? a * std::max(right.back(), 1.0)
                  : a + b;
  }
  return bound;
}

/// The proof has unbounded integers, and the code that finds a view has not.
void LaunchChecks::checkOriginFits(unsigned parameter, AffineMap origin,
                                   ValueRange extents) {
  constexpr double room = 0x1p59, limits[] = {0x1p10, 0x1p31, 0x1p48};
  for (AffineExpr expr : origin.getResults()) {
    auto bound = boundOrigin(expr);
    std::string subject = "the strategy of region " + name(parameter);
    if (bound.back() > room)
      return require(emit.boolean(false),
                     subject + " has a constant above 2^59 [one-owner]");
    for (auto [id, extent] : llvm::enumerate(extents))
      if (bound[id] * limits[id / 3] > room)
        require(emit.le(extent, int64_t(room / bound[id]) + 1),
                subject + " would overflow with an extent of {} along " +
                    Twine("xyz"[id % 3]) + " [one-owner]",
                extent);
  }
}

void LaunchChecks::checkOneOwner(unsigned parameter, const Extents &extents,
                                 ConflictCache &cache) {
  auto region = cast<RegionType>(kernel.getArgumentTypes()[parameter]);
  Partition partition = region.getPartition();
  SmallVector<Value> values(Partition::NumIds, emit.index(1));
  if (partition.seesBlock()) {
    llvm::copy(extents.block, values.begin() + Partition::ThreadId);
    llvm::copy(extents.grid, values.begin() + Partition::BlockId);
  } else {
    llvm::copy(extents.threads, values.begin() + Partition::GlobalId);
  }
  if (partition.kind == Partition::Kind::Indexed) {
    // Along x, the check of the list stands in for the proof.
    partition.origin = AffineMap::get(
        Partition::NumIds, 0, emit.getAffineDimExpr(Partition::GlobalId));
    values.push_back(emit.dim(launch.getArgs()[partition.list], 0));
  } else {
    checkOriginFits(parameter, partition.origin, values);
    llvm::append_range(values, emit.dims(launch.getArgs()[parameter]));
  }
  LaunchShape shape;
  for (Value value : values)
    shape.push_back(getConstantIntValue(value).value_or(ShapedType::kDynamic));
  auto [entry, isNew] =
      cache.try_emplace({region.getAsOpaquePointer(), shape}, failure());
  if (isNew)
    entry->second = findConflicts(partition, shape);
  if (failed(entry->second)) {
    refuse() << "the proof that no two threads own one element of region "
             << name(parameter)
             << " is past its work limit; state the block and the sizes, or "
                "simplify the strategy [one-owner]";
    return;
  }

  for (const Conflict &conflict : *entry->second) {
    // A conflict is certain if it needs nothing but what the source spells and
    // regions that are not trivially small.
    bool certain = true;
    Value happens = emit.boolean(true);
    for (auto [i, value, least] : llvm::enumerate(values, conflict.shape)) {
      if (ShapedType::isStatic(shape[i]))
        continue;
      happens = emit.both(happens, emit.ge(value, least));
      certain &= least == 1 || (extents.derived && i >= Partition::BlockId);
    }
    if (certain && !refused && !isTrue(idle))
      return explain(parameter, partition, conflict, shape);
    require(emit.negate(happens),
            "launch gives two threads the same element of region " +
                name(parameter) + ": " +
                describeWitness(conflict, partition.seesBlock()) +
                " [one-owner]");
  }
}

void LaunchChecks::checkStaticTile(const ViewOp::Binding &binding,
                                   const Extents &extents) {
  RegionType region = binding.region.getType();
  Partition partition = region.getPartition();
  unsigned parameter = getParameterNumber(binding.region);
  MemRefType type = binding.view.getType();
  auto lattice = matchLattice(partition);
  SmallVector<unsigned> dims = *matchTile(region, type);
  for (auto [dim, extent] : llvm::zip(dims, type.getShape())) {
    if (extent <= 1 || partition.getExtent(dim) == Partition::whole)
      continue;
    if (!lattice) {
      refuse()
          << "the edge of region " << name(parameter)
          << " may clip a tile, so its view needs dynamic sizes [in-bounds]";
      return;
    }
    for (auto [axis, step] : llvm::enumerate(*lattice)) {
      if (step.dim != dim)
        continue;
      Value size = emit.dim(launch.getArgs()[parameter], dim);
      Value tiles =
          emit.min(emit.ceilDiv(size, step.pitch), extents.threads[axis]);
      Value end = emit.add(emit.mul(emit.sub(tiles, 1), step.pitch), extent);
      require(emit.either(emit.eq(size, 0), emit.le(end, size)),
              "region " + name(parameter) + " has size {} in dimension " +
                  Twine(dim) +
                  ", which clips a tile whose view has the static "
                  "size " +
                  Twine(extent) + " [in-bounds]",
              size);
    }
  }
}

void LaunchChecks::checkViews(const Extents &extents) {
  auto getSizes = [&](unsigned parameter, const Partition &partition) {
    SmallVector<Value> sizes;
    for (auto [dim, size] :
         llvm::enumerate(emit.dims(launch.getArgs()[parameter])))
      if (partition.kind == Partition::Kind::Affine &&
          partition.getExtent(dim) != Partition::whole)
        sizes.push_back(size);
    return sizes;
  };
  kernel.walk([&](ViewOp view) {
    std::optional<unsigned> first;
    SmallVector<Value> firstSizes;
    for (const ViewOp::Binding &binding : view.getBindings()) {
      Partition partition = binding.region.getType().getPartition();
      if (!partition.isExclusive())
        continue;
      checkStaticTile(binding, extents);
      unsigned parameter = getParameterNumber(binding.region);
      SmallVector<Value> sizes = getSizes(parameter, partition);
      if (!first) {
        first = parameter;
        firstSizes = sizes;
      }
      for (auto [a, b] : llvm::zip(firstSizes, sizes))
        require(emit.eq(a, b),
                "regions " + name(*first) + " and " + name(parameter) +
                    " are viewed together, but have the sizes {} and {} "
                    "[in-bounds]",
                {a, b});
    }
  });
}
