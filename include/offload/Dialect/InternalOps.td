//===- InternalOps.td - Ops between pipeline stages --------*- tablegen -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_DIALECT_INTERNALOPS_TD
#define OFFLOAD_DIALECT_INTERNALOPS_TD

include "offload/Dialect/HostOps.td"

def Offload_RequireOp : Offload_Op<"require", [MemoryEffects<[MemWrite]>]> {
  let summary = "(internal) Reports an error unless a condition holds";
  let description = [{
    Each `{}` in the message stands for the next of up to four values. In a
    kernel the thread ends, and the error surfaces at the next wait.
  }];
  let arguments = (ins I1:$condition, StrAttr:$message, Variadic<Index>:$values);
  let assemblyFormat = "$condition `,` $message (`(` $values^ `)`)? attr-dict";
  let hasVerifier = 1;
  let hasCanonicalizeMethod = 1;
}

def Offload_InBoundsOp : Offload_Op<"in_bounds", [MemoryEffects<[MemWrite]>]> {
  let summary = "(internal) Reports an error unless 0 <= index < size";
  let arguments = (ins Index:$index, Index:$size, StrAttr:$subject);
  let assemblyFormat = "$index `,` $size `,` $subject attr-dict";
}

def Offload_BufferOp : Offload_Op<"buffer", [Pure,
    TypesMatchWith<"result is the region's buffer", "source", "result",
                   "::llvm::cast<RegionType>($_self).getBuffer()">]> {
  let summary = "(internal) The whole buffer behind a region";
  let arguments = (ins Offload_RegionType:$source);
  let results = (outs AnyMemRef:$result);
  let assemblyFormat = "$source attr-dict `:` qualified(type($source))";
}

def Offload_SliceOp : Offload_Op<"slice", [Pure, AttrSizedOperandSegments,
    AllElementTypesMatch<["source", "result"]>]> {
  let summary = "(internal) A subview that moves its offset into the pointer";
  let description = [{
    `dims` names the dimension of the source behind each one of the result.
  }];
  let arguments = (ins AnyStridedMemRef:$source, Variadic<Index>:$origin,
                       Variadic<Index>:$sizes, DenseI32ArrayAttr:$dims);
  let results = (outs AnyStridedMemRef:$result);
  let assemblyFormat = [{
    $source `[` $origin `]` `sizes` `[` $sizes `]` `dims` $dims attr-dict `:`
    type($source) `to` type($result)
  }];
  let hasVerifier = 1;
  let hasCanonicalizeMethod = 1;
}

def Offload_ThreadCountOp : Offload_Op<"thread_count", [Pure]> {
  let summary = "(internal) The launch's threads along one axis";
  let arguments = (ins ConfinedAttr<I32Attr, [IntNonNegative,
                                              IntMaxValue<2>]>:$axis);
  let results = (outs Index:$result);
  let assemblyFormat = "$axis attr-dict";
}

def Offload_ContributeOp : Offload_Op<"contribute",
    [MemoryEffects<[MemRead, MemWrite]>]> {
  let summary = "(internal) Hands in a thread's accumulator of a reduction";
  let arguments = (ins AnyStaticShapeMemRef:$accumulator,
                       Offload_RegionType:$target);
  let assemblyFormat = [{
    $accumulator `,` $target attr-dict `:` type($accumulator) `,`
    qualified(type($target))
  }];
  let hasVerifier = 1;
}

def Offload_ScanListOp : Offload_HostOp<"scan_list"> {
  let summary = "(internal) Checks the list of an `indexed` region";
  let description = [{
    Reports an error unless the first `count` entries are distinct and less than
    `limit`. Gives the least and the greatest of them.
  }];
  let arguments = (ins MemRefRankOf<[Index, I32, I64], [1]>:$list,
                       Index:$count, Index:$limit, Offload_Device:$device,
                       StrAttr:$subject);
  let results = (outs Index:$least, Index:$greatest);
  let assemblyFormat = [{
    $list `,` $count `,` $limit `,` $subject (`device` `(` $device^ `)`)?
    attr-dict `:` type($list)
  }];
}

def Offload_DisjointOp : Offload_Op<"disjoint", [Pure,
    AttrSizedOperandSegments]> {
  let summary = "(internal) Whether each written buffer overlaps no other";
  let arguments = (ins Variadic<AnyStridedMemRef>:$written,
                       Variadic<AnyStridedMemRef>:$read);
  let results = (outs I1:$result);
  let assemblyFormat = [{
    (`written` `(` $written^ `:` type($written) `)`)?
    (`read` `(` $read^ `:` type($read) `)`)? attr-dict
  }];
}

def Offload_LocateOp : Offload_Op<"locate", [MemoryEffects<[MemRead, MemWrite]>]> {
  let summary = "(internal) Whether a device has any of these buffers";
  let description = [{
    `lent` says that one of them is in a device's memory alone.
  }];
  let arguments = (ins Variadic<AnyStridedMemRef>:$buffers);
  let results = (outs I1:$onDevice, I1:$lent);
  let assemblyFormat = "(`(` $buffers^ `:` type($buffers) `)`)? attr-dict";
}

def Offload_HasFailedOp : Offload_Op<"has_failed",
    [MemoryEffects<[MemRead, MemWrite]>]> {
  let summary = "(internal) Whether an error has stopped this thread's launches";
  let results = (outs I1:$result);
  let assemblyFormat = "attr-dict";
}

def Offload_ReclaimOp : Offload_HostOp<"reclaim"> {
  let summary = "(internal) Takes back buffers that launches left on a device";
  let description = [{
    Makes the host's copy current. `write` also drops the device's copy, and
    `discard` drops it without a copy. With no buffer, it takes back everything
    that this host thread left.
  }];
  let arguments = (ins Offload_Buffers:$buffers, UnitAttr:$write,
                       UnitAttr:$discard);
  let assemblyFormat = [{
    oilist(`write` $write | `discard` $discard)
    (`(` $buffers^ `:` type($buffers) `)`)? attr-dict
  }];
}

def Offload_BatchOp : Offload_HostOp<"batch"> {
  let summary = "(internal) Lets the runtime hold launches back, or ends that";
  let arguments = (ins UnitAttr:$end);
  let assemblyFormat = "(`end` $end^)? attr-dict";
}

def Offload_ImageOp : Offload_Op<"image", [HasParent<"::mlir::ModuleOp">]> {
  let summary = "(internal) Device code, in LLVM's offload binary format";
  let arguments = (ins StrAttr:$triple, StrAttr:$arch, StrAttr:$runtime,
                       StrArrayAttr:$kernels, StrAttr:$bytes,
                       UnitAttr:$relocatable);
  let assemblyFormat = [{
    $triple `,` $arch `runtime` $runtime `kernels` $kernels `bytes` $bytes
    attr-dict
  }];
}

#endif // OFFLOAD_DIALECT_INTERNALOPS_TD
