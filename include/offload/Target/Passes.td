//===- Passes.td - Compiling device code -------------------*- tablegen -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_TARGET_PASSES_TD
#define OFFLOAD_TARGET_PASSES_TD

include "mlir/Pass/PassBase.td"

def CompileImagesPass : Pass<"offload-compile-images", "::mlir::ModuleOp"> {
  let summary = "Compiles and links each device module into offload.image ops";
  let description = [{
    An NVIDIA module gives PTX, and a cubin too where ptxas is found. An AMD or
    a CPU module gives a shared object. The CUDA toolkit is the one that
    `CUDA_PATH` or `CUDA_HOME` names, or else that of `ptxas` on the `PATH`, or
    else /usr/local/cuda. ROCm's device library is sought under `ROCM_PATH`, or
    else in /opt/rocm and the system's folders.
  }];
  let dependentDialects = ["::mlir::LLVM::LLVMDialect",
                           "::mlir::offload::OffloadDialect"];
  let options = [
    Option<"optLevel", "opt-level", "unsigned", "3", "0 to 3">,
    Option<"debug", "debug", "bool", "false", "Add line tables">,
    Option<"linkCPU", "link-cpu", "bool", "true",
           "If false, leave the CPU code as an object to link with the host's">,
    Option<"saveTemps", "save-temps", "std::string", [{""}],
           "Save each image's LLVM IR and code under this prefix">];
}

#endif // OFFLOAD_TARGET_PASSES_TD
