//===- ProductOps.td - Ops that feed and run matrix units --*- tablegen -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A *fragment* is a lane's part of a matrix that its subgroup holds. The layouts
// are those of PTX's `mma` with the shape m16n8, twice side by side.

#ifndef OFFLOAD_DIALECT_PRODUCTOPS_TD
#define OFFLOAD_DIALECT_PRODUCTOPS_TD

include "offload/Dialect/InternalOps.td"

class Offload_OrderedOp<string mnemonic, list<Trait> traits = []>
    : Offload_Op<mnemonic, traits # [MemoryEffects<[MemRead, MemWrite]>]>;

def Offload_CopyAheadOp : Offload_OrderedOp<"copy_ahead"> {
  let summary = "(internal) Stores what a load gives, some time before a wait for it";
  let description = [{
    `value` has 4, 8 or 16 aligned bytes, and comes straight from a load of an
    input. The thread need not wait for that load.
  }];
  let arguments = (ins AnyType:$value, AnyStaticShapeMemRef:$memref,
                       Variadic<Index>:$indices);
  let assemblyFormat = [{
    $value `,` $memref `[` $indices `]` attr-dict `:` type($value) `,` type($memref)
  }];
  let hasVerifier = 1;
}

def Offload_EndCopiesOp : Offload_OrderedOp<"end_copies"> {
  let summary = "(internal) Makes a batch of the thread's copies since the last one";
  let assemblyFormat = "attr-dict";
}

def Offload_AwaitCopiesOp : Offload_OrderedOp<"await_copies"> {
  let summary = "(internal) Waits for all but the thread's last `pending` batches";
  let description = [{
    With `for_groups`, `offload.group_multiply` may then read what the thread has
    stored.
  }];
  let arguments = (ins ConfinedAttr<I32Attr, [IntNonNegative, IntMaxValue<7>]>:$pending,
                       UnitAttr:$forGroups);
  let assemblyFormat = "$pending (`for_groups` $forGroups^)? attr-dict";
}

def Offload_DealOp : Offload_OrderedOp<"deal", [AllTypesMatch<["row", "result"]>]> {
  let summary = "(internal) Turns rows of four 8 by 8 matrices into fragments";
  let description = [{
    Each lane gives one row, straight from a load of workgroup memory, and gets
    two neighbouring elements of each matrix or of its transpose.
  }];
  let arguments = (ins FixedVectorOfLengthAndType<[8], [F16, BF16]>:$row,
                       UnitAttr:$transposed);
  let results = (outs AnyFixedVectorOfNonZeroRank:$result);
  let assemblyFormat = "(`transposed` $transposed^)? $row attr-dict `:` type($row)";
  let hasVerifier = 1;
}

def Offload_MultiplyOp : Offload_OrderedOp<"multiply", [AttrSizedOperandSegments]> {
  let summary = "(internal) Adds the product of each pair of fragments to its sums";
  let description = [{
    A fragment has 16 rows or columns, and 16 terms of 16 bits or else 8. A lane
    has 8 sums for each pair. Factors of `f32` are rounded to TF32.
  }];
  let arguments = (ins Variadic<AnyFixedVectorOfNonZeroRank>:$rows,
                       Variadic<AnyFixedVectorOfNonZeroRank>:$columns,
                       Variadic<AnyTypeOf<[F32, F64]>>:$sums);
  let results = (outs Variadic<AnyTypeOf<[F32, F64]>>:$results);
  let assemblyFormat = [{
    `(` $rows `)` `by` `(` $columns `)` `into` `(` $sums `)` attr-dict `:`
    functional-type(operands, results)
  }];
  let hasVerifier = 1;
}

def Offload_GroupMultiplyOp : Offload_OrderedOp<"group_multiply"> {
  let summary = "(internal) Has four subgroups start on a product of two tiles";
  let description = [{
    The tiles have 64 terms each, in lines of one `stage`. The first has 64 rows,
    and the second twice as many columns as a lane has sums. A line holds the terms
    of a row or column or, if that is transposed, one term of 64 of them. Its
    element `i` lies at `i ^ (line % 8 * 8)`.

    It waits for the product before it, which reads the `previous` stage until
    then. Only another such op or `offload.group_await` may use its results.
  }];
  let arguments = (ins StaticShapeMemRefOf<[F16, BF16]>:$memref, Index:$stage,
                       Index:$previous, Index:$rowLine, Index:$columnLine,
                       UnitAttr:$rowsTransposed, UnitAttr:$columnsTransposed,
                       Variadic<F32>:$sums);
  let results = (outs Variadic<F32>:$results);
  let assemblyFormat = [{
    $memref `[` $stage `]` `after` $previous `at` $rowLine `,` $columnLine
    `into` `(` $sums `)` attr-dict `:` type($memref) `->` type($results)
  }];
  let hasVerifier = 1;
}

def Offload_GroupAwaitOp : Offload_OrderedOp<"group_await"> {
  let summary = "(internal) Waits for the sums of `offload.group_multiply`";
  let arguments = (ins Variadic<F32>:$sums);
  let results = (outs Variadic<F32>:$results);
  let assemblyFormat = "$sums attr-dict `:` type($results)";
  let hasVerifier = 1;
}

#endif // OFFLOAD_DIALECT_PRODUCTOPS_TD
