//===- Dialect.td - The language's own strategy ------------*- tablegen -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

include "mlir/IR/AttrTypeBase.td"
include "offload/Dialect/Strategy.td"

def Arraylang_Dialect : Dialect {
  let name = "arraylang";
  let cppNamespace = "::arraylang";
  let useDefaultAttributePrinterParser = 1;
}

def MirrorAttr : AttrDef<Arraylang_Dialect, "Mirror",
                         [DeclareAttrInterfaceMethods<Offload_Strategy>]> {
  let mnemonic = "mirror";
  let summary = "Thread i owns element i, counted from the end";
}
