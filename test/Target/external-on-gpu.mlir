// Our launches, the program's own CUDA kernel and cuBLAS run in program order.
// REQUIRES: gpu, cuda-toolkit, omptarget
// RUN: nvcc -arch=native -Xcompiler=-fPIC -shared -lcublas %S/Inputs/external.cu -o %t.so
// RUN: env OFFLOAD_DEVICE=cuda offload-run %s --shared-libs=%t.so | FileCheck %s
// RUN: env OFFLOAD_DEVICE=cuda offload-run %s --shared-libs=%t.so --runtime=omptarget \
// RUN:   | FileCheck %s

!out = !offload.region<?xf32, #offload.linear>

offload.kernel @twice(%y: !out) {
  offload.view %mine = %y[] : !out as memref<f32> {
    %old = memref.load %mine[] : memref<f32>
    %new = arith.addf %old, %old : f32
    memref.store %new, %mine[] : memref<f32>
  }
  offload.return
}

func.func private @addThenScale(!llvm.ptr, i64, !llvm.ptr)

memref.global "private" @y : memref<4xf32> = dense<[1.0, 2.0, 3.0, 4.0]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %n = arith.constant 4 : i64
  %y = memref.get_global @y : memref<4xf32>
  offload.to %y : memref<4xf32>
  offload.launch @twice(%y) : memref<4xf32>
  offload.launch_external @addThenScale ins(%n : i64) outs(%y : memref<4xf32>)
  offload.launch @twice(%y) : memref<4xf32>
  offload.from %y : memref<4xf32>
  %result = vector.load %y[%c0] : memref<4xf32>, vector<4xf32>
  // CHECK: ( 612, 624, 636, 648 )
  vector.print %result : vector<4xf32>
  return
}
