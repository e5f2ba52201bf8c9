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

def Offload_Combiner : AttrInterface<"CombinerAttrInterface"> {
  let cppNamespace = "::mlir::offload";
  let description = [{
    An associative and commutative operation with an identity, which a client's
    strategy may name in a `Reduce` partition. It emits ops without effects, of
    the dialects that a kernel may use.
  }];
  let methods = [
    InterfaceMethod<"Whether it combines values of this type.",
      "bool", "canCombine", (ins "::mlir::Type":$type)>,
    InterfaceMethod<"Emits the value that leaves any other unchanged.",
      "::mlir::Value", "emitIdentity",
      (ins "::mlir::ImplicitLocOpBuilder &":$builder, "::mlir::Type":$type)>,
    InterfaceMethod<"Emits the combination of two values.",
      "::mlir::Value", "emitCombine",
      (ins "::mlir::ImplicitLocOpBuilder &":$builder, "::mlir::Value":$a,
           "::mlir::Value":$b)>
  ];
}

#endif // OFFLOAD_DIALECT_STRATEGY_TD
