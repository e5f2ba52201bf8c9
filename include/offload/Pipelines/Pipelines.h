//===- Pipelines.h - The whole lowering, for a client -----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_PIPELINES_PIPELINES_H
#define OFFLOAD_PIPELINES_PIPELINES_H

#include "mlir/Pass/PassManager.h"

namespace mlir::offload {

struct PipelineOptions {
  /// Architectures such as "sm_90", "gfx90a" and "cpu". "native" is this
  /// machine's GPU, or else its CPU.
  std::vector<std::string> targets = {"cpu"};
  /// "stream" or "omptarget".
  std::string runtime = "stream";
  /// 0 transfers around every launch. 1 places transfers, 2 also tunes kernels,
  /// and 3 also fuses them.
  unsigned optLevel = 3;
  /// Optimisations to leave out, by the names in docs/performance.md.
  std::vector<std::string> disabled;
  /// Make kernels of parallel loops, `linalg` ops and `gpu` launches.
  bool automatic = false;
  /// Loops with fewer iterations than this stay on the host.
  uint64_t autoThreshold = 1 << 15;
  /// Add line tables.
  bool debug = false;
  /// Find races and stale data at run time, on the CPU.
  bool sanitize = false;
  bool boundsChecks = true;
  /// If false, the CPU code must be linked with the host's, as the JIT does.
  bool linkCPU = true;
  /// For tests: the CPU runs the code that a GPU would.
  bool emulateGPU = false;
  /// If not empty, the prefix of files that keep each image's code.
  std::string saveTemps;
  /// The processor that runs the host code: "x86-64" or "aarch64". By default,
  /// that of the CPU targets, or else this machine's.
  std::string host;
  /// Keep several schedules of each kernel, for the runtime to time.
  bool autotune = false;
  /// If not empty, a file in which the runtime has recorded the fastest ones.
  std::string tuning;
  /// Let kernels fuse a product and a sum, as if each had `fastmath<contract>`.
  bool contract = false;
  /// Let matrix units round the `f32` factors of a product to TF32.
  bool tf32 = false;
};

/// Adds the passes that take a module to the LLVM dialect, with its device code
/// compiled and embedded. `pm` runs on `builtin.module`.
void buildOffloadPipeline(OpPassManager &pm,
                          const PipelineOptions &options = {});

/// Adds our dialect, and what the pipeline needs of upstream's.
void registerOffloadDialects(DialectRegistry &registry);

/// Registers our passes, and `--offload-pipeline`.
void registerOffloadPasses();

} // namespace mlir::offload

#endif // OFFLOAD_PIPELINES_PIPELINES_H
