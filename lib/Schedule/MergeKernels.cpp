//===- MergeKernels.cpp - Compile identical kernels once ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Analysis/Fingerprint.h"
#include "Dialect/Divisions.h"
#include "Schedule/Step.h"

#include <map>

namespace mlir::offload {
#define GEN_PASS_DEF_MERGEKERNELSPASS
#include "offload/Transforms/Passes.h.inc"
} // namespace mlir::offload

using namespace mlir;
using namespace mlir::offload;

/// Whether the op's code may name its place in the source.
static bool reports(Operation *op) {
  return isa<InBoundsOp, RequireOp>(op) || mayTrap(op);
}

namespace {
struct MergeKernels : offload::impl::MergeKernelsPassBase<MergeKernels> {
  void runOnOperation() override {
    std::map<Fingerprint, KernelOp> firsts;
    for (auto &[kernel, launches] : collectKernels(getOperation())) {
      if (launches.empty() || getMark<TwinAttr>(kernel) ||
          getMark<MappingsAttr>(kernel))
        continue;
      if (failed(requireStage(kernel, Stage::Lowered)))
        return signalPassFailure();
      auto [first, isNew] =
          firsts.try_emplace(getFingerprint(kernel, reports), kernel);
      if (isNew)
        continue;
      setMark(kernel,
              TwinAttr::get(&getContext(), SymbolRefAttr::get(first->second)));
      ++numMerged;
    }
  }
};
} // namespace
