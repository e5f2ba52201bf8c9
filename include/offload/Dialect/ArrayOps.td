//===- ArrayOps.td - Host ops on whole arrays --------------*- tablegen -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_DIALECT_ARRAYOPS_TD
#define OFFLOAD_DIALECT_ARRAYOPS_TD

include "offload/Dialect/HostOps.td"

/// It stands for a few launches, and moves its buffers as a launch does.
class Offload_ArrayOp<string mnemonic, list<Trait> traits = []>
    : Offload_HostOp<mnemonic, traits> {
  let hasVerifier = 1;
}

defvar Offload_Inputs = Arg<Variadic<AnyStridedMemRef>, "buffers that it reads",
                            [MemRead]>;
defvar Offload_Outputs = Arg<Variadic<AnyStridedMemRef>,
                             "buffers that it writes", [MemRead, MemWrite]>;
defvar Offload_Segments = Arg<Optional<AnyStridedMemRef>,
    "where each segment starts, and then where the last ends", [MemRead]>;
defvar Offload_Positions = Arg<Optional<AnyStridedMemRef>,
    "receives the place that each result came from", [MemRead, MemWrite]>;

def Offload_ScanOp : Offload_ArrayOp<"scan", [AttrSizedOperandSegments,
    DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  let summary = "Combines each element with all those before it";
  let description = [{
    `combiners` has one `#offload.reduce`, or one `#offload.combine` for each
    input. The combiner need not be commutative. With `exclusive`, an element's
    result leaves the element out. With `axis` or `segments`, each row or segment
    has a scan of its own. See [Scans](../arrays.md#scans).

    Constraints:
    - Each input has an output, to whose element type it is converted: an
      integer, signed unless `unsigned`, to any number, and a float to any float.
    - The buffers have equally many elements, or with `axis` one shape.
    - The outputs' elements have at most 1024 bits together.
    - No output overlaps another buffer, but it may be its own input: the same
      value.

    ```mlir
    offload.scan [#offload.reduce<addf>] ins(%x : memref<?xf32>)
                                         outs(%y : memref<?xf32>)
    ```
  }];
  let arguments = (ins ArrayAttr:$combiners, Offload_Inputs:$inputs,
                       Offload_Outputs:$outputs, Offload_Segments:$segments,
                       Offload_Device:$device, OptionalAttr<I64Attr>:$axis,
                       UnitAttr:$exclusive, UnitAttr:$is_unsigned);
  let assemblyFormat = [{
    $combiners `ins` `(` $inputs `:` type($inputs) `)`
    `outs` `(` $outputs `:` type($outputs) `)`
    oilist(`segments` `(` $segments `:` type($segments) `)`
         | `axis` `(` $axis `)` | `exclusive` $exclusive
         | `unsigned` $is_unsigned | `device` `(` $device `)`) attr-dict
  }];
}

def Offload_SortOp : Offload_ArrayOp<"sort", [AttrSizedOperandSegments,
    DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  let summary = "Sorts keys, and what goes with them, keeping ties in order";
  let description = [{
    The first input holds the keys. `by` names a function that says whether one
    key must come before another. With `axis` or `segments`, each row or segment
    is sorted by itself. See [Sorts](../arrays.md#sorts).

    Constraints:
    - Each input has an output of its element type, which may be the input
      itself. Keys alone need no output if there are `positions`.
    - The buffers have equally many elements, or with `axis` one shape.
    - Without `by`, the keys are numbers.
    - The inputs' elements have at most 4096 bits together.

    ```mlir
    offload.sort ins(%k : memref<?xi32>) outs(%sorted : memref<?xi32>)
    ```
  }];
  let arguments = (ins Offload_Inputs:$inputs, Offload_Outputs:$outputs,
                       Offload_Positions:$positions, Offload_Segments:$segments,
                       Offload_Device:$device, OptionalAttr<I64Attr>:$axis,
                       OptionalAttr<FlatSymbolRefAttr>:$comparator,
                       UnitAttr:$descending, UnitAttr:$is_unsigned);
  let assemblyFormat = [{
    `ins` `(` $inputs `:` type($inputs) `)`
    oilist(`outs` `(` $outputs `:` type($outputs) `)`
         | `positions` `(` $positions `:` type($positions) `)`
         | `segments` `(` $segments `:` type($segments) `)`
         | `axis` `(` $axis `)` | `by` `(` $comparator `)`
         | `descending` $descending | `unsigned` $is_unsigned
         | `device` `(` $device `)`) attr-dict
  }];
}

def Offload_CompactOp : Offload_ArrayOp<"compact", [AttrSizedOperandSegments]> {
  let summary = "Packs the elements that a mask selects, in order";
  let description = [{
    The rest of each output keeps what it held. With no outputs and no
    `positions`, it only counts. See [Compaction](../arrays.md#compaction).

    Constraints:
    - Each input has as many elements as the mask, and an output of rank 1 and of
      its element type, with room for all that are selected.
    - `count` has rank 0.
    - The inputs' elements have at most 4096 bits together.

    ```mlir
    offload.compact mask(%m : memref<?xi1>) count(%n : memref<index>)
        ins(%x : memref<?xf32>) outs(%y : memref<?xf32>)
    ```
  }];
  let arguments = (ins
    Arg<AnyStridedMemRef, "selects where it is not zero", [MemRead]>:$mask,
    Arg<AnyStridedMemRef, "receives how many it selects",
        [MemRead, MemWrite]>:$count,
    Offload_Inputs:$inputs, Offload_Outputs:$outputs,
    Offload_Positions:$positions, Offload_Device:$device);
  let assemblyFormat = [{
    `mask` `(` $mask `:` type($mask) `)` `count` `(` $count `:` type($count) `)`
    oilist(`ins` `(` $inputs `:` type($inputs) `)`
         | `outs` `(` $outputs `:` type($outputs) `)`
         | `positions` `(` $positions `:` type($positions) `)`
         | `device` `(` $device `)`) attr-dict
  }];
}

def Offload_BincountOp : Offload_ArrayOp<"bincount", [AttrSizedOperandSegments]> {
  let summary = "Counts how often each key occurs, or adds up its weights";
  let description = [{
    It replaces what the output held.

    Constraints:
    - Each key is an index of the output, which has rank 1.
    - The output holds numbers of 16, 32 or 64 bits, or `i8`. Weights are
      converted to that type, as the inputs of `offload.scan` are.

    ```mlir
    offload.bincount keys(%k : memref<?xi32>) outs(%counts : memref<?xi64>)
    ```
  }];
  let arguments = (ins
    Arg<AnyStridedMemRef, "indices into the output", [MemRead]>:$keys,
    Arg<Optional<AnyStridedMemRef>, "one for each key", [MemRead]>:$weights,
    Arg<AnyStridedMemRef, "one for each bin", [MemRead, MemWrite]>:$output,
    Offload_Device:$device, UnitAttr:$is_unsigned);
  let assemblyFormat = [{
    `keys` `(` $keys `:` type($keys) `)`
    (`weights` `(` $weights^ `:` type($weights) `)`)?
    `outs` `(` $output `:` type($output) `)`
    oilist(`unsigned` $is_unsigned | `device` `(` $device `)`) attr-dict
  }];
}

def Offload_SearchSortedOp : Offload_ArrayOp<"search_sorted"> {
  let summary = "Finds where each value would go in a sorted buffer";
  let description = [{
    A value's result is how many keys are less than it; with `right`, how many are
    not greater. The order is that of `offload.sort`, and is not checked.

    Constraints:
    - `sorted` has rank 1, and the element type of the values.
    - The output has an integer for each value, wide enough for the number of keys.

    ```mlir
    offload.search_sorted sorted(%edges : memref<?xf32>)
        ins(%x : memref<?xf32>) outs(%at : memref<?xindex>)
    ```
  }];
  let arguments = (ins
    Arg<AnyStridedMemRef, "in ascending order", [MemRead]>:$sorted,
    Arg<AnyStridedMemRef, "the values", [MemRead]>:$input,
    Arg<AnyStridedMemRef, "a place for each value", [MemRead, MemWrite]>:$output,
    Offload_Device:$device, UnitAttr:$right, UnitAttr:$is_unsigned);
  let assemblyFormat = [{
    `sorted` `(` $sorted `:` type($sorted) `)`
    `ins` `(` $input `:` type($input) `)` `outs` `(` $output `:` type($output) `)`
    oilist(`right` $right | `unsigned` $is_unsigned
         | `device` `(` $device `)`) attr-dict
  }];
}

#endif // OFFLOAD_DIALECT_ARRAYOPS_TD
