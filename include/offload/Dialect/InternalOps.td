//===- InternalOps.td - Ops between pipeline stages --------*- tablegen -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_DIALECT_INTERNALOPS_TD
#define OFFLOAD_DIALECT_INTERNALOPS_TD

include "mlir/Dialect/Arith/IR/ArithBase.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/ViewLikeInterface.td"
include "offload/Dialect/HostOps.td"

/// An op whose result is a view of its `source`.
class Offload_ViewLikeOp<string mnemonic, list<Trait> traits>
    : Offload_Op<mnemonic, traits # [ViewLikeOpInterface]> {
  let extraClassDeclaration = [{
    Value getViewSource() { return getSource(); }
  }];
}

def Offload_InBoundsOp : Offload_Op<"in_bounds", [MemoryEffects<[MemWrite]>]> {
  let summary = "(internal) Reports an error unless 0 <= index < size";
  let arguments = (ins Index:$index, Index:$size, StrAttr:$subject);
  let assemblyFormat = "$index `,` $size `,` $subject attr-dict";
}

def Offload_BufferOp : Offload_ViewLikeOp<"buffer", [Pure,
    TypesMatchWith<"result is the region's buffer", "source", "result",
                   "::llvm::cast<RegionType>($_self).getBuffer()">]> {
  let summary = "(internal) The whole buffer behind a region";
  let arguments = (ins Offload_RegionType:$source);
  let results = (outs AnyMemRef:$result);
  let assemblyFormat = "$source attr-dict `:` qualified(type($source))";
}

def Offload_SliceOp : Offload_ViewLikeOp<"slice", [Pure, AttrSizedOperandSegments,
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

def Offload_ListEntryOp : Offload_Op<"list_entry", [NoMemoryEffect]> {
  let summary = "(internal) A value that is an entry of a list that was checked";
  let arguments = (ins Index:$value, I32Attr:$parameter);
  let results = (outs Index:$result);
  let assemblyFormat = "$value `of` $parameter attr-dict";
}

def Offload_ThreadNumberOp : Offload_Op<"thread_number", [Pure]> {
  let summary = "(internal) A thread's place among at most `limit` in its block";
  let arguments = (ins ConfinedAttr<I32Attr, [IntPositive,
                                              IntMaxValue<1024>]>:$limit);
  let results = (outs Index:$result);
  let assemblyFormat = "`below` $limit attr-dict";
}

def Offload_HasLayoutOp : Offload_Op<"has_layout", [Pure]> {
  let summary = "(internal) Whether a buffer's layout has a property";
  let description = [{
    `aligned` rows start at multiples of 16 bytes. `narrow` strides, apart from
    the last, are below 2^31. `unit_stride` says that the last is 1.
  }];
  let arguments = (ins Offload_Layout:$layout, AnyStridedMemRef:$source);
  let results = (outs I1:$result);
  let assemblyFormat = "$layout $source attr-dict `:` type($source)";
}

def Offload_AssumeLayoutOp : Offload_ViewLikeOp<"assume_layout", [
    NoMemoryEffect, AllTypesMatch<["source", "result"]>]> {
  let summary = "(internal) A buffer whose layout is known to have a property";
  let arguments = (ins Offload_Layout:$layout, AnyStridedMemRef:$source);
  let results = (outs AnyStridedMemRef:$result);
  let assemblyFormat = "$layout $source attr-dict `:` type($source)";
}

def Offload_AwaitPreviousOp : Offload_Op<"await_previous",
    [MemoryEffects<[MemRead, MemWrite]>]> {
  let summary = "(internal) Waits until the kernel before this one has ended";
  let description = [{
    The result is true, but no optimiser can tell, so that it keeps the loads
    that depend on it below the wait.
  }];
  let results = (outs I1:$result);
  let assemblyFormat = "attr-dict";
}

def Offload_ScratchOp : Offload_Op<"scratch", [Pure]> {
  let summary = "(internal) Memory for the partial results of a reduction";
  let description = [{
    It starts `offset` bytes into the launch's scratch memory, and has no gaps.
  }];
  let arguments = (ins Index:$offset, Variadic<Index>:$sizes);
  let results = (outs AnyStridedMemRef:$result);
  let assemblyFormat = "`[` $sizes `]` `at` $offset attr-dict `:` type($result)";
}

def Offload_FinishBlockOp : Offload_Op<"finish_block",
    [MemoryEffects<[MemRead, MemWrite]>]> {
  let summary = "(internal) Says whether this block is the last of `count` to end";
  let description = [{
    One thread of each block runs it. The last block then sees what each of
    those blocks wrote before. Each `group` of blocks counts on its own.
  }];
  let arguments = (ins Index:$count, Optional<Index>:$group);
  let results = (outs I1:$result);
  let assemblyFormat = "$count (`in` $group^)? attr-dict";
}

def Offload_RecycleOp : Offload_Op<"recycle", [NoMemoryEffect]> {
  let summary = "(internal) A workgroup buffer in the place of one that is done with";
  let arguments = (ins AnyStaticShapeMemRef:$source);
  let results = (outs AnyStaticShapeMemRef:$result);
  let assemblyFormat = "$source attr-dict `:` type($source) `to` type($result)";
  let hasVerifier = 1;
}

def Offload_ContributeOp : Offload_Op<"contribute",
    [SameVariadicOperandSize, MemoryEffects<[MemRead, MemWrite]>]> {
  let summary = "(internal) Hands in a thread's accumulators of one reduction";
  let arguments = (ins Variadic<AnyStaticShapeMemRef>:$accumulators,
                       Variadic<Offload_RegionType>:$targets);
  let assemblyFormat = [{
    $accumulators `to` $targets attr-dict `:` type($accumulators) `to`
    qualified(type($targets))
  }];
  let hasVerifier = 1;
}

def Offload_AccumulateOp : Offload_Op<"accumulate",
    [AttrSizedOperandSegments, MemoryEffects<[MemRead, MemWrite]>]> {
  let summary = "(internal) Combines values into one key of a reduction";
  let description = [{
    `kind` says how, if the regions' strategy does not.
  }];
  let arguments = (ins Variadic<AnyType>:$values,
                       Variadic<Offload_RegionType>:$targets,
                       Variadic<Index>:$indices,
                       OptionalAttr<AtomicRMWKindAttr>:$kind);
  let assemblyFormat = [{
    ($kind^)? `(` $values `)` `to` $targets `[` $indices `]` attr-dict `:`
    type($values) `to` qualified(type($targets))
  }];
  let hasVerifier = 1;
}

def Offload_CombineOp : Offload_Op<"combine", [
    RecursiveMemoryEffects, AllTypesMatch<["lhs", "rhs", "result"]>,
    SingleBlockImplicitTerminator<"YieldOp">]> {
  let summary = "(internal) An associative and commutative function of two values";
  let arguments = (ins AnyType:$lhs, AnyType:$rhs);
  let results = (outs AnyType:$result);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = "$lhs `,` $rhs attr-dict `:` type($result) $region";
  let hasRegionVerifier = 1;
}

def Offload_AtomicLoadOp : Offload_Op<"atomic_load", [
    MemoryEffects<[MemRead, MemWrite]>,
    TypesMatchWith<"result is an element", "memref", "result",
                   "::llvm::cast<MemRefType>($_self).getElementType()">]> {
  let summary = "(internal) A relaxed load";
  let arguments = (ins AnyStridedMemRef:$memref, Variadic<Index>:$indices);
  let results = (outs AnyType:$result);
  let assemblyFormat = "$memref `[` $indices `]` attr-dict `:` type($memref)";
}

def Offload_AtomicStoreOp : Offload_Op<"atomic_store", [
    MemoryEffects<[MemRead, MemWrite]>,
    TypesMatchWith<"value is an element", "memref", "value",
                   "::llvm::cast<MemRefType>($_self).getElementType()">]> {
  let summary = "(internal) A relaxed store";
  let arguments = (ins AnyType:$value, AnyStridedMemRef:$memref,
                       Variadic<Index>:$indices);
  let assemblyFormat =
      "$value `,` $memref `[` $indices `]` attr-dict `:` type($memref)";
}

def Offload_OnGpuOp : Offload_Op<"on_gpu", [MemoryEffects<[MemRead]>]> {
  let summary = "(internal) Whether a device runs a GPU's code, and not a CPU's";
  let description = [{
    libomptarget does not say, so there it is whether the object has such code.
  }];
  let arguments = (ins Offload_Device:$device);
  let results = (outs I1:$result);
  let assemblyFormat = "(`device` `(` $device^ `)`)? attr-dict";
}

def Offload_TryReserveOp : Offload_HostOp<"try_reserve", [AttrSizedOperandSegments]> {
  let summary = "(internal) Sets aside a device's memory for buffers, if it can";
  let description = [{
    It copies nothing. It gives false if the device has too little memory, if a
    buffer partly overlaps a resident one, under capture, and after an error.
  }];
  let arguments = (ins Variadic<AnyStridedMemRef>:$buffers, Offload_Device:$device);
  let results = (outs I1:$result);
  let assemblyFormat = [{
    $buffers (`device` `(` $device^ `)`)? attr-dict `:` type($buffers)
  }];
}

def Offload_WeighOp : Offload_HostOp<"weigh"> {
  let summary = "(internal) The selected device, or the CPU if that would be done sooner";
  let description = [{
    `work` counts the iterations of some launches, and `longest` those of one
    thread of each. `bytes` of the buffers would cross, if no device has them.
  }];
  let arguments = (ins Index:$work, Index:$longest, Index:$bytes,
                       Variadic<AnyStridedMemRef>:$buffers);
  let results = (outs Index:$device);
  let assemblyFormat = [{
    $work `,` $longest `,` $bytes (`(` $buffers^ `:` type($buffers) `)`)? attr-dict
  }];
}

def Offload_PickOp : Offload_HostOp<"pick"> {
  let summary = "(internal) Which of `count` schedules the next launch takes";
  let description = [{
    `key` names the kernel in the record of choices, and `subject` in messages.
    If `trial` is true, that launch is only timed, on copies of what it writes,
    and the host must ask again.
  }];
  let arguments = (ins Index:$threads, Offload_Device:$device, I32Attr:$count,
                       StrAttr:$key, StrAttr:$subject);
  let results = (outs Index:$choice, I1:$trial);
  let assemblyFormat = [{
    $key `,` $subject `of` $count `threads` `(` $threads `)`
    (`device` `(` $device^ `)`)? attr-dict
  }];
}

def Offload_ScanListOp : Offload_HostOp<"scan_list"> {
  let summary = "(internal) Checks the list of an `indexed` region";
  let description = [{
    Reports an error unless the first `count` entries are distinct and less than
    `limit`. Gives the least and the greatest of them. The list is the numbered
    parameter of the launch that follows.
  }];
  let arguments = (ins MemRefRankOf<[Index, I32, I64], [1]>:$list,
                       Index:$count, Index:$limit, Offload_Device:$device,
                       StrAttr:$subject, I32Attr:$parameter);
  let results = (outs Index:$least, Index:$greatest);
  let assemblyFormat = [{
    $list `,` $count `,` $limit `,` $subject `of` $parameter
    (`device` `(` $device^ `)`)? attr-dict `:` type($list)
  }];
}

def Offload_TryScanListOp : Offload_HostOp<"try_scan_list"> {
  let summary = "(internal) Checks a list, unless kernels would do that faster";
  let description = [{
    It is `offload.scan_list` if the runtime remembers the list, or the host can
    read it cheaply. Otherwise `deferred` is true, and nothing is checked.
  }];
  let arguments = (ins MemRefRankOf<[Index, I32, I64], [1]>:$list,
                       Index:$count, Index:$limit, Offload_Device:$device,
                       StrAttr:$subject);
  let results = (outs Index:$least, Index:$greatest, I1:$deferred);
  let assemblyFormat = [{
    $list `,` $count `,` $limit `,` $subject (`device` `(` $device^ `)`)?
    attr-dict `:` type($list)
  }];
}

def Offload_KeepScanOp : Offload_HostOp<"keep_scan"> {
  let summary = "(internal) Tells the runtime that kernels found a list valid";
  let arguments = (ins MemRefRankOf<[Index, I32, I64], [1]>:$list,
                       Index:$count, Index:$least, Index:$greatest,
                       Offload_Device:$device);
  let assemblyFormat = [{
    $list `,` $count `,` $least `,` $greatest (`device` `(` $device^ `)`)?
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

def Offload_FreshOp : Offload_HostOp<"fresh"> {
  let summary = "(internal) Says that a new buffer holds nothing worth a copy";
  let description = [{
    That lasts until a device takes it, or an `offload.reclaim` lets the host
    write or free it.
  }];
  let arguments = (ins AnyStridedMemRef:$buffer);
  let assemblyFormat = "$buffer attr-dict `:` type($buffer)";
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
