//===- Marks.td - What one pass tells a later one ----------*- tablegen -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_DIALECT_MARKS_TD
#define OFFLOAD_LIB_DIALECT_MARKS_TD

include "MarkEnums.td"
include "mlir/IR/AttrTypeBase.td"
include "offload/Dialect/Base.td"

/// An op holds a mark under the mark's own name, and the dialect verifies it
/// there. They are not properties, which would change the stored form.
class Offload_Mark<string name, string keyword>
    : AttrDef<Offload_Dialect, name> {
  let mnemonic = keyword;
  let assemblyFormat = "`<` struct(params) `>`";
}

def Offload_Flag : DefaultValuedParameter<"bool", "false">;

def Offload_ReachedAttr : Offload_Mark<"Reached", "reached"> {
  let summary = "A kernel's stage, and what is known of it by then";
  let parameters = (ins EnumParameter<Offload_Stage>:$stage,
      DefaultValuedParameter<"unsigned", "3">:$axes,
      Offload_Flag:$sees_block, Offload_Flag:$total,
      OptionalParameter<"::mlir::DenseI32ArrayAttr">:$unit_strides);
}

def Offload_RoleAttr : Offload_Mark<"Role", "role"> {
  let summary = "What an op is for";
  let parameters = (ins EnumParameter<Offload_Role>:$value);
  let assemblyFormat = "`<` $value `>`";
}

def Offload_SourceAttr : Offload_Mark<"Source", "source"> {
  let summary = "The name, for messages, of a kernel that the compiler made";
  let parameters = (ins "::mlir::StringAttr":$text);
  let assemblyFormat = "`<` $text `>`";
}

def Offload_TwinAttr : Offload_Mark<"Twin", "twin"> {
  let summary = "Names the kernel whose device code this one runs";
  let parameters = (ins "::mlir::FlatSymbolRefAttr":$kernel);
  let assemblyFormat = "`<` $kernel `>`";
}

def Offload_PlanAttr : Offload_Mark<"Plan", "plan"> {
  let summary = "On a launch with its final size: the arguments that it "
                "overwrites without reading";
  let parameters = (ins "::mlir::DenseI32ArrayAttr":$overwrites);
}

def Offload_ImpliedAttr : Offload_Mark<"Implied", "implied"> {
  let summary = "On a transfer that a launch implies: its buffers' names";
  let parameters = (ins ArrayRefParameter<"::mlir::StringAttr">:$names);
  let assemblyFormat = "`<` $names `>`";
}

def Offload_TeamsAttr : Offload_Mark<"Teams", "teams"> {
  let summary = "What a launch needs to know, to give a kernel's threads teams";
  let description = [{
    `lengths` estimates the trips of the shared loops. Its dimensions are each
    scalar parameter and each size of a buffer, in order. With `in_all`, they are
    the trips of all threads together; with `uneven`, threads differ.
    `split_bytes` is what a block hands in for
    a team, or 0 if a team stays within its block. `passes` counts the loops.
  }];
  let parameters = (ins "::mlir::offload::TeamAttr":$step,
      "::mlir::AffineMapAttr":$lengths, Offload_Flag:$in_all, Offload_Flag:$uneven,
      DefaultValuedParameter<"int64_t", "0">:$split_bytes,
      DefaultValuedParameter<"int64_t", "1">:$passes);
}

def Offload_MappingAttr : Offload_Mark<"Mapping", "mapping"> {
  let summary = "How a kernel's threads cover a launch's, after some steps";
  let parameters = (ins "::mlir::AffineMapAttr":$threads,
      OptionalParameter<"::mlir::offload::DistributeAttr">:$blocks,
      DefaultValuedParameter<"int64_t", "0">:$occupancy,
      DefaultValuedParameter<"int64_t", "1">:$grain,
      DefaultValuedParameter<"unsigned", "0">:$added_buffers,
      Offload_Flag:$starts_early, Offload_Flag:$zigzags, Offload_Flag:$flat,
      OptionalParameter<"::mlir::offload::TeamsAttr">:$teams,
      OptionalParameter<"::mlir::DenseI32ArrayAttr">:$tables,
      OptionalParameter<"::mlir::offload::ProductAttr">:$product,
      DefaultValuedParameter<"int64_t", "0">:$dynamic_bytes);
}

def Offload_MappingsAttr : Offload_Mark<"Mappings", "mappings"> {
  let summary = "On the host's copy of a kernel: its mapping on each target";
  let parameters = (ins "::mlir::DictionaryAttr":$targets);
  let assemblyFormat = "`<` $targets `>`";
}

def Offload_DeviceAttr : Offload_Mark<"Device", "device"> {
  let summary = "On a nested module: the target whose code it holds, and once "
                "its parameters are words, the runtime that they are for";
  let parameters = (ins "::mlir::StringAttr":$arch,
                        OptionalParameter<"::mlir::StringAttr">:$runtime);
}

#endif // OFFLOAD_LIB_DIALECT_MARKS_TD
