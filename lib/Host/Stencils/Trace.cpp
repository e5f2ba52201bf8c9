//===- Trace.cpp - Host code as a straight line ---------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Host/Stencils/Trace.h"

#include "Analysis/Kernels.h"

#include "Safety/Simplify.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include <numeric>

using namespace mlir;
using namespace mlir::offload;

/// Three buffers may take turns, as in a wave equation.
constexpr int64_t maxIterations = 3;
constexpr size_t maxLaunches = 16;

Trace::Trace(Location loc, std::function<bool(Operation *)> isInside)
    : emit(loc, loc.getContext()), copier(emit, std::move(isInside)) {
  emit.setInsertionPointToEnd(&block);
}

void Trace::require(Value condition) {
  if (!isTrue(condition))
    conditions.insert(condition);
}

static SetVector<Value> findInputs(Operation *op) {
  // Upstream's helper does not see into a block that is in no region.
  SetVector<Value> inputs;
  op->walk([&](Operation *nested) {
    for (Value operand : nested->getOperands())
      if (Operation *owner = operand.getParentBlock()->getParentOp();
          !owner || !op->isAncestor(owner))
        inputs.insert(operand);
  });
  return inputs;
}

bool Trace::isSteady(Value value) {
  if (value.getParentBlock() != &block)
    return true;
  if (auto known = steady.find(value); known != steady.end())
    return known->second;
  Operation *op = value.getDefiningOp();
  bool result = op && llvm::all_of(findInputs(op), [&](Value input) {
                  return isSteady(input);
                });
  return steady[value] = result;
}

LogicalResult Trace::copyAll(ValueRange values, SmallVector<Value> &copies) {
  copies = llvm::map_to_vector(values,
                               [&](Value value) { return copier.copy(value); });
  return failure(llvm::is_contained(copies, Value()));
}

/// Whether the op does nothing, apart from asking after the runtime's state.
static bool isQuiet(Operation *root) {
  return !root->walk([](Operation *op) {
                return isa<HasFailedOp, LocateOp, scf::IfOp>(op) ||
                               (isMemoryEffectFree(op) && !op->getNumRegions())
                           ? WalkResult::advance()
                           : WalkResult::interrupt();
              })
              .wasInterrupted();
}

LogicalResult Trace::visitBranch(scf::IfOp branch) {
  Value condition = copier.copy(branch.getCondition());
  if (!condition)
    return failure();
  auto launchesIn = [](Block *arm) {
    return arm && llvm::any_of(*arm, [](Operation &op) {
             return contains<LaunchOp>(&op);
           });
  };
  bool takesThen = !isFalse(condition) && launchesIn(branch.thenBlock());
  // A launch that only some rounds make would end each chain at once.
  if (takesThen && !branch.elseBlock() && !isSteady(condition))
    return failure();
  // The parts of a fused launch are always right, and may be all that runs.
  if (takesThen && branch.elseBlock() &&
      llvm::count_if(*branch.elseBlock(),
                     [](Operation &op) { return contains<LaunchOp>(&op); }) >
          1 &&
      hasRole(branch, Role::Unfused) && !Guess().of(condition))
    return visit(*branch.elseBlock());
  require(takesThen ? condition : emit.negate(condition));
  Block *taken = takesThen ? branch.thenBlock() : branch.elseBlock();
  SmallVector<Value> results;
  if (taken && (failed(visit(*taken)) ||
                failed(copyAll(taken->back().getOperands(), results))))
    return failure();
  copier.mapping.map(branch.getResults(), results);
  return success();
}

/// What the op gives a remainder by, or 0.
static int64_t getModulus(Operation *op) {
  if (!isa<arith::RemSIOp, arith::RemUIOp, arith::AndIOp, arith::SubIOp>(op))
    return 0;
  int64_t number = getConstantIntValue(op->getOperand(1)).value_or(0);
  if (!isa<arith::SubIOp>(op))
    return !isa<arith::AndIOp>(op) ? number : number == 1 ? 2 : 0;
  auto product = op->getOperand(1).getDefiningOp<arith::MulIOp>();
  Operation *quotient = product ? product.getLhs().getDefiningOp() : nullptr;
  return isa_and_nonnull<arith::FloorDivSIOp, arith::DivSIOp>(quotient) &&
                 quotient->getOperand(0) == op->getOperand(0)
             ? getConstantIntValue(product.getRhs()).value_or(0)
             : 0;
}

void Trace::fixTurn(Operation *op) {
  int64_t count = getModulus(op);
  if (count < 2 || count > maxIterations ||
      !op->getResult(0).getType().isIntOrIndex())
    return;
  Value result = op->getResult(0), turn = copier.copy(result);
  if (!turn || isSteady(turn))
    return;
  Value number = emit.constant(turn.getType(), turns->of(turn));
  require(emit.eq(turn, number));
  copier.mapping.map(result, number);
  period = std::lcm(period, count);
}

LogicalResult Trace::visit(Operation *op) {
  if (isQuiet(op)) {
    if (turns)
      fixTurn(op);
    // A launch that would run with these false also runs with them true.
    op->walk([&](Operation *query) {
      if (isa<HasFailedOp, LocateOp>(query))
        for (Value result : query->getResults())
          copier.mapping.map(result, emit.boolean(false));
    });
    return success();
  }
  if (auto branch = dyn_cast<scf::IfOp>(op))
    return visitBranch(branch);
  SmallVector<Value> operands;
  if (!isa<LaunchOp, RequireOp, cf::AssertOp>(op) ||
      failed(copyAll(op->getOperands(), operands)))
    return failure();
  if (!isa<LaunchOp>(op)) {
    require(operands.front());
    return success();
  }
  launches.push_back(cast<LaunchOp>(emit.clone(*op)));
  launches.back()->setOperands(operands);
  return success(launches.size() <= maxLaunches);
}

LogicalResult Trace::visit(Block &from) {
  return failure(llvm::any_of(from.without_terminator(), [&](Operation &op) {
    return failed(visit(&op));
  }));
}

LogicalResult Trace::visitIteration(Operation *loop,
                                    SmallVector<Value> &carried) {
  copier.mapping.clear();
  Block &first = loop->getRegion(0).front();
  copier.mapping.map(first.getArguments(), carried);
  if (failed(visit(first)))
    return failure();
  SmallVector<Value> passed;
  if (failed(copyAll(first.back().getOperands(), passed)))
    return failure();
  if (auto counted = dyn_cast<scf::ForOp>(loop)) {
    Value counter = carried.front();
    require(arith::CmpIOp::create(emit,
                                  counted.getUnsignedCmp()
                                      ? arith::CmpIPredicate::ult
                                      : arith::CmpIPredicate::slt,
                                  counter, counted.getUpperBound()));
    carried = {emit.add(counter, counted.getStep())};
    carried.append(passed);
    return success();
  }
  require(passed.front());
  Block &second = loop->getRegion(1).front();
  copier.mapping.map(second.getArguments(), ArrayRef(passed).drop_front());
  return failure(failed(visit(second)) ||
                 failed(copyAll(second.back().getOperands(), carried)));
}

std::unique_ptr<Trace> Trace::ofLoop(Operation *loop, bool takesTurns) {
  std::unique_ptr<Trace> trace(new Trace(
      loop->getLoc(), [=](Operation *op) { return loop->isAncestor(op); }));
  SmallVector<OpOperand *> inits(
      llvm::make_pointer_range(loop->getOpOperands()));
  // The upper bound and the step are no state.
  if (isa<scf::ForOp>(loop))
    inits.erase(inits.begin() + 1, inits.begin() + 3);
  auto isBuffer = [](Value value) {
    return isa<BaseMemRefType>(value.getType());
  };
  if (takesTurns)
    trace->turns.emplace();
  SmallVector<Value> first;
  for (OpOperand *init : inits) {
    if (isBuffer(init->get())) {
      first.push_back(trace->copier.copy(init->get()));
      continue;
    }
    trace->firstState.push_back(init);
    first.push_back(
        trace->block.addArgument(init->get().getType(), loop->getLoc()));
    if (takesTurns && init->get().getType().isIntOrIndex())
      trace->turns->assume(first.back(),
                           getConstantIntValue(init->get()).value_or(0));
  }
  auto isBack = [&](Value now, Value before) {
    return !isBuffer(now) || stripCasts(now) == stripCasts(before);
  };
  SmallVector<Value> carried = first;
  for (int64_t count = 0;
       count < maxIterations && succeeded(trace->visitIteration(loop, carried));
       ++count) {
    if (takesTurns && trace->period == 1)
      break;
    if (!llvm::all_of_zip(carried, first, isBack) ||
        (count + 1) % trace->period)
      continue;
    llvm::erase_if(carried, isBuffer);
    trace->nextState = carried;
    return trace;
  }
  return nullptr;
}

std::unique_ptr<Trace> Trace::ofRun(ArrayRef<Operation *> ops) {
  Block *parent = ops.front()->getBlock();
  std::unique_ptr<Trace> trace(
      new Trace(ops.front()->getLoc(),
                [parent, run = DenseSet<Operation *>(llvm::from_range, ops)](
                    Operation *op) {
                  return run.contains(parent->findAncestorOpInBlock(*op));
                }));
  if (llvm::any_of(ops,
                   [&](Operation *op) { return failed(trace->visit(op)); }))
    return nullptr;
  return trace;
}

Value Replay::get(Value value) {
  assert(trace.isSteady(value) && "it needs a round");
  return get(value, before, steady);
}

Value Replay::get(Value value, Emitter &emit, IRMapping &round) {
  bool isSteady = trace.isSteady(value);
  IRMapping &known = isSteady ? steady : round;
  Operation *op = value.getDefiningOp();
  if (known.contains(value) || !op || !trace.holds(op))
    return known.lookupOrDefault(value);
  IRMapping inputs;
  for (Value input : findInputs(op))
    inputs.map(input, get(input, emit, round));
  known.map(op->getResults(),
            (isSteady ? before : emit).clone(*op, inputs)->getResults());
  return known.lookup(value);
}
