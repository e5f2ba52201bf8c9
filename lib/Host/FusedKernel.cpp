//===- FusedKernel.cpp - One kernel that does the work of several ---------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Host/FusedKernel.h"

#include "Analysis/Accesses.h"
#include "Analysis/Overwrites.h"

using namespace mlir;
using namespace mlir::offload;

/// Whether only these launches can see the buffer's contents.
static bool isTemporary(Value buffer, ArrayRef<FusionMember> members) {
  if (!isa_and_nonnull<memref::AllocOp, memref::AllocaOp>(
          buffer.getDefiningOp()))
    return false;
  bool seen = false;
  forEachUseOfViews(buffer, [&](OpOperand &use) {
    // A test that the allocation succeeded reads nothing.
    if (isa<memref::ExtractAlignedPointerAsIndexOp>(use.getOwner()) &&
        llvm::all_of(use.getOwner()->getUsers(), llvm::IsaPred<arith::CmpIOp>))
      return;
    seen |= !isa<memref::CastOp, memref::DimOp, memref::DeallocOp>(
                use.getOwner()) &&
            llvm::none_of(members, [&](const FusionMember &member) {
              return member.launch == use.getOwner();
            });
  });
  return !seen;
}

namespace {

class Fuser {
public:
  explicit Fuser(ArrayRef<FusionMember> members)
      : members(members), emit(KernelOp(members[0].kernel).getLoc(),
                               members[0].kernel->getContext()) {}

  FusedKernel run();

private:
  struct Output {
    Value arg;
    RegionType type;
    Location loc;
    BlockArgument region = {}, element = {};
  };

  void addTotals(FusionMember member);
  void addMember(FusionMember member);
  void keepInRegister(Output &output);

  ArrayRef<FusionMember> members;
  Emitter emit;
  FusedKernel fused;
  llvm::MapVector<Value, Output> outputs;
  DenseMap<std::pair<Value, Type>, Value> inputs;
  /// The regions of reductions and their views, by their arguments.
  DenseMap<Value, std::pair<Value, Value>> totals;
  ViewOp view;
  SmallVector<Value> indices;
};

} // namespace

/// They keep their order, which gives a combiner's results theirs.
void Fuser::addTotals(FusionMember member) {
  auto bindings = member.view.getBindings();
  for (auto [parameter, arg] :
       llvm::zip(member.kernel.getParameters(), member.launch.getArgs())) {
    if (!isTotal(parameter.getType()))
      continue;
    const ViewOp::Binding &binding = *llvm::find_if(
        bindings, [own = parameter](auto each) { return each.region == own; });
    Value region = fused.kernel.getBody().addArgument(parameter.getType(),
                                                      parameter.getLoc());
    view.getSourcesMutable().append(region);
    totals[arg] = {region, view.getBody()->addArgument(binding.view.getType(),
                                                       parameter.getLoc())};
    fused.args.push_back(arg);
    fused.totals.push_back(arg);
  }
}

void Fuser::addMember(FusionMember member) {
  IRMapping mapping;
  DenseMap<Value, Output *> owned;
  for (auto [parameter, arg] :
       llvm::zip(member.kernel.getParameters(), member.launch.getArgs())) {
    if (auto *output = outputs.find(stripCasts(arg)); output != outputs.end()) {
      owned[parameter] = &output->second;
      mapping.map(parameter, output->second.region);
      continue;
    }
    if (isTotal(parameter.getType())) {
      mapping.map(parameter, totals.lookup(arg).first);
      continue;
    }
    Value &input = inputs[{stripCasts(arg), parameter.getType()}];
    if (!input) {
      input = fused.kernel.getBody().addArgument(parameter.getType(),
                                                 parameter.getLoc());
      fused.args.push_back(arg);
      if (isa<MemRefType>(arg.getType()))
        fused.read.push_back(arg);
    }
    mapping.map(parameter, input);
  }
  for (const ViewOp::Binding &binding : member.view.getBindings()) {
    unsigned position = cast<BlockArgument>(binding.region).getArgNumber();
    mapping.map(binding.view,
                isTotal(binding.region.getType())
                    ? totals.lookup(member.launch.getArgs()[position]).second
                    : owned[binding.region]->element);
    mapping.map(binding.indices,
                ArrayRef(indices).take_back(isTotal(binding.region.getType())
                                                ? binding.indices.size()
                                                : indices.size()));
  }

  for (Operation &op : member.kernel.front().without_terminator()) {
    if (&op != member.view)
      emit.clone(op, mapping);
    else
      for (Operation &inner : member.view.getBody()->without_terminator())
        emit.clone(inner, mapping);
  }
  // What was an input is now a region, and a load of it is a load of the view.
  for (auto &[buffer, output] : outputs) {
    for (Operation *user :
         llvm::make_early_inc_range(output.region.getUsers())) {
      IRRewriter rewriter(user);
      if (isa<memref::LoadOp>(user))
        rewriter.replaceOpWithNewOp<memref::LoadOp>(user, output.element,
                                                    ValueRange());
      else if (isa<memref::DimOp>(user))
        rewriter.replaceOpWithNewOp<DimOp>(
            user, output.region, *getConstantIntValue(user->getOperand(1)));
    }
  }
}

/// Makes the element a variable, loaded at most once and stored once.
void Fuser::keepInRegister(Output &output) {
  Block &body = *view.getBody();
  bool overwritten = findFirstUse(output.element, body) == FirstUse::Written;
  bool alwaysStored =
      overwritten ||
      llvm::any_of(output.element.getUsers(), [&](Operation *user) {
        return isa<memref::StoreOp>(user) && user->getBlock() == &body;
      });
  if (!alwaysStored)
    return;
  emit.setInsertionPointToStart(&body);
  Value variable = memref::AllocaOp::create(
      emit, cast<MemRefType>(output.element.getType()));
  output.element.replaceAllUsesWith(variable);
  if (!overwritten)
    emit.store(emit.load(output.element), variable);
  // The first region stays, since it gives the threads their indices.
  bool isFirst = output.element.getArgNumber() == 0;
  bool needed = !overwritten || !output.region.hasOneUse() ||
                !isTemporary(stripCasts(output.arg), members) ||
                (isFirst && totals.empty());
  fused.numDropped += !needed;
  emit.setInsertionPoint(body.getTerminator());
  if (needed)
    emit.store(emit.load(variable), output.element);
  else if (!isFirst)
    output.arg = {};
}

FusedKernel Fuser::run() {
  // The last member's regions come first: they are the least likely to be
  // dropped, and the first one binds the indices.
  for (FusionMember member : llvm::reverse(members))
    for (auto [parameter, arg] :
         llvm::zip(member.kernel.getParameters(), member.launch.getArgs()))
      if (auto type = dyn_cast<RegionType>(parameter.getType());
          type && !isTotal(type))
        outputs.insert(
            {stripCasts(arg), Output{arg, type, parameter.getLoc()}});

  fused.kernel = KernelOp::create(emit, "fused", TypeRange());
  emit.setInsertionPointToEnd(&fused.kernel.front());
  view = ViewOp::create(emit, TypeRange(), ValueRange());
  ReturnOp::create(emit);
  Block *body = emit.createBlock(&view.getThenRegion());
  for (auto &[buffer, output] : outputs) {
    output.region = fused.kernel.getBody().addArgument(output.type, output.loc);
    view.getSourcesMutable().append(output.region);
    output.element = body->addArgument(
        MemRefType::get({}, output.type.getBuffer().getElementType()),
        output.loc);
    while (int64_t(indices.size()) < output.type.getRank())
      indices.push_back(body->addArgument(emit.getIndexType(), emit.getLoc()));
    fused.args.push_back(output.arg);
    fused.written.push_back(output.arg);
  }
  for (const FusionMember &member : members)
    addTotals(member);
  emit.setInsertionPoint(YieldOp::create(emit));
  for (const FusionMember &member : members)
    addMember(member);
  for (auto &[buffer, output] : outputs)
    keepInRegister(output);

  for (auto &[buffer, output] : llvm::reverse(outputs)) {
    if (output.arg)
      continue;
    unsigned position = output.region.getArgNumber();
    body->eraseArgument(output.element.getArgNumber());
    view.getSourcesMutable().erase(position);
    fused.kernel.getBody().eraseArgument(position);
    fused.args.erase(fused.args.begin() + position);
  }
  fused.kernel.setType(
      emit.getFunctionType(fused.kernel.getBody().getArgumentTypes(), {}));
  return fused;
}

FusedKernel offload::buildFusedKernel(ArrayRef<FusionMember> members) {
  return Fuser(members).run();
}
