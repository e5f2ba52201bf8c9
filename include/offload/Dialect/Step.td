//===- Step.td - The schedule step interface ---------------*- tablegen -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_DIALECT_STEP_TD
#define OFFLOAD_DIALECT_STEP_TD

include "mlir/IR/OpBase.td"

def Offload_Step : AttrInterface<"StepAttrInterface"> {
  let cppNamespace = "::mlir::offload";
  let description = [{
    One step of a `#offload.schedule`. It changes how a kernel runs, and never
    what it computes.
  }];
  let methods = [
    InterfaceMethod<[{
      Returns the pass that carries out this step on an `offload.kernel`, or
      reports at the kernel why the step does not fit it.
    }], "::std::unique_ptr<::mlir::Pass>", "createPass">
  ];
}

#endif // OFFLOAD_DIALECT_STEP_TD
