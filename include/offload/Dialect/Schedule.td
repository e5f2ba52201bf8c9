//===- Schedule.td - Schedules and their steps -------------*- tablegen -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_DIALECT_SCHEDULE_TD
#define OFFLOAD_DIALECT_SCHEDULE_TD

include "mlir/IR/AttrTypeBase.td"
include "offload/Dialect/Base.td"
include "offload/Dialect/Step.td"

def Offload_ScheduleAttr : AttrDef<Offload_Dialect, "Schedule"> {
  let mnemonic = "schedule";
  let summary = "The steps that lay a kernel out, for each target";
  let description = [{
    It is a kernel's `offload.schedule` attribute. A target takes the steps
    under its own name, or else under `gpu` or `cpu`, or else under `any`. The
    compiler chooses the steps for a target that the schedule leaves out. Steps
    apply in order, and one that does not fit the kernel is an error.

    ```mlir
    #offload.schedule<{gpu = [#offload.coarsen<axis = x, items = 4>,
                              #offload.vectorize<0, 1>],
                       cpu = []}>
    ```
  }];
  let parameters = (ins "::mlir::DictionaryAttr":$targets);
  let assemblyFormat = "`<` $targets `>`";
  let genVerifyDecl = 1;
}

class Offload_StepAttr<string name, string keyword>
    : AttrDef<Offload_Dialect, name> {
  let mnemonic = keyword;
}

def Offload_PromoteAttr : Offload_StepAttr<"Promote", "promote"> {
  let summary = "Keeps an owned element that a loop updates in a register";
}

def Offload_LoadEarlyAttr : Offload_StepAttr<"LoadEarly", "load_early"> {
  let summary = "Starts the loads that every thread makes before any branch";
  let description = [{
    The kernel has no check left in it.
  }];
}

def Offload_InteriorAttr : Offload_StepAttr<"Interior", "interior"> {
  let summary = "Spares the threads away from an edge their tests for it";
  let description = [{
    It fits a kernel that compares its ids with sizes, as guards and boundary
    rules do. The threads for which every such test comes out as it does in the
    middle of the launch run a copy without them. With `run`, of at most 65536, a
    thread takes that many along x, in one loop for the interior and one for the
    edges.

    ```mlir
    #offload.interior<>
    #offload.interior<run = 1024>
    ```
  }];
  let parameters = (ins DefaultValuedParameter<"int64_t", "0">:$run);
  let assemblyFormat = "`<` struct(params) `>`";
  let genVerifyDecl = 1;
}

def Offload_CoarsenAttr : Offload_StepAttr<"Coarsen", "coarsen"> {
  let summary = "Has one thread do the work of several, op by op";
  let description = [{
    The `items`, from 2 to 64, lie `apart` threads from each other along the
    axis. What they share is computed once. At the launch's edge they run in
    turn.

    In a kernel that sees its block, they are threads of one block, whose extent
    must be a multiple of `items` times `apart`. Ids and sizes keep their values.

    ```mlir
    #offload.coarsen<axis = y, items = 4>
    #offload.coarsen<axis = x, items = 4, apart = 256>
    ```
  }];
  let parameters = (ins EnumParameter<Offload_Axis>:$axis, "int64_t":$items,
                        DefaultValuedParameter<"int64_t", "1">:$apart);
  let assemblyFormat = "`<` struct(params) `>`";
  let genVerifyDecl = 1;
}

def Offload_VectorizeAttr : Offload_StepAttr<"Vectorize", "vectorize"> {
  let summary = "Lets neighbouring accesses to some buffers become wide ones";
  let description = [{
    It names parameters, counting from 0. The kernel tests that their rows
    start at multiples of 16 bytes, and otherwise takes a plain path.

    ```mlir
    #offload.vectorize<1, 2>
    ```
  }];
  let parameters = (ins ArrayRefParameter<"unsigned">:$buffers);
  let assemblyFormat = "`<` $buffers `>`";
}

def Offload_NarrowAttr : Offload_StepAttr<"Narrow", "narrow"> {
  let summary = "Multiplies ids and strides in 32 bits, where they fit";
}

def Offload_DistributeAttr : Offload_StepAttr<"Distribute", "distribute"> {
  let summary = "Groups the threads into blocks";
  let description = [{
    `block` gives a block's extents, x first. Or `threads`, a power of two from
    32 to 1024, gives its size, and each launch fits the shape to its own.

    With `spread`, a launch along x alone takes smaller blocks until it has that
    many. With `max_blocks`, of at most 65535, a launch has no more, and its
    threads loop.

    ```mlir
    #offload.distribute<block = [32, 4]>
    #offload.distribute<threads = 256, max_blocks = 1024>
    ```
  }];
  let parameters = (ins OptionalParameter<"::mlir::DenseI64ArrayAttr">:$block,
                        DefaultValuedParameter<"int64_t", "0">:$threads,
                        DefaultValuedParameter<"int64_t", "0">:$spread,
                        DefaultValuedParameter<"int64_t", "0">:$max_blocks);
  let assemblyFormat = "`<` struct(params) `>`";
  let genVerifyDecl = 1;
}

def Offload_BlockTileAttr : Offload_StepAttr<"BlockTile", "block_tile"> {
  let summary = "Gives a thread a tile of results, and a block their operands";
  let description = [{
    It fits a loop in which each load is the same for a row of threads or for a
    column, as in a matrix product. The threads form blocks of 32 by 8, which
    share those loads through workgroup memory. Each has `rows` (2, 4, 8 or 16)
    by `columns` (1, 2, 4 or 8) results. The loop keeps its order.

    ```mlir
    #offload.block_tile<rows = 8, columns = 4>
    ```
  }];
  let parameters = (ins "int64_t":$rows, "int64_t":$columns);
  let assemblyFormat = "`<` struct(params) `>`";
  let genVerifyDecl = 1;
}

def Offload_ProductAttr : Offload_StepAttr<"Product", "product"> {
  let summary = "Has a block compute a tile of a sum of products";
  let description = [{
    It fits a nest of loops that adds up products, of which one factor is the
    same for a row of threads and the other for a column. A block of 1 to 16
    `warps` takes `rows` by `columns` sums (8 to 256 each), and keeps 2 to 8
    `stages` of their factors on the way to workgroup memory. In a small launch
    up to `splits` blocks (at most 128) share each tile's terms.

    `lanes` multiplies as the source does, and in its order. `mma` and `wgmma`
    are matrix units: they take `f16` or `bf16` factors with `f32` sums, and `mma`
    also takes `f64`, and `f32`, whose factors it rounds to TF32. They and
    `splits` need a sum whose order is open.

    ```mlir
    #offload.product<unit = mma, rows = 128, columns = 128, warps = 4, stages = 3>
    ```
  }];
  let parameters = (ins EnumParameter<Offload_Unit>:$unit, "int64_t":$rows,
                        "int64_t":$columns, "int64_t":$warps, "int64_t":$stages,
                        DefaultValuedParameter<"int64_t", "1">:$splits);
  let assemblyFormat = "`<` struct(params) `>`";
  let genVerifyDecl = 1;
}

def Offload_TeamAttr : Offload_StepAttr<"Team", "team"> {
  let summary = "Has a team of lanes share the loops of each thread";
  let description = [{
    It fits a loop whose iterations write different elements, and carry only
    reductions. The terms of one that must keep its order are computed together,
    and combined in turn. With `rows`, the lanes of a team are neighbours in
    their block. With `columns`, the teams are.

    A lane runs `items` (1 to 16) runs of `width` (1, 2, 4, 8 or 16) iterations
    at once. A block has at most `threads`, a power of two from 32 to 1024.

    Each launch chooses the size of a team from the loops' lengths and the number
    of threads, unless `lanes` gives it as a power of two. A thread with one such
    loop may also get several blocks, or exactly `blocks` (at most 1024) in a
    launch of at most 128 blocks' worth of teams.

    ```mlir
    #offload.team<layout = rows, items = 4, width = 4>
    #offload.team<layout = columns, items = 8, lanes = 32, blocks = 4>
    ```
  }];
  let parameters = (ins EnumParameter<Offload_Lanes>:$layout,
                        DefaultValuedParameter<"int64_t", "1">:$items,
                        DefaultValuedParameter<"int64_t", "1">:$width,
                        DefaultValuedParameter<"int64_t", "1024">:$threads,
                        DefaultValuedParameter<"int64_t", "0">:$lanes,
                        DefaultValuedParameter<"int64_t", "0">:$blocks);
  let assemblyFormat = "`<` struct(params) `>`";
  let genVerifyDecl = 1;
}

def Offload_PrivatizeAttr : Offload_StepAttr<"Privatize", "privatize"> {
  let summary = "Gathers a region's atomic updates close by, and hands in totals";
  let description = [{
    It names regions, counting the parameters from 0. The kernel only updates
    each of them, by atomics of one kind whose results it does not use. A block
    keeps the totals in workgroup memory: all of them if they fit, and otherwise
    those of the keys that it meets first. A CPU keeps a table for each thread.

    ```mlir
    #offload.privatize<1>
    ```
  }];
  let parameters = (ins ArrayRefParameter<"unsigned">:$regions);
  let assemblyFormat = "`<` $regions `>`";
}

def Offload_StageAttr : Offload_StepAttr<"Stage", "stage"> {
  let summary = "Copies a small input to workgroup memory";
  let description = [{
    `input` is a parameter of rank 2, counting from 0, that is only loaded from.
    If it takes more than `bytes` with its rows padded to an odd length, the
    kernel reads it where it is.

    ```mlir
    #offload.stage<input = 1, bytes = 24576>
    ```
  }];
  let parameters = (ins "unsigned":$input, "int64_t":$bytes);
  let assemblyFormat = "`<` struct(params) `>`";
  let genVerifyDecl = 1;
}

def Offload_EarlyStartAttr : Offload_StepAttr<"EarlyStart", "early_start"> {
  let summary = "Starts the kernel while the one before it ends, from sm_90 on";
}

def Offload_OccupancyAttr : Offload_StepAttr<"Occupancy", "occupancy"> {
  let summary = "Shares a multiprocessor's registers among this many blocks";
  let description = [{
    It takes from 1 to 32 blocks, and has an effect on NVIDIA's GPUs alone.

    ```mlir
    #offload.occupancy<4>
    ```
  }];
  let parameters = (ins "int64_t":$blocks);
  let assemblyFormat = "`<` $blocks `>`";
  let genVerifyDecl = 1;
}

def Offload_ZigzagAttr : Offload_StepAttr<"Zigzag", "zigzag"> {
  let summary = "Has a CPU thread take its share backwards in every other launch";
}

#endif // OFFLOAD_DIALECT_SCHEDULE_TD
