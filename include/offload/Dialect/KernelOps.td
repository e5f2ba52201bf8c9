//===- KernelOps.td - Kernels and the ops inside them ------*- tablegen -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_DIALECT_KERNELOPS_TD
#define OFFLOAD_DIALECT_KERNELOPS_TD

include "mlir/IR/OpAsmInterface.td"
include "mlir/Interfaces/ControlFlowInterfaces.td"
include "mlir/Interfaces/FunctionInterfaces.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"
include "offload/Dialect/Types.td"

def Offload_KernelOp : Offload_Op<"kernel", [
    AffineScope, AutomaticAllocationScope, FunctionOpInterface,
    IsolatedFromAbove, HasParent<"::mlir::ModuleOp">]> {
  let summary = "A function that many threads run on a device";
  let description = [{
    A parameter is one of:

    - an integer, `index`, float, `complex`, fixed-size `vector` or
      `!llvm.struct`, passed by value and bit-exact;
    - a ranked, strided `memref`, which all threads share and none may write;
    - an `!offload.region`, which threads write through `offload.view`.

    `block` states the block shape, x first, which every launch must match.
    `workgroup` declares buffers of static shape that a block's threads share.
    `unsafe` waives the proofs about barriers and workgroup memory.

    ```mlir
    offload.kernel @scale(%a: f32, %y: !offload.region<?xf32, #offload.linear>) {
      offload.view %mine = %y[%i]
          : !offload.region<?xf32, #offload.linear> as memref<f32> {
        %old = memref.load %mine[] : memref<f32>
        %new = arith.mulf %a, %old : f32
        memref.store %new, %mine[] : memref<f32>
      }
      offload.return
    }
    ```
  }];
  let arguments = (ins SymbolNameAttr:$sym_name,
                       TypeAttrOf<FunctionType>:$function_type,
                       OptionalAttr<StrAttr>:$sym_visibility,
                       OptionalAttr<DictArrayAttr>:$arg_attrs,
                       OptionalAttr<DictArrayAttr>:$res_attrs,
                       OptionalAttr<DenseI64ArrayAttr>:$block,
                       UnitAttr:$unsafe);
  let regions = (region MinSizedRegion<1>:$body);
  let skipDefaultBuilders = 1;
  let builders = [OpBuilder<(ins "::llvm::StringRef":$name,
                                 "::mlir::TypeRange":$parameters)>];
  let extraClassDeclaration = [{
    ArrayRef<Type> getArgumentTypes() { return getFunctionType().getInputs(); }
    ArrayRef<Type> getResultTypes() { return {}; }
    Region *getCallableRegion() { return &getBody(); }
    LogicalResult verifyBody();

    /// Launches are not calls, so no pass may take the callers for known and
    /// change the parameters. `isPrivate` still lets an unused kernel go.
    bool isPublic() { return true; }

    /// The entry block's arguments are the parameters, then these buffers.
    ArrayRef<BlockArgument> getWorkgroupBuffers() {
      return getBody().getArguments().drop_front(getArgumentTypes().size());
    }
    ArrayRef<BlockArgument> getParameters() {
      return getBody().getArguments().take_front(getArgumentTypes().size());
    }
    /// The name for messages: that of the parameter's `NameLoc`, which the
    /// parser takes from the source text, or else "argN".
    std::string getParameterName(unsigned index);
  }];
  let hasCustomAssemblyFormat = 1;
  let hasVerifier = 1;
}

def Offload_ReturnOp : Offload_Op<"return", [
    Pure, Terminator, ReturnLike, HasParent<"KernelOp">]> {
  let summary = "Ends a thread";
  let assemblyFormat = "attr-dict";
}

def Offload_ViewOp : Offload_Op<"view", [
    AffineScope, RecursiveMemoryEffects,
    DeclareOpInterfaceMethods<RegionBranchOpInterface,
                              ["getRegionInvocationBounds"]>,
    SingleBlockImplicitTerminator<"YieldOp">]> {
  let summary = "Gives a thread its own part of one or more regions";
  let description = [{
    The body runs only in a thread that owns something, and `else` in the
    others. For each region the body receives a memref, and then indices:

    | Strategy | Memref | Indices |
    |---|---|---|
    | `linear`, `stride`, `affine` | the element, rank 0 | its index in each dimension |
    | `tile` | the tile | its origin in each dimension |
    | `indexed` | the element, rank 0 | its index, then the position in the list |
    | `reduce`, `combine` | the accumulator | up to three global ids, x last |
    | `disjoint`, `atomic`, `unsafe` | the whole buffer | up to three global ids, x last |

    Constraints:

    - Trailing indices may be left out.
    - A tile's type may drop dimensions of extent 1. Its strides are the
      region's, or dynamic. If it gives a static size where the edge could clip
      the tile, the launch checks that it does not.
    - Regions viewed together have the same owners: the same strategy, and the
      same sizes where it partitions them. `disjoint`, `reduce`, `atomic` and
      `unsafe` regions can join any view.
    - Results are not memrefs or regions, and need an `else`.

    ```mlir
    offload.view %e = %E[%i] : !out as memref<f64>,
                 %q = %Q[%j] : !out as memref<f64> {
      ...
    }
    %old = offload.view %mine = %y[%i] : !out as memref<f32> -> f32 {
      %v = memref.load %mine[] : memref<f32>
      offload.yield %v : f32
    } else {
      offload.yield %zero : f32
    }
    ```
  }];
  let arguments = (ins Arg<Variadic<Offload_RegionType>,
                           "the regions to view">:$sources);
  let results = (outs Variadic<AnyType>:$results);
  let regions = (region SizedRegion<1>:$thenRegion,
                        MaxSizedRegion<1>:$elseRegion);
  let extraClassDeclaration = [{
    /// What the body receives for one region.
    struct Binding {
      TypedValue<RegionType> region;
      TypedValue<MemRefType> view;
      ArrayRef<BlockArgument> indices;
    };
    SmallVector<Binding> getBindings();
  }];
  let hasCustomAssemblyFormat = 1;
  let hasVerifier = 1;
  let hasCanonicalizeMethod = 1;
}

def Offload_YieldOp : Offload_Op<"yield", [
    Pure, Terminator, ReturnLike, ParentOneOf<["ViewOp", "CombineOp"]>]> {
  let summary = "Gives a view its results";
  let arguments = (ins Variadic<AnyType>:$values);
  let builders = [OpBuilder<(ins), [{}]>];
  let assemblyFormat = "attr-dict ($values^ `:` type($values))?";
}

def Offload_DimOp : Offload_Op<"dim", [Pure]> {
  let summary = "The size of one dimension of a whole region";
  let description = [{
    ```mlir
    %n = offload.dim %y, 0 : !offload.region<?xf32, #offload.linear>
    ```

    The dimension may also be an `index` value that is a constant.
  }];
  let arguments = (ins Offload_RegionType:$source,
                       Optional<Index>:$dynamicIndex,
                       OptionalAttr<I64Attr>:$staticIndex);
  let results = (outs Index:$result);
  let builders = [OpBuilder<(ins "::mlir::Value":$source, "int64_t":$index), [{
    build($_builder, $_state, $_builder.getIndexType(), source, Value(),
          $_builder.getI64IntegerAttr(index));
  }]>];
  let assemblyFormat = [{
    $source `,` ($dynamicIndex^):($staticIndex)? attr-dict `:`
    qualified(type($source))
  }];
  let extraClassDeclaration = [{
    std::optional<int64_t> getConstantIndex();
  }];
  let hasVerifier = 1;
  let hasFolder = 1;
}

def Offload_CoverOp : Offload_Op<"cover", [MemoryEffects<[MemWrite]>]> {
  let summary = "Asks for a launch of at least this many threads";
  let description = [{
    There are up to three extents, x first. A missing one is 1, and a negative
    one is 0. The result says whether the thread's global id is within them.
    The op counts wherever it stands in the kernel.

    A launch that gives no size takes the least that reaches every view and
    every cover. One that gives its size must reach them unless it is
    `partial`; the error names the op's subject. With `whole_blocks`, a derived
    size is rounded up to the kernel's block.

    The extents must follow, by ops without effects, from constants, scalar
    parameters and the sizes of buffers that are parameters.

    ```mlir
    %inside = offload.cover(%n) "'x'"
    ```
  }];
  let arguments = (ins Variadic<Index>:$extents, StrAttr:$subject,
                       UnitAttr:$whole_blocks);
  let results = (outs I1:$inside);
  let assemblyFormat = [{
    `(` $extents `)` $subject (`whole_blocks` $whole_blocks^)? attr-dict
  }];
  let hasVerifier = 1;
}

def Offload_BallotOp : Offload_Op<"ballot", [MemoryEffects<[MemRead, MemWrite]>]> {
  let summary = "Gathers one bit from each thread of a subgroup";
  let description = [{
    A subgroup is 32 neighbouring threads of a block, on every target. Bit k of
    the result is the predicate of its thread k, or 0 if the block has no such
    thread. Every thread of the subgroup must reach the op.

    ```mlir
    %bits = offload.ballot %is_odd
    ```
  }];
  let arguments = (ins I1:$predicate);
  let results = (outs I32:$result);
  let assemblyFormat = "$predicate attr-dict";
}

def Offload_NeighborOp : Offload_Op<"neighbor", [
    AttrSizedOperandSegments,
    TypesMatchWith<"result is an element", "source", "result",
                   "::llvm::cast<MemRefType>($_self).getElementType()">,
    OptionalTypesMatchWith<"padding is an element", "source", "padding",
                   "::llvm::cast<MemRefType>($_self).getElementType()">]> {
  let summary = "Loads at an offset from a position, with a boundary rule";
  let description = [{
    Where position + offset is outside the input, `clamp` reads the nearest
    element, `wrap` reads as if the input were periodic, and `constant` gives
    its operand. There is one index and one offset for each dimension.

    ```mlir
    %up = offload.neighbor %in[%i, %j] offset [-1, 0] clamp : memref<?x?xf32>
    %far = offload.neighbor %v[%i] offset [%k] constant(%zero) : memref<?xf32>
    ```
  }];
  let arguments = (ins Arg<AnyMemRef, "the input", [MemRead]>:$source,
                       Arg<Variadic<Index>, "the position">:$indices,
                       Arg<Variadic<Index>, "offsets that are not static">:$offsets,
                       DenseI64ArrayAttr:$static_offsets,
                       Offload_Boundary:$boundary,
                       Arg<Optional<AnyType>, "the constant">:$padding);
  let results = (outs AnyType:$result);
  let assemblyFormat = [{
    $source `[` $indices `]` `offset`
    custom<DynamicIndexList>($offsets, $static_offsets)
    $boundary (`` `(` $padding^ `)`)? attr-dict `:` type($source)
  }];
  let hasVerifier = 1;
  let hasFolder = 1;
}

#endif // OFFLOAD_DIALECT_KERNELOPS_TD
