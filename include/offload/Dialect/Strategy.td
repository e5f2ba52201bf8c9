//===- Strategy.td - The partition strategy interface ------*- tablegen -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_DIALECT_STRATEGY_TD
#define OFFLOAD_DIALECT_STRATEGY_TD

include "mlir/IR/OpBase.td"

def Offload_Strategy : AttrInterface<"StrategyAttrInterface"> {
  let cppNamespace = "::mlir::offload";
  let description = [{
    Cuts a region into one view for each thread. An implementation only
    describes the cut. The compiler proves that the views are disjoint, and
    derives the launch size and the code.
  }];
  let methods = [
    InterfaceMethod<[{
      Returns the partition of a region of this shape, or reports why the
      strategy does not apply to it.
    }], "::mlir::FailureOr<::mlir::offload::Partition>", "getPartition",
    (ins "::llvm::ArrayRef<int64_t>":$shape,
         "::llvm::function_ref<::mlir::InFlightDiagnostic()>":$emitError)>
  ];
}

#endif // OFFLOAD_DIALECT_STRATEGY_TD
