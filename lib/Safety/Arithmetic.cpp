//===- Arithmetic.cpp - Leaves no integer undefined for a proof -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Safety/Arithmetic.h"

#include "Analysis/Magnitudes.h"
#include "Dialect/Structs.h"
#include "Safety/Simplify.h"

#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Index/IR/IndexOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::offload;

template <typename From, typename To>
static void replaceAll(Operation *root) {
  root->walk([](From op) {
    IRRewriter(op).replaceOpWithNewOp<To>(op, op.getLhs(), op.getRhs());
  });
}

static void limitShift(Operation *op) {
  Value amount = op->getOperand(1);
  unsigned width = getLaneWidth(amount.getType());
  APInt most;
  Value bound = amount;
  if (isa_and_nonnull<arith::AndIOp, arith::MinUIOp>(amount.getDefiningOp()))
    bound = amount.getDefiningOp()->getOperand(1);
  if (matchPattern(bound, m_ConstantInt(&most)) && most.ult(width))
    return;
  Emitter emit(op);
  Value last = emit.constant(amount.getType(), width - 1);
  op->setOperand(1, llvm::isPowerOf2_32(width)
                        ? emit.both(amount, last)
                        : emit.createOrFold<arith::MinUIOp>(amount, last));
}

static void avoidPoison(Operation *op) {
  auto fromZero = [](ArrayRef<int64_t> lanes) {
    return llvm::map_to_vector(
        lanes, [](int64_t lane) { return lane == -1 ? 0 : lane; });
  };
  llvm::TypeSwitch<Operation *>(op)
      .Case<vector::ExtractOp, vector::InsertOp>([&](auto op) {
        op.setStaticPosition(fromZero(op.getStaticPosition()));
      })
      .Case([&](vector::ShuffleOp op) { op.setMask(fromZero(op.getMask())); });
  if (!isa<ub::PoisonOp, LLVM::PoisonOp, LLVM::UndefOp>(op))
    return;
  IRRewriter rewriter(op);
  Type type = op->getResult(0).getType();
  if (isAggregate(type)) {
    rewriter.replaceOpWithNewOp<LLVM::ZeroOp>(op, type);
  } else if (auto number = dyn_cast<ComplexType>(type)) {
    Attribute zero = rewriter.getZeroAttr(number.getElementType());
    rewriter.replaceOpWithNewOp<complex::ConstantOp>(
        op, type, rewriter.getArrayAttr({zero, zero}));
  } else if (getElementTypeOrSelf(type).isSignlessIntOrIndexOrFloat() &&
             !isa<BaseMemRefType>(type)) {
    rewriter.replaceOpWithNewOp<arith::ConstantOp>(op,
                                                   rewriter.getZeroAttr(type));
  }
}

void offload::defineArithmetic(Operation *root) {
  replaceAll<index::DivSOp, arith::DivSIOp>(root);
  replaceAll<index::DivUOp, arith::DivUIOp>(root);
  replaceAll<index::RemSOp, arith::RemSIOp>(root);
  replaceAll<index::RemUOp, arith::RemUIOp>(root);
  replaceAll<index::CeilDivSOp, arith::CeilDivSIOp>(root);
  replaceAll<index::CeilDivUOp, arith::CeilDivUIOp>(root);
  replaceAll<index::FloorDivSOp, arith::FloorDivSIOp>(root);
  replaceAll<index::ShlOp, arith::ShLIOp>(root);
  replaceAll<index::ShrSOp, arith::ShRSIOp>(root);
  replaceAll<index::ShrUOp, arith::ShRUIOp>(root);
  root->walk([](Operation *op) {
    if (auto flags = dyn_cast<arith::ArithIntegerOverflowFlagsInterface>(op))
      op->setAttr(flags.getIntegerOverflowAttrName(),
                  arith::IntegerOverflowFlagsAttr::get(
                      op->getContext(), arith::IntegerOverflowFlags::none));
    llvm::TypeSwitch<Operation *>(op)
        .Case<arith::DivSIOp, arith::DivUIOp, arith::ShRSIOp, arith::ShRUIOp>(
            [](auto op) { op.setIsExact(false); })
        .Case<gpu::ThreadIdOp, gpu::BlockIdOp, gpu::GlobalIdOp, gpu::LaneIdOp,
              gpu::BlockDimOp, gpu::GridDimOp, gpu::SubgroupIdOp,
              gpu::NumSubgroupsOp>([](auto op) { op.removeUpperBoundAttr(); });
    if (isa<arith::ShLIOp, arith::ShRSIOp, arith::ShRUIOp>(op))
      limitShift(op);
    avoidPoison(op);
  });
}

void offload::widenLongLoop(scf::ForOp loop) {
  unsigned width = getIntegerWidth(loop.getStep());
  std::optional<int64_t> first = getSignedConstant(loop.getLowerBound()),
                         end = getSignedConstant(loop.getUpperBound());
  if (width >= 64 || loop.getUnsignedCmp() || !first || !end ||
      llvm::isIntN(width, *end - *first))
    return;
  Emitter emit(loop), body(&loop.getBody()->front());
  for (OpOperand &operand : loop->getOpOperands().take_front(3))
    operand.set(emit.convert(operand.get(), emit.getI64Type()));
  Value counter = loop.getInductionVar();
  Type type = counter.getType();
  counter.setType(emit.getI64Type());
  auto narrow = arith::TruncIOp::create(body, type, counter);
  counter.replaceAllUsesExcept(narrow, narrow);
}

void offload::defineConversions(KernelOp kernel) {
  for (Value parameter : kernel.getParameters()) {
    for (Operation *user : llvm::to_vector(parameter.getUsers())) {
      auto type = dyn_cast<FloatType>(parameter.getType());
      if (!type || !isa<arith::FPToSIOp, arith::FPToUIOp>(user))
        continue;
      Emitter emit(user);
      emit.setInsertionPointAfter(user);
      auto compare = [&](arith::CmpFPredicate predicate,
                         double bound) -> Value {
        return arith::CmpFOp::create(
            emit, predicate, parameter,
            arith::ConstantOp::create(emit, emit.getFloatAttr(type, bound)));
      };
      Value result = user->getResult(0);
      bool isSigned = isa<arith::FPToSIOp>(user);
      double limit = std::ldexp(1, int(getIntegerWidth(result)) - isSigned);
      // One less than the least may round to the least.
      Value inRange =
          emit.both(emit.either(compare(arith::CmpFPredicate::OGT,
                                        isSigned ? -limit - 1 : -1),
                                isSigned && type.getWidth() > 16
                                    ? compare(arith::CmpFPredicate::OEQ, -limit)
                                    : emit.boolean(false)),
                    compare(arith::CmpFPredicate::OLT, limit));
      auto defined = arith::SelectOp::create(
          emit, inRange, result, emit.constant(result.getType(), 0));
      result.replaceAllUsesExcept(defined, defined);
    }
  }
}

/// Whether a loop that would wrap is an error.
static bool mustNotWrap(scf::ForOp loop) {
  unsigned width = getIntegerWidth(loop.getStep());
  int64_t step = getSignedConstant(loop.getStep()).value_or(0);
  return !loop.getUnsignedCmp() && width <= 64 &&
         (width < 64 || step < 1 || step > INT32_MAX);
}

void offload::checkLoopSteps(KernelOp kernel) {
  kernel.walk([](scf::ParallelOp loop) {
    Emitter emit(loop);
    for (auto [first, end, step] :
         llvm::zip(loop.getLowerBound(), loop.getUpperBound(), loop.getStep()))
      if (Value rises = emit.gt(step, 0); !isTrue(rises))
        RequireOp::create(
            emit, emit.either(emit.ge(first, end), rises),
            "a loop to {} in steps of {} would fall or wrap [in-bounds]",
            ValueRange{end, step});
  });
  kernel.walk([](scf::ForOp loop) {
    if (getSignedConstant(loop.getStep()) == 1)
      return;
    Emitter emit(loop);
    Value step = loop.getStep(), end = loop.getUpperBound();
    Type type = step.getType();
    bool isUnsigned = loop.getUnsignedCmp();
    Value rises = isUnsigned ? emit.negate(emit.eq(step, 0)) : emit.gt(step, 0);
    if (mustNotWrap(loop)) {
      Value most =
          emit.constant(type, APInt::getSignedMaxValue(getLaneWidth(type)));
      Value limit = emit.sub(end, 1);
      Value last = emit.sub(
          limit, emit.createOrFold<arith::RemUIOp>(
                     emit.sub(limit, loop.getLowerBound()), emit.max(step, 1)));
      rises = emit.both(rises, emit.le(last, emit.sub(most, step)));
    }
    Value idle = emit.createOrFold<arith::CmpIOp>(
        isUnsigned ? arith::CmpIPredicate::uge : arith::CmpIPredicate::sge,
        loop.getLowerBound(), end);
    if (!isTrue(rises))
      RequireOp::create(
          emit, emit.either(idle, rises),
          "a loop to {} in steps of {} would fall or wrap [in-bounds]",
          ValueRange{emit.convert(end, emit.getIndexType(), !isUnsigned),
                     emit.toIndex(step)});
  });
}

void offload::preventWrapping(KernelOp kernel) {
  Magnitudes magnitudes;
  SmallVector<scf::ForOp> loops;
  kernel.walk([&](scf::ForOp loop) {
    if (!mustNotWrap(loop) && !isOneInteger(loop.getStep()) &&
        (loop.getUnsignedCmp() || getIntegerWidth(loop.getStep()) > 64 ||
         magnitudes.of(Linear::of(loop.getUpperBound())) >= 0x1p62))
      loops.push_back(loop);
  });
  for (scf::ForOp loop : loops) {
    Emitter emit(loop), body(&loop.getBody()->front());
    Value first = loop.getLowerBound(), step = loop.getStep();
    loop.setUpperBound(emit.countTrips(first, loop.getUpperBound(), step,
                                       loop.getUnsignedCmp()));
    loop.setLowerBound(emit.constant(step.getType(), 0));
    loop.setStep(emit.constant(step.getType(), 1));
    loop.setUnsignedCmp(true);
    Value trip = loop.getInductionVar();
    auto scaled = arith::MulIOp::create(body, trip, step);
    trip.replaceAllUsesExcept(arith::AddIOp::create(body, scaled, first),
                              scaled);
  }
}
