//===- Passes.td - Passes within the dialect ---------------*- tablegen -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_TRANSFORMS_PASSES_TD
#define OFFLOAD_TRANSFORMS_PASSES_TD

include "mlir/Pass/PassBase.td"

defvar kernelDialects = [
  "::mlir::arith::ArithDialect", "::mlir::complex::ComplexDialect",
  "::mlir::gpu::GPUDialect",
  "::mlir::memref::MemRefDialect", "::mlir::offload::OffloadDialect",
  "::mlir::scf::SCFDialect", "::mlir::ub::UBDialect",
  "::mlir::vector::VectorDialect"];

class OffloadPass<string name> : Pass<name, "::mlir::ModuleOp"> {
  let dependentDialects = kernelDialects;
}

def ExpandArrayOpsPass : OffloadPass<"offload-expand-array-ops"> {
  let summary = "Expands scans, sorts and the like into kernels and launches";
  let dependentDialects = !listconcat(kernelDialects, [
    "::mlir::cf::ControlFlowDialect", "::mlir::func::FuncDialect",
    "::mlir::math::MathDialect"]);
  let options = [
    ListOption<"targets", "targets", "std::string",
               "Architectures; by default, any GPU and any CPU">,
    Option<"emulateGPU", "emulate-gpu", "bool", "false",
           "Give a CPU the kernels of a GPU, in order to test them">,
    Option<"runtime", "runtime", "std::string", "\"stream\"",
           "stream or omptarget">,
    Option<"sanitize", "sanitize", "bool", "false",
           "Keep the checks of the kernels that it makes">];
}

def PrepareKernelsPass : OffloadPass<"offload-prepare-kernels"> {
  let summary = "Reduces kernels to the forms that later passes analyse";
  let description = [{
    Inlines calls, turns branches into structured control flow, and expands
    `affine` ops, `scf.parallel`, `offload.neighbor` and `memref.copy`. Refuses
    recursion, and calls to functions that have no body.

    It drops what the input claims and nothing has checked: the marks that later
    passes leave, overflow flags, and bounds on ids.
  }];
}

def CheckKernelsPass : OffloadPass<"offload-check-kernels"> {
  let summary = "Checks the rules that concern a kernel's body";
  let description = [{
    Proves `no-escape`: only allowed ops appear, no input is written, and views
    of one region do not nest. Unless the kernel is `unsafe`, proves
    `workgroup`: a whole block reaches each barrier, a whole subgroup reaches
    each shuffle, and workgroup memory has no conflict between two barriers.
  }];
}

def PlanLaunchesPass : OffloadPass<"offload-plan-launches"> {
  let summary = "Gives each launch its size, and checks its shape";
  let description = [{
    Derives the size from the regions and covers, if the launch gives none. Proves
    `one-owner` with Presburger arithmetic, by listing the smallest launches in
    which two threads share an element. What depends on run-time values becomes
    a comparison before the launch.
  }];
}

def LowerViewsPass : OffloadPass<"offload-lower-views"> {
  let summary = "Turns views into conditions and slices, and checks indices";
  let options = [
    Option<"boundsChecks", "bounds-checks", "bool", "true",
           "Put a check before each access">,
    Option<"keepChecks", "keep-checks", "bool", "false",
           "Check each view too, whatever the launch has shown">];
}

def HoistChecksPass : OffloadPass<"offload-hoist-checks"> {
  let summary = "Moves bounds checks out of kernels";
  let description = [{
    A check is dropped if it is proved, and is made once at the launch if the
    host can compute the extreme indices. If the host can only compute a
    sufficient condition, the kernel gets a second version without the check,
    and the launch chooses. That version also assumes unit innermost strides.
    A fused launch gives way to its parts wherever one of the later ones could
    fail, so that the earlier ones still run. A guard `id < n` round the whole
    of a kernel becomes the size of its launches.
  }];
  let options = [
    Option<"keepChecks", "keep-checks", "bool", "false",
           "Keep what was proved as a check that blames the compiler">];
  let statistics = [
    Statistic<"numProved", "proved", "Checks that were proved">,
    Statistic<"numHoisted", "hoisted", "Checks that moved to the launch">,
    Statistic<"numLeft", "left", "Checks that stay in the kernel">];
}

def FuseLaunchesPass : OffloadPass<"offload-fuse-launches"> {
  let summary = "Fuses neighbouring launches whose dependences stay in a thread";
  let description = [{
    Applies where each thread reads, of what the other launches write, only the
    element that it owns. Stores are forwarded to loads, and a temporary that
    nothing else uses is dropped. The fused launch is guarded by a test that the
    sizes agree and the buffers do not overlap; otherwise the originals run.
  }];
  let statistics = [
    Statistic<"numFused", "fused", "Launches that were fused into another">];
}

def ReshapeLaunchesPass : OffloadPass<"offload-reshape-launches"> {
  let summary = "Gives flat launches and buffers the dimensions that their indices show";
  let description = [{
    A launch along x whose threads divide their id by a size becomes one of rows
    and columns. An input indexed as `row * size + column` becomes a matrix. The
    new launch runs only where the host can tell that it means the same and
    passes its checks; otherwise the original does.
  }];
  let statistics = [Statistic<"numReshaped", "reshaped", "Launches with a new shape">];
}

def ChainStencilsPass : OffloadPass<"offload-chain-stencils"> {
  let summary = "Runs several stencil launches, or rounds of a time loop, as one";
  let description = [{
    It applies on a GPU, to launches whose threads write their own elements and
    read, of what the others write, only elements close by. A subgroup walks down
    a strip of the arrays and keeps the rows in between in registers. The host
    tests all that the new kernel relies on, and otherwise the originals run.
  }];
  let options = [
    ListOption<"targets", "targets", "std::string",
               "Architectures; by default, any GPU and any CPU">,
    Option<"emulateGPU", "emulate-gpu", "bool", "false",
           "Chain for a CPU as for a GPU, at any size, and check each index">,
    Option<"fusion", "fusion", "bool", "true", "Chain neighbouring launches">,
    Option<"time", "time", "bool", "true", "Chain the rounds of a loop">,
    ListOption<"shape", "shape", "int64_t",
               "The rounds of a launch, and a thread's columns and rows, in "
               "place of the cost model's">];
  let statistics = [Statistic<"numChains", "chains", "Kernels that were made">];
}

def TuneKernelsPass : OffloadPass<"offload-tune-kernels"> {
  let summary = "Chooses each kernel's schedule, for each target";
  let description = [{
    The cost model applies to kernels that cannot see their block. It writes
    their `offload.schedule`, for each target that it does not name yet.
  }];
  let options = [
    Option<"items", "items", "bool", "true",
           "Give a GPU thread several elements, with 16-byte accesses">,
    Option<"staging", "staging", "bool", "true",
           "Copy a small, badly coalesced input to workgroup memory">,
    Option<"tiling", "tiling", "bool", "true",
           "Give a GPU thread a tile, if rows and columns share a loop's loads">,
    Option<"earlyStart", "early-start", "bool", "true",
           "Use programmatic dependent launch on sm_90 and later">,
    Option<"zigzag", "zigzag", "bool", "true",
           "On a CPU, start each launch with the data that the last ended on">,
    ListOption<"targets", "targets", "std::string",
               "Architectures; by default, any GPU and any CPU">,
    Option<"emulateGPU", "emulate-gpu", "bool", "false",
           "Choose for a CPU as for a GPU, in order to test that">,
    Option<"teams", "teams", "bool", "true",
           "Have several GPU threads share the loops of one">,
    Option<"privatization", "privatization", "bool", "true",
           "Gather atomic updates in workgroup memory, or in a CPU's tables">,
    Option<"interior", "interior", "bool", "true",
           "Spare the threads away from an edge their tests for it">,
    Option<"autotune", "autotune", "bool", "false",
           "Keep several schedules, for the runtime to time">,
    Option<"choices", "choices", "std::string", "",
           "A file in which the runtime has recorded the fastest ones">,
    Option<"products", "products", "bool", "true",
           "Give sums of products a pipeline through much workgroup memory">,
    Option<"matrixUnits", "matrix-units", "bool", "true",
           "Use matrix units for them, where their order is open">,
    Option<"tf32", "tf32", "bool", "false",
           "Let matrix units round factors of f32 to TF32">];
  let statistics = [
    Statistic<"numWidened", "widened", "Kernels with several elements a thread">,
    Statistic<"numTiled", "tiled", "Kernels with a tile a thread">,
    Statistic<"numStaged", "staged", "Inputs staged in workgroup memory">];
}

def MergeKernelsPass : OffloadPass<"offload-merge-kernels"> {
  let summary = "Has kernels that are the same share their device code";
  let statistics = [Statistic<"numMerged", "merged", "Kernels that need no code">];
}

def ScheduleKernelsPass : OffloadPass<"offload-schedule-kernels"> {
  let summary = "Gives each target a copy of the kernels, with their schedules applied";
  let description = [{
    It runs the pass of each step in turn. Where the target needs blocks and no
    step has made them, it adds the default `distribute`. A kernel with blocks
    then goes through `offload-combine-totals`.
  }];
  let options = [
    ListOption<"targets", "targets", "std::string", "Architectures">,
    Option<"emulateGPU", "emulate-gpu", "bool", "false",
           "Schedule a CPU as a GPU, and check the result">,
    Option<"sanitize", "sanitize", "bool", "false",
           "Give every kernel blocks, and check the result">];
}

class KernelPass<string name> : Pass<name, "::mlir::offload::KernelOp"> {
  let dependentDialects = !listconcat(kernelDialects, [
    "::mlir::LLVM::LLVMDialect", "::mlir::math::MathDialect"]);
}

class StepPass<string name> : KernelPass<"offload-" # !subst("_", "-", name)> {
  let summary = "Applies `#offload." # name #
                "`, if it is the kernel's next step for `any` target";
}

def PromotePass : StepPass<"promote">;
def LoadEarlyPass : StepPass<"load_early">;
def InteriorPass : StepPass<"interior">;
def CoarsenPass : StepPass<"coarsen">;
def VectorizePass : StepPass<"vectorize">;
def NarrowPass : StepPass<"narrow">;
def DistributePass : StepPass<"distribute">;
def BlockTilePass : StepPass<"block_tile">;
def ProductPass : StepPass<"product">;
def TeamPass : StepPass<"team">;
def PrivatizePass : StepPass<"privatize">;
def StagePass : StepPass<"stage">;
def EarlyStartPass : StepPass<"early_start">;
def OccupancyPass : StepPass<"occupancy">;
def ZigzagPass : StepPass<"zigzag">;

def CombineTotalsPass : KernelPass<"offload-combine-totals"> {
  let summary = "Has a kernel's blocks combine the accumulators of its reductions";
  let description = [{
    Threads combine by shuffles, and then through workgroup memory. The block
    that ends last combines the blocks' results in a fixed order, so the bits do
    not depend on timing.
  }];
}

def CheckSchedulePass : KernelPass<"offload-check-schedule"> {
  let summary = "Proves the rules again, for what a schedule's steps have made";
  let description = [{
    No input is written. Barriers and shuffles are in uniform control flow. The
    workgroup buffers that steps add have no conflict between two barriers, and
    each index into them is in bounds.
  }];
}

def CheckListsPass : OffloadPass<"offload-check-lists"> {
  let summary = "Checks the lists of `indexed` regions where they are, and once";
  let description = [{
    For a GPU, it adds kernels that check a long list in the device's memory.
    The host fetches only a list that they refuse, to say what is wrong with it.
  }];
  let dependentDialects = !listconcat(kernelDialects, [
    "::mlir::cf::ControlFlowDialect", "::mlir::func::FuncDialect"]);
  let options = [
    ListOption<"targets", "targets", "std::string",
               "Architectures; by default, any GPU and any CPU">,
    Option<"emulateGPU", "emulate-gpu", "bool", "false",
           "Give a CPU the kernels of a GPU, in order to test them">,
    Option<"remember", "remember", "bool", "false",
           "Keep a verdict through a loop, for want of placement to do so">];
}

def PlaceTransfersPass : OffloadPass<"offload-place-transfers"> {
  let summary = "Leaves buffers on the device until the host needs them";
  let description = [{
    A launch fetches only what the device lacks, and leaves it there. The pass
    puts an `offload.reclaim` wherever the host may next touch such a buffer,
    and the runtime settles by address what must move. It needs the `stream`
    runtime.
  }];
  let statistics = [
    Statistic<"numReclaims", "reclaims", "Places where the host takes data back">];
}

def BatchLaunchesPass : OffloadPass<"offload-batch-launches"> {
  let summary = "Marks loops of launches, which the runtime replays as graphs";
  let statistics = [Statistic<"numBatched", "batched", "Loops that were marked">];
}

def ExpandLaunchesPass : OffloadPass<"offload-expand-launches"> {
  let summary = "Expands each launch into to, launch and from";
  let description = [{
    Each phase carries only its own flags: `to` copies in, the launch is
    `resident`, and `from` copies back the regions and discards the inputs.
  }];
}

#endif // OFFLOAD_TRANSFORMS_PASSES_TD
