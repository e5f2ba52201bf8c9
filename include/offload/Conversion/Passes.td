//===- Passes.td - Passes out of the dialect ---------------*- tablegen -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_CONVERSION_PASSES_TD
#define OFFLOAD_CONVERSION_PASSES_TD

include "mlir/Pass/PassBase.td"

class OffloadConversion<string name> : Pass<name, "::mlir::ModuleOp"> {
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::cf::ControlFlowDialect",
    "::mlir::complex::ComplexDialect", "::mlir::DLTIDialect",
    "::mlir::func::FuncDialect",
    "::mlir::gpu::GPUDialect",
    "::mlir::LLVM::LLVMDialect", "::mlir::math::MathDialect",
    "::mlir::memref::MemRefDialect", "::mlir::offload::OffloadDialect",
    "::mlir::omp::OpenMPDialect", "::mlir::scf::SCFDialect",
    "::mlir::ub::UBDialect", "::mlir::vector::VectorDialect"];
}

def ConvertParallelToOffloadPass
    : OffloadConversion<"convert-parallel-to-offload"> {
  let summary = "Makes kernels and launches of loops that it can prove parallel";
  let description = [{
    Applies to `linalg` ops, `scf.parallel`, `scf.forall`, `affine.parallel`,
    `affine.for` and `memref.copy`. Tensors are bufferized first. The original
    stays beside the launch, and runs if the work is too small or if buffers
    overlap.
  }];
  let options = [
    Option<"threshold", "threshold", "uint64_t", "1 << 15",
           "The fewest iterations that are worth a launch">,
    Option<"fusion", "fusion", "bool", "false",
           "Fuse elementwise ops on tensors into those that use them">,
    Option<"flattens", "flattens", "bool", "false",
           "Give each contraction one loop for rows and one for columns">,
    Option<"weighs", "weighs", "bool", "false",
           "Let the runtime choose between the GPU and the CPU's threads">];
  let statistics = [
    Statistic<"numOffloaded", "offloaded", "Loop nests that became launches">,
    Statistic<"numLeft", "left", "Loop nests that stay on the host">];
}

def ConvertGPUToOffloadPass : OffloadConversion<"convert-gpu-to-offload"> {
  let summary = "Imports the gpu dialect's launches as unsafe kernels";
  let description = [{
    Device allocations and copies become ordinary ones, whose transfers are then
    placed. Asynchronous ops run in program order.
  }];
}

def LowerAsyncPass : OffloadConversion<"offload-lower-async"> {
  let summary = "Runs upstream's lowering of the async dialect, if it is used";
  let options = [
    Option<"toLLVM", "to-llvm", "bool", "false",
           "Finish the lowering, rather than outline the tasks">];
}

def ConvertOffloadToGPUPass : OffloadConversion<"convert-offload-to-gpu"> {
  let summary = "Makes a gpu.module of the kernels for each GPU target";
  let options = [
    ListOption<"targets", "targets", "std::string",
               "Architectures, such as sm_90 or gfx90a">];
}

def ConvertOffloadToCPUPass : OffloadConversion<"convert-offload-to-cpu"> {
  let summary = "Makes a module of the kernels that runs on the host's threads";
  let description = [{
    A kernel that cannot see its block becomes a work-shared loop over ranges of
    threads, each of which LLVM vectorises. Any other runs a block at a time,
    with a coroutine for each thread if it has barriers or shuffles.
  }];
  let options = [
    Option<"arch", "arch", "std::string", [{"cpu"}],
           "cpu for this machine, or a level such as x86-64-v3">,
    Option<"emulateGPU", "emulate-gpu", "bool", "false",
           "Run the code that a GPU would, in order to test it">,
    Option<"sanitize", "sanitize", "bool", "false",
           "Run threads in turn, and report each access to the sanitizer">,
    Option<"openmp", "openmp", "bool", "true",
           "If false, use the threads of the stream runtime in place of OpenMP's">];
}

def ConvertOffloadToOmpPass : OffloadConversion<"convert-offload-to-omp"> {
  let summary = "Turns launches and transfers into OpenMP target constructs";
  let description = [{
    For a compiler that owns an OpenMP toolchain. `to`, `from` and `update`
    become `omp.target_enter_data`, `omp.target_exit_data` and
    `omp.target_update`. An expanded launch becomes `omp.target` around the
    work-shared loop that `convert-offload-to-cpu` makes. Checks before a launch
    remain, for `convert-offload-to-llvm` with the `omptarget` runtime.
  }];
}

def PackScalarsPass : OffloadConversion<"offload-pack-scalars"> {
  let summary = "Gives device functions parameters of 64 bits each";
  let description = [{
    A scalar of up to 64 bits becomes one zero-extended word, and a wider one
    several, low word first. A memref becomes a pointer, then its sizes and
    strides. `convert-offload-to-llvm` packs the host's side to match.
  }];
  let options = [
    Option<"runtime", "runtime", "std::string", [{"stream"}],
           "The runtime that calls the kernels: stream or omptarget">];
}

def ConvertDevicesToLLVMPass
    : OffloadConversion<"offload-convert-devices-to-llvm"> {
  let summary = "Lowers each device module to the LLVM, NVVM or ROCDL dialect";
}

def ConvertOffloadToLLVMPass : OffloadConversion<"convert-offload-to-llvm"> {
  let summary = "Turns host ops into runtime calls, and embeds the images";
  let description = [{
    Adds a constructor that registers the module's images and kernels, and
    erases the kernels. Other dialects are left for upstream's conversions.
  }];
  let options = [
    Option<"runtime", "runtime", "std::string", [{"stream"}],
           "stream or omptarget">];
}

def ExpandOpsPass : Pass<"offload-expand-ops"> {
  let summary = "Expands the ops that upstream's conversions miss or get wrong";
  let dependentDialects = [
    "::mlir::affine::AffineDialect", "::mlir::LLVM::LLVMDialect",
    "::mlir::math::MathDialect", "::mlir::memref::MemRefDialect",
    "::mlir::scf::SCFDialect", "::mlir::ub::UBDialect"];
}

def CallLibmPass : Pass<"offload-call-libm"> {
  let summary = "Calls the C library for math.expm1, which upstream approximates";
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::func::FuncDialect",
    "::mlir::vector::VectorDialect"];
}

def ExportFunctionsPass : OffloadConversion<"offload-export-functions"> {
  let summary = "Gives public functions a C interface, and hides private ones";
}

def AddLineTablesPass : OffloadConversion<"offload-add-line-tables"> {
  let summary = "Gives each function in the LLVM dialect a line table";
}

def CheckLoweredPass : OffloadConversion<"offload-check-lowered"> {
  let summary = "Reports the first op that is not in the LLVM dialect";
}

#endif // OFFLOAD_CONVERSION_PASSES_TD
