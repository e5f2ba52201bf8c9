// A GPU has no f80, but can choose between two.
// RUN: offload-compile %s -o %t.o --target=sm_90,gfx90a
// RUN: llvm-objdump --offloading %t.o | FileCheck %s
// CHECK-DAG: sm_90
// CHECK-DAG: gfx90a

!out = !offload.region<?xf80, #offload.linear>

offload.kernel @choose(%early: i1, %n: index, %other: f80, %x: memref<?xf80>, %y: !out) {
  %c1 = arith.constant 1 : index
  offload.view %mine = %y[%i] : !out as memref<f80> {
    %own = memref.load %x[%i] : memref<?xf80>
    %first = arith.select %early, %own, %other : f80
    %last = scf.for %k = %i to %n step %c1 iter_args(%old = %first) -> f80 {
      %new = memref.load %x[%k] : memref<?xf80>
      scf.yield %new : f80
    }
    memref.store %last, %mine[] : memref<f80>
  }
  offload.return
}
