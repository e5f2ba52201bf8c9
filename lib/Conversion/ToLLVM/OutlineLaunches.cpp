//===- OutlineLaunches.cpp - Keeping long host functions cheap ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Conversion/ToLLVM/OutlineLaunches.h"

#include "Analysis/Fingerprint.h"
#include "Dialect/Divisions.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/IRMapping.h"

#include <map>

using namespace mlir;
using namespace mlir::offload;

/// A function with no more launches than this stays whole.
constexpr int64_t maxInline = 32;
/// A branch among no more versions than this moves as one.
constexpr int64_t maxVersions = 4;

static int64_t countLaunches(Operation *root) {
  int64_t count = 0;
  root->walk([&](LaunchOp) { ++count; });
  return count;
}

/// Whether it can run again later, with the same result.
static bool isArithmetic(Operation *op) {
  return !op->getNumRegions() && !op->hasTrait<OpTrait::IsTerminator>() &&
         (isa_and_nonnull<arith::ArithDialect>(op->getDialect()) ||
          isa<memref::DimOp, memref::ExtractStridedMetadataOp, DisjointOp>(
              op)) &&
         isMemoryEffectFree(op) && !mayTrap(op);
}

/// Whether the op is of the kinds that surround a launch, and has no results.
static bool isMovable(Operation *root) {
  return !root->getNumResults() && !root->hasTrait<OpTrait::IsTerminator>() &&
         !root->walk([](Operation *op) {
                return isArithmetic(op) ||
                               isa<LaunchOp, RequireOp, ToOp, FromOp, ReclaimOp,
                                   scf::IfOp, scf::YieldOp>(op)
                           ? WalkResult::advance()
                           : WalkResult::interrupt();
              })
              .wasInterrupted() &&
         countLaunches(root) <= maxVersions;
}

namespace {

class Outliner {
public:
  explicit Outliner(ModuleOp module) : symbols(module) {}
  void visit(Block &block);

  SmallVector<func::CallOp> calls;

private:
  void outline(ArrayRef<Operation *> ops, ArrayRef<Operation *> arithmetic);

  SymbolTable symbols;
};

} // namespace

/// Copies what `ops` need of the arithmetic that lies among them. What is left
/// unused goes with the next simplification.
void Outliner::outline(ArrayRef<Operation *> ops,
                       ArrayRef<Operation *> arithmetic) {
  Emitter emit(ops.back());
  auto function = func::FuncOp::create(
      emit.getLoc(), "offload_launch_" + std::to_string(calls.size()),
      emit.getFunctionType({}, {}));
  function.setPrivate();
  function->setAttr("passthrough", emit.getStrArrayAttr({"noinline"}));
  symbols.insert(function);
  Block *body = function.addEntryBlock();
  auto call = func::CallOp::create(emit, function, ValueRange());
  emit.setInsertionPointToEnd(body);
  Operation *end = func::ReturnOp::create(emit);
  for (Operation *op : ops)
    op->moveBefore(end);

  SmallVector<Value> operands;
  auto addParameter = [&](Value value) -> Value {
    operands.push_back(value);
    return body->addArgument(value.getType(), value.getLoc());
  };
  auto isOutside = [&](Value value) {
    return !function.getBody().isAncestor(value.getParentRegion());
  };
  // A launch's scalars are likely to be all that differs from the next.
  IRMapping scalars;
  function.walk([&](LaunchOp launch) {
    for (OpOperand &arg : launch.getArgsMutable()) {
      if (!isOutside(arg.get()) || isa<MemRefType>(arg.get().getType()))
        continue;
      if (!scalars.contains(arg.get()))
        scalars.map(arg.get(), addParameter(arg.get()));
      arg.set(scalars.lookup(arg.get()));
    }
  });

  IRMapping mapping;
  DenseSet<Operation *> isNear(arithmetic.begin(), arithmetic.end());
  SmallVector<Operation *> pending = llvm::to_vector(ops);
  while (!pending.empty()) {
    pending.pop_back_val()->walk([&](Operation *op) {
      for (OpOperand &use : op->getOpOperands()) {
        Value value = use.get();
        if (!isOutside(value))
          continue;
        Operation *source = value.getDefiningOp();
        if (!mapping.contains(value) && source &&
            (isNear.contains(source) || isa<arith::ConstantOp>(source))) {
          Operation *copy = source->clone();
          body->push_front(copy);
          mapping.map(source->getResults(), copy->getResults());
          pending.push_back(copy);
        } else if (!mapping.contains(value)) {
          mapping.map(value, addParameter(value));
        }
        use.set(mapping.lookup(value));
      }
    });
  }
  // Constants from further away have no operands, and stay first.
  for (Operation *source : arithmetic)
    if (Value copy = mapping.lookupOrNull(source->getResult(0)))
      copy.getDefiningOp()->moveBefore(ops.front());
  call.getOperandsMutable().assign(operands);
  function.setType(emit.getFunctionType(body->getArgumentTypes(), {}));
  calls.push_back(call);
}

void Outliner::visit(Block &block) {
  SmallVector<Operation *> ops, arithmetic;
  for (Operation &op : llvm::make_early_inc_range(block)) {
    if (isArithmetic(&op)) {
      arithmetic.push_back(&op);
      continue;
    }
    if (isMovable(&op)) {
      ops.push_back(&op);
      if (!countLaunches(&op))
        continue;
      outline(ops, arithmetic);
    } else {
      for (Region &region : op.getRegions())
        for (Block &inner : region)
          visit(inner);
    }
    ops.clear();
    arithmetic.clear();
  }
}

SmallVector<func::CallOp> offload::outlineLaunches(ModuleOp module) {
  Outliner outliner(module);
  for (auto function : llvm::to_vector(module.getOps<func::FuncOp>()))
    if (countLaunches(function) > maxInline)
      for (Block &block : function.getBody())
        outliner.visit(block);
  return std::move(outliner.calls);
}

void offload::mergeOutlined(ModuleOp module, ArrayRef<func::CallOp> calls) {
  if (calls.empty())
    return;
  SymbolTable symbols(module);
  std::map<Fingerprint, func::FuncOp> kinds;
  for (func::CallOp call : calls) {
    auto function = symbols.lookup<func::FuncOp>(call.getCallee());
    Block &body = function.front();
    function.walk([&](LLVM::AddressOfOp address) {
      address.replaceAllUsesWith(
          Value(body.addArgument(address.getType(), address.getLoc())));
      address->moveBefore(call);
      call.getOperandsMutable().append(address.getResult());
    });
    function.setType(
        FunctionType::get(module.getContext(), body.getArgumentTypes(), {}));
    auto [first, isNew] = kinds.try_emplace(getFingerprint(function), function);
    if (isNew)
      continue;
    call.setCallee(first->second.getName());
    symbols.erase(function);
  }
}
