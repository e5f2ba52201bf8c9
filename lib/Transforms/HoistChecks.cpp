//===- HoistChecks.cpp - Move bounds checks out of kernels ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Analysis/Bounds.h"
#include "Transforms/PassDetail.h"

namespace mlir::offload {
#define GEN_PASS_DEF_HOISTCHECKSPASS
#include "offload/Transforms/Passes.h.inc"
} // namespace mlir::offload

using namespace mlir;
using namespace mlir::offload;

/// On the version of a kernel that a launch falls back to, and on the other.
constexpr StringLiteral versioned = "offload.versioned";

namespace {

struct HoistChecks : offload::impl::HoistChecksPassBase<HoistChecks> {
  void runOnOperation() override {
    SymbolTable symbols(getOperation());
    for (auto &[kernel, launches] : collectKernels(getOperation())) {
      if (failed(requireMark(kernel, mark::lowered, "offload-lower-views")))
        return signalPassFailure();
      if (!kernel->hasAttr(versioned))
        hoist(kernel, launches, symbols);
    }
  }

  void hoist(KernelOp kernel, ArrayRef<LaunchOp> launches,
             SymbolTable &symbols);
};

} // namespace

/// The buffers whose innermost stride the type leaves open.
static SmallVector<unsigned> findOpenStrides(KernelOp kernel) {
  SmallVector<unsigned> open;
  for (auto [index, parameter] : llvm::enumerate(kernel.getParameters())) {
    MemRefType type = getBufferType(parameter.getType());
    if (type && type.getRank() && !parameter.use_empty() &&
        ShapedType::isDynamic(type.getStridesAndOffset().first.back()))
      open.push_back(index);
  }
  return open;
}

void HoistChecks::hoist(KernelOp kernel, ArrayRef<LaunchOp> launches,
                        SymbolTable &symbols) {
  bool listsAreWhole = llvm::none_of(
      launches, [](LaunchOp launch) { return launch.getPartial(); });
  SmallVector<InBoundsOp> needless, exact, guarded;
  SmallVector<Value> results;
  LaunchBounds bounds(kernel);
  Value guard = bounds.getEmitter().boolean(true);
  kernel.walk([&](InBoundsOp check) {
    auto say = [&](auto remark, StringRef outcome) {
      remark(check.getLoc(), "bounds",
             "the bounds check of " + check.getSubject() + " " + outcome);
    };
    Value passes = bounds.prove(check);
    if (isTrue(passes)) {
      ++numProved;
      say(remarkDone, "is proved");
      needless.push_back(check);
    } else if (auto extremes = bounds.findExtremes(check, listsAreWhole)) {
      ++numHoisted;
      say(remarkDone, "is made at the launch");
      exact.push_back(check);
      results.append({extremes->passes, extremes->index, extremes->size});
    } else if (!isFalse(passes)) {
      ++numHoisted;
      say(remarkDone,
          "is made at the launch, and in the kernel only if that fails");
      guarded.push_back(check);
      guard = bounds.getEmitter().both(guard, passes);
    } else {
      ++numLeft;
      say(remarkMissed, "stays in the kernel: the host cannot bound the index");
    }
  });
  results.push_back(guard);

  SmallVector<unsigned> open = findOpenStrides(kernel);
  SmallVector<Value> conditions;
  for (LaunchOp launch : launches) {
    SmallVector<Value> values = bounds.instantiate(results, launch);
    Emitter emit(launch);
    for (auto [i, check] : llvm::enumerate(exact))
      RequireOp::create(emit, CallSiteLoc::get(check.getLoc(), launch.getLoc()),
                        values[3 * i], describeFailure(check),
                        ArrayRef(values).slice(3 * i + 1, 2));
    Value condition = values.back();
    for (unsigned index : open) {
      Value buffer = launch.getArgs()[index];
      int64_t last = cast<MemRefType>(buffer.getType()).getRank() - 1;
      condition = emit.both(condition, emit.eq(emit.stride(buffer, last), 1));
    }
    conditions.push_back(condition);
  }
  for (InBoundsOp check : llvm::concat<InBoundsOp>(needless, exact))
    check.erase();

  Builder builder(kernel);
  kernel->setAttr(versioned, builder.getUnitAttr());
  if ((!guarded.empty() || !open.empty()) &&
      !llvm::all_of(conditions, isFalse)) {
    IRMapping mapping;
    KernelOp fast = addVersion(kernel, "_fast", symbols, mapping);
    for (InBoundsOp check : guarded)
      mapping.lookup(check.getOperation())->erase();
    for (unsigned index : open)
      fast.setArgAttr(index, mark::unitStride, builder.getUnitAttr());
    simplify(fast);
    if (!guarded.empty())
      kernel->setAttr(mark::fallback, builder.getUnitAttr());
    for (auto [launch, condition] : llvm::zip(launches, conditions))
      choose(launch, condition, fast);
  }
  simplify(kernel);
}
