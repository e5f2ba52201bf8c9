//===- BoundsChecks.cpp - A check before each access ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Safety/BoundsChecks.h"

#include "Analysis/Accesses.h"
#include "Analysis/Magnitudes.h"
#include "Dialect/Values.h"
#include "Safety/Arithmetic.h"
#include "Safety/Simplify.h"

#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::offload;

static void check(Emitter &emit, Value index, Value memref, int64_t dim) {
  std::string subject = describeBuffer(memref);
  if (cast<MemRefType>(memref.getType()).getRank() > 1)
    subject = "dimension " + std::to_string(dim) + " of " + subject;
  InBoundsOp::create(emit, index, emit.dim(memref, dim), subject);
}

/// For a size that arithmetic uses, where a negative one could wrap round.
static void checkSize(Emitter &emit, Value size) {
  if (!isExtent(size))
    RequireOp::create(emit, emit.ge(size, 0),
                      "a buffer has the size {} [in-bounds]", size);
}

static void checkAccess(const Access &access) {
  Emitter emit(access.op);
  int64_t last = int64_t(access.indices.size()) - 1;
  for (int64_t dim = 0; dim <= last; ++dim) {
    Value first = access.indices[dim];
    if (dim == last && access.mask) {
      int64_t lanes = cast<VectorType>(access.mask.getType()).getDimSize(0);
      emit.loop(emit.index(0), lanes, 1, [&](Value lane) {
        emit.ifThen(vector::ExtractOp::create(emit, access.mask, lane), [&] {
          Value offset = access.offsets
                             ? emit.toIndex(vector::ExtractOp::create(
                                   emit, access.offsets, lane))
                             : lane;
          check(emit, emit.add(first, offset), access.memref, dim);
        });
      });
    } else if (access.clipped[dim]) {
      checkSize(emit, emit.dim(access.memref, dim));
      emit.ifThen(emit.lt(first, 0),
                  [&] { check(emit, first, access.memref, dim); });
      // Upstream adds the lanes to the index, which must not wrap.
      access.op->setOperand(cast<VectorTransferOpInterface>(access.op)
                                    .getIndices()
                                    .getBeginOperandIndex() +
                                dim,
                            emit.min(first, emit.dim(access.memref, dim)));
    } else {
      check(emit, first, access.memref, dim);
      if (access.extents[dim] > 1)
        check(emit, emit.add(first, access.extents[dim] - 1), access.memref,
              dim);
    }
  }
}

static void checkSubView(memref::SubViewOp op) {
  Emitter emit(op);
  for (auto [dim, range] :
       llvm::enumerate(op.getOrCreateRanges(emit, op.getLoc()))) {
    auto get = [&](OpFoldResult value) {
      return getValueOrCreateConstantIndexOp(emit, op.getLoc(), value);
    };
    Value offset = get(range.offset), size = get(range.size),
          stride = get(range.stride);
    // An empty subview may start anywhere, and no access to it passes.
    emit.ifThen(emit.gt(size, 0), [&, dim = int64_t(dim)] {
      Value steps = emit.sub(size, 1);
      check(emit, offset, op.getSource(), dim);
      check(emit, emit.add(offset, emit.mul(steps, stride)), op.getSource(),
            dim);
      if (llvm::isInt<16>(getConstantIntValue(stride).value_or(INT64_MAX)))
        return getConstantIntValue(stride) == 1
                   ? void()
                   : check(emit, emit.select(emit.eq(stride, 0), offset, steps),
                           op.getSource(), dim);
      // Without this, that product could wrap back into range.
      Type wide = emit.getIntegerType(128);
      Value reach =
          emit.mul(emit.convert(steps, wide), emit.convert(stride, wide));
      RequireOp::create(
          emit, emit.eq(reach, emit.convert(emit.mul(steps, stride), wide)),
          "a subview of {} elements with stride {} overflows [in-bounds]",
          ValueRange{size, stride});
    });
  }
}

/// Two negative sizes would multiply to a positive one.
static void checkCollapse(memref::CollapseShapeOp op) {
  Emitter emit(op);
  for (Value size : emit.dims(op.getSrc()))
    checkSize(emit, size);
}

static void checkCast(memref::CastOp op) {
  Emitter emit(op);
  auto type = cast<MemRefType>(op.getType());
  SmallVector<int64_t> strides = type.getStridesAndOffset().first;
  bool wasDense =
      cast<MemRefType>(op.getSource().getType()).getLayout().isIdentity();
  Value dense = emit.index(1);
  for (int64_t dim = type.getRank() - 1; dim >= 0; --dim) {
    auto requireEqual = [&](StringRef what, Value actual, Value claimed) {
      RequireOp::create(
          emit, emit.eq(actual, claimed),
          ("a cast gives a " + what + " of {} as {} [in-bounds]").str(),
          ValueRange{actual, claimed});
    };
    Value size = emit.dim(op.getSource(), dim);
    if (!type.isDynamicDim(dim))
      requireEqual("size", size, emit.index(type.getDimSize(dim)));
    if (type.getLayout().isIdentity() ? !wasDense
                                      : ShapedType::isStatic(strides[dim]))
      requireEqual("stride", emit.stride(op.getSource(), dim),
                   type.getLayout().isIdentity() ? dense
                                                 : emit.index(strides[dim]));
    dense = emit.mul(dense, size);
  }
}

/// Whether the sizes multiply to at most `limit`, with no overflow on the way.
static Value emitProductFits(Emitter &emit, ValueRange sizes, Value limit) {
  Value fits = emit.ge(limit, 0), empty = emit.boolean(false);
  for (Value size : sizes) {
    empty = emit.either(empty, emit.le(size, 0));
    fits = emit.both(fits, emit.le(size, limit));
    limit = emit.div(limit, emit.max(size, 1));
  }
  return emit.either(empty, fits);
}

static void checkExpand(memref::ExpandShapeOp op) {
  Emitter emit(op);
  SmallVector<Value> sizes = getValueOrCreateConstantIndexOp(
      emit, op.getLoc(), op.getMixedOutputShape());
  for (auto [dim, group] : llvm::enumerate(op.getReassociationIndices())) {
    Value size = emit.dim(op.getSrc(), int64_t(dim));
    RequireOp::create(
        emit,
        emitProductFits(emit, ArrayRef(sizes).slice(group[0], group.size()),
                        size),
        "a dimension of size {} is expanded to a larger shape [in-bounds]",
        size);
  }
}

static void checkByteView(memref::ViewOp op) {
  Emitter emit(op);
  MemRefType type = op.getType();
  int64_t bytes = getElementBytes(type.getElementType());
  SmallVector<Value> sizes = getValueOrCreateConstantIndexOp(
      emit, op.getLoc(), getMixedValues(type.getShape(), op.getSizes(), emit));
  sizes.push_back(emit.index(bytes));
  Value shift = op.getByteShift(), size = emit.dim(op.getSource(), 0);
  checkSize(emit, size);
  Value aligned =
      emit.both(emit.ge(shift, 0),
                emit.eq(emit.rem(shift, std::min<int64_t>(bytes, 16)), 0));
  RequireOp::create(
      emit,
      emit.both(aligned, emitProductFits(emit, sizes, emit.sub(size, shift))),
      "the view at byte {} is misaligned, or does not fit in {} bytes "
      "[in-bounds]",
      ValueRange{shift, size});

  // The caller's bytes may start anywhere. Upstream's pointer skips the views.
  Value source = op.getSource();
  while (auto outer = source.getDefiningOp<memref::ViewOp>()) {
    shift = emit.add(shift, outer.getByteShift());
    source = outer.getSource();
  }
  bool startsAligned =
      isa_and_nonnull<gpu::DynamicSharedMemoryOp, memref::AllocaOp,
                      memref::GetGlobalOp>(source.getDefiningOp()) ||
      llvm::is_contained(op->getParentOfType<KernelOp>().getWorkgroupBuffers(),
                         source);
  if (!startsAligned)
    shift = emit.add(
        shift,
        Value(memref::ExtractAlignedPointerAsIndexOp::create(emit, source)));
  int64_t alignment = std::min<int64_t>(
      isa<ComplexType>(type.getElementType()) ? bytes / 2 : bytes & -bytes, 16);
  Value excess = emit.both(shift, alignment - 1);
  RequireOp::create(emit, emit.eq(excess, 0),
                    "a view of " + describeBuffer(source) +
                        " starts {} bytes past a multiple of {}, which its "
                        "elements need [in-bounds]",
                    ValueRange{excess, emit.index(alignment)});
}

void offload::insertBoundsChecks(KernelOp kernel) {
  checkLoopSteps(kernel);
  kernel.walk([](Operation *op) {
    if (std::optional<Access> access = getAccess(op))
      return checkAccess(*access);
    llvm::TypeSwitch<Operation *>(op)
        .Case(checkSubView)
        .Case(checkCast)
        .Case(checkCollapse)
        .Case(checkExpand)
        .Case(checkByteView)
        .Case([](memref::DimOp dim) {
          Emitter emit(dim);
          InBoundsOp::create(
              emit, dim.getIndex(),
              emit.index(cast<MemRefType>(dim.getSource().getType()).getRank()),
              "the shape of " + describeBuffer(dim.getSource()));
        })
        .Case<vector::ExtractOp, vector::InsertOp>([](auto op) {
          Emitter emit(op);
          auto type = cast<VectorType>(
              op->getOperand(isa<vector::InsertOp>(*op)).getType());
          auto *next = op.getDynamicPositionMutable().begin();
          for (auto [position, size] :
               llvm::zip(op.getMixedPosition(), type.getShape())) {
            auto index = dyn_cast<Value>(position);
            // The body of an atomic op can have no effect, not even a report.
            if (index &&
                op->template getParentOfType<memref::GenericAtomicRMWOp>())
              next++->set(
                  arith::MinUIOp::create(emit, index, emit.index(size - 1)));
            else if (index)
              InBoundsOp::create(emit, index, emit.index(size), "a vector");
          }
        });
  });
}
