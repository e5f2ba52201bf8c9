//===- HostOps.td - Launches and transfers -----------------*- tablegen -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_DIALECT_HOSTOPS_TD
#define OFFLOAD_DIALECT_HOSTOPS_TD

include "mlir/IR/SymbolInterfaces.td"
include "mlir/Interfaces/SideEffectInterfaces.td"
include "offload/Dialect/Types.td"

class Offload_HostOp<string mnemonic, list<Trait> traits = []>
    : Offload_Op<mnemonic, traits # [MemoryEffects<[MemRead, MemWrite]>]>;

defvar Offload_Device = Arg<Optional<Index>,
    "which device of the selected kind; by default, the selected one">;
defvar Offload_Buffers = Arg<Variadic<AnyStridedMemRef>, "host buffers",
                             [MemRead, MemWrite]>;

def Offload_LaunchOp : Offload_HostOp<"launch", [
    AttrSizedOperandSegments,
    DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  let summary = "Runs a kernel";
  let description = [{
    Buffers that are not resident are moved to the device and back. A region
    is passed as a memref. A memref may be more static than its parameter, and
    may have any offset.

    The size is `threads`, or `grid` blocks, with one to three extents, x
    first. With neither, the kernel's regions give it; `reduce`, `atomic` and
    `unsafe` regions give none. A launch of zero threads does nothing.

    `block` defaults to the block that the kernel or its strategies state.
    Failing that, `grid` counts blocks of 256 threads, or of 32 by 8 if it has
    several extents. Where the kernel cannot see its block, the compiler may
    run the same threads in other blocks.

    Constraints:

    - The launch reaches every view of every region, unless it is `partial`.
    - A block has at most 1024 threads, and at most 64 along z. A `grid` has
      fewer than 2^31 blocks along x, and fewer than 2^16 along y and z.
    - `resident` promises that every buffer is resident, and moves nothing.

    ```mlir
    offload.launch @saxpy(%a, %x, %y) : f32, memref<?xf32>, memref<?xf32>
    offload.launch @fill(%y) grid(%n) block(%c256) partial : memref<?xf32>
    ```
  }];
  let arguments = (ins
    FlatSymbolRefAttr:$kernel,
    Arg<Variadic<AnyType>, "one for each parameter", [MemRead, MemWrite]>:$args,
    Arg<Variadic<Index>, "threads along each axis">:$threads,
    Arg<Variadic<Index>, "blocks along each axis">:$grid,
    Arg<Variadic<Index>, "a block's threads along each axis">:$block,
    Arg<Optional<Index>, "bytes of dynamic shared memory">:$sharedBytes,
    Offload_Device:$device,
    UnitAttr:$partial,
    UnitAttr:$resident);
  let builders = [OpBuilder<(ins "KernelOp":$kernel,
                                 "::mlir::ValueRange":$args,
                                 CArg<"::mlir::ValueRange", "{}">:$threads)>];
  let assemblyFormat = [{
    $kernel `(` $args `)`
    oilist(`threads` `(` $threads `)` | `grid` `(` $grid `)`
         | `block` `(` $block `)` | `shared_bytes` `(` $sharedBytes `)`
         | `device` `(` $device `)` | `partial` $partial
         | `resident` $resident)
    attr-dict (`:` type($args)^)?
  }];
  let hasVerifier = 1;
  let hasCanonicalizeMethod = 1;
}

def Offload_LaunchExternalOp : Offload_HostOp<"launch_external", [
    AttrSizedOperandSegments,
    DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  let summary = "Calls a host function with device pointers, between kernels";
  let description = [{
    Calls a function that starts device work of its own, such as a cuBLAS call.
    The function receives a stream, then `ins`, then `outs`. Each memref
    arrives as the device address of its first element, and anything else by
    value. Buffers that are not resident are moved there and back.

    Work that the function queues on the stream, or on CUDA's default stream,
    runs after earlier launches and before later ones. The stream is a
    `CUstream` on a `cuda` device of the `stream` runtime, and otherwise null.

    Constraints:

    - The callee is a `func.func` without results, in which the stream and each
      memref is an `!llvm.ptr`.
    - It writes no buffer but `outs`.

    ```mlir
    func.func private @my_scale(!llvm.ptr, f32, i64, !llvm.ptr)
    offload.launch_external @my_scale ins(%a, %n : f32, i64)
                                      outs(%y : memref<?xf32>)
    ```
  }];
  let arguments = (ins
    FlatSymbolRefAttr:$callee,
    Arg<Variadic<AnyType>, "scalars, and buffers it reads", [MemRead]>:$inputs,
    Offload_Buffers:$outputs,
    Offload_Device:$device);
  let assemblyFormat = [{
    $callee (`ins` `(` $inputs^ `:` type($inputs) `)`)?
    (`outs` `(` $outputs^ `:` type($outputs) `)`)?
    (`device` `(` $device^ `)`)? attr-dict
  }];
}

class Offload_TransferOp<string mnemonic>
    : Offload_HostOp<mnemonic, [AttrSizedOperandSegments]> {
  string operandFormat =
      "$buffers (`device` `(` $device^ `)`)? attr-dict `:` type($buffers)";
  let hasVerifier = 1;
  let hasCanonicalizeMethod = 1;
}

def Offload_ToOp : Offload_TransferOp<"to"> {
  let summary = "Makes buffers resident on a device";
  let description = [{
    Copies the elements that are not resident yet, and never the gaps between
    them. It has finished reading host memory when it returns. `uninit` skips
    the copy and leaves the device's contents undefined.

    Residency is counted and follows host addresses, so it holds across calls
    and for subviews. Each `to` needs its `offload.from`.

    ```mlir
    offload.to %x, %y : memref<?xf32>, memref<?xf32>
    offload.to uninit %scratch device(%d) : memref<?xf32>
    ```
  }];
  let arguments = (ins Offload_Buffers:$buffers, Offload_Device:$device,
                       UnitAttr:$uninit);
  let assemblyFormat = "(`uninit` $uninit^)? " # operandFormat;
}

def Offload_FromOp : Offload_TransferOp<"from"> {
  let summary = "Ends one `offload.to`";
  let description = [{
    The last one copies back what kernels wrote, and has finished when it
    returns. `discard` skips the copy and leaves those elements undefined.

    ```mlir
    offload.from %y : memref<?xf32>
    offload.from discard %scratch device(%d) : memref<?xf32>
    ```
  }];
  let arguments = (ins Offload_Buffers:$buffers, Offload_Device:$device,
                       UnitAttr:$discard);
  let assemblyFormat = "(`discard` $discard^)? " # operandFormat;
}

def Offload_UpdateOp : Offload_TransferOp<"update"> {
  let summary = "Refreshes part of a resident buffer";
  let description = [{
    `update to` carries the host's writes to the device, and `update from`
    carries what kernels wrote to the host. A buffer that is not resident has
    only one copy, so it is left alone.

    ```mlir
    offload.update from %halo : memref<?xf32, strided<[1], offset: ?>>
    ```
  }];
  let arguments = (ins Offload_Direction:$direction, Offload_Buffers:$buffers,
                       Offload_Device:$device);
  let assemblyFormat = "$direction " # operandFormat;
}

def Offload_SyncOp : Offload_HostOp<"sync"> {
  let summary = "Waits until a device has finished its launches";
  let arguments = (ins Offload_Device:$device);
  let assemblyFormat = "(`device` `(` $device^ `)`)? attr-dict";
  let hasCanonicalizeMethod = 1;
}

def Offload_DeviceCountOp : Offload_Op<"device_count",
    [MemoryEffects<[MemRead]>]> {
  let summary = "Counts the devices of the selected kind";
  let results = (outs Index:$result);
  let assemblyFormat = "attr-dict";
}

def Offload_RequireOp : Offload_Op<"require", [MemoryEffects<[MemWrite]>]> {
  let summary = "Reports an error unless a condition holds";
  let description = [{
    Each `{}` in the message stands for the next of up to four values. In a
    kernel the thread ends, and the error surfaces at the next wait. In host
    code, if the error does not end the process, the function goes on, so that
    it can free what it holds, and later launches do nothing.

    ```mlir
    offload.require %same, "the sizes are {} and {}"(%m, %n)
    ```
  }];
  let arguments = (ins I1:$condition, StrAttr:$message, Variadic<Index>:$values);
  let assemblyFormat = "$condition `,` $message (`(` $values^ `)`)? attr-dict";
  let hasVerifier = 1;
  let hasCanonicalizeMethod = 1;
}

def Offload_HasFailedOp : Offload_Op<"has_failed",
    [MemoryEffects<[MemRead, MemWrite]>]> {
  let summary = "Whether an error has stopped this host thread's launches";
  let description = [{
    A host loop that waits for a kernel's result should also end on this. It is
    always false on the `omptarget` runtime.
  }];
  let results = (outs I1:$result);
  let assemblyFormat = "attr-dict";
}

#endif // OFFLOAD_DIALECT_HOSTOPS_TD
