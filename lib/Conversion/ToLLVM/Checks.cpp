//===- Checks.cpp - Checks in device functions ----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Conversion/ToLLVM/Checks.h"

#include "ABI/ABI.h"
#include "ABI/OmpTarget.h"
#include "Analysis/Formats.h"
#include "Conversion/Common/Constants.h"
#include "Conversion/Common/DeviceModule.h"
#include "Conversion/Common/Words.h"
#include "Dialect/Divisions.h"
#include "Schedule/Step.h"

using namespace mlir;
using namespace mlir::offload;
using offloadrt::abi::State;

/// Checks that share a branch, in their order.
using Group = SmallVector<Operation *, 4>;

/// A block that takes a text, its length and four values, and ends the thread.
static Block *createFaultBlock(FunctionOpInterface function, Value state) {
  Emitter emit(function.getLoc(), function.getContext());
  Type i8 = emit.getI8Type(), i32 = emit.getI32Type(), i64 = emit.getI64Type();
  Region &body = function.getFunctionBody();
  auto addBlock = [&](ArrayRef<Type> types) {
    return emit.createBlock(&body, body.end(), types,
                            SmallVector<Location>(types.size(), emit.getLoc()));
  };
  Block *claim = addBlock({getPointerType(emit), i64, i64, i64, i64, i64});
  Block *record = addBlock({}), *copy = addBlock(i64), *again = addBlock({}),
        *exit = addBlock({});
  if (isa<gpu::GPUFuncOp>(*function))
    gpu::ReturnOp::create(emit);
  else
    func::ReturnOp::create(emit);

  emit.setInsertionPointToEnd(claim);
  // Each function of a kernel has a name that ends in the kernel's symbol.
  std::string symbol =
      function.getName().substr(function.getName().find("kernel")).str();
  Value swap = LLVM::AtomicCmpXchgOp::create(
      emit, state, emit.constant(i32, 0),
      emit.constant(i32, offloadrt::abi::getFaultCode(symbol.c_str())),
      LLVM::AtomicOrdering::monotonic, LLVM::AtomicOrdering::monotonic);
  cf::CondBranchOp::create(emit, LLVM::ExtractValueOp::create(emit, swap, 1),
                           record, exit);

  emit.setInsertionPointToEnd(record);
  for (auto [index, value] :
       llvm::enumerate(claim->getArguments().drop_front(2)))
    LLVM::StoreOp::create(
        emit, value,
        advance(emit, state, int64_t(offsetof(State, values) + 8 * index)));
  cf::BranchOp::create(emit, copy, emit.constant(i64, 0));

  // The accesses are volatile so that the loop stays as small as it is.
  emit.setInsertionPointToEnd(copy);
  Value at = copy->getArgument(0), next = emit.add(at, 1);
  Value byte =
      LLVM::LoadOp::create(emit, i8, advance(emit, claim->getArgument(0), at));
  LLVM::StoreOp::create(
      emit, byte,
      advance(emit, state, emit.add(at, int64_t(offsetof(State, text)))),
      /*alignment=*/0, /*isVolatile=*/true);
  cf::CondBranchOp::create(emit, emit.lt(next, claim->getArgument(1)), again,
                           exit);
  // Upstream loses the annotation of a conditional branch.
  emit.setInsertionPointToEnd(again);
  setUnrolling(cf::BranchOp::create(emit, copy, next), 1);
  return claim;
}

/// Moves what the check needs above `first`, if all of that can run anywhere.
static bool raiseOperands(Operation *check, Operation *first,
                          DenseSet<Operation *> &between) {
  SetVector<Operation *> needed;
  needed.insert(check);
  for (size_t next = 0; next < needed.size(); ++next)
    for (Value operand : needed[next]->getOperands())
      if (Operation *op = operand.getDefiningOp(); between.contains(op)) {
        if (!canSpeculate(op))
          return false;
        needed.insert(op);
      }
  for (Operation &op : llvm::make_early_inc_range(
           llvm::make_range(first->getIterator(), check->getIterator())))
    if (needed.contains(&op)) {
      op.moveBefore(first);
      between.erase(&op);
    }
  return true;
}

/// A check may pass loads, since nothing shows whether they have happened.
static void findGroups(Block &block, SmallVectorImpl<Group> &groups) {
  constexpr size_t maxChecks = 16, maxDistance = 400;
  bool isOpen = false;
  DenseSet<Operation *> between;
  for (Operation &op : block) {
    if (!isa<InBoundsOp, RequireOp>(op)) {
      isOpen &= between.size() < maxDistance && !op.getNumRegions() &&
                (isa<memref::LoadOp, vector::LoadOp>(op) || isPure(&op));
      if (isOpen)
        between.insert(&op);
    } else if (isOpen && groups.back().size() < maxChecks &&
               raiseOperands(&op, groups.back().front(), between)) {
      groups.back().push_back(&op);
    } else {
      groups.push_back({&op});
      between.clear();
      isOpen = true;
    }
  }
}

static Value emitPasses(Emitter &emit, Operation *op) {
  auto check = dyn_cast<InBoundsOp>(op);
  if (!check)
    return cast<RequireOp>(op).getCondition();
  return arith::CmpIOp::create(emit, arith::CmpIPredicate::ult,
                               check.getIndex(), emit.max(check.getSize(), 0));
}

/// What the fault block takes.
static SmallVector<Value> emitRecord(Emitter &emit, Operation *op,
                                     Constants &constants) {
  std::string message;
  SmallVector<Value> values;
  if (auto check = dyn_cast<InBoundsOp>(op)) {
    message = describeFailure(check);
    values = op->getOperands();
  } else {
    message = cast<RequireOp>(op).getMessage();
    values = cast<RequireOp>(op).getValues();
  }
  constexpr size_t half =
      (offloadrt::abi::groupTickets - offsetof(State, text)) / 2 - 1;
  std::string text =
      StringRef(describeLocation(op->getLoc())).take_back(half).str() + '\0' +
      message.substr(0, half);
  values.resize(4, emit.index(0));
  SmallVector<Value> record = {
      constants.getString(emit, text),
      emit.constant(emit.getI64Type(), int64_t(text.size() + 1))};
  for (Value value : values)
    record.push_back(emit.convert(value, emit.getI64Type()));
  return record;
}

static void lowerGroup(const Group &group, Block *fault, Constants &constants) {
  Emitter emit(group.front());
  auto passes = llvm::map_to_vector(
      group, [&](Operation *check) { return emitPasses(emit, check); });
  // Unlike `and`, a select ignores what an earlier failure has made poison.
  Value all = passes.front();
  for (Value next : llvm::drop_begin(passes))
    all = emit.select(all, next, emit.boolean(false));

  Block *block = group.front()->getBlock(),
        *rest = block->splitBlock(group.front()),
        *failed = emit.createBlock(fault);
  SmallVector<Value> record = emitRecord(emit, group.back(), constants);
  for (size_t index : llvm::reverse(llvm::seq(group.size() - 1)))
    for (auto [later, own] :
         llvm::zip(record, emitRecord(emit, group[index], constants)))
      later = LLVM::SelectOp::create(emit, passes[index], later, own);
  cf::BranchOp::create(emit, fault, record);
  for (Operation *check : group)
    check->erase();
  emit.setInsertionPointToEnd(block);
  cf::CondBranchOp::create(emit, all, rest, failed)
      .setBranchWeights(ArrayRef<int32_t>{1 << 20, 1});
}

void offload::lowerChecks(Operation *deviceModule, bool forOmpTarget) {
  Constants constants(deviceModule);
  for (auto function :
       deviceModule->getRegion(0).getOps<FunctionOpInterface>()) {
    SmallVector<Group> groups;
    for (Block &block : function.getFunctionBody())
      findGroups(block, groups);
    if (groups.empty())
      continue;
    bool endsInDynPtr = forOmpTarget && hasRole(function, Role::Entry) &&
                        !offloadrt::omptarget::dynPtrIsFirst;
    Block *fault = createFaultBlock(
        function, function.getArguments().drop_back(endsInDynPtr).back());
    for (const Group &group : llvm::reverse(groups))
      lowerGroup(group, fault, constants);
  }
}
