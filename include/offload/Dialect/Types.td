//===- Types.td - Regions and their strategies -------------*- tablegen -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_DIALECT_TYPES_TD
#define OFFLOAD_DIALECT_TYPES_TD

include "mlir/IR/AttrTypeBase.td"
include "offload/Dialect/Base.td"
include "offload/Dialect/Strategy.td"

class Offload_StrategyAttr<string name, string keyword>
    : AttrDef<Offload_Dialect, name,
              [DeclareAttrInterfaceMethods<Offload_Strategy>]> {
  let mnemonic = keyword;
}

def Offload_LinearAttr : Offload_StrategyAttr<"Linear", "linear"> {
  let summary = "A thread owns the element at its global id";
  let description = [{
    The region has rank 3 or less. The x axis runs along its last dimension.
    The natural launch has one thread for each element.
  }];
}

def Offload_StrideAttr : Offload_StrategyAttr<"Stride", "stride"> {
  let summary = "A thread owns the element at block id * S + thread id";
  let description = [{
    There is one S for each dimension of the region, in the region's order:
    `#offload.stride<8, 32>` has S = 32 on the x axis. The natural block is S.
    A narrower block leaves the rest of each stride unowned. A wider one would
    overlap its neighbour, and is refused.
  }];
  let parameters = (ins ArrayRefParameter<"int64_t">:$strides);
  let hasCustomAssemblyFormat = 1;
  let genVerifyDecl = 1;
}

def Offload_TileAttr : Offload_StrategyAttr<"Tile", "tile"> {
  let summary = "A thread owns a tile, clipped at the region's edge";
  let description = [{
    There is one extent for each dimension of the region. `*` is the whole
    dimension, and at most three extents are not `*`. Tiles start `pitch`
    apart, which defaults to the extents.

    ```mlir
    #offload.tile<4>
    #offload.tile<2x2, pitch = 4x4>
    #offload.tile<1x*>
    ```
  }];
  let parameters = (ins ArrayRefParameter<"int64_t">:$extents,
                        ArrayRefParameter<"int64_t">:$pitch);
  let hasCustomAssemblyFormat = 1;
  let genVerifyDecl = 1;
}

def Offload_AffineAttr : Offload_StrategyAttr<"Affine", "affine"> {
  let summary = "A thread owns the image of its ids under an affine map";
  let description = [{
    The map takes the thread ids and then the block ids of one, two or three
    axes, x first. It has one result for each dimension of the region. A thread
    whose image is outside the region owns nothing. The launch size is derived
    only if the kernel states its block.

    ```mlir
    #offload.affine<(tx, bx) -> (bx * 64 + 63 - tx)>
    ```
  }];
  let parameters = (ins "::mlir::AffineMap":$map);
  let hasCustomAssemblyFormat = 1;
  let genVerifyDecl = 1;
}

def Offload_IndexedAttr : Offload_StrategyAttr<"Indexed", "indexed"> {
  let summary = "A thread owns the element that its entry in a list names";
  let description = [{
    The region has rank 1. `list` counts the kernel's parameters from 0, and
    names an input of rank 1 whose elements are `index`, `i32` or `i64`. The
    launch checks that the entries are distinct and in range. A view binds the
    element's index and then the position in the list.
  }];
  let parameters = (ins "unsigned":$list);
  let assemblyFormat = "`<` `list` `=` $list `>`";
}

def Offload_DisjointAttr : Offload_StrategyAttr<"Disjoint", "disjoint"> {
  let summary = "A thread owns the elements that it writes";
  let description = [{
    Every thread gets the whole buffer, and the compiler proves from the indices
    that none touches an element that another writes. The launch checks what the
    proof assumes of sizes and scalars. The view itself must be loaded from,
    stored to or updated, one element at a time. It binds the global id.

    The proof follows offsets, steps, flat indices such as `i * m + j`,
    remainders such as `(i + shift) % n`, and the branches around an access.
  }];
}

def Offload_ReduceAttr : Offload_StrategyAttr<"Reduce", "reduce"> {
  let summary = "A thread owns an accumulator, which is combined at the end";
  let description = [{
    Each thread's accumulator has the region's shape and starts at the identity
    of `kind`, an `arith` atomic kind other than `assign`. When the kernel ends,
    all accumulators are combined into what the region held. A view binds the
    global id.

    If the shape is dynamic, or has more than 1024 elements, a thread may only
    update its accumulator: it combines a value into an element, by a load and
    a store or by an atomic op, and does nothing else with the old value.

    The result has the same bits on every run for one device and launch shape,
    unless it is a sum or product of floats with more than 1024 elements.

    ```mlir
    !offload.region<f32, #offload.reduce<addf>>
    ```
  }];
  let parameters = (ins "::mlir::arith::AtomicRMWKind":$kind);
  let hasCustomAssemblyFormat = 1;
}

def Offload_CombineAttr : Offload_StrategyAttr<"Combine", "combine"> {
  let summary = "Like `reduce`, with any associative function";
  let description = [{
    The function is a `func.func` without effects. It takes n values twice and
    gives n. The n regions of a kernel that name it hold those results, in the
    order of the parameters, and have one shape. An element has at most 128 bits.
    `identity` is a number, a dense vector, or a list of a complex number's parts.

    What the regions held comes first, and then the accumulators in the order of
    their threads, x fastest; block by block, if the kernel can see its block.
    `commutative` leaves the order open, which is faster.

    ```mlir
    !offload.region<f32, #offload.combine<@argmax, identity = 0xFF800000 : f32, commutative>>
    ```
  }];
  let parameters = (ins "::mlir::FlatSymbolRefAttr":$function,
                        "::mlir::Attribute":$identity, "bool":$commutative);
  let hasCustomAssemblyFormat = 1;
}

def Offload_AtomicAttr : Offload_StrategyAttr<"Atomic", "atomic"> {
  let summary = "Every thread gets the whole buffer, for atomic ops alone";
  let description = [{
    The view may be used by `memref.atomic_rmw` and
    `memref.generic_atomic_rmw`, and by `memref.load` and `memref.store` of a
    number of up to 64 bits. Those are relaxed: of several stores one wins, and
    a load gives a value that some store left. A view binds the global id.
  }];
}

def Offload_UnsafeAttr : Offload_StrategyAttr<"Unsafe", "unsafe"> {
  let summary = "Every thread gets the whole buffer, and may race";
  let description = [{
    Indices are still checked against the buffer's bounds. A view binds the
    global id.
  }];
}

def Offload_RegionType : TypeDef<Offload_Dialect, "Region"> {
  let mnemonic = "region";
  let summary = "A mutable buffer that is partitioned among threads";
  let description = [{
    A region has a shape, an element type and an optional strided layout, as a
    memref does, and a strategy. Only `offload.view` reaches its elements.

    ```mlir
    !offload.region<?xf32, #offload.linear>
    !offload.region<?x?xf64, strided<[?, 1], offset: ?>, #offload.tile<1x*>>
    ```
  }];
  let parameters = (ins "::mlir::MemRefType":$buffer,
                        "::mlir::offload::StrategyAttrInterface":$strategy);
  let builders = [TypeBuilderWithInferredContext<
    (ins "::mlir::MemRefType":$buffer,
         "::mlir::offload::StrategyAttrInterface":$strategy),
    "return $_get(buffer.getContext(), buffer, strategy);">];
  let hasCustomAssemblyFormat = 1;
  let genVerifyDecl = 1;
  let extraClassDeclaration = [{
    int64_t getRank() const { return getBuffer().getRank(); }
    Partition getPartition() const;
  }];
}

#endif // OFFLOAD_DIALECT_TYPES_TD
