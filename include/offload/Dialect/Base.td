//===- Base.td - The offload dialect -----------------------*- tablegen -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_DIALECT_BASE_TD
#define OFFLOAD_DIALECT_BASE_TD

include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpBase.td"

def Offload_Dialect : Dialect {
  let name = "offload";
  let cppNamespace = "::mlir::offload";
  let summary = "Race-free kernels and their launches on ordinary memrefs";
  let description = [{
    A kernel reads shared, read-only inputs and writes *regions*. A region's
    *partition strategy* cuts it into disjoint views, one for each thread.

    A valid program behaves as if each launch ran to completion, in program
    order, on host memory.

    Ops whose summary starts with "(internal)" pass between the stages of the
    pipeline. Do not emit or store them: they may change in any release.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect"];
  let useDefaultAttributePrinterParser = 1;
  let useDefaultTypePrinterParser = 1;
  let hasConstantMaterializer = 1;
  let hasOperationAttrVerify = 1;
  let extraClassDeclaration = [{
    void registerAttributes();
    void registerTypes();
    void registerInterfaces();
  }];
}

class Offload_Op<string mnemonic, list<Trait> traits = []>
    : Op<Offload_Dialect, mnemonic, traits>;

def Offload_Boundary : I32EnumAttr<"Boundary", "boundary rule", [
    I32EnumAttrCase<"Clamp", 0, "clamp">,
    I32EnumAttrCase<"Wrap", 1, "wrap">,
    I32EnumAttrCase<"Constant", 2, "constant">]> {
  let cppNamespace = "::mlir::offload";
}

def Offload_Direction : I32EnumAttr<"Direction", "direction of a copy", [
    I32EnumAttrCase<"To", 0, "to">,
    I32EnumAttrCase<"From", 1, "from">]> {
  let cppNamespace = "::mlir::offload";
}

def Offload_Axis : I32EnumAttr<"LaunchAxis", "axis of a launch", [
    I32EnumAttrCase<"X", 0, "x">,
    I32EnumAttrCase<"Y", 1, "y">,
    I32EnumAttrCase<"Z", 2, "z">]> {
  let cppNamespace = "::mlir::offload";
  let genSpecializedAttr = 0;
}

def Offload_Lanes : I32EnumAttr<"TeamLayout", "layout of a team", [
    I32EnumAttrCase<"Rows", 0, "rows">,
    I32EnumAttrCase<"Columns", 1, "columns">]> {
  let cppNamespace = "::mlir::offload";
  let genSpecializedAttr = 0;
}

def Offload_Unit : I32EnumAttr<"ProductUnit", "unit that multiplies", [
    I32EnumAttrCase<"Lanes", 0, "lanes">,
    I32EnumAttrCase<"Mma", 1, "mma">,
    I32EnumAttrCase<"Wgmma", 2, "wgmma">]> {
  let cppNamespace = "::mlir::offload";
  let genSpecializedAttr = 0;
}

def Offload_Layout : I32EnumAttr<"BufferLayout", "property of a buffer's layout", [
    I32EnumAttrCase<"Aligned", 0, "aligned">,
    I32EnumAttrCase<"Narrow", 1, "narrow">,
    I32EnumAttrCase<"UnitStride", 2, "unit_stride">]> {
  let cppNamespace = "::mlir::offload";
}

#endif // OFFLOAD_DIALECT_BASE_TD
