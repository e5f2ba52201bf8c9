//===- Stages.h - The pipeline in stages that can be shown ------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_DRIVER_STAGES_H
#define OFFLOAD_LIB_DRIVER_STAGES_H

#include "Target/Target.h"
#include "offload/Pipelines/Pipelines.h"

#include "llvm/Support/Error.h"

namespace mlir::offload {

struct PipelineStage {
  /// These two name its file, which released programs look for.
  StringRef number, name;
  std::function<void(OpPassManager &)> build;
};

/// The stages refer to `options`.
std::vector<PipelineStage> getStages(const PipelineOptions &options);

/// Returns why the options make no sense, or nothing if they do.
std::string findProblem(const PipelineOptions &options);

/// The options' targets, with this machine's in place of `native`.
NativeTargets resolveTargets(const PipelineOptions &options);

/// The kind of processor that the host code is for.
StringRef getHost(const PipelineOptions &options);

/// These take the text of `--offload-pipeline`'s options.
llvm::Expected<PipelineOptions> parseOptions(StringRef text);
void buildPipelineFromText(OpPassManager &pm, StringRef text);

} // namespace mlir::offload

#endif // OFFLOAD_LIB_DRIVER_STAGES_H
