//===- ExpandLaunches.cpp - Expand into to, launch and from ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Safety/Simplify.h"

namespace mlir::offload {
#define GEN_PASS_DEF_EXPANDLAUNCHESPASS
#include "offload/Transforms/Passes.h.inc"
} // namespace mlir::offload

using namespace mlir;
using namespace mlir::offload;

/// A buffer of the launch, and its name for messages.
using Named = std::pair<Value, StringAttr>;

static void surround(Operation *launch, Value device, ArrayRef<Named> inputs,
                     ArrayRef<Named> outputs) {
  Emitter emit(launch);
  auto transfer = [&](auto type, ArrayRef<Named> buffers, bool skipsCopy) {
    if (buffers.empty())
      return;
    Operation *op = decltype(type)::create(
        emit, llvm::to_vector(llvm::make_first_range(buffers)), device,
        skipsCopy);
    setMark(op, emit.getAttr<ImpliedAttr>(
                    llvm::to_vector(llvm::make_second_range(buffers))));
  };
  transfer(ToOp(), llvm::to_vector(llvm::concat<const Named>(inputs, outputs)),
           false);
  emit.setInsertionPointAfter(launch);
  transfer(FromOp(), inputs, /*skipsCopy=*/true);
  transfer(FromOp(), outputs, /*skipsCopy=*/false);
}

static void expand(LaunchOp launch, KernelOp kernel) {
  if (launch.getResident() || hasRole(launch, Role::Cached))
    return;
  launch.setResident(true);
  Emitter emit(launch);
  // A launch of no threads moves nothing.
  Value runs = emit.boolean(true);
  for (Value count : launch.getThreads())
    runs = emit.both(runs, emit.gt(count, 0));
  if (!isTrue(runs))
    launch->moveBefore(scf::IfOp::create(emit, runs, false).thenYield());

  SmallVector<Named> inputs, outputs;
  for (auto [index, arg, type] :
       llvm::enumerate(launch.getArgs(), kernel.getArgumentTypes()))
    if (getBufferType(type))
      (isa<RegionType>(type) ? outputs : inputs)
          .emplace_back(arg,
                        emit.getStringAttr(kernel.getParameterName(index)));
  surround(launch, launch.getDevice(), inputs, outputs);
}

static void expandExternal(LaunchExternalOp launch) {
  if (hasRole(launch, Role::Expanded) || hasRole(launch, Role::Cached))
    return;
  Builder builder(launch);
  addRole(launch, Role::Expanded);
  SmallVector<Named> inputs, outputs;
  unsigned numInputs = launch.getInputs().size();
  for (auto [index, arg] : llvm::enumerate(launch->getOperands()))
    if (isa<MemRefType>(arg.getType()))
      (index < numInputs ? inputs : outputs)
          .emplace_back(arg, builder.getStringAttr("arg" + Twine(index)));
  surround(launch, launch.getDevice(), inputs, outputs);
}

namespace {
struct ExpandLaunches : offload::impl::ExpandLaunchesPassBase<ExpandLaunches> {
  void runOnOperation() override {
    for (auto &[kernel, launches] : collectKernels(getOperation()))
      for (LaunchOp launch : launches)
        expand(launch, kernel);
    getOperation().walk(expandExternal);
  }
};
} // namespace
